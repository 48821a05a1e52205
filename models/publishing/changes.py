"""The changes that were made to papers, and what an editor has downloaded and sent again."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Select, delete, func, literal, select, update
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


@dataclass(frozen=True, slots=True)
class Change:
    id: int
    publication_id: int
    action: str
    date: date
    made_at: datetime


class Downloaded(NamedTuple):
    date: date
    slot: int
    role: str
    format: str


def record_change(
    connection: Connection,
    publication_id: int,
    kind: ChangeKind,
    day: date,
    resend: list[Any],
    *,
    state_before: str | None = None,
    with_leader: bool = False,
) -> int:
    row = {"publication_id": publication_id, "action": kind.value, "date": day, "resend": resend}
    new = insert(changes).values(**row, state_before=state_before, with_leader=with_leader)
    return int(connection.execute(new.returning(_c.id)).scalar_one())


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


def withdrawn_dates(connection: Connection, publication_id: int) -> frozenset[date]:
    """Those that were skipped, and not brought back since."""
    rows = connection.execute(_skips(_c.date, _c.action).where(_c.publication_id == publication_id))
    return frozenset(day for day, kind in dict(rows.all()).items() if kind == ChangeKind.SKIP)


def skipped_with_leader(connection: Connection, day: date) -> set[int]:
    """The ids of the followers whose latest skip of this date was their leader's doing."""
    rows = connection.execute(_skips(_c.publication_id, _c.with_leader).where(_c.date == day))
    return {paper_id for paper_id, with_leader in dict(rows.all()).items() if with_leader}


def _skips(*columns: Any) -> Select[Any, Any]:
    both = ChangeKind.SKIP, ChangeKind.UNSKIP
    return select(*columns).where(_c.action.in_(both)).order_by(_c.id)


def changes_of(connection: Connection, leader_id: int) -> list[Change]:
    """Those to the issues of the leader and of its followers, oldest first."""
    query = select(_c.id, _c.publication_id, _c.action, _c.date, _c.made_at).join(publications)
    query = query.where(in_calendar(leader_id), _c.action != ChangeKind.REDRAW).order_by(_c.id)
    return [Change(*row) for row in connection.execute(query)]


def changes_with_files(
    connection: Connection,
    paper_id: int,
    slug: str,
    most: int | None = None,
    before: int | None = None,
) -> list[dict[str, Any]]:
    """Newest first: the paper's own changes, and those of others that touched its files."""
    query = (
        select(publications.c.slug.label("publication"), _c.action, _c.date, _c.made_at, _c.resend)
        .add_columns(_c.id, _c.undone)
        .join_from(changes, publications)
        .where((_c.publication_id == paper_id) | _c.resend.contains([{"publication": slug}]))
        .order_by(_c.id.desc())
        .limit(most)
    )
    query = query if before is None else query.where(_c.id < literal(before, BigInteger))
    return [dict(row) for row in connection.execute(query).mappings()]


def record_downloads(connection: Connection, slug: str, files: Iterable[Downloaded]) -> None:
    paper = select(publications.c.id).filter_by(slug=slug).scalar_subquery()
    new = insert(downloads).values(publication_id=paper)
    again = new.on_conflict_do_update(
        constraint=downloads.primary_key, set_={"last_at": func.now()}
    )
    # In one order, so that two downloads at once cannot wait for each other.
    if rows := [file._asdict() for file in sorted(files)]:
        connection.execute(again, rows)


def downloads_since(
    connection: Connection, slugs: Collection[str], first: date
) -> list[tuple[str, Downloaded]]:
    """Each with its paper's slug."""
    query = select(publications.c.slug, *downloads.c[Downloaded._fields]).join(downloads)
    query = query.where(publications.c.slug.in_(slugs), downloads.c.date >= first)
    return [(slug, Downloaded(*file)) for slug, *file in connection.execute(query)]


def resent_through(connection: Connection, publication_id: int) -> int:
    """The id of the latest change whose files are marked as sent, or 0."""
    latest = select(func.max(resendings.c.change_id))
    return connection.scalar(latest.where(resendings.c.publication_id == publication_id)) or 0


def set_resent(connection: Connection, publication_id: int, change_id: int, sent: bool) -> None:
    row = {"publication_id": publication_id, "change_id": change_id}
    mark = insert(resendings).values(row).on_conflict_do_nothing()
    connection.execute(mark if sent else delete(resendings).filter_by(**row))
