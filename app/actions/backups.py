"""Backing up, restoring, and resuming work after a restore."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from gridpress.errors import Problem, RequestError, within
from gridpress.puzzle.grid import Grid
from models import hold as holds
from models.backup import Manifest, check_destination, restore_backup, write_backup
from models.database import snapshot
from models.hold import Hold, begin_hold, current_hold, require_hold
from models.log import record
from models.logins import all_users
from models.publishing.deliveries import deliveries_to, destinations_of
from models.publishing.publications import papers_in_doubt
from models.refusals import NothingToDoError
from models.stock.puzzles import get_puzzle
from models.tokens import all_tokens
from publishing.calendar.changes import Resend
from publishing.calendar.issues import Calendar, Edition, Paper, day_in_run, require_issue
from publishing.calendar.store import locked_calendar, read_calendar, read_calendars
from publishing.delivery import recovery
from publishing.delivery.recovery import Evidence, PrintedPuzzle, Recovery
from publishing.settings.addresses import Address
from publishing.settings.schedule import Slot

_READ_AT_ONCE = 8
_FEWEST_CELLS = 16
"""A shorter number is an id, and no grid."""


@action(Permission.ADMINISTER)
def back_up(call: Call, path: Path) -> Manifest:
    check_destination(path)
    return write_backup(call.engine, path)


@action(Permission.ADMINISTER)
def restore(call: Call, path: Path, *, nothing_lost: bool = False) -> tuple[Manifest, bool]:
    """Also gives whether the database is on hold, as even a move is if its backup was."""
    with call.engine.begin() as connection:
        manifest = restore_backup(connection, path)
        restored = f"the backup of {manifest.created_at:%Y-%m-%d %H:%M} UTC"
        record(connection, "restore", restored, nothing_lost=nothing_lost)
        if not nothing_lost:
            begin_hold(connection, manifest.created_at)
        return manifest, current_hold(connection) is not None


@dataclass(frozen=True, slots=True)
class PaperSinceBackup:
    slug: str
    first: date
    """The first of its issues that may have gone out since the backup."""
    last: date | None
    """None if its files are sent by hand, as then any later one may have gone too."""
    recovered: list[date] = field(default_factory=list)
    """Those that its destinations could vouch for."""
    unread: dict[str, str] = field(default_factory=dict)
    """The destinations that could not be read, each with the cause."""


@dataclass(frozen=True, slots=True)
class Resumption:
    """What resuming will do, or has done."""

    backup_at: datetime
    retired: int = 0
    """How many puzzles were unused in the backup."""
    batches: list[int] = field(default_factory=list)
    """The unfinished ones, which end."""
    tokens: list[str] = field(default_factory=list)
    """Those that are revoked."""
    papers: list[PaperSinceBackup] = field(default_factory=list)
    logins: list[str] = field(default_factory=list)
    """The people who lose their password, and need a new link."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """An issue whose answer is left out, as nobody can vouch for its puzzles."""

    slug: str
    date: date
    slots: tuple[Slot, ...]
    is_assigned: bool

    def as_problem(self) -> Problem:
        words = (
            "{slug} prints no answer to its issue of {date}, as a restore has lost which puzzles "
            "that had; `gridpress edition printed {slug} {date} PUZZLE` tells it"
        )
        return Problem("answer_left_out", words, {"slug": self.slug, "date": str(self.date)})


@action(Permission.READ_STOCK)
def plan_resumption(call: Call) -> Resumption | None:
    """None if the database is not on hold. Only an admin learns the names of tokens and people."""
    with snapshot(call.engine) as connection:
        hold = current_hold(connection)
        plan = _plan(connection, hold, call.now()) if hold else None
    is_admin = call.caller.may(Permission.ADMINISTER)
    return replace(plan, tokens=[], logins=[]) if plan and not is_admin else plan


def _plan(connection: Connection, hold: Hold, now: datetime) -> Resumption:
    papers = [
        PaperSinceBackup(paper.slug, dates[0], dates[-1] if paper.publication.addresses else None)
        for calendar in read_calendars(connection)
        for paper in calendar.papers
        if (dates := recovery.dates_in_doubt(calendar, paper, hold, now))
    ]
    return Resumption(
        hold.backup_at,
        holds.stock_at_stake(connection, hold),
        holds.batches_at_stake(connection, hold),
        [each.name for each in all_tokens(connection) if each.from_backup and not each.revoked_at],
        papers,
        [each.email for each in all_users(connection) if each.from_backup],
    )


@action(Permission.ADMINISTER)
def resume(call: Call, *, nothing_lost: bool = False) -> Resumption:
    """End the hold, whole or not at all. Unless `nothing_lost`, it assumes the worst."""
    if nothing_lost:
        with call.engine.begin() as connection:
            hold = require_hold(connection, lock=True)
            holds.forget_hold(connection)
            record(connection, "resume", "the database", nothing_lost=True)
        return Resumption(hold.backup_at)
    now = call.now()
    evidence = _gather_evidence(call, now)

    def work(connection: Connection) -> Resumption:
        hold = require_hold(connection, lock=True)
        plan = _plan(connection, hold, now)
        holds.end_hold(connection, hold, now)
        recoveries = [
            Recovery(connection, locked_calendar(connection, each.leader.slug), evidence, hold, now)
            for each in read_calendars(connection)
        ]
        for each in recoveries:
            each.take_puzzles()
        lost = {one for each in evidence.values() for one in each.fingerprints}
        retired = holds.retire_stock(connection, hold, lost)
        record(connection, "resume", "the database", puzzles_retired=retired)
        settled = {slug: dates for each in recoveries for slug, dates in each.finish().items()}
        papers = [
            replace(
                paper,
                recovered=[day for day in settled[paper.slug] if day >= paper.first],
                unread=evidence[paper.slug].unread if paper.slug in evidence else {},
            )
            for paper in plan.papers
        ]
        return replace(plan, retired=retired, papers=papers)

    return call.change(work)


def _gather_evidence(call: Call, now: datetime) -> dict[str, Evidence]:
    """Outside any transaction, as a client's server may be slow."""
    with snapshot(call.engine) as connection:
        hold = require_hold(connection)
        papers = [
            (calendar, paper, _ledgers(connection, paper))
            for calendar in read_calendars(connection)
            for paper in calendar.papers
        ]
    with ThreadPoolExecutor(_READ_AT_ONCE) as pool:
        gather = partial(Evidence.gather, hold=hold, settings=call.settings, now=now)
        found = [pool.submit(gather, *each) for each in papers]
    return {each.result().slug: each.result() for each in found}


