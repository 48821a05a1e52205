"""Generate graded puzzles."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator
from numbers import Integral

from gridpress.engine.solver import load_kernels
from gridpress.errors import RequestError
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.ranges import Range
from gridpress.generating.reach import check_reach
from gridpress.generating.request import Request
from gridpress.generating.search import Search
from gridpress.puzzle.ratings import LEVELS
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
    hardest: str | None = None,
    without: str | Iterable[str] | None = None,
    steps: int | None = None,
    pattern: str | None = None,
    style: str | None = None,
    attempts: int | None = None,
) -> Iterator[Puzzle]:
    """Make `count` puzzles, each from a solution grid of its own while the kind has any left.

    The same seed and options give the same puzzles. A search that keeps failing raises
    `ExhaustedError`; with `attempts`, it ends quietly after trying that many grids.
    """
    request = Request.parse(
        level, kind=kind, symmetry=symmetry, clues=clues, rating=rating, needs=needs,
        minutes=minutes, hardest=hardest, without=without, steps=steps, pattern=pattern,
        style=style,
    )  # fmt: skip
    seed = secrets.randbits(128) if seed is None else _whole("seed", seed)
    attempts = None if attempts is None else _whole("attempts", attempts)
    count = _whole("count", count)
    if attempts is None:
        check_reach(request)
    return puzzles_for(request, count, seed, attempts)


def puzzles_for(request: Request, count: int, seed: int, attempts: int | None) -> Iterator[Puzzle]:
    yield from Search(request, _stream(seed, request)).puzzles(count, attempts)


def prepare(request: Request | None = None) -> None:
    """Compile or load what a request needs, or what any would, so that forks inherit it."""
    PuzzleGenerator(request or Request.parse(LEVELS[-1].name), 0)
    load_kernels()


def _whole(name: str, number: object) -> int:
    if not isinstance(number, Integral) or int(number) < 0:
        raise RequestError(f"{name} must be a whole number, 0 or more, not {number!r}")
    return int(number)


def _stream(seed: int, request: Request) -> int:
    text = json.dumps(
        [hex(seed), request.options() | {"symmetry": request.symmetry}], sort_keys=True
    )
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)
