"""The back of a cover, in its design: the title, the blurb, the sections and a few puzzles."""

from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from gridpress.errors import RequestError, within
from publishing.book import ornaments as art
from publishing.book.design import Design, Piece, joined, spread
from publishing.book.fronts import Bold, Children, Classic, LargePrint
from publishing.book.manuscript import Chapter
from publishing.book.ornaments import Box, painted, placed, rounded
from publishing.book.printers import BARCODE_WIDTH, THINNEST_RULE
from publishing.book.typesetter import Block, prose, together
from publishing.drawing.page import BLACK, INCH, WHITE, Colour, Drawing, Layer, rule, stack
from publishing.pages.layout.grid import needs_words
from publishing.pages.layout.text import ASCENT, CENTRE, LEFT, RIGHT, line, paragraph, stars

_SMALLEST_BLURB = 9


class _Back(NamedTuple):
    """How a design sets its back."""

    box: Box
    """Where its pieces go."""
    head: Piece
    ink: Colour
    """Of the blurb."""
    under: Sequence[Layer] = ()
    panel: str = ""
    """What the blurb stands on, if not on the ground: a `cloud` or a `card`."""
    align: float = LEFT
    turns: tuple[float, ...] = (-4, 2, -3)
    """Of the puzzles."""


def draw_back(design: Design) -> Iterator[Layer]:
    back, gap = _back_of(design), 3.2 * design.unit
    pad = {"": 0, "card": 2.6, "cloud": 3.4}[back.panel] * design.unit
    room = back.box.height - back.head.height - 2 * gap
    with within("cover", "blurb"):
        text = _text(design, back.box.width - 2 * pad, room - 2 * pad, back.align)
    words = Piece([Layer(text.marks, back.box.left + pad, pad, back.ink)], text.height + 2 * pad)
    panel = back.box._replace(top=0, bottom=words.height)
    if back.panel == "cloud":
        cloud = art.cloud(panel.within(1.3 * design.unit), 3.2 * design.unit)
        words = words._replace(layers=[painted(WHITE, cloud), *words.layers])
    elif back.panel:
        card = rounded(*panel, 1.5 * design.unit)
        words = words._replace(layers=[painted(WHITE, [card]), *words.layers])
    pieces = back.head, words, _samples(design, back, room - words.height - gap)
    yield from (*back.under, *spread(pieces, back.box.top, back.box.bottom, 0.5))

    margin = design.book.printer.cover_margin
    box = Box(design.page.left, 0, design.width - margin - BARCODE_WIDTH - 6, 0.8 * INCH)
    author = design.words(design.book.look.author, design.plain, design.on_foot, box, 2.8, LEFT)
    yield from spread([author], design.height - margin - 1.2 * INCH, design.height - margin)


def _back_of(design: Design) -> _Back:
    scheme, unit, page = design.scheme, design.unit, design.page
    box = page._replace(bottom=design.foot - 2.5 * unit)
    dark, light = (scheme.dark, scheme.dark), (scheme.lettering, scheme.accent)

    def head(title: Piece, align: float = CENTRE, ink: Colour = WHITE) -> Piece:
        tab = scheme.badge if ink == WHITE else None
        return joined(
            [title, design.volume(design.box(4.6 if tab else 3), ink, tab, align)], 1.8 * unit
        )

    match design:
        case Bold():
            title = design.title(
                design.box(15)._replace(right=page.width * 0.85), light, LEFT, capitals=True
            )
            return _Back(
                box._replace(bottom=design.floor - 2.5 * unit), head(title, LEFT), light[0]
            )
        case Classic():
            label = page.within(-0.16 * INCH)._replace(bottom=design.foot)
            title = design.title(design.box(13, page.width * 0.13), dark, CENTRE)
            inside, under = label.within(9 + 2.6 * unit), art.label(label, scheme)
            return _Back(inside, head(title, ink=scheme.badge), BLACK, under, "", CENTRE, (0, 0, 0))
        case LargePrint():
            name = ", ".join(filter(None, (design.book.title, design.book.volume)))
            banner = design.words(name, design.display, scheme.dark, design.box(6), 6)
            box = box._replace(top=design.banner + 2.5 * unit)
            return _Back(box, Piece(), BLACK, spread([banner], 0, design.banner), turns=(0, 0, 0))
        case Children():
            title = design.title(design.box(14, page.width * 0.13), light, CENTRE)
            box = box._replace(bottom=box.bottom - 2 * unit)
            return _Back(box, head(title), scheme.dark, panel="cloud", turns=(-7, 4, -5))
    title = design.words(design.book.title, design.display, light[0], design.box(16), 7.5, LEFT)
    return _Back(box, head(title, LEFT), BLACK, panel="card")


