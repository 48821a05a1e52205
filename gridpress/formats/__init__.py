"""Puzzle files: `reading` tells the format from the content, and `writing` makes them."""
