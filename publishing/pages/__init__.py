"""What is printed: an issue's artwork, a month's proof, a puzzle's picture, and their layout."""
