"""The ways in: the command line and the embedded servers."""
