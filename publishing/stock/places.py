"""A calendar's places that have no puzzle yet, and the neighbours that each must get on with."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from publishing.calendar.issues import DAY, Calendar
from publishing.settings.schedule import Slot
from publishing.stock.pacing import RANK, Band, minutes_by_day, varies

Place = tuple[date, int]
"""A date, and a position among its puzzles, counted from 0."""


@dataclass(frozen=True, slots=True)
class Vacancy:
    place: Place
    slot: Slot
    minutes: Band | None
    """None unless the week's levels rise."""
    quicker: dict[Place, bool]
    slower: dict[Place, bool]
    """The places of its week that should be so, each with whether its level differs."""
    pairs: list[tuple[Place, Place]]
    """The places with which it makes three running of the same slot, the earliest first."""
    turn_in_week: int
    """How many of the same slot come before it in its week."""

    def neighbours(self) -> set[Place]:
        return {*self.quicker, *self.slower, *(place for pair in self.pairs for place in pair)}


def puzzle_ids(calendar: Calendar) -> dict[Place, int | None]:
    days = calendar.days.items()
    return {(day, at): each.puzzle_id for day, editions in days for at, each in enumerate(editions)}


def vacancies(calendar: Calendar) -> Iterator[Vacancy]:
    runs: defaultdict[Slot, list[Place]] = defaultdict(list)
    vacant = []
    for day, editions in sorted(calendar.days.items()):
        for position, edition in enumerate(editions):
            run = runs[slot := edition.wanted.without_symbols()]
            if edition.puzzle_id is None:
                vacant.append((slot, len(run)))
            run.append((day, position))
    for slot, turn in vacant:
        run = runs[slot]
        day, position = place = run[turn]
        near = run[max(0, turn - 2) : turn] + run[turn + 1 : turn + 3]
        week = _week_of(calendar, place)
        bands = minutes_by_day(week)
        rises = {each: RANK[week[each].level] - RANK[slot.level] for each in bands if day in bands}
        yield Vacancy(
            place,
            slot,
            bands.get(day),
            {
                (each, position): rise < 0
                for each, rise in rises.items()
                if each < day and rise <= 0
            },
            {
                (each, position): rise > 0
                for each, rise in rises.items()
                if each > day and rise >= 0
            },
            list(pairwise(near)) if varies(slot) else [],
            sum(each < day and other.without_symbols() == slot for each, other in week.items()),
        )


def _week_of(calendar: Calendar, place: Place) -> dict[date, Slot]:
    """The slots in this position from Monday to Sunday, assigned or to come."""
    day, position = place
    week = {}
    for each in (day + (weekday - day.weekday()) * DAY for weekday in range(7)):
        slots = [edition.wanted for edition in calendar.days.get(each, ())] or calendar.slots_on(
            each
        )
        if position < len(slots):
            week[each] = slots[position]
    return week
