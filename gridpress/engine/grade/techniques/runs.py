"""What a line, an arrow or a sandwich shows.

line-limits, arrow-limits          what its length and its placed digits allow
line-candidates, arrow-candidates  a candidate goes if the other cells' candidates cannot follow
sandwich-ends                      where the sum and the placed digits let the two ends stand
sandwich-filling                   both ends are placed, and the cells between are like a cage
sandwich-cases                     a candidate goes that fits with no places of the ends
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.step import FoundStep, begin, mark, strike
from gridpress.engine.rules.relations import digits_of
from gridpress.engine.rules.runs import BY_CANDIDATES, BY_DIGITS, ends_of, fit_run
from gridpress.engine.rules.sums import Remainder, new_remainder
from gridpress.engine.rules.tables import ARROW, LINE, SANDWICH, LoweredRun
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.tables import NO_HOUSE, Tables
from gridpress.puzzle.ratings import Technique

_SORTS = {"LINE": LINE, "ARROW": ARROW, "SANDWICH": SANDWICH}
_SORT = tuple(_SORTS.get(each.name.split("_")[0], -1) for each in Technique)
_NEEDS_NO_CANDIDATES = tuple(each.name.endswith(("LIMITS", "ENDS")) for each in Technique)


@kernel
def _work_out(
    tables: Tables, run: LoweredRun, technique: int, rest: Remainder, blanks: int
) -> bool:
    """Fill `kept` from `digits`, given the blank positions. False if it does not apply."""
    ends, open_ends = ends_of(tables), 0
    for index in bits(blanks):
        open_ends |= rest.digits[index] & ends
    if technique == (Technique.SANDWICH_FILLING if open_ends else Technique.SANDWICH_ENDS):
        return False
    if not _NEEDS_NO_CANDIDATES[technique]:
        return fit_run(tables, run, rest, BY_CANDIDATES)
    # These digits are taken to be possible in every blank.
    unmarked = (1 << tables.digits) - 1 ^ (ends if run.sort == SANDWICH else 0)
    for index in bits(blanks):
        rest.digits[index] |= unmarked
    is_possible = fit_run(tables, run, rest, BY_DIGITS)
    for index in bits(blanks if run.sort == SANDWICH else 0):
        rest.kept[index] |= unmarked if rest.kept[index] & unmarked else 0
    return is_possible


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    runs, rest = board.tables.runs, new_remainder()
    for number in range(runs.count):
        run, blanks = runs.all[number], 0
        for index in range(run.size if run.sort == _SORT[technique] else 0):
            rest.digits[index] = digits_of(board, run.cells[index])
            blanks |= (board.values[run.cells[index]] == 0) << index
        if not (blanks and _work_out(board.tables, run, technique, rest, blanks)):
            continue
        lost = 0
        for index in bits(blanks):
            lost |= board.candidates[run.cells[index]] & ~rest.kept[index]
        if lost:
            begin(step, technique, 0, NO_HOUSE)
            step.variant = number
            for index in range(run.size):
                mark(step, run.cells[index])
                strike(board, step, run.cells[index], ~rest.kept[index])
            return True
    return False


@entry
def work_again(tables: Tables, number: int, technique: int, rest: Remainder, blanks: int) -> bool:
    """The same on other pencil marks, for a hint."""
    return _work_out(tables, tables.runs.all[number], technique, rest, blanks)
