"""Checks that every issue of a paper with a `height` will fit its page."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import product

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import INCH, MM
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.fixed.page import FixedLayout
from publishing.pages.wording import answer_copy, label, puzzle_copy
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from publishing.settings.values import TALLEST, WIDEST, parse_height, parse_width

_STEP = INCH / 100
_MOST_ISSUES = 20_000
"""Over fifty years of a daily: numbers are given room to grow so far."""


def check_page_size(
    publication: Publication, face: Typeface, logo: Logo | None, days: Sequence[tuple[Slot, ...]]
) -> None:
    """A skip can put any day after any other, so each must fit with the answers of each."""
    number = _widest_number(publication, face)
    issues = {_puzzles(publication, face, slots, number): slots for slots in days}
    before = [[slot.blank_grid() for slot in slots] for slots in days]
    before.append([each.blank_grid() for each in publication.previous])
    answers = {_answers(publication, grids, number): None for grids in before}
    width, height = parse_width(publication.width), parse_height(publication.height)
    page = FixedLayout(width, height, face, logo)
    pairs = list(product(issues, answers))
    if not (unfit := [pair for pair in pairs if not page.fits(*pair)]):
        return

    def all_fit(width: float, height: float) -> bool:
        page = FixedLayout(width, height, face, logo)
        return all(page.fits(*pair) for pair in (*unfit, *pairs))

    taller = _least(lambda each: all_fit(width, each), height, TALLEST)
    wider = _least(lambda each: all_fit(each, height), width, WIDEST)
    ways = [f"a height of at least {_written(taller)} at this width"] if taller else []
    ways += [f"a width of at least {_written(wider)} at this height"] if wider else []
    if not ways and (wider := _least(lambda each: all_fit(each, TALLEST), width, WIDEST)):
        taller = _least(lambda each: all_fit(wider, each), height, TALLEST) or TALLEST
        ways = [f"a width of at least {_written(wider)}, and then a height of {_written(taller)}"]
    puzzles, due = max(unfit, key=lambda pair: len(pair[0]) + len(pair[1]))
    contents = ", ".join(slot.kind for slot in issues[puzzles])
    contents += f", with the answers to {', '.join(a.grid.kind for a in due)}" if due else ""
    raise RequestError(
        f"{publication.slug}: height: {publication.width} by {publication.height} is too small for "
        f"a legible page of {contents}; it needs {', or '.join(ways) or 'fewer puzzles'}"
    )


def _widest_number(publication: Publication, face: Typeface) -> int:
    figure = max(
        "123456789", key=lambda each: face.bold.width(each, 1) + face.regular.width(each, 1)
    )
    # One figure more than there will be, as a nought may be wider still.
    return int(figure * (len(str(publication.first_number + _MOST_ISSUES)) + 1))


def _puzzles(
    publication: Publication, face: Typeface, slots: Sequence[Slot], number: int
) -> tuple[Copy, ...]:
    day = publication.start
    return tuple(
        puzzle_copy(publication, face, slot.blank_grid(), slot.level, day, label(number, place))
        for place, slot in enumerate(slots, 1)
    )


def _answers(publication: Publication, grids: Sequence[Grid], number: int) -> tuple[Answer, ...]:
    full = (grid.holding(b"\1" * len(grid.values)) for grid in grids if publication.show.answer)
    return tuple(answer_copy(publication, each, number, n) for n, each in enumerate(full, 1))


def _least(will_do: Callable[[float], bool], start: float, most: float) -> float | None:
    lengths = [step * _STEP for step in range(math.ceil(start / _STEP), round(most / _STEP) + 1)]
    place = bisect_left(lengths, True, key=will_do)
    return lengths[place] if place < len(lengths) else None


def _written(length: float) -> str:
    return f"{length / INCH:.4g}in ({math.ceil(length / MM)}mm)"
