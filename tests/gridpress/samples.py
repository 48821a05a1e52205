"""Puzzles that several test modules use."""

import csv
import tomllib
from pathlib import Path

import gridpress
from gridpress.puzzle.constraints import Constraints, marks_for
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.rules.killer import sample_cages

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


def made_up(chance, shape, most_rules=3):
    """A full grid with some of the marks and cages of a random combination."""
    bases = [x for x in KINDS.values() if x.shape == shape and not (x.marks or x.has_cages)]
    base = chance.choice([x for x in bases if x.name != "non-consecutive"])
    level = next(iter(base.clues))
    (puzzle,) = gridpress.generate(level, seed=chance.getrandbits(30), kind=base.name)
    solution, rules = to_values(puzzle.solution), list(base.rules)
    drawn = [rule for rule in RULES.values() if rule.brings in ("cages", "marks")]
    for rule in chance.sample(drawn, chance.randint(1, most_rules)):
        rules += [rule] * all(rule.marks.keys().isdisjoint(other.marks) for other in rules)
    kind = kind_named(shape).with_rules(rules)
    cages = sample_cages(kind, solution) if kind.has_cages else ()
    cages = [x for x in cages if len({solution[cell] for cell in x.cells}) == len(x.cells)]
    marks = marks_for(kind, solution, chance)
    constraints = Constraints(
        kind,
        puzzle.regions,
        tuple(cage for cage in cages if chance.random() < 0.8),
        tuple(x for x in marks if kind.marks[x.mark].looser or chance.random() < 0.7),
    )
    return Grid(constraints, solution)
