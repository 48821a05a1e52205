"""Choosing a paper's puzzles from the stock as an editor would, with an eye on their neighbours.

Edited puzzles come first, and among them the one with the fewest `_Flaws`, or else the oldest.
Any puzzle that fits its slot is better than waiting.

So that a week rises and its techniques vary, each day has a wish, which follows from the schedule
alone. Puzzles that are generated for it therefore fit their neighbours, whenever those are chosen.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import chain, pairwise
from typing import NamedTuple

from sqlalchemy import Connection

from gridpress.generating.options import ENDLESS_MINUTES, PREFERRED
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.ratings import LEVELS
from models.pipeline.batches import requests_in_flight, submit
from models.pipeline.presence import service_is_running
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import Selection, page_of_ids
from models.stock.uses import Purpose, hold_unused, mark_used
from publishing.calendar.issues import DAY, Calendar, dates_from
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, best_first, choosiest_first

_MORE_TO_CHOOSE_FROM = 40
_ORDERED_AHEAD = 8
_RANK = {level.name: rank for rank, level in enumerate(LEVELS)}
_MEDIAN_MINUTES = dict(zip(_RANK, (3.0, 6.4, 9.5, 10.9, 12.4, 15.4, 17.9), strict=True))
_SPLITS = {"medium": 2.0, "hard": 2.6, "expert": 4.2, "diabolical": 6.9}
"""The ratings that part a level into two halves with different hardest techniques."""

_Band = tuple[float, float]
Position = tuple[date, int]
"""A date, and a place among its puzzles, counted from 0."""


@dataclass(frozen=True, slots=True)
class _Vacancy:
    place: Position
    slot: Slot
    minutes: _Band | None
    """None unless the week's levels rise."""
    rises: dict[Position, int]
    """The places of its week that it should be in order with, each with the levels between."""
    pairs: list[tuple[Position, Position]]
    """The places with which it makes three running of the same slot, the earliest first."""
    turn_in_week: int
    """How many of the same slot come before it in its week."""


def take_for(connection: Connection, calendar: Calendar) -> dict[Position, int]:
    """Use a puzzle for each edition that has none. After ShortfallError, roll back."""
    vacant = sorted(_vacancies(calendar), key=lambda each: choosiest_first(each.slot))
    if not vacant:
        return {}
    near = {place for each in vacant for place in chain(each.rises, *each.pairs)}
    editions = ((calendar.editions_on(day)[at], (day, at)) for day, at in near)
    places = {edition.puzzle_id: place for edition, place in editions if edition.puzzle_id}
    assigned = {places[each.id]: each for each in get_puzzles(connection, places)}
    lost: set[int] = set()
    while True:
        choice = _Choice(connection, vacant, assigned, lost)
        chosen = {each.id: each.level for each in choice.choose()}
        # Another paper may be taking the same ones, or a regrade moving them.
        if (held := hold_unused(connection, chosen)) == chosen:
            break
        lost |= {puzzle_id for puzzle_id, _ in chosen.items() - held.items()}
    mark_used(connection, chosen, Purpose.EDITION, calendar.leader.slug)
    _order_ahead(connection, choice.unmet)
    return {each.place: choice.puzzles[each.place].id for each in vacant}


def _order_ahead(connection: Connection, wishes: set[Slot]) -> None:
    """For the weeks to come, if a service is there to make them. Nobody waits for these."""
    if wishes and service_is_running(connection):
        for request in {each.request() for each in wishes} - {*requests_in_flight(connection)}:
            submit(connection, request, _ORDERED_AHEAD)


class _Flaws(NamedTuple):
    """What speaks against a puzzle in a place, the weightiest first."""

    falls_as_levels_rise: float
    repeats: bool
    falls: float
    off_its_minutes: float
    off_its_half: bool


