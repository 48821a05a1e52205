"""Hyper: four more squares of each grid, the windows, are houses."""

from itertools import product

from gridpress.puzzle.rules.rule import Aim, Rule, levels
from gridpress.puzzle.shapes import Cells, Shape, of_grid


class Hyper(Rule):
    name = "hyper"
    aim = Aim(levels("extreme", beginner=(34, 42), easy=(24, 32), medium=(8, 30)), 15, 8)
    depth = 2

    def needs(self, shape: Shape) -> str | None:
        if shape.digits != 9:
            return "grids of 9x9"
        windows = set(self.houses(shape).values())
        overlap = len(set().union(*windows)) < 9 * len(windows)
        return "room for windows that do not overlap" if overlap else None

    def houses(self, shape: Shape) -> dict[str, Cells]:
        return {
            of_grid(f"window {number}", grid): shape.block(top + row, left + column, 3, 3)
            for grid, (top, left) in shape.grids.items()
            for number, (row, column) in enumerate(product((1, 5), (1, 5)), 1)
        }
