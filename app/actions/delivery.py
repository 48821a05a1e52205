"""Getting a paper's files out: by hand to a folder, to its destinations, and the month's report."""

import os
from calendar import monthrange
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError, within
from gridpress.formats.spreadsheets import WRITERS, Value
from models.database import snapshot
from models.log import record
from models.publishing.changes import changes_of
from models.publishing.deliveries import (
    open_destination,
    sent_to_clients,
    update_destination,
    update_refusals,
)
from models.publishing.publications import all_publications, no_such_publication
from models.refusals import ConflictError
from publishing.calendar.files import Page, pages_of
from publishing.calendar.issues import day_range, no_issue, read_month, require_approved
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.dispatch import Dispatch, Sent
from publishing.delivery.manifest import UnexplainedError
from publishing.delivery.plan import File, Plan
from publishing.delivery.status import DeliveryStatus, delivery_status, problem_id
from publishing.delivery.turns import Turns
from publishing.pages.data_merge import DataMerge, picture_format
from publishing.settings.addresses import Address
from publishing.settings.values import DATA_MERGE
from scheduler.delivery import Courier, OnSent

Remedy = Literal["retry", "overwrite", "dismiss"]

_COLUMNS = (
    *("publication", "date", "number", "file", "destination"),
    *("revision", "sha256", "sent_at", "withdrawn_at", "stands"),
)


class WrittenIssues(NamedTuple):
    editions: list[dict[str, Any]]
    """One record for each puzzle, with its `files`."""
    written: list[Sent]
    note: str | None
    """Why there is nothing to write."""