class _Choice:
    def __init__(
        self,
        connection: Connection,
        vacant: list[_Vacancy],
        assigned: dict[Position, StoredPuzzle],
        lost: set[int],
    ) -> None:
        self._connection, self._vacant, self._gone = connection, vacant, set(lost)
        self.puzzles = dict(assigned)
        self.unmet: set[Slot] = set()
        """The wishes that the stock had nothing for."""
        self._ratings = {place: each.rating for place, each in assigned.items()}
        """Also of the puzzles that are still to be made."""
        needs = Counter((each.slot.kind, each.slot.level) for each in vacant)
        self._pool_size = max(needs.values()) + len(lost) + _MORE_TO_CHOOSE_FROM
        self._pools: dict[Selection, dict[int, StoredPuzzle]] = {}
        self._wish_for = cache(_wish_for)

    def choose(self) -> list[StoredPuzzle]:
        missing: Counter[Slot] = Counter()
        for vacancy in self._vacant:
            slot, half = vacancy.slot, self._half_for(vacancy)
            wish = self._wish_for(slot, vacancy.minutes, half)
            if not (best := self._best(vacancy, wish, half)):
                missing[wish] += 1
                self._ratings[vacancy.place] = half[0] if half else 0
                continue
            flaws, puzzle = best
            self.puzzles[vacancy.place], self._ratings[vacancy.place] = puzzle, puzzle.rating
            self._gone.add(puzzle.id)
            for pool in self._pools.values():
                pool.pop(puzzle.id, None)
            if wish != slot and (flaws.off_its_minutes or flaws.off_its_half):
                self.unmet.add(wish)
            elif flaws.repeats and not (half or slot.without):
                with suppress(ValueError):  # The level may have no other technique.
                    self.unmet.add(Slot(**slot.options().given(), without=(_hardest(puzzle),)))
        if missing:
            raise ShortfallError(missing)
        return [self.puzzles[each.place] for each in self._vacant]

    def _half_for(self, vacancy: _Vacancy) -> _Band | None:
        if not (halves := _halves_of(vacancy.slot)):
            return None
        for pair in vacancy.pairs:
            upper = [self._ratings[each] > halves[0][1] for each in pair if each in self._ratings]
            if upper in ([True, True], [False, False]):
                return halves[not upper[0]]
        return halves[_usual_half(vacancy.place[0], vacancy.turn_in_week)]

    def _best(
        self, vacancy: _Vacancy, wish: Slot, half: _Band | None
    ) -> tuple[_Flaws, StoredPuzzle] | None:
        for selection in best_first(vacancy.slot):
            wished = replace(selection, minutes=wish.minutes, rating=wish.rating)
            best = None
            for puzzle in chain.from_iterable(map(self._pool, dict.fromkeys((wished, selection)))):
                flaws = self._flaws(puzzle, vacancy, half)
                if not any(flaws):
                    return flaws, puzzle
                if best is None or flaws < best[0]:
                    best = flaws, puzzle
            if best:
                return best
        return None

    def _pool(self, selection: Selection) -> Iterable[StoredPuzzle]:
        if selection not in self._pools:
            ids = {*page_of_ids(self._connection, selection, self._pool_size)} - self._gone
            self._pools[selection] = {each.id: each for each in get_puzzles(self._connection, ids)}
        return self._pools[selection].values()

    def _flaws(self, puzzle: StoredPuzzle, vacancy: _Vacancy, half: _Band | None) -> _Flaws:
        minutes, others = puzzle.minutes or 0, self.puzzles
        falls = []
        for place in vacancy.rises.keys() & others.keys():
            longer = (others[place].minutes or minutes) - minutes
            falls.append(
                (max(0, longer if place < vacancy.place else -longer), vacancy.rises[place])
            )
        return _Flaws(
            sum(fall for fall, levels_rise in falls if levels_rise),
            any(
                all(each in others and _hardest(others[each]) == _hardest(puzzle) for each in pair)
                for pair in vacancy.pairs
            ),
            sum(fall for fall, _ in falls),
            _outside(minutes, vacancy.minutes),
            _outside(puzzle.rating, half) > 0,
        )


