"""Pages of puzzles and of answers: grids with their captions."""

from collections.abc import Callable, Mapping, Sequence

from gridpress.puzzle.grid import Grid
from publishing.book.kdp import THINNEST_RULE
from publishing.book.layout.design import BookPuzzle, Design
from publishing.book.layout.flow import Block
from publishing.book.layout.places import Placed
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Mark
from publishing.pages.layout.grid import draw_grid
from publishing.pages.layout.text import RIGHT, line, stars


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
