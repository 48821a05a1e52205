"""Speed and peak memory of the file reader: `python -m benchmarks.reading [LINES]`."""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

from gridpress.formats.entries import Entry, ReadOptions
from gridpress.formats.reading import read_puzzles

PUZZLE = "14..3..96......5....36..7489....4......3.5......1....7784..31....1......32..4..89"
SOLUTION = "147538296869427513253619748916274835472385961538196427784963152691852374325741689"
FORMS = {
    "one to a line": f"{PUZZLE}\n",
    "CSV with solutions": f"2026-01-13,{PUZZLE},{SOLUTION},easy\n",
    "JSON Lines": json.dumps({"puzzle": PUZZLE, "solution": SOLUTION}) + "\n",
    "grids in rows": "".join(PUZZLE[start : start + 9] + "\n" for start in range(0, 81, 9)) + "\n",
}


def measure(path: Path) -> tuple[int, float, float]:
    """Puzzles read, CPU seconds, and the peak memory of this process in MB."""
    started = time.process_time()
    with path.open("rb") as stream:
        count = sum(
            isinstance(item, Entry) for item in read_puzzles(stream, path.name, ReadOptions())
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return count, time.process_time() - started, peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure_afresh(piece: str, lines: int) -> tuple[int, float, float]:
    repeats = lines // piece.count("\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "puzzles")
        with path.open("w") as stream:
            stream.writelines(piece for _ in range(repeats))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            result = pool.apply(measure, (path,))
    assert result[0] == repeats
    return result


def main(lines: int = 1_000_000) -> None:
    print(f"| form | lines per CPU-second | MB at {lines // 100:,} lines | MB at {lines:,} |")
    print("| --- | --- | --- | --- |")
    for name, piece in FORMS.items():
        small = measure_afresh(piece, lines // 100)[2]
        _, seconds, large = measure_afresh(piece, lines)
        print(f"| {name} | {round(lines / seconds, -3):,.0f} | {small:.0f} | {large:.0f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
