"""The designs of a cover's front. Each measures from its top left corner, as it is when trimmed.

Lengths are in hundredths of the height, as that is what a shop's thumbnail is scaled by. There the
title, the number of puzzles, the levels and "large print" must still be read.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle
from math import cos, pi, radians, sin
from typing import ClassVar

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book import ornaments as art
from publishing.book.manuscript import Manuscript, levels_of
from publishing.book.ornaments import SCHEMES, Box, painted, placed, rounded
from publishing.book.printers import BLEED, SMALLEST_TYPE
from publishing.book.typesetter import balanced, size_to_fit
from publishing.drawing.fonts import Font, packaged_font, standard_typeface
from publishing.drawing.page import INCH, WHITE, Colour, Drawing, Fill, Layer, Line, Text, corners
from publishing.drawing.shapes import OUTLINES
from publishing.pages.layout.text import CENTRE, LEFT, RIGHT, fitted, line, wrap

_SUDOKU = re.compile(r"(?i)(.*?)(?:^| )(sudoku)(?:$|[:,]? (?:[-\u2013] )?)(.*)")
_LEGIBLE = 4.4
"""The type size that has seven pixels in a thumbnail 160 high."""
_CLEAR_OF_THE_FOLD = 0.2 * INCH
_TOO_LONG = "the title, subtitle and author are too long to fit the cover"

_SANS, _SERIF = "source_sans_pro/SourceSansPro-", "source_serif_pro/SourceSerifPro-"


class Front(ABC):
    fonts: ClassVar[tuple[str, str]] = f"{_SANS}Black", f"{_SANS}Semibold"
    """For display, and for the lesser lines."""

    def __init__(self, book: Manuscript) -> None:
        self.book, self.scheme = book, SCHEMES[book.look.cover.scheme]
        self.width, self.height = book.trim
        self.unit = self.height / 100
        self.left = max(0.52 * INCH, self.width * 0.075)
        self.top = 0.54 * INCH / self.unit
        """The margin above and below."""
        self.right, self.measure = self.width - self.left, self.width - 2 * self.left
        self.display, self.plain = self._fonts()
        kind, _ = Counter(each.clues.kind for each in book.puzzles).most_common(1)[0]
        self.grid: Grid = next(each.clues for each in book.puzzles if each.clues.kind == kind)
        words = book.captions.book
        self.count = (str(len(book.puzzles)), words["count"]) if book.puzzles[1:] else ("", "")
        self.large_print: str = words["large_print"] if book.look.large_print else ""
        # The usual subtitle only gives the number of puzzles again.
        self.subtitle = book.look.subtitle or ""

    @abstractmethod
    def layers(self) -> Iterator[Layer]: ...

    def _fonts(self) -> Sequence[Font]:
        """The publisher's font wins, and the standard one stands in for one that lacks a letter."""
        book, look = self.book, self.book.look
        if book.typeface != standard_typeface():
            return book.typeface.bold, book.typeface.medium
        words = "".join((book.title, book.subtitle, look.author, *look.level_names.values()))
        own, needed = [*map(packaged_font, self.fonts)], set(words + words.upper())
        has_all = all(needed <= font.widths.keys() for font in own)
        return own if has_all else [*map(packaged_font, Front.fonts)]

    def box(self, top: float, bottom: float, inset: float = 0) -> Box:
        return Box(self.left + inset, top * self.unit, self.right - inset, bottom * self.unit)

    def words(
        self, text: str, font: Font, box: Box, largest: float = 100, align: float = CENTRE
    ) -> list[Text]:
        """As large as fits, in lines of about one length, in the middle of the box's height."""
        size, cap = min(largest * self.unit, box.height * 2), font.extent("H")[1]
        leading = 0.98 if text.isupper() and text.isascii() else 1.14
        widest = max((font.width(word, 1) for word in text.split()), default=0)
        size = min(size, box.width / (widest + 0.02) * 0.999)
        while size >= SMALLEST_TYPE:
            rows = list(wrap(text, font, size, box.width))
            if (height := size * (cap + leading * (len(rows) - 1))) <= box.height:
                break
            size *= 0.98
        else:
            raise RequestError(_TOO_LONG, at="title")
        rows = [
            x.text for x in balanced(text, font, size, box.width, 1).marks if isinstance(x, Text)
        ]
        x, y = box.left + align * box.width, box.top + (box.height - height) / 2 + cap * size
        return [
            line(row, font, size, x, y + n * leading * size, align) for n, row in enumerate(rows)
        ]

    def title(self, box: Box, align: float, *, capitals: bool) -> list[tuple[list[Text], bool]]:
        """Its parts, and whether each is the word Sudoku, which has a line of its own."""
        title, font = self.book.title.upper() if capitals else self.book.title, self.display
        if not (found := _SUDOKU.fullmatch(title)) or len(title) > 44:
            return [(self.words(title, font, box, 17, align), False)]
        cap, others = font.extent("H")[1], sum(map(bool, found.groups())) - 1
        size = min(
            box.width / (font.width(found[2], 1) + 0.03), box.height / cap / (1 + others * 0.8)
        )
        gap = size * (0.17 if capitals and title.isascii() else 0.22)
        spare, parts = box.height - size * cap - others * gap, []
        for index, text in enumerate(found.groups()):
            share = spare * (len(text) + 8) / (len(found[1] + found[3]) + 8 * others or 1)
            room, most = (size * cap + 0.1, size) if index == 1 else (share, size * 0.62)
            if text:
                marks = self.words(
                    text, font, box._replace(bottom=box.top + room), most / self.unit, align
                )
                top = marks[0].y - cap * marks[0].size
                hangs = any(font.extent(x)[0] < -0.1 for x in marks[-1].text) * marks[-1].size * 0.1
                parts.append((marks, top, marks[-1].y - top + gap + hangs, index == 1))
        y, stacked = box.top + (box.height + gap - sum(part[2] for part in parts)) / 2, []
        for marks, top, height, is_key in parts:
            stacked.append(([each._replace(y=each.y - top + y) for each in marks], is_key))
            y += height
        return stacked

    def levels(self, box: Box, *, capitals: bool = True, before: str = "") -> list[Text]:
        """Each by name, if a thumbnail can show them all, or else the first and the last."""
        book, levels = self.book, levels_of(self.book.puzzles)
        lists = map(book.level_name, levels), [book.level_range(levels)]
        ways = (" · ".join(filter(None, (before, *names))) for names in lists)
        for text in (x for way in ways for x in ([way.upper()] * capitals + [way])):
            if (
                size := fitted(text, self.display, 5.6 * self.unit, box.width, 0)
            ) >= _LEGIBLE * self.unit:
                break
        if size < SMALLEST_TYPE:
            raise RequestError("the levels' names are too long to fit the cover", at="level_names")
        return self.words(text, self.display, box, size / self.unit * 0.995)

    def byline(self, y: float, colour: Colour, align: float = CENTRE) -> Iterator[Layer]:
        """The author, and the volume on a tab. With both, they stand at the two ends."""
        box, volume, author = self.box(y, y + 5.4), self.book.volume.upper(), self.book.look.author
        if volume:
            width = min(self.display.width(volume, 3.9 * self.unit), box.width / 3) + 4 * self.unit
            left = box.left + (box.width - width) * (RIGHT if author else align)
            tab = box._replace(left=left, right=left + width)
            yield painted(self.scheme.badge, [rounded(*tab, self.unit * 0.8)])
            yield painted(WHITE, self.words(volume, self.display, tab.within(self.unit), 3.9))
            box, align = box._replace(right=box.right - width - 2 * self.unit), LEFT
        yield painted(colour, self.words(author, self.plain, box, 3.3, align))


