"""A step of a solve as a book prints it: its figure in black and tints, over the grid."""

from collections.abc import Iterator

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.examples import Example
from publishing.book.kdp import THINNEST_RULE
from publishing.book.layout.design import Design
from publishing.drawing.fonts import Font
from publishing.drawing.page import Circle, Drawing, Fill, Line, Mark, Point, Text
from publishing.pages.layout.figure import figure_of
from publishing.pages.layout.grid import TINT, Scale, draw_grid, narrowest, scale_of
from publishing.pages.layout.steps import RING_RADIUS, Pencilled, Role, other_marks, step_figure

_COVER, _AREA_AMONG_OTHERS, _HIGHLIGHT = 0.1, 0.19, 0.32
_FULLEST_CANDIDATE = 1.15
"""Its type size, as a share of its place. A digit's ink is far smaller than its size."""


class Diagram:
    """With `pencilled` it shows every candidate. Without, it shows what a solver would write."""

    def __init__(self, design: Design, example: Example, *, pencilled: bool) -> None:
        self.design, self.face, self.pencilled = design, design.typeface, pencilled
        self.step, self.constraints = example.step, example.clues.constraints
        self.grid: Grid = example.clues.holding(bytes(self.step.picture.values))
        self.figure = step_figure(self.constraints, self.step)
        self.centres = figure_of(self.constraints).cells
        widest = max(self.face.bold.width(symbol, 1) for symbol in self.grid.alphabet)
        self._candidate = self.figure.pitch * min(1, 0.8 / widest)

    def drawn(self, width: float, most: float) -> Drawing:
        """Wider, up to `most`, if its type needs that."""
        least = narrowest(self.grid, self.face.medium, self.design.smallest)
        if self.pencilled:
            cell = self.design.smallest / (self._candidate * _FULLEST_CANDIDATE)
            if (least := max(least, cell * self.constraints.side)) > most:
                raise RequestError(
                    f"lesson: its candidates would be smaller than {self.design.smallest:g} pt on "
                    f"a {self.design.trim} page; choose a larger trim, or leave the lesson out"
                )
        width = min(max(width, least), most)
        scale = scale_of(self.constraints, width, THINNEST_RULE)
        grid = draw_grid(
            self.grid,
            width,
            self.face.medium,
            thinnest=THINNEST_RULE,
            smallest=self.design.smallest,
        )
        shading = [mark for mark in grid.marks if isinstance(mark, Fill)]
        # An even cell's square must still show. A diagonal or a window is known by its place.
        tints = list(self._tints(scale))
        below = tints + shading if self.constraints.marks else shading + tints
        lines = (mark for mark in grid.marks if not isinstance(mark, Fill))
        written = self._candidates(scale) if self.pencilled else self._result(scale)
        return Drawing(width, width, (*below, *self._rings(scale), *lines, *written))

    def has_notes(self, width: float) -> bool:
        return any(self._result(scale_of(self.constraints, width, THINNEST_RULE)))

    def _tints(self, scale: Scale) -> Iterator[Fill]:
        figure = self.figure
        area = _AREA_AMONG_OTHERS if figure.covers or self.constraints.shaded else TINT
        inks = dict.fromkeys(figure.covers, _COVER) | dict.fromkeys(figure.area, area)
        if self.grid.kind == "odd-even":
            inks = {}  # They would pass for even cells.
        for cell, ink in (inks | dict.fromkeys(figure.highlighted, _HIGHLIGHT)).items():
            yield Fill(scale.tint(*self.centres[cell], 1).points, ink)

    def _rings(self, scale: Scale) -> Iterator[Mark]:
        figure = self.figure
        for outline in figure.outlines:
            yield Line(scale.path(outline), scale.heavy + 0.6, closed=True)
        for centre in figure.rings:
            yield Circle(*scale.point(*centre), RING_RADIUS * scale.cell, scale.thin * 1.7)
        if figure.framed:
            yield Line(scale.path(figure.framed), max(scale.heavy * 0.8, 1.9), closed=True)

    def _result(self, scale: Scale) -> Iterator[Mark]:
        """The digit that is found, or the few that are left for a cell, where they fit."""
        picture, font = self.step.picture, self.face.medium
        if picture.placed:
            cell, digit = picture.placed
            size = scale.cell * min(0.62, 0.6 / font.width(self.grid.symbol(digit), 1))
            size = max(size, self.design.smallest)
            yield _centred(self.grid.symbol(digit), font, size, scale.point(*self.centres[cell]))
            return
        size = max(scale.cell * 0.42, self.design.smallest)
        for cell in picture.highlighted:
            left = (each for each in picture.candidates[cell] if (cell, each) not in picture.struck)
            note, (x, y) = " ".join(map(self.grid.symbol, left)), self.centres[cell]
            if note and font.width(note, size) < scale.cell * 0.75:
                drop = 0.1 if self.constraints.cages else 0
                yield _centred(note, font, size, scale.point(x, y + drop))

    def _candidates(self, scale: Scale) -> Iterator[Mark]:
        size = max(self.design.smallest, self._candidate * scale.cell * 0.92)
        for arrow in self.figure.arrows:
            dash = () if arrow.places else (scale.cell / 14, scale.cell / 10)
            yield Line(scale.path(arrow.shaft[:-1]), scale.thin * 1.3, dash=dash)
            yield Fill(scale.path(arrow.head))
        for mark in (*other_marks(self.constraints, self.step), *self.figure.marks):
            yield from self._candidate_marks(mark, scale, size)

    def _candidate_marks(self, mark: Pencilled, scale: Scale, size: float) -> Iterator[Mark]:
        (x, y), reach = scale.point(*mark.centre), self.figure.pitch * scale.cell * 0.53
        if mark.role not in (Role.PLAIN, Role.STRUCK):
            is_true = mark.role in (Role.TRUE, Role.PLACED)
            yield Circle(x, y, reach, THINNEST_RULE * (1.8 if is_true else 1))
        font = self.face.regular if mark.role is Role.PLAIN else self.face.bold
        yield _centred(self.grid.symbol(mark.digit), font, size, (x, y))
        if mark.role is Role.STRUCK:
            # One stroke, as two would hide the digit.
            arm = 0.85 * reach
            yield Line(((x - arm, y + arm), (x + arm, y - arm)), THINNEST_RULE * 1.3)


def _centred(text: str, font: Font, size: float, centre: Point) -> Text:
    middle = sum(font.extent(text[0])) / 2
    return Text(centre[0] - font.width(text, size) / 2, centre[1] + middle * size, text, font, size)
