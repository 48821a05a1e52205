"""The queries on stored puzzles: finding, counting, using and checking them."""
