"""Storing publications and finding them again."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select, update
from sqlalchemy.dialects.postgresql import insert

from models.database import take_turns
from models.publishing.tables import changes, publications
from models.refusals import NotFoundError

_c = publications.c
_COLUMNS = _c["id", "slug", "settings", "assigned_through", "delivery_problem", "assigned_for"]


@dataclass(frozen=True, slots=True)
class StoredPublication:
    id: int
    slug: str
    settings: dict[str, Any]
    assigned_through: date | None
    delivery_problem: str | None
    assigned_for: str | None


def in_calendar(leader_id: int | ColumnElement[int]) -> ColumnElement[bool]:
    """True of a leader and of its followers."""
    return (_c.id == leader_id) | (_c.leader_id == leader_id)


def all_publications(connection: Connection) -> list[StoredPublication]:
    rows = connection.execute(select(*_COLUMNS).order_by(_c.slug))
    return [StoredPublication(*row) for row in rows]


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
    facts = _c.updates, _c.assigned_through, leader.c.updates, leader.c.assigned_through
    query = (
        select(_c.id, func.format("%s/%s/%s/%s/%s", *facts, latest.c.change))
        .join(leader, leader.c.id == calendar)
        .outerjoin(latest, latest.c.calendar == calendar)
    )
    return dict(connection.execute(query).all())


def public_versions(connection: Connection) -> dict[str, str]:
    """The same by slug, for the public papers."""
    public = select(_c.id, _c.slug).where(_c.settings["public"].as_boolean())
    states = calendar_states(connection)
    return {slug: states[paper_id] for paper_id, slug in connection.execute(public)}


def leader_id_of(connection: Connection, slug: str) -> int | None:
    """The publication whose week decides this one's puzzles, which may be itself."""
    query = select(func.coalesce(_c.leader_id, _c.id)).where(_c.slug == slug)
    leader_id: int | None = connection.scalar(query)
    return leader_id


def lock_calendar(connection: Connection, slug: str) -> int | None:
    """Wait for the sole right to change a paper, its leader and followers. Give the leader's id."""
    locked = None
    # The paper may have been given another leader while this one waited.
    while (leader_id := leader_id_of(connection, slug)) != locked:
        take_turns(connection, f"calendar {leader_id}")
        locked = leader_id
    return locked


def leader_and_followers(
    connection: Connection, leader_id: int, only: str | None = None
) -> list[StoredPublication]:
    """The leader first. `only` leaves out every follower that has another slug."""
    query = select(*_COLUMNS).where(in_calendar(leader_id)).order_by(_c.id != leader_id, _c.slug)
    query = query.where((_c.id == leader_id) | (_c.slug == only)) if only else query
    return [StoredPublication(*row) for row in connection.execute(query)]


def store_publication(
    connection: Connection,
    slug: str,
    leader_id: int | None,
    settings: dict[str, Any],
    fonts: tuple[bytes | None, bytes | None],
    logo: bytes | None,
    *,
    replace: bool,
) -> bool:
    """Whether it was stored. Without `replace`, it is not if the slug is taken."""
    values = {"leader_id": leader_id, "settings": settings, "logo": logo}
    values |= {"font": fonts[0], "bold_font": fonts[1]}
    statement = (
        update(publications).where(_c.slug == slug).values(**values, updates=_c.updates + 1)
        if replace
        else insert(publications).values(slug=slug, **values).on_conflict_do_nothing()
    )
    return connection.scalar(statement.returning(_c.id)) is not None


def updates_of(connection: Connection, slug: str) -> int:
    """How often its settings have been stored again."""
    updates: int = connection.execute(select(_c.updates).where(_c.slug == slug)).scalar_one()
    return updates


def fonts_of(connection: Connection, slug: str) -> tuple[bytes | None, bytes | None]:
    """The publication's own regular and bold font files."""
    font, bold = connection.execute(select(_c.font, _c.bold_font).where(_c.slug == slug)).one()
    return font, bold


def logo_of(connection: Connection, slug: str) -> bytes | None:
    logo: bytes | None = connection.scalar(select(_c.logo).where(_c.slug == slug))
    return logo


def record_progress(connection: Connection, slug: str, through: date | None) -> None:
    connection.execute(update(publications).where(_c.slug == slug).values(assigned_through=through))


def record_assigning(
    connection: Connection, slug: str, assigned_for: str | None, problem: str | None
) -> None:
    """How unattended assigning went."""
    values = {"assigned_for": assigned_for, "delivery_problem": problem}
    connection.execute(update(publications).where(_c.slug == slug).values(values))
