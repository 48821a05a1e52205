"""A paper's month, day by day, as its editor sees it on a calendar."""

import calendar
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from publishing.calendar.series import Paper, Series
from publishing.settings.schedule import Slot


class State(StrEnum):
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
    state: State
    slots: tuple[Slot, ...] = ()
    number: int | None = None


def days_of_month(series: Series, paper: Paper, first: date) -> list[CalendarDay]:
    length = calendar.monthrange(first.year, first.month)[1]
    return describe_days(series, paper, [first.replace(day=day) for day in range(1, length + 1)])


def describe_days(series: Series, paper: Paper, days: list[date]) -> list[CalendarDay]:
    planned = set(series.upcoming(paper, max(days)))
    return [_describe(series, paper, day, planned=day in planned) for day in days]


def _describe(series: Series, paper: Paper, day: date, *, planned: bool) -> CalendarDay:
    editions = series.days.get(day, ())
    slots = tuple(edition.wanted for edition in editions) or series.slots_on(day)
    if paper.place_of(day) is not None:
        return CalendarDay(day, State.ASSIGNED, slots, paper.number_of(day))
    if planned:
        return CalendarDay(day, State.PLANNED, slots)
    if day in paper.withdrawn:
        return CalendarDay(day, State.WITHDRAWN)
    return CalendarDay(day, State.SKIPPED if day in paper.publication.skip else State.FREE)
