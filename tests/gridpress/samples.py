"""Puzzles that several test modules use."""

import csv
import tomllib
from pathlib import Path

PUZZLE = ".41....56...51...7....9.....3.2..7..89.1.7.23..4..9.1.....7....3...62...71....63."
SOLUTION = "941723856683514297527896341135248769896157423274639518462371985358962174719485632"

# "AI Escargot" by Arto Inkala, which needs nested chains.
ESCARGOT = "1....7.9..3..2...8..96..5....53..9...1..8...26....4...3......1..4......7..7...3.."

with (Path(__file__).parents[1] / "data" / "rated.csv").open(newline="") as file:
    RATED = [(row["puzzle"], float(row["se"])) for row in csv.DictReader(file)]
    """Generated puzzles, each with its rating by Sudoku Explainer 1.2.1."""

POSITIONS = tomllib.loads((Path(__file__).parents[1] / "data" / "steps.toml").read_text())["step"]
"""For each classic technique and each of its forms, a puzzle whose solve takes it."""


def changed(grid, cell, symbol):
    return grid[:cell] + symbol + grid[cell + 1 :]
