"""How edited the puzzles are, and what that costs."""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import gridpress
from benchmarks.commands import fresh_home
from gridpress.formats.entries import Entry, ReadOptions
from gridpress.formats.reading import read_puzzles
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.patterns import named_patterns
from gridpress.puzzle.ratings import LEVELS
from tests.deployment import GRIDPRESS
from tests.editorial import FLOORS, broken_rules
from tests.reference import COLUMNS, HOUSES, ROWS

HEADINGS = (
    "clues",
    "an empty row or column",
    "a house with 8 or 9 clues",
    "only one step of its level",
    "that step in the last 20 cells",
    "median minutes",
)
ROUNDS = 5
EXAMPLE_PAPER = Path(__file__).parents[1] / "examples/gazette.toml"


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def show_headings(*cells: str) -> None:
    show(*cells)
    show(*["---"] * len(cells))


def puzzles_in(path: Path) -> Iterator[gridpress.Puzzle]:
    """The sound classic ones."""
    with path.open("rb") as stream:
        for item in read_puzzles(stream, path.name, ReadOptions()):
            if isinstance(item, Entry) and item.grid.kind == "classic":
                try:
                    yield gridpress.grade(item.grid.standard)
                except gridpress.PuzzleError as error:
                    print(f"{item.place}: {error}", file=sys.stderr)


def faults(puzzle: gridpress.Puzzle) -> tuple[bool, ...]:
    def clues(house: list[int]) -> int:
        return sum(puzzle.puzzle[cell] != "." for cell in house)

    steps, floor = gridpress.explain(puzzle.puzzle), level_named(puzzle.level).ratings[0]
    own = [number for number, step in enumerate(steps) if step.rating >= floor] or [len(steps)]
    empty = 81 - puzzle.clues - sum(len(step.placements) for step in steps[: own[0]])
    bare, crowded = min(map(clues, ROWS + COLUMNS)) == 0, max(map(clues, HOUSES)) >= 8
    return bare, crowded, len(own) == 1, empty <= 20


def table(groups: dict[str, list[gridpress.Puzzle]]) -> None:
    show_headings("", "puzzles", *HEADINGS)
    for name, puzzles in groups.items():
        shares = (f"{sum(c) / len(c):.0%}" for c in zip(*map(faults, puzzles), strict=True))
        clues, minutes = (median(getattr(p, key) for p in puzzles) for key in ("clues", "minutes"))
        show(name, f"{len(puzzles):,}", f"{clues:.0f}", *shares, f"{minutes:.1f}")


def table_of_files(paths: list[Path], *, whole: bool) -> None:
    groups = {}
    for path in paths:
        by_level = defaultdict(list)
        for puzzle in puzzles_in(path):
            by_level["" if whole else puzzle.level].append(puzzle)
        names = ("", *(level.name for level in LEVELS))
        groups |= {f"{path.name} {name}": by_level[name] for name in names if name in by_level}
    table(groups)


def check(count: int) -> None:
    for level in FLOORS:
        broken = Counter(
            rule
            for puzzle in gridpress.generate(level, count, seed=1)
            for rule in broken_rules(puzzle.puzzle, level, gridpress.explain(puzzle.puzzle))
        )
        print(f"{count:,} {level}: {dict(broken) or 'all keep the rules'}", flush=True)


def endless(level: str, **options: str) -> Iterator[gridpress.Puzzle]:
    next(puzzles := gridpress.generate(level, 10**9, seed=1, **options))
    return puzzles


def rate(puzzles: Iterator[gridpress.Puzzle], seconds: float) -> float:
    """Per CPU-second. No two may share a solution grid."""
    grids, started = [], time.process_time()
    while (spent := time.process_time() - started) < seconds:
        grids.append(next(puzzles).solution)
    assert len(set(grids)) == len(grids)
    return len(grids) / spent


def rates(seconds: float) -> None:
    show_headings("level", "plain", "edited", "ratio")
    for level in LEVELS:
        both = [endless(level.name, style=style) for style in ("plain", "edited")]
        rounds = [[rate(each, seconds) for each in both] for _ in range(ROUNDS)]
        plain, edited = (sum(column) / ROUNDS for column in zip(*rounds, strict=True))
        show(level.name, f"{plain:,.0f}", f"{edited:,.0f}", f"{edited / plain:.2f}")


