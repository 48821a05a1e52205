"""Puzzles to print and hand out: one as a picture, or a few to a sheet and then their answers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple, Self

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid, Symbols
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import INCH, MM, Drawing, Mark, Point, moved, rule, stack
from publishing.drawing.pdf import Link, Navigation, write_pdf
from publishing.languages.captions import Captions, captions_for
from publishing.pages.artwork import checked_grids
from publishing.pages.layout.grid import NEWSPRINT_RULE, draw_grid, narrowest, needs_words
from publishing.pages.layout.room import (
    candidates,
    has_marks,
    narrowest_with_candidates,
    room_to_solve,
)
from publishing.pages.layout.text import CENTRE, RIGHT, fitted, line, paragraph, stars, stars_for
from publishing.settings.values import clean_name

MOST_PUZZLES = 2000
"""A PDF is put together in memory."""

_PAPERS = {"A4": (210 * MM, 297 * MM), "Letter": (8.5 * INCH, 11 * INCH)}
# Columns and rows, by the number of grids on a sheet.
_PUZZLES = {6: (2, 3), 4: (2, 2), 2: (1, 2), 1: (1, 1)}
_ANSWERS = {20: (4, 5), 12: (3, 4), **_PUZZLES}
_MARGIN = 0.6 * INCH
_GAP = 20.0
_CAPTION = 16.0
_FOOT = 16.0
_SMALLEST_CLUE = 13.5
"""Any smaller, and a cell would be hard to write in."""
_SMALLEST_SUM = 6.0
_SMALLEST_ANSWER = 8.0
_TITLE_SHARE = 0.55
_TITLE, _SMALLEST_TITLE = 18.0, 9.0


class _Numbered(NamedTuple):
    number: int
    level: str
    grid: Grid


class _Sheet(NamedTuple):
    body: Drawing
    heading: str
    side: float
    corners: dict[int, Point]
    """Of its grids' places, by their numbers."""


