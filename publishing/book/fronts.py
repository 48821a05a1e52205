"""The designs of a cover: what runs round it, and its front.

Each sets its words first, gives its picture the room that is left, and spaces all evenly.
"""

from collections.abc import Iterator
from itertools import cycle
from math import ceil, cos, pi

from gridpress.errors import RequestError
from publishing.book import ornaments as art
from publishing.book.design import LEGIBLE, SANS, SUDOKU, TOO_LONG, Design, Piece, joined, spread
from publishing.book.manuscript import Manuscript
from publishing.book.ornaments import Box, painted, placed, rounded
from publishing.book.printers import SMALLEST_TYPE
from publishing.book.typesetter import balanced, size_to_fit
from publishing.drawing.fonts import Font
from publishing.drawing.page import INCH, WHITE, Colour, Drawing, Fill, Layer, Text, corners
from publishing.pages.layout.text import CENTRE, LEFT, fitted, line

_SERIF = "source_serif_pro/SourceSerifPro-"


def _band(colour: Colour, whole: Box, top: float, bottom: float) -> Layer:
    return painted(colour, [Fill(corners(whole.left, top, whole.right, bottom))])


class Bold(Design):
    """A poster: the title in capitals, a huge number and a tilted puzzle, over a faint grid."""

    fonts = f"{SANS}Black", f"{SANS}Semibold", f"{SANS}Semibold"

    def __init__(self, book: Manuscript) -> None:
        super().__init__(book)
        self.floor = self.foot - 7.5 * self.unit * bool(self.large_print)
        self.on_foot, self.spine = self.scheme.dark, (self.margin, self.floor - 3 * self.unit)

    def ground(self, whole: Box) -> Iterator[Layer]:
        yield art.lattice(self.scheme, whole, 11 * self.unit)
        if self.large_print:
            yield _band(self.scheme.badge, whole, self.floor, self.foot + 1)
        yield _band(self.scheme.bright, whole, self.foot, whole.bottom)

    def front(self) -> Iterator[Layer]:
        scheme, unit, ink = self.scheme, self.unit, self.scheme.lettering
        volume = self.volume(self.box(8), WHITE, scheme.badge, LEFT)
        subtitle = self.subtitle(ink, align=LEFT)
        room = self.floor - self.margin - joined([volume, subtitle], 2.6 * unit).height - 11 * unit
        box = self.for_the_title(room, 30)
        title = self.title(box, (ink, scheme.accent), LEFT, capitals=True)
        head = joined([title, subtitle, volume], 2.6 * unit)
        picture = self._picture(self.floor - self.margin - head.height - 8 * unit)
        spare = self.floor - self.margin - head.height - picture.height
        top = self.margin + max(0, (spare - 2 * self.margin) / 3.2)
        yield from head.at(top) + spread([picture], top + head.height, self.floor)
        banner = self.words(self.large_print.upper(), self.display, WHITE, self.box(4.2), 6.4)
        yield from spread([banner], self.floor, self.foot) + self.in_the_foot()

    def _picture(self, room: float) -> Piece:
        """The number of puzzles, and one of them."""
        scheme, unit, page = self.scheme, self.unit, self.page
        side = self.if_legible(min(room / 1.08, page.width * (0.61 if self.count[0] else 0.9)))
        right = page.right - side * 1.04 - 2.5 * unit
        column = Box(page.left, 0, min(right, page.left + 30 * unit), room * 0.62)
        number = self.words(self.count[0], self.display, scheme.accent, column, 24, LEFT)
        below = column._replace(bottom=room * 0.25)
        word = self.words(self.count[1].upper(), self.display, scheme.lettering, below, 6.4, LEFT)
        count = joined([number, word], 1.6 * unit)
        height = max(side * 1.08, count.height)
        card = art.card(self.grid(side), side, scheme, self.book.typeface.medium) if side else []
        x = page.right - side * 0.52 if self.count[0] else self.width / 2
        return Piece([*spread([count], 0, height), *placed(card, x, height / 2, -5)], height)


