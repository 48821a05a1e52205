"""The tables of sums and of relations. Both are for a single 9x9 grid.

A set of its cells is two numbers: `low` for the first 64 cells, and `high` for the rest.
"""

from gridpress.engine.runtime.structs import Row, Rows, array, struct, wide_array

LARGEST_TOTAL = 45
LARGEST_SUM = 10
"""In cells. Larger innies and outies are of no use before the puzzle is as good as solved."""
MAX_AREAS = 128
MAX_SUMS = 81 + 2 * MAX_AREAS
MAX_COMBINATIONS = 12
MAX_RELATIONS = 2 * 144
MAX_FORMS = 8
MAX_TECHNIQUES = 64

CAGE, INNIES, OUTIES = range(3)
"""Where a sum comes from."""


@struct
class Sum:
    """Cells that add up to a total."""

    low: int
    high: int
    total: int
    size: int
    origin: int
    houses: int
    """For innies and outies, the houses whose rule of 45 gives them."""
    cells: Row = array(LARGEST_SUM)


@struct
class Area:
    """Houses that do not overlap, so that their cells add up to 45 for each."""

    low: int
    high: int
    houses: int


@struct
class Sums:
    cage_count: int
    first_wide: int
    count: int
    """The cages come first, then what single houses give, and from `first_wide` on the rest."""
    all: list[Sum] = array(MAX_SUMS, of=Sum)
    cage_of: Row = array(81)
    caged_low: int
    caged_high: int
    area_count: int
    areas: list[Area] = array(MAX_AREAS, of=Area)
    combinations: list[Rows] = array(10, LARGEST_TOTAL + 1, MAX_COMBINATIONS + 1)
    """By number of digits and total: how many sets of digits there are, and then the sets."""


@struct
class Relation:
    """What one cell allows its neighbour. Each mark has two, one in each direction."""

    cell: int
    other: int
    form: int
    is_missing_dot: int
    mark: int
    """Its number in `Constraints.relations`."""


@struct
class Relations:
    count: int
    all: list[Relation] = array(MAX_RELATIONS, of=Relation)
    supports: Rows = array(MAX_FORMS, 512)
    """For each form, and each set of digits in `other`, the digits that `cell` can hold."""


@struct
class SumWatch:
    """The cells as somebody last saw them, to tell which have changed since."""

    stamp: int
    cells: Row = array(96)
    low: int
    high: int
    """The set of changed cells that are still to be dealt with."""


@struct
class Memo:
    """What has been tried on the sums of one board, so that it is not tried again."""

    stamp: int
    """Counts how often the board was set up. What was noted under another stamp is void."""
    by_search: list[SumWatch] = array(2, of=SumWatch)
    """One for the cages, and one for the other sums."""
    by_technique: list[SumWatch] = array(MAX_TECHNIQUES, of=SumWatch)
    fruitless: Rows = wide_array(MAX_TECHNIQUES, MAX_SUMS)
    """For innies and outies, which overlap: `stamp << 8`, plus their candidates when last tried."""
