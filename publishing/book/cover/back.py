"""The back of a cover: the blurb, what the book holds, and room for the barcode.

Lengths are measured from the top left corner of the trimmed back.
"""

from collections.abc import Sequence

from gridpress.errors import RequestError
from publishing.book.cover.ornaments import card, display_font, painted, placed, rounded
from publishing.book.cover.schemes import Scheme
from publishing.book.kdp import (
    BARCODE_HEIGHT,
    BARCODE_WIDTH,
    COVER_MARGIN,
    SMALLEST_TYPE,
    THINNEST_RULE,
    TRIMS,
)
from publishing.book.layout.design import Chapter, Design
from publishing.book.layout.flow import Block, prose, together
from publishing.book.layout.typesetter import size_to_fit
from publishing.drawing.collage import WHITE, Layer
from publishing.drawing.page import Drawing, rule, stack
from publishing.pages.layout.grid import narrowest
from publishing.pages.layout.text import ASCENT, RIGHT, line, paragraph, stars

_SMALLEST_BLURB = 9


class Back:
    def __init__(
        self, design: Design, scheme: Scheme, chapters: Sequence[Chapter], blurb: str
    ) -> None:
        self.design, self.scheme, self.chapters, self.blurb = design, scheme, chapters, blurb
        self.width, self.height, _ = TRIMS[design.trim]
        self.unit = min(self.width, self.height / 1.45) / 100
        self.face, self.margin = design.typeface, self.width * 0.1
        self.measure = self.width - 2 * self.margin

    def layers(self) -> list[Layer]:
        design, unit, scheme, left = self.design, self.unit, self.scheme, self.margin
        font = display_font(self.face)
        size = size_to_fit(design.title, font, 7.5 * unit, _SMALLEST_BLURB, self.measure, 17 * unit)
        title = paragraph(design.title, font, size, self.measure, leading=1.05)
        top, padding = 10 * unit + title.height + 3.5 * unit, 5 * unit
        floor = self.height - COVER_MARGIN - BARCODE_HEIGHT - 4 * unit
        text = self._text(self.measure - 2 * padding, floor - top - 2 * padding)
        bottom = top + text.height + 2 * padding
        return [
            Layer(title, left, 10 * unit, scheme.lettering),
            painted(WHITE, [rounded(left, top, left + self.measure, bottom, 2 * unit)]),
            Layer(text, left + padding, top + padding),
            *self._samples(bottom + 5 * unit, floor),
            self._author(),
        ]

    def _text(self, width: float, room: float) -> Drawing:
        """In smaller type if need be, and then without the list of sections."""
        largest = max(self.design.type_size(12), 2.8 * self.unit)
        for has_list, least in ((True, largest * 0.85), (False, _SMALLEST_BLURB)):
            for size in (largest * 0.95**step for step in range(20)):
                if size < least:
                    break
                blocks = [
                    *prose(self.blurb, self.face.regular, size, width),
                    *(self._sections(size, width) if has_list else ()),
                ]
                if (text := together(blocks or [Block(Drawing(0, 0))]).drawing).height <= room:
                    return text
        raise RequestError("cover.blurb: is too long to fit the back; shorten it")

    def _sections(self, size: float, width: float) -> list[Block]:
        rows: list[Block] = []
        for chapter in self.chapters:
            name = paragraph(chapter.title, self.face.medium, size, width * 0.58)
            count = line(
                str(len(chapter.puzzles)), self.face.bold, size, width, size * ASCENT, RIGHT
            )
            rating = stars(chapter.levels[-1], size * 0.8, THINNEST_RULE)
            marks = *name.marks, count, *rating.at(width * 0.6, size * ASCENT - rating.height)
            row = stack([rule(width, THINNEST_RULE), Drawing(width, name.height, marks)], size / 4)
            rows.append(Block(row, size / 4 if rows else size * 1.2))
        return rows

    def _samples(self, top: float, bottom: float) -> list[Layer]:
        """Three more puzzles, of different kinds if there are any. Large grids come singly."""
        puzzles = [puzzle.clues for chapter in self.chapters for puzzle in chapter.puzzles]
        of_each_kind = {grid.kind: grid for grid in puzzles}.values()
        spread = (puzzles[(len(puzzles) - 1) * step // 6] for step in (3, 1, 5))
        choice = dict.fromkeys([*of_each_kind, *spread])
        for count, share in ((3, 0.3), (1, 0.62)):
            side = min((bottom - top) / 1.08, self.measure * share)
            least = (narrowest(grid, self.face.medium, SMALLEST_TYPE * 1.2) for grid in choice)
            fitting = [grid for grid, width in zip(choice, least, strict=True) if width < side]
            if side > 18 * self.unit and (grids := fitting[:count]):
                break
        else:
            return []
        layers = []
        for place, grid in enumerate(grids):
            x = self.width / 2 + (place - (len(grids) - 1) / 2) * self.measure * 0.35
            drawn = card(grid, side, self.scheme, self.face.medium)
            layers += placed(drawn, x, (top + bottom) / 2, (-4, 2, -3)[place])
        return layers

    def _author(self) -> Layer:
        width = self.width - self.margin - COVER_MARGIN - BARCODE_WIDTH - 3 * self.unit
        author, font = self.design.author, self.face.bold
        size = size_to_fit(
            author, font, 3.6 * self.unit, SMALLEST_TYPE, width, BARCODE_HEIGHT * 0.7
        )
        name = paragraph(author, font, size, width)
        y = self.height - COVER_MARGIN - 3 * self.unit - name.height
        return Layer(name, self.margin, y, self.scheme.lettering)
