"""The long checks of the other kinds: all 6x6 grids, the worst cases, and what a puzzle costs."""

import argparse
import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import gridpress
from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.shapes import SYMBOLS

SEEDS = 1000
LEVELS = ("easy", "medium", "hard", "expert")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def giant(seed: int, level: str = "easy") -> gridpress.Puzzle:
    return next(gridpress.generate(level, seed=seed, kind="16x16"))


def damaged(seed: int) -> str:
    """A hard puzzle that has lost some clues and gained a wrong one: the worst for a search."""
    chance, puzzle = random.Random(seed), giant(seed, "hard")
    share = chance.uniform(0.5, 1)
    grid = "".join(clue if chance.random() < share else "." for clue in puzzle.puzzle)
    houses = [house.cells for house in constraints_of("16x16").houses]
    for cell in chance.sample(range(256), 256):
        seen = {grid[peer] for house in houses if cell in house for peer in house}
        if grid[cell] == "." and (wrong := set(SYMBOLS) - seen - {puzzle.solution[cell]}):
            return grid[:cell] + min(wrong) + grid[cell + 1 :]
    return grid


def cost_of(kind: str, level: str, count: int = 50) -> str:
    """The mean CPU time of one puzzle, and the median of its clues."""
    puzzles = gridpress.generate(level, 1 + count, seed=1, kind=kind)
    next(puzzles)
    started = time.process_time()
    clues = statistics.median_low(each.clues for each in puzzles)
    return f"{1000 * (time.process_time() - started) / count:.2f} ms, {clues} clues"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--costs-only", action="store_true", help="leave out the long checks")
    arguments = parser.parse_args()
    for kind in KINDS.values():
        costs = (f"{level} {cost_of(kind.name, level)}" for level in LEVELS if level in kind.clues)
        print(f"one {kind.name}:", "; ".join(costs), flush=True)
    if arguments.costs_only:
        return

    started = time.perf_counter()
    grids = solver_for(constraints_of("6x6")).solve(bytes(36), 10**9)[0]
    print(f"the empty 6x6 has {grids:,} grids, counted in {time.perf_counter() - started:.0f} s")

    giant(0)
    slowest = max(seconds(partial(giant, seed)) for seed in range(SEEDS))
    print(f"{SEEDS:,} seeds of easy 16x16 all finished, the slowest in {slowest:.3f} s")

    slowest = max(seconds(partial(gridpress.count_solutions, damaged(n))) for n in range(SEEDS))
    print(f"{SEEDS:,} damaged 16x16 puzzles were all counted, the slowest in {slowest:.3f} s")


if __name__ == "__main__":
    main()
