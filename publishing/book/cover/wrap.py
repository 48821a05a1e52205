"""The whole cover as KDP takes it: back, spine and front on one page, with bleed."""

from collections.abc import Iterable
from dataclasses import replace
from math import ceil

from PIL.Image import Image

from gridpress.errors import RequestError
from publishing.book import kdp
from publishing.book.cover.back import Back
from publishing.book.cover.front import Front
from publishing.book.cover.ornaments import display_font, painted, scatter
from publishing.book.cover.schemes import SCHEMES, Scheme
from publishing.book.kdp import BLEED
from publishing.book.layout.design import Design
from publishing.book.layout.interior import Manuscript
from publishing.book.mistakes import blaming
from publishing.book.pictures import open_picture
from publishing.book.settings import Cover
from publishing.drawing.collage import Collage, Layer, Photo
from publishing.drawing.page import INCH, Drawing, Fill, corners
from publishing.pages.layout.text import RIGHT, line

_LARGEST_ON_A_SPINE = 22


def draw_cover(manuscript: Manuscript, cover: Cover, pages: int) -> Collage:
    """An upright picture is the front. One that is wider than it is high is the whole wrap."""
    design, chapters, _, files = manuscript
    trim, scheme = kdp.TRIMS[design.trim], SCHEMES[cover.scheme]
    spine = kdp.spine_inches(pages, design.paper) * INCH
    width, height = 2 * (trim.width + BLEED) + spine, trim.height + 2 * BLEED
    fold = BLEED + trim.width + spine
    front: list[Layer | Photo]
    if cover.picture:
        with blaming("cover.picture", cover.picture):
            image = open_picture(files[cover.picture])
            if image.width > image.height:
                return Collage(width, height, (_filling(image, 0, width, height),), BLEED)
            front = [_filling(image, fold, width - fold, height)]
    else:
        puzzles = [puzzle for chapter in chapters for puzzle in chapter.puzzles]
        front = [*_moved(Front(design, scheme, puzzles).layers(), fold)]
    blurb = design.captions.book.blurb if cover.blurb is None else cover.blurb
    with blaming("cover.blurb"):
        design.typeface.regular.check(blurb.replace("\n", " "))
    # The ground is plain across both folds, which may fall a little to either side, and where
    # the barcode goes.
    cell, clear = (trim.width + BLEED) / 7, 2 * kdp.FOLD_MARGIN
    above_barcode = height - BLEED - kdp.COVER_MARGIN - kdp.BARCODE_HEIGHT
    parts = (
        painted(scheme.ground, [Fill(corners(0, 0, width, height))]),
        scatter(scheme, int(above_barcode / cell), cell, -clear),
        scatter(scheme, ceil(height / cell), cell, fold + clear),
        *_moved(Back(design, scheme, chapters, blurb).layers(), BLEED),
        *(_spine(design, scheme, spine, fold) if pages >= kdp.FEWEST_PAGES_FOR_SPINE_TEXT else ()),
        *front,
    )
    return Collage(width, height, parts, BLEED)


def _moved(layers: Iterable[Layer], x: float) -> list[Layer]:
    return [replace(layer, x=layer.x + x, y=layer.y + BLEED) for layer in layers]


def _filling(image: Image, x: float, width: float, height: float) -> Photo:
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
    return Photo(image.crop((left, top, left + across, top + down)), x, 0, width, height)


def _spine(design: Design, scheme: Scheme, width: float, fold: float) -> list[Layer]:
    """The title and the author, read downwards, if they can be set large enough."""
    font, end = display_font(design.typeface), 0.6 * INCH
    length = kdp.TRIMS[design.trim].height - 2 * end
    for author in (design.author.upper(), ""):
        title = design.title.upper()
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
            return [
                Layer(Drawing(0, 0, marks), fold - width / 2, BLEED + end, scheme.lettering, 90)
            ]
    return []
