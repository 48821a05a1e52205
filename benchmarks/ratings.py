"""Compares our ratings with those in CSV files, and with our own for shuffled copies.

A file needs the columns `puzzle` and `se`. With --hardest, also times a file of puzzles.
"""

import argparse
import csv
import random
import time
from pathlib import Path
from statistics import fmean

import gridpress
from gridpress.generating.generate import prepare
from tests.reference import shuffled

BANDS = {
    "up to 4.0": (1.0, 4.0),
    "up to 6.2": (1.0, 6.2),
    "6.5 to 7.9": (6.5, 7.9),
    "8.0 and up": (8.0, 12.0),
    "6.5 and up": (6.5, 12.0),
}
SHUFFLES = 5


def gap(one: float, other: float) -> float:
    return round(abs(one - other), 1)


def report_agreement(path: Path) -> None:
    with path.open(newline="") as file:
        rows = [(gridpress.grade(row["puzzle"]), float(row["se"])) for row in csv.DictReader(file)]
    print(f"\n{path.name}\nrated         rows    exact  within 0.2")
    for name, (low, high) in BANDS.items():
        if gaps := [gap(ours.rating, theirs) for ours, theirs in rows if low <= theirs <= high]:
            exact, near = (fmean(each <= most for each in gaps) for most in (0, 0.2))
            print(f"{name:11} {len(gaps):6,} {exact:8.2%} {near:11.2%}")
    print(f"lower bounds: {sum(not ours.rating_exact for ours, _ in rows)}")

    chance = random.Random(1)
    pairs = [(ours, gridpress.grade(shuffled(ours.puzzle, chance))) for ours, _ in rows * SHUFFLES]
    kept = fmean(a.level == b.level and gap(a.rating, b.rating) <= 0.1 for a, b in pairs)
    print(f"shuffled copies at the same level and within 0.1: {kept:.2%} of {len(pairs):,}")


def report_hardest(path: Path) -> None:
    prepare()
    seconds, bounds = [], 0
    for puzzle in path.read_text().split():
        started = time.perf_counter()
        bounds += not gridpress.grade(puzzle).rating_exact
        seconds.append(time.perf_counter() - started)
    print(f"\n{path.name}: {len(seconds)} puzzles, {bounds} lower bounds, ", end="")
    print(f"the slowest in {max(seconds):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rated", type=Path, nargs="+")
    parser.add_argument("--hardest", type=Path)
    arguments = parser.parse_args()
    for path in arguments.rated:
        report_agreement(path)
    if arguments.hardest:
        report_hardest(arguments.hardest)


if __name__ == "__main__":
    main()
