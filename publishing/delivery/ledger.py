"""What a sender works with at one destination: its turn, the ledger, and a watch on the time.

A turn is the sole right to a destination, among all schedulers and commands. It is an advisory
lock, so a kill frees it at once, and its session must show signs of life, so a frozen process
loses it too. The ledger is written on that session: whoever has lost the turn can record no
intent, and therefore sends nothing more.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TypeVar, TypeVarTuple

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError
from models.database import lock_key
from models.publishing.deliveries import (
    Delivery,
    StoredDestination,
    deliveries_to,
    record_deliveries,
)

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Begin = Callable[[], AbstractContextManager[Connection]]
"""Starts a transaction, or fails if the turn is over."""

_POLL_SECONDS = 0.1
# Python computes in one thread at a time anyway. In a queue, it starves no talk with a server.
_own_work = threading.Lock()


class UnexplainedError(GridpressError):
    """A destination holds something that the database cannot explain."""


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
    def take(self, place: str) -> Iterator[Begin]:
        """Waits for whoever has it."""
        topic, turn = f"delivery to {place}", object()
        while (session := self._lock(topic, turn)) is None:
            time.sleep(_POLL_SECONDS)

        @contextmanager
        def begin() -> Iterator[Connection]:
            with self._begin(session):
                if self._held.get(topic) is not turn:
                    raise TurnLostError
                yield session

        try:
            yield begin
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
            with self._begin(session := self._session):
                is_ours = session.scalar(select(func.pg_try_advisory_lock(lock_key(topic))))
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
        threading.Thread(target=self._keep_alive, args=(session,), daemon=True).start()
        return session

    def _keep_alive(self, session: Connection) -> None:
        with suppress(DBAPIError, TurnLostError):
            while True:
                time.sleep(self._lapse / 5)
                with self._begin(session):
                    session.execute(select(1))

    @contextmanager
    def _begin(self, session: Connection) -> Iterator[None]:
        with self._mutex:
            if session.closed or session.invalidated:
                raise TurnLostError
            with session.begin():
                yield

    def _close_if_idle(self) -> None:
        if self._session and not self._held:
            self._session.close()
            self._session = None


class Ledger:
    """One destination's part of the ledger, for whoever has the turn there."""

    def __init__(self, begin: Begin, destination: StoredDestination) -> None:
        self.begin = begin
        self.destination = destination
        with begin() as connection:
            self.history = deliveries_to(connection, destination.id)
        self.latest = {each.file: each for each in self.history}

    def revised(self, wanted: Delivery) -> Delivery:
        """With the next revision. If its bytes are those of the latest, it is that one again."""
        last = self.latest.get(wanted.file)
        if last and (last.leaves, last.date) == (wanted.leaves, wanted.date):
            return wanted._replace(revision=last.revision, parcel=last.parcel, sent_at=last.sent_at)
        return wanted._replace(revision=last.revision + 1 if last else 1, parcel=None, sent_at=None)

    def record(self, deliveries: Sequence[Delivery]) -> None:
        if changed := [each for each in deliveries if each != self.latest.get(each.file)]:
            with self.begin() as connection:
                record_deliveries(connection, self.destination.id, changed)
        for each in changed:
            if each.revision >= self.latest.get(each.file, each).revision:
                self.latest[each.file] = each


class Stopwatch:
    """Times how long a destination keeps one thread waiting, for another to read."""

    def __init__(self) -> None:
        self.given_up = False
        self.patience = 1
        """How many times the usual deadline the present step may take."""
        self.on_their_way: Sequence[Delivery] = ()
        """What is being sent or withdrawn, and is not confirmed yet."""
        self._since: float | None = None

    def waited(self) -> float:
        since = self._since
        return time.monotonic() - since if since else 0

    def ask(self, step: Callable[[*Arguments], T], *arguments: *Arguments, patience: int = 1) -> T:
        """Every call on a destination goes through here."""
        if self.given_up:
            raise TurnLostError
        self._since, self.patience = time.monotonic(), patience
        try:
            return step(*arguments)
        finally:
            self._since = None

    def own_work(self) -> AbstractContextManager[object]:
        """For loading and drawing. Nothing in the block may wait for a destination."""
        return _own_work