def _ledgers(connection: Connection, paper: Paper) -> recovery.Ledgers:
    """Of the paper's destinations or, if it has none, of the folders that `daily` wrote to."""
    known = destinations_of(connection, paper.id)
    by_hand = [Address("folder", address) for address, x in known.items() if not x.is_client]
    return {
        address: deliveries_to(connection, known[str(address)].id) if str(address) in known else []
        for address in paper.publication.addresses or by_hand
    }


@action(Permission.READ_STOCK)
def answers_left_out(call: Call) -> list[Doubt]:
    """Those that could still be printed."""
    with snapshot(call.engine) as connection:
        slugs = papers_in_doubt(connection)
        calendars = {slug: read_calendar(connection, slug) for slug in slugs}
    return [
        _doubt(calendar, calendar.paper(slug), day)
        for slug, calendar in calendars.items()
        for day in recovery.answers_left_out(calendar, calendar.paper(slug), call.now())
    ]


@action(Permission.CHANGE_PAPERS)
def get_doubt(call: Call, slug: str, when: str | date) -> Doubt:
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
    paper = calendar.paper(slug)
    return _doubt(calendar, paper, day_in_run(paper, when, call.now()))


def _doubt(calendar: Calendar, paper: Paper, day: date) -> Doubt:
    if not calendar.runs(paper, day):
        require_issue(calendar, paper, day)
    if day not in paper.doubted:
        raise NothingToDoError(f"there is no doubt about what {paper.slug} printed on {day}")
    slots = tuple(each.wanted for each in calendar.editions_of(paper, day))
    return Doubt(paper.slug, day, slots, paper.place_of(day) is not None)


@action(Permission.CHANGE_PAPERS)
def record_printed(
    call: Call, slug: str, when: str | date, puzzles: Sequence[str], *, as_assigned: bool = False
) -> tuple[Resend, ...]:
    """Take the editor's word for a doubted issue, so that its answers are printed after all.

    Each of `puzzles` is an id, a grid in the symbols of its slot, or the issue's JSON file.
    """
    if bool(puzzles) == as_assigned:
        words = "give either the puzzles that were printed, or {@as_assigned}"
        raise RequestError(words, code="which_puzzles", at="puzzles")

    def work(connection: Connection) -> tuple[Resend, ...]:
        holds.refuse_on_hold(connection)
        calendar = locked_calendar(connection, slug)
        paper = calendar.paper(slug)
        doubt = _doubt(calendar, paper, day_in_run(paper, when, call.now()))
        if as_assigned:
            require_issue(calendar, paper, doubt.date)
        with within("puzzles", place=""):
            editions = _editions(connection, doubt, puzzles) if puzzles else []
        return recovery.put_printed(connection, calendar, paper, doubt.date, editions, call.now())

    return call.change(work)


def _editions(connection: Connection, doubt: Doubt, given: Sequence[str]) -> list[Edition]:
    puzzles: list[PrintedPuzzle | str] = []
    for text in given:
        puzzles += recovery.puzzles_in(text) or [text.strip()]
    if len(puzzles) != len(doubt.slots):
        raise RequestError(
            f"give one puzzle for each slot of {doubt.date}: {len(doubt.slots)}, not {len(puzzles)}"
        )
    editions = []
    for slot, each in zip(doubt.slots, puzzles, strict=True):
        grid = None
        if not isinstance(each, str):
            if each.date != doubt.date:
                raise RequestError(f"that file is the issue of {each.date}, not of {doubt.date}")
            grid = each.grid()
        elif not (each.isascii() and each.isdigit() and len(each) < _FEWEST_CELLS):
            grid = Grid.read(each, slot.kind, symbols=slot.blank_grid().symbols)
        puzzle = (
            recovery.stored_as_printed(connection, grid)
            if grid
            else get_puzzle(connection, int(str(each)))
        )
        editions.append(Edition(recovery.slot_for(slot, puzzle, grid), puzzle.id))
    return editions
