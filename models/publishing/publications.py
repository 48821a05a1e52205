"""Storing publications and finding them again."""

from collections.abc import Collection, Mapping
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from models.database import take_turns
from models.hold import doubted_issues
from models.publishing.tables import changes, deliveries, destinations, downloads, publications
from models.refusals import NotFoundError

FILE_KEYS = ("font", "bold_font", "logo")
"""The keys that name a file. Its bytes are stored, so that every machine draws the same page."""

_c = publications.c
_STATE = ("updates", "approvals", "assigned_through")


class StoredPublication(NamedTuple):
    id: int
    slug: str
    settings: dict[str, Any]
    assigned_through: date | None
    delivery_problem: str | None
    assigned_for: str | None
    updates: int
    put_away: bool


_ROWS = select(*_c[StoredPublication._fields])


def in_calendar(leader_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    """True of a leader and of its followers."""
    return (_c.id == leader_id) | (_c.leader_id == leader_id)


def all_publications(connection: Connection) -> list[StoredPublication]:
    return [StoredPublication(*row) for row in connection.execute(_ROWS.order_by(_c.slug))]


def require_publications(connection: Connection, slugs: Collection[str]) -> None:
    if slugs and (unknown := set(slugs).difference(connection.scalars(select(_c.slug)))):
        raise no_such_publication(connection, min(unknown))


def no_such_publication(connection: Connection, slug: str) -> NotFoundError:
    """It names those that there are."""
    if known := list(connection.scalars(select(_c.slug).order_by(_c.slug))):
        return NotFoundError.unknown("publication", slug, known)
    return NotFoundError("there is no publication {slug!r}", code="no_publication", slug=slug)


def calendar_states(connection: Connection) -> dict[int, str]:
    """By publication id: a text that changes whenever its settings or its issues do."""
    leader = publications.alias()
    calendar = func.coalesce(_c.leader_id, _c.id).label("calendar")
    latest = (
        select(calendar, func.max(changes.c.id).label("change"))
        .join_from(changes, publications)
        .group_by(calendar)
        .subquery()
    )
    facts = [each.c[x] for each in (publications, leader) for x in _STATE]
    query = (
        select(_c.id, func.concat_ws("/", *facts, latest.c.change))
        .join(leader, leader.c.id == calendar)
        .outerjoin(latest, latest.c.calendar == calendar)
    )
    return dict(connection.execute(query).all())


def public_versions(connection: Connection) -> dict[str, str]:
    """The same by slug for the public papers, which heed their siblings' prizes too."""
    calendar = func.coalesce(_c.leader_id, _c.id)
    family = func.sum(_c.updates + 1).over(partition_by=calendar)
    rows = connection.execute(select(_c.id, _c.slug, family, _c.settings["public"].as_boolean()))
    states = calendar_states(connection)
    return {slug: f"{states[key]}/{updates}" for key, slug, updates, public in rows if public}


def _leader_id(connection: Connection, slug: str) -> int:
    """The publication whose week decides this one's puzzles, which may be itself."""
    query = select(func.coalesce(_c.leader_id, _c.id)).where(_c.slug == slug)
    if not slug.isprintable() or (leader_id := connection.scalar(query)) is None:
        raise no_such_publication(connection, slug)
    return int(leader_id)


def lock_calendar(connection: Connection, slug: str) -> None:
    """Wait for the sole right to change a paper, its leader and its followers."""
    locked = None
    # The paper may have been given another leader while this one waited.
    while (leader_id := _leader_id(connection, slug)) != locked:
        take_turns(connection, f"calendar {leader_id}")
        locked = leader_id


def leader_and_followers(connection: Connection, slug: str, whole: bool) -> list[StoredPublication]:
    """The leader first. Unless `whole`, no follower but this paper itself."""
    leader_id = _leader_id(connection, slug)
    chosen = in_calendar(leader_id) if whole else (_c.id == leader_id) | (_c.slug == slug)
    rows = connection.execute(_ROWS.where(chosen).order_by(_c.id != leader_id, _c.slug))
    return [StoredPublication(*row) for row in rows]


def store_publication(
    connection: Connection, settings: dict[str, Any], files: Mapping[str, bytes], *, replace: bool
) -> bool:
    """Whether it was stored. Without `replace`, it is not if the slug is taken."""
    slug, follows = settings["slug"], settings["follows"]
    values = {"leader_id": follows and _leader_id(connection, follows), "settings": settings}
    values |= {key: files.get(key) for key in FILE_KEYS}
    statement = (
        update(publications).where(_c.slug == slug).values(**values, updates=_c.updates + 1)
        if replace
        else insert(publications).values(slug=slug, **values).on_conflict_do_nothing()
    )
    return connection.scalar(statement.returning(_c.id)) is not None


def own_files(connection: Connection, slug: str) -> dict[str, bytes]:
    """The fonts and the logo that a publication has, by key."""
    rows = connection.execute(select(*_c[FILE_KEYS]).where(_c.slug == slug)).mappings()
    return {key: data for row in rows for key, data in row.items() if data is not None}


def record_assigning(
    connection: Connection, slug: str, assigned_for: str | None, problem: str | None
) -> None:
    """How unattended assigning went."""
    values = {"assigned_for": assigned_for, "delivery_problem": problem}
    connection.execute(update(publications).where(_c.slug == slug).values(values))


def papers_in_doubt(connection: Connection) -> list[str]:
    """Those that may have printed other puzzles than their calendars have, after a restore."""
    slugs = select(publications.c.slug).join(doubted_issues).distinct()
    return list(connection.scalars(slugs.order_by("slug")))


def set_put_away(connection: Connection, slug: str, put_away: bool) -> None:
    connection.execute(update(publications).where(_c.slug == slug).values(put_away=put_away))


def has_sent_files(connection: Connection, publication_id: int) -> bool:
    """Whether any was delivered, written to a folder or downloaded, or may have been."""
    sent = select(destinations.c.publication_id).join(deliveries)
    return publication_id in connection.scalars(sent.union(select(downloads.c.publication_id)))


def delete_publication(connection: Connection, publication_id: int) -> None:
    """With every row that is about it, but for its changes to its leader's puzzles."""
    if leader_id := connection.scalar(select(_c.leader_id).filter_by(id=publication_id)):
        shared = update(changes).where(changes.c.action.in_(["swap", "reassign", "correction"]))
        shared = shared.filter_by(publication_id=publication_id)
        connection.execute(shared.values(publication_id=leader_id))
    for table in reversed(publications.metadata.sorted_tables):
        for key in (each for each in table.foreign_keys if each.references(publications)):
            connection.execute(delete(table).where(key.parent == publication_id))
    connection.execute(delete(publications).filter_by(id=publication_id))
