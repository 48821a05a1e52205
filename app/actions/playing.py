"""Playing a puzzle: practice games, and the answers to Check and Hint.

A reader's page never holds the solution, so what a publication turns off is really off.
"""

import hashlib
import hmac
import json
import re
import secrets
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Engine

import gridpress
from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError
from gridpress.generating.options import PLAIN
from gridpress.generating.reach import budget_for
from gridpress.generating.request import Request
from gridpress.grading.grade import grade_grid
from gridpress.grading.hints import Hint, next_hint
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.kinds import KINDS, kind_named, nearest_made
from gridpress.puzzle.record import Puzzle
from models.refusals import ConflictError, ForbiddenError, NotFoundError
from models.stock.puzzles import get_puzzle, ids_by_fingerprint
from models.tokens import signature_of
from publishing.settings.publication import Publication

Aid = Literal["check", "hint"]

PRACTICE_LEVELS = ("beginner", "easy", "medium", "hard")
LEVELS_BY_KIND = {
    name: tuple(level for level in PRACTICE_LEVELS if level in kind.clues)
    for name, kind in KINDS.items()
}
DESK_STYLE = Publication.model_construct(slug="desk", name="Gridpress", start=date.min)
"""Every default: English, and all aids on."""
_MOST_CANDIDATES = 40


