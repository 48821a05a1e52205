"""Backups: a zip of the schema revision and every table's COPY text, from one snapshot.

Unlike a dump, it loads into any supported Postgres, older ones too.
"""

import io
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

import psycopg
from psycopg.sql import SQL, Composed, Identifier
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection, Engine, inspect

from gridpress.errors import GridpressError
from gridpress.whole_files import whole_file
from models.database import database_time, driver_of
from models.failures import first_line
from models.hold import lost_puzzles, restores
from models.schema import (
    all_tables,
    current_revision,
    known_revisions,
    migrate,
    upgrade,
)

_MANIFEST = "manifest.json"
_VERSION = "gridpress_version"
_LOADED_LAST = (restores.name, lost_puzzles.name)
"""A row in these sets off triggers on the other tables."""
_CHUNK = 1 << 18
_SEQUENCES = """
    SELECT name, sequence FROM (SELECT %s) AS given (owner), unnest(%s::text[]) AS name,
                               pg_get_serial_sequence(owner, name) AS sequence
    WHERE sequence IS NOT NULL
"""


class BackupError(GridpressError):
    """The archive cannot be restored, or not into this database."""


class SavedTable(BaseModel):
    name: str
    columns: list[str]
    rows: int


class Manifest(BaseModel):
    format: Literal["gridpress-backup-1"]
    revision: str
    created_at: datetime
    tables: list[SavedTable]
    """Each after those that it refers to."""

    @property
    def puzzles(self) -> int:
        return sum(table.rows for table in self.tables if table.name == "puzzles")


def _tables(connection: Connection) -> dict[str, list[str]]:
    """The columns of each, as the database has them: it may be about to be migrated.

    Left out are the stock's counts, which triggers fill during a restore, what is kept only
    for days, and the tables of others who share the database.
    """
    wanted = {name for name, x in all_tables().tables.items() if x.info.get("backed_up", True)}
    schema = inspect(connection)
    columns = schema.get_multi_columns()
    names = [name for name, _ in schema.get_sorted_table_and_fkc_names() if name in wanted]
    names.sort(key=lambda name: name in _LOADED_LAST)
    return {name: [column["name"] for column in columns[None, name]] for name in names}


def _copy(
    table: str, columns: list[str], direction: Literal["TO STDOUT", "FROM STDIN"]
) -> Composed:
    names = SQL(", ").join(map(Identifier, columns))
    return SQL("COPY {} ({}) {}").format(Identifier(table), names, SQL(direction))


def check_destination(path: Path) -> None:
    """A backup may replace an earlier one, but no other file."""
    if path.is_file() and path.stat().st_size:
        try:
            read_manifest(path)
        except BackupError:
            raise BackupError(f"{path} exists and is not a backup; choose another name") from None


def write_backup(engine: Engine, path: Path) -> Manifest:
    """Write the archive, in constant memory. The service may go on working meanwhile.

    It takes its name only once it has been read back whole. It holds keys and unpublished puzzles,
    so only its owner may read it.
    """
    with whole_file(path) as file:
        if is_draft := file.name != str(path):  # A pipe or a device has none.
            os.fchmod(file.fileno(), 0o600)
        with (
            engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            manifest = Manifest(
                format="gridpress-backup-1",
                revision=current_revision(connection) or "",
                created_at=database_time(connection),
                tables=[_save(connection, *each, archive) for each in _tables(connection).items()],
            )
            archive.writestr(_MANIFEST, manifest.model_dump_json(indent=2))
        if is_draft:
            file.flush()
            _read_back(Path(file.name))
    return manifest


def _read_back(path: Path) -> None:
    """The zip checks each table's checksum. In COPY's text, every line is a row."""
    with _reporting_damage("the backup did not read back whole"), zipfile.ZipFile(path) as archive:
        for table in read_manifest(path).tables:
            with archive.open(f"{table.name}.copy") as member:
                chunks = iter(partial(member.read, _CHUNK), b"")
                _check_rows(table, sum(chunk.count(b"\n") for chunk in chunks))


def _check_rows(table: SavedTable, rows: int) -> None:
    if rows != table.rows:
        raise EOFError(f"{table.name} has {rows:,} of {table.rows:,} rows")


def _save(
    connection: Connection, table: str, columns: list[str], archive: zipfile.ZipFile
) -> SavedTable:
    with (
        archive.open(f"{table}.copy", "w", force_zip64=True) as packed,
        io.BufferedWriter(packed, _CHUNK) as member,
        driver_of(connection).cursor() as cursor,
    ):
        with cursor.copy(_copy(table, columns, "TO STDOUT")) as copy:
            for row in copy:
                member.write(row)
        return SavedTable(name=table, columns=columns, rows=cursor.rowcount)


def read_manifest(path: Path) -> Manifest:
    try:
        with zipfile.ZipFile(path) as archive:
            return Manifest.model_validate_json(archive.read(_MANIFEST))
    except (zipfile.BadZipFile, KeyError, ValidationError, zlib.error):
        raise BackupError(f"{path} is not a Gridpress backup, or is cut short") from None


def restore_backup(connection: Connection, path: Path) -> Manifest:
    """Load an archive into a database without data, all within the caller's transaction."""
    manifest = read_manifest(path)
    if manifest.revision not in known_revisions():
        raise BackupError(
            f"{path} has schema revision {manifest.revision}, which is newer than this "
            f"Gridpress knows ({known_revisions()[-1]}); upgrade Gridpress"
        )
    upgrade(connection)
    _require_empty(connection)
    if manifest.revision != known_revisions()[-1]:
        all_tables().drop_all(connection)
        connection.exec_driver_sql(f"DROP TABLE {_VERSION}")
        migrate(connection, manifest.revision)
    damaged = f"{path} is damaged, and nothing was restored"
    with _reporting_damage(damaged), zipfile.ZipFile(path) as archive:
        for table in manifest.tables:
            _load(driver_of(connection), table, archive)
    migrate(connection)
    return manifest


def _require_empty(connection: Connection) -> None:
    driver = driver_of(connection)
    for table in _tables(connection):
        driver.execute(SQL("LOCK {} IN EXCLUSIVE MODE").format(Identifier(table)))
        if driver.execute(SQL("SELECT FROM {} LIMIT 1").format(Identifier(table))).rowcount:
            raise BackupError(
                f"this database already holds data ({table}), and a restore never overwrites "
                "any; restore into a new GRIDPRESS_HOME or an empty database"
            )


@contextmanager
def _reporting_damage(what: str) -> Iterator[None]:
    bad_archive = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError)
    bad_rows = (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError)
    try:
        yield
    except bad_archive + bad_rows as error:
        raise BackupError(f"{what}: {first_line(error)}") from None


def _load(driver: psycopg.Connection[Any], table: SavedTable, archive: zipfile.ZipFile) -> None:
    with archive.open(f"{table.name}.copy") as member, driver.cursor() as cursor:
        with cursor.copy(_copy(table.name, table.columns, "FROM STDIN")) as copy:
            while chunk := member.read(_CHUNK):
                copy.write(chunk)
        _check_rows(table, cursor.rowcount)
    for column, sequence in driver.execute(_SEQUENCES, (table.name, table.columns)).fetchall():
        advance = SQL("SELECT setval(%s, max({})) FROM {}")
        driver.execute(advance.format(Identifier(column), Identifier(table.name)), (sequence,))
    driver.execute(SQL("ANALYZE {}").format(Identifier(table.name)))
