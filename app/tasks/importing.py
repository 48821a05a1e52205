"""An uploaded archive, imported or only tried."""

import io
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from app.actions.importing import Added, Duplicate, Import, Outcome, Tally
from app.tasks.task import Task
from gridpress.formats.entries import Choices, Entry, FormatError, Refusal, Remark, Stated
from gridpress.formats.reading import read_puzzles
from gridpress.formats.spreadsheets import WRITERS

UPLOAD = "archive"
MOST_SHOWN = 50
"""Of each sort of finding. The report's file has more."""
MOST_REPORTED = 200_000


def choices_of(options: Mapping[str, Any]) -> Choices:
    rules = Stated.parse(options.get("kind"), symbols=options.get("symbols"))
    return Choices(options.get("column"), options.get("every_grid", False), rules)


def run(task: Task) -> dict[str, Any]:
    content, options = task.upload(UPLOAD), task.options
    total = 0
    for item in _read(content, options):
        total += not isinstance(item, Remark)
        task.report(0)
    published, dry_run = options["published"], options["dry_run"]
    job = Import(task.engine, published=published, dry_run=dry_run, now=datetime.now(UTC))
    tally = Tally()
    rows: list[list[str]] = []
    shown: dict[str, list[Any]] = {"conflict": [], "refused": [], "duplicate": [], "remark": []}
    with closing(job.run(_read(content, options), workers=1)) as outcomes:
        for outcome in (_as_at_first(each, task) for each in outcomes):
            tally.count(outcome)
            task.report(tally.read, total)
            if isinstance(outcome, Added):
                continue
            sort, text = _finding(outcome, dry_run)
            if len(rows) < MOST_REPORTED:
                rows.append([sort, text])
            if len(shown[sort]) < MOST_SHOWN or sort == "conflict":
                shown[sort].append({"text": text, "printings": _coming_printings(outcome)})
    if rows:
        task.keep("report.csv", b"".join(WRITERS["csv"](("finding", "detail"), rows)))
    return asdict(tally) | {"findings": shown}


def _read(content: bytes, options: Mapping[str, Any]) -> Iterator[Entry | Refusal | Remark]:
    """From memory, so that nothing in it, or in its name, can be taken for a path."""
    try:
        yield from read_puzzles(io.BytesIO(content), options["name"], choices_of(options))
    except FormatError as error:
        yield error.refusal


def _as_at_first(outcome: Outcome, task: Task) -> Outcome:
    """An import that begins again meets the puzzles that it stored itself. They count as added."""
    if isinstance(outcome, Duplicate) and not isinstance(twin := outcome.twin, str):
        is_own = twin.source == str(outcome.place) and twin.created_at >= task.stored.created_at
        if is_own and not (task.options["dry_run"] or outcome.taken_from_stock or outcome.conflict):
            return Added(outcome.place)
    return outcome


def _finding(outcome: Duplicate | Refusal | Remark, dry_run: bool) -> tuple[str, str]:
    if isinstance(outcome, Duplicate):
        return "conflict" if outcome.conflict else "duplicate", outcome.describe(dry_run)
    return "refused" if isinstance(outcome, Refusal) else "remark", str(outcome)


def _coming_printings(outcome: Outcome) -> list[dict[str, Any]]:
    due = outcome.printings[:1] if isinstance(outcome, Duplicate) and outcome.conflict else ()
    return [{"slug": each.slug, "date": str(each.date), "slot": each.slot} for each in due]