@dataclass(frozen=True, slots=True)
class Worksheets:
    title: str | None
    """Without one, each sheet is headed by its kind."""
    width: float
    height: float
    """Of the paper, less its margins."""
    per_page: int
    """The most to a sheet. Large grids get fewer."""
    captions: Captions
    candidates: bool
    """Whether they are printed, for learners."""

    @classmethod
    def parse(
        cls,
        title: str | None = None,
        paper: str = "A4",
        per_page: int = 4,
        language: str = "en",
        *,
        candidates: bool = False,
    ) -> Self:
        size = {name.lower(): size for name, size in _PAPERS.items()}.get(paper.strip().lower())
        if size is None:
            raise RequestError.unknown("paper", paper, _PAPERS)
        if per_page not in _PUZZLES:
            raise RequestError(
                "{@per_page} must be 1, 2, 4 or 6, not {n}", at="per_page", n=per_page
            )
        width, height = (length - 2 * _MARGIN for length in size)
        title = None if title is None else _checked_title(title, width * _TITLE_SHARE)
        return cls(title, width, height, per_page, captions_for(language), candidates)

    def pdf(self, puzzles: Iterable[Puzzle], symbols: str | None) -> bytes:
        """Each kind has sheets of its own, and its puzzles are numbered from the easiest."""
        puzzles = list(puzzles)
        kinds = [*KINDS, *sorted({puzzle.kind for puzzle in puzzles})]  # An import may have others.
        ordered = sorted(puzzles, key=lambda p: (kinds.index(p.kind), stars_for(p.level), p.effort))
        clues, answers = list[_Numbered](), list[_Numbered]()
        for number, puzzle in enumerate(ordered, 1):
            grids = checked_grids(puzzle, None, f"number {number}")
            for numbered, grid in zip((clues, answers), grids, strict=True):
                numbered.append(_Numbered(number, puzzle.level, grid.in_symbols(symbols)))
        sheets = [*self._sheets(clues, solved=False), *self._sheets(answers, solved=True)]
        pages = (self._page(x.body, f"{n} / {len(sheets)}") for n, x in enumerate(sheets, 1))
        title = self.title or self.captions.titles["classic"]
        return write_pdf(pages, title, navigation=self._navigation(sheets))

    def _navigation(self, sheets: Sequence[_Sheet]) -> Navigation:
        """A bookmark for each kind and its answers, and links between a puzzle and its answer."""
        bookmarks, both = dict[str, int](), Counter[int]()
        for page, sheet in enumerate(sheets, 1):
            bookmarks.setdefault(sheet.heading, page)
            both.update(dict.fromkeys(sheet.corners, page))
        links = [
            Link(page, x + _MARGIN, y + _MARGIN, sheet.side, sheet.side + _CAPTION, both[n] - page)
            for page, sheet in enumerate(sheets, 1)
            for n, (x, y) in sheet.corners.items()
        ]
        return Navigation(self.captions.tag, list(bookmarks.items()), links)

    def _page(self, body: Drawing, folio: str) -> Drawing:
        foot = line(folio, standard_typeface().regular, 8, self.width / 2, self.height, CENTRE)
        marks = Drawing(self.width, self.height, (*body.marks, foot)).at(_MARGIN, _MARGIN)
        return Drawing(self.width + 2 * _MARGIN, self.height + 2 * _MARGIN, marks)

    def _sheets(self, numbered: Sequence[_Numbered], *, solved: bool) -> Iterator[_Sheet]:
        for _, group in groupby(numbered, lambda each: each.grid.kind):
            of_kind = list(group)
            grid = of_kind[0].grid
            head = self._head(grid, solved=solved)
            top = head.height + _GAP * 0.7
            room = self.height - _FOOT - top
            columns, rows, side = self._arrangement(grid, room, solved=solved)
            left = (self.width - columns * (side + _GAP) + _GAP) / 2
            pitch = min((room + _GAP) / rows, side + _CAPTION + 2.5 * _GAP)
            for start in range(0, len(of_kind), columns * rows):
                marks, corners = list(head.marks), {}
                for index, each in enumerate(of_kind[start : start + columns * rows]):
                    row, column = divmod(index, columns)
                    corners[each.number] = left + column * (side + _GAP), top + row * pitch
                    marks += self._panel(each, side, solved=solved).at(*corners[each.number])
                heading = self.captions.titles[grid.kind]
                heading = f"{self.captions.book['answers']}: {heading}" if solved else heading
                yield _Sheet(Drawing(self.width, self.height, tuple(marks)), heading, side, corners)

    def _arrangement(self, grid: Grid, room: float, *, solved: bool) -> tuple[int, int, float]:
        """The fullest in which the grids can be read, with the side that each then has."""
        smallest = _SMALLEST_SUM if grid.constraints.cages else _SMALLEST_CLUE
        smallest = _SMALLEST_ANSWER if solved else smallest
        least = narrowest(grid, standard_typeface().medium, smallest)
        if not solved and (grid.constraints.side > 9 or has_marks(grid)):
            least = max(least, room_to_solve(grid))
        if not solved and self.candidates:
            font = standard_typeface().regular
            least = max(least, narrowest_with_candidates(grid, font, _SMALLEST_SUM))
        for count, (columns, rows) in (_ANSWERS if solved else _PUZZLES).items():
            side = min((self.width + _GAP) / columns, (room + _GAP) / rows - _CAPTION) - _GAP
            if side >= least and (solved or count <= self.per_page):
                break
        return columns, rows, side

    def _head(self, grid: Grid, *, solved: bool) -> Drawing:
        face, words, width = standard_typeface(), self.captions, self.width
        title = self.title or words.titles[grid.kind]
        size = fitted(title, face.bold, _TITLE, width * _TITLE_SHARE, _SMALLEST_TITLE)
        baseline, start = _TITLE * 0.8, width * (_TITLE_SHARE + 0.05)
        marks: list[Mark] = [line(title, face.bold, size, 0, baseline)]
        if solved:
            marks.append(line(words.book["answers"], face.medium, 13, width, baseline, RIGHT))
            return Drawing(width, _TITLE, tuple(marks))
        end = start + face.regular.width(f"{words.name} ", 10.5)
        marks.append(line(words.name, face.regular, 10.5, start, baseline))
        marks += rule(width - end, 0.5).at(end, baseline + 1)
        rules = paragraph(words.rules_for(grid), face.regular, 10.5, width)
        return stack([Drawing(width, _TITLE, tuple(marks)), rules], 8)

    def _panel(self, each: _Numbered, side: float, *, solved: bool) -> Drawing:
        face, baseline = standard_typeface(), _CAPTION - 4.5
        marks: list[Mark] = [line(str(each.number), face.bold, 10 if solved else 13, 0, baseline)]
        if not solved:
            rating = stars(each.level, 9, 0.5)
            level, end = self.captions.levels[each.level], side - rating.width
            marks += rating.at(end, baseline - rating.height + 0.4)
            marks.append(line(level, face.medium, 9, end - 5, baseline, RIGHT))
        marks += draw_grid(each.grid, side, face.regular if solved else face.medium).at(0, _CAPTION)
        if self.candidates:
            small = candidates(each.grid, side, face.regular, NEWSPRINT_RULE, 0)
            marks += (moved(mark, 0, _CAPTION) for mark in small)
        return Drawing(side, side + _CAPTION, tuple(marks))


def _checked_title(title: str, room: float) -> str:
    try:
        title = clean_name(title)
        if standard_typeface().bold.width(title, _SMALLEST_TITLE) > room:
            raise RequestError("is too long for the head of a sheet")
    except RequestError as error:
        raise RequestError("{@title} {cause}", at="title", cause=error.problem) from None
    return title


_PICTURE_WIDTH = 4 * INCH
_PICTURE_MARGIN = 6.0


def puzzle_picture(
    puzzle: Puzzle, extension: Literal["svg", "png"], symbols: Symbols | None = None
) -> bytes:
    """The grid, black on white, four inches square. Below it is any rule that has no figure."""
    width, face = _PICTURE_WIDTH - 2 * _PICTURE_MARGIN, standard_typeface()
    grid = Grid.of(puzzle).in_symbols(symbols)
    rules = captions_for("en").rules_for(grid) if needs_words(grid) else ""
    parts = [draw_grid(grid, width, face.medium), paragraph(rules, face.regular, 9, width)]
    body = stack(parts, _PICTURE_MARGIN)
    height = body.height + 2 * _PICTURE_MARGIN
    page = Drawing(_PICTURE_WIDTH, height, body.at(_PICTURE_MARGIN, _PICTURE_MARGIN))
    return WRITERS[extension](page, f"Sudoku, {puzzle.level}")