def patterns(path: Path, count: int, seconds: float) -> None:
    by_symmetry = defaultdict(list)
    for puzzle in puzzles_in(path):
        if 24 <= puzzle.clues <= 30:
            by_symmetry[puzzle.symmetry == "none"].append(re.sub("[1-9]", "x", puzzle.puzzle))
    sets = {"named": (list(named_patterns()), ("easy", "medium"))} | {
        "without symmetry" if key else "with symmetry": (
            random.Random(1).sample(masks, min(count, len(masks))),
            ("medium", "hard"),
        )
        for key, masks in by_symmetry.items()
    }
    show_headings("patterns", "how many", "level", "slowest", "median")
    for name, (masks, levels) in sets.items():
        for level in levels:
            found = [rate(endless(level, pattern=mask), seconds) for mask in masks]
            show(name, len(masks), level, f"{min(found):,.0f}", f"{median(found):,.0f}")


def records_of(*arguments: object) -> list[dict[str, Any]]:
    done = subprocess.run([GRIDPRESS, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def year() -> None:
    """52 weeks of the example paper, from an empty stock."""
    with fresh_home() as home:
        records_of("publication", "add", EXAMPLE_PAPER, "--json")
        dates = ("--from", "2027-03-01", "--to", "2028-02-27")
        files = ("--format", "json", "--out", home / "out")
        made = records_of("daily", "gazette", *dates, *files, "--json")
    days = [each for each in made if each["slot"] == 1]
    weeks = [
        [each["minutes"] for each in week]
        for _, week in groupby(days, lambda day: date.fromisoformat(day["date"]).isocalendar().week)
    ]
    falling = sum(any(one > other for one, other in pairwise(week)) for week in weeks)
    print(f"{len(days)} issues in {len(weeks)} weeks, of which {falling} fall in minutes")
    for level in ("medium", "hard", "expert"):
        hardest = [list(each["techniques"])[-1] for each in days if each["level"] == level]
        longest = max(len(list(run)) for _, run in groupby(hardest))
        print(f"{level}: {len(set(hardest))} hardest techniques, at most {longest} times running")


def children(count: int) -> None:
    with fresh_home():
        records_of("generate", "--kind", "4x4", "--count", count, "--seed", 1, "--json")
        stored = records_of("export", "--format", "jsonl")
    different = len({gridpress.fingerprint(each["puzzle"]) for each in stored})
    symmetric = sum(each["symmetry"] != "none" for each in stored)
    print(f"{len(stored):,} stored, {different:,} different, {symmetric:,} with symmetry")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    of_files = parts.add_parser("table", help="the faults that a setter sees, by file and level")
    of_files.add_argument("files", nargs="*", type=Path, help="with none, our two styles")
    of_files.add_argument("--whole", action="store_true", help="one row for each file")
    checking = parts.add_parser("check", help="the rules, by a checker apart from the engine")
    checking.add_argument("--count", type=int, default=1000)
    parts.add_parser("rates", help="puzzles per CPU-second, edited against plain")
    masks = parts.add_parser("patterns", help="the same on named patterns, and on real masks")
    masks.add_argument("file", type=Path, help="real puzzles")
    masks.add_argument("--count", type=int, default=25)
    parts.add_parser("year", help="the example paper's weeks, from an empty stock")
    parts.add_parser("children", help="5,000 puzzles of 4x4, into an empty stock")
    given = parser.parse_args()
    if given.part == "check":
        check(given.count)
    elif given.part == "rates":
        rates(0.3)
    elif given.part == "patterns":
        patterns(given.file, given.count, 0.25)
    elif given.part == "year":
        year()
    elif given.part == "children":
        children(5000)
    elif given.files:
        for missing in (path for path in given.files if not path.is_file()):
            parser.error(f"there is no file {missing}")
        table_of_files(given.files, whole=given.whole)
    else:
        table(
            {
                f"{style} {level}": list(gridpress.generate(level, 400, seed=1, style=style))
                for level in list(FLOORS)[:5]
                for style in ("plain", "edited")
            }
        )


if __name__ == "__main__":
    main()
