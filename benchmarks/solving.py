"""Solving, grading and the first compile, in CPU time, beside an older checkout.

    git worktree add /tmp/older COMMIT
    python -m benchmarks.solving /tmp/older 17-clue.txt killer-hard.jsonl variants.jsonl

A text file has a classic grid on each line, and JSON Lines have records. Each has one solution.
The checkouts take turns, and the best round counts.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

import gridpress

ROUNDS = 3
HERE = Path(__file__).resolve().parents[1]
COMMAND_GRIDS = 40_000
FIRST_CALLS = {
    "solve": "gridpress.count_solutions('.' * 81)",
    "generate, hard": "next(gridpress.generate('hard', seed=1))",
    "generate, extreme": "next(gridpress.generate('extreme', seed=1))",
}
Figures = dict[str, float]


def seconds(work: Callable[[], object]) -> float:
    """Of the second time, as the first may load kernels."""
    work()
    started = time.process_time()
    work()
    return time.process_time() - started


def time_calls(path: Path) -> Iterator[tuple[str, float]]:
    """It runs in either checkout, so it uses only the public names."""
    lines = path.read_text().splitlines()
    if path.suffix != ".jsonl":
        for call in (gridpress.count_solutions, gridpress.solve, gridpress.grade):
            each = seconds(lambda: [*map(call, lines)]) / len(lines)  # noqa: B023
            yield f"{call.__name__}, µs a grid", 1e6 * each
        return
    times = []
    for record in map(json.loads, lines):
        rules = {name: record.get(name) for name in ("kind", "regions", "cages", "marks")}
        times.append(1e3 * seconds(partial(gridpress.solve, record["puzzle"], **rules)))
    yield from (("the median, ms", median(times)), ("the slowest, ms", max(times)))


def run_in(checkout: Path, *arguments: object, **environment: str) -> tuple[float, str]:
    """The CPU-seconds and the output of a Python. No output if it fails."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(checkout)} | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode and checkout == HERE:
        raise SystemExit(done.stderr)
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return used, "" if done.returncode else done.stdout


def calls(path: Path, checkout: Path) -> Figures:
    """Empty if the checkout lacks a kind that the file has."""
    program = f"import runpy; runpy.run_path({__file__!r})['report']({str(path)!r})"
    return dict(json.loads(run_in(checkout, "-c", program)[1] or "[]"))


def report(path: str) -> None:
    print(json.dumps([*time_calls(Path(path))]))


def commands(path: Path, checkout: Path) -> Figures:
    """Whole commands on the file, given as often as it takes to outweigh their start."""
    grids = len(path.read_text().splitlines())
    figures = {}
    for command, wanted in (("count", 1), ("solve", 1), ("grade", 0.25)):
        times = max(1, round(wanted * COMMAND_GRIDS / grids))
        used, output = run_in(checkout, "-m", "app", command, *[path] * times)
        assert output.count("\n") == grids * times
        figures[f"the command {command} on {grids * times:,}, s"] = used
    return figures


def first_calls(checkout: Path) -> Figures:
    figures = {}
    for name, call in FIRST_CALLS.items():
        with tempfile.TemporaryDirectory() as empty:
            program = f"import gridpress; {call}"
            figures[f"{name}, s"] = run_in(checkout, "-c", program, GRIDPRESS_CACHE=empty)[0]
    return figures


def compare(title: str, measure: Callable[[Path], Figures], older: Path, rounds: int) -> None:
    ours, theirs = zip(*((measure(HERE), measure(older)) for _ in range(rounds)), strict=True)
    for name in ours[0]:
        now, then = (min(each.get(name, 0) for each in side) for side in (ours, theirs))
        beside = f"{then:9.1f} {then / now:6.1f}x" if then else ""
        print(f"{f'{title}: {name}':56} {now:9.1f} {beside}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("older", type=Path, help="the checkout to compare with")
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--compile", action="store_true", help="also start with an empty cache")
    arguments = parser.parse_args()
    print(f"{'':56} {'now':>9} {'older':>9} {'ratio':>7}")
    for path in arguments.files:
        compare(path.name, partial(calls, path), arguments.older, ROUNDS)
        if path.suffix != ".jsonl":
            compare(path.name, partial(commands, path), arguments.older, ROUNDS)
    if arguments.compile:
        compare("the first", first_calls, arguments.older, 1)


if __name__ == "__main__":
    main()
