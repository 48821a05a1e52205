"""How long commands take from start to end, servers and all.

python -m benchmarks.startup
"""

import os
import statistics

import gridpress
from benchmarks.commands import fresh_home, seconds_of

ROUNDS = 5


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


if __name__ == "__main__":
    main()
