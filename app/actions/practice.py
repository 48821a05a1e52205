"""Practice puzzles: made on request, never stored, and never one that is."""

import hashlib
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Engine

import gridpress
from gridpress.errors import RequestError
from gridpress.generating.budget import budget_for
from gridpress.generating.options import PLAIN
from gridpress.generating.request import Request
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.record import Puzzle
from models.refusals import ConflictError, NotFoundError
from models.stock.puzzles import ids_by_fingerprint

PRACTICE_LEVELS = ("beginner", "easy", "medium", "hard")
LEVELS_BY_KIND = {
    name: tuple(level for level in PRACTICE_LEVELS if level in kind.clues)
    for name, kind in KINDS.items()
}
_MOST_CANDIDATES = 40


@dataclass(frozen=True, slots=True)
class Practice:
    """One game. Its code always gives the same puzzle, unless that has since been stored."""

    kind: str
    level: str
    code: str

    @classmethod
    def parse(cls, kind: str, level: str | None, code: str | None = None) -> "Practice":
        """With no code, a new game: an easy one by default, and no harder than the kind gets."""
        if (name := level_named(level or "easy").name) not in PRACTICE_LEVELS:
            raise RequestError(f"practice goes from beginner up to hard, not {name}")
        if code is None and name not in (levels := LEVELS_BY_KIND[kind_named(kind).name]):
            name = levels[-1]
        if code is not None and not re.fullmatch("[0-9a-f]{16}", code):
            raise NotFoundError("there is no such practice game")
        return cls(Request.parse(name, kind=kind).kind, name, code or secrets.token_hex(8))

    @classmethod
    def like(cls, kind: str, level: str) -> "Practice":
        """A new game that is as near to this level as practice goes."""
        return cls.parse(kind, level if level in PRACTICE_LEVELS else PRACTICE_LEVELS[-1])

    @property
    def path(self) -> str:
        return f"practice/{self.kind}/{self.level}/{self.code}"

    def puzzle(self, engine: Engine) -> Puzzle:
        """It takes at most the attempts of one job."""

        def is_new(puzzle: Puzzle) -> bool:
            with engine.connect() as connection:
                return not ids_by_fingerprint(connection, [puzzle.fingerprint])

        if (first := _first_candidate(self)) and is_new(first):
            return first
        if found := first and next(filter(is_new, _candidates(self)), None):
            return found
        raise ConflictError(f"no {self.level} {self.kind} puzzle is left for practice")


def _candidates(practice: Practice) -> Iterator[Puzzle]:
    # Hashed, so that nobody can choose the seed of a batch.
    seed = int.from_bytes(hashlib.sha256(f"practice {practice.code}".encode()).digest())
    level, kind = practice.level, practice.kind
    attempts = budget_for(Request.parse(level, kind=kind)).job_attempts
    # Plain, as a saved game keeps only its code.
    yield from gridpress.generate(
        level, _MOST_CANDIDATES, seed, kind=kind, style=PLAIN, attempts=attempts
    )


@lru_cache(maxsize=1024)
def _first_candidate(practice: Practice) -> Puzzle | None:
    """Kept, as every check and hint needs the puzzle again, and a samurai takes a while."""
    return next(_candidates(practice), None)
