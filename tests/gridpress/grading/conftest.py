import pytest

import gridpress
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import WITH_SUMS
from tests.gridpress.samples import POSITIONS


@pytest.fixture(scope="session")
def every_technique():
    """Puzzles of every kind, whose solves use every technique in each of its forms."""
    wanted = [("killer", each.label) for each in sorted(WITH_SUMS)]
    wanted += [("kropki", each) for each in ("mark-beside-digit", "missing-dot")]
    wanted += [("xv", "unmarked-neighbours"), ("consecutive", "unmarked-neighbours")]
    wanted += [("thermo", "line-candidates"), ("arrow", "arrow-candidates")]
    wanted += [
        ("sandwich", "sandwich-cases"),
        ("butterfly", "x-wing"),
        ("6x6+killer", "rule-of-45"),
    ]
    wanted += [("greater-than", "mark-between-blanks"), ("samurai", "pointing")]
    wanted += [("8x8", "direct-claiming"), ("jigsaw", "direct-pointing")]
    wanted += [(kind, "claiming") for kind in ("6x6", "12x12", "16x16", "x", "hyper", "odd-even")]
    puzzles = [next(gridpress.generate(kind=kind, needs=needs, seed=1)) for kind, needs in wanted]
    for kind in (kind for kind in KINDS if kind not in dict(wanted) and kind != "classic"):
        puzzles += gridpress.generate(kind=kind, seed=1)
    puzzles += map(gridpress.grade, dict.fromkeys(each["puzzle"] for each in POSITIONS))
    assert {puzzle.kind for puzzle in puzzles} == set(KINDS)
    return puzzles
