"""Runs Gridpress beside Simon Tatham's Solo and qqwing, and prints puzzles per CPU-second.

The contestants take turns, round after round, and the median round counts. Start-up is left out
of ours, and is about a millisecond of theirs. Debian has both peers: sgt-puzzles and qqwing.
Ours have the default style, with its editorial rules. Theirs have no such rules.
"""

import argparse
import itertools
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from statistics import median

import gridpress
from gridpress.generating.generate import prepare
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.request import Request
from gridpress.puzzle.difficulty import EFFORT_BANDS
from gridpress.puzzle.grid import to_text

Work = Callable[[int, int], float]
"""Makes a number of puzzles from a seed, and returns the CPU-seconds that took."""

# Level, the nearest Solo preset, and the nearest qqwing difficulty.
LEVELS = (
    ("beginner", "3x3dt", "simple"),
    ("easy", "3x3db", "easy"),
    ("medium", "3x3di", "intermediate"),
    ("hard", "3x3da", "intermediate"),
    ("expert", "3x3de", "expert"),
    ("diabolical", "3x3du", "expert"),
    ("extreme", "3x3du", "expert"),
)
KINDS = {
    "6x6": "2x3db",
    "8x8": "2x4db",
    "12x12": "3x4db",
    "16x16": "4x4db",
    "x": "3x3xdb",
    "jigsaw": "9jdb",
}
KILLERS = {"easy": "3x3kadt", "medium": "3x3kadb", "hard": "3x3kadi", "expert": "3x3kada"}


def run_timed(program: str, *arguments: str) -> float:
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/games")
    if path is None:
        sys.exit(f"{program} is not installed")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([path, *arguments], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def solo(preset: str) -> Work:
    return lambda count, seed: run_timed("sgt-solo", "--generate", str(count), f"{preset}#{seed}")


def qqwing(difficulty: str) -> Work:
    options = ("--one-line", "--symmetry", "rotate180", "--difficulty", difficulty)
    return lambda count, _seed: run_timed("qqwing", "--generate", str(count), *options)


def cpu_seconds(results: Callable[[], object]) -> float:
    started = time.process_time()
    results()
    return time.process_time() - started


def generated(level: str, kind: str = "classic", **options: str) -> Work:
    return lambda count, seed: cpu_seconds(
        lambda: list(gridpress.generate(level, count, seed, kind=kind, **options))
    )


def minimal_puzzles(count: int, seed: int) -> list[str]:
    generator = PuzzleGenerator(Request.parse(), seed)
    return [to_text(generator.minimal()) for _ in range(count)]


def ungraded(count: int, seed: int) -> float:
    return cpu_seconds(lambda: minimal_puzzles(count, seed))


def graded(count: int, seed: int) -> float:
    puzzles = minimal_puzzles(count, seed)
    return cpu_seconds(lambda: list(map(gridpress.grade, puzzles)))


def rates(contestants: Sequence[Work], rounds: int, seconds: float) -> list[float]:
    def count_for(work: Work) -> int:
        trials = ((count, work(count, 0)) for count in (4**power for power in itertools.count(1)))
        return next(int(count * seconds / took) + 1 for count, took in trials if took > seconds / 8)

    counts = {work: count_for(work) for work in contestants}
    results = [
        [count / work(count, seed) for work, count in counts.items()]
        for seed in range(1, rounds + 1)
    ]
    return [median(column) for column in zip(*results, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1.5, help="the length of one turn")
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--without-qqwing", action="store_true")
    parser.add_argument("--without-bands", action="store_true", help="let levels' efforts overlap")
    arguments = parser.parse_args()
    if arguments.without_bands:
        EFFORT_BANDS.clear()
    prepare()

    rows = [(level, generated(level), preset, difficulty) for level, preset, difficulty in LEVELS]
    rows.append(("minimal, ungraded", ungraded, "3x3db", "any"))
    rows.append(("grading those", graded, "3x3db", "any"))
    rows += [(f"easy {kind}", generated("easy", kind), KINDS[kind], "") for kind in KINDS]
    rows += [
        (f"{level} killer", generated(level, "killer", symmetry="none"), preset, "")
        for level, preset in KILLERS.items()
    ]
    print("| work | Gridpress | Solo | ratio | qqwing | ratio |\n" + "| --- " * 6 + "|")
    for name, work, preset, difficulty in rows:
        if not re.search(arguments.only, name):
            continue
        peers = {preset: solo(preset)}
        if difficulty and not arguments.without_qqwing:
            peers[difficulty] = qqwing(difficulty)
        work(1, 0)
        ours, *theirs = rates((work, *peers.values()), arguments.rounds, arguments.seconds)
        cells = [
            f"`{peer}` {rate:,.1f} | {ours / rate:,.1f}x"
            for peer, rate in zip(peers, theirs, strict=True)
        ]
        print(f"| {name} | {ours:,.0f} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
