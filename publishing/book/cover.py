"""The whole cover as KDP takes it: back, spine and front on one page, with bleed.

The front and the back each measure from their own top left corner, as it is when trimmed.
"""

import re
from collections import Counter
from collections.abc import Iterable
from math import ceil

from PIL.Image import Image

from gridpress.errors import RequestError, within
from publishing.book import kdp
from publishing.book.manuscript import Manuscript, levels_of
from publishing.book.ornaments import (
    SCHEMES,
    badge,
    card,
    display_font,
    painted,
    pencil,
    placed,
    rounded,
    scatter,
)
from publishing.book.typesetter import Block, balanced, prose, size_to_fit, together
from publishing.drawing.fonts import Font
from publishing.drawing.page import (
    INCH,
    WHITE,
    Collage,
    Drawing,
    Fill,
    Halftone,
    Layer,
    corners,
    rule,
    stack,
)
from publishing.drawing.pictures import open_picture
from publishing.pages.layout.grid import narrowest
from publishing.pages.layout.text import ASCENT, CENTRE, RIGHT, fitted, line, paragraph, stars

_LARGEST_ON_A_SPINE = 22


def draw_cover(book: Manuscript, pages: int) -> Collage:
    """An upright picture is the front. One that is wider than it is high is the whole wrap."""
    cover, trim, scheme = book.look.cover, book.trim, SCHEMES[book.look.cover.scheme]
    spine = kdp.spine_inches(pages, book.look.paper) * INCH
    width, height = 2 * (trim.width + kdp.BLEED) + spine, trim.height + 2 * kdp.BLEED
    fold = kdp.BLEED + trim.width + spine
    if cover.picture:
        with within("cover", "picture", place=f"cover.picture: {cover.picture}"):
            image = open_picture(book.files[cover.picture])
            if image.width > image.height:
                return Collage(width, height, (_filling(image, 0, width, height),), kdp.BLEED)
            front = [_filling(image, fold, width - fold, height)]
    else:
        front = _moved(_Front(book).layers(), fold)
    # The ground is plain across both folds, which may fall a little to either side, and where
    # the barcode goes.
    cell, clear = (trim.width + kdp.BLEED) / 7, 2 * kdp.FOLD_MARGIN
    above_barcode = height - kdp.BLEED - kdp.COVER_MARGIN - kdp.BARCODE_HEIGHT
    parts = (
        painted(scheme.ground, [Fill(corners(0, 0, width, height))]),
        scatter(scheme, int(above_barcode / cell), cell, -clear),
        scatter(scheme, ceil(height / cell), cell, fold + clear),
        *_moved(_Back(book).layers(), kdp.BLEED),
        *(_spine(book, spine, fold) if pages >= kdp.FEWEST_PAGES_FOR_SPINE_TEXT else ()),
        *front,
    )
    return Collage(width, height, parts, kdp.BLEED)


def _moved(layers: Iterable[Layer], x: float) -> list[Layer]:
    return [layer._replace(x=layer.x + x, y=layer.y + kdp.BLEED) for layer in layers]


def _filling(image: Image, x: float, width: float, height: float) -> Layer:
    """Cropped evenly to the shape that it must fill."""
    dots = min(image.width / width, image.height / height)
    # A pixel's grace, as a template's size in pixels is rounded.
    if min((image.width + 1) / width, (image.height + 1) / height) * INCH < kdp.LEAST_DPI:
        across, down = (ceil(side / INCH * kdp.LEAST_DPI - 1e-6) for side in (width, height))
        raise RequestError(
            f"has {image.width} by {image.height} pixels, which is {int(dots * INCH)} dpi on the "
            f"cover; KDP needs {kdp.LEAST_DPI} dpi, so give at least {across} by {down}"
        )
    across, down = round(width * dots), round(height * dots)
    left, top = (image.width - across) // 2, (image.height - down) // 2
    return Layer(
        (Halftone(x, 0, width, height, image.crop((left, top, left + across, top + down))),)
    )


def _spine(book: Manuscript, width: float, fold: float) -> list[Layer]:
    """The title and the author, read downwards, if they can be set large enough."""
    font, end = display_font(book.typeface), 0.6 * INCH
    length = book.trim.height - 2 * end
    for author in (book.look.author.upper(), ""):
        title = book.title.upper()
        lows, highs = zip(*map(font.extent, title + author), strict=True)
        size = min(
            _LARGEST_ON_A_SPINE,
            (width - 2 * kdp.FOLD_MARGIN) / (max(highs) - min(lows)) * 0.98,
            length / font.width(f"{title}      {author}", 1),
        )
        if size >= kdp.SMALLEST_TYPE:
            baseline = size * (max(highs) + min(lows)) / 2
            small = max(kdp.SMALLEST_TYPE, size * 0.75)
            drop = baseline - (size - small) * font.extent("D")[1] / 2
            marks = (
                line(title, font, size, 0, baseline),
                line(author, font, small, length, drop, RIGHT),
            )
            colour = SCHEMES[book.look.cover.scheme].lettering
            return [Layer(marks, fold - width / 2, kdp.BLEED + end, colour, 90)]
    return []


_SUDOKU = re.compile(r"(?i)(.*?)(?:^| )(sudoku)(?:$|[:,]? (?:[-\u2013] )?)(.*)")
_TILT = -4


class _Side:
    """The front or the back. Its lengths are in `unit`s, so that it fits any trim."""

    share: float
    """Of the width, that its type may take."""

    def __init__(self, book: Manuscript) -> None:
        self.book, self.scheme = book, SCHEMES[book.look.cover.scheme]
        self.width, self.height, _ = book.trim
        self.measure, self.left = self.width * self.share, self.width * (1 - self.share) / 2
        self.unit = min(self.width, self.height / 1.45) / 100
        self.face, self.display = book.typeface, display_font(book.typeface)


class _Front(_Side):
    """The title, a puzzle from the book, its levels and its author."""

    share = 0.84

    def layers(self) -> list[Layer]:
        head, bottom = self._head()
        author = self._fitted(self.book.look.author, self.face.bold, 4.6, 8)
        band = self.height - author.height - 18 * self.unit
        return [
            *head,
            *self._still_life(bottom + 4.5 * self.unit, band - 5 * self.unit),
            *self._band(band),
            Layer(author.marks, self.left, band + 12.2 * self.unit, self.scheme.lettering),
        ]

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
        subtitle = self._fitted(book.subtitle, self.face.medium, 4.8, 11)
        above = (11 * unit - subtitle.height) / 2 + unit
        parts.append(([painted(lettering, subtitle.at(0, above))], 10.5 * unit))
        layers, y = list[Layer](), 9 * unit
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
        unit, scheme, puzzles, room = self.unit, self.scheme, self.book.puzzles, bottom - top
        side = min(room / 1.08, self.width * 0.63)
        if side < 30 * unit:
            raise RequestError(
                "the title, subtitle and author are too long to fit the cover", at="title"
            )
        radius = 11.5 * unit
        x, y = self.width / 2 - radius * 0.78, top + room / 2
        kind, _ = Counter(each.clues.kind for each in puzzles).most_common(1)[0]
        grid = next(each.clues for each in puzzles if each.clues.kind == kind)
        count, right = len(puzzles), x + side / 2
        layers = placed(card(grid, side, scheme, self.face.medium), x, y, _TILT)
        length = min(side * 0.66, side - 2 * radius + 2 * unit)
        layers += placed(pencil(length, scheme), right + side * 0.085, y + side * 0.5, -74)
        if count > 1:
            word = self.book.captions.book["count"].upper()
            rosette = badge(str(count), word, radius, scheme, self.display)
            layers += placed(rosette, right + radius * 0.7, y - side / 2 + radius * 0.72, 8)
        return layers

    def _band(self, top: float) -> list[Layer]:
        """With the levels."""
        book, unit, levels = self.book, self.unit, levels_of(self.book.puzzles)
        names = [book.level_name(level) for level in levels]
        large = book.captions.book["large_print"]
        says_large = book.look.large_print and large.lower() not in book.title.lower()
        for listed in (names, [book.level_range(levels)]):
            text = "  ·  ".join([*[large] * says_large, *listed]).upper()
            size = fitted(text, self.display, 4.8 * unit, self.measure - 6 * unit, 0)
            if size >= 3.3 * unit:
                break
        if size < kdp.SMALLEST_TYPE:
            raise RequestError("the levels' names are too long to fit the cover", at="level_names")
        middle = top + 4.5 * unit + size * self.display.extent("D")[1] / 2
        band = rounded(self.left, top, self.left + self.measure, top + 9 * unit, 1.5 * unit)
        words = line(text, self.display, size, self.width / 2, middle, CENTRE)
        return [painted(self.scheme.bright, [band]), painted(self.scheme.dark, [words])]

    def _fitted(self, text: str, font: Font, size: float, room: float) -> Drawing:
        """`size` and `room`, the height that it may take, are in units."""
        limits = kdp.SMALLEST_TYPE, self.measure, room * self.unit
        size = size_to_fit(text, font, size * self.unit, *limits)
        return balanced(text, font, size, self.measure, 1.04)


