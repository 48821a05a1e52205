"""Practice puzzles: made on request, never stored, and never one that is."""

import hashlib
import re
import secrets
from dataclasses import dataclass

from sqlalchemy import Engine

import gridpress
from gridpress.errors import RequestError
from gridpress.generating.budget import budget_for
from gridpress.generating.options import PLAIN
from gridpress.generating.request import Request
from gridpress.grading.levels import level_named
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.record import Puzzle
from models.refusals import ConflictError, NotFoundError
from models.stock.puzzles import ids_by_fingerprint

PRACTICE_LEVELS = ("beginner", "easy", "medium", "hard")
_MOST_CANDIDATES = 40


@dataclass(frozen=True, slots=True)
class Practice:
    """One game. Its code always gives the same puzzle, unless that has since been stored."""

    kind: str
    level: str
    code: str

    @classmethod
    def parse(cls, kind: str, level: str | None, code: str | None = None) -> "Practice":
        """With no code, a new game. With no level an easy one, if the kind has those."""
        level = level or ("easy" if "easy" in kind_named(kind).clues else "beginner")
        if (name := level_named(level).name) not in PRACTICE_LEVELS:
            raise RequestError(f"practice goes from beginner up to hard, not {name}")
        if code is not None and not re.fullmatch("[0-9a-f]{16}", code):
            raise NotFoundError("there is no such practice game")
        return cls(Request.parse(name, kind=kind).kind, name, code or secrets.token_hex(8))

    @property
    def path(self) -> str:
        return f"practice/{self.kind}/{self.level}/{self.code}"

    def puzzle(self, engine: Engine) -> Puzzle:
        """It takes at most the attempts of one job."""
        # Hashed, so that nobody can choose the seed of a batch.
        seed = int.from_bytes(hashlib.sha256(f"practice {self.code}".encode()).digest())
        attempts = budget_for(Request.parse(self.level, kind=self.kind)).job_attempts
        # Plain, as a saved game keeps only its code.
        made = gridpress.generate(
            self.level, _MOST_CANDIDATES, seed, kind=self.kind, style=PLAIN, attempts=attempts
        )
        for puzzle in made:
            with engine.connect() as connection:
                if not ids_by_fingerprint(connection, [puzzle.fingerprint]):
                    return puzzle
        raise ConflictError(f"no {self.level} {self.kind} puzzle is left for practice")


def kind_to_practise(after: str) -> str:
    """The kind that was just played, if it comes in every level."""
    return after if set(PRACTICE_LEVELS) <= KINDS[after].clues.keys() else "classic"
