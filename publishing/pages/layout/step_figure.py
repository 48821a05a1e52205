"""The figure of one step of a solve, for the player, the desk's stepper and a book's lesson alike.

A step's `Picture` says what there is to show, and this says where: over the figure of the grid, in
the same units, on the position *before* the step. Ink and type are left to whoever draws it, in
the order of the fields of `StepFigure`.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from gridpress.grading.explaining import Step
from gridpress.grading.picture import Cells, Picture
from gridpress.grading.reasoning.chains import CYCLES
from gridpress.grading.techniques import Technique
from gridpress.puzzle.constraints import Constraints, Shape
from publishing.pages.layout.arrows import Arrow, arrows_of
from publishing.pages.layout.figure import Path, Point, figure_of, loops_around
from publishing.pages.layout.pencil import pencil_room

MARGIN = 0.55
"""The room above the grid and to its left that the numbers of columns and rows take."""
BADGE_RADIUS = 0.14
"""Half the side of the square behind the number of a box or of an arrow."""
RING_RADIUS = 0.4
"""Of the ring around a digit that stands in its cell."""

_FRAME_INSET = 0.04
_CYCLES = {each.label for each in CYCLES}
_NETS = {each.label for each in Technique if each >= Technique.NISHIO}


class Role(StrEnum):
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
    role: Role


class Label(NamedTuple):
    number: int
    centre: Point
    named: bool
    """Whether the step's text speaks of this house, or of a cell in it."""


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
    arrows: tuple[Arrow, ...]
    pitch: float
    """The type size of a candidate, and the width of a circle around it."""
    marks: tuple[Pencilled, ...]
    """The candidates of the cells that the step is about. `other_marks` gives the rest."""
    lines: tuple[Label, ...]
    """For a text with notation: the number of every row, then of every column, in the `MARGIN`."""
    boxes: tuple[Label, ...]
    """For the same: the numbers of the boxes that it names, on their top edges."""


def step_figure(constraints: Constraints, step: Step) -> StepFigure:
    picture, centres = step.picture, figure_of(constraints).cells
    filled = [cell for cell, _ in picture.circled if picture.values[cell]]
    return StepFigure(
        covers=_together(picture.covers),
        area=_together(picture.houses + picture.cages),
        highlighted=picture.highlighted,
        outlines=tuple(chain(*(_outline(constraints, house) for house in picture.houses))),
        framed=frame_of(constraints, picture.placed[0]) if picture.placed else (),
        rings=tuple(centres[cell] for cell in filled),
        arrows=arrows_of(constraints, picture.chains, closed=step.technique in _CYCLES),
        pitch=pencil_room(constraints).pitch,
        marks=tuple(_pencilled(constraints, picture, _involved(picture), _roles(picture))),
        lines=_line_labels(constraints, picture),
        boxes=tuple(_box_labels(constraints, step)),
    )


def other_marks(constraints: Constraints, step: Step) -> list[Pencilled]:
    others = sorted(set(range(len(constraints.cells))) - set(_involved(step.picture)))
    return list(_pencilled(constraints, step.picture, others, {}))


def frame_of(constraints: Constraints, cell: int) -> Path:
    return loops_around([constraints.cells[cell]], _FRAME_INSET)[0]


def _together(groups: Iterable[Cells]) -> Cells:
    return tuple(sorted(set(chain(*groups))))


def _involved(picture: Picture) -> Cells:
    """The empty cells in which something is marked."""
    cells = {*picture.highlighted, *(cell for cell, _ in _roles(picture))}
    return tuple(sorted(cell for cell in cells if not picture.values[cell]))


def _outline(constraints: Constraints, cells: Cells) -> tuple[Path, ...]:
    if constraints.kind.cut_off(cells):
        return ()
    return loops_around((constraints.cells[cell] for cell in cells), 0)


def _roles(picture: Picture) -> dict[tuple[int, int], Role]:
    """A later role takes the place of an earlier one."""
    # Where a chain comes to contradict itself, what it said first is shown.
    links = reversed(list(chain(*picture.chains)))
    return {
        **dict.fromkeys(picture.circled, Role.CIRCLED),
        **{(link.cell, link.digit): Role.TRUE if link.holds else Role.FALSE for link in links},
        **dict.fromkeys(picture.struck, Role.STRUCK),
        **({picture.placed: Role.PLACED} if picture.placed else {}),
    }


def _pencilled(
    constraints: Constraints,
    picture: Picture,
    cells: Iterable[int],
    roles: Mapping[tuple[int, int], Role],
) -> Iterator[Pencilled]:
    room, centres = pencil_room(constraints), figure_of(constraints).cells
    for cell in cells:
        for digit in picture.candidates[cell]:
            role = roles.get((cell, digit), Role.PLAIN)
            yield Pencilled(cell, digit, room.place(centres[cell], digit), role)


def _line_labels(constraints: Constraints, picture: Picture) -> tuple[Label, ...]:
    groups = (*picture.houses, *picture.covers, *((cell,) for cell in _involved(picture)))
    spans = [
        [{constraints.cells[cell][axis] for cell in each} for each in groups] for axis in (0, 1)
    ]
    rows, columns = ({min(span) for span in each if len(span) == 1} for each in spans)
    lines, middle = range(constraints.side), -MARGIN / 2
    return (
        *(Label(line + 1, (middle, line + 0.5), line in rows) for line in lines),
        *(Label(line + 1, (line + 0.5, middle), line in columns) for line in lines),
    )


def _box_labels(constraints: Constraints, step: Step) -> Iterator[Label]:
    """The text of a net may name the box of any digit that it places."""
    picture = step.picture
    links = chain(*picture.chains) if step.technique in _NETS else ()
    placing = {link.cell for link in links if link.holds and link.grounds}
    for house in constraints.houses:
        number = "".join(filter(str.isdigit, house.name))
        named = house.cells in picture.houses + picture.covers or placing.intersection(house.cells)
        if named and number and house.shape in (Shape.BOX, Shape.EXTRA):
            # To the right of where a sum or a dot would be.
            row, column = constraints.cells[house.cells[0]]
            yield Label(int(number), (column + 0.82, row), True)
