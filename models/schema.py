"""The schema's revision: checking it, and migrating to the newest."""

from pathlib import Path

from sqlalchemy import Connection, MetaData, text

from gridpress.errors import GridpressError
from models.access.tables import tokens
from models.database import take_turns
from models.publishing.tables import publications
from models.tasks.tables import tasks

MIGRATIONS = Path(__file__).with_name("migrations")
OLDEST_POSTGRES = 15


class SchemaError(GridpressError):
    """The database is not at the revision that this code needs."""


def all_tables() -> MetaData:
    """The tables of the subpackages join the pipeline's metadata as they are imported."""
    assert tokens.metadata is publications.metadata is tasks.metadata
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
        raise SchemaError(f"the database has {state}", _topic="schema")


def migrate(connection: Connection, revision: str = "head") -> None:
    """Bring the schema up to `revision`, within the caller's transaction."""
    if is_current(connection):
        return
    from alembic import command
    from alembic.config import Config

    version = connection.dialect.server_version_info
    if version and version < (OLDEST_POSTGRES,):
        raise SchemaError(f"Postgres {version[0]} is too old; {OLDEST_POSTGRES} or later is needed")
    take_turns(connection, "migration")
    # Waiting for a table would hold up everything that queues behind the migration.
    connection.execute(text("SET LOCAL lock_timeout = '30s'"))
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
