"""One step of a solve, as a technique reports it: the pattern that it saw, and the effect."""

from gridpress.engine.board import Board, place, remove
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import kernel
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.engine.tables import NO_HOUSE, sees

NO_CELL = -1

ONE_CELL, ONE_DIGIT, NAKED_SET, HIDDEN_SET, LAST_PLACES = range(1, 6)
"""The variants of a pattern that rests on uniqueness: its types 1, 2, 3 (twice) and 4."""


@struct
class FoundStep:
    technique: int
    extra: int
    """Tenths above the technique's lowest rating."""
    variant: int
    """Which form of the technique this is, or the number of its cage, relation or run."""

    digits: int
    set_digits: int
    """The digits of a set that completes the pattern, in the types that use one."""
    houses: int
    first_house: int
    """The set of houses counts from this one, as there may be more houses than bits."""
    covers: int
    first_cover: int
    """The same for the houses that the pattern acts on, where they are not its own."""
    total: int
    """For a sum, what the cells of the pattern must add up to."""
    cell_count: int
    cells: Row = array(2 * MAX_DIGITS)
    surplus: Row = array(MAX_DIGITS)
    """In a BUG, the surplus digits of each of the cells."""

    placed_cell: int
    placed_digit: int
    placed_house: int
    """For direct locked candidates, the house in which the digit has one place left."""
    victim_count: int
    victims: Row = array(MAX_CELLS)
    """The cells that lose candidates."""
    lost: Row = array(MAX_CELLS)
    """The digits that each victim loses."""


@kernel
def begin(step: FoundStep, technique: int, digits: int, house: int) -> None:
    step.technique, step.digits = technique, digits
    step.houses, step.first_house = house != NO_HOUSE, max(house, 0)
    step.extra = step.variant = step.set_digits = step.covers = 0
    step.cell_count = step.victim_count = step.total = 0
    step.placed_cell = NO_CELL


@kernel
def mark(step: FoundStep, cell: int) -> None:
    """Add a cell to the pattern."""
    step.cells[step.cell_count] = cell
    step.cell_count += 1


@kernel
def mark_slots(board: Board, step: FoundStep, house: int, slots: int) -> None:
    for slot in bits(slots):
        mark(step, board.tables.house_cells[house][slot])


@kernel
def strike(board: Board, step: FoundStep, cell: int, digits: int) -> None:
    """Note that the cell loses these digits, as far as it has them."""
    digits &= board.candidates[cell]
    if not digits:
        return
    index = 0
    while index < step.victim_count and step.victims[index] != cell:
        index += 1
    if index == step.victim_count:
        step.victims[index], step.lost[index] = cell, 0
        step.victim_count += 1
    step.lost[index] |= digits


@kernel
def strike_slots(board: Board, step: FoundStep, house: int, slots: int, digits: int) -> None:
    for slot in bits(slots & board.open_slots[house]):
        strike(board, step, board.tables.house_cells[house][slot], digits)


@kernel
def strike_where_all_seen(
    board: Board, step: FoundStep, cells: Row, length: int, digits: int
) -> None:
    """Strike the digits from every cell that sees all of `cells`."""
    about = board.tables.cells[cells[0]]
    for index in range(about.peer_count):
        peer = about.peers[index]
        if board.candidates[peer] & digits:
            seen = 1
            while seen < length and sees(board.tables, peer, cells[seen]):
                seen += 1
            if seen == length:
                strike(board, step, peer, digits)


@kernel
def take(board: Board, step: FoundStep) -> None:
    for index in range(step.victim_count):
        remove(board, step.victims[index], step.lost[index])
    if step.placed_cell != NO_CELL:
        place(board, step.placed_cell, step.placed_digit)
