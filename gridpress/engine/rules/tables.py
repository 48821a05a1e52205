"""The tables of sums, relations and runs, and what has been tried on the sums of a board."""

from gridpress.engine.limits import CELL_WORDS, MAX_CELLS, MAX_DIGITS
from gridpress.engine.runtime.structs import Row, Rows, array, struct, wide_array

LARGEST_TOTAL = MAX_DIGITS * (MAX_DIGITS + 1) // 2
LONGEST_RUN = MAX_DIGITS + 1
"""An arrow's circle, and a shaft of ones."""
MAX_AREAS = 256
MAX_SUMS = MAX_CELLS + 2 * MAX_AREAS
MAX_SUPPORTS = 16_384
MAX_TIES = 64
MAX_RUNS = 2048
MAX_TECHNIQUES = 64

CAGE, INNIES, OUTIES = range(3)
"""Where a sum comes from."""
LINE, ARROW, SANDWICH = range(3)
"""The sorts of run."""


@struct
class CellSet:
    words: Row = wide_array(CELL_WORDS)


@struct
class Combinations:
    """Every set of digits, in the order of their sizes and then of their totals."""

    first: Rows = array(MAX_DIGITS + 1, LARGEST_TOTAL + 2)
    """Where those of a size and a total begin. They end where those of the next total begin."""
    sets: Row = array(1 << MAX_DIGITS)


@struct
class Sum:
    """Cells that add up to a total."""

    cell_set: CellSet
    total: int
    size: int
    origin: int
    area: int
    """For innies and outies, the area whose rule of 45 gives them."""
    cells: Row = array(LONGEST_RUN)


@struct
class Area:
    """Houses that do not overlap, so that their cells add up to 45 for each."""

    cell_set: CellSet
    total: int
    houses: int
    first_house: int
    """The set of houses counts from this one."""


@struct
class Difference:
    """The first cells, less the others, have a total."""

    cell_set: CellSet
    total: int
    size: int
    added: int
    cells: Row = array(LONGEST_RUN)


@struct
class Sums:
    words: int
    """How many of a `CellSet` are in use: two at least."""
    cage_count: int
    first_wide: int
    count: int
    """The cages come first, then what single houses give, and from `first_wide` on the rest."""
    all: list[Sum] = array(MAX_SUMS, of=Sum)
    cage_of: Row = array(MAX_CELLS)
    caged: CellSet
    area_count: int
    areas: list[Area] = array(MAX_AREAS, of=Area)
    difference_count: int
    differences: list[Difference] = array(MAX_AREAS, of=Difference)


@struct
class Support:
    """What one cell allows its neighbour. Each relation has two, one in each direction."""

    cell: int
    other: int
    tie: int
    beside_digit: int
    between_blanks: int
    """The techniques that use it, when `other` is filled and when it is not."""
    relation: int
    """Its number in `Constraints.relations`."""


@struct
class Relations:
    count: int
    all: list[Support] = array(MAX_SUPPORTS, of=Support)
    ties: list[Rows] = array(MAX_TIES, 2, 256)
    """For each tie, and each low or high byte of one cell's digits, those that the other can hold.

    An even tie is for the first of the two cells, and the next one for the second.
    """


@struct
class Fit:
    """The last digits that were tried in a run's cells, and what was kept of them."""

    is_known: int
    is_possible: int
    digits: Row = array(LONGEST_RUN)
    kept: Row = array(LONGEST_RUN)


@struct
class LoweredRun:
    sort: int
    size: int
    total: int
    """For a sandwich."""
    tie: int
    """For a line, what holds between each cell and the next."""
    cells: Row = array(LONGEST_RUN)
    differs: Row = array(LONGEST_RUN)
    """For an arrow, the earlier positions with which each shares a house."""
    fits: list[Fit] = array(2, of=Fit)
    """One without the pencil marks, and one with them."""


@struct
class Runs:
    count: int
    all: list[LoweredRun] = array(MAX_RUNS, of=LoweredRun)


@struct
class SumWatch:
    """The cells as somebody last saw them, to tell which have changed since."""

    stamp: int
    changed: CellSet
    """Those that are still to be dealt with."""
    cells: Row = array(MAX_CELLS)


@struct
class Memo:
    """What has been tried on the sums of one board, so that it is not tried again."""

    stamp: int
    """Counts how often the board was set up. What was noted under another stamp is void."""
    by_search: list[SumWatch] = array(3, of=SumWatch)
    """For the cages, the other sums, and the differences."""
    by_technique: list[SumWatch] = array(MAX_TECHNIQUES, of=SumWatch)
    fruitless: Rows = wide_array(MAX_TECHNIQUES, MAX_SUMS)
    """For innies and outies, which overlap: `stamp << 8`, plus their candidates when last tried."""
