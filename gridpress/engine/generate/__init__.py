"""Making a puzzle: fill a grid, dig clues out, and steer the rating into a band."""