class Classic(Design):
    """A label on a cloth binding: centred serif type in a double rule, around an upright grid."""

    fonts = f"{_SERIF}Bold", f"{_SERIF}It", f"{_SERIF}Regular"

    def front(self) -> Iterator[Layer]:
        scheme, unit, dark = self.scheme, self.unit, self.scheme.dark
        label, inset = self.page.within(-0.16 * INCH), 2.4 * unit
        yield from art.label(label, scheme)
        above = self.words(self.large_print, self.display, scheme.badge, self.box(5), LEGIBLE + 0.4)
        subtitle = self.subtitle(dark, 2 * inset)
        count = " ".join(self.count).strip()
        facts = [
            self.words(count, self.display, scheme.badge, self.box(6, inset), 6.6),
            self.levels(self.box(4.8, inset), dark, capitals=False),
            self.words(self.book.look.author, self.plain, dark, self.box(4.5, inset), 3.1),
        ]
        foot, volume = joined(facts, 1.9 * unit), self._volume(inset)
        top, bottom = label.top + 9, label.bottom - 9
        room = bottom - top - foot.height - 13 * unit
        others = sum(each.height + 2.5 * unit for each in (above, subtitle, volume) if each.height)
        box = self.for_the_title(room - others, 28, inset)
        head = joined([above, self.title(box, (dark, dark), CENTRE), subtitle, volume], 2.5 * unit)
        side, picture = min(room - head.height, box.width * 0.78), Piece()
        if self.if_legible(side):
            card = art.card(self.grid(side), side, scheme, self.book.typeface.medium, shadow=False)
            picture = Piece(placed(card, self.width / 2, side / 2), side)
        yield from spread([head, picture, foot], top, bottom)

    def _volume(self, inset: float) -> Piece:
        """Between two flourishes."""
        box, colour = self.box(5.2, inset + 8 * self.unit), self.scheme.badge
        if not (piece := self.volume(box, colour)).height:
            return piece
        reach = self.width / 2 - next(x for x in piece.layers[0].marks if isinstance(x, Text)).x
        rules = art.flourishes(
            self.width / 2, piece.height * 0.66, reach + 2 * self.unit, self.unit
        )
        return Piece([*piece.layers, painted(colour, rules)], piece.height)


class Children(Design):
    """Round letters in many colours on a cloud, with sunbeams, shapes and a hill."""

    fonts = "fredoka_one/FredokaOne-Regular", "fredoka_one/FredokaOne-Regular", f"{SANS}Semibold"

    def __init__(self, book: Manuscript) -> None:
        super().__init__(book)
        scheme, is_dark = self.scheme, self.scheme.lettering == WHITE
        self.grass, self.on_foot = (scheme.bright, scheme.dark) if is_dark else (scheme.dark, WHITE)
        self.spine = self.margin, self.foot - 5 * self.unit

    def ground(self, whole: Box) -> Iterator[Layer]:
        yield painted(self.scheme.pattern, art.sunbeams(self.width / 2, 62 * self.unit, whole))
        swell = 1.2 * self.unit
        yield painted(self.grass, [art.hill(whole, self.foot - swell, swell)])

    def front(self) -> Iterator[Layer]:
        scheme, unit, top = self.scheme, self.unit, self.margin - self.unit
        subtitle = self.subtitle(scheme.dark, 5 * unit)
        volume = self.volume(self.box(7.6), WHITE, scheme.badge)
        room = self.foot - top - subtitle.height - volume.height - 18 * unit
        box = self.for_the_title(room, 31, 3 * unit)
        words = joined([self.colourful(box), subtitle], 2.2 * unit)
        # Few words get a fuller cloud.
        pad = 3.7 * unit + min(3.5 * unit, max(0, room - words.height - 33 * unit) / 3)
        cloud = self.page._replace(
            top=top, bottom=top + words.height + 2 * pad + volume.height * 0.3
        )
        yield painted(WHITE, art.cloud(cloud.within(unit), 4.4 * unit))
        yield from words.at(top + pad) + volume.at(cloud.bottom - volume.height * 0.55)
        end, floor = cloud.bottom + max(unit, volume.height * 0.45), self.foot - 1.6 * unit
        yield from spread([self._playthings(floor - end - 5 * unit)], end, floor)
        yield from self.in_the_foot(capitals=False)

    def colourful(self, box: Box) -> Piece:
        """The title, with each letter of its chief word in another colour."""
        title, colours = self.title(box, (self.scheme.dark, WHITE), CENTRE), cycle(art.CRAYONS)
        layers = [layer for layer in title.layers if layer.colour != WHITE]
        for layer in (each for each in title.layers if each.colour == WHITE):
            letters = (x for row in layer.marks if isinstance(row, Text) for x in _bouncing(row))
            layers += (layer._replace(marks=(x,), colour=next(colours)) for x in letters)
        return Piece(sorted(layers, key=lambda layer: layer.y), title.height)

    def _playthings(self, room: float) -> Piece:
        """A puzzle, and beside it the badge above a row of shapes, or above "large print"."""
        scheme, unit, page = self.scheme, self.unit, self.page
        side = min(room / 1.08, page.width * 0.56)
        height, radius = side * 1.08, min(side * 0.37, (page.width - side * 1.08) / 2 - 1.2 * unit)
        if side < 21 * unit or not self.if_legible(side):
            words = " · ".join(filter(None, (" ".join(self.count).strip(), self.large_print)))
            return self.words(words, self.display, scheme.lettering, self.box(room / unit), 8)
        gap = (page.width - height - 2 * radius) / 3
        gap, left = max(gap, 2.4 * unit), page.left + max(0, min(gap, 1.5 * gap - 1.2 * unit))
        card = art.card(self.grid(side), side, scheme, self.book.typeface.medium)
        layers, x = placed(card, left + height / 2, height / 2, -5), left + height + gap + radius
        if self.count[0]:
            layers += placed(art.badge(*self.count, radius, scheme, self.display), x, radius, 8)
        below = Box(x - radius - unit, 2 * radius + 1.5 * unit, x + radius + unit, height)
        if self.large_print:
            inner = below.within(0.7 * unit)
            label = self.words(self.large_print, self.display, scheme.dark, inner, 5)
            layers += painted(WHITE, [rounded(*below, 2 * unit)]), *spread([label], *below[1::2])
        else:
            size = min(below.width / 3, below.height)
            layers += placed(art.shapes(size, scheme), x, below.top + below.height / 2)
        return Piece(layers, height)


