import pytest

import gridpress
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import WITH_MARKS, WITH_SUMS
from tests.gridpress.samples import POSITIONS


@pytest.fixture(scope="session")
def every_technique():
    """Puzzles of every kind, whose solves use every technique in each of its forms."""
    wanted = [("killer", each.label) for each in sorted(WITH_SUMS)]
    wanted += [("kropki", each.label) for each in sorted(WITH_MARKS)]
    wanted += [("greater-than", "mark-between-blanks"), ("samurai", "pointing")]
    wanted += [("8x8", "direct-claiming"), ("jigsaw", "direct-pointing")]
    wanted += [(kind, "claiming") for kind in ("6x6", "12x12", "16x16", "x", "hyper", "odd-even")]
    puzzles = [next(gridpress.generate(kind=kind, needs=needs, seed=1)) for kind, needs in wanted]
    puzzles += gridpress.generate(kind="4x4", seed=1)
    puzzles += map(gridpress.grade, dict.fromkeys(each["puzzle"] for each in POSITIONS))
    assert {puzzle.kind for puzzle in puzzles} == set(KINDS)
    return puzzles
