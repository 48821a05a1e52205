"""The figure of a grid: all that shows its rules, for print, the desk and the player alike.

A cell is one unit wide, and a point is x and y from the top left corner. Weights, ink and type are
left to whoever draws it, in the order of the fields of `Figure`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gridpress.errors import PuzzleError
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.rule import Cage

Point = tuple[float, float]
Path = tuple[Point, ...]

CAGE_INSET = 0.11
"""From the edge of a cell to the outline of its cage."""
DOT_RADIUS = 0.11
ODD_RADIUS = 0.39
EVEN_SIDE = 0.76
# A sign reaches so far to each side of its rule, and so far along it. The rule stops short of it.
_SIGN_DEPTH, _SIGN_SPREAD, _SIGN_ROOM = 0.075, 0.125, 0.18


class CageOutline(NamedTuple):
    sum: int
    loops: tuple[Path, ...]
    """The corners, clockwise from the sum's. A cage around other cells has a second loop."""

    @property
    def corner(self) -> Point:
        """Where the sum goes: the top left corner of the outline, in the cage's first cell."""
        return self.loops[0][0]

    def paths(self, across: float, down: float) -> tuple[Path, ...]:
        """The lines to dash. They leave the sum so much room, across and down from `corner`."""
        (x, y), (outer, *inner) = self.corner, self.loops
        opened = ((x + across, y), *outer[1:], (x, y + down))
        return opened, *((*loop, loop[0]) for loop in inner)


class Dot(NamedTuple):
    centre: Point
    black: bool


@dataclass(frozen=True, slots=True)
class Figure:
    side: int
    """The width of the whole, and its height."""
    cells: tuple[Point, ...]
    """The centre of each cell, by its number. A samurai has gaps."""
    shaded: tuple[Point, ...]
    """The centres of the cells of diagonals or windows."""
    even: tuple[Point, ...]
    """The centres of shaded squares, `EVEN_SIDE` wide."""
    odd: tuple[Point, ...]
    """The centres of rings, of `ODD_RADIUS`."""
    thin: tuple[Path, ...]
    """Straight rules between the cells of a box."""
    heavy: tuple[Path, ...]
    """Straight rules between boxes."""
    frame: Path
    """The corners of the heavy line around it all."""
    cages: tuple[CageOutline, ...]
    signs: tuple[Path, ...]
    """Three points each. The middle one is the tip, in the cell of the smaller digit."""
    dots: tuple[Dot, ...]
    """Of `DOT_RADIUS`. A white one hides the rule below it."""


@lru_cache(maxsize=64)
def figure_of(constraints: Constraints) -> Figure:
    """Refuses a cage in pieces."""
    check_drawable(constraints)
    centres = tuple((column + 0.5, row + 0.5) for row, column in constraints.cells)

    def marked(name: str) -> list[list[Point]]:
        marks = (mark for mark in constraints.marks if mark.mark == name)
        return [[centres[cell] for cell in mark.cells] for mark in marks]

    rules = list(_rules(constraints, {_between(*pair) for pair in marked("greater")}))
    return Figure(
        side=constraints.side,
        cells=centres,
        shaded=tuple(centres[cell] for cell in sorted(constraints.shaded)),
        even=tuple(centre for (centre,) in marked("even")),
        odd=tuple(centre for (centre,) in marked("odd")),
        thin=tuple(ends for ends, divides in rules if not divides),
        heavy=tuple(ends for ends, divides in rules if divides),
        frame=loops_around(constraints.cells, 0)[0],
        cages=tuple(_outline(constraints, cage) for cage in constraints.cages),
        signs=tuple(_sign(*pair) for pair in marked("greater")),
        dots=tuple(
            Dot(_between(*pair), colour == "black")
            for colour in ("white", "black")
            for pair in marked(colour)
        ),
    )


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


def _between(one: Point, other: Point) -> Point:
    return (one[0] + other[0]) / 2, (one[1] + other[1]) / 2


def _sign(greater: Point, smaller: Point) -> Path:
    (x, y), dx, dy = _between(greater, smaller), smaller[0] - greater[0], smaller[1] - greater[1]
    arms = (-_SIGN_DEPTH, -_SIGN_SPREAD), (_SIGN_DEPTH, 0), (-_SIGN_DEPTH, _SIGN_SPREAD)
    return tuple((x + on * dx - aside * dy, y + on * dy + aside * dx) for on, aside in arms)


def _rules(constraints: Constraints, signs: set[Point]) -> Iterator[tuple[Path, bool]]:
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
                    if ((line, middle) if upright else (middle, line)) in signs:
                        stops += middle - _SIGN_ROOM, middle + _SIGN_ROOM
                for ends in zip(stops[::2], [*stops[1::2], end], strict=True):
                    if divides is not None:
                        yield tuple((line, at) if upright else (at, line) for at in ends), divides
                start = end


def _outline(constraints: Constraints, cage: Cage) -> CageOutline:
    places = (constraints.cells[cell] for cell in cage.cells)
    return CageOutline(cage.sum, loops_around(places, CAGE_INSET))


def loops_around(places: Iterable[tuple[int, int]], inset: float) -> tuple[Path, ...]:
    """The borders of the cells at these rows and columns, walked with the cells on the right."""
    inside = set(places)
    # An edge is its start and its direction, as y, x, dy, dx. The least is the first cell's top.
    edges = {
        (row + y, column + x, dy, dx)
        for row, column in inside
        for y, x, dy, dx in ((0, 0, 0, 1), (0, 1, 1, 0), (1, 1, 0, -1), (1, 0, -1, 0))
        if (row - dx, column + dy) not in inside
    }
    loops, unwalked = [], set(edges)
    while unwalked:
        edge, turns = min(unwalked), list[Point]()
        while edge in unwalked:
            unwalked.remove(edge)
            y, x, dy, dx = edge
            y, x = y + dy, x + dx
            # Right before left, so that cells which meet only at a corner stay apart.
            ways = (y, x, dx, -dy), (y, x, dy, dx), (y, x, -dx, dy)
            edge = next(way for way in ways if way in edges)
            if edge[2:] != (dy, dx):
                turns.append((x - inset * (dy + edge[2]), y + inset * (dx + edge[3])))
        loops.append((turns[-1], *turns[:-1]))
    return tuple(loops)
