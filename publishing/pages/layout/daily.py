"""A newspaper's artwork: heading, grid, and a foot with the rules, answers and credit."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import Drawing, Mark, Text, space, stack
from publishing.pages.layout.copy import NARROWEST_COLUMN, Answer, Copy, Notice, masthead
from publishing.pages.layout.grid import NEWSPRINT_RULE, draw_grid, narrowest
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

SMALLEST_CLUE = 7.0
_SMALLEST_ANSWER_CELL = 7.8


class DailyLayout:
    def __init__(self, width: float, typeface: Typeface, logo: Logo | None = None) -> None:
        self.width, self.face, self.logo = width, typeface, logo
        # Type grows more slowly than the grid, as it must match the paper's own text.
        scale = (width / 234) ** 0.55
        self.small = max(SMALLEST_TYPE + 0.5, 8 * scale)
        self.large = 19 * scale
        self.gap = 5.5 * scale

    def page(self, copy: Copy, answers: Sequence[Answer]) -> Drawing:
        grid = self.grid_page(copy.grid) if copy.grid else None
        head = stack([self._heading(copy), grid], self.gap * 0.55)
        return _trimmed(stack([head, self._foot(copy, answers)], self.gap), self.width)

    def grid_page(self, grid: Grid, rules: str = "") -> Drawing:
        drawn = draw_grid(grid, self.width, self.face.medium, smallest=SMALLEST_CLUE)
        return stack([drawn, paragraph(rules, self.face.regular, self.small, self.width)], self.gap)

    def answer_page(self, answers: Sequence[Answer]) -> Drawing:
        """Answers on their own, side by side, at the size that they have below a puzzle."""
        rows = stack(self._rows(answers), self.gap)
        return _trimmed(rows, math.ceil(rows.width))

    def _heading(self, copy: Copy) -> Drawing:
        top = masthead(copy.name, self.logo, self.face, self.small, self.width)
        byline = paragraph(copy.byline, self.face.medium, self.small, self.width)
        return stack([top, self._title_line(copy), byline, self._date_line(copy)])

    def _title_line(self, copy: Copy) -> Drawing:
        """The title, then the number, and the stars at the right; on more lines if they must."""
        face = self.face
        rating = stars(copy.level, self.large * 0.5, NEWSPRINT_RULE) if copy.level else None
        room = self.width - (rating.width + self.gap if rating else 0)
        number_size = self.large * 0.6
        title = f"{copy.title} " if copy.title else ""
        needed = face.bold.width(title, self.large) + face.regular.width(copy.number, number_size)
        shrink = min(1, room / needed) if needed else 1
        if shrink < max(0.7, SMALLEST_TYPE / number_size) and copy.title:
            size = fitted(copy.title, face.bold, self.large, self.width, self.large * 0.7)
            rest = self._title_line(Copy(number=copy.number, level=copy.level))
            words = paragraph(copy.title, face.bold, size, self.width, leading=1.1)
            return stack([space(self.gap / 3), words, rest])
        if not needed and not rating:
            return space(0)
        tallest = self.large if copy.title else number_size
        baseline = tallest * max([1.02, *(face.bold.extent(each)[1] for each in title)])
        depth = max([0.2, *(-face.bold.extent(each)[0] for each in title)])
        indent = face.bold.width(title, self.large * shrink)
        marks: list[Mark] = [
            line(copy.title, face.bold, self.large * shrink, 0, baseline),
            Text(indent, baseline, copy.number, face.regular, number_size * shrink),
        ]
        if rating:
            marks += rating.at(self.width - rating.width, baseline - rating.height)
        return Drawing(self.width, baseline + tallest * depth, tuple(marks))

    def _date_line(self, copy: Copy) -> Drawing:
        face, size = self.face, self.small
        if not copy.dates and not copy.level_name:
            return space(0)
        room = self.width - face.bold.width(copy.level_name, size) - size
        for date in copy.dates or ("",):
            if face.regular.width(date, size) <= room:
                baseline = ASCENT * size
                marks = (
                    Text(0, baseline, date, face.regular, size),
                    line(copy.level_name, face.bold, size, self.width, baseline, RIGHT),
                )
                return Drawing(self.width, baseline + DESCENT * size, marks)
        level = paragraph(copy.level_name, face.bold, size, self.width, RIGHT)
        return stack([level, paragraph("".join(copy.dates[:1]), face.regular, size, self.width)])

    def _foot(self, copy: Copy, due: Sequence[Answer]) -> Drawing:
        """Answers go beside the rules where there is room, and else below them."""
        rules = (("", copy.rules),) if copy.rules else ()
        words = copy.rules_heading, rules, copy.tips, copy.notes_heading, copy.credit
        notice = Notice(self.face, self.small, *words)
        answers = stack(rows := self._rows(due), self.gap)
        column = self.width - answers.width - 1.5 * self.gap
        if not answers.height or column < NARROWEST_COLUMN * self.small:
            above = paragraph(copy.rules, self.face.regular, self.small, self.width)
            filled = (self._filled(row, notice) for row in rows)
            return stack([above, *filled, notice.credit(self.width)], self.gap)
        height = max(answers.height, notice.least_height(column))
        marks = notice.filling(column, height).marks + answers.at(self.width - answers.width, 0)
        return Drawing(self.width, height, marks)

    def _filled(self, row: Drawing, notice: Notice) -> Drawing:
        """A row of answers with lines for notes beside it, or else in the middle of the width."""
        spare = self.width - row.width
        notes = notice.notes(spare - 1.5 * self.gap, row.height)
        marks = notes.marks + row.at(spare if notes.height else spare / 2, 0)
        return replace(row, width=self.width, marks=marks)

    def _rows(self, answers: Sequence[Answer]) -> list[Drawing]:
        cell = max(_SMALLEST_ANSWER_CELL, self.small * (1.14 if len(answers) == 1 else 1))
        rows: list[Drawing] = []
        for part in self._captioned(answers, cell):
            if rows and (x := rows[-1].width + self.gap) + part.width <= self.width:
                row = rows.pop()
                marks = row.marks + part.at(x, 0)
                part = Drawing(x + part.width, max(row.height, part.height), marks)
            rows.append(part)
        return rows

    def _captioned(self, answers: Sequence[Answer], cell: float) -> Iterator[Drawing]:
        bold = self.face.bold
        widths = {answer: self._answer_width(answer.grid, cell) for answer in answers}
        sizes = (fitted(a.caption, bold, self.small, widths[a], SMALLEST_TYPE) for a in answers)
        size = min(sizes, default=self.small)
        # However small the captions are set, they keep the baseline of the text beside them.
        spare = self.small - size
        above, below = space(spare * ASCENT), space(spare * DESCENT + self.gap / 4)
        for answer, width in widths.items():
            grid = draw_grid(answer.grid, width, self.face.regular, smallest=SMALLEST_TYPE)
            yield stack([above, paragraph(answer.caption, bold, size, width), below, grid])

    def _answer_width(self, grid: Grid, cell: float) -> float:
        # A small grid is drawn larger, to be about as wide as its caption.
        legible = narrowest(grid, self.face.regular, SMALLEST_TYPE)
        return min(self.width, max(cell * max(grid.constraints.side, 8), legible))


def _trimmed(drawing: Drawing, width: float) -> Drawing:
    """A page of whole points in height, so that an EPS bounding box can say it exactly."""
    marks = tuple(mark for mark in drawing.marks if not isinstance(mark, Text) or mark.text)
    return Drawing(width, max(1, math.ceil(drawing.height)), marks)
