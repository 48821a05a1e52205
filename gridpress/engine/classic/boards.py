"""Lays out pencil marks that are held as bands on a `Board`, a whole house at a time."""

from gridpress.engine.board import Board
from gridpress.engine.classic.backtracking import CellSets, load_bands
from gridpress.engine.classic.bands import ROW_STARTS
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import (
    WIDTH,
    Lanes,
    load,
    load_from,
    merged,
    occupied,
    only,
    store,
    store_at,
)
from gridpress.engine.runtime.structs import Row
from gridpress.engine.tables import COLUMN, ROW


@inline
def _set_house(board: Board, house: int, places: Lanes) -> None:
    store(board.places[house], places & 0o777)
    board.open_slots[house] = merged(places) & 0o777


@inline
def _set_houses(board: Board, marks: CellSets) -> None:
    first_of = board.tables.first_of
    for house in range(9):
        band = load(marks.bands[house // 3])
        box = band >> house % 3 * 3
        _set_house(board, house, box & 0o007 | box >> 6 & 0o070 | box >> 12 & 0o700)
        _set_house(board, first_of[ROW] + house, band >> house % 3 * 9)
    top, middle, bottom = load_bands(marks)
    for column in range(9):
        cells = top >> column & ROW_STARTS | (middle >> column & ROW_STARTS) << 3
        cells |= (bottom >> column & ROW_STARTS) << 6
        _set_house(board, first_of[COLUMN] + column, cells | cells >> 8 | cells >> 16)


@kernel
def lay_out(board: Board, marks: CellSets, solution: Row) -> None:
    """A cell without marks is filled from the solution."""
    _set_houses(board, marks)
    for first in range(0, 81, WIDTH):
        store_at(board.values, first, load_from(solution, first))
        store_at(board.candidates, first, only(0, 0))
    board.empty = 0
    for band in range(3):
        lanes = load(marks.bands[band])
        for bit in bits(merged(lanes)):
            board.values[27 * band + bit] = 0
            board.candidates[27 * band + bit] = occupied(lanes & 1 << bit)
            board.empty += 1