@action(Permission.ADMINISTER)
def write_issues(
    call: Call,
    slug: str,
    out: Path,
    *,
    first: str | date | None = None,
    last: str | date | None = None,
    formats: Sequence[str] | None = None,
    confirmed: bool = False,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> WrittenIssues:
    """Assign what is not yet assigned, and write it to a folder. `on_progress` counts files."""
    engine, now = call.engine, call.now()
    with snapshot(engine) as connection:
        paper = read_calendar(connection, slug).paper(slug)
    start, end = day_range(paper, first, last, now)
    if start < paper.publication.start:
        raise RequestError(f"{start} is in the past of {slug}, of which nothing is sent")
    formats = formats or paper.publication.formats
    # A path need not be UTF-8, but Postgres's text must.
    address = os.fsencode(os.path.realpath(out)).decode(errors="backslashreplace")
    is_client = address in map(str, paper.publication.addresses)
    folder = Folder(Address("folder", str(out)), call.settings)
    written: list[Sent] = []
    while True:
        call.change(lambda connection: assign(connection, slug, end, confirmed=confirmed))
        with Turns(engine, call.settings.lease_seconds).take(address) as begin:
            with begin() as connection:
                stored = open_destination(connection, paper.id, address, is_client=is_client)
            dispatch = Dispatch(engine, begin, stored, folder, written.append)
            try:
                with dispatch.opened(slug, now, overwrite=overwrite):
                    pages = list(pages_of(dispatch.plan.calendar, dispatch.plan.paper, start, end))
                    approved = [page for page in pages if not dispatch.plan.withholds(page.date)]
                    editions = _write(dispatch, approved, formats, out, on_progress)
            except UnexplainedError as error:
                advice = "if the database is right, add {@overwrite}"
                raise UnexplainedError("{cause}", cause=error.problem, advice=advice) from None
            # What had stopped delivery here may be mended now. If not, the next pass says so.
            if stored.problem or stored.overwrite:
                mended = {"problem": None, "in_conflict": False, "tried_for": None}
                with begin() as connection:
                    still = stored.overwrite and is_client
                    update_destination(connection, stored.id, overwrite=still, **mended)
        # A swap that was made meanwhile must not leave its old puzzle in the folder.
        with snapshot(engine) as connection:
            if changes_of(connection, (plan := dispatch.plan).calendar.leader.id) == plan.changes:
                require_approved(plan.calendar, plan.paper, (page.date for page in pages))
                note = None if pages else no_issue(plan.calendar, plan.paper, start)
                return WrittenIssues(editions, written, note)


def _write(
    dispatch: Dispatch,
    pages: list[Page],
    formats: Sequence[str],
    out: Path,
    on_progress: Callable[[int, int], None],
) -> list[dict[str, Any]]:
    plan, merge, done = dispatch.plan, None, count()
    files = [File(page, each) for page in pages for each in formats if each != DATA_MERGE]
    if DATA_MERGE in formats and pages:
        puzzles = [page for page in pages if page.edition]
        merge = DataMerge(plan.calendar, plan.paper, puzzles, picture_format(formats))
        files += (File(page, merge.extension) for page in merge.pictures)
    work = dispatch.work_for(files)
    # A puzzle's files are those of its slot or, where the issue is one page, all of its date.
    paths: dict[tuple[date, int], list[str]] = defaultdict(list)
    for file in {file.name: file for file in files}.values():
        slot = 1 if plan.paper.publication.height else file.page.slot
        paths[file.date, slot].append(str(out / file.name))
    # An unfit puzzle must stop the run before any file is written.
    editions: list[dict[str, Any]] = []
    for page in pages:
        own = paths[page.date, page.slot] + ([str(out / merge.name)] if merge else [])
        editions += (work.artwork.record(puzzle) | {"files": own} for puzzle in page.puzzles)
    dispatch.on_drawing = lambda: on_progress(next(done), len(work.files))
    dispatch.carry_out(work, merge)
    return editions


@action(Permission.ADMINISTER)
def deliver(call: Call, slugs: Collection[str], on_sent: OnSent) -> list[DeliveryStatus]:
    """One pass from this process, over these papers or all. Gives how they then stand."""
    now = call.now()
    Courier(call.engine, call.settings, on_sent).deliver_now(now, slugs, call.restock)
    return delivery_status(call.engine, now, slugs)


@action(Permission.READ_PAPERS)
def deliveries(call: Call, slug: str | None = None) -> list[DeliveryStatus]:
    """Of one paper, or of all that the caller sees."""
    found = delivery_status(call.engine, call.now(), [slug] if slug else call.caller.papers or ())
    if call.caller.papers is None:
        return found
    # Trouble with assigning is told in terms of the stock and of the leader.
    plainly = "its next issues have no puzzles yet; tell your supplier"
    return [each if each.destination else replace(each, problem=plainly) for each in found]


@action(Permission.CHANGE_PAPERS)
def mend(
    call: Call, slug: str, remedy: Remedy, destination: str | None = None, seen: str | None = None
) -> None:
    """Have the next pass go on, at one of a paper's destinations or at all.

    `retry` gives refused files another try, `dismiss` says that they were seen to by hand, and
    `overwrite` that the database is right. `seen` is the `problem_id` that the caller was shown.
    """
    with call.engine.begin() as connection:
        paper = read_calendar(connection, slug).paper(slug)
        addresses = list(map(str, paper.publication.addresses))
        if destination and destination not in addresses:
            with within("destination", place=""):
                raise RequestError.unknown("destination", destination, addresses)
        for address in [destination] if destination else addresses:
            stored = open_destination(connection, paper.id, address, is_client=True)
            if seen and seen != problem_id(stored):
                raise ConflictError("this delivery has moved on since, so look at it again")
            refused = stored.open_refusals
            if remedy == "retry":
                update_refusals(connection, stored.id, {}, refused)
            elif remedy == "dismiss":
                seen_to = {name: each | {"dismissed": True} for name, each in refused.items()}
                update_refusals(connection, stored.id, seen_to)
            elif stored.in_conflict:
                waiting = "it is to be overwritten at the next try"
                update_destination(connection, stored.id, problem=waiting, in_conflict=False)
            record(connection, f"deliver {remedy}", slug, publication=slug, destination=address)
            overwrite = stored.overwrite or remedy == "overwrite"
            update_destination(connection, stored.id, overwrite=overwrite, tried_for=None)


@dataclass(frozen=True, slots=True)
class Total:
    """Of one paper at one destination. `issues` and `files` count only what stands."""

    publication: str
    destination: str
    issues: int
    files: int
    sent_again: int
    withdrawn: int


@dataclass(frozen=True, slots=True)
class MonthReport:
    month: date
    records: list[dict[str, Any]]
    """One for each revision of each file, by paper, destination and date."""
    papers: dict[str, dict[str, Any]]
    """The settings of all, by slug."""

    @property
    def totals(self) -> Iterator[Total]:
        for (slug, to), group in groupby(self.records, itemgetter("publication", "destination")):
            sent = list(group)
            latest = {(each["date"], each["file"]): each for each in sent}.values()
            dates = [each["date"] for each in latest if each["stands"]]
            withdrawn = sum(bool(each["withdrawn_at"]) for each in latest)
            yield Total(slug, to, len(set(dates)), len(dates), len(sent) - len(latest), withdrawn)

    def as_file(self, format_name: str) -> Iterable[bytes]:
        if format_name not in WRITERS:
            raise RequestError.unknown("format", format_name, WRITERS)
        rows = ([_cell(record[column]) for column in _COLUMNS] for record in self.records)
        return WRITERS[format_name](_COLUMNS, rows)


@action(Permission.READ_STOCK)
def report(call: Call, month: str, publication: str | None = None) -> MonthReport:
    """What each client was sent of a month's issues, by the ledger."""
    with within("month", place=""):
        first = read_month(month)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    with snapshot(call.engine) as connection:
        papers = {row.slug: row.settings for row in all_publications(connection)}
        if publication and publication not in papers:
            with within("publication", place=""):
                raise no_such_publication(connection, publication)
        sent = sent_to_clients(connection, first, last, publication)
        plans = {slug: Plan(connection, slug) for slug in {line["publication"] for line, _ in sent}}
    # Nor does a file stand that a change has made wrong, though its correction has not arrived.
    for line, file in sent:
        line["stands"] &= not plans[line["publication"]].is_outdated(file)
    return MonthReport(first, [line for line, _ in sent], papers)


def _cell(value: Value | date) -> Value:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="seconds")
    return value.isoformat() if isinstance(value, date) else value
