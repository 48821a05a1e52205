"""Counts readers' plays, without tracking them.

An address is used to limit what one caller can add. It stays in memory, and no count is tied to it.
"""

import asyncio
import hmac
import logging
from collections import OrderedDict, defaultdict
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from app.web.limits import subscriber_at
from gridpress.errors import RequestError
from models.publishing.plays import LONGEST_SECONDS, Played, Tally, add_plays
from models.refusals import ForbiddenError
from publishing.pages.readers import Issue, IssuePuzzle

log = logging.getLogger(__name__)

MOST_FROM_ONE_ADDRESS = 20
"""Starts of a puzzle, and solves, as a household or a school shares an address. One is timed."""
_MOST_REMEMBERED = 300_000
_MOST_TOTALS = 1000
_SECONDS_BETWEEN_WRITES = 0.5
_LEAST_SECONDS_FOR_A_CELL = 0.5


class Play(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    slot: int = 1
    event: Literal["start", "solve"]
    seconds: int | None = Field(None, ge=0)
    hints: int = Field(0, ge=0)
    grid: str | None = Field(None, max_length=512, description="As the feed gives a `solution`.")

    @model_validator(mode="after")
    def _a_solve_is_whole(self) -> Self:
        if self.event == "solve" and None in (self.seconds, self.grid):
            raise ValueError("a solve needs seconds and grid")
        return self


class Standing(BaseModel):
    """How a solve compares. Both are null until enough readers have been timed."""

    median_seconds: int | None = None
    faster_than: int | None = Field(None, description="In per cent of the puzzle's solvers.")


class Counter:
    """A lone play is stored before it is answered. A crowd's follow together, twice a second."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: OrderedDict[int, int] = OrderedDict()
        self._new: defaultdict[Played, Tally] = defaultdict(Tally)
        self._totals: dict[Played, Tally] = {}
        self._writing: asyncio.Task[None] | None = None

    async def take(self, address: str, issue: Issue, puzzle: IssuePuzzle, play: Play) -> Standing:
        if not issue.publication.player.count:
            raise ForbiddenError("this publication counts no plays")
        grid = (play.grid or "").upper().encode(errors="replace")
        is_right = hmac.compare_digest(grid, puzzle.solution.standard.encode())
        # Where Check is withheld, a wrong grid gets the very answer that the right one does.
        is_secret = not (issue.answered or issue.publication.player.check)
        if play.event == "solve" and not (is_right or is_secret):
            raise RequestError("that is not the solution", at="grid")
        played = Played(issue.publication_id, issue.date, puzzle.graded.id)
        tally, seconds = self._new[played], play.seconds or 0
        mark = subscriber_at(address), played
        if play.event == "start":
            tally.starts += self._is_among_first(MOST_FROM_ONE_ADDRESS, mark, "start")
        elif is_right:
            tally.solves += self._is_among_first(MOST_FROM_ONE_ADDRESS, mark, "solve")
            least = _LEAST_SECONDS_FOR_A_CELL * puzzle.clues.values.count(0)
            is_fair = not play.hints and least <= seconds <= LONGEST_SECONDS
            if is_fair and self._is_among_first(1, subscriber_at(address, 48), played):
                tally.add_time(seconds)
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write())
            await asyncio.shield(self._writing)
        total = self._totals.get(played)
        if is_secret or play.event == "start" or not (total and (median := total.median_seconds)):
            return Standing()
        share = total.share_slower_than(seconds)
        return Standing(median_seconds=median, faster_than=min(99, round(100 * share)))

    def _is_among_first(self, most: int, *what: object) -> bool:
        """Only a hash is remembered, which Python salts anew in each process."""
        mark = hash(what)
        self._seen[mark] = count = self._seen.pop(mark, 0) + 1
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.popitem(last=False)
        return count <= most

    async def _write(self, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        new, self._new = self._new, defaultdict(Tally)
        try:
            totals = await asyncio.to_thread(self._store, new)
            self._totals = self._totals | totals if len(self._totals) < _MOST_TOTALS else totals
        except SQLAlchemyError:
            log.warning("plays were not stored", exc_info=True)
        if self._new:
            self._writing = asyncio.create_task(self._write(_SECONDS_BETWEEN_WRITES))

    def _store(self, new: dict[Played, Tally]) -> dict[Played, Tally]:
        with self._engine.begin() as connection:
            return add_plays(connection, new)
