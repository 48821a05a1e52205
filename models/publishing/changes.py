"""The changes that were made to papers, and what an editor has downloaded and sent again."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, delete, func, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from models.publishing.publications import in_calendar
from models.publishing.tables import (
    changes,
    deliveries,
    destinations,
    downloads,
    publications,
    resendings,
)

_c = changes.c
_FILE = ("date", "slot", "role", "format")


class ChangeKind(StrEnum):
    SWAP = "swap"
    SKIP = "skip"
    UNSKIP = "unskip"
    REASSIGN = "reassign"
    CORRECTION = "correction"
    """An edit to the former supplier's puzzles."""
    UPDATE = "update"
    """A new `end` or `skip`."""
    REDRAW = "redraw"
    """A new look, or other formats or names. Every puzzle, answer and number stays."""


SKIPS = ChangeKind.SKIP, ChangeKind.UNSKIP


class Change(NamedTuple):
    id: int
    publication_id: int
    action: str
    date: date
    made_at: datetime


def record_change(
    connection: Connection, paper_id: int, kind: ChangeKind, day: date, resend: Any, **more: Any
) -> int:
    """`more` are other columns."""
    row = {"publication_id": paper_id, "action": kind.value, "date": day, "resend": resend}
    return int(connection.execute(insert(changes).values(row | more).returning(_c.id)).scalar_one())


def cancel_undone(connection: Connection, leader_id: int, state: str) -> None:
    """Mark as undone the changes that have led a calendar from this state back to it.

    They are not if a file may have been sent meanwhile, as that copy is wrong now.
    """
    papers = select(publications.c.id).where(in_calendar(leader_id))
    mine = _c.publication_id.in_(papers)
    downloaded = select(downloads.c.last_at).where(downloads.c.publication_id.in_(papers))
    exported = (
        select(deliveries.c.sent_at).join(destinations).where(deliveries.c.sent_at.is_not(None))
    )
    exported = exported.where(destinations.c.publication_id.in_(papers), ~destinations.c.is_client)
    marked = select(_c.made_at).join(resendings).where(mine)
    final = select(_c.made_at).where(mine, _c.state_before.is_(None))
    since = downloaded.union_all(exported, marked, final).subquery()
    first = select(func.min(_c.id)).where(mine, ~_c.undone, _c.state_before == state)
    if latest := connection.scalar(select(func.max(since.c.last_at))):
        first = first.where(_c.made_at > latest)
    if undone_from := connection.scalar(first):
        connection.execute(update(changes).where(mine, _c.id >= undone_from).values(undone=True))


def withdrawn_dates(connection: Connection, publication_id: int) -> dict[date, bool]:
    """Those that were skipped and not brought back since, each with whether its leader did it."""
    query = select(_c.date, _c.action, _c.with_leader).filter_by(publication_id=publication_id)
    rows = connection.execute(query.where(_c.action.in_(SKIPS)).order_by(_c.id))
    latest = {row.date: row for row in rows}
    return {day: row.with_leader for day, row in latest.items() if row.action == ChangeKind.SKIP}


def changes_of(connection: Connection, leader_id: int) -> list[Change]:
    """Those to the issues of the leader and of its followers, oldest first."""
    query = select(*_c[Change._fields]).join(publications)
    query = query.where(in_calendar(leader_id), _c.action != ChangeKind.REDRAW).order_by(_c.id)
    return [Change(*row) for row in connection.execute(query)]


def changes_with_files(
    connection: Connection, slug: str, most: int | None = None, before: int | None = None
) -> list[dict[str, Any]]:
    """Newest first: the paper's own changes, and those of others that touched its files."""
    query = (
        select(publications.c.slug.label("publication"), _c.action, _c.date, _c.made_at, _c.resend)
        .add_columns(_c.id, _c.undone)
        .join_from(changes, publications)
        .where((publications.c.slug == slug) | _c.resend.contains([{"publication": slug}]))
        .order_by(_c.id.desc())
        .limit(most)
    )
    query = query if before is None else query.where(_c.id < literal(before, BigInteger))
    return [dict(row) for row in connection.execute(query).mappings()]


def record_downloads(connection: Connection, slug: str, files: Iterable[tuple[Any, ...]]) -> None:
    """Each file is a date, a slot, a role and a format."""
    paper = select(publications.c.id).filter_by(slug=slug).scalar_subquery()
    new = insert(downloads).values(publication_id=paper)
    again = new.on_conflict_do_update(downloads.primary_key, set_={"last_at": func.now()})
    # In one order, so that two downloads at once cannot wait for each other.
    if rows := [dict(zip(_FILE, file, strict=True)) for file in sorted(files)]:
        connection.execute(again, rows)


def downloaded_formats(
    connection: Connection, publication_id: int, first: date
) -> defaultdict[object, set[str]]:
    """From the month of a date on: by a page's date, slot and role, and by a month's first day."""
    query = select(*downloads.c[_FILE]).filter_by(publication_id=publication_id)
    formats: defaultdict[object, set[str]] = defaultdict(set)
    rows = connection.execute(query.where(downloads.c.date >= first.replace(day=1)))
    for day, slot, role, extension in rows:
        formats[day, slot, role].add(extension)
        formats[day.replace(day=1)].add(extension)
    return formats


def resent_through(connection: Connection, publication_id: int) -> int:
    """The id of the latest change whose files are marked as sent, or 0."""
    latest = select(func.max(resendings.c.change_id))
    return connection.scalar(latest.where(resendings.c.publication_id == publication_id)) or 0


def set_resent(connection: Connection, publication_id: int, change_id: int, sent: bool) -> None:
    row = {"publication_id": publication_id, "change_id": change_id}
    mark = insert(resendings).values(row).on_conflict_do_nothing()
    connection.execute(mark if sent else delete(resendings).filter_by(**row))
