"""What a relation shows: a candidate goes if no digit of the neighbour goes with it.

That is easiest beside a digit that is placed, and hardest where two blanks have no mark.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.step import FoundStep, begin, mark, strike
from gridpress.engine.rules.relations import digits_of, supported
from gridpress.engine.runtime.kernels import entry
from gridpress.engine.tables import NO_HOUSE


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    relations = board.tables.relations
    for index in range(relations.count):
        support = relations.all[index]
        own = support.beside_digit if board.values[support.other] else support.between_blanks
        if board.candidates[support.cell] & ~supported(board, support) and own == technique:
            begin(step, technique, digits_of(board, support.other), NO_HOUSE)
            step.variant = support.relation
            mark(step, support.cell)
            mark(step, support.other)
            strike(board, step, support.cell, ~supported(board, support))
            return True
    return False
