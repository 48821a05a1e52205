"""What all requests share."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import Engine

from app.web.guards.limits import Allowance, Lane
from app.web.newsstand import Newsstand
from models.settings import Settings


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
        self.newsstand = Newsstand(engine, now)
        self.allowance = Allowance()
        self.playing = Lane(threads=1, places=32)
        """For the engine's work on behalf of readers."""
        self.examining = Lane(threads=2, places=32)
        """For the same on behalf of those with a token."""


async def _site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site_of)]
