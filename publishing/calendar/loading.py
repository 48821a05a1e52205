"""Loading a series from the database, and saving the difference that a change made to it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection, Engine

from models.publishing import editions as stored
from models.publishing.editions import Action, Change, StoredEdition
from models.publishing.publications import (
    all_publications,
    fonts_of,
    leader_and_followers,
    leader_id_of,
    lock_series,
    record_progress,
)
from models.refusals import NotFoundError
from models.stock.puzzles import get_puzzles
from models.stock.uses import Purpose
from publishing.calendar.series import Edition, Paper, Series
from publishing.calendar.sheets import Sheet
from publishing.drawing.fonts import own_typeface
from publishing.pages.artwork import Artwork
from publishing.settings.publication import Publication, Slot
from publishing.stock.taking import take


@contextmanager
def snapshot(engine: Engine) -> Iterator[Connection]:
    """A connection that sees one moment throughout, and cannot write."""
    with engine.connect() as connection:
        yield connection.execution_options(
            isolation_level="REPEATABLE READ", postgresql_readonly=True
        )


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
        raise NotFoundError(
            f"there is no publication {slug!r}; `gridpress publication add` adds one"
        )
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


def save(connection: Connection, before: Series, after: Series, change: int | None = None) -> None:
    """Store what differs, taking puzzles from stock. Only a recorded `change` can retire any."""
    placed = [
        (day, slot, edition)
        for day, editions in sorted(after.days.items())
        if editions != before.days.get(day)
        for slot, edition in enumerate(editions, 1)
    ]
    vacant = [edition.wanted for _, _, edition in placed if edition.puzzle_id is None]
    taken = iter(take(connection, vacant, Purpose.EDITION, after.leader.slug))
    if retired := sorted(_puzzle_ids(before) - _puzzle_ids(after)):
        assert change is not None, "an assignment never changes by itself"
        stored.retire_editions(connection, retired, change)
    rows = [
        StoredEdition(edition.puzzle_id or next(taken), day, slot, edition.wanted.as_dict())
        for day, slot, edition in placed
    ]
    stored.put_editions(connection, after.leader.id, rows)
    for old, new in zip(before.papers, after.papers, strict=True):
        stored.remove_issues(connection, new.id, set(old.issues) - set(new.issues))
        stored.add_issues(connection, new.id, sorted(set(new.issues) - set(old.issues)))
        if new.reached != old.reached:
            record_progress(connection, new.slug, new.reached)


def _puzzle_ids(series: Series) -> set[int]:
    return {each.puzzle_id for day in series.days.values() for each in day if each.puzzle_id}


def artwork_for(connection: Connection, paper: Paper, sheets: Iterable[Sheet]) -> Artwork:
    """All that it takes to draw these sheets, with no further need of the database."""
    sources = (s for sheet in sheets for s in (sheet.edition, *(a.source for a in sheet.answers)))
    ids = {each.puzzle_id for each in sources if isinstance(each, Edition) and each.puzzle_id}
    puzzles = {puzzle.id: puzzle for puzzle in get_puzzles(connection, ids)}
    return Artwork(paper.publication, own_typeface(*fonts_of(connection, paper.slug)), puzzles)
