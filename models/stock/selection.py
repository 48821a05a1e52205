"""Which stored puzzles are wanted, and that as conditions in SQL."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement, Text, cast, literal_column, text

from gridpress.generating.options import EDITED, Options
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.patterns import mask_of
from gridpress.puzzle.ratings import Technique
from models.stock import traits
from models.tables import puzzles

_MOST_MINUTES = 2**31 - 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection(Options):
    """The options of `generate`, where None means any, and those that only stored puzzles have."""

    batch: int | None = None
    fingerprint: str | None = None
    include_used: bool = False
    to_draw: bool = False
    """Leaves out a killer with a cage in pieces."""


def conditions_of(selection: Selection) -> list[ColumnElement[bool]]:
    return on_shelves(puzzles, selection) + in_detail(selection)


def on_shelves(table: Any, selection: Selection) -> list[ColumnElement[bool]]:
    conditions = [] if selection.include_used else [~table.c.used]
    if selection.kind is not None:
        conditions.append(table.c.kind == selection.kind)
    if selection.level is not None:
        conditions.append(table.c.level == selection.level)
    return conditions


def in_detail(selection: Selection) -> list[ColumnElement[bool]]:
    """Those that the counts of the shelves cannot answer."""
    c = puzzles.c
    equal = (
        (c.batch_id, selection.batch),
        (c.fingerprint, selection.fingerprint and bytes.fromhex(selection.fingerprint)),
    )
    ranges = ((c.minutes, selection.minutes), (c.rating, selection.rating))
    # With as many clues as the pattern, a puzzle that has its blanks has no others.
    blanks = selection.pattern and mask_of(selection.pattern).replace("x", "_")
    return [
        *(column == value for column, value in equal if value is not None),
        *(column.between(*ends) for column, ends in ranges if ends is not None),
        *([c.puzzle.like(blanks)] if blanks else []),
        *([c.in_pieces.is_(None)] if selection.to_draw and _may_have_cages(selection) else []),
        *_of_the_solve(selection),
        *_indexed_exactly(selection),
    ]


def _indexed_exactly(selection: Selection) -> Iterator[ColumnElement[bool]]:
    c = puzzles.c
    if selection.symmetry is not None:
        yield c.symmetry == selection.symmetry
    if selection.clues is not None:
        yield c.clues.between(*selection.clues)
    if selection.pattern:
        yield c.clues == mask_of(selection.pattern).count("x")
    if selection.style == EDITED:
        yield c.edited
    if selection.steps and selection.steps > 1:
        yield literal_column(traits.OWN_STEPS) >= selection.steps


def _may_have_cages(selection: Selection) -> bool:
    """The other kinds are chosen from the index alone."""
    return selection.kind is None or KINDS[selection.kind].brings == "cages"


def _of_the_solve(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.needs:
        yield _uses(selection.needs)
    yield from _avoids(selection.without or ())
    if selection.hardest:
        hardest = technique_named(selection.hardest)
        yield puzzles.c.rating.between(hardest.lowest / 10, hardest.highest / 10)
        yield _uses(hardest.label)
        yield from _avoids(_rivals_of(hardest))


def _rivals_of(hardest: Technique) -> list[str]:
    """The harder techniques that can give the same rating."""
    return [each.label for each in Technique if each > hardest and each.lowest <= hardest.highest]


def _uses(technique: str) -> ColumnElement[bool]:
    # Much quicker than having the JSON parsed.
    return cast(puzzles.c.techniques, Text).contains(f'"{technique}"', autoescape=True)


def _avoids(techniques: Iterable[str]) -> Iterator[ColumnElement[bool]]:
    return (~_uses(each) for each in techniques)


def by_traits(selection: Selection, advanced: bool) -> dict[str, list[ColumnElement[bool]]]:
    """By the search indexes that can help, what every match has. `in_detail` is more exact.

    `advanced` says whether the index of advanced techniques covers the shelf.
    """
    uses = dict.fromkeys(selection.without or (), 0)
    if selection.needs:
        uses[selection.needs] = 1
    if selection.hardest:
        hardest = technique_named(selection.hardest)
        uses |= {hardest.label: 1} | dict.fromkeys(_rivals_of(hardest), 0)

    def among(indexed: tuple[str, ...]) -> list[ColumnElement[bool]]:
        named = (each for each in indexed if each in uses)
        return [literal_column(traits.use_of(each)) == uses[each] for each in named]

    by_index = {
        "outline": [_has_outline_of(selection.pattern)] if selection.pattern else [],
        "advanced": among(traits.ADVANCED) if advanced else [],
        "grades": [*_by_grades(selection)],
        "everyday": among(traits.EVERYDAY),
    }
    return {index: conditions for index, conditions in by_index.items() if conditions}


def _has_outline_of(pattern: str) -> ColumnElement[bool]:
    wanted = text(traits.outline_of(":mask")).bindparams(mask=mask_of(pattern))
    return literal_column(traits.outline_of()) == wanted


def _by_grades(selection: Selection) -> Iterator[ColumnElement[bool]]:
    yield from _indexed_exactly(replace(selection, style=None))
    if selection.style == EDITED:
        # Given plain `edited`, the planner may read all of the index of edited puzzles instead.
        yield literal_column("edited >= true")
    if selection.hardest:
        hardest = technique_named(selection.hardest)
        yield literal_column(traits.TENTHS).between(hardest.lowest, hardest.highest)
    if selection.rating:
        low, high = (round(10 * end) for end in selection.rating)
        yield literal_column(traits.TENTHS).between(low, high)
    if selection.minutes:
        low, high = (math.floor(min(end, _MOST_MINUTES)) for end in selection.minutes)
        yield literal_column(traits.WHOLE_MINUTES).between(low, high)
