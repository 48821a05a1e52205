"""A paper's issues: looking at them, assigning them, and swapping, setting and skipping one.

A caller who is limited to some papers changes no other, and never learns another's name.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from app.actions.call import Call, Caller, Permission, action
from app.actions.downloads import Outstanding, outstanding_for
from gridpress.errors import Problem, RequestError, within
from gridpress.generating.request import Request
from gridpress.puzzle.grid import Grid
from models.database import snapshot
from models.publishing.changes import (
    ChangeKind,
    cancel_undone,
    changes_of,
    changes_with_files,
    skipped_with_leader,
)
from models.publishing.editions import editions_of, swapped_dates
from models.refusals import ConflictError, ForbiddenError, NotFoundError, NothingToDoError
from models.stock.puzzles import get_puzzle, get_puzzles
from models.stock.uses import Purpose, mark_used, uses_of
from publishing.calendar.files import Outcome, Page, compare, pages_of, puzzles_of, refuse_past
from publishing.calendar.issues import (
    DAY,
    Calendar,
    CalendarDay,
    DayState,
    Edition,
    Paper,
    date_of,
    day_in_run,
    day_range,
    days_of_month,
    describe_days,
    end_of_month,
    month_range,
    no_issue,
    read_month,
    require_issue,
)
from publishing.calendar.store import (
    assign,
    locked_calendar,
    note_change,
    read_calendar,
    read_whole_calendar,
    save,
    with_downloads,
)
from publishing.pages.artwork import artwork_for, checked_grids, drawable
from publishing.pages.layout.plain_text import plain_grid
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

MOST_DAYS = 366


class SwappedAlreadyError(ConflictError):
    """The puzzle that was to be retired is not the edition's."""


@action(Permission.CHANGE_ISSUES)
def assign_issues(
    call: Call, slug: str, first: str | date | None, last: str | date | None, *, yes: bool = False
) -> tuple[date, date]:
    """Every issue up to the last date that has no puzzles yet. Gives the dates as it read them."""
    with snapshot(call.engine) as connection:
        paper = read_calendar(connection, slug).paper(slug)
    span, limit = (
        _span(paper, first, last, call.now()),
        paper.publication.today(call.now()) + MOST_DAYS * DAY,
    )
    if call.caller.papers is not None and span[1] > limit:
        raise ForbiddenError(f"this token can assign a year ahead at most, which is to {limit}")
    call.change(lambda c: assign(c, slug, span[1], confirmed=yes, own=call.caller.papers))
    return span


@action(Permission.CHANGE_ISSUES)
def swap(
    call: Call,
    slug: str,
    when: str | date,
    *,
    slot: int = 1,
    force: bool = False,
    puzzle_id: int | None = None,
) -> Outcome:
    """Retire an edition's puzzle for good, in every paper that prints it, and assign another.

    With `puzzle_id` only that puzzle is retired, so a call that is repeated does no harm.
    """

    def work(connection: Connection) -> Outcome:
        before = locked_calendar(connection, slug)
        day = _day_to_swap(call, before, slug, when, slot)
        if puzzle_id not in (None, current := before.days[day][slot - 1].puzzle_id):
            raise SwappedAlreadyError(
                f"{slug} has puzzle {current} on {day}, not {puzzle_id}; it may be swapped already"
            )
        after = before.copy()
        after.swap(day, slot)
        return _save_swap(connection, before, after, slug, day, call.now(), force)

    return call.change(work)


