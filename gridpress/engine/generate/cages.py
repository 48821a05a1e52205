"""One attempt at a killer: cover a full grid with small cages, and steer into a rating band.

Every change is made to a cell and to its images, so the layout keeps its symmetry. A layout that is
too hard gets new cages where the solve stuck. One that is too easy has two cages merged.
"""

from gridpress.engine.generate.dig import has_one_solution
from gridpress.engine.generate.screening import FITS, TOO_EASY, TOO_HARD
from gridpress.engine.generate.steering import Attempt, judge
from gridpress.engine.random import Random, below, shuffle
from gridpress.engine.rules.sums import derive_sums
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct

_NO_CELL = -1
_MOST_REPAIRS = 12
_MOST_MERGES = 18
_FAR = 12
"""In tenths of a rating."""
_SMALL = 4
"""The most cells of a cage before any is merged."""


@struct
class Layout:
    cage_of: Row = array(81)
    """A cage goes by the number of one of its cells."""
    digits: Row = array(96)
    """Those of each cage. As they differ, they also count its cells."""


@struct
class Caging:
    side: int
    cell_count: int
    """Of a single grid, which is 9x9 at most."""
    image_count: int
    images: Rows = array(8, 81)
    merges: int
    """How many to make before the first grading."""
    largest: int
    layout: Layout
    trial: Layout
    best: Layout
    stuck_count: int
    stuck: Row = array(81)
    """The cells that the solve of the best layout left empty."""


_new_row = local(array(81))


@inline
def _beside(caging: Caging, cell: int, direction: int) -> int:
    side = caging.side
    row, column = cell // side, cell % side
    if direction < 2:
        column += 2 * direction - 1
    else:
        row += 2 * direction - 5
    return side * row + column if 0 <= row < side and 0 <= column < side else _NO_CELL


@kernel
def _join(caging: Caging, cell: int, other: int, largest: int) -> bool:
    """Put two neighbours in one cage, unless that repeats a digit or makes it too large."""
    caging.trial = caging.layout
    cage_of, digits = caging.trial.cage_of, caging.trial.digits
    for image in range(caging.image_count):
        kept, gone = cage_of[caging.images[image][cell]], cage_of[caging.images[image][other]]
        if kept != gone:
            if digits[kept] & digits[gone] or count(digits[kept] | digits[gone]) > largest:
                return False
            digits[kept], digits[gone] = digits[kept] | digits[gone], 0
            for each in range(caging.cell_count):
                cage_of[each] = kept if cage_of[each] == gone else cage_of[each]
    caging.layout = caging.trial
    return True


@inline
def _twins(layout: Layout, solution: Row, cell: int, other: int) -> int:
    """How many cages have just these two digits. Such cages often let the two swap."""
    digits, twins = 1 << solution[cell] - 1 | 1 << solution[other] - 1, 0
    for start in range(0, 96, WIDTH):
        twins += WIDTH - count(occupied(load_from(layout.digits, start) ^ digits))
    return twins


@kernel
def _pair_off(caging: Caging, random: Random, solution: Row, cell: int) -> bool:
    """Join a lone cell to a neighbour: a lone one if it can, else one in a small cage."""
    layout, tried = caging.layout, 0
    for _ in range(4):
        best, best_score = _NO_CELL, -1
        for direction in range(4):
            other = _beside(caging, cell, direction)
            if other != _NO_CELL and not tried >> direction & 1:
                score = 100 * (9 - count(layout.digits[layout.cage_of[other]])) + below(random, 16)
                score -= 30 * _twins(layout, solution, cell, other)
                if score > best_score:
                    best, best_score = direction, score
        if best == _NO_CELL:
            break
        if _join(caging, cell, _beside(caging, cell, best), max(_SMALL, caging.image_count + 1)):
            return True
        tried |= 1 << best
    return False


@kernel
def _cover(caging: Caging, random: Random, solution: Row) -> bool:
    """Leave no cell in a cage of its own."""
    order, layout = _new_row(), caging.layout
    shuffle(random, order, caging.cell_count)
    for place in range(caging.cell_count):
        cell = order[place]
        is_lone = count(layout.digits[layout.cage_of[cell]]) == 1
        if is_lone and not _pair_off(caging, random, solution, cell):
            return False
    return True


@kernel
def _merge(caging: Caging, random: Random) -> None:
    for _ in range(40):
        cell = below(random, caging.cell_count)
        other = _beside(caging, cell, below(random, 4))
        apart = other != _NO_CELL and caging.layout.cage_of[cell] != caging.layout.cage_of[other]
        if apart and _join(caging, cell, other, caging.largest):
            return


