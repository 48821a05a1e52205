"""How hard a puzzle is, and why: techniques, levels, minutes and explanations."""