@action(Permission.CHANGE_PAPERS)
def set_puzzle(
    call: Call,
    slug: str,
    when: str | date,
    *,
    puzzle: int,
    slot: int = 1,
    force: bool = False,
    any_level: bool = True,
) -> Outcome:
    """A swap for a chosen unused puzzle, by its id. The page then names that puzzle's level."""

    def work(connection: Connection) -> Outcome:
        before = locked_calendar(connection, slug)
        day = _day_to_swap(call, before, slug, when, slot)
        old, chosen = before.days[day][slot - 1], get_puzzle(connection, puzzle)
        wanted, notes = old.wanted, []
        if old.puzzle_id == puzzle:
            return Outcome((), (Problem("in_place", f"puzzle {puzzle} was there already"),))
        if chosen.kind != wanted.kind:
            raise RequestError(
                f"puzzle {puzzle} is of the kind {chosen.kind}, and slot {slot} of {slug} on {day} "
                f"is laid out for {wanted.kind}"
            )
        if chosen.level != wanted.level:
            if not any_level:
                raise RequestError(
                    f"that slot is {wanted.level}, and this is {chosen.level}", at="yes"
                )
            words = f"puzzle {puzzle} is {chosen.level}, not {wanted.level}, and the page says so"
            notes.append(Problem("other_level", words))
            Request.parse(chosen.level, kind=chosen.kind)  # A later swap must find another like it.
            wanted = Slot(level=chosen.level, kind=chosen.kind, symbols=wanted.symbols)
        where = f"{slug} on {day}"
        drawable(checked_grids(chosen, wanted.symbols, where)[0], where)
        if not mark_used(connection, [puzzle], Purpose.EDITION, before.leader.slug):
            use = uses_of(connection, [puzzle])[puzzle]
            raise ConflictError(f"puzzle {puzzle} is used already ({use.purpose}: {use.name})")
        after = before.copy()
        after.put(day, slot, Edition(wanted, puzzle))
        outcome = _save_swap(connection, before, after, slug, day, call.now(), force)
        return replace(outcome, notes=tuple(notes))

    return call.change(work)


def _day_to_swap(call: Call, calendar: Calendar, slug: str, when: str | date, slot: int) -> date:
    paper, leader = calendar.paper(slug), calendar.leader
    with within("date", place=""):
        day = day_in_run(paper.publication, when, call.now())
        require_issue(calendar, paper, day)
    slots = len(calendar.days[day])
    if not 1 <= slot <= slots:
        allowed = "only slot 1" if slots == 1 else f"slots 1 to {slots}"
        raise RequestError(f"{slug} has no slot {slot} on {day}; it has {allowed}", at="slot")
    if _is_shared(call.caller, calendar, day):
        raise ForbiddenError(
            f"other papers print the puzzles of {day} too, so this token cannot change them"
        )
    if paper is not leader and leader.place_of(day) is not None:
        raise RequestError(
            f"{slug} prints the puzzles of {leader.slug}; to swap this one in both, "
            f"swap it in {leader.slug}"
        )
    return day


def _is_shared(caller: Caller, calendar: Calendar, day: date) -> bool:
    """Whether a paper that is not the caller's prints this date's puzzles, or is going to."""
    return any(calendar.runs(each, day) for each in calendar.papers if not caller.sees(each.slug))


def _save_swap(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    slug: str,
    day: date,
    now: datetime,
    force: bool,
) -> Outcome:
    resend = with_downloads(connection, compare(before, after, now, force))
    change = note_change(connection, before.paper(slug), ChangeKind.SWAP, day, resend)
    save(connection, before, after, change)
    return Outcome(resend)


@action(Permission.CHANGE_ISSUES)
def skip(
    call: Call,
    slug: str,
    when: str | date,
    *,
    followers: bool = False,
    undo: bool = False,
    force: bool = False,
) -> Outcome:
    """Withdraw an issue, assigned or not, or with `undo` bring it back."""

    def work(connection: Connection) -> Outcome:
        before, now = locked_calendar(connection, slug), call.now()
        after, state = before.copy(), before.state()
        paper = after.paper(slug)
        day = day_in_run(paper.publication, when, now)
        printing, skipping = _followers_on(connection, call.caller, after, paper, day)
        others = skipping if undo else printing
        chosen = [paper] if (day in paper.withdrawn if undo else after.runs(paper, day)) else []
        chosen += others if followers else []
        if not chosen:
            refusal = NothingToDoError if undo or day in paper.withdrawn else NotFoundError
            raise refusal(
                f"{slug} has no skipped issue on {day}" if undo else no_issue(after, paper, day)
            )
        for each in chosen:
            refuse_past(each, day, now, force)
            (after.unskip if undo else after.skip)(each, day)
        resend = with_downloads(connection, compare(before, after, now, force))
        kind = ChangeKind.UNSKIP if undo else ChangeKind.SKIP
        for each in chosen:
            led = each is not paper
            note_change(connection, each, kind, day, resend, state_before=state, with_leader=led)
        cancel_undone(connection, after.leader.id, after.state())
        save(connection, before, after)
        if followers or not others:
            return Outcome(resend)
        slugs = ", ".join(each.slug for each in others)
        words = f"{day} is still {'skipped' if undo else 'printed'} by {slugs}"
        advice = "repeat this with {@followers} to include them"
        return Outcome(resend, (Problem("followers_differ", words, advice=advice),))

    return call.change(work)


