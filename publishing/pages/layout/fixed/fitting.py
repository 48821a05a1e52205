"""The least sizes of page that hold an issue, when it is cut into strips as `packing` does."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from publishing.pages.layout.fixed.blocks import Square, blocks_of

Size = tuple[float, float]
Done = tuple[int, int]
"""How many puzzles have their place, and how many answers."""

HAIR = 1e-6
FEW = 8
"""With more squares than this, fewer ways are tried."""


class Contents(NamedTuple):
    """Every length includes one gutter."""

    puzzles: tuple[Square, ...]
    answers: tuple[Square, ...]
    words: tuple[Size, ...]
    """The least rectangles that hold them."""
    words_area: float
    """What they can fill."""
    notes: Size | None
    """The least rectangle that can be ruled, if any may be."""


def fits(contents: Contents, width: float, height: float) -> bool:
    """If so, `pack` succeeds, at this size and at every larger one."""
    return least_height(least_sizes(contents)[0, 0], width) <= height + HAIR


def next_groups(contents: Contents, done: Done) -> Iterator[tuple[Done, tuple[Square, ...]]]:
    puzzles, answers = contents.puzzles[done[0] :], contents.answers[done[1] :]
    are_few = len(contents.puzzles) + len(contents.answers) <= FEW
    for p in range(bool(puzzles), len(puzzles) + 1):
        for a in range(not p, len(answers) + 1 if are_few or p == len(puzzles) else 1):
            if are_few or not (p and a) or p + a <= FEW:
                yield (done[0] + p, done[1] + a), (*puzzles[:p], *answers[:a])


@lru_cache(maxsize=256)
def least_sizes(contents: Contents) -> dict[Done, list[Size]]:
    """The least rectangles that hold all that is still to be placed, from narrow to wide."""
    sizes = {(len(contents.puzzles), len(contents.answers)): _least_of(contents.words)}

    def of(done: Done) -> list[Size]:
        if done not in sizes:
            found: list[Size] = []
            for after, squares in next_groups(contents, done):
                blocks = _least_of([(b.least, b.height(b.least)) for b in blocks_of(squares)])
                rest = of(after)
                for width, height in blocks:
                    found += ((max(width, w), height + h) for w, h in rest)
                    found += ((width + w, max(height, h)) for w, h in rest)
            sizes[done] = _least_of(found)
        return sizes[done]

    of((0, 0))
    return sizes


def _least_of(sizes: Sequence[Size]) -> list[Size]:
    least: list[Size] = []
    for width, height in sorted(sizes):
        if not least or height < least[-1][1] - HAIR:
            least.append((width, height))
    return least


def least_height(sizes: Sequence[Size], width: float) -> float:
    return next((h for w, h in reversed(sizes) if w <= width + HAIR), math.inf)


def least_width(sizes: Sequence[Size], height: float) -> float:
    return next((w for w, h in sizes if h <= height + HAIR), math.inf)
