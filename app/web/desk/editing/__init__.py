"""The long forms, which stand for the file of a publication or of a book."""
