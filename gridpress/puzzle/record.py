"""The record of one graded puzzle, and the versions that are stored with it."""

from dataclasses import dataclass, field, fields
from typing import Any, cast

from gridpress.puzzle.constraints import OWN_FIELDS
from gridpress.puzzle.difficulty import effort_of
from gridpress.puzzle.kinds import kind_named

GRADER_VERSION = 1
"""Raise it when any puzzle's rating, techniques or minutes would change."""
ENGINE_VERSION = 3
"""Raise it when any seed would give other puzzles, or when `GRADER_VERSION` rises.

A practice game's address may hold only a seed, which stands for a plain puzzle up to hard. Those
of the kinds that have such addresses in readers' browsers must not change.
"""


@dataclass(frozen=True, slots=True)
class Puzzle:
    """A puzzle with exactly one solution, and all that is needed to publish it."""

    kind: str
    puzzle: str
    """One character per cell, row by row, with `.` for a blank."""
    solution: str
    clues: int
    symmetry: str
    level: str
    rating: float
    rating_exact: bool
    """False when the puzzle is beyond the grader, and `rating` is only a lower bound."""
    minutes: float | None
    """A typical solver's time; None for any kind but classic."""
    techniques: dict[str, int] = field(hash=False)
    """How many steps of the solve use each technique, easiest technique first."""
    fingerprint: str
    """32 hexadecimal digits, shared by the disguises of this puzzle that its kind recognises."""
    regions: str | None = field(default=None, kw_only=True)
    """For a jigsaw, one character per cell that is the same throughout a region."""
    cages: list[dict[str, Any]] | None = field(default=None, kw_only=True, hash=False)
    """For a killer, each with its `sum` and its `cells`, which count from 0, row by row."""
    marks: list[dict[str, Any]] | None = field(default=None, kw_only=True, hash=False)
    """Each with the name of the `mark` and its `cells`, and a sandwich with its `sum`."""
    effort: float = field(default=0, kw_only=True, compare=False)
    """Orders the puzzles of one kind by the work of solving them. It follows from the rest."""
    edited: bool = field(default=False, kw_only=True, compare=False, repr=False)
    """Whether it keeps the editorial rules."""

    def __post_init__(self) -> None:
        effort = effort_of(self.kind, self.techniques, self.minutes, self.cages)
        object.__setattr__(self, "effort", effort)

    def as_dict(self) -> dict[str, Any]:
        """The published fields, ready for JSON. Only some kinds have rules of their own."""
        record = {each.name: getattr(self, each.name) for each in fields(self)}
        record["techniques"] = dict(self.techniques)
        del record["edited"]
        for name in OWN_FIELDS:
            if record[name] is None:
                del record[name]
        return record


class Draft:
    """A `Puzzle` that is not yet frozen, and so many times quicker to fill in, field by field."""

    __slots__ = Puzzle.__slots__

    def frozen(self: Any) -> Puzzle:
        self.__class__ = Puzzle
        return cast(Puzzle, self)


def in_pieces(puzzle: Puzzle) -> bool:
    """Whether it has a cage in pieces, which no outline can show."""
    return any(kind_named(puzzle.kind).cut_off(cage["cells"]) for cage in puzzle.cages or ())
