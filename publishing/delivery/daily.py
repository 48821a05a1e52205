"""Writing the issues between two dates to a folder."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.deliveries import StoredDestination, open_destination
from models.publishing.editions import changes_of
from publishing.calendar.files import Page, pages_of
from publishing.calendar.issues import Paper, day_range, no_issue
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.dispatch import Dispatch, Sent
from publishing.delivery.ledger import Turns, Watch
from publishing.delivery.plan import File
from publishing.pages.artwork import Artwork
from publishing.pages.data_merge import DataMerge, picture_format
from publishing.settings.values import DATA_MERGE
from publishing.stock import Restock, with_stock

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
        paper = read_calendar(connection, slug).paper(slug)
    begin, end = day_range(paper.publication, first, last, now)
    formats = formats or paper.publication.formats
    folder, turns = Folder(out), Turns(engine, 15)
    written: list[Sent] = []
    while True:
        with_stock(engine, lambda c: assign(c, slug, end, confirmed=confirmed), restock)
        stored = _destination(engine, paper, out)
        with ExitStack() as stack:
            begin_turn = stack.enter_context(turns.take(stored.address))
            dispatch = Dispatch(engine, begin_turn, stored, folder, Watch())
            stack.enter_context(dispatch.opened(slug, now, overwrite=overwrite))
            plan = dispatch.plan
            pages = list(pages_of(plan.calendar, plan.paper, begin, end))
            files = [File(page, each) for page in pages for each in formats if each != DATA_MERGE]
            merge = None
            if DATA_MERGE in formats and pages:
                puzzles = [page for page in pages if page.edition]
                merge = DataMerge(plan.calendar, plan.paper, puzzles, picture_format(formats))
                files += (File(page, merge.extension) for page in merge.pictures)
            work = dispatch.work_for(files, dispatch.held.values())
            # An unfit puzzle must stop the run before any file is written.
            editions = list(_records(work.artwork, pages, files, out))
            written += dispatch.carry_out(work, _counter(on_progress, len(work.files)))
            if merge:
                written += _put(folder, merge.name, merge.as_bytes(work.artwork))
                for record in editions:
                    record["files"].append(str(out / merge.name))
        # A swap that was made meanwhile must not leave its old puzzle in the folder.
        with snapshot(engine) as connection:
            if changes_of(connection, plan.calendar.leader.id) == plan.changes:
                note = None if pages else no_issue(plan.calendar, plan.paper, begin)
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
    artwork: Artwork, pages: list[Page], files: list[File], out: Path
) -> Iterator[dict[str, Any]]:
    """A puzzle's files are those of its slot or, where the issue is one page, all of its date."""
    paths: dict[tuple[date, int], dict[str, None]] = {}
    for file in files:
        slot = 1 if artwork.publication.height else file.page.slot
        paths.setdefault((file.page.date, slot), {})[str(out / file.name)] = None
    for page in pages:
        for puzzle in page.puzzles:
            yield artwork.record(puzzle) | {"files": list(paths[page.date, page.slot])}