_SMALLEST_BLURB = 9


class _Back(_Side):
    """The blurb, what the book holds, and room for the barcode."""

    share = 0.8

    def layers(self) -> list[Layer]:
        book, unit, scheme, font, left = self.book, self.unit, self.scheme, self.display, self.left
        size = size_to_fit(book.title, font, 7.5 * unit, _SMALLEST_BLURB, self.measure, 17 * unit)
        title = paragraph(book.title, font, size, self.measure, leading=1.05)
        top, padding = 10 * unit + title.height + 3.5 * unit, 5 * unit
        floor = self.height - kdp.COVER_MARGIN - kdp.BARCODE_HEIGHT - 4 * unit
        with within("cover", "blurb"):
            text = self._text(self.measure - 2 * padding, floor - top - 2 * padding)
        bottom = top + text.height + 2 * padding
        return [
            Layer(title.marks, left, 10 * unit, scheme.lettering),
            painted(WHITE, [rounded(left, top, left + self.measure, bottom, 2 * unit)]),
            Layer(text.marks, left + padding, top + padding),
            *self._samples(bottom + 5 * unit, floor),
            self._author(left),
        ]

    def _text(self, width: float, room: float) -> Drawing:
        """In smaller type if need be, and then without the list of sections."""
        own = self.book.look.cover.blurb
        blurb = self.book.captions.book["blurb"] if own is None else own
        largest = max(self.book.type_size(12), 2.8 * self.unit)
        for has_list, least in ((True, largest * 0.85), (False, _SMALLEST_BLURB)):
            for size in (largest * 0.95**step for step in range(20)):
                if size < least:
                    break
                blocks = [
                    *prose(blurb, self.face.regular, size, width),
                    *(self._sections(size, width) if has_list else ()),
                ]
                if (text := together(blocks or [Block(Drawing(0, 0))])).height <= room:
                    return text
        raise RequestError("is too long to fit the back; shorten it")

    def _sections(self, size: float, width: float) -> list[Block]:
        rows, baseline = list[Block](), size * ASCENT
        for chapter in self.book.chapters:
            name = paragraph(chapter.title, self.face.medium, size, width * 0.58)
            count = line(str(len(chapter.puzzles)), self.face.bold, size, width, baseline, RIGHT)
            rating = stars(chapter.levels[-1], size * 0.8, kdp.THINNEST_RULE)
            marks = *name.marks, count, *rating.at(width * 0.6, baseline - rating.height)
            row = stack(
                [rule(width, kdp.THINNEST_RULE), Drawing(width, name.height, marks)], size / 4
            )
            rows.append(Block(row, size / 4 if rows else size * 1.2))
        return rows

    def _samples(self, top: float, bottom: float) -> list[Layer]:
        """Three more puzzles, of different kinds if there are any. Large grids come singly."""
        puzzles = [puzzle.clues for puzzle in self.book.puzzles]
        of_each_kind = {grid.kind: grid for grid in puzzles}.values()
        spread = (puzzles[(len(puzzles) - 1) * step // 6] for step in (3, 1, 5))
        choice = dict.fromkeys([*of_each_kind, *spread])
        for count, share in ((3, 0.3), (1, 0.62)):
            side = min((bottom - top) / 1.08, self.measure * share)
            least = (narrowest(grid, self.face.medium, kdp.SMALLEST_TYPE * 1.2) for grid in choice)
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

    def _author(self, left: float) -> Layer:
        width = self.width - left - kdp.COVER_MARGIN - kdp.BARCODE_WIDTH - 3 * self.unit
        author, font = self.book.look.author, self.face.bold
        room = width, kdp.BARCODE_HEIGHT * 0.7
        size = size_to_fit(author, font, 3.6 * self.unit, kdp.SMALLEST_TYPE, *room)
        name = paragraph(author, font, size, width)
        y = self.height - kdp.COVER_MARGIN - 3 * self.unit - name.height
        return Layer(name.marks, left, y, self.scheme.lettering)
