"""Random regions for a jigsaw: neighbouring regions trade cells, one for one, many times over.

A shape is held as `Lanes`: one lane for each row of the grid, with a bit for each column.
"""

from gridpress.engine.limits import MAX_DIGITS
from gridpress.engine.random import Random, below, pick
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, Lanes, load_from, occupied, only, store_at
from gridpress.engine.runtime.structs import Row, array, local
from gridpress.engine.tables import Tables, derive_tables

_TRIES_PER_CELL = 8

# A shape is stored from index 1, between two zeros, so that loading it from 0 or 2 moves it a row.
_new_shape = local(array(WIDTH + 2))
_new_shapes = local(array(MAX_DIGITS, WIDTH + 2))


@inline
def _grown(cells: Lanes, room: Row) -> Lanes:
    """The cells and their neighbours."""
    store_at(room, 1, cells)
    return cells | cells << 1 | cells >> 1 | load_from(room, 0) | load_from(room, 2)


@inline
def _one_of(random: Random, cells: Lanes, room: Row) -> Lanes:
    store_at(room, 1, cells)
    row = pick(random, occupied(cells))
    return only(1 << row, 1 << pick(random, room[row + 1]))


@kernel
def _is_shapely(shape: Lanes, room: Row) -> bool:
    """Connected, and with a square of four cells somewhere, so that it is no mere snake."""
    store_at(room, 1, shape & shape >> 1)
    squares = load_from(room, 1) & load_from(room, 2)
    if not occupied(squares):
        return False
    row = lowest(occupied(squares))
    store_at(room, 1, squares)
    reached = only(1 << row, room[row + 1] & -room[row + 1])
    while True:
        grown = _grown(reached, room) & shape
        if not occupied(grown ^ reached):
            return not occupied(reached ^ shape)
        reached = grown


@kernel
def _trade(random: Random, first: Row, second: Row, room: Row) -> None:
    one, other = load_from(first, 1), load_from(second, 1)
    near_other, near_one = one & _grown(other, room), other & _grown(one, room)
    if occupied(near_other):
        traded = _one_of(random, near_other, room) | _one_of(random, near_one, room)
        if _is_shapely(one ^ traded, room) and _is_shapely(other ^ traded, room):
            store_at(first, 1, one ^ traded)
            store_at(second, 1, other ^ traded)


@entry
def draw_regions(tables: Tables, random: Random, box_width: int) -> None:
    """Replace the boxes in the tables, starting from rectangles."""
    size, shapes, room = tables.digits, _new_shapes(), _new_shape()
    box_height = size // box_width
    room[0] = room[WIDTH + 1] = 0
    for box in range(size):
        rows = (1 << box_height) - 1 << box // box_height * box_height
        columns = (1 << box_width) - 1 << box % box_height * box_width
        store_at(shapes[box], 1, only(rows, columns))
    for _ in range(_TRIES_PER_CELL * tables.cell_count):
        first = below(random, size)
        second = (first + 1 + below(random, size - 1)) % size
        _trade(random, shapes[first], shapes[second], room)

    # Number them in the reading order of their first cells, as `Constraints` does.
    numbered = 0
    for cell in range(tables.cell_count):
        for box in range(size):
            if shapes[box][cell // size + 1] >> cell % size & 1:
                _move_out(shapes[box], tables.house_cells[numbered], size)
                numbered += 1
    derive_tables(tables)


@kernel
def _move_out(shape: Row, cells: Row, size: int) -> None:
    slot = 0
    for row in range(size):
        for column in bits(shape[row + 1]):
            cells[slot] = row * size + column
            slot += 1
        shape[row + 1] = 0