class Bold(Front):
    """A poster: the title in capitals, a huge number, and a puzzle that runs off the page."""

    def layers(self) -> Iterator[Layer]:
        scheme, unit, edge = self.scheme, self.unit, self.width + BLEED
        yield from self.byline(self.top, scheme.lettering, LEFT)
        room = self.box(self.top + 8.5, 41 if self.subtitle else 48)
        parts = self.title(room, LEFT, capitals=True)
        # A short title is drawn up to the top, and leaves the more room for the puzzle.
        rise = max(0, room.bottom - parts[-1][0][-1].y - unit)
        for marks, is_key in parts:
            yield painted(scheme.accent if is_key else scheme.lettering, marks)._replace(y=-rise)
        end = (room.bottom - 2 * rise) / unit
        if self.subtitle:
            box = self.box(end + 1.8, end := end + 8)
            yield painted(scheme.lettering, self.words(self.subtitle, self.plain, box, 3.7, LEFT))

        levels = 100 - self.top - 9.5
        band = levels - 7.5 * bool(self.large_print)
        right = self.left + max(self.measure * 0.38, min(22 * unit, self.measure / 2))
        side = max(edge - right, (band - end) * unit)
        x, y = right + 5 * unit + side / 2, (end + 6.5) * unit + side / 2
        card = placed(art.card(self.grid, side, scheme, self.book.typeface.medium), x, y, -6)
        safe = Box(0, 0, self.width - self.book.printer.cover_margin - 2, band * unit)
        yield from (_with_type_inside(layer, safe) for layer in card)

        def column(top: float, bottom: float) -> Box:
            middle = (end + band + 3) / 2
            return self.box(middle + top, middle + bottom)._replace(right=right)

        number, word = self.count[0], self.count[1].upper()
        yield painted(scheme.accent, self.words(number, self.display, column(-9, 1.5), align=LEFT))
        yield painted(scheme.lettering, self.words(word, self.display, column(2.5, 7), align=LEFT))
        foot = Box(_CLEAR_OF_THE_FOLD, levels * unit, edge, self.height + BLEED)
        if self.large_print:
            yield painted(scheme.badge, [Fill(corners(*foot._replace(top=band * unit)))])
            box = self.box(band + 1.7, levels - 1.7)
            yield painted(WHITE, self.words(self.large_print.upper(), self.display, box))
        yield painted(scheme.bright, [Fill(corners(*foot))])
        yield painted(scheme.dark, self.levels(self.box(levels + 4.3, levels + 9.5)))


