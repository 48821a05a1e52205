"""Grids that are set out in rows: `blocks` reads the 9x9 in digits, and `squares` all others."""
