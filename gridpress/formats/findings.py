"""What a reader meets in a file, before its neighbours show which grids are puzzles."""

from dataclasses import dataclass, replace
from typing import TypeAlias

from gridpress.formats.entries import Place, Refusal, Skipped
from gridpress.formats.raw import DIGITS, RawGrid
from gridpress.formats.stated import UNSAID, Stated


@dataclass(frozen=True, slots=True)
class Sighting:
    """A sound grid. Its neighbours decide whether it is a puzzle, an answer or a saved game."""

    place: Place
    grid: RawGrid
    answer: str | None = None
    drawn: bool = False
    """Whether it is set out in rows."""


@dataclass(frozen=True, slots=True)
class Prose:
    place: Place
    text: str
    expected: bool = False
    """True for a comment or a label, which nobody need be told about."""


Finding: TypeAlias = Sighting | Prose | Refusal | Skipped


def sighting(place: Place, grid: RawGrid, *, drawn: bool = False) -> Sighting | Refusal:
    if grid.flaw is None:
        return Sighting(place, grid, drawn=drawn)
    digits = (int(cell) for cell in grid.cells if cell in DIGITS)
    return Refusal(place, grid.flaw, max(grid.side, *digits, 0))


def under(rules: Stated, findings: list[Finding]) -> list[Finding]:
    """Give the rules to each 9x9 in digits. Other grids were read by their rules."""
    if rules == UNSAID:
        return findings
    return [_under(rules, each) if isinstance(each, Sighting) else each for each in findings]


def _under(rules: Stated, seen: Sighting) -> Sighting | Refusal:
    if seen.grid.rules is not None:
        return seen
    if rules.symbols is not None:
        return Refusal(seen.place, rules.misspelled)
    return replace(seen, grid=seen.grid._replace(rules=rules))
