"""Fonts: their measures for the layout, and their outlines for the writers."""

import hashlib
import io
import threading
import unicodedata
from functools import cache, lru_cache, partialmethod
from importlib.resources import files
from typing import NamedTuple

from fontTools.pens.basePen import BasePen
from fontTools.pens.boundsPen import BoundsPen, ControlBoundsPen
from fontTools.ttLib import TTFont
from fontTools.unicodedata import script

from gridpress.errors import RequestError
from publishing.drawing.shapes import OUTLINES, SHAPE_WIDTH

EM = 1000
"""Outlines are scaled to this many units to the em."""

_JOINING_SCRIPTS = "Mong", "Phag"
_PLAIN_MARKS = "Zinh", "Cyrl", "Thai", "Laoo"
"""The scripts whose accents and vowel signs stand where the font has drawn them."""

Segment = tuple[str, tuple[float, ...]]
"""An SVG path command (M, L, C or Z) and its coordinates, with y upwards."""


class Font:
    """A TrueType font, with the shapes for children added."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.digest = hashlib.sha256(data).hexdigest()
        try:
            font = TTFont(io.BytesIO(data))
            self.name: str = font["name"].getBestFullName()
            self._scale: float = 1 / font["head"].unitsPerEm
            self._names = {chr(code): name for code, name in font.getBestCmap().items()}
            self._glyphs = font.getGlyphSet()
            advances = font["hmtx"].metrics
            self.widths: dict[str, float] = {
                character: advances[name][0] * self._scale
                for character, name in self._names.items()
                if not _obstacle_to(character)
            } | dict.fromkeys(OUTLINES, SHAPE_WIDTH)
        except Exception as error:  # fontTools raises whatever a damaged table leads to
            raise RequestError("this is not a TrueType font file (.ttf)") from error
        if "glyf" not in font:
            raise RequestError("the font has PostScript outlines; use its TrueType (.ttf) file")
        self._ink: dict[str, tuple[float, ...]] = {}
        self._lock = threading.Lock()

    def width(self, text: str, size: float) -> float:
        try:
            return size * sum(self.widths[character] for character in text)
        except KeyError as error:
            missing = error.args[0]
            if obstacle := _obstacle_to(missing):
                words = f"{_describe(missing)} {obstacle}, which is not supported"
                raise RequestError(words) from None
            raise RequestError(
                f"the font {self.name} lacks the character {_describe(missing)} in {text!r}; "
                "leave it out, or set a font that has it"
            ) from None

    def check(self, text: str) -> None:
        """Refuse text that would not come out right."""
        self.width(text, 1)

    def check_glyphs(self) -> None:
        """Refuse the font if any of its characters has an outline that cannot be read."""
        for character in self._names:
            self._trace(character, ControlBoundsPen(self._glyphs))

    def extent(self, character: str) -> tuple[float, float]:
        """The lowest and the highest ink of a character, in ems above the baseline."""
        _, low, _, high = self._bounds(character)
        return low, high

    def overhang(self, text: str) -> tuple[float, float]:
        """How many ems the ink reaches beyond the start and the end, as an accent on an I does."""
        if not text:
            return 0, 0
        beyond = self._bounds(text[-1])[2] - self.width(text[-1], 1)
        return max(0, -self._bounds(text[0])[0]), max(0, beyond)

    def _bounds(self, character: str) -> tuple[float, ...]:
        if character not in self._ink:
            pen = BoundsPen(self._glyphs)
            self._draw(character, pen)
            self._ink[character] = tuple(edge * self._scale for edge in pen.bounds or (0, 0, 0, 0))
        return self._ink[character]

    def outline(self, character: str) -> list[Segment]:
        pen = _CubicPen(self._glyphs, self._scale * EM)
        self._draw(character, pen)
        return pen.segments

    def _draw(self, character: str, pen: BasePen) -> None:
        self.check(character)
        if character not in OUTLINES:
            self._trace(character, pen)
            return
        for index, (x, y) in enumerate(OUTLINES[character]):
            (pen.lineTo if index else pen.moveTo)((x / self._scale, y / self._scale))
        pen.closePath()

    def _trace(self, character: str, pen: BasePen) -> None:
        # fontTools unpacks a glyph at its first use, and another thread would see half of it.
        with self._lock:
            try:
                self._glyphs[self._names[character]].draw(pen)
            except Exception as error:  # fontTools raises whatever a damaged glyph leads to
                raise RequestError(
                    f"the font {self.name} has a damaged glyph for {_describe(character)}; "
                    "get a new copy of the file"
                ) from error


class Typeface(NamedTuple):
    regular: Font
    medium: Font
    """For clues, which must stand out without filling in on newsprint."""
    bold: Font

    def can_set(self, text: str) -> bool:
        return all(set(text) <= font.widths.keys() for font in self)


@cache
def standard_typeface() -> Typeface:
    return Typeface(*map(standard_font, ("Regular", "Semibold", "Bold")))


def standard_font(weight: str) -> Font:
    return packaged_font(f"source_sans_pro/SourceSansPro-{weight}")


@cache
def packaged_font(name: str) -> Font:
    """Its package, without `font_`, and its file, without `.ttf`."""
    package, file = name.split("/")
    return Font((files(f"font_{package}") / f"files/{file}.ttf").read_bytes())


@lru_cache(maxsize=16)
def own_typeface(regular: bytes | None, bold: bytes | None = None) -> Typeface:
    """The typeface made of a publisher's font files, or the standard one if there are none."""
    if regular is None:
        return standard_typeface()
    font = Font(regular)
    return Typeface(font, font, Font(bold) if bold else font)


def _obstacle_to(character: str) -> str | None:
    """Text is set from left to right, one glyph for each character. Some scripts need more."""
    if unicodedata.bidirectional(character) in ("R", "AL"):
        return "is written right to left"
    is_mark, written_in = unicodedata.category(character).startswith("M"), script(character)
    if written_in in _JOINING_SCRIPTS or (is_mark and written_in not in _PLAIN_MARKS):
        return "moves or joins the letters beside it"
    return None


def _describe(character: str) -> str:
    return f"{character!r} (U+{ord(character):04X} {unicodedata.name(character, 'unnamed')})"


class _CubicPen(BasePen):  # type: ignore[misc]
    """Records an outline with cubic curves only, as PostScript has no others."""

    def __init__(self, glyphs: object, scale: float) -> None:
        super().__init__(glyphs)
        self.scale, self.segments = scale, list[Segment]()

    def _add(self, command: str, *points: tuple[float, float]) -> None:
        values = tuple(round(value * self.scale, 1) for point in points for value in point)
        self.segments.append((command, values))

    _moveTo = partialmethod(_add, "M")  # noqa: N815
    _lineTo = partialmethod(_add, "L")  # noqa: N815
    _curveToOne = partialmethod(_add, "C")  # noqa: N815
    _closePath = partialmethod(_add, "Z")  # noqa: N815
