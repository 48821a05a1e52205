"""Tasks: the long work that an editor starts on the desk, such as an import or a book."""
