"""The whole cover as its printer takes it: back, spine and front on one page, with bleed."""

from collections.abc import Iterable
from math import ceil

from gridpress.errors import RequestError, within
from publishing.book import printers
from publishing.book.fronts import DESIGNS, Front, Tiles
from publishing.book.inks import for_printer
from publishing.book.manuscript import Manuscript
from publishing.book.ornaments import barcode, card, painted, placed, rounded, scatter
from publishing.book.printers import BARCODE_HEIGHT, BARCODE_WIDTH, BLEED, SMALLEST_TYPE
from publishing.book.typesetter import Block, prose, size_to_fit, together
from publishing.drawing.page import (
    BLACK,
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
from publishing.drawing.pictures import cover_picture, picture_size
from publishing.pages.layout.grid import narrowest
from publishing.pages.layout.text import ASCENT, RIGHT, line, paragraph, stars

_LARGEST_ON_A_SPINE = 22


def draw_cover(book: Manuscript, pages: int) -> Collage:
    """An upright picture is the front. One that is wider than it is high is the whole wrap."""
    look, trim, printer = book.look, book.trim, book.printer
    if (inches := look.spine_inches(pages)) is None:
        with look.blaming(("spine",)):
            raise RequestError(
                f"is needed for the cover; take it from {printer.name}'s template for {pages} "
                f"pages of {look.trim} on {look.paper} paper"
            )
    usual = "tiles" if book.early_layout else "large-print" if look.large_print else "bold"
    front, spine = DESIGNS[look.cover.design or usual](book), inches * INCH
    width, height = 2 * (trim.width + BLEED) + spine, trim.height + 2 * BLEED
    fold, scheme = BLEED + trim.width + spine, front.scheme
    # The ground is plain across both folds, which may fall a little to either side, and where
    # the barcode goes.
    layers = [painted(scheme.ground, [Fill(corners(0, 0, width, height))])]
    corner = trim.width - printer.cover_margin, trim.height - printer.cover_margin
    if isinstance(front, Tiles):
        cell, clear = (trim.width + BLEED) / 7, 2 * printer.fold_margin
        layers.append(
            scatter(scheme, int((corner[1] + BLEED - BARCODE_HEIGHT) / cell), cell, -clear)
        )
        layers.append(scatter(scheme, ceil(height / cell), cell, fold + clear))
    picture = _picture(book, fold, width, height) if look.cover.picture else None
    if picture and picture.x == 0:
        layers = [painted(BLACK, [picture])]
    else:
        layers += _moved(_Back(front).layers(), BLEED)
        layers += _spine(front, spine, fold) if pages >= printer.spine_text_from else ()
        layers += [painted(BLACK, [picture])] if picture else _moved(front.layers(), fold)
    if look.isbn and not printer.adds_barcode:
        layers += _moved(placed(barcode(look.isbn), *corner), BLEED)
    return Collage(width, height, tuple(for_printer(layers, printer)), BLEED)


def _moved(layers: Iterable[Layer], x: float) -> list[Layer]:
    return [layer._replace(x=layer.x + x, y=layer.y + BLEED) for layer in layers]


def _picture(book: Manuscript, fold: float, whole: float, height: float) -> Halftone:
    name, least = book.look.cover.picture or "", printers.LEAST_DPI
    with within("cover", "picture", place=f"cover.picture: {name}"):
        across, down = picture_size(data := book.files[name])
        left = 0 if across > down else fold
        width = whole - left
        # A pixel's grace, as a template's size in pixels is rounded.
        if min((across + 1) / width, (down + 1) / height) * INCH < least:
            dpi = int(min(across / width, down / height) * INCH)
            needed = " by ".join(str(ceil(side / INCH * least - 1e-6)) for side in (width, height))
            raise RequestError(
                f"has {across} by {down} pixels, which is {dpi} dpi on the cover; "
                f"{book.printer.name} needs {least} dpi, so give at least {needed}"
            )
        image = cover_picture(data, width, height, book.printer.cover_inks)
    return Halftone(left, 0, width, height, image)


def _spine(front: Front, width: float, fold: float) -> list[Layer]:
    """The title, the author and the volume, read downwards, if they can be set large enough."""
    book, font, end = front.book, front.display, 0.6 * INCH
    length, number = book.trim.height - 2 * end, str(book.look.volume or "")
    # IngramSpark asks for only half as much room on a narrow spine.
    is_narrow = book.printer is printers.INGRAM and width < 0.35 * INCH
    room = width - book.printer.fold_margin * (1 if is_narrow else 2)
    for title, author in ((book.title.upper(), book.look.author.upper()), (book.title.upper(), "")):
        lows, highs = zip(*map(font.extent, title + author + number), strict=True)
        size = min(
            _LARGEST_ON_A_SPINE,
            room / (max(highs) - min(lows)) * 0.98,
            length / font.width(f"{title}      {author}{number and '     '}{number}", 1),
        )
        if size >= SMALLEST_TYPE:
            baseline, small = size * (max(highs) + min(lows)) / 2, max(SMALLEST_TYPE, size * 0.75)
            drop = baseline - (size - small) * font.extent("D")[1] / 2
            stop = length - font.width(number and f"     {number}", size)
            words = (
                line(title, font, size, 0, baseline),
                line(author, font, small, stop, drop, RIGHT),
            )
            layers = [
                painted(front.scheme.lettering, words),
                painted(front.scheme.accent, [line(number, font, size, length, baseline, RIGHT)]),
            ]
            return placed(layers, fold - width / 2, BLEED + end, 90)
    return []


_SMALLEST_BLURB = 9


class _Back:
    """The blurb, what the book holds, and room for the barcode."""

    def __init__(self, front: Front) -> None:
        self.book, self.scheme, self.display = front.book, front.scheme, front.display
        self.face, self.margin = self.book.typeface, self.book.printer.cover_margin
        self.width, self.height = self.book.trim
        self.unit = min(self.width, self.height / 1.45) / 100
        self.left = max(self.width * 0.1, self.margin + 2)
        self.measure = self.width - 2 * self.left

    def layers(self) -> list[Layer]:
        book, unit, scheme, font, left = self.book, self.unit, self.scheme, self.display, self.left
        words, head = (
            " · ".join(filter(None, (book.title, book.volume))),
            max(10 * unit, self.margin),
        )
        size = size_to_fit(words, font, 7.5 * unit, _SMALLEST_BLURB, self.measure, 17 * unit)
        title = paragraph(words, font, size, self.measure, leading=1.05)
        top, padding = head + title.height + 3.5 * unit, 5 * unit
        floor = self.height - self.margin - BARCODE_HEIGHT - 4 * unit
        with within("cover", "blurb"):
            text = self._text(self.measure - 2 * padding, floor - top - 2 * padding)
        bottom = top + text.height + 2 * padding
        return [
            Layer(title.marks, left, head, scheme.lettering),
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
            rating = stars(chapter.levels[-1], size * 0.8, printers.THINNEST_RULE)
            marks = *name.marks, count, *rating.at(width * 0.6, baseline - rating.height)
            row = stack(
                [rule(width, printers.THINNEST_RULE), Drawing(width, name.height, marks)], size / 4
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

    def _author(self, left: float) -> Layer:
        width = self.width - left - self.margin - BARCODE_WIDTH - 3 * self.unit
        author, font = self.book.look.author, self.face.bold
        room = width, BARCODE_HEIGHT * 0.7
        size = size_to_fit(author, font, 3.6 * self.unit, SMALLEST_TYPE, *room)
        name = paragraph(author, font, size, width)
        y = self.height - self.margin - 3 * self.unit - name.height
        return Layer(name.marks, left, y, self.scheme.lettering)
