"""What a sign or a dot shows: a candidate goes if no digit of the neighbour goes with it.

That is easiest beside a digit that is placed, and hardest where two blanks have no dot.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.step import FoundStep, begin, mark, strike
from gridpress.engine.rules.relations import digits_of, supported
from gridpress.engine.runtime.kernels import entry
from gridpress.engine.tables import NO_HOUSE
from gridpress.puzzle.ratings import Technique


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    relations = board.tables.relations
    for index in range(relations.count):
        relation = relations.all[index]
        if not board.candidates[relation.cell] & ~supported(board, relation):
            continue
        if board.values[relation.other]:
            fits = technique == Technique.MARK_BESIDE_DIGIT
        elif relation.is_missing_dot:
            fits = technique == Technique.MISSING_DOT
        else:
            fits = technique == Technique.MARK_BETWEEN_BLANKS
        if fits:
            begin(step, technique, digits_of(board, relation.other), NO_HOUSE)
            step.variant = relation.mark
            mark(step, relation.cell)
            mark(step, relation.other)
            strike(board, step, relation.cell, ~supported(board, relation))
            return True
    return False
