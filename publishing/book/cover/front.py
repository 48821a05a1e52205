"""The front of a cover: the title, a puzzle from the book, its levels and its author.

Lengths are measured from the top left corner of the trimmed front.
"""

import re
from collections import Counter
from collections.abc import Sequence

from gridpress.errors import RequestError
from publishing.book.cover.ornaments import (
    badge,
    card,
    display_font,
    painted,
    pencil,
    placed,
    rounded,
)
from publishing.book.cover.schemes import Scheme
from publishing.book.kdp import SMALLEST_TYPE, TRIMS
from publishing.book.layout.design import BookPuzzle, Design, levels_of
from publishing.book.layout.typesetter import balanced, size_to_fit
from publishing.drawing.collage import WHITE, Layer
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing
from publishing.pages.layout.text import CENTRE, fitted, line

_SUDOKU = re.compile(r"(?i)(.*?)(?:^| )(sudoku)(?:$|[:,]? (?:[-\u2013] )?)(.*)")
_TILT = -4


class Front:
    def __init__(self, design: Design, scheme: Scheme, puzzles: Sequence[BookPuzzle]) -> None:
        self.design, self.scheme, self.puzzles = design, scheme, puzzles
        self.width, self.height, _ = TRIMS[design.trim]
        self.unit = min(self.width, self.height / 1.45) / 100
        self.measure = self.width * 0.84
        self.face, self.display = design.typeface, display_font(design.typeface)
        author = self._fitted(design.author, self.face.bold, 4.6, 8)
        self.band_top = self.height - max(author.height + 9 * self.unit, 9 * self.unit)
        self.band_top -= 9 * self.unit
        self._author = author

    def layers(self) -> list[Layer]:
        head, bottom = self._head()
        return [*head, *self._still_life(bottom + 4.5 * self.unit), *self._foot()]

    def _head(self) -> tuple[list[Layer], float]:
        """And where it ends. The word Sudoku is set as a row of cells."""
        design, unit, lettering = self.design, self.unit, self.scheme.lettering
        parts: list[tuple[list[Layer], float]] = []

        def add(text: str, font: Font, size: float, room: float, gap: float) -> None:
            if text:
                drawing = self._fitted(text, font, size, room)
                parts.append(([Layer(drawing, colour=lettering)], drawing.height + gap * unit))

        if found := _SUDOKU.fullmatch(design.title):
            before, word, after = found.groups()
            size, room = (9, 13) if before and after else (12, 21)
            add(before, self.display, size, room, 1.4)
            parts.append((self._tiles(word.upper()), self.measure / 6 + 1.6 * unit))
            add(after, self.display, size, room, 0)
        else:
            add(design.title, self.display, 17, 36, 0)
        # The subtitle always has room for two lines, so that mending it moves nothing else.
        subtitle = self._fitted(design.subtitle, self.face.medium, 4.8, 11)
        above = (11 * unit - subtitle.height) / 2 + unit
        parts.append(([painted(lettering, subtitle.at(0, above))], 10.5 * unit))
        layers, y = list[Layer](), 9 * unit
        for part, height in parts:
            layers += placed(part, (self.width - self.measure) / 2, y)
            y += height
        return layers, y

    def _tiles(self, word: str) -> list[Layer]:
        pitch = self.measure / (len(word) - 0.08)
        side, size, layers = pitch * 0.92, pitch * 0.92, list[Layer]()
        size = min(size, *(fitted(each, self.display, size, side * 0.8, 0) for each in word))
        baseline = (side + self.display.extent("D")[1] * size) / 2
        for place, letter in enumerate(word):
            left = place * pitch
            tile = rounded(left, 0, left + side, side, side / 9)
            glyph = line(letter, self.display, size, left + side / 2, baseline, CENTRE)
            colour = self.scheme.bright if place % 2 else WHITE
            layers += painted(colour, [tile]), painted(self.scheme.dark, [glyph])
        return layers

    def _still_life(self, top: float) -> list[Layer]:
        """The badge and the pencil keep off the puzzle, so that it can be solved in the shop."""
        unit, scheme = self.unit, self.scheme
        room = self.band_top - 5 * unit - top
        side = min(room / 1.08, self.width * 0.63)
        if side < 30 * unit:
            raise RequestError("the title, subtitle and author are too long to fit the cover")
        radius = 11.5 * unit
        x, y = self.width / 2 - radius * 0.78, top + room / 2
        kind, _ = Counter(each.clues.kind for each in self.puzzles).most_common(1)[0]
        grid = next(each.clues for each in self.puzzles if each.clues.kind == kind)
        count, right = len(self.puzzles), x + side / 2
        layers = placed(card(grid, side, scheme, self.face.medium), x, y, _TILT)
        length = min(side * 0.66, side - 2 * radius + 2 * unit)
        layers += placed(pencil(length, scheme), right + side * 0.085, y + side * 0.5, -74)
        if count > 1:
            word = self.design.captions.book.count.upper()
            rosette = badge(str(count), word, radius, scheme, self.display)
            layers += placed(rosette, right + radius * 0.7, y - side / 2 + radius * 0.72, 8)
        return layers

    def _foot(self) -> list[Layer]:
        design, unit, top = self.design, self.unit, self.band_top
        levels = levels_of(self.puzzles)
        names = [design.level_name(level) for level in levels]
        large = design.captions.book.large_print
        says_large = design.large_print and large.lower() not in design.title.lower()
        for listed in (names, [design.level_range(levels)]):
            text = "  ·  ".join([*[large] * says_large, *listed]).upper()
            size = fitted(text, self.display, 4.8 * unit, self.measure - 6 * unit, 0)
            if size >= 3.3 * unit:
                break
        if size < SMALLEST_TYPE:
            raise RequestError("level_names: are too long to fit the cover")
        middle = top + 4.5 * unit + size * self.display.extent("D")[1] / 2
        left = (self.width - self.measure) / 2
        band = rounded(left, top, left + self.measure, top + 9 * unit, 1.5 * unit)
        return [
            painted(self.scheme.bright, [band]),
            painted(
                self.scheme.dark, [line(text, self.display, size, self.width / 2, middle, CENTRE)]
            ),
            Layer(self._author, left, top + 12.2 * unit, self.scheme.lettering),
        ]

    def _fitted(self, text: str, font: Font, size: float, room: float) -> Drawing:
        """`size` and `room`, the height that it may take, are in units."""
        limits = SMALLEST_TYPE, self.measure, room * self.unit
        size = size_to_fit(text, font, size * self.unit, *limits)
        return balanced(text, font, size, self.measure, 1.04)
