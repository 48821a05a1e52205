"""What every design of a cover has: its fonts and measures, and its words set as pieces.

A side measures from its top left corner, as it is when trimmed. A unit is a hundredth of the
height, as that is what a shop's thumbnail is scaled by. There the title, the number of puzzles,
the levels and "large print" must still be read.
"""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.manuscript import Manuscript, levels_of
from publishing.book.ornaments import SCHEMES, Box, least_card, painted, rounded
from publishing.book.printers import BARCODE_HEIGHT, SMALLEST_TYPE
from publishing.book.typesetter import balanced
from publishing.drawing.fonts import Font, packaged_font, standard_typeface
from publishing.drawing.page import INCH, WHITE, Colour, Layer, Text
from publishing.pages.layout.grid import needs_words
from publishing.pages.layout.text import CENTRE, fitted, line, lines_of

SUDOKU = re.compile(r"(?i)(.*?)(?:^| )(\S*?sudoku\S*?)(?:$|[:,]? (?:[-\u2013] )?)(.*)")
"""What stands before the word, the word, and what follows it."""
TOO_LONG = "the title, subtitle and author are too long to fit the cover"
SANS = "source_sans_pro/SourceSansPro-"
LEGIBLE = 4.4
"""The type size, in units, that has seven pixels in a thumbnail 160 high."""


class Piece(NamedTuple):
    """A part of a side, already in its place across, and with its ink beginning at the top."""

    layers: Sequence[Layer] = ()
    height: float = 0

    def at(self, y: float) -> list[Layer]:
        return [layer._replace(y=layer.y + y) for layer in self.layers]


def joined(pieces: Iterable[Piece], gap: float) -> Piece:
    """One below the other. An empty one leaves no gap."""
    layers, y = list[Layer](), 0.0
    for piece in pieces:
        if piece.height:
            layers += piece.at(y)
            y += piece.height + gap
    return Piece(layers, max(0, y - gap))


def spread(pieces: Iterable[Piece], top: float, bottom: float, ends: float = 1) -> list[Layer]:
    """With equal gaps, and so much of a gap above the first and below the last."""
    shown = [piece for piece in pieces if piece.height]
    spare = bottom - top - sum(piece.height for piece in shown)
    gap = spare / (len(shown) - 1 + 2 * ends or 1)
    return joined(shown, gap).at(top + gap * ends)


def inked(texts: Sequence[Text], colour: Colour) -> Piece:
    """Lines of type as a piece. Half of a descender counts, as the eye measures to the baseline."""
    if not texts:
        return Piece()
    first, last = texts[0], texts[-1]
    top = first.y - first.size * max(first.font.extent(x)[1] for x in f"{first.text}H")
    bottom = last.y - last.size * min(0, *(last.font.extent(x)[0] for x in last.text)) / 2
    return Piece([Layer(tuple(texts), 0, -top, colour)], bottom - top)


def set_lines(text: str, font: Font, size: float, box: Box, align: float) -> list[Text]:
    """In lines of about one length."""
    leading = (0.95 if text.isupper() else 1.06) if text.isascii() else 1.14
    rows = (x for x in balanced(text, font, size, box.width, 1).marks if isinstance(x, Text))
    x = box.left + align * box.width
    return [line(row.text, font, size, x, n * leading * size, align) for n, row in enumerate(rows)]


def _widest(text: str, font: Font, width: float) -> float:
    """The largest size at which no word is broken."""
    return width / (max((font.width(word, 1) for word in text.split()), default=0) + 0.03)


