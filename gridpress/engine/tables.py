"""A puzzle's constraints as look-up tables for kernels.

A slot is a cell's position in a house. Houses are numbered as in `Constraints.houses`.
"""

from gridpress.engine.rules.tables import Relations, Sum, Sums
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct, wide_array

MAX_DIGITS = 16
MAX_CELLS = 384
CELL_WORDS = MAX_CELLS // 64  # A set of cells is so many numbers.
MAX_HOUSES = 143
MAX_HOUSES_OF_CELL = 5
MAX_PEERS = MAX_HOUSES_OF_CELL * MAX_DIGITS
MAX_CROSSINGS = 1024
NO_HOUSE = -1

BOX, COLUMN, ROW, EXTRA = range(4)
"""The values of `Shape`, and also the order of the houses of a cell."""

_new_house_table = local(array(MAX_HOUSES))


@struct
class Cell:
    house_set: int
    """Whole only on a single grid, which has under 64 houses. The uniqueness techniques read it."""
    allowed: int
    """The digits that the cell may hold at all."""
    house_count: int
    houses: Row = array(MAX_HOUSES_OF_CELL)
    slot_bits: Row = array(MAX_HOUSES_OF_CELL)
    peer_count: int
    peers: Row = array(MAX_PEERS)
    """The cells that cannot hold the same digit, in reading order."""
    peer_set: Row = wide_array(CELL_WORDS)
    mate_count: int
    mates: Row = array(MAX_DIGITS)
    """The peers that share only a cage with it."""


@struct
class Crossing:
    """Two houses that share several cells, and the slots that each has outside the other."""

    house: int
    other: int
    only_in_house: int
    only_in_other: int


@struct
class Tables:
    house_cells: Rows = array(MAX_HOUSES + 1, MAX_DIGITS)
    shapes: Row = array(MAX_HOUSES + 1)
    first_of: Row = array(EXTRA + 2)
    """For each shape, and for the end, the number of its first house."""
    digits: int
    cell_count: int
    house_count: int
    crossing_count: int
    box_crossing_count: int
    """The crossings whose first house is a box come first."""
    crossings: list[Crossing] = array(MAX_CROSSINGS, of=Crossing)
    cells: list[Cell] = array(MAX_CELLS, of=Cell)
    narrower: int
    """The address of the entry that applies the sums or the relations in a search, or 0."""
    sums: Sums
    relations: Relations


@kernel
def shared_houses(tables: Tables, cell: int, other: int) -> int:
    return tables.cells[cell].house_set & tables.cells[other].house_set


@kernel
def sees(tables: Tables, cell: int, other: int) -> bool:
    return tables.cells[cell].peer_set[other >> 6] >> (other & 63) & 1 != 0


@kernel
def slot_bit(tables: Tables, cell: int, house: int) -> int:
    """The cell's slot in the house, as a set; empty if the cell lies outside."""
    about = tables.cells[cell]
    for index in range(about.house_count):
        if about.houses[index] == house:
            return about.slot_bits[index]
    return 0


@kernel
def _add_mates(tables: Tables, cage: Sum) -> None:
    for index in range(cage.size):
        cell = cage.cells[index]
        about = tables.cells[cell]
        for other in range(cage.size):
            mate = cage.cells[other]
            if mate != cell and not sees(tables, cell, mate):
                about.peer_set[mate >> 6] |= 1 << (mate & 63)
                about.mates[about.mate_count] = mate
                about.mate_count += 1


@kernel
def describe_cells(tables: Tables) -> None:
    """List the houses and the peers of each cell."""
    for cell in range(tables.cell_count):
        tables.cells[cell].house_set = tables.cells[cell].house_count = 0
        for word in range(CELL_WORDS):
            tables.cells[cell].peer_set[word] = 0
    for house in range(tables.house_count):
        for slot in range(tables.digits):
            about = tables.cells[tables.house_cells[house][slot]]
            about.houses[about.house_count], about.slot_bits[about.house_count] = house, 1 << slot
            about.house_count += 1
            about.house_set |= (house < 64) << (house & 63)
            for other in range(tables.digits):
                peer = tables.house_cells[house][other]
                about.peer_set[peer >> 6] |= (other != slot) << (peer & 63)
    for cell in range(tables.cell_count):
        tables.cells[cell].mate_count = 0
    for cage in range(tables.sums.cage_count):
        _add_mates(tables, tables.sums.all[cage])
    for cell in range(tables.cell_count):
        about = tables.cells[cell]
        about.peer_count = 0
        for word in range(CELL_WORDS):
            for bit in bits(about.peer_set[word]):
                about.peers[about.peer_count] = 64 * word + bit
                about.peer_count += 1


@kernel
def _slots_inside(tables: Tables, house: int, other: int) -> int:
    slots = 0
    for slot in range(tables.digits):
        slots |= slot_bit(tables, tables.house_cells[other][slot], house)
    return slots


@kernel
def _list_crossings(tables: Tables, shape: int, other_shape: int) -> None:
    first_of, every_slot, shared = tables.first_of, (1 << tables.digits) - 1, _new_house_table()
    for house in range(first_of[shape], first_of[shape + 1]):
        for other in range(tables.house_count):
            shared[other] = 0
        for slot in range(tables.digits):
            about = tables.cells[tables.house_cells[house][slot]]
            for index in range(about.house_count):
                shared[about.houses[index]] |= 1 << slot
        for other in range(first_of[other_shape], first_of[other_shape + 1]):
            if 1 < count(shared[other]) < tables.digits:
                crossing = tables.crossings[tables.crossing_count]
                crossing.house, crossing.only_in_house = house, every_slot ^ shared[other]
                crossing.other = other
                crossing.only_in_other = every_slot ^ _slots_inside(tables, other, house)
                tables.crossing_count += 1


@kernel
def derive_tables(tables: Tables) -> None:
    """Work out everything else from the cells of the houses."""
    describe_cells(tables)
    tables.crossing_count = 0
    for shape in range(EXTRA + 1):
        for other_shape in range(EXTRA + 1):
            _list_crossings(tables, shape, other_shape)
        if shape == BOX:
            tables.box_crossing_count = tables.crossing_count


@entry
def complete(tables: Tables) -> None:
    derive_tables(tables)
