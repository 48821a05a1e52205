"""The size of a pack with hints, and the memory that writing it takes.

python -m benchmarks.packs [--count 100000]
"""

import argparse
import re
import sqlite3
from contextlib import closing

from app.processes.servers import attach
from benchmarks.commands import fresh_home, memory_of, seconds_of
from benchmarks.million import report_memory

LEVELS = ("easy", "medium", "hard", "expert")


def replay(puzzle: str, hints: str) -> str:
    cells = list(puzzle)
    for cell, digit in re.findall(r"(\d+)=(\w)", hints):
        cells[int(cell)] = digit
    return "".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    each = parser.parse_args().count // len(LEVELS)
    mix = ",".join(f"{level}={each}" for level in LEVELS)
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        servers.start(servers.postgres)
        postgres = servers.postgres.process()
        assert postgres
        seconds_of("generate", "--mix", mix, "--seed", 1)
        for name in ("pack.sqlite", "pack.json"):
            command = ("export", "--mix", mix, "--claim", "app", "--hints", "--out", home / name)
            report_memory(name, *memory_of(command, postgres))
            print(f"  {(home / name).stat().st_size / (each * len(LEVELS)):,.0f} bytes a puzzle")
        with closing(sqlite3.connect(home / "pack.sqlite")) as pack:
            joined = "FROM puzzles JOIN hints ON puzzle_id = id"
            sizes = f"SELECT level, avg(length(hints)) {joined} GROUP BY level ORDER BY 2"
            for level, size in pack.execute(sizes):
                print(f"{level}: {size:,.0f} bytes of hints")
            rows = pack.execute(f"SELECT puzzle, hints, solution {joined}")
            solved = sum(replay(puzzle, hints) == solution for puzzle, hints, solution in rows)
            print(f"{solved:,} of {each * len(LEVELS):,} replay to their solutions")


if __name__ == "__main__":
    main()