class Design(ABC):
    fonts: ClassVar[tuple[str, str, str]] = f"{SANS}Black", f"{SANS}Semibold", f"{SANS}Regular"
    """For display, for the lesser lines, and for the back's text."""

    def __init__(self, book: Manuscript) -> None:
        self.book, self.scheme = book, SCHEMES[book.look.cover.scheme]
        self.width, self.height = book.trim
        self.unit, self.margin = self.height / 100, max(0.52 * INCH, self.width * 0.075)
        self.page = Box(0, 0, self.width, self.height).within(self.margin)
        self.display, self.plain, self.body = self._fonts()
        words = book.captions.book
        self.count = (str(len(book.puzzles)), words["count"]) if book.puzzles[1:] else ("", "")
        self.large_print: str = words["large_print"] if book.look.large_print else ""
        self.is_wordy = len(book.title) > 40
        barcode = book.printer.cover_margin + BARCODE_HEIGHT + 0.14 * INCH
        self.foot = self.height - max(barcode, 17 * self.unit)
        """The top of the band that runs round the foot, and holds the barcode on the back."""
        self.on_foot = self.on_spine = self.scheme.lettering
        self.spine = self.margin, self.foot - 3 * self.unit
        """Where the title on the spine begins and ends."""

    def ground(self, whole: Box) -> Iterable[Layer]:
        """What runs across the whole wrap. A fold may fall a little off, so nothing ends at one."""
        return ()

    @abstractmethod
    def front(self) -> Iterator[Layer]: ...

    def _fonts(self) -> Sequence[Font]:
        """The publisher's font wins, and the standard one stands in for one that lacks a letter."""
        book, look = self.book, self.book.look
        if book.typeface != standard_typeface():
            return book.typeface.bold, book.typeface.medium, book.typeface.regular
        titles = (chapter.title for chapter in book.chapters)
        texts = book.title, book.subtitle, book.volume, look.author, look.cover.blurb or ""
        words = "".join((*texts, *titles, *look.level_names.values())).replace("\n", "")
        own, needed = [*map(packaged_font, self.fonts)], set(words + words.upper())
        has_all = all(needed <= font.widths.keys() for font in own)
        return own if has_all else [*map(packaged_font, Design.fonts)]

    def grid(self, side: float) -> Grid:
        """A puzzle of the commonest kind that is legible on such a card, and shows its rules."""
        grids = {each.clues.kind: each.clues for each in reversed(self.book.puzzles)}
        counts = Counter(each.clues.kind for each in self.book.puzzles)

        def faults(grid: Grid) -> tuple[float, bool, int]:
            lacking = max(0, least_card(grid, self.book.typeface.medium) - side)
            return lacking, needs_words(grid), -counts[grid.kind]

        return min(reversed(grids.values()), key=faults)

    def if_legible(self, side: float) -> float:
        """The side of a card, or nought if its type would run over its cells."""
        return side * (side >= max(0.75 * self._least_card(), 14 * self.unit))

    def _least_card(self) -> float:
        return least_card(self.grid(0), self.book.typeface.medium)

    def words(
        self, text: str, font: Font, colour: Colour, box: Box, size: float, align: float = CENTRE
    ) -> Piece:
        """Of this size in units, or as large as fits the box."""
        size = min(size * self.unit, _widest(text, font, box.width))
        if font.width(text, size * 0.8) < box.width:  # A little smaller is better than two lines.
            size = fitted(text, font, size, box.width - 0.03 * size, 0)
        while (piece := inked(set_lines(text, font, size, box, align), colour)).height > box.height:
            size *= 0.97
            if size < SMALLEST_TYPE:
                break
        if text and size < SMALLEST_TYPE:
            raise RequestError(TOO_LONG, at="title")
        return piece

    def box(self, height: float, inset: float = 0) -> Box:
        """As wide as the type may run, and so many units high."""
        return Box(self.page.left + inset, 0, self.page.right - inset, height * self.unit)

    def title(
        self, box: Box, colours: tuple[Colour, Colour], align: float, *, capitals: bool = False
    ) -> Piece:
        """The word Sudoku has a line of its own, the second colour, and the largest type."""
        title, font = self.book.title.upper() if capitals else self.book.title, self.display
        if not (found := SUDOKU.fullmatch(title)):
            return self.words(title, font, colours[1], box, 17, align)
        before, word, after = found.groups()
        largest = min(_widest(word, font, box.width), box.height / font.extent("k")[1] * 0.97)
        size, best = min(largest * 0.6, _widest(f"{before} {after}", font, box.width)), None
        least = SMALLEST_TYPE
        while size >= least:
            key = min(largest, size * 3)
            rows = sum(len(lines_of(text, font, size, box.width)) for text in (before, after))
            parts = (before, size, colours[0]), (word, key, colours[1]), (after, size, colours[0])
            pieces = (inked(set_lines(text, font, n, box, align), ink) for text, n, ink in parts)
            piece = joined(pieces, size * 0.18 + key * 0.065)
            if piece.height <= box.height and not (best and best[0] <= rows):
                # Somewhat smaller type is better still, if it saves a line.
                least = least if best else max(least, size * 0.72, min(size, LEGIBLE * self.unit))
                best = rows, piece
            size *= 0.97
        if not best:
            raise RequestError(TOO_LONG, at="title")
        return best[1]

    def subtitle(self, colour: Colour, inset: float = 0, align: float = CENTRE) -> Piece:
        """Smaller than any of the title. The usual one only gives the number of puzzles again."""
        text, size = self.book.look.subtitle or "", 2.8 if self.is_wordy else 3.5
        return self.words(text, self.plain, colour, self.box(6.5, inset), size, align)

    def for_the_title(self, room: float, picture: float, inset: float = 0) -> Box:
        """Its part of the room that it shares with a picture, which would like so many units."""
        picture = max(picture * (0.85 if self.is_wordy else 1), self._least_card() / self.unit)
        height = room / self.unit - picture
        return self.box(min(34, max(height, room / self.unit * 0.45)), inset)

    def volume(
        self, box: Box, ink: Colour = WHITE, tab: Colour | None = None, align: float = CENTRE
    ) -> Piece:
        """Its number, with the word before it much smaller, and on a tab if that has a colour."""
        if not self.book.volume:
            return Piece()
        font, number = self.display, str(self.book.look.volume)
        word = self.book.volume.removesuffix(number)
        pad = 0.2 * bool(tab)
        ems = font.width(word, 0.6) + font.width(number, 1) + 4 * pad
        cap = font.extent("8")[1]
        size = min(box.height / (cap + 2 * pad), box.width / ems)
        left, height = box.left + (box.width - ems * size) * align, (cap + 2 * pad) * size
        x, y, small = left + 2 * pad * size, (pad + cap) * size, max(SMALLEST_TYPE, size * 0.6)
        texts = (
            line(word, font, small, x, y - cap * (size - small) / 2 * bool(tab)),
            line(number, font, size, x + font.width(word, size * 0.6), y),
        )
        shape = (
            [painted(tab, [rounded(left, 0, left + ems * size, height, height / 5)])] if tab else []
        )
        return Piece([*shape, painted(ink, texts)], height)

    def levels(self, box: Box, colour: Colour, *, capitals: bool = True, before: str = "") -> Piece:
        """Each by name, if a thumbnail can show them all, or else the first and the last."""
        book, levels = self.book, levels_of(self.book.puzzles)
        lists = map(book.level_name, levels), [book.level_range(levels)]
        ways = (" · ".join(filter(None, (before, *names))) for names in lists)
        for text in (x for way in ways for x in ([way.upper()] * capitals + [way])):
            size = fitted(text, self.display, min(5.6 * self.unit, box.height), box.width - 2, 0)
            if size >= LEGIBLE * self.unit:
                break
        if size < SMALLEST_TYPE:
            raise RequestError("the levels' names are too long to fit the cover", at="level_names")
        return inked([line(text, self.display, size, box.left + box.width / 2, 0, CENTRE)], colour)

    def in_the_foot(self, *, capitals: bool = True) -> list[Layer]:
        """The levels, and the author."""
        levels = self.levels(self.box(5.6), self.on_foot, capitals=capitals)
        author = self.words(self.book.look.author, self.plain, self.on_foot, self.box(4.5), 3.2)
        both = joined([levels, author], 2.4 * self.unit)
        lowest = self.height - self.book.printer.cover_margin - self.unit - both.height
        return both.at(min((self.foot + self.height - both.height) / 2, lowest))
