"""Deduction on a classic 9x9 grid, for all nine digits at once and without a branch.

A band is three rows. It is held as `Lanes`, one lane per digit, with a bit for each cell where
the digit can still go:

     0  1  2 |  3  4  5 |  6  7  8
     9 10 11 | 12 13 14 | 15 16 17
    18 19 20 | 21 22 23 | 24 25 26

The three cells that a row shares with a box are a triad. In octal, one figure is one triad.
"""

from gridpress.engine.runtime.kernels import inline
from gridpress.engine.runtime.lanes import Lanes, first, occupied, swapper

Bands = tuple[Lanes, Lanes, Lanes]

CELLS = 0o777_777_777
DIGITS = 0o777
_ROW = 0o777
ROW_STARTS = 0o001_001_001
_ROW_ENDS = 0o400_400_400
_TRIAD_STARTS = 0o111_111_111

_swap_8, _swap_4, _swap_2, _swap_1 = swapper(8), swapper(4), swapper(2), swapper(1)


@inline
def _next_row(cells: Lanes) -> Lanes:
    """Move every row up by one, the top row to the bottom."""
    return (cells >> 9 | cells << 18) & CELLS


@inline
def _next_box(cells: Lanes) -> Lanes:
    return cells >> 3 & 0o077_077_077 | cells << 6 & 0o700_700_700


@inline
def _next_column(columns: Lanes) -> Lanes:
    """Move every column of one row to the left by one, within its box."""
    return columns >> 1 & 0o333 | columns << 2 & 0o444


@inline
def whole_rows(cells: Lanes) -> Lanes:
    """All nine cells of each row that has any of `cells`."""
    # Adding 0o377 to a row's low eight bits carries into the ninth unless they are all zero.
    ends = ((cells & ~_ROW_ENDS) + (CELLS ^ _ROW_ENDS) | cells) & _ROW_ENDS
    return (ends << 1) - (ends >> 8)


@inline
def _columns_of(cells: Lanes) -> Lanes:
    return (cells | cells >> 9 | cells >> 18) & _ROW


@inline
def _in_every_row(columns: Lanes) -> Lanes:
    return columns | columns << 9 | columns << 18


@inline
def whole_columns(cells: Lanes) -> Lanes:
    return _in_every_row(_columns_of(cells))


@inline
def whole_boxes(cells: Lanes) -> Lanes:
    columns = _columns_of(cells)
    starts = (columns | columns >> 1 | columns >> 2) & _TRIAD_STARTS
    return _in_every_row((starts << 3) - starts)


@inline
def _lock_rows(band: Lanes) -> Lanes:
    """Keep a triad only if the other two rows can then use the other two boxes.

        T . .      T . .
        . a .  or  . . b
        . . a      . b .

    This one rule is the hidden singles and locked candidates of the band's rows and boxes.
    """
    triads = (band | band >> 1 | band >> 2) & _TRIAD_STARTS
    right = _next_box(triads)
    left = _next_box(right)
    kept = triads & _next_row(right & _next_row(left) | left & _next_row(right))
    return band & ((kept << 3) - kept)


@inline
def _columns(band: Lanes) -> tuple[Lanes, Lanes]:
    """The columns that each digit can use, moved by one place and by two."""
    moved = _next_column(_columns_of(band))
    return moved, _next_column(moved)


@inline
def _lock_columns(band: Lanes, one: tuple[Lanes, Lanes], other: tuple[Lanes, Lanes]) -> Lanes:
    """Keep a column only if the other two bands can then use the other two of its stack."""
    return band & _in_every_row(one[0] & other[1] | one[1] & other[0])


@inline
def any_digit(band: Lanes) -> Lanes:
    """The cells that are in any lane, copied to every lane."""
    band |= _swap_8(band)
    band |= _swap_4(band)
    band |= _swap_2(band)
    return band | _swap_1(band)


@inline
def _crowded(band: Lanes) -> tuple[Lanes, Lanes]:
    """The cells with at least one candidate and with at least two, copied to every lane."""
    once, twice = band | _swap_8(band), band & _swap_8(band)
    once, twice = once | _swap_4(once), twice | _swap_4(twice) | once & _swap_4(once)
    once, twice = once | _swap_2(once), twice | _swap_2(twice) | once & _swap_2(once)
    return once | _swap_1(once), twice | _swap_1(twice) | once & _swap_1(once)


@inline
def open_cells(band: Lanes) -> tuple[int, int]:
    """The cells with several candidates, and those with exactly two."""
    once, twice = band | _swap_8(band), band & _swap_8(band)
    thrice = twice & _swap_4(once) | once & _swap_4(twice)
    once, twice = once | _swap_4(once), twice | _swap_4(twice) | once & _swap_4(once)
    thrice |= _swap_2(thrice) | twice & _swap_2(once) | once & _swap_2(twice)
    once, twice = once | _swap_2(once), twice | _swap_2(twice) | once & _swap_2(once)
    thrice |= _swap_1(thrice) | twice & _swap_1(once) | once & _swap_1(twice)
    twice |= _swap_1(twice) | once & _swap_1(once)
    return first(twice), first(twice & ~thrice)


@inline
def settle(band: Lanes, singles: Lanes) -> Lanes:
    """Leave each digit that has one of `singles` in a row no other place in that row."""
    rows = whole_rows(singles)
    band = band & ~rows | singles
    # Of two singles in one row only the first stays, so that the other cell is seen to be empty.
    return band & ~((band - ROW_STARTS) & rows)


@inline
def _take_singles(band: Lanes) -> tuple[Lanes, Lanes]:
    """Place the naked singles and the last places in rows. Also gives the cells not yet empty."""
    alone = band & ~whole_rows(band & (band - ROW_STARTS))
    once, twice = _crowded(band)
    return settle(band, band & ~twice) & (alone | ~any_digit(alone)), once


@inline
def differ(one: Bands, other: Bands) -> bool:
    return occupied(one[0] ^ other[0] | one[1] ^ other[1] | one[2] ^ other[2]) != 0


@inline
def deduce(bands: Bands) -> tuple[bool, Bands]:
    """Apply singles and locked candidates until they stall. False on a contradiction."""
    top, middle, bottom = bands
    while True:
        before = top, middle, bottom
        top, middle, bottom = _lock_rows(top), _lock_rows(middle), _lock_rows(bottom)
        upper, centre, lower = _columns(top), _columns(middle), _columns(bottom)
        top, top_left = _take_singles(_lock_columns(top, centre, lower))
        middle, middle_left = _take_singles(_lock_columns(middle, upper, lower))
        bottom, bottom_left = _take_singles(_lock_columns(bottom, upper, centre))
        # A digit that has no place in one band loses its columns in the others as well.
        if first(top_left & middle_left & bottom_left) != CELLS or occupied(top) != DIGITS:
            return False, (top, middle, bottom)
        if not differ((top, middle, bottom), before):
            return True, (top, middle, bottom)
