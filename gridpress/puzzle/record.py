"""The record of one graded puzzle."""

from dataclasses import dataclass, field, fields
from typing import Any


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

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON. Only a jigsaw has `regions`."""
        record = {each.name: getattr(self, each.name) for each in fields(self)}
        record["techniques"] = dict(self.techniques)
        if self.regions is None:
            del record["regions"]
        return record