def _followers_on(
    connection: Connection, caller: Caller, calendar: Calendar, paper: Paper, day: date
) -> tuple[list[Paper], list[Paper]]:
    """Those that print a date, and those that skip it by their leader's doing.

    A holiday that a follower took by itself is not its leader's to undo.
    """
    seen = [p for p in calendar.papers[1:] if paper is calendar.leader and caller.sees(p.slug)]
    led = skipped_with_leader(connection, day)
    printing = [each for each in seen if calendar.runs(each, day)]
    return printing, [each for each in seen if day in each.withdrawn and each.id in led]


# Nothing below assigns or changes an issue.


@action(Permission.READ_PAPERS)
def list_editions(
    call: Call, slug: str, first: str | None, last: str | None
) -> list[dict[str, Any]]:
    """Those that are assigned between two dates."""
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        pages = puzzles_of(calendar, paper, *_span(paper, first, last, call.now()))
        return list(map(artwork_for(connection, paper, pages).record, pages))


def _span(
    paper: Paper, first: str | date | None, last: str | date | None, now: datetime
) -> tuple[date, date]:
    first, last = day_range(paper.publication, first, last, now)
    if (last - first).days >= MOST_DAYS:
        raise RequestError(f"{first} to {last} is too long; ask for {MOST_DAYS} days at most")
    return first, last


@action(Permission.READ_PAPERS)
def look_up_issue(
    call: Call, slug: str, which: str, *, explain: bool = False
) -> list[dict[str, Any]]:
    """A record for each puzzle of the issue with this date or number."""
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        return _records(connection, calendar, paper, date_of(paper, which, call.now()), explain)


def _records(
    connection: Connection, calendar: Calendar, paper: Paper, day: date, explain: bool = False
) -> list[dict[str, Any]]:
    require_issue(calendar, paper, day)
    pages = puzzles_of(calendar, paper, day, day)
    artwork = artwork_for(connection, paper, pages)
    answered_on = next((issue for issue in paper.issues if issue > day), None)
    swaps = list(_swaps(connection, calendar, day))
    records = []
    for page in pages:
        assert page.edition is not None
        clues, answer = artwork.grids(page.edition, page.stem)
        record = artwork.record(page)
        record["drawn"] = {"puzzle": plain_grid(clues), "solution": plain_grid(answer)}
        record["rules"] = paper.publication.rules_for(clues)
        record["answered_on"] = answered_on
        # A slot that a reassignment took away is told with the first, as its answer would be.
        mine = (s for s in swaps if page.slot == (s["slot"] if s["slot"] <= len(pages) else 1))
        record["swaps"] = list(mine)
        if explain:
            record["steps"] = _steps(clues)
        records.append(record)
    return records


def _steps(clues: Grid) -> list[dict[str, Any]]:
    from gridpress.grading.steps import steps_of

    return [step.as_dict() for step in steps_of(clues)]


def _swaps(connection: Connection, calendar: Calendar, day: date) -> Iterator[dict[str, Any]]:
    """The puzzles that once stood on this date, in the order in which they were retired."""
    changes = {change.id: change for change in changes_of(connection, calendar.leader.id)}
    editions = editions_of(connection, calendar.leader.id, [day])
    puzzles = {each.id: each for each in get_puzzles(connection, (e.puzzle_id for e in editions))}
    for edition in sorted(editions, key=lambda each: each.retired_by or 0):
        if edition.retired_by:
            change = changes[edition.retired_by]
            when = {"slot": edition.slot, "action": change.action, "retired_at": change.made_at}
            yield puzzles[edition.puzzle_id].as_dict() | {"level": edition.wanted["level"]} | when