def _bouncing(text: Text) -> Iterator[Text]:
    """Its letters one by one, a little up and down."""
    for index, letter in enumerate(text.text):
        x, lift = text.font.width(text.text[:index], text.size), text.size * 0.03 * cos(pi * index)
        yield from [text._replace(text=letter, x=text.x + x, y=text.y + lift)] * (letter != " ")


class LargePrint(Design):
    """Dark type on white, under a banner, and a box of a puzzle under a magnifying glass."""

    def __init__(self, book: Manuscript) -> None:
        super().__init__(book)
        self.banner = 2 * 0.52 * INCH + 6 * self.unit
        self.on_spine = self.scheme.dark
        self.spine = self.banner + 3 * self.unit, self.foot - 3 * self.unit

    def ground(self, whole: Box) -> Iterator[Layer]:
        yield _band(self.scheme.bright, whole, whole.top, self.banner + 1)
        yield _band(WHITE, whole, self.banner, self.foot)

    def front(self) -> Iterator[Layer]:
        unit, dark = self.unit, self.scheme.dark
        headline = (self.large_print or " ".join(self.count).strip()).upper()
        banner = self.words(headline, self.display, dark, self.box(6), 12)
        yield from spread([banner], 0, self.banner)
        subtitle = self.subtitle(dark)
        room = self.foot - self.banner - 10.5 * unit
        box = self.for_the_title(room - subtitle.height - 2.8 * unit, 25)
        head = joined([self.title(box, (dark, dark), CENTRE), subtitle], 2.8 * unit)
        yield from spread([head, self._picture(room - head.height)], self.banner, self.foot)
        yield from self.in_the_foot()

    def _picture(self, room: float) -> Piece:
        """The number of puzzles and the volume's, beside the glass."""
        scheme, unit, page = self.scheme, self.unit, self.page
        number, word = self.count if self.large_print else ("", "")
        radius = min(room / 2.1, page.width * (0.26 if number or self.book.volume else 0.32))
        column = Box(page.left, 0, page.right - 2.1 * radius - 3 * unit, min(8 * unit, room * 0.3))
        volume = self.volume(column, WHITE, scheme.dark)
        figure = column._replace(bottom=min(room * 0.62 - volume.height * 0.75, radius))
        count = [
            self.words(number, self.display, scheme.badge, figure, 24),
            self.words(word.upper(), self.display, scheme.dark, column, min(6, room / unit / 4.6)),
        ]
        facts = joined([joined(count, 1.4 * unit), volume], 2.4 * unit)
        height = max(2.1 * radius, facts.height)
        x = column.right + 2 * unit + radius if facts.height else self.width / 2
        glass = art.magnifier(self.grid(self.width), radius, scheme, self.book.typeface.bold)
        glass *= radius > 7 * unit  # A squat trim may have no room for it.
        return Piece([*spread([facts], 0, height), *placed(glass, x, height / 2.1)], height)


