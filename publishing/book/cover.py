"""The whole cover as its printer takes it: back, spine and front on one page, with bleed."""

from collections.abc import Iterable
from math import ceil

from gridpress.errors import RequestError, within
from publishing.book import printers
from publishing.book.backs import draw_back
from publishing.book.design import Design
from publishing.book.fronts import DESIGNS
from publishing.book.inks import for_printer
from publishing.book.manuscript import Manuscript
from publishing.book.ornaments import Box, barcode, painted, placed
from publishing.book.printers import BLEED, SMALLEST_TYPE
from publishing.drawing.page import BLACK, INCH, Collage, Fill, Halftone, Layer, corners
from publishing.drawing.pictures import cover_picture, picture_size
from publishing.pages.layout.text import CENTRE, RIGHT, line

_ON_A_SPINE = 22
"""The largest type."""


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
    design, spine = DESIGNS[look.cover.design or usual](book), inches * INCH
    width, height = 2 * (trim.width + BLEED) + spine, trim.height + 2 * BLEED
    fold = BLEED + trim.width + spine
    layers = [painted(design.scheme.ground, [Fill(corners(0, 0, width, height))])]
    layers += _moved(design.ground(Box(-fold, -BLEED, width - fold, height - BLEED)), fold)
    corner = trim.width - printer.cover_margin, trim.height - printer.cover_margin
    picture = _picture(book, fold, width, height) if look.cover.picture else None
    if picture and picture.x == 0:
        layers = [painted(BLACK, [picture])]
    else:
        layers += _moved(draw_back(design), BLEED)
        layers += _spine(design, spine, fold) if pages >= printer.spine_text_from else ()
        layers += [painted(BLACK, [picture])] if picture else _moved(design.front(), fold)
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


def _spine(design: Design, width: float, fold: float) -> list[Layer]:
    """The title, the author and the volume, read downwards, if they can be set large enough."""
    book, font, (top, bottom) = design.book, design.display, design.spine
    # IngramSpark asks for only half as much room on a narrow spine.
    is_narrow = book.printer is printers.INGRAM and width < 0.35 * INCH
    room = width - book.printer.fold_margin * (1 if is_narrow else 2)

    def fitting(text: str, length: float, largest: float) -> tuple[float, float]:
        """Its size, and the baseline that puts it in the middle of the spine."""
        lows, highs = zip(*map(font.extent, text), strict=True)
        size = min(largest, room / (max(highs) - min(lows)) * 0.98, length / font.width(text, 1))
        return size, size * (max(highs) + min(lows)) / 2

    layers, title = [], book.title.upper()
    for author in (book.look.author.upper(), ""):
        size, baseline = fitting(
            f"{title}{author and '      '}{author} ", bottom - top, _ON_A_SPINE
        )
        if size >= SMALLEST_TYPE:
            small = max(SMALLEST_TYPE, size * 0.75)
            drop = baseline - (size - small) * font.extent("D")[1] / 2
            words = (
                line(title, font, size, top, baseline),
                line(author, font, small, bottom, drop, RIGHT),
            )
            layers.append(painted(design.on_spine, words))
            break
    upright, x = list[Layer](), fold - width / 2
    if number := str(book.look.volume or ""):
        start, end = design.foot + design.unit, design.height - design.margin
        (size, baseline), middle = fitting(number, end - start, 2 * _ON_A_SPINE), (start + end) / 2
        # On a shelf it reads best upright, unless it must then be much smaller.
        if (across := min(2 * _ON_A_SPINE, room * 0.98 / font.width(number, 1))) >= max(
            size * 0.8, SMALLEST_TYPE
        ):
            upright = [painted(design.on_foot, [line(number, font, across, 0, middle, CENTRE)])]
        elif size >= SMALLEST_TYPE:
            layers.append(
                painted(design.on_foot, [line(number, font, size, middle, baseline, CENTRE)])
            )
    return placed(layers, x, BLEED, 90) + placed(upright, x, BLEED)
