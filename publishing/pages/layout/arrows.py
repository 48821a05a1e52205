"""The arrows that show a chain, from candidate to candidate. A cell is one unit wide."""

import cmath
from collections.abc import Sequence
from typing import NamedTuple

from gridpress.grading.picture import Link
from gridpress.puzzle.constraints import Constraints
from publishing.pages.layout.figure import Path, Point, figure_of
from publishing.pages.layout.pencil import pencil_room

# An arrow bows to its right, by a share of its length, so that it runs beside the candidates on
# its way, and beside an arrow that comes back.
_BOW, _WIDEST_BOW = 0.3, 0.7
_SEGMENTS = 12
_HEAD_LENGTH, _HEAD_ANGLE = 0.17, 0.42


class Arrow(NamedTuple):
    number: int
    """From 1, in the order of the text, and on through all cases."""
    shaft: Path
    head: Path
    """The corners of a triangle."""
    middle: Point
    """Where the number goes."""
    places: bool
    """Whether it ends in a digit that is placed (a solid line) or ruled out (a dashed one)."""


def arrows_of(
    constraints: Constraints, chains: Sequence[Sequence[Link]], *, closed: bool
) -> tuple[Arrow, ...]:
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


def _arrow(number: int, start: complex, end: complex, clearance: float, places: bool) -> Arrow:
    """A quadratic curve, which stops short of both candidates. A point is x + yj."""
    span = end - start
    control = start + span / 2 + 1j * _unit(span) * min(_BOW * abs(span), _WIDEST_BOW)
    start += _unit(control - start) * clearance
    end += _unit(control - end) * clearance
    steps = (step / _SEGMENTS for step in range(_SEGMENTS + 1))
    shaft = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]
    back = _unit(control - end) * _HEAD_LENGTH
    head = [end + back * cmath.rect(1, _HEAD_ANGLE), end, end + back * cmath.rect(1, -_HEAD_ANGLE)]
    return Arrow(number, _path(shaft), _path(head), _path(shaft)[_SEGMENTS // 2], places)


def _unit(way: complex) -> complex:
    return way / abs(way)


def _path(points: Sequence[complex]) -> Path:
    return tuple((round(point.real, 3), round(point.imag, 3)) for point in points)
