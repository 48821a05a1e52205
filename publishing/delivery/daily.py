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
from publishing.pages.data_merge import DataMerge, picture_format
from publishing.settings.values import DATA_MERGE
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
            files = [
                File(sheet, each) for sheet in sheets for each in formats if each != DATA_MERGE
            ]
            merge = None
            if DATA_MERGE in formats and sheets:
                pages = [sheet for sheet in sheets if sheet.edition]
                merge = DataMerge(plan.series, plan.paper, pages, picture_format(formats))
                files += (File(sheet, merge.extension) for sheet in merge.pictures)
            work = reconciler.work_for(files)
            # An unfit puzzle must stop the run before any file is written.
            editions = list(_records(work.artwork, sheets, files, out))
            written += reconciler.carry_out(work, _counter(on_progress, len(work.files)))
            if merge:
                written += _put(folder, merge.name, merge.as_bytes(work.artwork))
                for record in editions:
                    record["files"].append(str(out / merge.name))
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


def _put(folder: Folder, name: str, data: bytes) -> list[Sent]:
    if (there := folder.read(name)) == data:
        return []
    folder.put(name, data)
    return [Sent(name, "delivered" if there is None else "replaced")]


def _counter(on_progress: OnProgress, total: int) -> Callable[[], None]:
    done = count()
    return lambda: on_progress(next(done), total)


def _records(
    artwork: Artwork, sheets: list[Sheet], files: list[File], out: Path
) -> Iterator[dict[str, Any]]:
    """A puzzle's files are those of its slot or, where the issue is one page, all of its date."""
    paths: dict[tuple[date, int], dict[str, None]] = {}
    for file in files:
        slot = 1 if artwork.publication.height else file.sheet.slot
        paths.setdefault((file.sheet.date, slot), {})[str(out / file.name)] = None
    for sheet in sheets:
        for puzzle in sheet.puzzles:
            yield artwork.record(puzzle) | {"files": list(paths[sheet.date, sheet.slot])}
