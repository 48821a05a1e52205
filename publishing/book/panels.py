"""Pages of puzzles and of answers: how many grids each holds, where, and with which captions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from gridpress.errors import RequestError, within
from gridpress.puzzle.grid import Grid
from publishing.book.design import ANSWERS_TO_A_PAGE, PUZZLES_TO_A_PAGE, BookPuzzle, Design, Frame
from publishing.book.kdp import THINNEST_RULE
from publishing.book.typesetter import Block
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Mark
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.text import RIGHT, line, stars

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
    with within(key):
        raise RequestError(
            f"{count} to a {design.trim} page would make the digits smaller than "
            f"{design.smallest:g} pt; {fewer}choose a larger trim"
        )


class Panels:
    def __init__(self, design: Design) -> None:
        self.design, self.face, self.words = design, design.typeface, design.captions.book

    def puzzles(self, page: Sequence[Placed], answer_pages: Mapping[int, int]) -> Block:
        return _page(page, self._puzzle, answer_pages)

    def answers(self, page: Sequence[Placed], puzzle_pages: Mapping[int, int]) -> Block:
        return _page(page, self._answer, puzzle_pages)

    def _puzzle(self, panel: Placed, answer_page: int) -> list[Mark]:
        number, puzzle, places, *_ = panel
        face, side, large, small = self.face, places.side, places.large, places.small
        baseline, foot = large * 0.7, places.head + side + small * 1.35
        reference = self.words.answer_page.format(page=answer_page)
        if face.regular.width(reference, small) > side:
            reference = self.words.puzzle_page.format(page=answer_page)
        rating = stars(puzzle.level, max(9, small * 0.92), THINNEST_RULE)
        marks = [
            line(str(number), face.bold, large, 0, baseline),
            *self._grid(puzzle.clues, side, face.medium).at(0, places.head),
            line(reference, face.regular, small, side, foot, RIGHT),
        ]
        # The section's opener has the level too, and the time is a courtesy: all these may go.
        taken, end = face.bold.width(f"{number}  ", large), side - rating.width - small / 2
        if taken <= side - rating.width:
            marks += rating.at(side - rating.width, baseline - rating.height + 0.4)
        name = self.design.level_name(puzzle.level)
        if taken + face.medium.width(name, small) <= end:
            marks.append(line(name, face.medium, small, end, baseline, RIGHT))
        note = self._note(puzzle)
        if note and face.regular.width(f"{note}     {reference}", small) <= side:
            marks.append(line(note, face.regular, small, 0, foot))
        return marks

    def _note(self, puzzle: BookPuzzle) -> str:
        """A classic puzzle's time. Other kinds have none, and give their name in its place."""
        if not puzzle.clues.constraints.kind.is_classic:
            return self.design.captions.titles[puzzle.clues.kind]
        if puzzle.minutes is None or not self.design.minutes:
            return ""
        return self.words.minutes.format(minutes=max(1, round(puzzle.minutes)))

    def _answer(self, panel: Placed, puzzle_page: int) -> list[Mark]:
        number, puzzle, places, *_ = panel
        baseline, reference = places.large * 0.75, self.words.puzzle_page.format(page=puzzle_page)
        # Set right, the page would seem to belong to the number of the next answer.
        indent = self.face.bold.width(f"{number}   ", places.large)
        return [
            line(str(number), self.face.bold, places.large, 0, baseline),
            line(reference, self.face.regular, places.small, indent, baseline),
            *self._grid(puzzle.answer, places.side, self.face.regular).at(0, places.head),
        ]

    def _grid(self, grid: Grid, side: float, font: Font) -> Drawing:
        return draw_grid(grid, side, font, thinnest=THINNEST_RULE, smallest=self.design.smallest)


def _page(
    page: Sequence[Placed], draw: Callable[[Placed, int], list[Mark]], other: Mapping[int, int]
) -> Block:
    frame = page[0].places.frame
    marks = (mark.moved(each.x, each.y) for each in page for mark in draw(each, other[each.number]))
    return Block(Drawing(frame.width, frame.height, tuple(marks)))
