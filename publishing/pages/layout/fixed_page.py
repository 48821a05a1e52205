"""The page of a whole issue: a masthead, and under it all that `packing` places."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import Drawing, Mark, Text, stack
from publishing.pages.layout.copy import (
    NARROWEST_COLUMN,
    NOTES_HEIGHT,
    NOTES_WIDTH,
    Answer,
    Copy,
    Notice,
    masthead,
)
from publishing.pages.layout.daily import SMALLEST_CLUE
from publishing.pages.layout.grid import NEWSPRINT_RULE, draw_grid, narrowest
from publishing.pages.layout.packing import Contents, Packing, Rect, Square, fits, pack
from publishing.pages.layout.text import (
    ASCENT,
    DESCENT,
    RIGHT,
    SMALLEST_TYPE,
    fitted,
    line,
    paragraph,
    stars,
)

_TYPE_SIZES = 6.5, 7, 7.5, 8, 9, 10, 11, 12
"""For the rules. Headings and gutters follow from it."""
_SMALLER_TYPE = 0.02
"""What each step below the page's proper size costs, against the costs of `packing`."""
_USUAL_WIDTH = 234.0
"""Of a classic puzzle beside 8 pt type."""
_SMALLEST_TITLE = 8.0


@dataclass(frozen=True, slots=True)
class FixedLayout:
    width: float
    height: float
    face: Typeface
    logo: Logo | None = None

    def fits(self, puzzles: Sequence[Copy], answers: Sequence[Answer]) -> bool:
        """If so, `page` succeeds, also on another date and with shorter numbers."""
        issue = _Issue(self, puzzles, answers, _TYPE_SIZES[0])
        return fits(issue.contents(), *issue.room)

    def page(self, puzzles: Sequence[Copy], answers: Sequence[Answer]) -> Drawing:
        grids = [each.grid for each in puzzles if each.grid]
        scale = (self.width * self.height / sum(1.6 * _usual(grid) ** 2 for grid in grids)) ** 0.5
        sizes = [each for each in _TYPE_SIZES if each <= 8.3 * scale**0.55] or [_TYPE_SIZES[0]]
        tried: list[tuple[float, _Issue, Packing]] = []
        for step, size in enumerate(reversed(sizes)):
            if tried and min(cost for cost, _, _ in tried) < step * _SMALLER_TYPE + 0.04:
                break
            issue = _Issue(self, puzzles, answers, size)
            if packing := pack(issue.contents(), *issue.room):
                tried.append((packing.cost + step * _SMALLER_TYPE, issue, packing))
        if not tried:
            raise RequestError("this issue does not fit its page; raise `width` or `height`")
        _, issue, packing = min(tried, key=lambda each: each[0])
        marks = (mark for mark in issue.marks(packing) if not isinstance(mark, Text) or mark.text)
        return Drawing(self.width, self.height, tuple(marks))


def _usual(grid: Grid) -> float:
    """A large grid has smaller cells, and a killer's must hold sums and pencil marks."""
    constraints = grid.constraints
    return float(_USUAL_WIDTH * (constraints.side / 9) ** 0.72 * (1.08 if constraints.cages else 1))


