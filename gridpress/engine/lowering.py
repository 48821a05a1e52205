"""Turns a puzzle's constraints into the tables that kernels read."""

from collections import Counter

from gridpress.engine.runtime.structs import allocate
from gridpress.engine.tables import MAX_DIGITS, MAX_HOUSES, MAX_HOUSES_OF_CELL, Tables, complete
from gridpress.puzzle.constraints import Constraints, Shape


def tables_of(constraints: Constraints) -> Tables:
    houses = constraints.houses
    most_houses = max(Counter(cell for house in houses for cell in house.cells).values())
    if (
        constraints.digits > MAX_DIGITS
        or len(houses) > MAX_HOUSES
        or most_houses > MAX_HOUSES_OF_CELL
    ):
        raise ValueError(f"the kind {constraints.kind.name} does not fit the engine's tables")
    tables = allocate(Tables)
    tables.digits, tables.cell_count = constraints.digits, len(constraints.cells)
    tables.house_count = len(houses)
    for number, house in enumerate(houses):
        tables.house_cells[number][: len(house.cells)] = house.cells
        tables.shapes[number] = house.shape
    tables.first_of[:] = [sum(h.shape < shape for h in houses) for shape in range(len(Shape) + 1)]
    complete(tables)
    return tables
