"""What all requests share, and what a route is given to work with."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable
from datetime import UTC, date, datetime
from functools import partial
from math import inf
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from sqlalchemy import Engine
from starlette.exceptions import HTTPException

from app.actions.call import Call, Permission
from app.web.counting import Counter
from app.web.limits import Allowance, Lane, seems_a_proxy
from models.pipeline.presence import note_unknown_proxy
from models.settings import Settings
from publishing.pages.look import files_of
from publishing.pages.readers import Issue, NotPublishedError, PublicPaper, public_paper, versions
from scheduler.ordering import restock, wait_for_service

log = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 20


class Site:
    def __init__(
        self,
        engine: Engine,
        settings: Settings,
        now: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self.engine = engine
        self.settings = settings
        self.now = now
        self.cache = IssueCache(engine, now)
        self.allowance = Allowance()
        self.allowance_of_plays = Allowance(moves="plays")
        self.counter = Counter(engine)
        self.playing = Lane(threads=1, places=32)
        """For the engine's work on behalf of readers."""
        self.examining = Lane(threads=2, places=32)
        """For the same on behalf of those with a token."""
        self.proxy_noted_at = -inf


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]


async def _call_of(request: Request, site: ThisSite) -> Call:
    """If the stock is short, an action waits a little for the running service."""
    wait = partial(wait_for_service, site.engine, time.monotonic() + LONGEST_WAIT_SECONDS)
    fill = partial(restock, site.engine, wait)
    return Call(request.state.caller, site.engine, site.settings, fill, site.now, site.cache.forget)


ThisCall = Annotated[Call, Depends(_call_of)]


def own_url(request: Request) -> str:
    """Where the one who asks reaches this service."""
    return str(request.base_url).rstrip("/")


def needs(permission: Permission) -> list[Any]:
    """The `dependencies` of a route that calls no action, or shows the form for one."""

    async def require(call: ThisCall) -> None:
        call.caller.require(permission)

    return [Depends(require)]


async def spend_a_move(request: Request, site: ThisSite) -> None:
    await spend(request, site, site.allowance)


async def spend(request: Request, site: Site, allowance: Allowance) -> str:
    """Gives the address. If it is turned away and seems to be a proxy's, `status` says so."""
    assert request.client
    address = request.client.host
    try:
        allowance.spend(address)
    except HTTPException:
        now = time.monotonic()
        if now - site.proxy_noted_at > 60 and seems_a_proxy(address, request.headers):
            site.proxy_noted_at = now
            await asyncio.to_thread(_note_proxy, site.engine, address)
        raise
    return address


def _note_proxy(engine: Engine, address: str) -> None:
    log.warning("readers share one limit", extra={"proxy": address})
    with engine.begin() as connection:
        note_unknown_proxy(connection, address)


T = TypeVar("T")
_Kept = dict[Hashable, tuple[object, asyncio.Future[Any]]]
"""What is read or being read, with the version that it is good for."""

FRESH_SECONDS = 0.5
"""How long a change that another process makes can go unseen."""


class IssueCache:
    """The public papers and their issues, kept until they change, so a crowd costs one query."""

    def __init__(self, engine: Engine, now: Callable[[], datetime]) -> None:
        self._engine = engine
        self._now = now
        # Whoever crawls the archive must not hold up today's puzzle.
        self._latest = Lane(threads=2, places=128)
        self._archive = Lane(threads=1, places=128)
        # Each paper and its latest issue last until they change, and all else for a moment.
        self._lasting: _Kept = {}
        self._passing: _Kept = {}
        self._since = 0.0

    def forget(self) -> None:
        self._since = -FRESH_SECONDS

    async def slugs(self) -> set[str]:
        return set(await self._versions())

    async def paper(self, slug: str) -> PublicPaper:
        if (version := (await self._versions()).get(slug)) is None:
            raise NotPublishedError
        read = partial(public_paper, slug=slug)
        return await self._read(self._latest, self._lasting, ("paper", slug), version, read)

    def last_seen(self, slug: str) -> PublicPaper | None:
        """The paper as it was last read, for when the database does not answer."""
        _, reading = self._lasting.get(("paper", slug), (None, None))
        return reading.result() if reading and reading.done() and not _has_failed(reading) else None

    async def issue(self, slug: str, day: date | None) -> Issue:
        """With no day, the latest."""
        paper, now = await self.paper(slug), self._now()
        out = paper.date_out(day, now)
        version = paper, paper.todays(now)
        read = partial(paper.issue, day=out, now=now)
        if day is None or out == paper.date_out(None, now):
            return await self._read(self._latest, self._lasting, ("latest", slug), version, read)
        return await self._read(self._archive, self._passing, (slug, out), version, read)

    async def look(self, slug: str) -> dict[str, bytes]:
        """The files of its own look, by name."""
        paper = await self.paper(slug)
        read = partial(files_of, paper=paper)
        return await self._read(self._archive, self._lasting, ("look", slug), paper, read)

    async def _versions(self) -> dict[str, str]:
        if (now := time.monotonic()) - self._since >= FRESH_SECONDS:
            self._passing, self._since = {}, now
        return await self._read(self._latest, self._passing, "versions", None, versions)

    async def _read(
        self,
        lane: Lane,
        kept: _Kept,
        key: Hashable,
        version: object,
        read: Callable[[Engine], T],
    ) -> T:
        if key not in kept or kept[key][0] != version or _has_failed(kept[key][1]):
            kept[key] = version, lane.run(partial(read, self._engine))
        reading: asyncio.Future[T] = kept[key][1]
        # One reader who leaves must not cancel what the others are waiting for.
        return await asyncio.shield(reading)


def _has_failed(reading: asyncio.Future[Any]) -> bool:
    return reading.done() and (reading.cancelled() or reading.exception() is not None)