def _with_type_inside(layer: Layer, box: Box) -> Layer:
    """Without the clues that the knife would cut, or come near, or that something hides."""
    across, down = cos(radians(layer.turn)), sin(radians(layer.turn))

    def is_inside(text: Text) -> bool:
        x, y = text.x + text.font.width(text.text, text.size), text.y + text.size * 0.2
        right, bottom = layer.x + x * across - y * down, layer.y + x * down + y * across
        return right < box.right and bottom < box.bottom

    return layer._replace(
        marks=tuple(x for x in layer.marks if not isinstance(x, Text) or is_inside(x))
    )


class Classic(Front):
    """A label on a cloth binding: centred serif type in a double rule, around an upright grid."""

    fonts = f"{_SERIF}Bold", f"{_SERIF}It"

    def layers(self) -> Iterator[Layer]:
        scheme, unit, book = self.scheme, self.unit, self.book
        label = Box(0, 0, self.width, self.height).within(self.left - 0.16 * INCH)
        top, inset = label.top / unit + 4, 2.4 * unit
        yield painted(art.CREAM, [Fill(corners(*label))])
        rules = (
            Line(corners(*label.within(by)), weight, closed=True)
            for by, weight in ((5, 2), (8.5, 0.75))
        )
        yield painted(scheme.dark, rules)

        def centred(text: str, font: Font, top: float, bottom: float, size: float) -> list[Text]:
            return self.words(text, font, self.box(top, bottom, inset), size)

        above = " · ".join(filter(None, (self.large_print, book.volume)))
        yield painted(scheme.badge, centred(above, self.display, top, top + 4.6, _LEGIBLE + 0.2))
        title = self.box(top + 6.5 if above else top + 1, 32.8 if self.subtitle else 38, inset)
        for marks, _ in self.title(title, CENTRE, capitals=False):
            yield painted(scheme.dark, marks)
        yield painted(scheme.dark, centred(self.subtitle, self.plain, 35, 40.6, 3.4))

        foot = 100 - top
        box = self.box(44 if self.subtitle else 42, foot - 20)
        side, middle = min(box.height, box.width * 0.7), (box.top + box.bottom) / 2
        card = art.card(self.grid, side, scheme, book.typeface.medium, shadow=False)
        yield from placed(card, self.width / 2, middle)
        for start, way in ((self.width / 2 - side / 2, -1), (self.width / 2 + side / 2, 1)):
            reach = min(9 * unit, (box.width - side) / 2 - 4 * unit)
            yield painted(
                scheme.badge, art.flourish(start + way * 1.5 * unit, middle, way * reach, unit)
            )
        count = f"{self.count[0]} {self.count[1]}".strip()
        yield painted(scheme.badge, centred(count, self.display, foot - 17.8, foot - 12.4, 7))
        yield painted(
            scheme.dark, self.levels(self.box(foot - 10.6, foot - 6, inset), capitals=False)
        )
        yield painted(
            scheme.dark, centred(book.look.author, self.plain, foot - 4.4, foot + 0.4, 3.2)
        )


