"""Which workers and schedulers are alive, and which proxies the web has met.

A process keeps one session open and names it after itself. Postgres drops the session when it
dies or falls silent, so the list of sessions is never stale, and keeping it writes nothing.
"""

import os
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, Engine, delete, func, select, text
from sqlalchemy.dialects.postgresql import insert

from gridpress.errors import Problem
from gridpress.puzzle.record import ENGINE_VERSION
from models.database import lock_key
from models.tables import unknown_proxies

_SESSION_NAME = re.compile(r"gridpress (\w+)(~?) slots=(\d+) engine=(\d+) (\d+)@(.*)")


@dataclass(frozen=True, slots=True)
class Process:
    role: str
    """`worker`, `scheduler`, or `standby` for a scheduler that waits for its turn."""
    temporary: bool
    """Whether it ends with a command that waits for its own batches."""
    slots: int
    """How many jobs a worker runs at once; 0 while it starts."""
    engine_version: int
    pid: int
    host: str
    """Postgres keeps only the start of a long name."""

    @property
    def is_on_this_host(self) -> bool:
        return socket.gethostname().startswith(self.host)


def this_process() -> str:
    return process_name(os.getpid())


def process_name(pid: int) -> str:
    return f"{pid}@{socket.gethostname()}"


@contextmanager
def own_session(engine: Engine, silence: float | None = None) -> Iterator[Connection]:
    """A session that really ends, locks and all, with the block or after `silence` seconds idle."""
    with engine.connect() as connection:
        try:
            if silence:
                _set(connection, "idle_session_timeout", f"{round(silence * 1000)}")
                connection.commit()
            yield connection
        finally:
            connection.invalidate()


def report_in(connection: Connection, role: str, slots: int = 0, *, temporary: bool) -> None:
    # Terse, as Postgres keeps 63 bytes.
    role += "~" if temporary else ""
    name = f"gridpress {role} slots={slots} engine={ENGINE_VERSION} {this_process()}"
    _set(connection, "application_name", name[:63])


def _set(connection: Connection, name: str, value: str) -> None:
    connection.execute(select(func.set_config(name, value, False)))


def live_processes(connection: Connection) -> list[Process]:
    names = connection.scalars(
        text("""SELECT application_name FROM pg_stat_activity
                WHERE datname = current_database() ORDER BY 1""")
    )
    return [
        Process(found[1], bool(found[2]), int(found[3]), int(found[4]), int(found[5]), found[6])
        for name in names
        if (found := _SESSION_NAME.fullmatch(name or ""))
    ]


def live_workers(connection: Connection) -> list[Process]:
    """The workers that can run this engine's jobs."""
    ours = ("worker", ENGINE_VERSION)
    return [each for each in live_processes(connection) if (each.role, each.engine_version) == ours]


def jobs_are_served(connection: Connection) -> bool:
    """Whether batches advance at present, if only while some command waits for its own."""
    leader = any(process.role == "scheduler" for process in live_processes(connection))
    return leader and bool(live_workers(connection))


def service_is_running(connection: Connection) -> bool:
    """Whether work can be left behind: a scheduler and a worker are here to stay."""
    schedulers = [each for each in live_processes(connection) if each.role != "worker"]
    return all(
        any(not each.temporary for each in group)
        for group in (schedulers, live_workers(connection))
    )


def try_to_hold(connection: Connection, duty: str) -> bool:
    """Take a duty for as long as the session lasts, unless another session has it."""
    return bool(connection.scalar(select(func.pg_try_advisory_lock(lock_key(duty)))))


def note_unknown_proxy(connection: Connection, address: str) -> None:
    """Only the latest is kept."""
    connection.execute(delete(unknown_proxies))
    connection.execute(insert(unknown_proxies).values(address=address).on_conflict_do_nothing())


def proxy_problems(connection: Connection) -> list[Problem]:
    lately = unknown_proxies.c.seen_at > func.now() - timedelta(hours=1)
    words = (
        "in the last hour, readers at {address} were turned away for too many checks and hints. "
        "If that is your proxy, they all share one limit: have it send X-Forwarded-For, and name "
        "it in GRIDPRESS_TRUSTED_PROXIES"
    )
    found = connection.scalars(select(unknown_proxies.c.address).where(lately))
    return [Problem("unknown_proxy", words, {"address": address}) for address in found]