class Tiles(Design):
    """The word Sudoku as a row of cells, above a puzzle, a badge and a pencil."""

    def __init__(self, book: Manuscript) -> None:
        super().__init__(book)
        self.unit, self.face = min(self.width, self.height / 1.45) / 100, book.typeface
        self.spine = 0.6 * INCH, self.foot - self.unit if book.volume else self.height - 0.6 * INCH

    def ground(self, whole: Box) -> Iterator[Layer]:
        """It keeps clear of the folds, and of the barcode."""
        cell, clear = whole.right / 7, 2 * self.book.printer.fold_margin
        for rows, start in (
            (int((self.foot - whole.top) / cell), whole.left - clear),
            (ceil(whole.height / cell), clear),
        ):
            yield art.scatter(self.scheme, rows, cell, start)._replace(y=whole.top)

    def front(self) -> Iterator[Layer]:
        head, bottom = self._head()
        author = self._fitted(self.book.look.author, self.face.bold, 4.6, 8)
        margin = max(5.8 * self.unit, self.book.printer.cover_margin)
        band = self.height - author.height - 12.2 * self.unit - margin
        yield from head + self._still_life(bottom + 4.5 * self.unit, band - 5 * self.unit)
        yield from self._band(band)
        yield Layer(author.marks, self.page.left, band + 12.2 * self.unit, self.scheme.lettering)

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

        if (found := SUDOKU.fullmatch(book.title)) and len(found[2]) < 9:
            before, word, after = found.groups()
            size, room = (9, 13) if before and after else (12, 21)
            add(before, self.display, size, room, 1.4)
            parts.append((self._tiles(word.upper()), self.page.width / len(word) + 1.6 * unit))
            add(after, self.display, size, room, 0)
        else:
            add(book.title, self.display, 17, 36, 0)
        # The subtitle always has room for two lines, so that mending it moves nothing else.
        subtitle = self._fitted(book.subtitle, self.face.medium, 4.8, 11)
        height = subtitle.height if book.volume else 11 * unit
        above = (height - subtitle.height) / 2 + unit
        parts.append(([painted(lettering, subtitle.at(0, above))], height - unit / 2))
        layers, y = list[Layer](), max(9 * unit, book.printer.cover_margin)
        for part, height in parts:
            layers += placed(part, self.page.left, y)
            y += height
        volume = self.volume(self.box(min(10, self.height / unit / 19)), WHITE, self.scheme.badge)
        return layers + volume.at(y + 3 * unit), y + (volume.height and volume.height + unit)

    def _tiles(self, word: str) -> list[Layer]:
        pitch = self.page.width / (len(word) - 0.08)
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
            raise RequestError(TOO_LONG, at="title")
        radius = 11.5 * unit
        x, y = self.width / 2 - radius * 0.78, top + room / 2
        right = x + side / 2
        layers = placed(art.card(self.grid(side), side, scheme, self.face.medium), x, y, -4)
        length = min(side * 0.66, side - 2 * radius + 2 * unit)
        layers += placed(art.pencil(length, scheme), right + side * 0.085, y + side * 0.5, -74)
        if self.count[0]:
            rosette = art.badge(*self.count, radius, scheme, self.display)
            layers += placed(rosette, right + radius * 0.7, y - side / 2 + radius * 0.72, 8)
        return layers

    def _band(self, top: float) -> list[Layer]:
        """With the levels."""
        band = Box(self.page.left, top, self.page.right, top + 9 * self.unit)
        large = "" if self.large_print.lower() in self.book.title.lower() else self.large_print
        words = self.levels(band.within(1.7 * self.unit), self.scheme.dark, before=large)
        shape = rounded(*band, 1.5 * self.unit)
        return [painted(self.scheme.bright, [shape]), *spread([words], band.top, band.bottom)]

    def _fitted(self, text: str, font: Font, size: float, room: float) -> Drawing:
        """`size` and `room`, the height that it may take, are in units."""
        limits = SMALLEST_TYPE, self.page.width, room * self.unit
        size = size_to_fit(text, font, size * self.unit, *limits)
        return balanced(text, font, size, self.page.width, 1.04)


DESIGNS: dict[str, type[Design]] = {
    "bold": Bold,
    "classic": Classic,
    "children": Children,
    "large-print": LargePrint,
    "tiles": Tiles,
}
