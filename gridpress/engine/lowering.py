"""Writes a puzzle's houses and conditions into the tables that kernels read.

It knows the forms of `puzzle/rules/conditions.py`, and no rule by name. A kind loads, and so
compiles, only the kernels of the forms that it has.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import accumulate, chain, combinations, product

from gridpress.engine.grade.editing import Editor
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES, MAX_HOUSES_OF_CELL
from gridpress.engine.rules import differences, relations, runs, sums
from gridpress.engine.rules.tables import (
    ARROW,
    LARGEST_TOTAL,
    LINE,
    LONGEST_RUN,
    SANDWICH,
    Combinations,
)
from gridpress.engine.tables import Tables, complete
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.difficulty import editorial_rules
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.shapes import HouseType

_SORTS = {Form.LINE: LINE, Form.ARROW: ARROW, Form.SANDWICH: SANDWICH}
_NARROWERS = {Form.PAIR: relations.narrow, Form.CAGE: sums.narrow} | dict.fromkeys(
    _SORTS, runs.narrow
)
"""In the order in which a search applies them, from the quickest."""


def lower(constraints: Constraints, tables: Tables) -> None:
    """The tables must be new, or have held a puzzle of the same kind."""
    kind, is_new = constraints.kind, not tables.house_count
    forms = {meaning.form for meaning in kind.meanings}
    if is_new:
        _lower_kind(constraints, forms, tables)
    if is_new or kind.has_regions:
        _lower_houses(constraints, tables)
    if Form.CELL in forms:
        _lower_cells(constraints, tables)
    if Form.PAIR in forms:
        _lower_relations(constraints, tables)
    if Form.CAGE in forms:
        _lower_cages(constraints, tables)
    if not forms.isdisjoint(_SORTS):
        _lower_runs(constraints, tables)


def _set_of(numbers: Iterable[int], first: int = 0) -> int:
    return sum(1 << number - first for number in numbers)


def _put(words: list[int], cells: Iterable[int]) -> None:
    """Write a set of cells."""
    members = _set_of(cells)
    words[:] = [members >> 64 * word for word in range(len(words))]


def _lower_kind(constraints: Constraints, forms: set[Form], tables: Tables) -> None:
    """What all puzzles of the kind share."""
    kind, houses = constraints.kind, constraints.houses
    most_houses = max(Counter(cell for house in houses for cell in house.cells).values())
    needs = (kind.digits, kind.cell_count, len(houses), most_houses)
    if any(map(int.__gt__, needs, (MAX_DIGITS, MAX_CELLS, MAX_HOUSES, MAX_HOUSES_OF_CELL))):
        raise ValueError(f"the kind {kind.name} does not fit the engine's tables")
    tables.digits, tables.cell_count, tables.house_count = needs[:3]
    tables.types[: len(houses)] = [house.type for house in houses]
    tables.first_of[:] = [sum(x.type < sort for x in houses) for sort in range(len(HouseType) + 1)]
    _lower_grids(kind, tables)
    apart: list[set[int]] = [set() for _ in kind.cells]
    for one, other in (each.cells for each in constraints.conditions_of(Form.APART)):
        apart[one].add(other)
        apart[other].add(one)
    for about, others in zip(tables.cells, apart, strict=False):
        about.allowed = (1 << kind.digits) - 1
        _put(about.apart_set, others)
    for meaning, tie in _ties(kind).items():
        _lower_tie(meaning, tie, tables)
    if forms & {Form.CAGE, Form.SANDWICH}:
        _lower_combinations(kind.digits, tables.combinations)
    needed = dict.fromkeys(entry for form, entry in _NARROWERS.items() if form in forms)
    tables.narrower_count = len(needed)
    tables.narrowers[: len(needed)] = [entry.load() for entry in needed]


def _lower_grids(kind: Kind, tables: Tables) -> None:
    numbers = {house.cells: number for number, house in enumerate(kind.plain_houses)}
    tables.grid_count, size = len(kind.grids), kind.digits
    for lines, (top, left) in zip(tables.lines, kind.grids.values(), strict=False):
        for index in range(size):
            lines[HouseType.COLUMN][index] = numbers[kind.block(top, left + index, size, 1)]
            lines[HouseType.ROW][index] = numbers[kind.block(top + index, left, 1, size)]


def _lower_houses(constraints: Constraints, tables: Tables) -> None:
    for cells, house in zip(tables.house_cells, constraints.houses, strict=False):
        cells[: len(house.cells)] = house.cells
    complete(tables)
    if constraints.kind.has_cages:
        _lower_areas(constraints, tables)


def _lower_cells(constraints: Constraints, tables: Tables) -> None:
    digits = range(1, constraints.digits + 1)
    allowed = [_set_of(digits, 1)] * tables.cell_count
    for (cell,), meaning, _ in constraints.conditions_of(Form.CELL):
        allowed[cell] &= _passing(meaning, digits)
    for about, own in zip(tables.cells, allowed, strict=False):
        about.allowed = own


@cache
def _passing(meaning: Meaning, digits: range) -> int:
    return _set_of(filter(meaning.test, digits), 1)


@cache
def _ties(kind: Kind) -> dict[Meaning, int]:
    """The number of each test between two cells. The one after it is the test turned round."""
    tied = (meaning for meaning in kind.meanings if meaning.form in (Form.PAIR, Form.LINE))
    return {meaning: 2 * number for number, meaning in enumerate(tied)}


def _lower_tie(meaning: Meaning, tie: int, tables: Tables) -> None:
    digits = range(1, tables.digits + 1)
    for way, halves in zip((1, -1), tables.relations.ties[tie : tie + 2], strict=True):
        for half, others in zip(halves, (digits[:8], digits[8:]), strict=True):
            supports = [0]
            for other in others:
                # Neighbours differ, whatever else holds between them.
                fitting = (x for x in digits if x != other and meaning.test(*(x, other)[::way]))
                more = _set_of(fitting, 1)
                supports += [known | more for known in supports]
            half[: len(supports)] = supports


def _lower_relations(constraints: Constraints, tables: Tables) -> None:
    ties, supports = _ties(constraints.kind), []
    for number, ((one, other), meaning, _) in enumerate(constraints.relations):
        tie, rest = ties[meaning], (*meaning.techniques, number)
        supports += [(one, other, tie, *rest), (other, one, tie + 1, *rest)]
    tables.relations.count = len(supports)
    tables.relations.all[: len(supports)] = supports  # type: ignore[assignment]


def _lower_runs(constraints: Constraints, tables: Tables) -> None:
    tables.runs.count = len(constraints.runs)
    for run, (cells, meaning, total) in zip(tables.runs.all, constraints.runs, strict=False):
        run.sort, run.size, run.total = _SORTS[meaning.form], len(cells), total
        run.tie = _ties(constraints.kind).get(meaning, 0)
        run.cells[: len(cells)] = cells
        run.fits[0].is_known = run.fits[1].is_known = False
        if run.sort == ARROW:
            houses = [{*x.houses[: x.house_count]} for x in map(tables.cells.__getitem__, cells)]
            for index, own in enumerate(houses):
                run.differs[index] = _set_of(x for x in range(index) if own & houses[x])


def _lower_cages(constraints: Constraints, tables: Tables) -> None:
    tables.sums.cage_count = len(constraints.cages)
    for lowered, cage in zip(tables.sums.all, constraints.cages, strict=False):
        lowered.total, lowered.size = cage.sum, len(cage.cells)
        lowered.cells[: len(cage.cells)] = cage.cells
    sums.complete_sums(tables)


def _lower_combinations(digits: int, lowered: Combinations) -> None:
    groups: dict[tuple[int, int], list[int]] = {}
    for size in range(digits + 1):
        for each in combinations(range(1, digits + 1), size):
            groups.setdefault((size, sum(each)), []).append(_set_of(each, 1))
    end = 0
    for size in range(digits + 1):
        by_total = [groups.get((size, total), []) for total in range(LARGEST_TOTAL + 1)]
        lowered.first[size][:] = starts = [*accumulate(map(len, by_total), initial=end)]
        lowered.sets[end : starts[-1]], end = [*chain(*by_total)], starts[-1]


def _lower_areas(constraints: Constraints, tables: Tables) -> None:
    """For the rule of 45."""
    houses, areas = constraints.houses, [*_areas(constraints)]
    tables.sums.area_count = len(areas)
    for area, numbers in zip(tables.sums.areas, areas, strict=False):
        _put(area.cell_set.words, chain(*(houses[number].cells for number in numbers)))
        area.first_house, area.houses = numbers[0], _set_of(numbers, numbers[0])
        area.total = len(numbers) * constraints.kind.house_total


@contextmanager
def with_differences(constraints: Constraints, tables: Tables) -> Iterator[None]:
    """Meanwhile, a search also applies the differences of the cages, if there are any."""
    sums, before = tables.sums, tables.narrower_count
    cages = [({*cage.cells}, cage.sum) for cage in constraints.cages]
    sums.difference_count = 0
    for numbers in _areas(constraints) if cages else ():
        area = {cell for number in numbers for cell in constraints.houses[number].cells}
        taken = [(cells, total) for cells, total in cages if 2 * len(cells & area) > len(cells)]
        covered = {cell for cells, _ in taken for cell in cells}
        innies, outies = sorted(area - covered), sorted(covered - area)
        if innies and outies and len(cells := innies + outies) <= LONGEST_RUN:
            new = sums.differences[sums.difference_count]
            new.total = len(numbers) * constraints.kind.house_total - sum(x for _, x in taken)
            new.size, new.added, new.cells[: len(cells)] = len(cells), len(innies), cells
            _put(new.cell_set.words, cells)
            sums.difference_count += 1
    try:
        if sums.difference_count:
            tables.narrowers[before], tables.narrower_count = differences.narrow.load(), before + 1
        yield
    finally:
        tables.narrower_count = before


def _areas(constraints: Constraints) -> Iterator[tuple[int, ...]]:
    """Each house; then, on a single grid, two to four neighbouring lines or boxes."""
    kind = constraints.kind
    yield from ((house,) for house in range(len(constraints.houses)))
    size, across = kind.digits, kind.box_height
    boxes = range(0 if kind.has_regions else size)
    beside = [box for box in boxes if (box + 1) % across]
    squares = [(x, x + 1, x + across, x + across + 1) for x in beside if x + across < size]
    for count in (2, 3, 4) if len(kind.grids) == 1 else ():
        for lines, first in product((size, 2 * size), range(size + 1 - count)):
            yield tuple(range(lines + first, lines + first + count))
        if count == 2:
            yield from ((box, box + 1) for box in beside)
            yield from ((box, box + across) for box in boxes[:-across])
        else:
            yield from (part for square in squares for part in combinations(square, count))


def brief(editor: Editor, kind: Kind) -> None:
    """Give it the kind's editorial rules."""
    for name, value in editorial_rules(kind)._asdict().items():
        setattr(editor, name, value)
