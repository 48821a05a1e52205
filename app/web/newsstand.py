"""The public papers and their issues, kept for a moment so that a crowd costs one query."""

import asyncio
import time
from collections.abc import Callable, Hashable
from datetime import date, datetime
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine

from app.web.guards.limits import Lane
from models.database import snapshot
from models.publishing.publications import public_slugs
from publishing.calendar.readers import Issue, NotPublishedError, PublicPaper, public_paper

T = TypeVar("T")

FRESH_SECONDS = 0.5
"""How long a change that another process makes can go unseen."""


class Newsstand:
    def __init__(self, engine: Engine, now: Callable[[], datetime]) -> None:
        self._engine = engine
        self._now = now
        # Whoever crawls the archive must not hold up today's puzzle.
        self._counter = Lane(threads=2, places=128)
        self._archive = Lane(threads=1, places=128)
        self._kept: dict[Hashable, asyncio.Future[Any]] = {}
        self._since = 0.0

    def forget(self) -> None:
        self._since = -FRESH_SECONDS

    async def slugs(self) -> set[str]:
        return await self._read(self._counter, "slugs", public_slugs)

    async def paper(self, slug: str) -> PublicPaper:
        if slug not in await self.slugs():
            raise NotPublishedError
        return await self._read(self._counter, ("paper", slug), partial(public_paper, slug=slug))

    async def issue(self, slug: str, day: date | None) -> Issue:
        """With no day, the latest."""
        paper, now = await self.paper(slug), self._now()
        out = paper.date_out(day, now)
        key = (paper, out, paper.publication.today(now))
        lane = self._counter if out == paper.date_out(None, now) else self._archive
        return await self._read(lane, key, partial(paper.issue, day=out, now=now))

    async def _read(self, lane: Lane, key: Hashable, read: Callable[[Connection], T]) -> T:
        def work() -> T:
            with snapshot(self._engine) as connection:
                return read(connection)

        if (now := time.monotonic()) - self._since >= FRESH_SECONDS:
            self._kept, self._since = {}, now
        if key not in self._kept:
            self._kept[key] = lane.run(work)
        reading: asyncio.Future[T] = self._kept[key]
        # One reader who leaves must not cancel what the others are waiting for.
        return await asyncio.shield(reading)
