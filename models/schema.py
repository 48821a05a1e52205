"""The schema's revision: checking it, and migrating to the newest."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from sqlalchemy import Connection, MetaData, text
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError
from models.database import MIGRATIONS, RELEASE_TAG, take_turns
from models.hold import restores
from models.log import log
from models.publishing.tables import publications
from models.repeats import submissions
from models.upkeep import backups

OLDEST_POSTGRES = 15
SECONDS_BETWEEN_REPORTS = 5.0


class SchemaError(GridpressError):
    """The database is not at the revision that this code needs."""


def all_tables() -> MetaData:
    """The tables of the subpackages join the pipeline's metadata as they are imported."""
    joined = (backups, log, restores, submissions)
    assert all(each.metadata is publications.metadata for each in joined)
    return publications.metadata


def known_revisions() -> list[str]:
    """Oldest first. They are read from the file names, as Alembic is slow to import."""
    return sorted(file.name[:4] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def current_revision(connection: Connection) -> str | None:
    if connection.scalar(text("SELECT to_regclass('gridpress_version')")) is None:
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM gridpress_version"))
    return revision


def is_current(connection: Connection) -> bool:
    """Whether no migration is due. A schema from a later release is an error."""
    revision, known = current_revision(connection), known_revisions()
    if revision is not None and revision not in known:
        raise SchemaError(
            f"the database has schema revision {revision}, which is newer than this Gridpress "
            f"knows ({known[-1]}); upgrade Gridpress"
        )
    return revision == known[-1]


def require_current(connection: Connection) -> None:
    if not is_current(connection):
        state = "an older schema" if current_revision(connection) else "no Gridpress tables yet"
        raise SchemaError("the database has {state}", code="old_schema", state=state)


def upgrade(connection: Connection, announce: Callable[[str], None] | None = None) -> None:
    """Migrate, unless another release is connected: it would go on by rules that it does not know.

    If that takes long, as with a large stock, `announce` hears how far it has come.
    """
    take_turns(connection, "migration")
    if is_current(connection):
        return
    if current_revision(connection):
        # A process that starts meanwhile waits here, and then finds a schema that it refuses.
        connection.execute(text("SET LOCAL lock_timeout = '30s'; LOCK gridpress_version"))
    refuse_other_releases(connection)
    with _reporting(connection, announce) if announce else nullcontext():
        migrate(connection)
    refuse_other_releases(connection)  # One may have been between two connections.


# A session's name begins with "gridpress", unless the URL gives another, which we then have too.
_OTHER_RELEASES = text(r"""
    SELECT DISTINCT coalesce(host(client_addr), 'a local socket') FROM pg_stat_activity
    WHERE datname = current_database() AND application_name NOT LIKE '%' || :tag
      AND (application_name ~ '^gridpress|\(schema \d+\)$'
           OR left(application_name, 48) || :tag = current_setting('application_name'))
""")


def refuse_other_releases(connection: Connection) -> None:
    connection.execute(text("SELECT pg_stat_clear_snapshot()"))
    if hosts := sorted(connection.scalars(_OTHER_RELEASES, {"tag": RELEASE_TAG})):
        raise in_use_error(f"it is connected from {', '.join(hosts)}")


def in_use_error(evidence: str) -> SchemaError:
    return SchemaError(
        "the database needs an upgrade, but another release of Gridpress is running ({evidence}). "
        "Nothing was changed. Stop that service and its commands, and then try again",
        code="other_release",
        evidence=evidence,
    )


def migrate(connection: Connection, revision: str = "head") -> None:
    """Bring the schema up to `revision`, within the caller's transaction."""
    if is_current(connection):
        return
    from alembic import command
    from alembic.config import Config

    version = connection.dialect.server_version_info
    if version and version < (OLDEST_POSTGRES,):
        raise SchemaError(f"Postgres {version[0]} is too old; {OLDEST_POSTGRES} or later is needed")
    # Waiting for a table would hold up everything that queues behind the migration.
    connection.execute(text("SET LOCAL lock_timeout = '30s'"))
    connection.execute(text("SET LOCAL maintenance_work_mem = '256MB'"))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


_INDEX_IN_HAND = text(r"""
    SELECT substring(query FROM 'INDEX (\w+)'), phase LIKE '%scanning%',
           coalesce(100 * tuples_done / nullif(tuples_total, 0),
                    100 * blocks_done / nullif(blocks_total, 0), 0)
    FROM pg_stat_progress_create_index JOIN pg_stat_activity USING (pid)
    WHERE pid = :pid AND phase NOT LIKE '%sorting%'
""")


@contextmanager
def _reporting(connection: Connection, announce: Callable[[str], None]) -> Iterator[None]:
    """Only the building of indexes takes long, and another session can watch that."""
    pid, finished = connection.scalar(text("SELECT pg_backend_pid()")), threading.Event()

    def report() -> None:
        if finished.wait(SECONDS_BETWEEN_REPORTS):
            return
        announce("Upgrading the database. If that is interrupted, it stays as it was.")
        while not finished.is_set():
            with suppress(DBAPIError), connection.engine.connect() as watcher:
                for name, reading, percent in watcher.execute(_INDEX_IN_HAND, {"pid": pid}):
                    stage = "read" if reading else "written"
                    announce(f"Building the index {name}: {percent}% {stage}")
            finished.wait(SECONDS_BETWEEN_REPORTS)

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()
