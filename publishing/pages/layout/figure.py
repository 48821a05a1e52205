"""The figure of a grid: all that shows its rules, for print, the desk and the player alike.

A cell is one unit wide, and a point is x and y from the top left corner. Each rule brings its own
parts. Weights, ink and type are left to whoever draws them, in the order of the fields of `Figure`.
"""

import cmath
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from gridpress.errors import PuzzleError
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.figures import (
    CageOutline,
    Disc,
    Gap,
    Label,
    Patch,
    Path,
    Point,
    Stroke,
    Tone,
    loops_around,
)

Sign = Stroke | Disc | Patch
_DEPTHS = {Tone.TINT: 0, Tone.GREY: 1, Tone.WHITE: 2, None: 2, Tone.BLACK: 3}
_CORNERS_OF_A_RING = 48
_LABEL_REACH = 0.85
"""From the middle of two figures to their edge, as a share of their height."""


@dataclass(frozen=True, slots=True)
class Figure:
    side: int
    """The width of the grid, and its height."""
    before: float
    after: float
    """The room that labels take above it and to its left, and on its other two sides."""
    cells: tuple[Point, ...]
    """The centre of each cell, by its number. A samurai has gaps."""
    shaded: tuple[Point, ...]
    """The centres of the cells of diagonals or windows."""
    under: tuple[Sign, ...]
    thin: tuple[Path, ...]
    """Straight rules between the cells of a box."""
    heavy: tuple[Path, ...]
    """Straight rules between boxes."""
    frame: Path
    """The corners of the heavy line around it all."""
    over: tuple[Sign, ...]
    cages: tuple[CageOutline, ...]
    labels: tuple[Label, ...]

    @property
    def span(self) -> float:
        """The width of the whole, and its height."""
        return self.before + self.side + self.after

    @property
    def is_marked(self) -> bool:
        """Whether digits share their cells with anything."""
        return bool(self.under or self.over or self.cages)


@lru_cache(maxsize=64)
def figure_of(constraints: Constraints) -> Figure:
    """Refuses a cage in pieces."""
    check_drawable(constraints)
    centres = tuple((column + 0.5, row + 0.5) for row, column in constraints.cells)
    parts, side = constraints.figure(), constraints.side
    # The shading of a whole cell lies below all else. Of the rest, grey never hides black.
    whole_cells = {Patch(centre, 1, 1, Tone.TINT) for centre in centres}
    signs = [part for part in parts if isinstance(part, Sign) and part not in whole_cells]
    signs.sort(key=lambda sign: _DEPTHS[tone_of(sign)])
    labels = tuple(part for part in parts if isinstance(part, Label))
    reaches = [(at, _LABEL_REACH * label.height) for label in labels for at in label.centre]
    rules = list(_rules(constraints, {x.centre: x.reach for x in parts if isinstance(x, Gap)}))
    return Figure(
        side=side,
        before=max([0, *(reach - at for at, reach in reaches)]),
        after=max([0, *(at + reach - side for at, reach in reaches)]),
        cells=centres,
        shaded=tuple(centres[cell] for cell in sorted(constraints.shaded)),
        under=tuple(sign for sign in signs if not sign.on_top),
        thin=tuple(ends for ends, divides in rules if not divides),
        heavy=tuple(ends for ends, divides in rules if divides),
        frame=loops_around(constraints.cells, 0)[0],
        over=tuple(sign for sign in signs if sign.on_top),
        cages=tuple(part for part in parts if isinstance(part, CageOutline)),
        labels=labels,
    )


def tone_of(sign: Sign) -> Tone | None:
    return sign.tone if isinstance(sign, Stroke) else sign.fill


def around(start: Point, end: Point, radius: float) -> Path:
    """The outline of a straight line with round ends, which is a circle if it has no length."""
    one, other, steps = complex(*start), complex(*end), _CORNERS_OF_A_RING // 2
    side = cmath.phase(other - one) - math.pi / 2
    points = (
        centre + cmath.rect(radius, side + math.pi * (half + step / steps))
        for half, centre in enumerate((other, one))
        for step in range(steps + (one != other))
    )
    return tuple((point.real, point.imag) for point in points)


def shown(grid: Grid) -> Constraints:
    """A full grid is an answer. That is set small, so it has its digits without cages or marks."""
    constraints = grid.constraints
    is_stripped = 0 not in grid.values and (constraints.cages or constraints.marks)
    return replace(constraints, cages=(), marks=()) if is_stripped else constraints


def check_drawable(constraints: Constraints) -> None:
    name = constraints.cell_name
    for cage in constraints.cages:
        if apart := constraints.kind.cut_off(cage.cells):
            raise PuzzleError(
                f"the cage of {cage.sum} at {name(cage.cells[0])} is in pieces: "
                f"{name(min(apart))} is cut off from it. No outline can show that, so the puzzle "
                "can be solved and graded, but not drawn"
            )


def _rules(constraints: Constraints, gaps: Mapping[Point, float]) -> Iterator[tuple[Path, bool]]:
    """Each rule inside the frame, and whether it runs between boxes. A sign interrupts it."""
    side, places = constraints.side, constraints.cells
    box_at = {places[cell]: n for n, box in enumerate(constraints.boxes) for cell in box}
    for upright in (False, True):
        for line in range(1, side):
            pairs = (
                ((step, line - 1), (step, line)) if upright else ((line - 1, step), (line, step))
                for step in range(side)
            )
            walls = (
                box_at[one] != box_at[other] if one in box_at and other in box_at else None
                for one, other in pairs
            )
            start = 0
            for divides, run in groupby(walls):
                end = start + len(list(run))
                stops: list[float] = [start]
                for middle in (step + 0.5 for step in range(start, end)):
                    if reach := gaps.get((line, middle) if upright else (middle, line)):
                        stops += middle - reach, middle + reach
                for ends in zip(stops[::2], [*stops[1::2], end], strict=True):
                    if divides is not None:
                        yield tuple((line, at) if upright else (at, line) for at in ends), divides
                start = end
