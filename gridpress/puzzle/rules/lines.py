"""What the rules share whose marks are lines from cell to cell, which may step diagonally.

Other people's lines may cross and share cells. Those that are drawn here do neither, and never
turn by more than a right angle.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise, product

from gridpress.puzzle.rules.rule import Mark, Rule, Sketch
from gridpress.puzzle.shapes import Cells, Shape

_STEPS = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
_SHARE_COVERED = 0.5
_MOST_FAILURES = 4


class LineRule(Rule):
    lengths: Sequence[int]
    """Of the lines that are drawn, in cells. Each is as likely as the others."""

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        if len(mark.cells) < 2:
            return f"has 1 cell, but {mark.mark} takes 2 or more"
        if len(mark.cells) > shape.cell_count + 1:
            return f"has {len(mark.cells):,} cells, which is more than the grid has"
        for pair in pairwise(mark.cells):
            if shape.step_between(*pair) not in _STEPS:
                return "steps from {} to {}, which do not touch".format(*map(shape.cell_name, pair))
        return None

    def essence(self, mark: Mark, clues: bytes) -> Iterable[Mark]:
        """Its steps: a line may be drawn in pieces, and a fork from the bulb or from the joint."""
        return [self.in_order(Mark(pair, mark.mark)) for pair in pairwise(mark.cells)]

    def may_begin(self, digits: list[int]) -> bool:
        """Whether a line may begin with these digits, if it may without the last."""
        return self.marked[0].test(*digits[-2:])

    def may_be(self, digits: list[int]) -> bool:
        """Whether one that may begin so may also end there."""
        return True

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        shape, chance = sketch.shape, sketch.chance
        wanted, failures = _SHARE_COVERED * shape.cell_count / sketch.rule_count, 0
        while wanted > 0 and failures < _MOST_FAILURES:
            length = min(chance.choice(self.lengths), shape.digits - 1)
            free = [cell for cell in range(shape.cell_count) if cell not in sketch.taken]
            starts = chance.sample(free, len(free))
            lines = (line for start in starts for line in self._grown(sketch, (start,), length))
            if line := next(lines, None):
                sketch.taken.update(line, (_crossing(shape, *pair) for pair in pairwise(line)))
                wanted -= length
                yield self.in_order(Mark(line, self.marked[0].name))
            else:
                failures += 1

    def _grown(self, sketch: Sketch, line: Cells, length: int) -> Iterator[Cells]:
        """The lines of this length that begin so. The straighter ones tend to come first."""
        digits = [sketch.solution[cell] for cell in line]
        if len(line) == length:
            yield from [line] if self.may_be(digits) else []
            return
        shape, ways = sketch.shape, []
        row, column = shape.cells[line[-1]]
        heading = shape.step_between(*line[-2:]) if len(line) > 1 else (0, 0)
        for step in _STEPS:
            cell = shape.cell_at.get((row + step[0], column + step[1]))
            if (
                cell is not None
                and step[0] * heading[0] + step[1] * heading[1] >= 0
                and self.may_begin([*digits, sketch.solution[cell]])
                and _is_clear(sketch, line, cell)
            ):
                awkwardness = (step != heading) + all(step) + 2 * sketch.chance.random()
                ways.append((awkwardness, cell))
        for _, cell in sorted(ways):
            yield from self._grown(sketch, (*line, cell), length)


def _crossing(shape: Shape, cell: int, other: int) -> Hashable:
    """The edge or the corner that a step crosses."""
    return tuple(map(sum, zip(shape.cells[cell], shape.cells[other], strict=True)))


def _is_clear(sketch: Sketch, line: Cells, cell: int) -> bool:
    """Whether the line can go on to the cell without meeting another, or curling back on itself."""
    shape = sketch.shape
    return sketch.taken.isdisjoint((cell, _crossing(shape, line[-1], cell))) and all(
        sum(map(abs, shape.step_between(earlier, cell))) > 1 for earlier in line[:-1]
    )
