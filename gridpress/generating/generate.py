"""Generating puzzles: attempt after attempt, giving up what is only a preference."""

import hashlib
import json
import math
import secrets
from collections.abc import Iterator
from dataclasses import replace
from inspect import Parameter, signature
from numbers import Integral
from typing import Any

from gridpress.engine.solver import load_kernels
from gridpress.errors import ExhaustedError, RequestError
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.options import EDITED, OPTIONS, PLAIN, PREFERRED
from gridpress.generating.reach import budget_for, check_reach, option_to_widen
from gridpress.generating.request import Request, why_not_edited
from gridpress.grading.grade import describe
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.patterns import mask_of
from gridpress.puzzle.ratings import LEVELS
from gridpress.puzzle.record import Puzzle

# Preferred rules are dropped once so many puzzles have broken them: at first, and for each kept.
_FIRST_SPARES, _SPARES_FOR_EACH = 16, 4
_RUN_OUT = 3_000
"""Fruitless attempts, after which a kind with few grids has no more of what is sought."""


def generate(
    level: str | None = None,
    count: int = 1,
    seed: int | None = None,
    *,
    attempts: int | None = None,
    **options: Any,
) -> Iterator[Puzzle]:
    """Make `count` puzzles, each from a solution grid of its own while the kind has any left.

    `options` are those of `gridpress generate`, such as `kind="6x6"` or `clues=(28, 32)`.

    The same seed and options give the same puzzles. A search that keeps failing raises
    `ExhaustedError`; with `attempts`, it ends quietly after trying that many grids.
    """
    request = Request.parse(level, **options)
    seed = secrets.randbits(128) if seed is None else _whole("seed", seed)
    attempts = None if attempts is None else _whole("attempts", attempts)
    count = _whole("count", count)
    if attempts is None:
        check_reach(request)
    return puzzles_for(request, count, seed, attempts)


# So that `help` and `inspect` list each option.
*_own, _ = signature(generate).parameters.values()
_more = (Parameter(x, Parameter.KEYWORD_ONLY, default=None) for x in OPTIONS if x != "level")
vars(generate)["__signature__"] = signature(generate).replace(parameters=[*_own, *_more])


def puzzles_for(request: Request, count: int, seed: int, attempts: int | None) -> Iterator[Puzzle]:
    yield from _PuzzleSearch(request, _stream(seed, request)).puzzles(count, attempts)


def prepare(request: Request | None = None) -> None:
    """Compile or load what a request needs, or what any would, so that forks inherit it."""
    PuzzleGenerator(request or Request.parse(LEVELS[-1].name), 0)
    load_kernels()


def _whole(name: str, number: object) -> int:
    if not isinstance(number, Integral) or int(number) < 0:
        raise RequestError(f"{name} must be a whole number, 0 or more, not {number!r}", at=name)
    return int(number)


def _stream(seed: int, request: Request) -> int:
    """The engine's random stream. Unfinished batches and saved games rely on this very hash."""
    hashed = dict.fromkeys(("level", "needs", "minutes")) | request.given()
    if request.style == PLAIN:
        del hashed["style"]
    text = json.dumps([hex(seed), hashed], sort_keys=True)
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


class _PuzzleSearch:
    def __init__(self, request: Request, stream: int) -> None:
        self._request, self._stream, self._kind = request, stream, kind_named(request.kind)
        self._generator = PuzzleGenerator(request, stream)
        self._is_small, self._has_few_grids = self._kind.is_small, self._kind.has_few_grids
        self._style = request.style
        mask = request.pattern and mask_of(request.pattern)
        if request.style == PREFERRED and why_not_edited(self._kind, request.clues, mask):
            self._style = PLAIN
        self._efforts = request.effort_band or (-math.inf, math.inf)
        self._spares: list[Puzzle] = []
        """Puzzles that break the preferred rules, in case no others come."""
        self._found = 0
        self._seen: set[str] = set()
        """The fingerprints and the solutions so far, in a small kind."""
        self._met: set[bytes] = set()
        """The very clues, which spares describing them again and again as a kind runs out."""
        self._grids_serve_again = False

    def puzzles(self, count: int, attempts: int | None) -> Iterator[Puzzle]:
        """With `attempts` it may end early, but never fails."""
        patience = budget_for(self._request).patience if attempts is None else attempts
        tried = fruitless = 0
        while self._found < count and tried != attempts:
            tried, fruitless = tried + 1, fruitless + 1
            # Every other attempt at a preference is plain, to learn what the rules cost.
            found = self._attempt(
                self._style == EDITED or (self._style != PLAIN and tried % 2 == 1)
            )
            if not found and fruitless == _RUN_OUT and self._has_few_grids:
                if self._widen():
                    fruitless = 0
                else:
                    found = self._drop_rules()
            if fruitless == patience and not found:
                found = self._drop_rules()
            if found:
                fruitless = 0
                yield from found[: count - self._found]
                self._found += len(found)
            elif fruitless == patience and attempts is None:
                raise ExhaustedError(
                    f"found {self._found:,} of {count:,} puzzles ({self._request.describe()}), and "
                    f"then none in {patience:,} grids",
                    advice=option_to_widen(self._request),
                )

    def _attempt(self, steered: bool) -> list[Puzzle]:
        if not (made := self._generator.attempt(edited=steered)):
            return []
        if self._has_few_grids:
            if made[0].values in self._met:
                return []
            self._met.add(made[0].values)
        puzzle = describe(*made, self._request.symmetry)
        minutes = self._request.minutes
        if minutes and not minutes[0] <= (puzzle.minutes or 0) <= minutes[1]:
            return []
        if not self._efforts[0] <= puzzle.effort <= self._efforts[1]:
            return []
        if self._is_small and not self._is_new(puzzle):
            return []
        if self._style != PREFERRED or puzzle.edited:
            return [puzzle]
        self._spares.append(puzzle)
        too_many = len(self._spares) >= _FIRST_SPARES + _SPARES_FOR_EACH * self._found
        return self._drop_rules() if too_many else []

    def _is_new(self, puzzle: Puzzle) -> bool:
        if puzzle.fingerprint in self._seen or (
            puzzle.solution in self._seen and not self._grids_serve_again
        ):
            return False
        self._seen |= {puzzle.fingerprint, puzzle.solution}
        return True

    def _drop_rules(self) -> list[Puzzle]:
        if self._style == PREFERRED:
            self._style = PLAIN
        spares, self._spares = self._spares, []
        return spares

    def _widen(self) -> bool:
        """Let a grid serve again, and then go on without symmetry. False if neither is left."""
        if not self._grids_serve_again:
            self._grids_serve_again = True
            self._met.clear()
            return True
        if not self._request.may_drop_symmetry:
            return False
        self._request = replace(self._request, symmetry="none", may_drop_symmetry=False)
        self._generator = PuzzleGenerator(self._request, ~self._stream)
        return True
