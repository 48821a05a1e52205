"""Looking up an issue, to answer a reader's complaint. Nothing is assigned or changed."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from gridpress.puzzle.grid import Grid
from models.publishing.editions import changes_of, editions_of
from models.refusals import NotFoundError
from models.stock.puzzles import get_puzzles
from publishing.calendar.dates import day_in_run
from publishing.calendar.editions import require_issue
from publishing.calendar.loading import read_series
from publishing.calendar.series import Paper, Series
from publishing.calendar.sheets import puzzles_of
from publishing.pages.artwork import artwork_for
from publishing.pages.layout.plain import plain_grid


def look_up_issue(
    connection: Connection, slug: str, which: str, now: datetime, *, explain: bool = False
) -> list[dict[str, Any]]:
    """A record for each puzzle of the issue with this date or number."""
    series = read_series(connection, slug)
    paper = series.paper(slug)
    return issue_records(connection, series, paper, date_of(paper, which, now), explain=explain)


def issue_records(
    connection: Connection, series: Series, paper: Paper, day: date, *, explain: bool = False
) -> list[dict[str, Any]]:
    require_issue(series, paper, day)
    sheets = puzzles_of(series, paper, day, day)
    artwork = artwork_for(connection, paper, sheets)
    answered_on = next((issue for issue in paper.issues if issue > day), None)
    swaps = list(_swaps(connection, series, day))
    records = []
    for sheet in sheets:
        assert sheet.edition is not None
        clues, answer = artwork.grids(sheet.edition, sheet.stem)
        record = artwork.record(sheet)
        record["drawn"] = {"puzzle": plain_grid(clues), "solution": plain_grid(answer)}
        record["rules"] = paper.publication.rules_for(clues)
        record["answered_on"] = answered_on
        # A slot that a reassignment took away is told with the first, as its answer would be.
        mine = (s for s in swaps if sheet.slot == (s["slot"] if s["slot"] <= len(sheets) else 1))
        record["swaps"] = list(mine)
        if explain:
            record["steps"] = _steps(clues)
        records.append(record)
    return records


def _steps(clues: Grid) -> list[dict[str, Any]]:
    from gridpress.grading.explaining import steps_of  # Slow to load.

    return [step.as_dict() for step in steps_of(clues)]


def date_of(paper: Paper, which: str, now: datetime) -> date:
    """From a date or an issue's number."""
    if not (which.isascii() and which.isdigit() and len(which) < 8):
        return day_in_run(paper.publication, which, now)
    first = paper.publication.first_number
    if not first <= int(which) < first + len(paper.issues):
        known = f"its numbers so far are {first} to {first + len(paper.issues) - 1}"
        known = known if paper.issues else "none is assigned yet"
        raise NotFoundError(f"{paper.slug} has no issue {which}; {known}")
    return paper.issues[int(which) - first]


def _swaps(connection: Connection, series: Series, day: date) -> Iterator[dict[str, Any]]:
    """The puzzles that once stood on this date, in the order in which they were retired."""
    changes = {change.id: change for change in changes_of(connection, series.leader.id)}
    editions = editions_of(connection, series.leader.id, [day])
    puzzles = {each.id: each for each in get_puzzles(connection, (e.puzzle_id for e in editions))}
    for edition in sorted(editions, key=lambda each: each.retired_by or 0):
        if edition.retired_by:
            change = changes[edition.retired_by]
            when = {"slot": edition.slot, "action": change.action, "retired_at": change.made_at}
            yield puzzles[edition.puzzle_id].as_dict() | {"level": edition.wanted["level"]} | when
