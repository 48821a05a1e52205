"""A cover's colours as its printer takes them."""

from collections.abc import Iterable, Iterator
from functools import cache

from publishing.book.printers import Printer
from publishing.drawing.page import BLACK, WHITE, Collage, Colour, Fill, Layer, Text, corners
from publishing.drawing.pdf import write_pdf
from publishing.drawing.pictures import MOST_INK, rasterised

_SMALL_TYPE = 24
"""Up to this size, type of several inks would blur where the plates are out of register."""


def for_printer(layers: Iterable[Layer], printer: Printer) -> Iterator[Layer]:
    for layer in layers:
        if printer.cover_inks == "rgb":
            yield layer._replace(colour=_on_a_screen(layer.colour))
        elif printer.cover_inks == "press":
            small = [x for x in layer.marks if isinstance(x, Text) and x.size <= _SMALL_TYPE]
            others = tuple(x for x in layer.marks if not isinstance(x, Text) or x not in small)
            is_light = sum(_on_a_screen(layer.colour)) > 1.7
            yield layer._replace(marks=others, colour=_within_the_limit(layer.colour))
            yield layer._replace(marks=tuple(small), colour=WHITE if is_light else BLACK)
        else:
            yield layer


def _within_the_limit(colour: Colour) -> Colour:
    *inks, black = colour
    share = min(1, (MOST_INK - black) / (sum(inks) or 1))
    return *(ink * share for ink in inks), black


@cache
def _on_a_screen(colour: Colour) -> Colour:
    """In sRGB, by PDFium's table of how inks look on coated paper."""
    if colour in (BLACK, WHITE):
        return (float(colour == WHITE),) * 3
    swatch = Collage(4, 4, (Layer((Fill(corners(0, 0, 4, 4)),), colour=colour),))
    pixels = rasterised(write_pdf([swatch], ""), 1, grey=False).convert("RGB")
    return tuple(share / 255 for share in pixels.tobytes()[:3])
