"""X: both diagonals of each grid are houses."""

from gridpress.puzzle.rules.rule import Aim, Rule, levels
from gridpress.puzzle.shapes import Cells, Shape, of_grid


class Diagonals(Rule):
    name = "x"
    aim = Aim(levels("extreme", beginner=(34, 42), easy=(24, 32), medium=(8, 30)), 15, 8)
    depth = 2

    def houses(self, shape: Shape) -> dict[str, Cells]:
        columns = {"falling": range(shape.digits), "rising": range(shape.digits)[::-1]}
        return {
            of_grid(f"the {way} diagonal", grid): tuple(
                shape.cell_at[top + row, left + column] for row, column in enumerate(columns[way])
            )
            for grid, (top, left) in shape.grids.items()
            for way in columns
        }
