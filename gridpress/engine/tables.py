"""A puzzle's constraints as look-up tables for kernels.

A slot is a cell's position in a house. Houses are numbered as in `Constraints.houses`.
"""

from gridpress.engine.limits import (
    CELL_WORDS,
    MAX_CELLS,
    MAX_CROSSINGS,
    MAX_DIGITS,
    MAX_GRIDS,
    MAX_HOUSES,
    MAX_HOUSES_OF_CELL,
    MAX_PEERS,
)
from gridpress.engine.rules.tables import Combinations, Relations, Runs, Sums
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied, only, store_at
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct, wide_array

NO_HOUSE = NO_CAGE = -1

BOX, COLUMN, ROW, EXTRA = range(4)
"""The values of `HouseType`, and also the order of the houses of a cell."""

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
    apart_set: Row = wide_array(CELL_WORDS)
    """The peers that it has whatever the houses, as by a knight's move."""
    mate_count: int
    mates: Row = array(MAX_DIGITS)
    """The peers that share only a cage with it."""
    own_slots: Row = array(MAX_HOUSES + 1)
    """For each house of the grid, the cell's slot in it as a set; empty if it lies outside."""
    seen_slots: Row = array(MAX_HOUSES + 1)
    """For each house of the grid, the slots of this cell and of its peers, but for its mates."""
    seen_count: int
    seen_houses: Row = array(MAX_HOUSES)
    """The houses that have such slots."""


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
    house_cell_sets: Row = wide_array(MAX_HOUSES + 1)
    """The same as sets. Whole only on a grid of at most 64 cells."""
    types: Row = array(MAX_HOUSES + 1)
    first_of: Row = array(EXTRA + 2)
    """For each type, and for the end, the number of its first house."""
    digits: int
    cell_count: int
    house_count: int
    grid_count: int
    lines: list[Rows] = array(MAX_GRIDS, ROW + 1, MAX_DIGITS)
    """For each grid, the numbers of its columns and of its rows. Two grids may share some."""
    crossing_count: int
    box_crossing_count: int
    """The crossings whose first house is a box come first."""
    crossings: list[Crossing] = array(MAX_CROSSINGS, of=Crossing)
    cells: list[Cell] = array(MAX_CELLS, of=Cell)
    narrower_count: int
    narrowers: Row = wide_array(4)
    """The addresses of the entries that apply relations, sums, runs and differences."""
    sums: Sums
    relations: Relations
    runs: Runs
    combinations: Combinations


@kernel
def shared_houses(tables: Tables, cell: int, other: int) -> int:
    return tables.cells[cell].house_set & tables.cells[other].house_set


@inline
def sees(tables: Tables, cell: int, other: int) -> bool:
    return tables.cells[cell].peer_set[other >> 6] >> (other & 63) & 1 != 0


@inline
def slot_bit(tables: Tables, cell: int, house: int) -> int:
    """The cell's slot in the house, as a set; empty if the cell lies outside."""
    return tables.cells[cell].own_slots[house]


@kernel
def _list_houses(tables: Tables) -> None:
    """Give each cell its houses, and the peers that it has in them."""
    for cell in range(tables.cell_count):
        about = tables.cells[cell]
        about.house_set = about.house_count = about.mate_count = 0
        for word in range(CELL_WORDS):
            about.peer_set[word] = about.apart_set[word]
        for start in range(0, tables.house_count, WIDTH):
            store_at(about.own_slots, start, only(0, 0))
    for house in range(tables.house_count):
        tables.house_cell_sets[house] = 0
        for slot in range(tables.digits):
            cell = tables.house_cells[house][slot]
            tables.house_cell_sets[house] |= (cell < 64) << (cell & 63)
            about = tables.cells[cell]
            about.houses[about.house_count], about.slot_bits[about.house_count] = house, 1 << slot
            about.house_count += 1
            about.house_set |= (house < 64) << (house & 63)
            about.own_slots[house] = 1 << slot
            for other in range(tables.digits):
                peer = tables.house_cells[house][other]
                about.peer_set[peer >> 6] |= (other != slot) << (peer & 63)


@inline
def _list_peers(about: Cell) -> None:
    length = 0
    for word in range(CELL_WORDS):
        for bit in bits(about.peer_set[word]):
            about.peers[length] = 64 * word + bit
            length += 1
    about.peer_count = length


@inline
def _list_seen(tables: Tables, about: Cell) -> None:
    about.seen_count = 0
    for start in range(0, tables.house_count, WIDTH):
        seen = load_from(about.own_slots, start)
        for index in range(about.peer_count):
            seen |= load_from(tables.cells[about.peers[index]].own_slots, start)
        store_at(about.seen_slots, start, seen)
        for offset in bits(occupied(seen)):
            about.seen_houses[about.seen_count] = start + offset
            about.seen_count += 1


@kernel
def replace_mates(tables: Tables) -> None:
    """Make peers of the cells of each cage, in place of those of the cages before."""
    for cell in range(tables.cell_count):
        about, cage = tables.cells[cell], tables.sums.cage_of[cell]
        had_mates = about.mate_count
        for index in range(had_mates):
            about.peer_set[about.mates[index] >> 6] ^= 1 << (about.mates[index] & 63)
        about.mate_count = 0
        for index in range(0 if cage == NO_CAGE else tables.sums.all[cage].size):
            mate = tables.sums.all[cage].cells[index]
            if mate != cell and not sees(tables, cell, mate):
                about.peer_set[mate >> 6] |= 1 << (mate & 63)
                about.mates[about.mate_count] = mate
                about.mate_count += 1
        if had_mates or about.mate_count:
            _list_peers(about)


@kernel
def _slots_inside(tables: Tables, house: int, other: int) -> int:
    slots = 0
    for slot in range(tables.digits):
        slots |= slot_bit(tables, tables.house_cells[other][slot], house)
    return slots


@kernel
def _list_crossings(tables: Tables, sort: int, other_sort: int) -> None:
    first_of, every_slot, shared = tables.first_of, (1 << tables.digits) - 1, _new_house_table()
    for house in range(first_of[sort], first_of[sort + 1]):
        for other in range(tables.house_count):
            shared[other] = 0
        for slot in range(tables.digits):
            about = tables.cells[tables.house_cells[house][slot]]
            for index in range(about.house_count):
                shared[about.houses[index]] |= 1 << slot
        for other in range(first_of[other_sort], first_of[other_sort + 1]):
            if 1 < count(shared[other]) < tables.digits:
                crossing = tables.crossings[tables.crossing_count]
                crossing.house, crossing.only_in_house = house, every_slot ^ shared[other]
                crossing.other = other
                crossing.only_in_other = every_slot ^ _slots_inside(tables, other, house)
                tables.crossing_count += 1


@kernel
def derive_tables(tables: Tables) -> None:
    """Work out everything else from the cells of the houses."""
    _list_houses(tables)
    for cell in range(tables.cell_count):
        _list_peers(tables.cells[cell])
        _list_seen(tables, tables.cells[cell])
    tables.crossing_count = 0
    for sort in range(EXTRA + 1):
        for other_sort in range(EXTRA + 1):
            _list_crossings(tables, sort, other_sort)
        if sort == BOX:
            tables.box_crossing_count = tables.crossing_count


@entry
def complete(tables: Tables) -> None:
    derive_tables(tables)