class Progress(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    puzzle: str = Field(max_length=512, description="The identity of what the reader has open.")
    entries: list[int] = Field(max_length=512, description="A digit for each cell, or 0.")


@dataclass(frozen=True, slots=True)
class Game:
    house_style: Publication
    """Gives the language, the names of levels, and which aids are on."""
    clues: Grid
    solution: bytes
    level: str

    @classmethod
    def of(cls, house_style: Publication, puzzle: Puzzle) -> Self:
        return cls(house_style, Grid.of(puzzle), to_values(puzzle.solution), puzzle.level)

    def give(self, aid: Aid, progress: Progress) -> tuple[list[int], Hint | None]:
        """The cells that are wrong and, if a hint is wanted and none is wrong, the hint."""
        player = self.house_style.player
        if not (player.check if aid == "check" else player.hints):
            raise ForbiddenError(f"this publication has turned {aid}s off")
        filled, solution = self._filled(progress), self.solution
        wrong = [cell for cell, digit in enumerate(filled) if digit not in (0, solution[cell])]
        if aid == "check":
            return wrong, None
        # One mistake is all that a hint shows, as the paper may have turned Check off.
        return wrong[:1], None if wrong else next_hint(
            self.clues, filled, self.house_style.language
        )

    def _filled(self, progress: Progress) -> bytes:
        if progress.puzzle != identity_of(self.clues):
            raise ConflictError("this puzzle has been replaced; load the page again")
        clues, size = self.clues.values, self.clues.constraints.digits
        entries = progress.entries
        if len(entries) != len(clues) or not all(0 <= digit <= size for digit in entries):
            raise RequestError(
                f"give {len(clues)} numbers from 0 to {size} as entries", at="entries"
            )
        return bytes(clue or entry for clue, entry in zip(clues, entries, strict=True))


def identity_of(grid: Grid) -> str:
    """What tells a puzzle from the others of its kind, in saved games and in a reader's requests.

    That is its clues, followed by a digest of any cages or marks, as there may be no clue at all.
    """
    marks = (mark[: 2 if mark.sum is None else 3] for mark in grid.constraints.marks)
    own = [*grid.constraints.cages, *marks]
    digest = hashlib.sha256(json.dumps(own).encode()).hexdigest()[:16]
    return f"{grid.standard} {digest}" if own else grid.standard


@action(Permission.READ_STOCK)
def stored_game(call: Call, puzzle_id: int) -> Game:
    with call.engine.connect() as connection:
        return Game.of(DESK_STYLE, get_puzzle(connection, puzzle_id))


@dataclass(frozen=True, slots=True)
class Practice:
    """A game that is made on request. Its puzzle is never stored, and never one that is."""

    kind: str
    level: str
    code: str = ""
    """The puzzle itself, so that a game outlasts any change to the generator. It is signed, so that
    nobody can have a puzzle of their own solved. Or else 16 hexadecimal digits: a seed."""

    @classmethod
    def parse(cls, kind: str, level: str | None, code: str = "") -> Self:
        """With no code, a new game: an easy one by default, and within the levels of its kind."""
        if (name := level_named(level or "easy").name) not in PRACTICE_LEVELS:
            raise RequestError(f"practice goes from beginner up to hard, not {name}")
        if not code and name not in (levels := LEVELS_BY_KIND.get(kind_named(kind).name, (name,))):
            name = levels[0 if name == PRACTICE_LEVELS[0] else -1]
        return cls(Request.parse(name, kind=kind).kind, name, code)

    @classmethod
    def like(cls, kind: str, level: str) -> Self:
        """A new game that is as near to this kind and level as practice goes."""
        kind = nearest_made(kind_named(kind)).name
        return cls.parse(kind, level if level in PRACTICE_LEVELS else PRACTICE_LEVELS[-1])

    @property
    def path(self) -> str:
        return f"practice/{self.kind}/{self.level}/{self.code}"

    def dealt(self, engine: Engine) -> Self:
        """With a new puzzle."""
        grid = Grid.of(self._first_new(engine, self._candidates(secrets.randbits(256), None)))
        fields = {"puzzle": grid.standard, **grid.constraints.own_fields()}
        packed = urlsafe_b64encode(zlib.compress(json.dumps(fields).encode())).decode().rstrip("=")
        return replace(self, code=self._signed(engine, packed))

    def puzzle(self, engine: Engine) -> Puzzle:
        if re.fullmatch("[0-9a-f]{16}", self.code):
            return self._first_new(engine, self._seeded())
        packed = self.code.partition(".")[0]
        if not hmac.compare_digest(self.code.encode(), self._signed(engine, packed).encode()):
            raise NotFoundError("there is no such practice game")
        return self._first_new(engine, iter([_unpacked(self.kind, packed)]))

    def _signed(self, engine: Engine, packed: str) -> str:
        return f"{packed}.{signature_of(engine, replace(self, code=packed).path)}"

    def _first_new(self, engine: Engine, candidates: Iterator[Puzzle]) -> Puzzle:
        for puzzle in candidates:
            with engine.connect() as connection:
                if not ids_by_fingerprint(connection, [puzzle.fingerprint]):
                    return puzzle
        raise ConflictError(f"no {self.level} {self.kind} puzzle is left for practice")

    def _seeded(self) -> Iterator[Puzzle]:
        if first := _first_of_seed(self):
            yield first
            yield from self._candidates(_seed_of(self.code), PLAIN)

    def _candidates(self, seed: int, style: str | None) -> Iterator[Puzzle]:
        """They take at most the attempts of one job."""
        attempts = budget_for(Request.parse(self.level, kind=self.kind, style=style)).job_attempts
        yield from gridpress.generate(
            self.level, _MOST_CANDIDATES, seed, kind=self.kind, style=style, attempts=attempts
        )


def _seed_of(code: str) -> int:
    """Hashed, so that nobody can choose the seed of a batch."""
    return int.from_bytes(hashlib.sha256(f"practice {code}".encode()).digest())


# These two are kept, as every check and hint needs the puzzle again, and a samurai takes a while.
@lru_cache(maxsize=1024)
def _first_of_seed(practice: Practice) -> Puzzle | None:
    return next(practice._candidates(_seed_of(practice.code), PLAIN), None)


@lru_cache(maxsize=1024)
def _unpacked(kind: str, packed: str) -> Puzzle:
    fields = json.loads(zlib.decompress(urlsafe_b64decode(f"{packed}==")))
    return grade_grid(Grid.read(kind=kind, **fields))
