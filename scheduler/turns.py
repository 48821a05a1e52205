"""The sole right to a destination, among all schedulers and commands.

It is an advisory lock, so a kill frees it at once. All of a process's locks are on one session,
however many destinations hang. The ledger is written on that session too, so whoever has lost the
lock can record no intent, and therefore sends nothing more.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError
from models.database import lock_key
from models.pipeline.presence import try_to_hold
from publishing.delivery.ledger import Begin


class TurnLostError(GridpressError):
    def __init__(self) -> None:
        super().__init__("the connection to the database was lost")


class Turns:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._mutex = threading.RLock()
        self._session: Connection | None = None
        self._held: set[str] = set()

    @contextmanager
    def take(self, topic: str) -> Iterator[Begin | None]:
        """Gives None if somebody else has the turn."""
        if (session := self._lock(topic)) is None:
            yield None
            return
        try:
            yield partial(self._begin, session)
        finally:
            self._unlock(session, topic)

    def _lock(self, topic: str) -> Connection | None:
        with self._mutex:
            if topic in self._held:
                return None
            if self._session is None or self._session.invalidated:
                self._close()
                self._session = self._engine.connect()
            with self._begin(self._session) as session:
                is_ours = try_to_hold(session, topic)
            # Only after the commit: if that fails, nobody would give the turn back.
            if is_ours:
                self._held.add(topic)
            if not self._held:
                self._close()
            return session if topic in self._held else None

    def _unlock(self, session: Connection, topic: str) -> None:
        with self._mutex:
            self._held.remove(topic)
            # A session that has ended holds no locks.
            with suppress(DBAPIError, TurnLostError), self._begin(session):
                session.execute(select(func.pg_advisory_unlock(lock_key(topic))))
            if not self._held:
                self._close()

    @contextmanager
    def _begin(self, session: Connection) -> Iterator[Connection]:
        with self._mutex:
            if session.closed or session.invalidated:
                raise TurnLostError
            with session.begin():
                yield session

    def _close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None
