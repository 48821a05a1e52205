"""The pages of a book's interior."""