@kernel
def _break_up(caging: Caging, solution: Row, cell: int) -> None:
    layout = caging.layout
    for image in range(caging.image_count):
        cage = layout.cage_of[caging.images[image][cell]]
        for each in range(caging.cell_count):
            if layout.cage_of[each] == cage:
                layout.cage_of[each], layout.digits[each] = each, 1 << solution[each] - 1


@kernel
def _judge_layout(attempt: Attempt, caging: Caging) -> int:
    """Write the cages into the tables, in the order of their first cells, and grade."""
    tables, numbers = attempt.dig.grader.board.tables, _new_row()
    sums = tables.sums
    for cell in range(caging.cell_count):
        numbers[cell] = -1
    sums.cage_count = 0
    for cell in range(caging.cell_count):
        name = caging.layout.cage_of[cell]
        if numbers[name] < 0:
            numbers[name] = sums.cage_count
            sums.all[sums.cage_count].size = sums.all[sums.cage_count].total = 0
            sums.cage_count += 1
        cage = sums.all[numbers[name]]
        cage.cells[cage.size] = cell
        cage.size += 1
        cage.total += attempt.dig.solution[cell]
    derive_sums(tables)
    return judge(attempt)


@kernel
def _give_clues(attempt: Attempt, caging: Caging) -> bool:
    dig, goal = attempt.dig, attempt.goal
    for cell in range(caging.cell_count):
        dig.clues[cell] = 0
    dig.clue_count = 0
    if goal.most_clues:
        target = goal.fewest_clues + below(
            dig.backtracker.random, goal.most_clues - goal.fewest_clues + 1
        )
        shuffle(dig.backtracker.random, attempt.order, attempt.group_count)
        for place in range(attempt.group_count):
            group = attempt.order[place]
            size = attempt.group_sizes[group]
            if dig.clue_count < target and dig.clue_count + size <= goal.most_clues:
                for index in range(size):
                    dig.clues[attempt.groups[group][index]] = dig.solution[
                        attempt.groups[group][index]
                    ]
                dig.clue_count += size
    return dig.clue_count >= goal.fewest_clues


@kernel
def _keep_if_further(attempt: Attempt, caging: Caging) -> None:
    board = attempt.dig.grader.board
    if 0 < board.empty <= caging.stuck_count:
        caging.best, caging.stuck_count = caging.layout, 0
        for cell in range(caging.cell_count):
            if not board.values[cell]:
                caging.stuck[caging.stuck_count] = cell
                caging.stuck_count += 1


@kernel
def _repair(attempt: Attempt, caging: Caging) -> int:
    """Draw the cages round a cell where the solve stuck again, while that brings it further."""
    random, solution = attempt.dig.backtracker.random, attempt.dig.solution
    caging.stuck_count = caging.cell_count
    for _ in range(_MOST_REPAIRS):
        _keep_if_further(attempt, caging)
        if caging.stuck_count == caging.cell_count and not attempt.dig.grader.board.empty:
            break
        caging.layout = caging.best
        cell = caging.stuck[below(random, caging.stuck_count)]
        _break_up(caging, solution, cell)
        for direction in range(4):
            if _beside(caging, cell, direction) != _NO_CELL and below(random, 2):
                _break_up(caging, solution, _beside(caging, cell, direction))
        if not _cover(caging, random, solution):
            break
        verdict = _judge_layout(attempt, caging)
        if verdict != TOO_HARD:
            return verdict
    return TOO_HARD


@kernel
def _harden(attempt: Attempt, caging: Caging) -> int:
    """Merge cages, two at a time while the goal is far off. A merge that overshoots is undone."""
    dig, verdict = attempt.dig, TOO_EASY
    for _ in range(_MOST_MERGES):
        caging.best = caging.layout
        is_far = verdict == TOO_EASY and dig.grader.rating + _FAR < attempt.goal.floor
        for _ in range(1 + is_far):
            _merge(caging, dig.backtracker.random)
        verdict = _judge_layout(attempt, caging)
        if verdict == FITS:
            break
        if verdict == TOO_HARD:
            caging.layout = caging.best
    return verdict


@entry
def try_cages(attempt: Attempt, caging: Caging) -> bool:
    """On success the tables hold cages that meet the goal, and the grader holds their grade."""
    dig = attempt.dig
    random = dig.backtracker.random
    for cell in range(caging.cell_count):
        caging.layout.cage_of[cell], caging.layout.digits[cell] = cell, 1 << dig.solution[cell] - 1
    if not (_give_clues(attempt, caging) and _cover(caging, random, dig.solution)):
        return False
    for _ in range(caging.merges):
        _merge(caging, random)
    verdict = _judge_layout(attempt, caging)
    if verdict == TOO_HARD:
        verdict = _repair(attempt, caging)
    if verdict == TOO_EASY:
        verdict = _harden(attempt, caging)
    return verdict == FITS and has_one_solution(dig)