class Children(Front):
    """Round letters in many colours on a cloud, with sunbeams, shapes and a hill."""

    fonts = ("fredoka_one/FredokaOne-Regular",) * 2

    def layers(self) -> Iterator[Layer]:
        scheme, unit, look = self.scheme, self.unit, self.book.look
        whole = Box(_CLEAR_OF_THE_FOLD, -BLEED, self.width + BLEED, self.height + BLEED)
        yield painted(scheme.pattern, art.sunbeams(self.width * 0.45, 64 * unit, whole))
        yield painted(WHITE, art.cloud(self.box(self.top + 0.6, 38, unit), 4.6 * unit))
        title = self.box(self.top + 3, 29 if self.subtitle else 35.5, 3 * unit)
        colours, parts = cycle(art.CRAYONS), self.title(title, CENTRE, capitals=False)
        for marks, is_key in parts:
            if is_key or len(parts) == 1:
                yield from (painted(next(colours), [x]) for row in marks for x in _bouncing(row))
            else:
                yield painted(scheme.dark, marks)
        subtitle = self.words(self.subtitle, self.plain, self.box(31.3, 36.3, 4 * unit), 3.2)
        yield painted(scheme.dark, subtitle)

        hill = 100 - self.top - (16 if look.author or look.series else 10)
        is_dark = scheme.lettering == WHITE
        grass, on_grass = (scheme.bright, scheme.dark) if is_dark else (scheme.dark, WHITE)
        yield painted(grass, [art.hill(whole, hill * unit, 1.3 * unit)])
        yield from self._playthings(self.box(43, hill - 3.2))
        yield painted(on_grass, self.levels(self.box(hill + 3.4, hill + 9), capitals=False))
        yield from self.byline(100 - self.top - 5.4, on_grass)

    def _playthings(self, box: Box) -> Iterator[Layer]:
        """A puzzle, and beside it the badge above a row of shapes, or above "large print"."""
        scheme, unit = self.scheme, self.unit
        side = min(box.height * 0.97, box.width * 0.55)
        card = art.card(self.grid, side, scheme, self.book.typeface.medium)
        yield from placed(card, box.left + side / 2, box.top + box.height / 2, -5)
        beside = box._replace(left=box.left + side + 3 * unit)
        radius = min(
            box.height / 2 - 4.2 * unit * (1 + bool(self.large_print) / 4), beside.width / 2
        )
        x = beside.left + beside.width / 2
        if self.count[0]:
            rosette = art.badge(*self.count, radius, scheme, self.display)
            yield from placed(rosette, x, box.top + radius - unit, 8)
        below = beside._replace(top=box.top + 2 * radius)
        if self.large_print:
            yield painted(WHITE, [rounded(*below, 2 * unit)])
            words = self.words(self.large_print, self.display, below.within(unit), 5.5)
            yield painted(scheme.dark, words)
            return
        size, y = min(below.width / 3, 9 * unit), below.top + below.height / 2
        for step, shape, colour in ((-1, "★", WHITE), (0, "♥", scheme.badge), (1, "▲", WHITE)):
            figure = Fill(tuple(((a - 0.43) * size, (0.33 - b) * size) for a, b in OUTLINES[shape]))
            yield Layer((figure,), x + step * size, y - abs(step) * unit, colour, 16 * step)


def _bouncing(text: Text) -> Iterator[Text]:
    """Its letters one by one, a little up and down."""
    for index, letter in enumerate(text.text):
        x, lift = text.font.width(text.text[:index], text.size), text.size * 0.03 * cos(pi * index)
        yield from [text._replace(text=letter, x=text.x + x, y=text.y + lift)] * (letter != " ")


class LargePrint(Front):
    """Dark type on white, under a banner, and a corner of a puzzle under a magnifying glass."""

    def layers(self) -> Iterator[Layer]:
        scheme, unit, edge, left = self.scheme, self.unit, self.width + BLEED, _CLEAR_OF_THE_FOLD
        banner, foot = self.top + 12.5, 100 - self.top - 16
        yield painted(scheme.bright, [Fill(corners(left, -BLEED, edge, banner * unit))])
        yield painted(WHITE, [Fill(corners(left, banner * unit, edge, foot * unit))])
        headline = (self.large_print or " ".join(self.count).strip()).upper()
        yield painted(
            scheme.dark, self.words(headline, self.display, self.box(self.top + 0.5, banner - 3))
        )
        end = 42 if self.subtitle else 48
        for marks, _ in self.title(self.box(banner + 3.2, end), CENTRE, capitals=False):
            yield painted(scheme.dark, marks)
        yield painted(scheme.dark, self.words(self.subtitle, self.plain, self.box(44.2, 49.8), 3.8))

        has_count = bool(self.large_print and self.count[0])
        radius = min((foot - 56) * unit / 2, self.measure * 0.27)
        x = self.right - radius * 1.12 if has_count else self.width / 2
        y = (foot + 49.4) / 2 * unit
        yield from placed(art.magnifier(self.grid, radius, scheme, self.book.typeface.bold), x, y)
        if has_count:
            column = Box(self.left, y - 9.5 * unit, x - radius - 2.5 * unit, y + 2.5 * unit)
            yield painted(scheme.badge, self.words(self.count[0], self.display, column))
            below = column._replace(top=y + 3.4 * unit, bottom=y + 8.6 * unit)
            yield painted(scheme.dark, self.words(self.count[1].upper(), self.display, below))
        yield painted(scheme.lettering, self.levels(self.box(foot + 2.6, foot + 8.4)))
        yield from self.byline(100 - self.top - 5.4, scheme.lettering)


