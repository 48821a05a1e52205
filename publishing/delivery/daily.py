"""Writing the issues between two dates to a folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.deliveries import StoredDestination, open_destination
from models.publishing.editions import changes_of
from publishing.calendar.dates import day_range
from publishing.calendar.editions import assign, no_issue
from publishing.calendar.loading import read_series
from publishing.calendar.series import Paper
from publishing.calendar.sheets import Sheet, sheets_of
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.folders import folder_reconciler
from publishing.delivery.plan import File
from publishing.delivery.reconciling import Sent
from publishing.delivery.watch import Watch
from publishing.pages.artwork import Artwork
from publishing.stock.taking import Restock, with_stock

OnProgress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Export:
    editions: list[dict[str, Any]]
    """One record for each puzzle, with its `files`."""
    written: list[Sent]
    note: str | None
    """Why there is nothing to write."""


def export_issues(
    engine: Engine,
    slug: str,
    out: Path,
    now: datetime,
    restock: Restock,
    *,
    first: str | date | None = None,
    last: str | date | None = None,
    formats: Sequence[str] | None = None,
    confirmed: bool = False,
    overwrite: bool = False,
    on_progress: OnProgress = lambda done, total: None,
) -> Export:
    """Assign what is not yet assigned, and write it. `on_progress` counts files."""
    with snapshot(engine) as connection:
        paper = read_series(connection, slug).paper(slug)
    begin, end = day_range(paper.publication, first, last, now)
    formats = formats or paper.publication.formats
    folder, watch = Folder(out), Watch()
    written: list[Sent] = []
    while True:
        with_stock(engine, lambda c: assign(c, slug, end, confirmed=confirmed), restock)
        stored = _destination(engine, paper, out)
        with (
            folder.locked(watch),
            folder_reconciler(
                engine, engine.begin, slug, stored, folder, watch, overwrite=overwrite
            ) as reconciler,
        ):
            plan = reconciler.plan
            sheets = list(sheets_of(plan.series, plan.paper, begin, end))
            work = reconciler.work_for(File(sheet, each) for sheet in sheets for each in formats)
            # An unfit puzzle must stop the run before any file is written.
            editions = list(_records(work.artwork, sheets, formats, out))
            written += reconciler.carry_out(work, _counter(on_progress, len(work.files)))
        # A swap that was made meanwhile must not leave its old puzzle in the folder.
        with snapshot(engine) as connection:
            if changes_of(connection, plan.series.leader.id) == plan.changes:
                note = None if sheets else no_issue(plan.series, plan.paper, begin)
                return Export(editions, written, note)


def _destination(engine: Engine, paper: Paper, out: Path) -> StoredDestination:
    # A path need not be UTF-8, but Postgres's text must.
    address = os.fsencode(os.path.realpath(out)).decode(errors="backslashreplace")
    is_client = address in map(str, paper.publication.addresses)
    with engine.begin() as connection:
        return open_destination(connection, paper.id, address, is_client=is_client)


def _counter(on_progress: OnProgress, total: int) -> Callable[[], None]:
    done = count()
    return lambda: on_progress(next(done), total)


def _records(
    artwork: Artwork, sheets: list[Sheet], formats: Sequence[str], out: Path
) -> Iterator[dict[str, Any]]:
    files: dict[tuple[date, int], list[str]] = {}
    for sheet in sheets:
        names = (str(out / File(sheet, extension).name) for extension in formats)
        files.setdefault((sheet.date, sheet.slot), []).extend(names)
    for sheet in sheets:
        if sheet.edition:
            yield artwork.record(sheet) | {"files": files[sheet.date, sheet.slot]}
