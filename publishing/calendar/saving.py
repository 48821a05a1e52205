"""Saving the difference that a change made to a series."""

from sqlalchemy import Connection

from models.publishing import editions as stored
from models.publishing.editions import StoredEdition
from models.publishing.publications import record_progress
from publishing.calendar.series import Series
from publishing.stock.choosing import take_for


def save(connection: Connection, before: Series, after: Series, change: int | None = None) -> None:
    """Store what differs, taking puzzles from stock. Only a recorded `change` can retire any."""
    placed = [
        (day, slot, edition)
        for day, editions in sorted(after.days.items())
        if editions != before.days.get(day)
        for slot, edition in enumerate(editions, 1)
    ]
    taken = take_for(connection, after)
    if retired := sorted(_puzzle_ids(before) - _puzzle_ids(after)):
        assert change is not None, "an assignment never changes by itself"
        stored.retire_editions(connection, retired, change)
    rows = [
        StoredEdition(
            edition.puzzle_id or taken[day, slot - 1], day, slot, edition.wanted.as_dict()
        )
        for day, slot, edition in placed
    ]
    stored.put_editions(connection, after.leader.id, rows)
    for old, new in zip(before.papers, after.papers, strict=True):
        if new.issues != old.issues:
            stored.remove_issues(connection, new.id, set(old.issues) - set(new.issues))
            stored.add_issues(connection, new.id, sorted(set(new.issues) - set(old.issues)))
        if new.reached != old.reached:
            record_progress(connection, new.slug, new.reached)


def _puzzle_ids(series: Series) -> set[int]:
    return {each.puzzle_id for day in series.days.values() for each in day if each.puzzle_id}
