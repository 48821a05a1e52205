"""Solves puzzles of every kind and level by hints alone, and has each hint judged.

python -m benchmarks.hints [PUZZLES]
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from statistics import median

import gridpress
from gridpress.puzzle.kinds import KINDS
from tests.hint_judge import Judge, can_fill, hints_for, rules_of

PUZZLES = 1000


def puzzles_of(kind: str, wanted: int) -> Iterator[gridpress.Puzzle]:
    """Half of all are classic. A kind's share is spread over its levels, the hardest first."""
    half, others = wanted // 2, [name for name in KINDS if name != "classic"]
    share = (
        wanted - half if kind == "classic" else len(range(half)[others.index(kind) :: len(others)])
    )
    levels = list(KINDS[kind].clues)[::-1]
    for index, level in enumerate(levels):
        if count := len(range(share)[index :: len(levels)]):
            yield from gridpress.generate(level, count, seed=1, kind=kind)


def main(wanted: int) -> int:
    faults, solved, given = Counter[str](), 0, 0
    print("kind          puzzles   hints  one step  most steps  median ms  slowest ms")
    for kind in KINDS:
        puzzles, lengths, seconds = list(puzzles_of(kind, wanted)), [], []
        for puzzle in puzzles:
            gridpress.grade(puzzle.puzzle, **rules_of(puzzle))  # Loads the kernels that it needs.
            judge, started = Judge(puzzle), time.process_time()
            for values, hint in hints_for(puzzle):
                seconds.append(time.process_time() - started)
                lengths.append(len(hint.steps))
                for fault in judge.faults(values, hint):
                    faults[fault] += 1
                    print(f"{fault}: {kind} {puzzle.puzzle}, with {values}", flush=True)
                started = time.process_time()
            can_fill.cache_clear()
        solved, given = solved + len(puzzles), given + len(lengths)
        print(
            f"{kind:13} {len(puzzles):7} {len(lengths):7} {lengths.count(1) / len(lengths):9.1%} "
            f"{max(lengths):11} {1000 * median(seconds):10.1f} {1000 * max(seconds):11.0f}",
            flush=True,
        )
    print(f"{solved:,} puzzles, {given:,} hints, {faults.total()} faults", *faults.most_common())
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else PUZZLES))