class Tiles(Front):
    """The word Sudoku as a row of cells, above a puzzle, a badge and a pencil."""

    def __init__(self, book: Manuscript) -> None:
        super().__init__(book)
        self.unit, self.face = min(self.width, self.height / 1.45) / 100, book.typeface

    def layers(self) -> Iterator[Layer]:
        head, bottom = self._head()
        author = self._fitted(self.book.look.author, self.face.bold, 4.6, 8)
        margin = max(5.8 * self.unit, self.book.printer.cover_margin)
        band = self.height - author.height - 12.2 * self.unit - margin
        yield from head + self._still_life(bottom + 4.5 * self.unit, band - 5 * self.unit)
        yield from self._band(band)
        yield Layer(author.marks, self.left, band + 12.2 * self.unit, self.scheme.lettering)

    def _head(self) -> tuple[list[Layer], float]:
        """And where it ends. The word Sudoku is set as a row of cells."""
        book, unit, lettering = self.book, self.unit, self.scheme.lettering
        parts: list[tuple[list[Layer], float]] = []

        def add(text: str, font: Font, size: float, room: float, gap: float) -> None:
            if text:
                drawing = self._fitted(text, font, size, room)
                parts.append(
                    ([Layer(drawing.marks, colour=lettering)], drawing.height + gap * unit)
                )

        if found := _SUDOKU.fullmatch(book.title):
            before, word, after = found.groups()
            size, room = (9, 13) if before and after else (12, 21)
            add(before, self.display, size, room, 1.4)
            parts.append((self._tiles(word.upper()), self.measure / 6 + 1.6 * unit))
            add(after, self.display, size, room, 0)
        else:
            add(book.title, self.display, 17, 36, 0)
        # The subtitle always has room for two lines, so that mending it moves nothing else.
        words = " · ".join(filter(None, (book.volume, book.subtitle)))
        subtitle = self._fitted(words, self.face.medium, 4.8, 11)
        above = (11 * unit - subtitle.height) / 2 + unit
        parts.append(([painted(lettering, subtitle.at(0, above))], 10.5 * unit))
        layers, y = list[Layer](), max(9 * unit, book.printer.cover_margin)
        for part, height in parts:
            layers += placed(part, self.left, y)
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

    def _still_life(self, top: float, bottom: float) -> list[Layer]:
        """The badge and the pencil keep off the puzzle, so that it can be solved in the shop."""
        unit, scheme, room = self.unit, self.scheme, bottom - top
        side = min(room / 1.08, self.width * 0.63)
        if side < 30 * unit:
            raise RequestError(_TOO_LONG, at="title")
        radius = 11.5 * unit
        x, y = self.width / 2 - radius * 0.78, top + room / 2
        right = x + side / 2
        layers = placed(art.card(self.grid, side, scheme, self.face.medium), x, y, -4)
        length = min(side * 0.66, side - 2 * radius + 2 * unit)
        layers += placed(art.pencil(length, scheme), right + side * 0.085, y + side * 0.5, -74)
        if self.count[0]:
            rosette = art.badge(*self.count, radius, scheme, self.display)
            layers += placed(rosette, right + radius * 0.7, y - side / 2 + radius * 0.72, 8)
        return layers

    def _band(self, top: float) -> list[Layer]:
        """With the levels."""
        band = Box(self.left, top, self.right, top + 9 * self.unit)
        large = "" if self.large_print.lower() in self.book.title.lower() else self.large_print
        words = self.levels(band.within(2 * self.unit), before=large)
        shape = rounded(*band, 1.5 * self.unit)
        return [painted(self.scheme.bright, [shape]), painted(self.scheme.dark, words)]

    def _fitted(self, text: str, font: Font, size: float, room: float) -> Drawing:
        """`size` and `room`, the height that it may take, are in units."""
        limits = SMALLEST_TYPE, self.measure, room * self.unit
        size = size_to_fit(text, font, size * self.unit, *limits)
        return balanced(text, font, size, self.measure, 1.04)


DESIGNS: dict[str, type[Front]] = {
    "bold": Bold,
    "classic": Classic,
    "children": Children,
    "large-print": LargePrint,
    "tiles": Tiles,
}