class _Issue:
    """An issue's parts in one size of type."""

    def __init__(
        self, layout: FixedLayout, puzzles: Sequence[Copy], answers: Sequence[Answer], small: float
    ) -> None:
        self.face, self.puzzles, self.answers = layout.face, puzzles, answers
        self.small, self.large, self.gutter = small, small * 2.6 - 5.5, small * 2.5 - 9
        self.head, self.notice = self._head(layout.width, layout.logo), self._notice()
        self.top = self.head.height and self.head.height + small * 0.3
        self.room = layout.width + self.gutter, layout.height - self.top + self.gutter

    def _head(self, width: float, logo: Logo | None) -> Drawing:
        first = self.puzzles[0]
        top = masthead(first.name, logo, self.face, self.small * 1.1, width, first.dates)
        headline = "" if self._title(first) == first.title else first.title
        size = fitted(headline, self.face.bold, self.large * 1.6, width, self.large * 1.1)
        return stack([top, paragraph(headline, self.face.bold, size, width)], 2)

    def _notice(self) -> Notice:
        first = self.puzzles[0]
        rules = {each.rules: self._title(each) for each in self.puzzles if each.rules}
        leads = tuple((title if len(rules) > 1 else "", text) for text, title in rules.items())
        tips = min((each.tips for each in self.puzzles), key=len)
        words = first.rules_heading, leads, tips, first.notes_heading, self._credit()
        return Notice(self.face, self.small, *words)

    def _credit(self) -> str:
        """With the bylines, each after what tells its puzzle from the others."""
        credits = [
            f"{self._title(each)} {each.number}".strip() + f": {each.byline}"
            if self.puzzles[1:]
            else each.byline
            for each in self.puzzles
            if each.byline
        ]
        return "; ".join(filter(None, (*credits, self.puzzles[0].credit)))

    def contents(self) -> Contents:
        """Large grids come first, to lead the page. Otherwise the slots keep their order."""
        gutter, heading = self.gutter, self.notice.notes_heading
        notes = max(NOTES_WIDTH * self.small, self.face.bold.width(heading, self.small))
        return Contents(
            tuple(sorted(map(self._puzzle_square, self.puzzles), key=_largest_first)),
            tuple(sorted(map(self._answer_square, self.answers), key=_largest_first)),
            *_words(self.notice, gutter),
            (notes + gutter, NOTES_HEIGHT * self.small + gutter) if heading else None,
        )

    def marks(self, packing: Packing) -> Iterator[Mark]:
        places = {square: iter(each) for square, each in packing.places.items()}
        yield from self.head.marks
        for puzzle in self.puzzles:
            x, y, width, _ = self._inside(next(places[self._puzzle_square(puzzle)]))
            yield from self._puzzle(puzzle, width).at(x, y)
        if packing.words:
            x, y, width, height = self._inside(packing.words)
            yield from self.notice.enlarged(width, height).filling(width, height).at(x, y)
        for answer in self.answers:
            x, y, width, _ = self._inside(next(places[self._answer_square(answer)]))
            yield from self._answer(answer, width).at(x, y)
        for x, y, width, height in map(self._inside, packing.spare):
            yield from self.notice.notes(width, height).at(x, y)

    def _inside(self, place: Rect) -> Rect:
        x, y, width, height = place
        return Rect(x, y + self.top, width - self.gutter, height - self.gutter)

    def _title(self, puzzle: Copy) -> str:
        """Among several puzzles the paper's own title heads the page, and each has its kind's."""
        return puzzle.kind_name if puzzle.title and len(self.puzzles) > 1 else puzzle.title

    def _stars(self, puzzle: Copy) -> Drawing:
        size = self.large * 0.52
        return stars(puzzle.level, size, NEWSPRINT_RULE) if puzzle.level else Drawing(0, 0)

    def _baselines(self, puzzle: Copy) -> tuple[float, float, float]:
        """That of the title and the stars, that of the number and the level, and the grid's top."""
        title = self._title(puzzle)
        ascent = max([ASCENT, *(self.face.bold.extent(each)[1] for each in title)])
        first = self.large * (ascent if title else 0.52 * bool(puzzle.level))
        has_second = bool(puzzle.number or puzzle.level_name)
        second = first + (DESCENT * self.large * bool(first) + ASCENT * self.small) * has_second
        below = 0.5 * self.small if has_second else self.large / 3
        return first, second, second and second + below

    def _puzzle_square(self, puzzle: Copy) -> Square:
        assert puzzle.grid, "a page of fixed size shows its grids"
        face, small, title = self.face, self.small, self._title(puzzle)
        first = face.bold.width(title, _SMALLEST_TITLE) + self._stars(puzzle).width
        second = face.regular.width(puzzle.number, small) + face.bold.width(
            puzzle.level_name, small
        )
        least = max(narrowest(puzzle.grid, face.medium, SMALLEST_CLUE), max(first, second) + small)
        caption = self._baselines(puzzle)[2]
        return Square(caption, least + self.gutter, _usual(puzzle.grid), is_answer=False)

    def _puzzle(self, puzzle: Copy, width: float) -> Drawing:
        assert puzzle.grid
        face, title, rating = self.face, self._title(puzzle), self._stars(puzzle)
        first, second, top = self._baselines(puzzle)
        room = width - rating.width - self.small
        size = fitted(title, face.bold, self.large, room, _SMALLEST_TITLE)
        marks = (
            line(title, face.bold, size, 0, first),
            *rating.at(width - rating.width, first - rating.height),
            line(puzzle.number, face.regular, self.small, 0, second),
            line(puzzle.level_name, face.bold, self.small, width, second, RIGHT),
            *draw_grid(puzzle.grid, width, face.medium, smallest=SMALLEST_CLUE).at(0, top),
        )
        return Drawing(width, top + width, marks)

    def _answer_square(self, answer: Answer) -> Square:
        least = max(
            narrowest(answer.grid, self.face.regular, SMALLEST_TYPE),
            self.face.bold.width(answer.caption, SMALLEST_TYPE) + 1,
        )
        usual = 9.2 * max(answer.grid.constraints.side, 7)
        return Square(self.small * 1.35, least + self.gutter, usual, is_answer=True)

    def _answer(self, answer: Answer, width: float) -> Drawing:
        face, top = self.face, self._answer_square(answer).caption
        size = fitted(answer.caption, face.bold, self.small, width - 1, SMALLEST_TYPE)
        caption = line(answer.caption, face.bold, size, 0, ASCENT * self.small)
        grid = draw_grid(answer.grid, width, face.regular, smallest=SMALLEST_TYPE)
        return Drawing(width, top + width, (caption, *grid.at(0, top)))


def _largest_first(square: Square) -> float:
    return -round(square.usual / (_USUAL_WIDTH / 3 if square.is_answer else _USUAL_WIDTH) * 2)


@lru_cache(maxsize=256)
def _words(notice: Notice, gutter: float) -> tuple[tuple[tuple[float, float], ...], float]:
    """The least rectangles that hold the notice, and the area that it can fill."""
    widths = [NARROWEST_COLUMN * notice.size * 1.12**step for step in range(22)]
    if not notice.least_height(widths[0]):
        return ((0, 0),), 0
    sizes = tuple((width + gutter, notice.least_height(width) + gutter) for width in widths)
    return sizes, (notice.full_area() ** 0.5 + gutter) ** 2
