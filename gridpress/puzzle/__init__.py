"""What a puzzle is: its kind, its constraints, its grid and its record."""
