"""Writing the issues between two dates to a folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.editions import changes_of
from publishing.calendar.dates import day_range
from publishing.calendar.editions import assign, no_issue
from publishing.calendar.loading import read_series
from publishing.calendar.sheets import Sheet, sheets_of
from publishing.delivery.folder import Folder, Job, Written
from publishing.delivery.manifest import locked_folder
from publishing.pages.artwork import Artwork, artwork_for
from publishing.stock.taking import Restock, with_stock


@dataclass(frozen=True, slots=True)
class Export:
    editions: list[dict[str, Any]]
    """One record for each puzzle, with its `files`."""
    written: Written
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
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Export:
    """Assign what is not yet assigned, and write it. `on_progress` counts files."""
    with snapshot(engine) as connection:
        publication = read_series(connection, slug).paper(slug).publication
    begin, end = day_range(publication, first, last, now)
    formats = formats or publication.formats
    written = Written()
    while True:
        with_stock(engine, lambda c: assign(c, slug, end, confirmed=confirmed), restock)
        # The folder is locked before the database is read, so a later writer has later facts.
        with locked_folder(out):
            with snapshot(engine) as connection:
                folder = Folder(connection, slug, out, overwrite=overwrite)
                sheets = list(sheets_of(folder.series, folder.paper, begin, end))
                jobs = folder.with_outdated((sheet, each) for sheet in sheets for each in formats)
                artwork = artwork_for(connection, folder.paper, (sheet for sheet, _ in jobs))
            # An unfit puzzle must stop the run before any file is written.
            editions = list(_records(artwork, sheets, formats, out))
            folder.write(artwork, _counted(jobs, on_progress), written)
        # A swap that was made meanwhile must not leave its old puzzle in the folder.
        with snapshot(engine) as connection:
            if changes_of(connection, folder.series.leader.id) == folder.changes:
                note = None if sheets else no_issue(folder.series, folder.paper, begin)
                return Export(editions, written, note)


def _counted(jobs: list[Job], on_progress: Callable[[int, int], None]) -> Iterator[Job]:
    for done, job in enumerate(jobs):
        on_progress(done, len(jobs))
        yield job


def _records(
    artwork: Artwork, sheets: list[Sheet], formats: Sequence[str], out: Path
) -> Iterator[dict[str, Any]]:
    files: dict[tuple[date, int], list[str]] = {}
    for sheet in sheets:
        names = (str(out / f"{sheet.stem}.{extension}") for extension in formats)
        files.setdefault((sheet.date, sheet.slot), []).extend(names)
    for sheet in sheets:
        if sheet.edition:
            yield artwork.record(sheet) | {"files": files[sheet.date, sheet.slot]}
