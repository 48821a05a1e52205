"""How often a default puzzle has more effort than one of the level below."""

import argparse
from itertools import pairwise

import numpy as np

import gridpress
from gridpress.puzzle.difficulty import EFFORT_BANDS
from gridpress.puzzle.kinds import KINDS


def shares_of(kind: str, count: int) -> dict[str, float]:
    """By level, from the second."""
    efforts = {
        level: np.array([each.effort for each in gridpress.generate(level, count, 1, kind=kind)])
        for level in KINDS[kind].clues
    }
    return {
        level: float((efforts[level][:, None] > efforts[below]).mean())
        for below, level in pairwise(efforts)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(EFFORT_BANDS))
    parser.add_argument("--count", type=int, default=60, help="of each level")
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        shares = shares_of(kind, arguments.count).items()
        print(f"{kind}:", ", ".join(f"{level} {share:.0%}" for level, share in shares), flush=True)


if __name__ == "__main__":
    main()
