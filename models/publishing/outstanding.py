"""What editors have downloaded of a paper, and up to which change they have sent it again."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from models.publishing.tables import downloads, publications, resendings


class Downloaded(NamedTuple):
    date: date
    slot: int
    role: str
    format: str
    first_at: datetime


def record_downloads(
    connection: Connection, slug: str, files: Iterable[tuple[date, int, str, str]]
) -> None:
    """Each file is a date, a slot, a role and a format."""
    rows = [dict(zip(Downloaded._fields, file, strict=False)) for file in files]
    paper = select(publications.c.id).filter_by(slug=slug).scalar_subquery()
    new = insert(downloads).values(publication_id=paper)
    if rows:
        connection.execute(new.on_conflict_do_nothing(), rows)


def downloads_since(connection: Connection, publication_id: int, first: date) -> list[Downloaded]:
    query = select(*downloads.c[Downloaded._fields]).filter_by(publication_id=publication_id)
    return [Downloaded(*row) for row in connection.execute(query.where(downloads.c.date >= first))]


def resent_through(connection: Connection, publication_id: int) -> int:
    """The id of the latest change whose files are marked as sent, or 0."""
    latest = select(func.max(resendings.c.change_id))
    return connection.scalar(latest.where(resendings.c.publication_id == publication_id)) or 0


def mark_resent(connection: Connection, publication_id: int, change_id: int) -> None:
    row = {"publication_id": publication_id, "change_id": change_id}
    connection.execute(insert(resendings).values(row).on_conflict_do_nothing())


def unmark_resent(connection: Connection, publication_id: int, change_id: int) -> None:
    mark = delete(resendings).filter_by(publication_id=publication_id, change_id=change_id)
    connection.execute(mark)
