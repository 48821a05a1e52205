"""Finds, among a book's own puzzles, the positions that it teaches with."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from gridpress.grading.steps import Step, steps_of
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.grid import SHAPES, Grid
from gridpress.puzzle.ratings import CHAINS, UNIQUENESS, WITH_MARKS, WITH_SUMS, Technique
from publishing.book.layout.design import BookPuzzle

Numbered = Iterable[tuple[int, BookPuzzle]]

_PUZZLES_TRIED = 4
_OPENING_STEPS = 30
_HIDDEN_SINGLES = Technique.HIDDEN_SINGLE_BOX, Technique.HIDDEN_SINGLE_LINE
_PLAIN_TO_SEE = (
    Technique.FULL_HOUSE,
    Technique.CAGE_REMAINDER,
    Technique.SINGLE_COMBINATION,
    Technique.MARK_BESIDE_DIGIT,
)
_FAMILIES = {
    "rule_of_45": ("45", "INNIES", "SPLIT"),
    "cage": ("CAGE", "COMBINATION"),
    "hidden_single": ("HIDDEN_SINGLE", "FULL_HOUSE"),
    "naked_single": ("NAKED_SINGLE", "LAST_CANDIDATE"),
    "locked": ("POINTING", "CLAIMING"),
    "naked_set": ("NAKED",),
    "hidden_set": ("HIDDEN",),
    "fish": ("X_WING", "FISH"),
    "wing": ("WING",),
    "exclusion": ("EXCLUSION",),
}


class Example(NamedTuple):
    number: int
    """That of the puzzle."""
    clues: Grid
    step: Step


def family_of(technique: Technique) -> str:
    """The key of its lesson in a language's file."""
    for family, members in (("chain", CHAINS), ("uniqueness", UNIQUENESS), ("mark", WITH_MARKS)):
        if technique in members:
            return family
    return next(key for key, words in _FAMILIES.items() if any(w in technique.name for w in words))


def opening_moves(puzzles: Numbered, language: str, count: int) -> list[Example]:
    """Early steps of one puzzle, each of another technique. The first shows its kind's rule."""
    solves = [
        list(filter(_is_evident, solve[:_OPENING_STEPS])) for solve in _solves(puzzles, language)
    ]
    starts = (solve[index:] for index in range(_OPENING_STEPS) for solve in solves if solve[index:])
    by_technique: dict[str, Example] = {}
    for example in max(starts, key=lambda rest: _shows_own_rule(rest[0]), default=[]):
        by_technique.setdefault(example.step.technique, example)
    return list(by_technique.values())[:count]


def clearest_use(puzzles: Numbered, language: str, technique: Technique) -> Example | None:
    """The use that takes fewest words, among the first use in each of the first puzzles."""
    needing = ((n, puzzle) for n, puzzle in puzzles if technique.label in puzzle.techniques)
    uses = (
        example
        for solve in _solves(needing, language)
        for example in islice((e for e in solve if e.step.technique == technique.label), 1)
    )
    return min(uses, key=lambda example: len(example.step.caption), default=None)


def _solves(puzzles: Numbered, language: str) -> Iterator[list[Example]]:
    for number, puzzle in islice(((n, p) for n, p in puzzles if p.techniques), _PUZZLES_TRIED):
        yield [Example(number, puzzle.clues, step) for step in _steps(puzzle.clues, language)]


_steps = lru_cache(maxsize=128)(steps_of)
"""A book is laid out once for each gutter that it may need."""


def _is_evident(example: Example) -> bool:
    """Whether it follows from the digits and the rules, and leaves few candidates to note."""
    step, constraints = example.step, example.clues.constraints
    technique = technique_named(step.technique)
    if technique not in _HIDDEN_SINGLES:
        cells, picture = step.picture.highlighted, step.picture
        left = sum(len(picture.candidates[cell]) for cell in cells) - len(picture.struck)
        return technique in _PLAIN_TO_SEE and left <= 2 * len(cells)
    return bool(step.picture.circled) or constraints.kind.name == "odd-even"


def _shows_own_rule(example: Example) -> bool:
    constraints, picture = example.clues.constraints, example.step.picture
    kind, technique = constraints.kind, technique_named(example.step.technique)
    if example.clues.symbol(1) in SHAPES:
        return technique is Technique.FULL_HOUSE  # Where a small child begins.
    if constraints.cages or constraints.relations:
        return technique in WITH_SUMS | WITH_MARKS
    if constraints.marks and picture.placed:
        other = "even" if picture.placed[1] % 2 else "odd"
        barred = {mark.cells[0] for mark in constraints.marks if mark.mark == other}
        return any(c in barred and not picture.values[c] for h in picture.houses for c in h)
    if len(kind.grids) > 1:
        squares = [set(kind.block(*corner, 9, 9)) for corner in kind.grids.values()]
        return any(sum(s.issuperset(house) for s in squares) > 1 for house in picture.houses)
    if kind.extra_houses:
        return any(house in kind.extra_houses.values() for house in picture.houses)
    return technique is Technique.HIDDEN_SINGLE_BOX
