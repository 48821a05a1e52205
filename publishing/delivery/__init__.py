"""Getting a paper's files to where they are printed."""
