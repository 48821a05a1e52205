"""The books that have been made."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from models.publishing.books import all_books
from publishing.book.contents import describe


@dataclass(frozen=True, slots=True)
class ListedBook:
    name: str
    source: str
    """`file`, `mix` or `reprint`."""
    contents: str
    puzzles: int
    created_at: datetime
    title: str | None
    pages: int | None
    trim: str | None
    """These three are of the last build, and unknown if release 1.0.0 made that."""


def list_books(connection: Connection) -> list[ListedBook]:
    return [
        ListedBook(
            name=name,
            source="file" if book.settings else "mix" if "mix" in book.recipe else "reprint",
            contents=describe(book.recipe),
            puzzles=count,
            created_at=book.created_at,
            title=book.look["title"] if book.look else None,
            pages=book.pages,
            trim=book.look["trim"] if book.look else None,
        )
        for name, count, book in all_books(connection)
    ]
