"""Innies and outies: cells whose sum follows from the 45 of one house, or of several.

If one of them is empty, it takes what is left. A few are worked like a cage. Where those lie in one
cage, they split it in two parts, each with a sum of its own.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.step import FoundStep
from gridpress.engine.grade.techniques.cages import report, strike_unfit
from gridpress.engine.rules.sums import (
    Remainder,
    find_blanks,
    fit,
    gather,
    in_common,
    new_cell_set,
    new_remainder,
)
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.tables import NO_CAGE
from gridpress.puzzle.ratings import Technique

_MOST_EMPTY = 4


@inline
def _is_in_one_cage(board: Board, rest: Remainder) -> bool:
    cage_of = board.tables.sums.cage_of
    alike = 0
    for index in range(rest.size):
        alike += cage_of[rest.cells[index]] == cage_of[rest.cells[0]]
    return alike == rest.size and cage_of[rest.cells[0]] != NO_CAGE


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    sums, rest, fruitless = board.tables.sums, new_remainder(), board.memo.fruitless[technique]
    start, stop = sums.cage_count, sums.count
    if technique == Technique.RULE_OF_45 or technique == Technique.INNIES_AND_OUTIES:
        stop = sums.first_wide
    elif technique != Technique.SPLIT_CAGE:
        start = sums.first_wide
    places = technique == Technique.RULE_OF_45 or technique == Technique.WIDE_RULE_OF_45
    fewest, most = (1, 1) if places else (2, _MOST_EMPTY)
    blanks = new_cell_set()
    find_blanks(board, blanks)
    for number in range(start, stop):
        whole = sums.all[number]
        if not fewest <= in_common(sums, whole.cell_set, blanks) <= most:
            continue
        state = board.memo.stamp << 8 | gather(board, whole, rest)
        if places:
            report(step, technique, number, rest)
        elif fruitless[number] == state:
            continue
        elif not (
            (technique != Technique.SPLIT_CAGE or _is_in_one_cage(board, rest))
            and fit(board.tables, rest)
            and strike_unfit(board, step, technique, number, rest)
        ):
            fruitless[number] = state
            continue
        area, step.variant = sums.areas[whole.area], whole.origin
        step.houses, step.first_house = area.houses, area.first_house
        return True
    return False
