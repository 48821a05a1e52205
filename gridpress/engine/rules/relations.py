"""Relations: a cell can only hold a digit that some digit of its neighbour goes with."""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.tables import Relations, Support
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.search import CONTRADICTION, NARROWED, UNCHANGED, Exploration, blame


@inline
def digits_of(board: Board, cell: int) -> int:
    """The digit that is placed, or else the candidates."""
    return board.candidates[cell] | 1 << board.values[cell] >> 1


@inline
def going_with(relations: Relations, tie: int, digits: int) -> int:
    return relations.ties[tie][0][digits & 255] | relations.ties[tie][1][digits >> 8]


@inline
def supported(board: Board, support: Support) -> int:
    return going_with(board.tables.relations, support.tie, digits_of(board, support.other))


@entry
def narrow(board: Board, search: Exploration) -> int:
    """For a search: apply every relation once."""
    relations, result = board.tables.relations, UNCHANGED
    for index in range(relations.count):
        support = relations.all[index]
        digits, allowed = digits_of(board, support.cell), supported(board, support)
        if not digits & allowed:
            blame(board, search, support.cell)
            return CONTRADICTION
        if digits & ~allowed:
            remove(board, support.cell, digits & ~allowed)
            result = NARROWED
    return result
