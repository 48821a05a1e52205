"""Turns a puzzle's constraints into the tables that kernels read.

Each named rule becomes one of a few: a cage is a sum and peers, a sign or a dot is a relation, and
odd or even is a cell's allowed digits.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations, product

from gridpress.engine.grade.editing import Editor
from gridpress.engine.rules import relations, sums
from gridpress.engine.rules.tables import LARGEST_TOTAL, Relations, Sums
from gridpress.engine.runtime.structs import allocate
from gridpress.engine.tables import (
    MAX_CELLS,
    MAX_DIGITS,
    MAX_HOUSES,
    MAX_HOUSES_OF_CELL,
    Tables,
    complete,
)
from gridpress.puzzle.cages import combinations_of
from gridpress.puzzle.constraints import Constraints, Shape, constraints_of
from gridpress.puzzle.difficulty import editorial_rules
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.marks import BETWEEN_CELLS, NO_DOT, ON_A_CELL

_FORMS = {form: number for number, form in enumerate(product(BETWEEN_CELLS, (1, -1)))}
"""Each relation, from its first cell and from its second."""


def lower(constraints: Constraints, tables: Tables) -> None:
    """The tables must be new, or have held a puzzle of the same kind."""
    if constraints.kind.has_regions or not tables.house_count:
        _lower_houses(constraints, tables)
    if constraints.kind.brings == "cages":
        _lower_cages(constraints, tables)
    elif constraints.kind.brings == "marks":
        _lower_marks(constraints, tables)


def _set_of(numbers: Iterable[int], first: int = 0) -> int:
    return sum(1 << number - first for number in numbers)


def _lower_houses(constraints: Constraints, tables: Tables) -> None:
    houses, cell_count = constraints.houses, len(constraints.cells)
    most_houses = max(Counter(cell for house in houses for cell in house.cells).values())
    needs = (constraints.digits, cell_count, len(houses), most_houses)
    if any(map(int.__gt__, needs, (MAX_DIGITS, MAX_CELLS, MAX_HOUSES, MAX_HOUSES_OF_CELL))):
        raise ValueError(f"the kind {constraints.kind.name} does not fit the engine's tables")
    if not tables.house_count:
        for cell in range(cell_count):
            tables.cells[cell].allowed = (1 << constraints.digits) - 1
    tables.digits, tables.cell_count, tables.house_count = needs[:3]
    for number, house in enumerate(houses):
        tables.house_cells[number][: len(house.cells)] = house.cells
        tables.shapes[number] = house.shape
    tables.first_of[:] = [sum(h.shape < shape for h in houses) for shape in range(len(Shape) + 1)]
    complete(tables)


def _lower_cages(constraints: Constraints, tables: Tables) -> None:
    if not tables.narrower:
        tables.sums, tables.narrower = _arithmetic(), sums.narrow.load()
    tables.sums.cage_count = len(constraints.cages)
    for lowered, cage in zip(tables.sums.all, constraints.cages, strict=False):
        lowered.total, lowered.size = cage.sum, len(cage.cells)
        lowered.cells[: len(cage.cells)] = cage.cells
    sums.complete_sums(tables)


@cache
def _arithmetic() -> Sums:
    """What all killers share: the combinations, and the areas for the rule of 45."""
    shared, houses = allocate(Sums), constraints_of("classic").houses
    for size, total in product(range(1, 10), range(LARGEST_TOTAL + 1)):
        sets = [_set_of(digits, 1) for digits in combinations_of(size, total)]
        shared.combinations[size][total][: len(sets) + 1] = [len(sets), *sets]
    for area, numbers in zip(shared.areas, _areas(), strict=False):
        cells = _set_of(chain(*(houses[number].cells for number in numbers)))
        area.high, area.low = divmod(cells, 1 << 64)
        area.houses = _set_of(numbers)
        shared.area_count += 1
    return shared


def _areas() -> Iterator[tuple[int, ...]]:
    """Each house; then two to four neighbouring lines, and two to four neighbouring boxes."""
    yield from ((house,) for house in range(27))
    squares = [(box, box + 1, box + 3, box + 4) for box in (0, 1, 3, 4)]
    for count in (2, 3, 4):
        for first in (*range(9, 19 - count), *range(18, 28 - count)):
            yield tuple(range(first, first + count))
        if count == 2:
            yield from ((box, box + 1) for box in range(9) if box % 3 < 2)
            yield from ((box, box + 3) for box in range(6))
        else:
            yield from (part for square in squares for part in combinations(square, count))


def _lower_marks(constraints: Constraints, tables: Tables) -> None:
    if not constraints.relations:
        digits = range(1, constraints.digits + 1)
        allowed = {name: _set_of(filter(rule, digits), 1) for name, rule in ON_A_CELL.items()}
        marked = {cell: allowed[name] for (cell,), name in constraints.marks}
        for cell in range(tables.cell_count):
            tables.cells[cell].allowed = marked.get(cell, _set_of(digits, 1))
    elif not tables.narrower:
        tables.relations, tables.narrower = _supports(), relations.narrow.load()
    tables.relations.count = 2 * len(constraints.relations)
    both_ways = product(enumerate(constraints.relations), (1, -1))
    for lowered, ((number, (cells, name)), way) in zip(
        tables.relations.all, both_ways, strict=False
    ):
        lowered.cell, lowered.other = cells[::way]
        lowered.form, lowered.is_missing_dot, lowered.mark = (
            _FORMS[name, way],
            name == NO_DOT,
            number,
        )


@cache
def _supports() -> Relations:
    shared, digits = allocate(Relations), range(1, 10)
    for (name, way), form in _FORMS.items():
        supports = [0]
        for other in digits:
            goes_with = (
                d for d in digits if d != other and BETWEEN_CELLS[name](*(d, other)[::way])
            )
            more = _set_of(goes_with, 1)
            supports += [known | more for known in supports]
        shared.supports[form][:] = supports
    return shared


def brief(editor: Editor, kind: Kind) -> None:
    """Give it the kind's editorial rules."""
    for name, value in editorial_rules(kind)._asdict().items():
        setattr(editor, name, value)
