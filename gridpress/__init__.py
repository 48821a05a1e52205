"""Solve, grade and generate Sudoku puzzles."""
