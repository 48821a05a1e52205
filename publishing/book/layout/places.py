"""How many puzzles or answers a page holds, and where they stand on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.layout.design import (
    ANSWERS_TO_A_PAGE,
    PUZZLES_TO_A_PAGE,
    BookPuzzle,
    Design,
    Frame,
)
from publishing.pages.layout.grid import narrowest

_CELL_OF_A_GIANT = 22.0
_CELL_BESIDE_MARKS = 26.0
"""The least, in points, that leave room for pencil marks."""


@dataclass(frozen=True, slots=True)
class Places:
    """Equal places on a page, each for a grid of `side` with room for captions."""

    frame: Frame
    columns: int
    rows: int
    large: float
    small: float
    """The type sizes of a grid's number and of its other captions."""
    head: float
    foot: float
    gap: float

    @property
    def side(self) -> float:
        across = (self.frame.width + self.gap) / self.columns - self.gap
        down = (self.frame.height + self.gap) / self.rows - self.gap - self.head - self.foot
        return min(across, down)

    @property
    def height(self) -> float:
        return self.head + self.side + self.foot

    def across(self) -> tuple[float, float]:
        return _spread(self.frame.width, self.side, self.columns, self.gap * 2)

    def down(self) -> tuple[float, float]:
        return _spread(self.frame.height, self.height, self.rows, self.gap * 2.5)


def _spread(room: float, size: float, count: int, widest_gap: float) -> tuple[float, float]:
    """The start and the gap. Spare room goes between the places first, and then around them."""
    gap = min(widest_gap, (room - count * size) / (count - 1)) if count > 1 else widest_gap
    return (room - count * size - (count - 1) * gap) / 2, gap


class Placed(NamedTuple):
    number: int
    puzzle: BookPuzzle
    places: Places
    x: float = 0
    y: float = 0


def fill_pages(panels: Iterable[Placed], *, mixed: bool) -> list[list[Placed]]:
    """Row by row. Grids of another size begin a new row if `mixed`, and else a new page."""
    pages: list[list[Placed]] = []
    y = 0.0
    for places, same in groupby(panels, lambda panel: panel.places):
        run, (left, across), (top, down) = list(same), places.across(), places.down()
        side, height = places.side, places.height
        for start in range(0, len(run), places.columns):
            has_room = y + height <= places.frame.height - top + 0.01
            if not (pages and has_room and (start or mixed)):
                pages.append([])
                y = top
            for column, panel in enumerate(run[start : start + places.columns]):
                pages[-1].append(panel._replace(x=left + column * (side + across), y=y))
            y += height + down
    return pages


def puzzle_places(design: Design, frame: Frame, grid: Grid, exactly: int | None) -> Places:
    """Unless `exactly` says otherwise, a large grid has fewer to a page than the design."""
    kind, least = grid.constraints.kind, narrowest(grid, design.typeface.medium, design.smallest)

    def places(count: int) -> Places:
        large = design.type_size({1: 20, 2: 15}.get(count, 12))
        small = design.type_size({1: 9.5, 2: 8}.get(count, 7))
        head, foot = large * 0.7 + small * 0.55, small * 1.6
        return Places(frame, *PUZZLES_TO_A_PAGE[count], large, small, head, foot, 18)

    count = 1 if len(kind.grids) > 1 else exactly or design.per_page
    has_marks = kind.brings in ("cages", "marks")
    if not exactly and (kind.side > 9 or has_marks):
        room = max(least, kind.side * (_CELL_BESIDE_MARKS if has_marks else _CELL_OF_A_GIANT))
        roomy = (n for n in PUZZLES_TO_A_PAGE if n <= count and places(n).side >= room)
        count = max(roomy, default=1)
    return _legible(design, places(count), least, "per_page")


def answer_places(design: Design, frame: Frame, grid: Grid, exactly: int | None) -> Places:
    """By default as many as can be read with ease."""
    size, small = design.type_size(8), design.type_size(7)
    least = narrowest(grid, design.typeface.medium, design.smallest)
    # A small grid's answer must still be as wide as its caption.
    reference = design.captions.book.puzzle_page.format(page=800)
    caption = design.typeface.bold.width(f"0000   {reference}", size)

    def places(columns: int, rows: int) -> Places:
        return Places(frame, columns, rows, size, small, size * 1.15, 0, size * 1.3)

    is_giant = grid.constraints.side > 9
    if wanted := exactly or design.answers_per_page:
        asked = places(*ANSWERS_TO_A_PAGE[wanted])
        if exactly or not is_giant or asked.side >= least:
            return _legible(design, asked, max(least, caption), "answers_per_page")
    # They are set a little above the smallest type, except where they are large already.
    side = max(
        least * (1 if design.large_print or grid.constraints.side > 12 else 1.15), caption * 1.25
    )
    one = places(1, 1)
    columns = int((frame.width + one.gap) / (side + one.gap))
    rows = int((frame.height + one.gap) / (side + one.head + one.gap))
    return places(max(columns, 1), max(rows, 1))


def _legible(design: Design, places: Places, least: float, key: str) -> Places:
    if places.side >= least:
        return places
    count = places.columns * places.rows
    fewer = "put fewer on a page, or " if count > 1 else ""
    raise RequestError(
        f"{key}: {count} to a {design.trim} page would make the digits smaller than "
        f"{design.smallest:g} pt; {fewer}choose a larger trim"
    )
