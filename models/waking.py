"""Sleeping until something happens in the database.

A wake-up says only "look now", and may be lost. Whoever sleeps also looks after some seconds, and
at once in a new session, so nothing depends on one.
"""

import socket
import threading
import weakref
from contextlib import suppress
from multiprocessing.connection import wait

import psycopg
from sqlalchemy import Connection, text

from models.database import driver_of

DISPATCHER = "gridpress_scheduler"
"""The channel for jobs and tasks that may need sending."""
TESTER = "gridpress_tester"
"""For tests of a destination."""
CHANGES = "gridpress_changes"
"""For whatever is logged, and for the end of a batch."""
REST_SECONDS = 5
"""The longest sleep. Time passes and folders change without a word from the database."""


class Interruption(threading.Event):
    """An event that also ends a `sleep`. It is set once, and never cleared."""

    def __init__(self) -> None:
        super().__init__()
        self._reading, self._writing = socket.socketpair()
        for end in (self._reading, self._writing):
            weakref.finalize(self, end.close).atexit = False

    def set(self) -> None:
        super().set()
        self._writing.send(b"!")

    def fileno(self) -> int:
        return self._reading.fileno()


def wake(connection: Connection, channel: str = DISPATCHER) -> None:
    """Wake those who listen, once this transaction commits."""
    connection.execute(text(f"NOTIFY {channel}"))


def listen(session: Connection, channel: str) -> None:
    session.execute(text(f"LISTEN {channel}"))


def sleep(session: Connection, seconds: float, *unless: Interruption) -> None:
    """Outside a transaction. A wake-up ends it, even one that came since the last sleep.

    So does the loss of the session, which its next statement reports.
    """
    driver = driver_of(session)

    def was_woken() -> bool:
        return bool(list(driver.notifies(timeout=0)))

    with suppress(psycopg.OperationalError):
        if not was_woken():
            wait([driver.fileno(), *(each.fileno() for each in unless)], max(0, seconds))
            was_woken()
