"""What one cage shows. Its empty cells all differ, and add up to what is left of its sum.

cage-remainder        the last empty cell takes what is left
single-combination    only one set of digits makes that sum, whatever the pencil marks say
cage-combinations     a candidate goes if no set of digits that fits the cells puts it there
cage-must-hold        a digit in every such set leaves the cells that see all its places
digit-locked-in-cage  a house has a digit only in the cage, so sets without it are out
"""

from gridpress.engine.board import Board, new_row
from gridpress.engine.grade.step import FoundStep, begin, mark, strike, strike_where_all_seen
from gridpress.engine.rules.sums import (
    Remainder,
    find_blanks,
    fit_different,
    gather,
    in_common,
    new_cell_set,
    new_remainder,
    note_changes,
)
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.tables import NO_HOUSE, slot_bit
from gridpress.puzzle.ratings import Technique

_LARGEST_SMALL = 3


@kernel
def report(step: FoundStep, technique: int, number: int, rest: Remainder) -> None:
    """Begin a step on what is left of the sum with this number."""
    begin(step, technique, 0, NO_HOUSE)
    step.variant, step.total = number, rest.total
    for index in range(rest.size):
        mark(step, rest.cells[index])
    if rest.size == 1:
        step.placed_cell, step.placed_digit = rest.cells[0], rest.total - 1


@kernel
def strike_unfit(
    board: Board, step: FoundStep, technique: int, number: int, rest: Remainder
) -> bool:
    lost = 0
    for index in range(rest.size):
        lost |= rest.digits[index] & ~rest.kept[index]
    if lost:
        report(step, technique, number, rest)
        for index in range(rest.size):
            strike(board, step, rest.cells[index], ~rest.kept[index])
    return lost != 0


@inline
def _keep_the_only_combination(board: Board, rest: Remainder) -> bool:
    starts, sets = board.tables.combinations.first[rest.size], board.tables.combinations.sets
    ways = digits = 0
    for way in range(starts[rest.total], starts[rest.total + 1]):
        if not sets[way] & rest.placed:
            ways, digits = ways + 1, sets[way]
    for index in range(rest.size):
        rest.kept[index] = digits
    return ways == 1


@kernel
def _must_hold(board: Board, step: FoundStep, number: int, rest: Remainder) -> bool:
    places = new_row()
    for digit in bits(rest.certain):
        length = 0
        for index in range(rest.size):
            places[length] = rest.cells[index]
            length += rest.digits[index] >> digit & 1
        report(step, Technique.CAGE_MUST_HOLD, number, rest)
        step.digits = 1 << digit
        strike_where_all_seen(board, step, places, length, 1 << digit)
        if step.victim_count:
            return True
    return False


@kernel
def _locked_in(board: Board, step: FoundStep, number: int, rest: Remainder) -> bool:
    tables = board.tables
    for index in range(rest.size):
        about = tables.cells[rest.cells[index]]
        for which in range(about.house_count):
            house, inside = about.houses[which], 0
            for other in range(rest.size):
                inside |= slot_bit(tables, rest.cells[other], house)
            for digit in bits(rest.digits[index]):
                if board.places[house][digit] & ~inside:
                    continue
                for other in range(rest.size):
                    rest.kept[other] = 0
                fit_different(tables, rest, 1 << digit)
                if strike_unfit(board, step, Technique.DIGIT_LOCKED_IN_CAGE, number, rest):
                    step.digits, step.houses, step.first_house = 1 << digit, 1, house
                    return True
    return False


@inline
def _try(board: Board, step: FoundStep, technique: int, number: int, rest: Remainder) -> bool:
    if technique == Technique.CAGE_REMAINDER:
        report(step, technique, number, rest)
        return True
    if technique == Technique.DIGIT_LOCKED_IN_CAGE:
        return _locked_in(board, step, number, rest)
    if technique == Technique.SINGLE_COMBINATION:
        return _keep_the_only_combination(board, rest) and strike_unfit(
            board, step, technique, number, rest
        )
    fit_different(board.tables, rest, 0)
    if technique == Technique.CAGE_MUST_HOLD:
        return _must_hold(board, step, number, rest)
    return strike_unfit(board, step, technique, number, rest)


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    sums, rest, watch = board.tables.sums, new_remainder(), board.memo.by_technique[technique]
    fewest, most = 2, board.tables.digits
    if technique == Technique.CAGE_REMAINDER:
        fewest, most = 1, 1
    elif technique == Technique.CAGE_COMBINATIONS:
        most = _LARGEST_SMALL
    elif technique == Technique.LARGE_CAGE_COMBINATIONS:
        fewest = _LARGEST_SMALL + 1
    # A cage that gave nothing gives nothing until one of its cells changes, or even is filled.
    note_changes(board, watch, technique <= Technique.SINGLE_COMBINATION)
    blanks, changed = new_cell_set(), watch.changed.words
    find_blanks(board, blanks)
    if technique == Technique.DIGIT_LOCKED_IN_CAGE:  # Here the cells around it count too.
        watch.changed = blanks
    for word in range(sums.words):
        changed[word] &= sums.caged.words[word]
        while changed[word]:
            number = sums.cage_of[64 * word + lowest(changed[word])]
            cage = sums.all[number]
            if fewest <= in_common(sums, cage.cell_set, blanks) <= most:
                gather(board, cage, rest)
                if _try(board, step, technique, number, rest):
                    return True
            for later in range(word, sums.words):
                changed[later] &= ~cage.cell_set.words[later]
    return False