@action(Permission.READ_PAPERS)
def list_changes(
    call: Call, slug: str, most: int | None = None, before: int | None = None
) -> list[dict[str, Any]]:
    """Newest first, each with the files that it made out of date."""
    with snapshot(call.engine) as connection:
        paper = read_calendar(connection, slug).paper(slug)
        found = changes_with_files(connection, paper.id, slug, most, before)
    return [_visible(call.caller, each) for each in found]


def _visible(caller: Caller, change: dict[str, Any]) -> dict[str, Any]:
    return change | {
        "publication": change["publication"] if caller.sees(change["publication"]) else None,
        "resend": [each for each in change["resend"] if caller.sees(each["publication"])],
    }


@dataclass(frozen=True, slots=True)
class MonthView:
    publication: Publication
    month: date
    """Its first day."""
    today: date
    days: list[CalendarDay]
    to_assign: list[date]
    """The issues up to its end that have no puzzles yet, earlier months' too."""
    puzzles: int
    """How many those would take from the stock."""
    swapped: set[date]
    embargoed: bool
    outstanding: Outstanding


@action(Permission.READ_PAPERS)
def view_month(call: Call, slug: str, month: str | None = None) -> MonthView:
    """By default that of today, or the nearest in the paper's run."""
    now = call.now()
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        outstanding = outstanding_for(call, connection, calendar, paper)
        swapped = swapped_dates(connection, calendar.leader.id)
    publication, today = paper.publication, paper.publication.today(now)
    nearest = min(max(today, publication.start), publication.end or date.max).replace(day=1)
    first = read_month(month) if month else nearest
    if month and first != nearest:
        # Its own month always opens, as that leads to the settings of a paper with a mistyped year.
        month_range(publication, month, now)
    days = days_of_month(calendar, paper, first)
    to_assign = list(calendar.upcoming(paper, end_of_month(first)))
    calendar.assign(paper, end_of_month(first))
    puzzles = sum(each.puzzle_id is None for day in calendar.days.values() for each in day)
    embargoed = calendar.is_embargoed(publication)
    return MonthView(
        publication, first, today, days, to_assign, puzzles, swapped, embargoed, outstanding
    )


@dataclass(frozen=True, slots=True)
class DayView:
    publication: Publication
    today: date
    day: CalendarDay
    editions: list[dict[str, Any]]
    answer_pages: list[Page]
    change: dict[str, Any] | None
    """The latest to this date."""
    swapped_in: str
    """The slug of the paper in which its puzzles are swapped."""
    shared: bool
    """Whether a paper that the caller cannot see prints them too."""
    printing: list[Publication]
    skipping: list[Publication]
    """The followers that print it, and those in which it was skipped from here."""
    outstanding: Outstanding


@action(Permission.READ_PAPERS)
def view_day(call: Call, slug: str, when: str) -> DayView:
    with snapshot(call.engine) as connection:
        calendar = read_whole_calendar(connection, slug)
        paper, leader, now = calendar.paper(slug), calendar.leader, call.now()
        day = day_in_run(paper.publication, when, now)
        (described,) = describe_days(calendar, paper, [day])
        is_assigned = described.state is DayState.ASSIGNED
        changes = changes_with_files(connection, paper.id, slug)
        printing, skipping = _followers_on(connection, call.caller, calendar, paper, day)
        return DayView(
            publication=paper.publication,
            today=paper.publication.today(now),
            day=described,
            editions=_records(connection, calendar, paper, day) if is_assigned else [],
            answer_pages=[each for each in pages_of(calendar, paper, day, day) if not each.edition],
            change=next((_visible(call.caller, x) for x in changes if x["date"] == day), None),
            swapped_in=slug if leader.place_of(day) is None else leader.slug,
            shared=_is_shared(call.caller, calendar, day),
            printing=[each.publication for each in printing],
            skipping=[each.publication for each in skipping],
            outstanding=outstanding_for(call, connection, calendar, paper),
        )
