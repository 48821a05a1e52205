"""The whole cover as KDP takes it: back, spine and front on one page, with bleed.

The front and the back each measure from their own top left corner, as it is when trimmed.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil, cos, pi, sin

from PIL.Image import Image

from gridpress.errors import RequestError, within
from gridpress.puzzle.grid import Grid
from publishing.book.design import SCHEMES, BookPuzzle, Chapter, Design, Scheme, levels_of
from publishing.book.interior import Manuscript
from publishing.book.kdp import (
    BARCODE_HEIGHT,
    BARCODE_WIDTH,
    BLEED,
    COVER_MARGIN,
    FEWEST_PAGES_FOR_SPINE_TEXT,
    FOLD_MARGIN,
    LEAST_DPI,
    SMALLEST_TYPE,
    THINNEST_RULE,
    TRIMS,
    spine_inches,
)
from publishing.book.settings import Cover
from publishing.book.typesetter import Block, balanced, prose, size_to_fit, together
from publishing.drawing.fonts import Font, Typeface, standard_font, standard_typeface
from publishing.drawing.page import (
    INCH,
    WHITE,
    Collage,
    Colour,
    Drawing,
    Fill,
    Layer,
    Mark,
    Photo,
    Point,
    corners,
    rule,
    stack,
)
from publishing.drawing.pictures import open_picture
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.text import ASCENT, CENTRE, RIGHT, fitted, line, paragraph, stars

_LARGEST_ON_A_SPINE = 22


def draw_cover(manuscript: Manuscript, cover: Cover, pages: int) -> Collage:
    """An upright picture is the front. One that is wider than it is high is the whole wrap."""
    design, chapters, _, files = manuscript
    trim, scheme = TRIMS[design.trim], SCHEMES[cover.scheme]
    spine = spine_inches(pages, design.paper) * INCH
    width, height = 2 * (trim.width + BLEED) + spine, trim.height + 2 * BLEED
    fold = BLEED + trim.width + spine
    front: list[Layer | Photo]
    if cover.picture:
        with within("cover", "picture", place=f"cover.picture: {cover.picture}"):
            image = open_picture(files[cover.picture])
            if image.width > image.height:
                return Collage(width, height, (_filling(image, 0, width, height),), BLEED)
            front = [_filling(image, fold, width - fold, height)]
    else:
        puzzles = [puzzle for chapter in chapters for puzzle in chapter.puzzles]
        front = [*_moved(_Front(design, scheme, puzzles).layers(), fold)]
    blurb = design.captions.book.blurb if cover.blurb is None else cover.blurb
    with within("cover", "blurb"):
        design.typeface.regular.check(blurb.replace("\n", " "))
    # The ground is plain across both folds, which may fall a little to either side, and where
    # the barcode goes.
    cell, clear = (trim.width + BLEED) / 7, 2 * FOLD_MARGIN
    above_barcode = height - BLEED - COVER_MARGIN - BARCODE_HEIGHT
    parts = (
        painted(scheme.ground, [Fill(corners(0, 0, width, height))]),
        scatter(scheme, int(above_barcode / cell), cell, -clear),
        scatter(scheme, ceil(height / cell), cell, fold + clear),
        *_moved(_Back(design, scheme, chapters, blurb).layers(), BLEED),
        *(_spine(design, scheme, spine, fold) if pages >= FEWEST_PAGES_FOR_SPINE_TEXT else ()),
        *front,
    )
    return Collage(width, height, parts, BLEED)


def _moved(layers: Iterable[Layer], x: float) -> list[Layer]:
    return [replace(layer, x=layer.x + x, y=layer.y + BLEED) for layer in layers]


def _filling(image: Image, x: float, width: float, height: float) -> Photo:
    """Cropped evenly to the shape that it must fill."""
    dots = min(image.width / width, image.height / height)
    # A pixel's grace, as a template's size in pixels is rounded.
    if min((image.width + 1) / width, (image.height + 1) / height) * INCH < LEAST_DPI:
        across, down = (ceil(side / INCH * LEAST_DPI - 1e-6) for side in (width, height))
        raise RequestError(
            f"has {image.width} by {image.height} pixels, which is {int(dots * INCH)} dpi on the "
            f"cover; KDP needs {LEAST_DPI} dpi, so give at least {across} by {down}"
        )
    across, down = round(width * dots), round(height * dots)
    left, top = (image.width - across) // 2, (image.height - down) // 2
    return Photo(image.crop((left, top, left + across, top + down)), x, 0, width, height)


def _spine(design: Design, scheme: Scheme, width: float, fold: float) -> list[Layer]:
    """The title and the author, read downwards, if they can be set large enough."""
    font, end = display_font(design.typeface), 0.6 * INCH
    length = TRIMS[design.trim].height - 2 * end
    for author in (design.author.upper(), ""):
        title = design.title.upper()
        lows, highs = zip(*map(font.extent, title + author), strict=True)
        size = min(
            _LARGEST_ON_A_SPINE,
            (width - 2 * FOLD_MARGIN) / (max(highs) - min(lows)) * 0.98,
            length / font.width(f"{title}      {author}", 1),
        )
        if size >= SMALLEST_TYPE:
            baseline = size * (max(highs) + min(lows)) / 2
            small = max(SMALLEST_TYPE, size * 0.75)
            drop = baseline - (size - small) * font.extent("D")[1] / 2
            marks = (
                line(title, font, size, 0, baseline),
                line(author, font, small, length, drop, RIGHT),
            )
            return [
                Layer(Drawing(0, 0, marks), fold - width / 2, BLEED + end, scheme.lettering, 90)
            ]
    return []


_SUDOKU = re.compile(r"(?i)(.*?)(?:^| )(sudoku)(?:$|[:,]? (?:[-\u2013] )?)(.*)")
_TILT = -4


class _Front:
    """The title, a puzzle from the book, its levels and its author."""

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
            raise RequestError(
                "the title, subtitle and author are too long to fit the cover", at="title"
            )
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
            with within("level_names"):
                raise RequestError("are too long to fit the cover")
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


_SMALLEST_BLURB = 9


class _Back:
    """The blurb, what the book holds, and room for the barcode."""

    def __init__(
        self, design: Design, scheme: Scheme, chapters: Sequence[Chapter], blurb: str
    ) -> None:
        self.design, self.scheme, self.chapters, self.blurb = design, scheme, chapters, blurb
        self.width, self.height, _ = TRIMS[design.trim]
        self.unit = min(self.width, self.height / 1.45) / 100
        self.face, self.margin = design.typeface, self.width * 0.1
        self.measure = self.width - 2 * self.margin

    def layers(self) -> list[Layer]:
        design, unit, scheme, left = self.design, self.unit, self.scheme, self.margin
        font = display_font(self.face)
        size = size_to_fit(design.title, font, 7.5 * unit, _SMALLEST_BLURB, self.measure, 17 * unit)
        title = paragraph(design.title, font, size, self.measure, leading=1.05)
        top, padding = 10 * unit + title.height + 3.5 * unit, 5 * unit
        floor = self.height - COVER_MARGIN - BARCODE_HEIGHT - 4 * unit
        text = self._text(self.measure - 2 * padding, floor - top - 2 * padding)
        bottom = top + text.height + 2 * padding
        return [
            Layer(title, left, 10 * unit, scheme.lettering),
            painted(WHITE, [rounded(left, top, left + self.measure, bottom, 2 * unit)]),
            Layer(text, left + padding, top + padding),
            *self._samples(bottom + 5 * unit, floor),
            self._author(),
        ]

    def _text(self, width: float, room: float) -> Drawing:
        """In smaller type if need be, and then without the list of sections."""
        largest = max(self.design.type_size(12), 2.8 * self.unit)
        for has_list, least in ((True, largest * 0.85), (False, _SMALLEST_BLURB)):
            for size in (largest * 0.95**step for step in range(20)):
                if size < least:
                    break
                blocks = [
                    *prose(self.blurb, self.face.regular, size, width),
                    *(self._sections(size, width) if has_list else ()),
                ]
                if (text := together(blocks or [Block(Drawing(0, 0))]).drawing).height <= room:
                    return text
        with within("cover", "blurb"):
            raise RequestError("is too long to fit the back; shorten it")

    def _sections(self, size: float, width: float) -> list[Block]:
        rows: list[Block] = []
        for chapter in self.chapters:
            name = paragraph(chapter.title, self.face.medium, size, width * 0.58)
            count = line(
                str(len(chapter.puzzles)), self.face.bold, size, width, size * ASCENT, RIGHT
            )
            rating = stars(chapter.levels[-1], size * 0.8, THINNEST_RULE)
            marks = *name.marks, count, *rating.at(width * 0.6, size * ASCENT - rating.height)
            row = stack([rule(width, THINNEST_RULE), Drawing(width, name.height, marks)], size / 4)
            rows.append(Block(row, size / 4 if rows else size * 1.2))
        return rows

    def _samples(self, top: float, bottom: float) -> list[Layer]:
        """Three more puzzles, of different kinds if there are any. Large grids come singly."""
        puzzles = [puzzle.clues for chapter in self.chapters for puzzle in chapter.puzzles]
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

    def _author(self) -> Layer:
        width = self.width - self.margin - COVER_MARGIN - BARCODE_WIDTH - 3 * self.unit
        author, font = self.design.author, self.face.bold
        size = size_to_fit(
            author, font, 3.6 * self.unit, SMALLEST_TYPE, width, BARCODE_HEIGHT * 0.7
        )
        name = paragraph(author, font, size, width)
        y = self.height - COVER_MARGIN - 3 * self.unit - name.height
        return Layer(name, self.margin, y, self.scheme.lettering)


# The things that a cover is made of: a puzzle on a card, a badge, a pencil, a pattern.

_WOOD: Colour = (0.02, 0.2, 0.42, 0)
_LEAD: Colour = (0, 0, 0, 0.62)
_METAL: Colour = (0.08, 0.04, 0.04, 0.24)
_RUBBER: Colour = (0, 0.5, 0.25, 0)


def display_font(typeface: Typeface) -> Font:
    return standard_font("Black") if typeface == standard_typeface() else typeface.bold


def painted(colour: Colour, marks: Iterable[Mark]) -> Layer:
    return Layer(Drawing(0, 0, tuple(marks)), colour=colour)


def placed(layers: Iterable[Layer], x: float, y: float, turn: float = 0) -> list[Layer]:
    """Layers that were drawn around their origin, with that origin here."""
    return [replace(layer, x=x, y=y, turn=turn) for layer in layers]


def rounded(left: float, top: float, right: float, bottom: float, radius: float) -> Fill:
    centres = corners(left + radius, top + radius, right - radius, bottom - radius)
    arcs = (
        (x - radius * cos(turn), y - radius * sin(turn))
        for corner, (x, y) in enumerate(centres)
        for turn in (pi / 2 * (corner + step / 10) for step in range(11))
    )
    return Fill(tuple(arcs))


def scatter(scheme: Scheme, rows: int, cell: float, start: float) -> Layer:
    """Seven columns of cells in a lighter shade, scattered as a puzzle's clues are."""
    squares = (
        rounded(start + x * cell, y * cell, start + (x + 0.92) * cell, (y + 0.92) * cell, cell / 12)
        for y in range(rows)
        for x in range(7)
        if (3 * x * x + 5 * y * y + 7 * x * y + x + 2 * y) % 11 < 5
    )
    return painted(scheme.pattern, squares)


