"""Killer: the cells of a cage add up to its sum, and have no digit twice.

Cages are drawn by a kernel, `engine/generate/cages.py`, as they are steered by the grader.
"""

from collections.abc import Hashable, Iterator
from functools import cache
from itertools import combinations

from gridpress.errors import PuzzleError
from gridpress.puzzle.rules.conditions import Condition, Form, Meaning
from gridpress.puzzle.rules.figures import CageOutline, Part, loops_around
from gridpress.puzzle.rules.jigsaw import boxes_of
from gridpress.puzzle.rules.rule import Aim, Cage, Markings, Rule, is_whole, levels, read_items
from gridpress.puzzle.shapes import Shape

CAGE = Meaning("cage", Form.CAGE, "the cage at {0} adds up to {total}")
CAGE_INSET = 0.11
"""From the edge of a cell to the outline of its cage."""
_SAMPLE = "aabbbcddefghhicjjefgkkilmmnoppqqlrrnosstttuuvwxxyzzAAvwBByCDDEFGHHICJJEFGKKIILLMM"


class Killer(Rule):
    name = "killer"
    aim = Aim(levels("diabolical", beginner=(16, 24), easy=(0, 0)), 12)
    brings = "cages"
    unmarked = (CAGE,)

    def conditions(self, markings: Markings) -> Iterator[Condition]:
        return (Condition(cells, CAGE, total) for cells, total in markings.cages)

    def breaches(self, markings: Markings, values: bytes) -> Iterator[str]:
        """Also says if no values can fit the sums."""
        shape, cages = markings.kind, markings.cages
        for number, cage in enumerate(cages, 1):
            filled = [values[cell] for cell in cage.cells if values[cell]]
            if not filled:
                continue
            at, sets = shape.cell_name(cage.cells[0]), (len(cage.cells), cage.sum, shape.digits)
            if len(set(filled)) < len(filled):
                yield f"the cage at {at} has a digit twice"
            elif len(filled) == len(cage.cells) and sum(filled) != cage.sum:
                yield (
                    f"cage {number}, at {at}, has the sum {cage.sum}, but its digits add up to "
                    f"{sum(filled)}: the sum is {_off_by(cage.sum - sum(filled))}"
                )
            elif not any(map(set(filled).issubset, combinations_of(*sets))):
                yield f"the clues in the cage at {at} cannot make {cage.sum}"
        total, right = sum(cage.sum for cage in cages), shape.cell_count * (shape.digits + 1) // 2
        if total != right and sum(len(cage.cells) for cage in cages) == shape.cell_count:
            yield f"the sums of the cages add up to {total}, not {right}: {_off_by(total - right)}"

    def tells(self, one: int, other: int, digits: int) -> Hashable:
        return one

    def figure(self, markings: Markings) -> Iterator[Part]:
        for cage in markings.cages:
            places = (markings.kind.cells[cell] for cell in cage.cells)
            yield CageOutline(cage.sum, loops_around(places, CAGE_INSET))


def _off_by(excess: int) -> str:
    return f"{abs(excess)} too {'high' if excess > 0 else 'low'}"


@cache
def combinations_of(size: int, total: int, digits: int = 9) -> tuple[tuple[int, ...], ...]:
    """The sets of so many different digits that have this sum."""
    return tuple(each for each in combinations(range(1, digits + 1), size) if sum(each) == total)


def read_cages(shape: Shape, given: object) -> tuple[Cage, ...]:
    """Checked, and in the order of their first cells. They need not cover the grid."""
    cages, taken, digits = list[Cage](), dict[int, int](), shape.digits
    for place, item, cells in read_items(shape, given, "cage", "sum"):
        for cell in cells:
            if cell in taken:
                other = "twice" if taken[cell] == len(cages) else f"as cage {taken[cell] + 1} does"
                raise PuzzleError(f"{place} has {shape.cell_name(cell)} {other}")
            taken[cell] = len(cages)
        size, total = len(cells), item["sum"]
        if size > digits:
            raise PuzzleError(f"{place} has {size} cells, and there are only {digits} digits")
        least, most = sum(range(1, size + 1)), sum(range(digits, digits - size, -1))
        if not is_whole(total) or not least <= total <= most:
            these = "one digit is" if size == 1 else f"{size} different digits add up to"
            raise PuzzleError(
                f"{place} cannot have the sum {total!r:.20}: {these} {least} to {most}"
            )
        cages.append(Cage(tuple(sorted(cells)), int(total)))
    return tuple(sorted(cages))


def sample_cages(shape: Shape, solution: bytes) -> tuple[Cage, ...]:
    """On any shape but 9x9, each row of a box is a cage."""
    strips = "".join(chr(cell // shape.box_width) for cell in range(shape.cell_count))
    layout = boxes_of(_SAMPLE if shape.cell_count == len(_SAMPLE) else strips)
    return tuple(Cage(cells, sum(solution[cell] for cell in cells)) for cells in layout)
