"""Named books and their puzzles."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from models.database import take_turns
from models.publishing.tables import book_puzzles, books


@dataclass(frozen=True, slots=True)
class StoredBook:
    recipe: dict[str, Any]
    created_at: datetime


def lock_book(connection: Connection, name: str) -> StoredBook | None:
    """Wait for the sole right to change a book, and give it if it exists."""
    take_turns(connection, f"book {name}")
    query = select(books.c.recipe, books.c.created_at).where(books.c.name == name)
    row = connection.execute(query).first()
    return StoredBook(*row) if row else None


def puzzles_of_book(connection: Connection, name: str) -> dict[int, dict[str, Any]]:
    """The slot that each puzzle was chosen for, by puzzle id in rising order."""
    c = book_puzzles.c
    query = select(c.puzzle_id, c.wanted).where(c.book == name).order_by(c.puzzle_id)
    return dict(connection.execute(query).all())


def store_book(
    connection: Connection, name: str, book: StoredBook, chosen: Mapping[int, dict[str, Any]]
) -> None:
    record = insert(books).values(name=name, recipe=book.recipe, created_at=book.created_at)
    connection.execute(
        record.on_conflict_do_update(index_elements=["name"], set_={"recipe": book.recipe})
    )
    connection.execute(delete(book_puzzles).where(book_puzzles.c.book == name))
    rows = [{"book": name, "puzzle_id": key, "wanted": wanted} for key, wanted in chosen.items()]
    connection.execute(insert(book_puzzles), rows)
