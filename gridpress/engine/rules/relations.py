"""Relations: a cell can only hold a digit that some digit of its neighbour goes with."""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.tables import Relation
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.search import CONTRADICTION, NARROWED, UNCHANGED, Exploration, blame


@inline
def digits_of(board: Board, cell: int) -> int:
    """The digit that is placed, or else the candidates."""
    return board.candidates[cell] | 1 << board.values[cell] >> 1


@inline
def supported(board: Board, relation: Relation) -> int:
    return board.tables.relations.supports[relation.form][digits_of(board, relation.other)]


@entry
def narrow(board: Board, search: Exploration) -> int:
    """For a search: apply every relation once."""
    relations, result = board.tables.relations, UNCHANGED
    for index in range(relations.count):
        relation = relations.all[index]
        digits, allowed = digits_of(board, relation.cell), supported(board, relation)
        if not digits & allowed:
            blame(board, search, relation.cell)
            return CONTRADICTION
        if digits & ~allowed:
            remove(board, relation.cell, digits & ~allowed)
            result = NARROWED
    return result
