"""Stored puzzles: finding them, and what can be done with those found."""
