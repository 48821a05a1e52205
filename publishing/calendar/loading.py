"""Loading a series from the database."""

import json
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection

from models.publishing import editions as stored
from models.publishing.publications import (
    StoredPublication,
    all_publications,
    leader_and_followers,
    leader_id_of,
    lock_series,
    no_such_publication,
)
from publishing.calendar.series import Edition, Paper, Series
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot


def read_series(connection: Connection, slug: str) -> Series:
    """The series that a paper prints, with that paper and its leader but no other follower.

    The connection should be a `snapshot`.
    """
    leader_id = _found(connection, slug, leader_id_of(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id, only=slug))


def read_whole_series(connection: Connection, slug: str) -> Series:
    """The same, with all its followers."""
    leader_id = _found(connection, slug, leader_id_of(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id))


def read_every_series(connection: Connection) -> list[Series]:
    """Each with all its followers. For a look at every paper, this loads their puzzles once."""
    leaders = (row for row in all_publications(connection) if not row.settings["follows"])
    return [_load(connection, leader_and_followers(connection, row.id)) for row in leaders]


def locked_series(connection: Connection, slug: str) -> Series:
    """The series with all its papers, which nobody else can change until the transaction ends."""
    leader_id = _found(connection, slug, lock_series(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id))


def followers_of(connection: Connection, paper: Paper) -> list[Publication]:
    rows = leader_and_followers(connection, paper.id)[1:]
    return [Publication.model_validate(row.settings) for row in rows]


def _storable(slug: str) -> str:
    return slug if slug.isprintable() else ""


def _found(connection: Connection, slug: str, leader_id: int | None) -> int:
    if leader_id is None:
        raise no_such_publication(connection, slug)
    return leader_id


def _load(connection: Connection, rows: list[StoredPublication]) -> Series:
    papers = [
        Paper(
            row.id,
            Publication.model_validate(row.settings),
            stored.issue_dates(connection, row.id),
            stored.withdrawn_dates(connection, row.id),
            row.assigned_through,
        )
        for row in rows
    ]
    days: dict[date, tuple[Edition, ...]] = {}
    for day, puzzle_id, wanted in stored.current_editions(connection, papers[0].id):
        days[day] = (*days.get(day, ()), Edition(_slot(wanted), puzzle_id))
    return Series(papers, days)


@lru_cache(maxsize=256)
def _slot(wanted: str) -> Slot:
    """Years of editions have only a few different slots, and validating one takes a while."""
    return Slot.model_validate(json.loads(wanted))
