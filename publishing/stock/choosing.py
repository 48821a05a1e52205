"""Choosing a paper's puzzles from the stock as an editor would, with an eye on their neighbours.

Edited puzzles come first, and among them the one with the fewest `_Flaws`, or else the oldest.
Any puzzle that fits its slot is better than waiting.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Connection

from models.pipeline.batches import requests_in_flight, submit
from models.pipeline.presence import service_is_running
from models.stock.finding import page_of_ids
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import Selection
from models.stock.uses import Purpose, hold_unused, mark_used
from publishing.calendar.issues import Calendar
from publishing.settings.schedule import Slot
from publishing.stock.pacing import Band, halves_of, usual_half, wish_for
from publishing.stock.places import Place, Vacancy, puzzle_ids, vacancies
from publishing.stock.taking import ShortfallError, best_first, choosiness

_MORE_TO_CHOOSE_FROM = 40
_ORDERED_AHEAD = 8


def take_for(connection: Connection, calendar: Calendar) -> dict[Place, int]:
    """Use a puzzle for each edition that has none. After ShortfallError, roll back."""
    vacant = sorted(vacancies(calendar), key=lambda each: -choosiness(each.slot))
    if not vacant:
        return {}
    ids, near = puzzle_ids(calendar), {place for each in vacant for place in each.neighbours()}
    places = {puzzle_id: place for place in near if (puzzle_id := ids.get(place))}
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
        vacant: list[Vacancy],
        assigned: dict[Place, StoredPuzzle],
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
        self._wish_for = cache(wish_for)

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

    def _half_for(self, vacancy: Vacancy) -> Band | None:
        if not (halves := halves_of(vacancy.slot)):
            return None
        for pair in vacancy.pairs:
            upper = [self._ratings[each] > halves[0][1] for each in pair if each in self._ratings]
            if upper in ([True, True], [False, False]):
                return halves[not upper[0]]
        return halves[usual_half(vacancy.place[0], vacancy.turn_in_week)]

    def _best(
        self, vacancy: Vacancy, wish: Slot, half: Band | None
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

    def _flaws(self, puzzle: StoredPuzzle, vacancy: Vacancy, half: Band | None) -> _Flaws:
        minutes, others = puzzle.minutes or 0, self.puzzles
        falls = [
            (max(0, way * ((others[place].minutes or minutes) - minutes)), levels_rise)
            for way, places in ((1, vacancy.quicker), (-1, vacancy.slower))
            for place, levels_rise in places.items()
            if place in others
        ]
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


def _outside(value: float, band: Band | None) -> float:
    return max(0, band[0] - value, value - band[1]) if band else 0