def _text(design: Design, width: float, room: float, align: float) -> Drawing:
    """It leaves room for puzzles if it can. At need the type is smaller, and the sections go."""
    book, own = design.book, design.book.look.cover.blurb
    blurb = book.captions.book["blurb"] if own is None else own
    if align == CENTRE:  # Centred prose would keep its line breaks, and could not have a list.
        has_items = "\n-" in f"\n{blurb}"
        flowing = "\n\n".join(part.replace("\n", " ") for part in blurb.split("\n\n"))
        blurb, align = (blurb, LEFT) if has_items else (flowing, align)
    usual = max(book.type_size(11), 16 * isinstance(design, LargePrint) * (width > 400))
    steps = [usual * share for share in (1.3, 1.2, 1.1, 1)]
    smaller = [size for step in range(20) if (size := usual * 0.95**step) >= _SMALLEST_BLURB]
    for sizes, has_list, height in (
        (steps, True, room - width * 0.3 - 3.2 * design.unit),
        (steps + smaller[:3], True, room - 18 * design.unit),
        (steps + smaller[:3], True, room),
        (steps + smaller, False, room),
    ):
        for size in sizes:
            blocks = list(prose(blurb, design.body, size, width, align))
            if has_list:
                blocks.append(Block(_sections(design, size, width), size * 1.3))
            if (text := together(blocks or [Block(Drawing(0, 0))])).height <= height:
                return text
    raise RequestError("is too long to fit the back; shorten it")


def _sections(design: Design, size: float, width: float) -> Drawing:
    """Each with its level and its number of puzzles. Many stand in two columns."""
    chapters = design.book.chapters
    columns = 2 if len(chapters) > 5 and width > 27 * size else 1
    size = max(design.book.smallest, size * 0.85) if columns > 1 else size
    each, baseline = (width + 2 * size) / columns - 2 * size, size * ASCENT

    def row(chapter: Chapter) -> Drawing:
        rating = stars(chapter.levels[-1], size * 0.75, THINNEST_RULE)
        x = each - 2.3 * size - max(rating.width, size * 4.05)
        name = paragraph(chapter.title, design.body, size, max(size, x - size / 2))
        count = line(str(len(chapter.puzzles)), design.display, size, each, baseline, RIGHT)
        marks = *name.marks, count, *rating.at(x, baseline - rating.height)
        return stack([rule(each, THINNEST_RULE), Drawing(each, name.height, marks)], size / 4)

    def across(own: Sequence[Chapter]) -> Drawing:
        cells = [*map(row, own)]
        marks = (mark for n, cell in enumerate(cells) for mark in cell.at(n * (each + 2 * size), 0))
        return Drawing(width, max(cell.height for cell in cells), tuple(marks))

    rows = ceil(len(chapters) / columns)
    return stack((across(chapters[n::rows]) for n in range(rows)), size / 4)


def _samples(design: Design, back: _Back, room: float) -> Piece:
    """Three more puzzles, of different kinds if there are any. Large grids come singly."""
    puzzles, font = [each.clues for each in design.book.puzzles], design.book.typeface.medium
    of_each_kind = {grid.kind: grid for grid in puzzles}.values()
    others = (puzzles[(len(puzzles) - 1) * step // 6] for step in (3, 1, 5))
    choice = sorted(dict.fromkeys([*of_each_kind, *others]), key=needs_words)
    is_upright, box = not any(back.turns), back.box
    for count, share in ((3, 0.31 if is_upright else 0.295), (1, 0.62)):
        side = min(room / 1.1, box.width * share)
        grids = [grid for grid in choice if art.least_card(grid, font) <= side][:count]
        if grids and side > 12 * design.unit:
            break
    else:
        return Piece()
    layers, height = [], side * (1 if is_upright else 1.1)
    pitch = min((box.width - height) / 2, height * 1.2)
    for place, grid in enumerate(grids):
        x = box.left + box.width / 2 + (place - (len(grids) - 1) / 2) * pitch
        drawn = art.card(grid, side, design.scheme, font, shadow=not is_upright)
        layers += placed(drawn, x, height / 2, back.turns[place])
    return Piece(layers, height)