def card(grid: Grid, side: float, scheme: Scheme, font: Font) -> list[Layer]:
    """A puzzle on a white card of this side, around the origin."""
    half, edge, drop = side / 2, side * 0.04, side * 0.022
    drawn = draw_grid(grid, side - 2 * edge, font, thinnest=THINNEST_RULE, smallest=SMALLEST_TYPE)
    constraints, cell = grid.constraints, drawn.width / grid.constraints.side
    is_plain = not (constraints.shaded or constraints.kind.brings)
    tinted = (
        constraints.cells[index]
        for box in constraints.boxes
        for index in box
        if is_plain and _is_tinted(grid, index)
    )
    start = edge - half
    tints = (
        Fill(corners(*(start + cell * at for at in (x, y, x + 1, y + 1))), 0.32) for y, x in tinted
    )
    shadow = rounded(drop - half, drop - half, half + drop, half + drop, edge * 0.8)
    return [
        painted(_darker(scheme.ground), [shadow]),
        painted(WHITE, [rounded(-half, -half, half, half, edge * 0.8)]),
        painted(scheme.bright, tints),
        painted(scheme.dark, drawn.at(start, start)),
    ]


def _is_tinted(grid: Grid, cell: int) -> bool:
    """Every second box, as on a chessboard."""
    kind = grid.constraints.kind
    row, column = kind.cells[cell]
    return (row // kind.box_height + column // kind.box_width) % 2 == 1


def _darker(colour: Colour) -> Colour:
    cyan, magenta, yellow, black = colour
    return cyan * 0.92, magenta * 0.92, yellow * 0.92, black + 0.25


def badge(number: str, word: str, radius: float, scheme: Scheme, font: Font) -> list[Layer]:
    """A rosette around the origin."""
    turns = (2 * pi * step / 400 for step in range(400))
    reaches = ((radius * (0.965 + 0.035 * cos(20 * turn)), turn) for turn in turns)
    rim = Fill(tuple((reach * cos(turn), reach * sin(turn)) for reach, turn in reaches))
    large = fitted(number, font, radius * 0.86, radius * 1.4, 0)
    small = fitted(word, font, radius * 0.3, radius * 1.25, 0)
    words = (
        line(number, font, large, 0, radius * 0.12, CENTRE),
        line(word, font, small, 0, radius * 0.46, CENTRE),
    )
    return [painted(scheme.badge, [rim]), painted(WHITE, words)]


def pencil(length: float, scheme: Scheme) -> list[Layer]:
    """With its point on the origin, lying to the right."""
    half = length / 26

    def band(start: float, end: float, top: float = -1, bottom: float = 1) -> Fill:
        return Fill(corners(start * length, top * half, end * length, bottom * half))

    def cone(share: float) -> Fill:
        base = 0.165 * share * length
        points: tuple[Point, ...] = (0, 0), (base, -share * half), (base, share * half)
        return Fill(points)

    return [
        painted(_WOOD, [cone(1)]),
        painted(_LEAD, [cone(0.36)]),
        painted(_RUBBER, [rounded(0.88 * length, -half, length, half, half * 0.6)]),
        painted(scheme.badge, [band(0.164, 0.86)]),
        painted(_darker(scheme.badge), [band(0.164, 0.86, 0.36)]),
        painted(scheme.badge, [replace(band(0.164, 0.86, -1, -0.36), ink=0.75)]),
        painted(_METAL, [band(0.855, 0.925)]),
    ]
