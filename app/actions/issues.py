"""A paper's issues: looking at them, assigning them, and swapping, setting and skipping one.

A caller who is limited to some papers changes no other, and never learns another's name.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from app.actions.call import Call, Caller, Permission, action
from gridpress.errors import Problem, RequestError, within
from models.database import snapshot
from models.publishing.changes import SKIPS, ChangeKind, changes_with_files
from models.publishing.editions import retired_editions
from models.publishing.publications import own_files
from models.refusals import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    NothingToDoError,
)
from models.stock.puzzles import StoredPuzzle, get_puzzle
from models.stock.uses import Purpose, mark_used, uses_of
from publishing.calendar import approval, issues
from publishing.calendar.changes import (
    Outcome,
    compare,
    note_on_approval,
    refuse_past,
    refuse_printed,
    save_change,
)
from publishing.calendar.files import Page, pages_of, puzzles_of
from publishing.calendar.issues import DAY, Calendar, CalendarDay, Edition, Paper
from publishing.calendar.plays import pace_of
from publishing.calendar.store import assign, locked_calendar, reading
from publishing.pages.artwork import artwork_for, checked_grids, drawable, type_of
from publishing.pages.layout.plain_text import plain_grid
from publishing.pages.legibility import check_legibility
from publishing.resending import Outstanding, outstanding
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
    with reading(call.engine, slug) as (_, _, paper):
        span = _span(paper, first, last, call.now())
    limit = paper.publication.today(call.now()) + MOST_DAYS * DAY
    if call.caller.papers is not None and span[1] > limit:
        raise ForbiddenError(f"you can assign a year ahead at most, which is to {limit}")
    call.change(lambda c: assign(c, slug, span[1], confirmed=yes))
    return span


def _change(
    call: Call,
    slug: str,
    when: str | date,
    kind: ChangeKind,
    force: bool,
    edit: Callable[[Connection, Calendar, Paper, date], Problem | None],
) -> Outcome:
    """`edit` changes one date in a copy of the calendar, and may give a note."""

    def work(connection: Connection) -> Outcome:
        before = locked_calendar(connection, slug)
        paper = (after := before.copy()).paper(slug)
        with within("date", place=""):
            day = issues.day_in_run(paper, when, call.now())
            if day < paper.publication.start:
                raise RequestError(f"{day} is in the past of {slug}; import its archive again")
        note = edit(connection, after, paper, day)
        resend = compare(connection, before, after)
        if not all(call.caller.sees(each.publication) for each in resend):
            raise ForbiddenError(
                f"other papers print the puzzles of {day} later, so ask your supplier"
            )
        if not force:
            refuse_printed(before, after, resend, call.now())
        if after != before:
            save_change(connection, before, after, slug, kind, day, resend, kind in SKIPS)
        return Outcome(resend, (*filter(None, [note]), *note_on_approval(after, resend)))

    return call.change(work)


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

    A follower with a delay takes one for itself, and its leader keeps the old one.
    With `puzzle_id` only that puzzle is retired, so a call that is repeated does no harm.
    """

    def edit(_: Connection, calendar: Calendar, paper: Paper, day: date) -> None:
        old = _to_swap(call.caller, calendar, paper, day, slot)
        if puzzle_id not in (None, current := old.puzzle_id):
            raise SwappedAlreadyError(
                f"{slug} has puzzle {current} on {day}, not {puzzle_id}; it may be swapped already"
            )
        # After a setter's puzzle that is like none of ours, the schedule holds again.
        alike = old.wanted, *calendar.slots_on(day - paper.delay)[slot - 1 : slot]
        if not (wanted := next((each for each in alike if each.can_be_generated), None)):
            raise RequestError(f"no {old.wanted.describe()} puzzle can be generated; choose one")
        calendar.put(paper, day, {slot: Edition(wanted)})

    return _change(call, slug, when, ChangeKind.SWAP, force, edit)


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
    any_kind: bool = False,
) -> Outcome:
    """A swap for an unused or a reserved puzzle. The page then names its level and its kind."""

    def edit(connection: Connection, calendar: Calendar, paper: Paper, day: date) -> Problem | None:
        old = _to_swap(call.caller, calendar, paper, day, slot)
        chosen, wanted, note = get_puzzle(connection, puzzle), old.wanted, None
        if old.puzzle_id == puzzle:
            return Problem("in_place", "puzzle {id} was there already", {"id": puzzle})
        if is_new_kind := chosen.kind != wanted.kind:
            if not any_kind:
                raise RequestError(
                    "puzzle {id} is of the kind {kind}, and that slot is laid out for {wanted}",
                    code="other_kind",
                    at="any_kind",
                    advice="if the paper can take it, add {@any_kind}",
                    id=puzzle,
                    kind=chosen.kind,
                    wanted=wanted.kind,
                )
            wanted = Slot.at_hand(level=chosen.level, kind=chosen.kind, prize=wanted.prize)
        elif chosen.level != wanted.level:
            if not any_level:
                words = f"that slot is {wanted.level}, and this is {chosen.level}"
                raise RequestError(words, at="yes")
            words = "puzzle {id} is {level}, not {wanted}, and the page says so"
            values = {"id": puzzle, "level": chosen.level, "wanted": wanted.level}
            note = Problem("other_level", words, values)
            in_print = wanted.model_dump(include={"symbols", "word", "prize"})
            wanted = Slot.at_hand(level=chosen.level, kind=chosen.kind, **in_print)
        where = f"{slug} on {day}"
        drawable(checked_grids(chosen, wanted.symbols, where)[0], where)
        owner = paper if paper.delay else calendar.leader
        if not mark_used(connection, [puzzle], Purpose.EDITION, owner.slug):
            use = uses_of(connection, [puzzle])[puzzle]
            raise ConflictError(f"puzzle {puzzle} is used already ({use.purpose}: {use.name})")
        calendar.put(paper, day, {slot: Edition(wanted, puzzle)})
        for each in [paper] if paper.delay else calendar.papers:
            if is_new_kind:
                fonts_and_logo = type_of(own_files(connection, each.slug))
                check_legibility(each.publication, *fonts_and_logo, calendar)
            if calendar.runs(each, its_day := day + each.delay - paper.delay):
                _check_byline(connection, calendar, each, its_day, chosen)
        return note

    return _change(call, slug, when, ChangeKind.SWAP, force, edit)


