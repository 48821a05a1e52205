"""The search that meets a request: attempt after attempt, giving up what is only a preference."""

from collections.abc import Iterator
from dataclasses import replace

from gridpress.errors import ExhaustedError
from gridpress.generating.budget import budget_for
from gridpress.generating.feasible import why_not_edited
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.options import EDITED, PLAIN, PREFERRED
from gridpress.generating.reach import option_to_widen
from gridpress.generating.request import Request
from gridpress.grading.grade import describe
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.patterns import mask_of
from gridpress.puzzle.record import Puzzle

# Preferred rules are dropped once so many puzzles have broken them: at first, and for each kept.
_FIRST_SPARES, _SPARES_FOR_EACH = 16, 4
_RUN_OUT = 3_000
"""Fruitless attempts, after which a kind with few grids has no more of what is sought."""


class Search:
    def __init__(self, request: Request, stream: int) -> None:
        self._request, self._stream, self._kind = request, stream, kind_named(request.kind)
        self._generator = PuzzleGenerator(request, stream)
        self._is_small, self._has_few_grids = self._kind.is_small, self._kind.has_few_grids
        self._style = request.style
        mask = request.pattern and mask_of(request.pattern)
        if request.style == PREFERRED and why_not_edited(self._kind, request.clues, mask):
            self._style = PLAIN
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
                    f"then none in {patience:,} grids; {option_to_widen(self._request)}"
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
