"""Puzzle books: choosing the puzzles, and laying out an interior that KDP accepts."""
