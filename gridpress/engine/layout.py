"""A geometry as look-up tables for kernels.

A slot is a cell's position in a house. Houses are numbered boxes first, then columns, then rows.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from gridpress.engine.language.kernels import kernel
from gridpress.engine.language.structs import Row, Rows, allocate, array, struct
from gridpress.geometry import Geometry, House

MAX_SIZE = 16
MAX_CELLS = MAX_SIZE * MAX_SIZE
MAX_HOUSES = 63  # A set of houses is one number.
MAX_HOUSES_OF_CELL = 5
MAX_PEERS = MAX_HOUSES_OF_CELL * MAX_SIZE
MAX_CROSSINGS = 1024

BOX, COLUMN, ROW = range(3)
"""The shapes of houses, and also the order of the houses of a cell."""


@struct
class Cell:
    house_set: int
    house_count: int
    houses: Row = array(MAX_HOUSES_OF_CELL)
    slot_bits: Row = array(MAX_HOUSES_OF_CELL)
    peer_count: int
    peers: Row = array(MAX_PEERS)


@struct
class Crossing:
    """Two houses that share several cells, and the slots that each has outside the other."""

    house: int
    other: int
    only_in_house: int
    only_in_other: int


@struct
class Layout:
    house_cells: Rows = array(MAX_HOUSES + 1, MAX_SIZE)
    size: int
    cell_count: int
    house_count: int
    crossing_count: int
    box_crossing_count: int
    """The crossings whose first house is a box come first."""
    crossings: list[Crossing] = array(MAX_CROSSINGS, of=Crossing)
    cells: list[Cell] = array(MAX_CELLS, of=Cell)


@kernel
def shared_houses(layout: Layout, cell: int, other: int) -> int:
    return layout.cells[cell].house_set & layout.cells[other].house_set


@kernel
def sees(layout: Layout, cell: int, other: int) -> bool:
    return cell != other and shared_houses(layout, cell, other) != 0


@kernel
def slot_bit(layout: Layout, cell: int, house: int) -> int:
    """The cell's slot in the house, as a set; empty if the cell lies outside."""
    entry = layout.cells[cell]
    for index in range(entry.house_count):
        if entry.houses[index] == house:
            return entry.slot_bits[index]
    return 0


@lru_cache(maxsize=16)
def layout_of(geometry: Geometry) -> Layout:
    layout, houses = allocate(Layout), geometry.houses
    layout.size, layout.cell_count = geometry.size, geometry.cell_count
    layout.house_count = len(houses)
    for number, house in enumerate(houses):
        layout.house_cells[number][: len(house)] = house
    for cell in range(geometry.cell_count):
        _describe_cell(layout.cells[cell], cell, houses)
    _list_crossings(layout, houses)
    return layout


def _describe_cell(entry: Cell, cell: int, houses: Sequence[House]) -> None:
    own = [number for number, house in enumerate(houses) if cell in house]
    peers = sorted({peer for number in own for peer in houses[number]} - {cell})
    entry.house_set = sum(1 << number for number in own)
    entry.house_count, entry.peer_count = len(own), len(peers)
    entry.houses[: len(own)] = own
    entry.slot_bits[: len(own)] = [1 << houses[number].index(cell) for number in own]
    entry.peers[: len(peers)] = peers


def _list_crossings(layout: Layout, houses: Sequence[House]) -> None:
    def outside(house: House, shared: set[int]) -> int:
        return sum(1 << slot for slot, cell in enumerate(house) if cell not in shared)

    def shapes(pair: tuple[int, ...]) -> list[int]:
        return [house // layout.size for house in pair]

    for house, other in sorted(permutations(range(len(houses)), 2), key=shapes):
        shared = set(houses[house]) & set(houses[other])
        if len(shared) > 1:
            crossing = layout.crossings[layout.crossing_count]
            crossing.house, crossing.only_in_house = house, outside(houses[house], shared)
            crossing.other, crossing.only_in_other = other, outside(houses[other], shared)
            layout.crossing_count += 1
            layout.box_crossing_count += house < layout.size