def _check_byline(
    connection: Connection, calendar: Calendar, paper: Paper, day: date, puzzle: StoredPuzzle
) -> None:
    """A page leaves out a byline that it cannot set, and a chosen setter must not be left out."""
    byline = paper.publication.captions.byline(puzzle.title, puzzle.author)
    if byline and paper.publication.show.byline:
        pages = list(pages_of(calendar, paper, day, day))
        artwork = artwork_for(connection, paper, pages)
        with within(place=f"the byline in {paper.slug}"):
            artwork.typeface.medium.check(byline)
            if not all(map(artwork.has_room_for_bylines, pages)):
                raise RequestError("the page has no room for it; shorten it, or hide bylines")


def _to_swap(caller: Caller, calendar: Calendar, paper: Paper, day: date, slot: int) -> Edition:
    slug, leader = paper.slug, calendar.leader
    with within("date", place=""):
        issues.require_issue(calendar, paper, day)
    slots = len(editions := calendar.editions_of(paper, day))
    if not 1 <= slot <= slots:
        allowed = "only slot 1" if slots == 1 else f"slots 1 to {slots}"
        raise RequestError(f"{slug} has no slot {slot} on {day}; it has {allowed}", at="slot")
    if _is_shared(caller, calendar, paper, day):
        raise ForbiddenError(
            f"other papers print the puzzles of {day} too, so you cannot change them"
        )
    if _swapped_in(calendar, paper, day) is not paper:
        raise RequestError(
            f"{slug} prints the puzzles of {leader.slug}; to swap this one in both, "
            f"swap it in {leader.slug}"
        )
    return editions[slot - 1]


def _swapped_in(calendar: Calendar, paper: Paper, day: date) -> Paper:
    return paper if paper.delay or calendar.leader.place_of(day) is None else calendar.leader