def _hardest(puzzle: StoredPuzzle) -> str:
    return next(reversed(puzzle.techniques), "")


def _outside(value: float, band: _Band | None) -> float:
    return max(0, band[0] - value, value - band[1]) if band else 0


def _vacancies(calendar: Calendar) -> Iterator[_Vacancy]:
    runs: defaultdict[Slot, list[Position]] = defaultdict(list)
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
        rises = {}
        for each in bands.keys() - {day} if day in bands else ():
            earlier, later = sorted((each, day))
            if (rise := _RANK[week[later].level] - _RANK[week[earlier].level]) >= 0:
                rises[each, position] = rise
        yield _Vacancy(
            place,
            slot,
            bands.get(day),
            rises,
            list(pairwise(near)) if _varies(slot) else [],
            sum(each < day and other.without_symbols() == slot for each, other in week.items()),
        )


def _week_of(calendar: Calendar, place: Position) -> dict[date, Slot]:
    """The slots in this position from Monday to Sunday, assigned or to come."""
    day, position = place
    monday = day - day.weekday() * DAY
    week = {each: calendar.editions_on(each) for each in dates_from(monday, monday + 6 * DAY)}
    return {each: slots[position].wanted for each, slots in week.items() if position < len(slots)}


class _Wish(Slot):
    """A slot, narrowed for one day."""

    slot: Slot

    def describe(self) -> str:
        return self.slot.describe()


def _wish_for(slot: Slot, minutes: _Band | None, rating: _Band | None) -> Slot:
    """The slot itself if it is narrow already, as a narrower one might be slow to generate."""
    request = slot.request()
    if not (minutes or rating) or request.usual_style == PREFERRED or slot.steps or slot.without:
        return slot
    narrowed = {"minutes": minutes, "rating": rating, "style": request.style}
    return _Wish(**slot.options().given() | narrowed, slot=slot)


def minutes_by_day(week: Mapping[date, Slot]) -> dict[date, _Band]:
    """Bands that rise with the levels, and with the days of one level. None unless levels rise."""
    levels = {day: slot.level for day, slot in sorted(week.items()) if slot.kind == "classic"}
    if not any(_RANK[one] < _RANK[other] for one, other in pairwise(levels.values())):
        return {}
    aims = {}
    for level in sorted(set(levels.values()), key=_RANK.__getitem__):
        days = [day for day in levels if levels[day] == level]
        for place, day in enumerate(days):
            aims[day] = _MEDIAN_MINUTES[level] + (place + 0.5) / len(days) - 0.5
    cuts = [round((one + other) / 2, 1) for one, other in pairwise(aims.values())]
    # No two bands share an end, or one day could take the puzzle that was made for the next.
    lows, highs = [0.0, *(round(cut + 0.1, 1) for cut in cuts)], [*cuts, ENDLESS_MINUTES]
    return dict(zip(aims, zip(lows, highs, strict=True), strict=True))


def _varies(slot: Slot) -> bool:
    """Whether its hardest technique should not be the same three times running."""
    return _RANK[slot.level] >= _RANK["medium"] and not (slot.needs or slot.hardest or slot.rating)


def _halves_of(slot: Slot) -> tuple[_Band, ...]:
    """Two bands of ratings to take turns from, or none."""
    if not _varies(slot) or slot.kind != "classic" or slot.level not in _SPLITS:
        return ()
    (floor, ceiling), split = level_named(slot.level).ratings, _SPLITS[slot.level]
    return (floor, split), (round(split + 0.1, 1), ceiling)


def _usual_half(day: date, place_in_week: int) -> int:
    """The halves alternate within a week. Weeks follow the Thue-Morse sequence, which never has
    the same three times running and yet never settles into a rhythm that a reader could learn.
    """
    week = (day.toordinal() - 1) // 7
    return (week.bit_count() + place_in_week) % 2
