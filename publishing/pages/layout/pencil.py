"""Where candidates stand in a cell, on paper and on the screen. A cell is one unit wide."""

import math
from typing import NamedTuple

from gridpress.puzzle.constraints import Constraints
from publishing.pages.layout.figure import Point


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
    margin = 0.12 if constraints.marks else 0.04
    return PencilRoom(margin, margin, 1 - 2 * margin, 1 - 2 * margin, *rows)