def _is_shared(caller: Caller, calendar: Calendar, paper: Paper, day: date) -> bool:
    """Whether a paper that is not the caller's prints this date's puzzles, or is going to."""
    unseen = (each for each in calendar.papers if not caller.sees(each.slug))
    return not paper.delay and any(calendar.runs(each, day + each.delay) for each in unseen)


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

    def edit(_: Connection, calendar: Calendar, paper: Paper, day: date) -> Problem | None:
        others = _followers_on(call.caller, calendar, paper, day, skipping=undo)
        chosen = [paper] if (day in paper.withdrawn if undo else calendar.runs(paper, day)) else []
        chosen += others if followers else []
        if not chosen and undo:
            raise NothingToDoError(f"{slug} has no skipped issue on {day}")
        if not chosen:
            refusal = NothingToDoError if day in paper.withdrawn else NotFoundError
            raise refusal(issues.no_issue(calendar, paper, day))
        for each in chosen:
            if not force:
                refuse_past(each, day, call.now())
            (calendar.unskip if undo else calendar.skip)(each, day)
        slugs = "" if followers else ", ".join(each.slug for each in others)
        words = "{day} is still {state} by {slugs}"
        advice = "repeat this with {@followers} to include them"
        values = {"day": day, "state": "skipped" if undo else "printed", "slugs": slugs}
        return Problem("followers_differ", words, values, advice=advice) if slugs else None

    return _change(call, slug, when, ChangeKind.UNSKIP if undo else ChangeKind.SKIP, force, edit)


def _followers_on(
    caller: Caller, calendar: Calendar, paper: Paper, day: date, *, skipping: bool
) -> list[Paper]:
    """Those that print a date, or those that are `skipping` it by their leader's doing."""
    seen = [p for p in calendar.on_the_day[1:] if paper is calendar.leader and caller.sees(p.slug)]
    return [p for p in seen if (day in p.by_leader if skipping else calendar.runs(p, day))]


@action(Permission.APPROVE)
def approve(
    call: Call,
    slug: str,
    first: str | date | None,
    last: str | date | None,
    *,
    seen: str | None = None,
) -> list[date]:
    """Let the assigned issues between two dates go out. Gives those that were waiting.

    With the `seen` of a month's view, nothing is approved if one of them has changed since.
    """
    return call.change(lambda c: approval.approve(c, slug, first, last, call.now(), seen))


@action(Permission.READ_PAPERS)
def awaiting_approval(call: Call) -> list[approval.Waiting]:
    """For each of the caller's papers that has any, the issues that wait or are nearly due."""
    with snapshot(call.engine) as connection:
        found = approval.waiting_papers(connection, call.now())
        return [each for each in found if call.caller.sees(each.slug)]


# Nothing below assigns or changes an issue.


@action(Permission.READ_PAPERS)
def list_editions(
    call: Call, slug: str, first: str | None, last: str | None
) -> list[dict[str, Any]]:
    """Those that are assigned between two dates, and wait for no approval."""
    with reading(call.engine, slug) as (connection, calendar, paper):
        pages = puzzles_of(calendar, paper, *_span(paper, first, last, call.now()))
        pages = [page for page in pages if not calendar.awaits_approval(paper, page.date)]
        return list(map(artwork_for(connection, paper, pages).record, pages))


def _span(
    paper: Paper, first: str | date | None, last: str | date | None, now: datetime
) -> tuple[date, date]:
    first, last = issues.day_range(paper, first, last, now)
    if (last - first).days >= MOST_DAYS:
        raise RequestError(f"{first} to {last} is too long; ask for {MOST_DAYS} days at most")
    return first, last


@action(Permission.READ_PAPERS)
def look_up_issue(
    call: Call, slug: str, which: str, *, explain: bool = False
) -> list[dict[str, Any]]:
    """A record for each puzzle of the issue with this date or number."""
    with reading(call.engine, slug) as (connection, calendar, paper):
        day, slot = issues.find_issue(calendar, paper, which, call.now())
        if not call.caller.may(Permission.APPROVE):
            issues.require_approved(calendar, paper, [day])
        records = _records(connection, calendar, paper, day, explain)
        return [each for each in records if slot in (None, each["slot"])]


def _records(
    connection: Connection, calendar: Calendar, paper: Paper, day: date, explain: bool = False
) -> Iterator[dict[str, Any]]:
    from gridpress.grading.steps import steps_of

    pages = puzzles_of(calendar, paper, day, day)
    artwork = artwork_for(connection, paper, pages)
    swaps = [
        get_puzzle(connection, each.pop("puzzle_id")).as_dict() | each
        for each in retired_editions(connection, (paper if paper.delay else calendar.leader).id)
        if each.pop("date") == day
    ]
    for page in pages:
        clues, answer = artwork.grids(page.editions[0], page.stem)
        record = artwork.record(page)
        record["drawn"] = {"puzzle": plain_grid(clues), "solution": plain_grid(answer)}
        record["awaits_approval"] = calendar.awaits_approval(paper, day)
        record["rules"] = paper.publication.rules_for(clues)
        record["answered_on"] = next((issue for issue in paper.issues if issue > day), None)
        # A slot that a reassignment took away is told with the first, as its answer would be.
        record["swaps"] = [
            x for x in swaps if page.slot == (x["slot"] if x["slot"] <= len(pages) else 1)
        ]
        yield record | ({"steps": [step.as_dict() for step in steps_of(clues)]} if explain else {})


@action(Permission.READ_PAPERS)
def list_changes(
    call: Call, slug: str, most: int | None = None, before: int | None = None
) -> list[dict[str, Any]]:
    """Newest first, each with the files that it made out of date."""
    with reading(call.engine, slug) as (connection, _, _):
        return [
            _visible(call.caller, x) for x in changes_with_files(connection, slug, most, before)
        ]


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
    first_day: date
    to_approve: list[date]
    """Its own issues that wait, up to the month's end."""
    seen: str
    """Stands for the paper as it is shown, so that nothing else is approved."""
    outstanding: Outstanding


@action(Permission.READ_PAPERS)
def view_month(call: Call, slug: str, month: str | None = None) -> MonthView:
    """By default that of today, or the nearest in the paper's run."""
    now = call.now()
    with reading(call.engine, slug) as (connection, calendar, paper):
        to_send = outstanding(connection, calendar, paper, now, call.caller.sees)
        retired = () if paper.delay else retired_editions(connection, calendar.leader.id)
        swapped = {each["date"] for each in retired} | {day for day, _ in paper.own}
    publication, today = paper.publication, paper.publication.today(now)
    nearest = min(max(today, publication.start), publication.end or date.max).replace(day=1)
    first = issues.read_month(month) if month else nearest
    if month and first != nearest:
        # Its own month always opens, as that leads to the settings of a paper with a mistyped year.
        issues.month_range(paper, month, now)
    last = issues.end_of_month(first)
    days = issues.describe_days(calendar, paper, issues.dates_from(first, last))
    to_assign = list(calendar.upcoming(paper, last))
    to_approve = sorted(day for day in paper.unapproved if day <= last)
    seen = approval.as_shown(calendar, paper, last)
    calendar.assign(paper, last)
    puzzles = sum(each.puzzle_id is None for day in calendar.days.values() for each in day)
    embargoed = calendar.is_embargoed(publication)
    return MonthView(
        publication,
        first,
        today,
        days,
        to_assign,
        puzzles,
        swapped,
        embargoed,
        paper.first_day,
        to_approve,
        seen,
        to_send,
    )


@dataclass(frozen=True, slots=True)
class DayView:
    publication: Publication
    today: date
    day: CalendarDay
    editions: list[dict[str, Any]]
    pace: float | None
    """What our estimates of minutes are multiplied by, for its readers."""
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
    with reading(call.engine, slug, whole=True) as (connection, calendar, paper):
        day = issues.day_in_run(paper, when, call.now())
        changes = (x for x in changes_with_files(connection, slug) if x["date"] == day)
        printing, skipping = (
            [
                x.publication
                for x in _followers_on(call.caller, calendar, paper, day, skipping=which)
            ]
            for which in (False, True)
        )
        is_hidden = calendar.awaits_approval(paper, day) and not call.caller.may(Permission.APPROVE)
        return DayView(
            publication=paper.publication,
            today=paper.publication.today(call.now()),
            day=issues.describe_days(calendar, paper, [day])[0],
            editions=[] if is_hidden else list(_records(connection, calendar, paper, day)),
            pace=pace_of(connection, paper.id, min(day, paper.publication.today(call.now()))),
            answer_pages=[each for each in pages_of(calendar, paper, day, day) if not each.edition],
            change=next((_visible(call.caller, each) for each in changes), None),
            swapped_in=_swapped_in(calendar, paper, day).slug,
            shared=_is_shared(call.caller, calendar, paper, day),
            printing=printing,
            skipping=skipping,
            outstanding=outstanding(connection, calendar, paper, call.now(), call.caller.sees),
        )
