"""Named books, their puzzles and their files."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from models.database import take_turns
from models.log import differing, record
from models.names import normal_name, stored_name
from models.publishing.tables import book_builds, book_files, book_puzzles, books


@dataclass(frozen=True, slots=True)
class StoredBook:
    """Its table says what the fields mean."""

    settings: dict[str, Any]
    has_file: bool
    version: str
    created_at: datetime
    title: str | None
    trim: str | None
    pages: int | None
    early_layout: bool

    @property
    def name(self) -> str:
        return str(self.settings["name"])


class BookEntry(NamedTuple):
    puzzle_id: int
    section: int
    wanted: dict[str, Any]
    """The slot that it was chosen for."""
    page: int | None


class Build(NamedTuple):
    built_at: datetime
    version: str
    pages: int
    settings: dict[str, Any]
    changes: list[str]
    task_id: int | None


_COLUMNS = [books.c[field.name] for field in fields(StoredBook)]


def lock_book(connection: Connection, name: str) -> StoredBook | None:
    """Wait for the sole right to change a book, and give it if it exists."""
    take_turns(connection, f"book {normal_name(name)!a}")
    return find_book(connection, name)


def find_book(connection: Connection, name: str) -> StoredBook | None:
    """By any spelling of its name."""
    if (name_as_stored := stored_name(connection, books, name)) is None:
        return None
    query = select(*_COLUMNS).where(books.c.name == name_as_stored)
    return StoredBook(*connection.execute(query).one())


def all_books(connection: Connection) -> list[tuple[int, StoredBook]]:
    """Each with its number of puzzles, oldest first."""
    count = select(func.count()).where(book_puzzles.c.book == books.c.name).scalar_subquery()
    query = select(count, *_COLUMNS).order_by(books.c.created_at, books.c.name)
    return [(n, StoredBook(*rest)) for n, *rest in connection.execute(query)]


def volumes_of(connection: Connection, series: str | None) -> list[StoredBook]:
    """The books of a series, by any spelling of its name, from the first volume on."""
    query = select(*_COLUMNS).where(books.c.settings.has_key("series"))
    found = (StoredBook(*row) for row in connection.execute(query)) if series else ()
    own = (x for x in found if normal_name(x.settings["series"]) == normal_name(series or ""))
    return sorted(own, key=lambda book: book.settings["volume"])


def entries_of(connection: Connection, name: str) -> list[BookEntry]:
    """In the order of their numbers."""
    c = book_puzzles.c
    query = (
        select(c.puzzle_id, c.section, c.wanted, c.page).where(c.book == name).order_by(c.number)
    )
    return [BookEntry(*row) for row in connection.execute(query)]


def files_of(connection: Connection, name: str) -> dict[str, bytes]:
    query = select(book_files.c.name, book_files.c.data).where(book_files.c.book == name)
    return dict(connection.execute(query).all())


def store_book(
    connection: Connection,
    book: StoredBook,
    entries: Sequence[BookEntry],
    files: Mapping[str, bytes],
) -> None:
    name = book.name
    _log_change(connection, book, entries)
    row = insert(books).values(name=name, **asdict(book))
    connection.execute(row.on_conflict_do_update(index_elements=["name"], set_=asdict(book)))
    puzzles = [entry._asdict() | {"number": n} for n, entry in enumerate(entries, 1)]
    named = [{"name": key, "data": data} for key, data in files.items()]
    for table, rows in ((book_puzzles, puzzles), (book_files, named)):
        connection.execute(delete(table).where(table.c.book == name))
        if rows:
            connection.execute(insert(table), [row | {"book": name} for row in rows])


def _log_change(connection: Connection, book: StoredBook, entries: Sequence[BookEntry]) -> None:
    former = find_book(connection, book.name)
    had = {each.puzzle_id for each in entries_of(connection, book.name)}
    has = {each.puzzle_id for each in entries}
    old, new = former.settings if former else {}, book.settings
    detail: dict[str, Any] = differing(old, new) | {
        "puzzles_taken": len(has - had),
        "puzzles_retired": len(had - has),
    }
    record(connection, "book", book.name, **detail)


def places_in_books(connection: Connection, puzzle_id: int) -> list[dict[str, Any]]:
    query = select(*book_puzzles.c["book", "number", "page"]).filter_by(puzzle_id=puzzle_id)
    return [dict(row) for row in connection.execute(query.order_by("book")).mappings()]


def add_build(
    connection: Connection,
    book: StoredBook,
    now: datetime,
    settings: dict[str, Any],
    changes: list[str],
    task_id: int | None,
) -> None:
    build = Build(now, book.version, book.pages or 0, settings, changes, task_id)
    connection.execute(insert(book_builds).values(book=book.name, **build._asdict()))


def builds_of(connection: Connection, name: str) -> list[Build]:
    """The latest first."""
    query = select(*book_builds.c[Build._fields]).where(book_builds.c.book == name)
    return [Build(*row) for row in connection.execute(query.order_by(book_builds.c.id.desc()))]
