"""The calendar: which puzzles run on which dates, and which papers print them.

A series is the run of puzzles that one publication's schedule calls for. That publication, the
leader, and each of its followers print the series on dates of their own, their issues. Issue
numbers and printed answers are never stored: they follow from a paper's issues, so they cannot
disagree.

Nothing here touches the database. A change is made on a copy, which can be compared with the
original before anything is saved.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import chain
from typing import Self

from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

DAY = timedelta(days=1)
_WEEKS_OF_THE_CALENDAR = 1461
"""After 28 years, dates fall on the same days of the week again."""


@dataclass(frozen=True, slots=True)
class Edition:
    """One puzzle in one slot of one date."""

    wanted: Slot
    """The slot as it was when the puzzle was assigned, with the level that is printed."""
    puzzle_id: int | None = None
    """None until the change is saved, and a puzzle is taken from stock."""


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

    @property
    def slug(self) -> str:
        return self.publication.slug

    def appears(self, day: date) -> bool:
        """Whether the paper would print a puzzle on this date, if the series has one."""
        publication = self.publication
        in_run = publication.start <= day <= (publication.end or date.max)
        skipped = day in publication.skip or day in self.withdrawn
        return in_run and not skipped and publication.takes(day)

    def has_passed(self, day: date) -> bool:
        return self.reached is not None and day <= self.reached

    def place_of(self, day: date) -> int | None:
        place = bisect_left(self.issues, day)
        return place if self.issues[place : place + 1] == [day] else None

    def number_of(self, day: date) -> int:
        return self.publication.first_number + bisect_left(self.issues, day)


@dataclass(slots=True)
class Series:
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

    def slots_on(self, day: date) -> tuple[Slot, ...]:
        return self.leader.publication.slots_on(day)

    def weeks_to_repeat(self, *followers: Publication) -> int:
        """After so many, the leader's schedule and these followers' days have come round again."""
        leader = self.leader.publication
        by_months = any(each.goes_by_months for each in (leader, *followers))
        return _WEEKS_OF_THE_CALENDAR if by_months else leader.every

    def foreseen(self, publication: Publication) -> list[tuple[date, tuple[Slot, ...]]]:
        """Every set of slots that the schedule may give a paper: a whole round, then `[dates]`.

        The paper need not have joined the series yet.
        """
        leader, start = self.leader.publication, publication.start
        usual = (start + ahead * DAY for ahead in range(7 * self.weeks_to_repeat(publication)))
        days = [(day, leader.usual_slots_on(day)) for day in usual]
        days += [(day, slots) for day, slots in leader.dates.items() if day >= start]
        return [(day, slots) for day, slots in days if slots and publication.takes(day)]

    def upcoming(self, paper: Paper, through: date) -> Iterator[date]:
        """The dates of the paper's issues that are still to be assigned."""
        day = paper.reached + DAY if paper.reached else paper.publication.start
        while day <= min(through, paper.publication.end or through):
            if paper.appears(day) and (day in self.days or self._is_open(day)):
                yield day
            day += DAY

    def vacant(self, first: date, last: date) -> Iterator[date]:
        """The dates that some paper is going to print, and that have no puzzles yet."""
        for day in (first + ahead * DAY for ahead in range((last - first).days + 1)):
            wanted = (paper.appears(day) and not paper.has_passed(day) for paper in self.papers)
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
        return paper.place_of(day) is not None or day in self.upcoming(paper, day)

    def next_issue(self, paper: Paper, after: date) -> date | None:
        """Assigned or not. None if there is none within a year."""
        coming = chain(paper.issues, self.upcoming(paper, after + 366 * DAY))
        return next((day for day in coming if day > after), None)

    def is_over(self, paper: Paper) -> bool:
        """Whether the paper has an end, and its last issue is assigned."""
        end = paper.publication.end
        return end is not None and next(self.upcoming(paper, end), None) is None

    def assign(self, paper: Paper, through: date) -> None:
        """Give the paper every issue up to a date. A follower brings its leader along."""
        if paper is not self.leader and (dates := list(self.upcoming(paper, through))):
            self.assign(self.leader, dates[-1])
        for day in list(self.upcoming(paper, through)):
            self.days.setdefault(day, tuple(map(Edition, self.slots_on(day))))
            paper.issues.append(day)
            paper.reached = day

    def swap(self, day: date, slot: int) -> None:
        self.put(day, slot, Edition(self.days[day][slot - 1].wanted))

    def put(self, day: date, slot: int, edition: Edition) -> None:
        editions = list(self.days[day])
        editions[slot - 1] = edition
        self.days[day] = tuple(editions)

    def skip(self, paper: Paper, day: date) -> None:
        """Withdraw one paper's issue. The puzzles stay on their date, for the other papers."""
        paper.withdrawn |= {day}
        paper.issues = [issue for issue in paper.issues if issue != day]

    def unskip(self, paper: Paper, day: date) -> None:
        paper.withdrawn -= {day}
        editions = self.days.get(day) or tuple(map(Edition, self.slots_on(day)))
        # A date that the paper has not reached is assigned in its turn.
        if editions and paper.appears(day) and paper.has_passed(day):
            self.days[day] = editions
            insort(paper.issues, day)

    def reassign(self, paper: Paper, since: date) -> None:
        """Plan the assigned dates from `since` again. A puzzle that still fits its slot stays."""
        if paper is self.leader:
            self._refit(since)
        papers = self.papers if paper is self.leader else [paper]
        redo = [(each, each.reached) for each in papers if each.reached and each.reached >= since]
        for each, _ in redo:
            each.issues = [day for day in each.issues if day < since]
            each.reached = since - DAY if since > each.publication.start else None
        for each, through in redo:
            self.assign(each, through)
        printed = {day for each in self.papers for day in each.issues}
        self.days = {day: self.days[day] for day in self.days if day < since or day in printed}

    def _refit(self, since: date) -> None:
        for day in [day for day in self.days if day >= since]:
            spare = list(self.days.pop(day))
            if editions := tuple(_fitting(slot, spare) for slot in self.slots_on(day)):
                self.days[day] = editions


def _fitting(slot: Slot, spare: list[Edition]) -> Edition:
    for edition in spare:
        if edition.wanted.without_symbols() == slot.without_symbols():
            spare.remove(edition)
            return Edition(slot, edition.puzzle_id)
    return Edition(slot)
