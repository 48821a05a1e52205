"""The figure of one step of a solve, for the player, the desk's stepper and a book's lesson alike.

A step's `Picture` says what there is to show, and this says where: the candidates in their cells,
the arrows of a chain, and the tints. It lies over the figure of the grid, in the same units, on the
position *before* the step. Ink and type are left to whoever draws it, in the order of the fields
of `StepFigure`.
"""

import cmath
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from gridpress.grading.rework import CYCLES
from gridpress.grading.steps import Link, Picture, Step
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.ratings import Technique
from gridpress.puzzle.rules.figures import Path, Point, loops_around
from gridpress.puzzle.shapes import Cells, HouseType
from publishing.pages.layout.figure import figure_of


class PencilRoom(NamedTuple):
    """The part of a cell that candidates may fill, in rows. Each digit has its own place."""

    left: float
    top: float
    width: float
    height: float
    across: int
    down: int

    @property
    def pitch(self) -> float:
        """The width of the largest circle that fits one candidate's place."""
        return min(self.width / self.across, self.height / self.down)

    def place(self, centre: Point, digit: int) -> Point:
        """The middle of a digit's place, in the cell that has this centre."""
        row, column = divmod(digit - 1, self.across)
        x = centre[0] - 0.5 + self.left + (column + 0.5) * self.width / self.across
        y = centre[1] - 0.5 + self.top + (row + 0.5) * self.height / self.down
        return round(x, 3), round(y, 3)


def pencil_room(constraints: Constraints) -> PencilRoom:
    """It lies below a cage's sum and inside its outline, and clear of signs and dots."""
    across = math.ceil(math.sqrt(constraints.digits))
    rows = across, math.ceil(constraints.digits / across)
    if constraints.cages:
        return PencilRoom(0.14, 0.29, 0.72, 0.58, *rows)
    margin = 0.12 if figure_of(constraints).is_marked else 0.04
    return PencilRoom(margin, margin, 1 - 2 * margin, 1 - 2 * margin, *rows)


# An arrow bows to its right, by a share of its length, so that it runs beside the candidates on
# its way, and beside an arrow that comes back.
_BOW, _WIDEST_BOW = 0.3, 0.7
_SEGMENTS = 12
_HEAD_LENGTH, _HEAD_ANGLE = 0.17, 0.42


class StepArrow(NamedTuple):
    number: int
    """From 1, in the order of the text, and on through all cases."""
    shaft: Path
    head: Path
    """The corners of a triangle."""
    middle: Point
    """Where the number goes."""
    places: bool
    """Whether it ends in a digit that is placed (a solid line) or ruled out (a dashed one)."""


def _arrows_of(
    constraints: Constraints, chains: Sequence[Sequence[Link]], *, closed: bool
) -> tuple[StepArrow, ...]:
    """A cycle is `closed`. Within one cell there is no room for an arrow, and none is needed."""
    room, centres = pencil_room(constraints), figure_of(constraints).cells

    def at(link: Link) -> complex:
        return complex(*room.place(centres[link.cell], link.digit))

    pairs = [(links[each], link) for links in chains for link in links for each in link.grounds]
    pairs += [(links[-1], links[0]) for links in chains if closed]
    # Cases that meet go on together, and are drawn once.
    ways = {
        (at(one), at(other), other.holds): None for one, other in pairs if one.cell != other.cell
    }
    return tuple(
        _arrow(number, start, end, room.pitch / 2, places)
        for number, (start, end, places) in enumerate(ways, 1)
    )


