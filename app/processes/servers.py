"""The database and the broker that a command works with: the user's own, or embedded ones."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from app.processes.embedded.home import Home, attach
from gridpress.errors import RequestError
from models.database import open_engine, require_own_sessions
from models.schema import migrate, require_current
from models.settings import Settings

_BOTH_OR_NEITHER = (
    "{} is set but {} is not; set both to use your own servers, or neither for the embedded ones"
)


@dataclass(slots=True)
class Servers:
    engine: Engine
    settings: Settings
    """With the URLs of the servers in use."""
    home: Home | None
    """None when the servers are the user's own."""

    def need_broker(self) -> Settings:
        """Start an embedded broker, or check the user's. Return the settings, with both URLs."""
        if self.home:
            url = self.home.start(self.home.redis)
            self.settings = self.settings.model_copy(update={"broker_url": url})
        elif not self.settings.broker_url:
            raise RequestError(
                _BOTH_OR_NEITHER.format("GRIDPRESS_DATABASE_URL", "GRIDPRESS_BROKER_URL")
            )
        else:
            self._call_broker(self.settings.broker_url)
        return self.settings

    def _call_broker(self, url: str) -> None:
        from workers.broker import Broker

        with closing(Broker(url, database="")) as broker:
            broker.waiting()

    def running_broker(self) -> str | None:
        """The broker's URL, without starting an embedded one."""
        if self.home:
            return self.home.redis.url if self.home.is_running(self.home.redis) else None
        return self.settings.broker_url

    def revive(self) -> None:
        """Start again any embedded server that has died or lost its socket."""
        if self.home:
            self.home.start(self.home.postgres)
            if self.settings.broker_url:
                self.home.start(self.home.redis)


@contextmanager
def open_servers(announce: Callable[[str], None], *, any_schema: bool = False) -> Iterator[Servers]:
    """Connect as the settings say. The embedded database migrates itself; another is checked."""
    settings = Settings.load()
    with ExitStack() as stack:
        home, url = None, settings.database_url
        if url is None:
            if settings.broker_url:
                raise RequestError(
                    _BOTH_OR_NEITHER.format("GRIDPRESS_BROKER_URL", "GRIDPRESS_DATABASE_URL")
                )
            _forget_other_postgres()
            home = stack.enter_context(attach(settings.home, announce))
            url = home.start(home.postgres)
        else:
            require_own_sessions(url)
        engine = open_engine(url)
        stack.callback(engine.dispose)
        with engine.begin() as connection:
            if home:
                migrate(connection, announce=announce)
            elif not any_schema:
                require_current(connection)
        yield Servers(engine, settings.model_copy(update={"database_url": url}), home)


def _forget_other_postgres() -> None:
    """PGHOSTADDR and its kin describe some other server, and libpq would heed them."""
    for name in [name for name in os.environ if name.startswith("PG")]:
        del os.environ[name]
