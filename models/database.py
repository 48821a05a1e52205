"""Connections to Postgres that fail soon, rather than hang, when the network does."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Engine, create_engine, event, func, select, text
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError, RequestError
from models.refusals import OnHoldError
from models.settings import Settings

MIGRATIONS = Path(__file__).with_name("migrations")
RELEASE_TAG = f" (schema {max(MIGRATIONS.glob('versions/[0-9]*.py')).name[:4]})"
"""It ends the name of each session, so that a migration can tell those of another release."""

_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")
_DEFAULTS = {
    "connect_timeout": 10,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}
_SESSION = {
    "TimeZone": "UTC",
    "DateStyle": "ISO",
    "jit": "off",
    # The server too must notice a client that is cut off, and free its locks.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
}
# Keepalives stop while a reply is unacknowledged, and Linux would repeat that for 15 minutes.
_STALLS = ("idle_in_transaction_session_timeout", "lock_timeout", "tcp_user_timeout")
# The SQLSTATE classes of a lost connection, a deadlock, a lock timeout and a server shutdown.
_PASSING = ("08", "25P03", "40", "53300", "55P03", "57")
_ON_HOLD = "GP001"
"""The SQLSTATE of the triggers that keep a restored database on hold."""
_SWAP = text("""
    SELECT current_setting(name), set_config(name, value, true)
    FROM unnest(CAST(:names AS text[]), CAST(:values AS text[])) AS given (name, value)
""")


def open_engine(url: str, *, patience: float | None = None) -> Engine:
    """An engine for a `postgresql://` URL.

    With `patience`, in seconds, the server ends a transaction that stalls for so long. A service
    process sets it so that it blocks nobody if it freezes or is cut off.
    """
    limits = _SESSION
    if patience:
        milliseconds = str(round(patience * 1000))
        limits = limits | dict.fromkeys(_STALLS, milliseconds)
    engine = create_engine(
        "postgresql+psycopg://",
        creator=partial(_connect, _parameters(url), limits),
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        hide_parameters=True,
    )
    event.listen(engine, "handle_error", _raise_on_hold)
    return engine


def service_engine(settings: Settings, patience: float | None = None) -> Engine:
    """For a process of the service, whose patience is one lease unless it needs more."""
    assert settings.database_url
    return open_engine(settings.database_url, patience=patience or settings.lease_seconds)


def _raise_on_hold(failure: ExceptionContext) -> None:
    if getattr(failure.original_exception, "sqlstate", None) == _ON_HOLD:
        raise OnHoldError


def _parameters(url: str) -> dict[str, Any]:
    # libpq's own complaints quote the URL, password and all, so they are never passed on.
    wrong = RequestError(
        "GRIDPRESS_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @ / % ? or space in the password percent-encoded"
    )
    scheme, _, rest = url.strip().partition("://")
    if scheme not in _SCHEMES:
        raise wrong
    try:
        given = conninfo_to_dict(f"postgresql://{rest}")
    except (psycopg.Error, UnicodeError):
        raise wrong from None
    # A password that is not encoded spills into these, which error messages show.
    spilled = any("@" in str(given.get(part, "")) for part in ("host", "dbname"))
    if (spilled and "@" in rest) or str(given.get("port", "")).strip("0123456789,"):
        raise wrong
    name = f"{given.get('application_name', 'gridpress')}"[:48] + RELEASE_TAG
    return _DEFAULTS | given | {"client_encoding": "utf8", "application_name": name}


def _connect(parameters: dict[str, Any], limits: dict[str, str]) -> psycopg.Connection[Any]:
    connection = psycopg.connect(**parameters)
    connection.execute(
        "SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) s(name, value)",
        (list(limits), list(limits.values())),
    )
    connection.commit()
    return connection


def require_own_sessions(url: str) -> None:
    """Refuse a pooler that lends out a session for each transaction, before anything is left in it.

    Locks, LISTEN, prepared statements and the list of live workers all belong to a session.
    """
    connect = partial(psycopg.connect, autocommit=True, prepare_threshold=None, **_parameters(url))

    def session_of(client: psycopg.Connection[Any]) -> int:
        return int(client.execute("SELECT pg_backend_pid()").fetchall()[0][0])

    with connect() as first:
        # Only a pooler greets its client with another number than that of the session.
        if session_of(first) == first.info.backend_pid:
            return
        with connect() as second:
            # Twice in a row shows a pooler that rotates; a change of client, one that reuses.
            turns = [first, first, second, second] * 4
            seen = {(client, session_of(client)) for client in turns}
    if len(seen) > 2 or len({session for _, session in seen}) < 2:
        raise GridpressError(
            "cannot use the database: it is behind a pooler in transaction or statement mode, such "
            "as PgBouncer; set GRIDPRESS_DATABASE_URL to Postgres itself, or use pool_mode=session"
        )


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """A connection that sees one moment throughout, and cannot write."""
    with engine.connect() as connection:
        yield connection.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )


@contextmanager
def planned(connection: Connection, settings: dict[str, str]) -> Iterator[None]:
    """Change the planner's settings for a block. After an error, the rollback restores them."""
    before = connection.execute(_SWAP, {"names": [*settings], "values": [*settings.values()]})
    earlier = list(before.scalars())
    yield
    connection.execute(_SWAP, {"names": [*settings], "values": earlier})


def driver_of(connection: Connection) -> psycopg.Connection[Any]:
    """The psycopg connection underneath, for COPY and LISTEN."""
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver


def will_pass(error: BaseException) -> bool:
    """Whether the same work may well succeed in a moment, as after a restart of the server."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    if not isinstance(cause, psycopg.Error):
        return False
    if cause.sqlstate is None:
        return isinstance(cause, psycopg.OperationalError)
    return cause.sqlstate.startswith(_PASSING)


def gave_way(error: DBAPIError) -> bool:
    """Whether the statement was ended to break a deadlock, or had waited too long for a lock."""
    return isinstance(error.orig, psycopg.errors.DeadlockDetected | psycopg.errors.LockNotAvailable)


def database_name(connection: Connection) -> str:
    return str(connection.scalar(select(func.current_database())))


def database_size(connection: Connection) -> int:
    return int(connection.scalar(select(func.pg_database_size(func.current_database()))) or 0)


def database_time(connection: Connection) -> datetime:
    return connection.execute(select(func.now())).scalar_one()


def take_turns(connection: Connection, topic: str) -> None:
    """Wait until no other transaction holds `topic`, and hold it until this one ends."""
    connection.execute(select(func.pg_advisory_xact_lock(lock_key(topic))))


def try_a_turn(connection: Connection, topic: str) -> bool:
    """The same without waiting. False if another transaction holds it."""
    return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(lock_key(topic)))))


def lock_key(topic: str) -> Any:
    return func.hashtextextended(f"gridpress {topic}", 0)
