"""The singles of a classic grid whose solution is known, for all cells and digits at once.

A cell is a hidden single if its digit has no wrong place left in one of its houses. So nothing
needs counting: the wrong places are spread over their houses, and what they miss is a single.
"""

from gridpress.engine.classic.backtracking import Backtracker, load_bands, store_bands
from gridpress.engine.classic.bands import (
    CELLS,
    DIGITS,
    Bands,
    any_digit,
    differ,
    whole_boxes,
    whole_columns,
    whole_rows,
)
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import Lanes, load, merged, occupied, only
from gridpress.puzzle.ratings import BOX_SINGLE, LINE_SINGLE, NAKED_SINGLE


@inline
def _wrong_in(filled: Lanes, solution: Lanes, ruled_out: Lanes) -> Lanes:
    return only(DIGITS, CELLS) & ~(any_digit(filled) | solution | ruled_out)


@inline
def wrong_places(filled: Bands, solution: Bands) -> Bands:
    """The candidates of the blanks, but for those of the solution."""
    top, middle, bottom = filled
    columns = whole_columns(top | middle | bottom)
    return (
        _wrong_in(top, solution[0], columns | whole_rows(top) | whole_boxes(top)),
        _wrong_in(middle, solution[1], columns | whole_rows(middle) | whole_boxes(middle)),
        _wrong_in(bottom, solution[2], columns | whole_rows(bottom) | whole_boxes(bottom)),
    )


@inline
def _other_blanks(filled: Bands, solution: Bands) -> Bands:
    """The same if nothing is ruled out. Only full houses are then singles."""
    top, middle, bottom = filled
    return (
        _wrong_in(top, solution[0], top),
        _wrong_in(middle, solution[1], middle),
        _wrong_in(bottom, solution[2], bottom),
    )


@inline
def in_boxes(wrong: Bands) -> Bands:
    """Here and below, all that is a single if it belongs to the solution."""
    return ~whole_boxes(wrong[0]), ~whole_boxes(wrong[1]), ~whole_boxes(wrong[2])


@inline
def in_lines(wrong: Bands) -> Bands:
    top, middle, bottom = wrong
    free = ~whole_columns(top | middle | bottom)
    return free | ~whole_rows(top), free | ~whole_rows(middle), free | ~whole_rows(bottom)


@inline
def naked(wrong: Bands) -> Bands:
    return ~any_digit(wrong[0]), ~any_digit(wrong[1]), ~any_digit(wrong[2])


@inline
def fill_in(filled: Bands, solution: Bands, singles: Bands) -> Bands:
    return (
        filled[0] | solution[0] & singles[0],
        filled[1] | solution[1] & singles[1],
        filled[2] | solution[2] & singles[2],
    )


@inline
def cells_in(bands: Bands) -> int:
    return count(merged(bands[0])) + count(merged(bands[1])) + count(merged(bands[2]))


@inline
def is_single_at_once(solver: Backtracker, cell: int) -> bool:
    """Whether the clues alone make a blank a naked single, or a hidden one in its box or row."""
    top, middle, bottom = load_bands(solver.clues)
    clues, solution = load(solver.clues.bands[cell // 27]), load(solver.guide.bands[cell // 27])
    seen = whole_columns(top | middle | bottom) | whole_rows(clues) | whole_boxes(clues)
    wrong = _wrong_in(clues, solution, seen)
    singles = solution & ~(whole_boxes(wrong) & whole_rows(wrong) & any_digit(wrong))
    return occupied(singles & 1 << cell % 27) != 0


@inline
def take_singles(filled: Bands, solution: Bands, ceiling: int) -> Bands:
    """Fill in all that are on offer, up to this rating."""
    wrong, blanks = wrong_places(filled, solution), _other_blanks(filled, solution)
    filled = fill_in(filled, solution, in_boxes(wrong if ceiling >= BOX_SINGLE else blanks))
    filled = fill_in(filled, solution, in_lines(wrong if ceiling >= LINE_SINGLE else blanks))
    return fill_in(filled, solution, naked(wrong)) if ceiling >= NAKED_SINGLE else filled


@kernel
def singles_suffice(solver: Backtracker, ceiling: int) -> bool:
    """Whether singles up to this rating take the clues to the guide. If not, it sets `marks`."""
    filled, solution = load_bands(solver.clues), load_bands(solver.guide)
    while True:
        before, filled = filled, take_singles(filled, solution, ceiling)
        if not differ(filled, before):
            unfilled = ~filled[0], ~filled[1], ~filled[2]
            store_bands(solver.marks, fill_in(wrong_places(before, solution), solution, unfilled))
            return not differ(filled, solution)


@inline
def opening_of(solver: Backtracker) -> int:
    """How many hidden singles the clues offer."""
    clues = load_bands(solver.clues)
    return cells_in(take_singles(clues, load_bands(solver.guide), LINE_SINGLE)) - cells_in(clues)