def _arrow(number: int, start: complex, end: complex, clearance: float, places: bool) -> StepArrow:
    """A quadratic curve, which stops short of both candidates. A point is x + yj."""
    span = end - start
    control = start + span / 2 + 1j * _unit(span) * min(_BOW * abs(span), _WIDEST_BOW)
    start += _unit(control - start) * clearance
    end += _unit(control - end) * clearance
    steps = (step / _SEGMENTS for step in range(_SEGMENTS + 1))
    shaft = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]
    back = _unit(control - end) * _HEAD_LENGTH
    head = [end + back * cmath.rect(1, _HEAD_ANGLE), end, end + back * cmath.rect(1, -_HEAD_ANGLE)]
    return StepArrow(number, _path(shaft), _path(head), _path(shaft)[_SEGMENTS // 2], places)


def _unit(way: complex) -> complex:
    return way / abs(way)


def _path(points: Sequence[complex]) -> Path:
    return tuple((round(point.real, 3), round(point.imag, 3)) for point in points)


BADGE_RADIUS = 0.14
"""Half the side of the square behind the number of a box or of an arrow."""
RING_RADIUS = 0.4
"""Of the ring around a digit that stands in its cell."""

_FRAME_INSET = 0.04
_CYCLES = {each.label for each in CYCLES}
_NETS = {each.label for each in Technique if each >= Technique.NISHIO}


class Emphasis(StrEnum):
    PLAIN = "plain"
    CIRCLED = "circled"
    TRUE = "true"
    """Circled, as what a chain supposes or finds to be in its cell."""
    FALSE = "false"
    """Circled, as what a chain supposes or finds not to be."""
    STRUCK = "struck"
    PLACED = "placed"


class Pencilled(NamedTuple):
    cell: int
    digit: int
    centre: Point
    role: Emphasis


class BoxNumber(NamedTuple):
    number: int
    centre: Point


@dataclass(frozen=True, slots=True)
class StepFigure:
    covers: Cells
    """To tint: the cells of the houses that the pattern acts on."""
    area: Cells
    """To tint: the cells of "this box" or "this cage"."""
    highlighted: Cells
    """To tint more strongly."""
    outlines: tuple[Path, ...]
    """The corners of each house in which the pattern lies. A diagonal has none."""
    framed: Path
    """The corners of a frame in the cell that gets a digit, if one does."""
    rings: tuple[Point, ...]
    """The centres of the circled digits that stand in their cells."""
    arrows: tuple[StepArrow, ...]
    pitch: float
    """The type size of a candidate, and the width of a circle around it."""
    marks: tuple[Pencilled, ...]
    """The candidates of the cells that the step is about. `other_marks` gives the rest."""
    lines: tuple[int, ...]
    """For a text with notation: the rows that it names, and then, counting on, the columns."""
    boxes: tuple[BoxNumber, ...]
    """For the same: the numbers of the boxes that it names, on their top edges."""


def step_figure(constraints: Constraints, step: Step) -> StepFigure:
    picture, centres = step.picture, figure_of(constraints).cells
    filled = [cell for cell, _ in picture.circled if picture.values[cell]]
    whole = (house for house in picture.houses if not constraints.kind.cut_off(house))
    outlined = ([constraints.cells[cell] for cell in house] for house in whole)
    return StepFigure(
        covers=_together(picture.covers),
        area=_together(picture.houses + picture.cages),
        highlighted=picture.highlighted,
        outlines=tuple(chain(*(loops_around(house, 0) for house in outlined))),
        framed=frame_of(constraints, picture.placed[0]) if picture.placed else (),
        rings=tuple(centres[cell] for cell in filled),
        arrows=_arrows_of(constraints, picture.chains, closed=step.technique in _CYCLES),
        pitch=pencil_room(constraints).pitch,
        marks=tuple(_pencilled(constraints, picture, _involved(picture), _roles(picture))),
        lines=_named_lines(constraints, picture),
        boxes=tuple(_box_numbers(constraints, step)),
    )


def other_marks(constraints: Constraints, step: Step) -> list[Pencilled]:
    others = sorted(set(range(len(constraints.cells))) - set(_involved(step.picture)))
    return list(_pencilled(constraints, step.picture, others, {}))


def frame_of(constraints: Constraints, cell: int) -> Path:
    return loops_around([constraints.cells[cell]], _FRAME_INSET)[0]


def _together(groups: Iterable[Iterable[int]]) -> Cells:
    return tuple(sorted(set(chain(*groups))))


def _involved(picture: Picture) -> Cells:
    """The empty cells in which something is marked."""
    cells = {*picture.highlighted, *(cell for cell, _ in _roles(picture))}
    return tuple(sorted(cell for cell in cells if not picture.values[cell]))


def _roles(picture: Picture) -> dict[tuple[int, int], Emphasis]:
    """A later role takes the place of an earlier one."""
    # Where a chain comes to contradict itself, what it said first is shown.
    links = reversed(list(chain(*picture.chains)))
    return {
        **dict.fromkeys(picture.circled, Emphasis.CIRCLED),
        **{
            (link.cell, link.digit): Emphasis.TRUE if link.holds else Emphasis.FALSE
            for link in links
        },
        **dict.fromkeys(picture.struck, Emphasis.STRUCK),
        **({picture.placed: Emphasis.PLACED} if picture.placed else {}),
    }


def _pencilled(
    constraints: Constraints,
    picture: Picture,
    cells: Iterable[int],
    roles: Mapping[tuple[int, int], Emphasis],
) -> Iterator[Pencilled]:
    room, centres = pencil_room(constraints), figure_of(constraints).cells
    for cell in cells:
        for digit in picture.candidates[cell]:
            role = roles.get((cell, digit), Emphasis.PLAIN)
            yield Pencilled(cell, digit, room.place(centres[cell], digit), role)


def _named_lines(constraints: Constraints, picture: Picture) -> tuple[int, ...]:
    groups = (*picture.houses, *picture.covers, *((cell,) for cell in _involved(picture)))
    spans = (
        {constraints.cells[cell][axis] + axis * constraints.side for cell in group}
        for group in groups
        for axis in (0, 1)
    )
    return _together(span for span in spans if len(span) == 1)


def _box_numbers(constraints: Constraints, step: Step) -> Iterator[BoxNumber]:
    """The text of a net may name the box of any digit that it places."""
    picture = step.picture
    links = chain(*picture.chains) if step.technique in _NETS else ()
    placing = {link.cell for link in links if link.holds and link.grounds}
    for house in constraints.houses:
        number = "".join(filter(str.isdigit, house.name))
        named = house.cells in picture.houses + picture.covers or placing.intersection(house.cells)
        if named and number and house.type in (HouseType.BOX, HouseType.EXTRA):
            # To the right of where a sum or a dot would be.
            row, column = constraints.cells[house.cells[0]]
            yield BoxNumber(int(number), (column + 0.82, row))
