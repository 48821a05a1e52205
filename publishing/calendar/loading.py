"""Loading a series from the database."""

import json
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection

from models.publishing import editions as stored
from models.publishing.editions import Action, Change
from models.publishing.publications import (
    all_publications,
    leader_and_followers,
    leader_id_of,
    lock_series,
)
from models.refusals import NotFoundError
from publishing.calendar.series import Edition, Paper, Series
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot


def read_series(connection: Connection, slug: str) -> Series:
    """The series that a paper prints. The connection should be a `snapshot`."""
    return _load(connection, slug, leader_id_of(connection, _storable(slug)))


def locked_series(connection: Connection, slug: str) -> Series:
    """The same, which nobody else can change until the transaction ends."""
    return _load(connection, slug, lock_series(connection, _storable(slug)))


def _storable(slug: str) -> str:
    return slug if slug.isprintable() else ""


def _load(connection: Connection, slug: str, leader_id: int | None) -> Series:
    if leader_id is None:
        known = [each.slug for each in all_publications(connection)]
        if known:
            raise NotFoundError.unknown("publication", slug, known)
        raise NotFoundError(f"there is no publication {slug!r}", _topic="publication")
    changes = stored.changes_of(connection, leader_id)
    papers = [
        Paper(
            row.id,
            Publication.model_validate(row.settings),
            stored.issue_dates(connection, row.id),
            _withdrawn(change for change in changes if change.publication_id == row.id),
            row.assigned_through,
        )
        for row in leader_and_followers(connection, leader_id)
    ]
    days: dict[date, tuple[Edition, ...]] = {}
    for day, puzzle_id, wanted in stored.current_editions(connection, leader_id):
        days[day] = (*days.get(day, ()), Edition(_slot(wanted), puzzle_id))
    return Series(papers, days)


@lru_cache(maxsize=256)
def _slot(wanted: str) -> Slot:
    """Years of editions have only a few different slots, and validating one takes a while."""
    return Slot.model_validate(json.loads(wanted))


def _withdrawn(changes: Iterable[Change]) -> frozenset[date]:
    latest = {c.date: c.action for c in changes if c.action in (Action.SKIP, Action.UNSKIP)}
    return frozenset(day for day, action in latest.items() if action == Action.SKIP)
