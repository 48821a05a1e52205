"""How long commands take from start to end, servers and all, and how long Ctrl-C takes.

python -m benchmarks.startup
"""

import os
import signal
import statistics
import subprocess
import time
from pathlib import Path
from unittest.mock import patch

import gridpress
from benchmarks.commands import fresh_home, seconds_of
from tests.deployment import GRIDPRESS

ROUNDS = 5


def seconds_to_stop(after: float, *arguments: object) -> float:
    """From a Ctrl-C, so many seconds into a command, to the command's end."""
    command = subprocess.Popen([GRIDPRESS, *map(str, arguments)], stderr=subprocess.DEVNULL)
    time.sleep(after)
    started = time.perf_counter()
    command.send_signal(signal.SIGINT)
    assert command.wait() == 128 + signal.SIGINT, f"{arguments[0]} ended before the Ctrl-C"
    return time.perf_counter() - started


def time_ctrl_c(home: Path) -> None:
    long_count = ("count", "--limit", 10_000_000, "." * 256)
    long_batch = ("generate", "--level", "extreme", "--count", 10**6)
    seconds_of("count", "." * 256)
    for label, arguments in {"a long count": long_count, "a long generate": long_batch}.items():
        slowest = max(seconds_to_stop(after, *arguments) for after in (3, 5, 7))
        print(f"{f'Ctrl-C in {label}':48} {slowest:6.2f} s")
        waits = []
        for after in (3, 5, 7):
            with patch.dict(os.environ, GRIDPRESS_CACHE=str(home / f"{label} {after}")):
                waits.append(seconds_to_stop(after, *arguments))
        print(f"{'the same, while it compiles':48} {max(waits):6.2f} s")


def main() -> None:
    puzzle = next(gridpress.generate(seed=1)).puzzle
    with fresh_home() as home:
        for level in ("hard", "extreme"):
            os.environ["GRIDPRESS_CACHE"] = str(home / f"kernels for {level}")
            with fresh_home():
                first = seconds_of("generate", "--level", level, "--count", 10)
            print(f"{f'first run, {level}':48} {first:6.2f} s")
        os.environ["GRIDPRESS_HOME"] = str(home)
        calls: dict[str, list[object]] = {
            "--help": ["--help"],
            "solve": ["solve", puzzle],
            "stock": ["stock"],
            "generate --count 10": ["generate", "--count", 10],
        }
        for label, arguments in calls.items():
            seconds_of(*arguments)
            median = statistics.median(seconds_of(*arguments) for _ in range(ROUNDS))
            print(f"{label:48} {median:6.2f} s")
        time_ctrl_c(home)


if __name__ == "__main__":
    main()
