"""Taking turns at a destination.

A turn is the sole right to a destination, among all schedulers and commands. It is an advisory
lock, so a kill frees it at once, and its session must show signs of life, so a frozen process
loses it too. The ledger is written on that session: whoever has lost the turn can record no
intent, and therefore sends nothing more.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from math import inf
from typing import TypeVar, TypeVarTuple

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError
from models.database import lock_key
from models.pipeline.presence import try_to_hold

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Begin = Callable[[], AbstractContextManager[Connection]]
"""Starts a transaction, or fails if the turn is over."""

_POLL_SECONDS = 0.1


class TurnTakenError(GridpressError):
    """Another sender has kept its turn for longer than this one would wait."""


class TurnLostError(GridpressError):
    def __init__(self) -> None:
        super().__init__("the connection to the database was lost")


class Turns:
    """All of a process's turns share one session, however many destinations hang."""

    def __init__(self, engine: Engine, lapse_seconds: float) -> None:
        self._engine = engine
        self._lapse = lapse_seconds
        self._mutex = threading.RLock()
        self._session: Connection | None = None
        self._held: dict[str, object] = {}

    @contextmanager
    def take(self, place: str, within: float = inf) -> Iterator[Begin]:
        """Waits so many seconds for whoever has it."""
        topic, turn, asked_at = f"delivery to {place}", object(), time.monotonic()
        while (session := self._lock(topic, turn)) is None:
            if time.monotonic() - asked_at > within:
                raise TurnTakenError(f"another process has been at work there for {within:g} s")
            time.sleep(_POLL_SECONDS)
        try:
            yield partial(self._begin, session, topic, turn)
        finally:
            with self._mutex:
                del self._held[topic]
                # A session that has ended holds no locks.
                with suppress(DBAPIError, TurnLostError), self._begin(session):
                    session.execute(select(func.pg_advisory_unlock(lock_key(topic))))
                self._close_if_idle()

    def _lock(self, topic: str, turn: object) -> Connection | None:
        with self._mutex:
            if topic in self._held:
                return None
            if self._session is None or self._session.invalidated:
                self._session = self._open()
            with self._begin(self._session) as session:
                is_ours = try_to_hold(session, topic)
            # Only after the commit: if that fails, nobody would give the turn back.
            if is_ours:
                self._held[topic] = turn
            self._close_if_idle()
            return session if is_ours else None

    def _open(self) -> Connection:
        session = self._engine.connect()
        session.detach()  # With its timeouts it must not go back to the pool.
        with session.begin():
            for limit in ("idle_session_timeout", "idle_in_transaction_session_timeout"):
                session.execute(select(func.set_config(limit, f"{self._lapse:.3f}s", False)))
        in_background(self._keep_alive, session)
        return session

    def _keep_alive(self, session: Connection) -> None:
        """Until the session's end makes it fail."""
        while True:
            time.sleep(self._lapse / 5)
            with self._begin(session):
                session.execute(select(1))

    @contextmanager
    def _begin(
        self, session: Connection, topic: str = "", turn: object = None
    ) -> Iterator[Connection]:
        with self._mutex:
            if session.closed or session.invalidated or self._held.get(topic) is not turn:
                raise TurnLostError
            with session.begin():
                yield session

    def _close_if_idle(self) -> None:
        if self._session and not self._held:
            self._session.close()
            self._session = None


def in_background(work: Callable[[*Arguments], T], *arguments: *Arguments) -> Future[T]:
    """It may hang for ever: unlike a pool's, its thread does not keep the process from ending."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome
