"""Which puzzles run on which dates, and which papers print them.

A calendar holds the puzzles that one publication's schedule calls for. That publication, the
leader, and each of its followers print them on dates of their own, their issues. Issue
numbers and printed answers are never stored: they follow from a paper's issues, so they cannot
disagree. A follower with a `delay` prints on each of its dates what the leader printed so long
before, unless it has swapped that for a puzzle of its own.

Nothing here touches the database. A change is made on a copy, which can be compared with the
original before anything is saved.
"""

import hashlib
import json
import re
from bisect import bisect_left, bisect_right, insort
from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from enum import StrEnum
from itertools import chain, takewhile
from typing import Self

from gridpress.errors import RequestError
from gridpress.puzzle.kinds import kind_named
from models.refusals import ConflictError, NotFoundError
from publishing.settings.publication import ISSUES, Publication
from publishing.settings.schedule import Slot
from publishing.settings.values import parse_date

DAY = timedelta(days=1)
YEARS_AHEAD = 5
_NUMBER = re.compile(r"(?:(\d*[a-z][a-z\d +-]*?)[ -]+)??(?:no\.? *|#)?(\d{1,3},\d{3}|\d{1,7})")
_WEEKS_OF_THE_CALENDAR = 1461
"""After 28 years, dates fall on the same days of the week again."""


@dataclass(frozen=True, slots=True)
class Edition:
    """One puzzle in one slot of one date."""

    wanted: Slot
    """The slot as it was when the puzzle was assigned, with the level that is printed."""
    puzzle_id: int | None = None
    """None until the change is saved, and a puzzle is taken from stock."""
    number: int = 0
    """Only in a paper's past, where it is the archive's."""


@dataclass(slots=True)
class Paper:
    id: int
    publication: Publication
    issues: list[date] = field(default_factory=list)
    """In rising order."""
    withdrawn: frozenset[date] = frozenset()
    """Dates taken out by `edition skip`, in addition to those in the publication's file."""
    reached: date | None = None
    """The dates up to this one are settled, also if the last issue among them was withdrawn."""
    doubted: frozenset[date] = frozenset()
    """Since a restore, the dates on which it may have printed other puzzles than the calendar's."""
    by_leader: frozenset[date] = frozenset()
    """The withdrawn dates that were its leader's doing, and so are its leader's to undo."""
    version: int = 0
    """How often its settings have been changed."""
    put_away: bool = False
    unapproved: frozenset[date] = frozenset()
    past: Mapping[date, tuple[Edition, ...]] = field(default_factory=dict)
    """What it printed before its `start`, in order. These dates are the first of its `issues`."""
    own: Mapping[tuple[date, int], Edition] = field(default_factory=dict)
    """With a delay: by date and slot, what it prints in place of its leader's puzzles."""

    @property
    def slug(self) -> str:
        return self.publication.slug

    @property
    def delay(self) -> timedelta:
        return self.publication.delay * DAY

    @property
    def first_day(self) -> date:
        return next(iter(self.past), self.publication.start)

    def first_numbers(self) -> defaultdict[str, int]:
        """By series. Where its file gives none, those of its past go on."""
        series_of, past = self.publication.series_of, chain.from_iterable(self.past.values())
        carried = {series_of(each.wanted.kind): each.number + 1 for each in past}
        return defaultdict(lambda: 1, carried | self.publication.first_numbers)

    @property
    def goes_on_from_past(self) -> bool:
        """Whether no number is missing between its past and its first issue."""
        last = [*self.past.values()][-1][-1]
        return self.first_numbers()[self.publication.series_of(last.wanted.kind)] == last.number + 1

    def appears(self, day: date) -> bool:
        """Whether the paper would print a puzzle on this date, if the calendar has one."""
        publication = self.publication
        skipped = _rests(publication, day) or day in self.withdrawn
        return publication.start <= day and not skipped and publication.takes(day)

    def has_passed(self, day: date) -> bool:
        return self.reached is not None and day <= self.reached

    def place_of(self, day: date) -> int | None:
        place = bisect_left(self.issues, day)
        return place if self.issues[place : place + 1] == [day] else None


@dataclass(slots=True)
class Calendar:
    papers: list[Paper]
    """The leader, then its followers. A change needs them all, and reading one paper does not."""
    days: dict[date, tuple[Edition, ...]] = field(default_factory=dict)

    @property
    def leader(self) -> Paper:
        return self.papers[0]

    def paper(self, slug: str) -> Paper:
        return next(paper for paper in self.papers if paper.slug == slug)

    def copy(self) -> Self:
        papers = [replace(paper, issues=list(paper.issues)) for paper in self.papers]
        return type(self)(papers, dict(self.days))

    def state(self) -> str:
        """The same for two calendars whose papers print the same."""
        papers = [(p.publication.as_dict(), p.issues, sorted(p.withdrawn)) for p in self.papers]
        days = [(day, [e.puzzle_id for e in editions]) for day, editions in self.days.items()]
        own = [sorted((place, e.puzzle_id) for place, e in p.own.items()) for p in self.papers]
        return digest([papers, sorted(days), own])

    def puzzle_ids(self, since: date = date.min) -> set[int]:
        """Those that were taken from the stock for dates from this one on."""
        shared = (each for day, editions in self.days.items() if day >= since for each in editions)
        own = (each for p in self.papers for (day, _), each in p.own.items() if day >= since)
        return {each.puzzle_id for each in chain(shared, own) if each.puzzle_id}

    def slots_on(self, day: date) -> tuple[Slot, ...]:
        """What the leader's schedule calls for."""
        return self.leader.publication.slots_on(day)

    def editions_on(self, day: date) -> tuple[Edition, ...]:
        """Those that are assigned, or else those that the schedule calls for."""
        return self.days.get(day) or tuple(map(Edition, self.slots_on(day)))

    def editions_of(self, paper: Paper, day: date) -> tuple[Edition, ...]:
        """The same for one of a paper's own dates."""
        editions = paper.past.get(day) or self.editions_on(day - paper.delay)
        if not paper.own:
            return editions
        return tuple(paper.own.get((day, slot), each) for slot, each in enumerate(editions, 1))

    def numbers(self, paper: Paper, since: date = date.min) -> Iterator[tuple[date, list[int]]]:
        """Each issue from a date on, with the number of each of its puzzles."""
        place, coming = bisect_left(paper.issues, since), paper.first_numbers()
        earlier, by_kind = paper.issues[len(paper.past) : place], paper.publication.by_kind
        if by_kind:
            for edition in (each for day in earlier for each in self.editions_of(paper, day)):
                coming[edition.wanted.kind] += 1
        for at, day in enumerate(paper.issues[place:], place - len(paper.past)):
            editions = self.editions_of(paper, day)
            if day in paper.past:
                yield day, [each.number for each in editions]
            elif by_kind:
                numbers = []
                for kind in (each.wanted.kind for each in editions):
                    numbers.append(coming[kind])
                    coming[kind] += 1
                yield day, numbers
            else:
                yield day, [coming[ISSUES] + at] * len(editions)

    def number_of(self, paper: Paper, day: date) -> int:
        """An assigned issue's, which is that of its first puzzle."""
        return next(self.numbers(paper, day))[1][0]

    def needs_approval(self, paper: Paper) -> bool:
        """A leader's rule holds for its followers too, on the dates that it does not print."""
        return paper.publication.approval or (self.leader.publication.approval and not paper.delay)

    def awaits_approval(self, paper: Paper, day: date) -> bool:
        """A follower's issue waits for its leader's too, and for that whose answer it prints."""
        if day in paper.unapproved or paper is self.leader or not self.leader.publication.approval:
            return day in paper.unapproved
        place = bisect_right(paper.issues, day)
        both = paper.issues[max(len(paper.past), place - 2) : place]
        own = () if paper.publication.approval else paper.unapproved
        return any(x in own or x - paper.delay in self.leader.unapproved for x in both)

    def weeks_to_repeat(self, *followers: Publication) -> int:
        """After so many, the leader's schedule and these followers' days have come round again."""
        leader = self.leader.publication
        by_months = any(each.goes_by_months for each in (leader, *followers))
        return _WEEKS_OF_THE_CALENDAR if by_months else leader.every

    def foreseen(self, publication: Publication) -> list[tuple[date, tuple[Slot, ...]]]:
        """Every set of slots that the schedule may give a paper: a whole round, then `[dates]`.

        The paper need not have joined the calendar yet.
        """
        leader, start = self.leader.publication, publication.start
        usual = dates_from(start, start + (7 * self.weeks_to_repeat(publication) - 1) * DAY)
        delay = publication.delay * DAY
        days = [(day, leader.usual_slots_on(day - delay)) for day in usual]
        days += [
            (day + delay, slots) for day, slots in leader.dates.items() if day + delay >= start
        ]
        return [(day, slots) for day, slots in days if slots and publication.takes(day)]

    def upcoming(self, paper: Paper, through: date, since: date = date.min) -> Iterator[date]:
        """The dates of the paper's issues that are still to be assigned."""
        first = max(since, paper.reached + DAY if paper.reached else paper.publication.start)
        for day in dates_from(first, min(through, paper.publication.end or through)):
            if paper.appears(day) and self._has_puzzles(paper, day):
                yield day

    def _has_puzzles(self, paper: Paper, day: date) -> bool:
        """Second rights are to what the leader prints, so never to a date that it rests on."""
        if not paper.delay:
            return day in self.days or self._is_open(day)
        source = day - paper.delay
        return source not in self.leader.past and self.runs(self.leader, source)

    @property
    def on_the_day(self) -> list[Paper]:
        """The leader, and those of its followers that have no delay."""
        return [paper for paper in self.papers if not paper.delay]

    def _later(self, paper: Paper) -> list[Paper]:
        """Those whose issues come and go with this paper's."""
        return [each for each in self.papers if each.delay and paper is self.leader]

    def vacant(self, first: date, last: date) -> Iterator[date]:
        """The dates that some paper is going to print, and that have no puzzles yet."""
        papers = self.on_the_day
        for day in dates_from(first, last):
            wanted = (paper.appears(day) and not paper.has_passed(day) for paper in papers)
            if day not in self.days and self._is_open(day) and any(wanted):
                yield day

    def _is_open(self, day: date) -> bool:
        """Whether new puzzles may go on this date.

        A date that the leader passed without an issue stays empty when a weekday is added later,
        so a follower that comes after it gets the same dates.
        """
        leader = self.leader
        passed = leader.has_passed(day) and leader.appears(day)
        return bool(self.slots_on(day)) and not passed

    def runs(self, paper: Paper, day: date) -> bool:
        """Whether the paper has an issue on this date, or will get one."""
        return paper.place_of(day) is not None or day in self.upcoming(paper, day, since=day)

    def next_issue(self, paper: Paper, after: date) -> date | None:
        """Assigned or not. None if there is none within a year."""
        assigned = paper.issues[bisect_right(paper.issues, after) :]
        return next(chain(assigned, self.upcoming(paper, after + 366 * DAY, after + DAY)), None)

    def first_issue(self, paper: Paper) -> date:
        """Its `start`, unless the schedule has nothing on that day."""
        return self.next_issue(paper, paper.publication.start - DAY) or paper.publication.start

    def answered_on(self, paper: Paper, day: date) -> date:
        """When a paper's readers get the answers of an issue."""
        return self.next_issue(paper, day) or day + DAY

    def first_unanswered(self, paper: Paper, now: datetime) -> date:
        """Every issue before this date has had its answers, and no paper has yet to print it."""
        today = paper.publication.today(now)
        # Time zones are up to two dates apart.
        for day in paper.issues[: bisect_left(paper.issues, today)][-2:]:
            alike = (p for p in self.papers if p.delay == paper.delay)
            behind = (p for p in alike if p.publication.today(now) <= day)
            if self.answered_on(paper, day) > today or any(self.runs(p, day) for p in behind):
                return day
        return today

    def is_embargoed(self, follower: Publication) -> bool:
        """Whether a public paper has puzzles that its private leader keeps from readers."""
        leader = self.leader.publication
        shares_dates = follower.start - follower.delay * DAY <= (leader.end or date.max)
        return follower.public and not leader.public and leader.embargo and shares_dates

    def is_over(self, paper: Paper) -> bool:
        """Whether the paper has an end, and its last issue is assigned."""
        end = paper.publication.end
        return end is not None and next(self.upcoming(paper, end), None) is None

    def assign(self, paper: Paper, through: date) -> None:
        """Give the paper every issue up to a date. A follower brings its leader along."""
        if paper is not self.leader and (dates := list(self.upcoming(paper, through))):
            self.assign(self.leader, dates[-1] - paper.delay)
        for day in list(self.upcoming(paper, through)):
            self.days[day - paper.delay] = self.editions_on(day - paper.delay)
            paper.issues.append(day)
            paper.reached = day

    def put(self, paper: Paper, day: date, editions: Mapping[int, Edition]) -> None:
        """By slot. It is for all who print them on that day, or for a paper with a delay alone."""
        if paper.delay:
            paper.own = {**paper.own} | {(day, slot): each for slot, each in editions.items()}
        else:
            self.days[day] = tuple((dict(enumerate(self.days[day], 1)) | {**editions}).values())

    def skip(self, paper: Paper, day: date) -> None:
        """Withdraw one paper's issue. The puzzles stay on their date, for the other papers."""
        paper.withdrawn |= {day}
        self._drop(paper, day)

    def _drop(self, paper: Paper, day: date) -> None:
        paper.issues = [issue for issue in paper.issues if issue != day]
        for each in self._later(paper):
            self._drop(each, day + each.delay)

    def unskip(self, paper: Paper, day: date) -> None:
        paper.withdrawn -= {day}
        self._bring_back(paper, day)

    def amend(self, paper: Paper, new: Publication, today: date) -> None:
        """Give a paper new settings. Its `end` and `skip` hold for assigned issues too.

        As with `skip`, no puzzle is retired. A past date never comes back, so that old holidays
        can be tidied out of a file.
        """
        old, paper.publication = paper.publication, new
        for day in sorted({*old.skip, *(x + paper.delay for x in self.days)} - {*paper.past}):
            rested, rests = _rests(old, day), _rests(new, day)
            if paper.place_of(day) is not None:
                if rests and (day > today or not rested):
                    self._drop(paper, day)
            elif rested and day > today:
                self._bring_back(paper, day)

    def _bring_back(self, paper: Paper, day: date) -> None:
        # A date that the paper has not reached is assigned in its turn.
        is_there = self._has_puzzles(paper, day) if paper.delay else self.editions_on(day)
        if is_there and paper.appears(day) and paper.has_passed(day):
            self.days[day - paper.delay] = self.editions_on(day - paper.delay)
            insort(paper.issues, day)
            for each in self._later(paper):
                self._bring_back(each, day + each.delay)

    def reassign(self, paper: Paper, since: date) -> None:
        """Plan the assigned dates from `since` again. A puzzle that still fits its slot stays."""
        if paper is self.leader:
            self._refit(since)
        redo = []
        for each in self.papers if paper is self.leader else [paper]:
            first = since + each.delay - paper.delay
            if each.reached and each.reached >= first:
                redo.append((each, each.reached))
                each.issues = [day for day in each.issues if day < first or day in each.past]
                each.reached = first - DAY if first > each.publication.start else None
        for each, through in redo:
            self.assign(each, through)
        printed = {day - each.delay for each in self.papers for day in each.issues}
        self.days = {day: self.days[day] for day in self.days if day < since or day in printed}

    def _refit(self, since: date) -> None:
        for day in [day for day in self.days if day >= since]:
            spare = list(self.days.pop(day))
            if editions := tuple(_fitting(slot, spare) for slot in self.slots_on(day)):
                self.days[day] = editions


def dates_from(first: date, last: date) -> Iterator[date]:
    return (first + ahead * DAY for ahead in range((last - first).days + 1))


def _rests(publication: Publication, day: date) -> bool:
    return day in publication.skip or day > (publication.end or date.max)


def digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=str, sort_keys=True).encode()).hexdigest()[:16]


def _fitting(slot: Slot, spare: list[Edition]) -> Edition:
    for edition in spare:
        if edition.wanted.without_symbols() == slot.without_symbols():
            spare.remove(edition)
            return Edition(slot, edition.puzzle_id)
    return Edition(slot)


class DayState(StrEnum):
    ASSIGNED = "assigned"
    PLANNED = "planned"
    """It will have an issue, which has no puzzles yet."""
    WITHDRAWN = "withdrawn"
    """By `edition skip`, which can be undone."""
    SKIPPED = "skipped"
    """In the publication's file."""
    FREE = "free"


@dataclass(frozen=True, slots=True)
class CalendarDay:
    date: date
    state: DayState
    slots: tuple[Slot, ...] = ()
    numbers: Sequence[int] = ()
    """Of each puzzle, once it is assigned."""
    doubted: bool = False
    waits: bool = False
    """For approval."""

    @property
    def number(self) -> int | None:
        return next(iter(self.numbers), None)


def describe_days(calendar: Calendar, paper: Paper, days: Iterable[date]) -> list[CalendarDay]:
    days = list(days)
    numbers = dict(takewhile(lambda each: each[0] <= max(days), calendar.numbers(paper, min(days))))

    def describe(day: date) -> CalendarDay:
        slots = tuple(each.wanted for each in calendar.editions_of(paper, day))
        is_doubted = day in paper.doubted
        if day in numbers:
            waits = calendar.awaits_approval(paper, day)
            return CalendarDay(day, DayState.ASSIGNED, slots, numbers[day], is_doubted, waits)
        if calendar.runs(paper, day):
            return CalendarDay(day, DayState.PLANNED, slots, doubted=is_doubted)
        if day in paper.withdrawn:
            return CalendarDay(day, DayState.WITHDRAWN)
        is_skipped = day in paper.publication.skip
        return CalendarDay(day, DayState.SKIPPED if is_skipped else DayState.FREE)

    return list(map(describe, days))


def day_in_run(paper: Paper, given: str | date, now: datetime) -> date:
    """An ISO date, or `today` or `tomorrow` in the paper's time zone, from its first day on."""
    today = paper.publication.today(now)
    words = {"today": today, "tomorrow": today + DAY}
    try:
        day = words.get(str(given).strip().lower()) or parse_date(given)
    except RequestError as error:
        raise RequestError("{cause}, or today or tomorrow", cause=error.problem) from None
    if day < paper.first_day:
        raise RequestError(f"{day} is before the start of {paper.slug}, {paper.first_day}")
    if (day.year - YEARS_AHEAD, day.month, day.day) > (today.year, today.month, today.day):
        raise RequestError(f"{day} is over five years ahead; check the year")
    return day


def day_range(
    paper: Paper, first: str | date | None, last: str | date | None, now: datetime
) -> tuple[date, date]:
    """With no `first` it begins today, or at a later start. With no `last` it is one day."""
    if first is None:
        first = (
            "today" if last is None else max(paper.publication.today(now), paper.publication.start)
        )
    begin = day_in_run(paper, first, now)
    end = day_in_run(paper, last or begin, now)
    if end < begin:
        raise RequestError(f"the last date, {end}, is before the first, {begin}")
    return begin, end


def read_month(month: str) -> date:
    """The first day of a month that is written as 2027-03."""
    if not re.fullmatch(r"(19|2\d)\d\d-(0[1-9]|1[0-2])", month.strip()):
        raise RequestError(f"{month!r} is not a month; write year and month, as in 2027-03")
    return parse_date(f"{month.strip()}-01")


def end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def month_range(paper: Paper, month: str, now: datetime) -> tuple[date, date]:
    """The part of a month that lies on or after the start."""
    first = read_month(month)
    last = end_of_month(first)
    return day_range(paper, min(last, max(first, paper.first_day)), last, now)


def find_issue(
    calendar: Calendar, paper: Paper, which: str, now: datetime
) -> tuple[date, int | None]:
    """An assigned issue, from its date or a number, as in `1204` or `killer-310`.

    Where each kind has its own numbers, a number names a slot too.
    """
    if not (asked := _NUMBER.fullmatch(which.strip().lower()[:100])):
        require_issue(calendar, paper, day := day_in_run(paper, which, now))
        return day, None
    named = (asked[1] or "").replace("sudoku", "").strip(" -") or (asked[1] and "classic")
    kind = named and paper.publication.by_kind and kind_named(named).name
    wanted, known, found = int(asked[2].replace(",", "")), [], {}
    for day, numbers in calendar.numbers(paper):
        known += numbers
        for at, edition in enumerate(calendar.editions_of(paper, day)):
            if numbers[at] == wanted and edition.wanted.kind == (kind or edition.wanted.kind):
                found[day, at + 1 if paper.publication.by_kind else None] = edition.wanted.kind
    if len(found) > 1:
        ways = " or ".join(f"{each}-{wanted}" for each in found.values())
        raise RequestError(f"{paper.slug} numbers each kind by itself; ask for {ways}")
    if not found:
        so_far = known and f"its numbers so far are {min(known)} to {max(known)}"
        raise NotFoundError(
            f"{paper.slug} has no issue {which}; {so_far or 'none is assigned yet'}"
        )
    return next(iter(found))


