"""Pages of puzzles and of answers: grids with their captions, in rows and columns."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.design import ARRANGEMENTS, THINNEST_RULE, Design, Frame
from publishing.drawing.page import Drawing, Mark
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.text import RIGHT, line, stars


@dataclass(frozen=True, slots=True)
class BookPuzzle:
    level: str
    minutes: float | None
    clues: Grid
    answer: Grid


@dataclass(frozen=True, slots=True)
class Places:
    """Equal places on a page, each for a grid of `side` with room for captions."""

    frame: Frame
    columns: int
    rows: int
    captions: float
    gap: float

    @property
    def places(self) -> int:
        return self.columns * self.rows

    @property
    def side(self) -> float:
        across = (self.frame.width + self.gap) / self.columns - self.gap
        down = (self.frame.height + self.gap) / self.rows - self.gap - self.captions
        return min(across, down)

    def page(self, panels: Sequence[Drawing]) -> Drawing:
        """Spare room goes between the panels first, and what is left of it around them."""
        frame, side = self.frame, self.side
        xs = _spread(frame.width, side, self.columns, self.gap * 2)
        ys = _spread(frame.height, side + self.captions, self.rows, self.gap * 2.5)
        marks: list[Mark] = []
        for index, panel in enumerate(panels):
            row, column = divmod(index, self.columns)
            marks += panel.at(xs[column], ys[row])
        return Drawing(frame.width, frame.height, tuple(marks))


def _spread(room: float, size: float, count: int, widest_gap: float) -> list[float]:
    gap = min(widest_gap, (room - count * size) / (count - 1)) if count > 1 else 0
    start = (room - count * size - (count - 1) * gap) / 2
    return [start + index * (size + gap) for index in range(count)]


class Panels:
    def __init__(self, design: Design, frame: Frame, grids: Sequence[Grid]) -> None:
        """`grids` has one for each kind and set of symbols in the book."""
        self.design, self.face, self.words = design, design.typeface, design.captions.book
        self.large = design.type_size({1: 20, 2: 15}.get(design.per_page, 12))
        self.small = design.type_size({1: 9.5, 2: 8}.get(design.per_page, 7))
        self.head = self.large * 0.7 + self.small * 0.55
        columns, rows = ARRANGEMENTS[design.per_page]
        self.puzzles = Places(frame, columns, rows, self.head + self.small * 1.6, 18)
        least = max(narrowest(grid, self.face.medium, design.smallest) for grid in grids)
        if self.puzzles.side < least:
            fewer = "put fewer on a page, or " if design.per_page > 1 else ""
            raise RequestError(
                f"{design.per_page} to a {design.trim} page would make the digits smaller than "
                f"{design.smallest:g} pt; {fewer}choose a larger trim"
            )
        self.label = design.type_size(8)
        # A small grid's answer must still be as wide as its caption.
        caption = self.face.bold.width(
            f"0000   {self.words.puzzle_page.format(page=800)}", self.label
        )
        # Answers are set a little above the smallest type, except where they are large already.
        is_large = design.large_print or any(grid.constraints.side > 9 for grid in grids)
        self.answers = self._compact(frame, max(least * (1 if is_large else 1.15), caption))

    def _compact(self, frame: Frame, side: float) -> Places:
        """As many answers to a page as leave each a grid of this size."""
        gap, captions = self.label * 1.3, self.label * 1.15
        columns = int((frame.width + gap) / (side + gap))
        rows = int((frame.height + gap) / (side + captions + gap))
        return Places(frame, max(columns, 1), max(rows, 1), captions, gap)

    def puzzle(self, puzzle: BookPuzzle, number: int, answer_page: int) -> Drawing:
        face, side, small = self.face, self.puzzles.side, self.small
        baseline, foot = self.large * 0.7, self.head + side + small * 1.35
        rating = stars(puzzle.level, min(12, max(9, small)), THINNEST_RULE)
        reference = self.words.answer_page.format(page=answer_page)
        if face.regular.width(reference, small) > side:
            reference = self.words.puzzle_page.format(page=answer_page)
        marks = [
            line(str(number), face.bold, self.large, 0, baseline),
            *rating.at(side - rating.width, baseline - rating.height + 0.4),
            *self._grid(puzzle.clues, side, clues=True).at(0, self.head),
            line(reference, face.regular, small, side, foot, RIGHT),
        ]
        # The level's name is in the running foot too, and the time is a courtesy: both may go.
        name, end = self.design.level_name(puzzle.level), side - rating.width - small / 2
        if face.bold.width(f"{number}  ", self.large) + face.medium.width(name, small) <= end:
            marks.append(line(name, face.medium, small, end, baseline, RIGHT))
        note = self._note(puzzle)
        if note and face.regular.width(f"{note}     {reference}", small) <= side:
            marks.append(line(note, face.regular, small, 0, foot))
        return Drawing(side, side + self.puzzles.captions, tuple(marks))

    def _note(self, puzzle: BookPuzzle) -> str:
        """A classic puzzle's time. Other kinds have none, and give their name in its place."""
        if puzzle.minutes is None:
            return self.design.captions.titles[puzzle.clues.kind]
        return self.words.minutes.format(minutes=max(1, round(puzzle.minutes)))

    def answer(self, puzzle: BookPuzzle, number: int, puzzle_page: int) -> Drawing:
        side, baseline = self.answers.side, self.label * 0.75
        reference = self.words.puzzle_page.format(page=puzzle_page)
        # Set right, the page would seem to belong to the number of the next answer.
        indent = self.face.bold.width(f"{number}   ", self.label)
        marks = (
            line(str(number), self.face.bold, self.label, 0, baseline),
            line(reference, self.face.regular, self.design.type_size(7), indent, baseline),
            *self._grid(puzzle.answer, side, clues=False).at(0, self.answers.captions),
        )
        return Drawing(side, side + self.answers.captions, marks)

    def _grid(self, grid: Grid, side: float, *, clues: bool) -> Drawing:
        font = self.face.medium if clues else self.face.regular
        return draw_grid(grid, side, font, thinnest=THINNEST_RULE, smallest=self.design.smallest)
