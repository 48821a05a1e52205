"""The shapes that stand for digits in children's puzzles.

They are drawn here, so that they are one family in every font, and need none to have them.
"""

import io
from collections.abc import Callable
from math import cos, pi, sin

from fontTools.pens.ttGlyphPen import TTGlyphPen

from gridpress.puzzle.grid import SHAPES

Outline = tuple[tuple[float, float], ...]

SHAPE_WIDTH = 0.86
"""In ems, like all measures here. Outlines have y upwards from the baseline, as a glyph has."""
_MIDDLE, _REACH = 0.33, 0.4
_EM, _ASCENT, _DESCENT = 1000, 984, 273
"""Those of Source Sans Pro, so that a shape does not move the line that it stands in."""


def _traced(point: Callable[[float], tuple[float, float]], steps: int = 120) -> Outline:
    return tuple(point(2 * pi * step / steps) for step in range(steps))


def _round(radius: Callable[[float], float], steps: int = 120) -> Outline:
    """From the distance to the middle at each angle, clockwise from the top."""
    return _traced(lambda turn: (radius(turn) * sin(turn), radius(turn) * cos(turn)), steps)


def _heart(turn: float) -> tuple[float, float]:
    height = 13 * cos(turn) - 5 * cos(2 * turn) - 2 * cos(3 * turn) - cos(4 * turn)
    return sin(turn) ** 3, height / 16


def _moon() -> Outline:
    """The left of a circle, less a bite that meets it at both horns."""
    outer = (0.95 + (2 * pi - 1.9) * step / 60 for step in range(61))
    inner = (-1.5 - (2 * pi - 3) * step / 40 for step in range(1, 40))
    bite = sin(0.95) / sin(1.5)
    centre = cos(0.95) - bite * cos(1.5)
    return (
        *((cos(turn), sin(turn)) for turn in outer),
        *((centre + bite * cos(turn), bite * sin(turn)) for turn in inner),
    )


def _cross(arm: float) -> Outline:
    quarter = (-arm, arm), (-arm, 1), (arm, 1)
    turns = (1, 0), (0, 1), (-1, 0), (0, -1)
    return tuple((x * c + y * s, y * c - x * s) for c, s in turns for x, y in quarter)


def _centred(outline: Outline, size: float) -> Outline:
    """`size` evens out the weights: a square looks larger than a star of its width."""
    xs, ys = zip(*outline, strict=True)
    scale = 2 * _REACH * size / max(max(xs) - min(xs), max(ys) - min(ys))
    across, up = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    return tuple(
        (SHAPE_WIDTH / 2 + (x - across) * scale, _MIDDLE + (y - up) * scale) for x, y in outline
    )


_DRAWN = (
    _centred(_round(lambda _: 1), 0.88),
    _centred(((-1, -1), (-1, 1), (1, 1), (1, -1)), 0.8),
    _centred(_round(lambda _: 1, 3), 0.98),
    _centred(_round(lambda turn: 0.73 + 0.27 * cos(5 * turn), 10), 1.04),
    _centred(_traced(_heart), 0.94),
    _centred(_moon(), 0.92),
    _centred(_cross(0.32), 0.9),
    _centred(((0, 1), (0.72, 0), (0, -1), (-0.72, 0)), 1.02),
    _centred(_round(lambda turn: 0.3 + 0.7 * abs(cos(2.5 * turn)) ** 0.45, 200), 0.98),
)
OUTLINES: dict[str, Outline] = dict(zip(SHAPES, _DRAWN, strict=True))


def shapes_font() -> bytes:
    """A TrueType font of nothing else, by which a browser draws them wherever they stand."""
    from fontTools.fontBuilder import FontBuilder  # Slow to load, and print does not need it.

    names, glyphs = {ord(shape): f"uni{ord(shape):04X}" for shape in OUTLINES}, {}
    for name, outline in zip((".notdef", *names.values()), ((), *OUTLINES.values()), strict=True):
        pen = TTGlyphPen(None)
        for index, (x, y) in enumerate(outline):
            (pen.lineTo if index else pen.moveTo)((x * _EM, y * _EM))
        if outline:
            pen.closePath()
        glyphs[name] = pen.glyph()
    font = FontBuilder(_EM)
    font.updateHead(created=0, modified=0)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap(names)
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics({n: (round(SHAPE_WIDTH * _EM), g.xMin) for n, g in glyphs.items()})
    font.setupHorizontalHeader(ascent=_ASCENT, descent=-_DESCENT)
    font.setupNameTable({"familyName": "Shapes", "styleName": "Regular"})
    font.setupOS2(usWinAscent=_ASCENT, usWinDescent=_DESCENT)
    font.setupPost()
    font.save(file := io.BytesIO())
    return file.getvalue()
