"""How far singles fill a classic grid whose solution is known, all cells and digits at once.

A cell is a hidden single if its digit has no wrong place left in one of its houses. So nothing
needs counting: the wrong places are spread over their houses, and what they miss is filled.
"""

from gridpress.engine.classic.backtracking import Backtracker, load_bands, store_bands
from gridpress.engine.classic.bands import (
    CELLS,
    DIGITS,
    Bands,
    any_digit,
    whole_boxes,
    whole_columns,
    whole_rows,
)
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import Lanes, occupied, only
from gridpress.grading.techniques import BOX_SINGLE, LINE_SINGLE, NAKED_SINGLE


@inline
def _wrong_places(filled: Lanes, solution: Lanes, columns: Lanes, ceiling: int) -> Bands:
    """Those that hold up a single in a box, a single in a line, and a naked single.

    Below its rating, a hidden single must be a full house: any other blank holds it up.
    """
    blanks = only(DIGITS, CELLS) & ~any_digit(filled) & ~solution
    wrong = blanks & ~(whole_rows(filled) | whole_boxes(filled) | columns)
    return (
        wrong if ceiling >= BOX_SINGLE else blanks,
        wrong if ceiling >= LINE_SINGLE else blanks,
        any_digit(wrong) if ceiling >= NAKED_SINGLE else solution,
    )


@inline
def _singles(solution: Lanes, wrong: Bands, columns: Lanes) -> Lanes:
    return solution & ~(whole_boxes(wrong[0]) & whole_rows(wrong[1]) & columns & wrong[2])


@kernel
def singles_suffice(solver: Backtracker, ceiling: int) -> bool:
    """Whether singles up to this rating take the solver's clues to its guide.

    `read_deduced` shows how far they go.
    """
    top, middle, bottom = load_bands(solver.clues)
    solution = load_bands(solver.guide)
    while True:
        columns = whole_columns(top | middle | bottom)
        upper = _wrong_places(top, solution[0], columns, ceiling)
        centre = _wrong_places(middle, solution[1], columns, ceiling)
        lower = _wrong_places(bottom, solution[2], columns, ceiling)
        columns, before = whole_columns(upper[1] | centre[1] | lower[1]), (top, middle, bottom)
        top |= _singles(solution[0], upper, columns)
        middle |= _singles(solution[1], centre, columns)
        bottom |= _singles(solution[2], lower, columns)
        if not occupied(top ^ before[0] | middle ^ before[1] | bottom ^ before[2]):
            store_bands(solver.untried[0], before)
            return not occupied(top ^ solution[0] | middle ^ solution[1] | bottom ^ solution[2])
