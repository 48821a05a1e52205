"""Generate graded puzzles."""

import hashlib
import itertools
import json
import secrets
from collections.abc import Iterator
from numbers import Integral

from gridpress.engine.generate.generator import PuzzleGenerator
from gridpress.engine.solver import load_kernels
from gridpress.errors import ExhaustedError, RequestError
from gridpress.generating.budget import budget_for
from gridpress.generating.ranges import Range
from gridpress.generating.request import Request
from gridpress.grading.grade import describe
from gridpress.grading.levels import LEVELS
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.record import Puzzle


def generate(
    level: str | None = None,
    count: int = 1,
    seed: int | None = None,
    *,
    kind: str | None = None,
    symmetry: str | None = None,
    clues: Range | None = None,
    rating: Range | None = None,
    needs: str | None = None,
    minutes: Range | None = None,
    attempts: int | None = None,
) -> Iterator[Puzzle]:
    """Make `count` puzzles, each from a solution grid of its own.

    The same seed and options give the same puzzles. A search that keeps failing raises
    `ExhaustedError`; with `attempts`, it ends quietly after trying that many grids.
    """
    ranges = {"clues": clues, "rating": rating, "minutes": minutes}
    request = Request.parse(level, kind=kind, symmetry=symmetry, needs=needs, **ranges)
    seed = secrets.randbits(128) if seed is None else _whole("seed", seed)
    attempts = None if attempts is None else _whole("attempts", attempts)
    return _puzzles(request, _stream(seed, request), _whole("count", count), attempts)


def prepare(request: Request | None = None) -> None:
    """Compile or load what a request needs, or what any would, so that forks inherit it."""
    PuzzleGenerator(request or Request.parse(LEVELS[-1].name), 0)
    load_kernels()


def _whole(name: str, number: object) -> int:
    if not isinstance(number, Integral) or int(number) < 0:
        raise RequestError(f"{name} must be a whole number, 0 or more, not {number!r}")
    return int(number)


def _stream(seed: int, request: Request) -> int:
    text = json.dumps([hex(seed), request.options()], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def _puzzles(request: Request, stream: int, count: int, attempts: int | None) -> Iterator[Puzzle]:
    generator = PuzzleGenerator(request, stream)
    is_small, seen = kind_named(request.kind).is_small, set[str]()
    patience = budget_for(request).patience if attempts is None else attempts
    found = fruitless = 0
    for _ in itertools.count() if attempts is None else range(attempts):
        if found == count:
            return
        if fruitless == patience:
            raise ExhaustedError(
                f"found {found:,} of {count:,} puzzles ({request.describe()}), and then none in "
                f"{patience:,} grids; widen the request"
            )
        fruitless += 1
        if made := generator.attempt():
            puzzle = describe(*made, request.symmetry)
            marks = (puzzle.solution, puzzle.fingerprint) if is_small else ()
            if _takes(puzzle, request.minutes) and seen.isdisjoint(marks):
                seen.update(marks)
                found, fruitless = found + 1, 0
                yield puzzle


def _takes(puzzle: Puzzle, minutes: tuple[float, float] | None) -> bool:
    if minutes is None:
        return True
    return puzzle.minutes is not None and minutes[0] <= puzzle.minutes <= minutes[1]
