"""What a puzzle is: its kind, its constraints, its grid, how hard it is, and its record."""