def require_approved(calendar: Calendar, paper: Paper, days: Iterable[date]) -> None:
    if waiting := sorted({day for day in days if calendar.awaits_approval(paper, day)}):
        more = f" and {len(waiting) - 1:,} more" if waiting[1:] else ""
        whose = "an editor's" if waiting[0] in paper.unapproved else "its leader's"
        words = "{slug} waits for " + whose + " approval of {first}{more}"
        raise ConflictError(words, code="unapproved", slug=paper.slug, first=waiting[0], more=more)


def require_issue(calendar: Calendar, paper: Paper, day: date) -> None:
    if paper.place_of(day) is None:
        code = "unassigned" if calendar.runs(paper, day) else "no_issue"
        raise NotFoundError("{reason}", code=code, reason=no_issue(calendar, paper, day))


def no_issue(calendar: Calendar, paper: Paper, day: date) -> str:
    """Why a paper has no assigned issue on a date."""
    publication = paper.publication
    if calendar.runs(paper, day):
        return f"{paper.slug} has no puzzle for {day} yet"
    if day in paper.withdrawn or day in publication.skip:
        return f"{paper.slug} has no issue on {day}: the date is skipped"
    if publication.end and day > publication.end:
        return f"{paper.slug} has no issue on {day}: it ends on {publication.end}"
    if paper.delay and paper.appears(day):
        return f"{paper.slug} has no issue on {day}: its leader has none on {day - paper.delay}"
    # Only in a plain week does the day's name say why.
    plain = calendar.weeks_to_repeat(publication) == 1 and not calendar.leader.publication.dates
    if not plain and (coming := calendar.next_issue(paper, day)):
        return f"{paper.slug} has no issue on {day}; its next is on {coming}"
    return f"{paper.slug} has no issue on {day}, a {day:%A}"
