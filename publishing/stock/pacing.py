"""What would suit each day of a paper best, so that its weeks rise and its techniques vary.

A wish follows from the schedule alone. Puzzles that are generated for a day's wish therefore fit
their neighbours, whether those are assigned with it, before it or after it.
"""

from collections.abc import Mapping
from datetime import date
from itertools import pairwise

from gridpress.generating.options import PREFERRED
from gridpress.generating.ranges import ENDLESS_MINUTES
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.ratings import LEVELS
from publishing.settings.schedule import Slot

RANK = {level.name: rank for rank, level in enumerate(LEVELS)}
_MEDIAN_MINUTES = dict(zip(RANK, (3.0, 6.4, 9.5, 10.9, 12.4, 15.4, 17.9), strict=True))
_SPLITS = {"medium": 2.0, "hard": 2.6, "expert": 4.2, "diabolical": 6.9}
"""The ratings that part a level into two halves with different hardest techniques."""

Band = tuple[float, float]


class Wish(Slot):
    """A slot, narrowed for one day."""

    slot: Slot

    def describe(self) -> str:
        return self.slot.describe()


def wish_for(slot: Slot, minutes: Band | None, rating: Band | None) -> Slot:
    """The slot itself if it is narrow already, as a narrower one might be slow to generate."""
    request = slot.request()
    if not (minutes or rating) or request.usual_style == PREFERRED or slot.steps or slot.without:
        return slot
    narrowed = {"minutes": minutes, "rating": rating, "style": request.style}
    return Wish(**slot.options().given() | narrowed, slot=slot)


def minutes_by_day(week: Mapping[date, Slot]) -> dict[date, Band]:
    """Bands that rise with the levels, and with the days of one level. None unless levels rise."""
    levels = {day: slot.level for day, slot in sorted(week.items()) if slot.kind == "classic"}
    if not any(RANK[one] < RANK[other] for one, other in pairwise(levels.values())):
        return {}
    aims = {}
    for level in sorted(set(levels.values()), key=RANK.__getitem__):
        days = [day for day in levels if levels[day] == level]
        for place, day in enumerate(days):
            aims[day] = _MEDIAN_MINUTES[level] + (place + 0.5) / len(days) - 0.5
    cuts = [round((one + other) / 2, 1) for one, other in pairwise(aims.values())]
    # No two bands share an end, or one day could take the puzzle that was made for the next.
    lows, highs = [0.0, *(round(cut + 0.1, 1) for cut in cuts)], [*cuts, ENDLESS_MINUTES]
    return dict(zip(aims, zip(lows, highs, strict=True), strict=True))


def varies(slot: Slot) -> bool:
    """Whether its hardest technique should not be the same three times running."""
    return RANK[slot.level] >= RANK["medium"] and not (slot.needs or slot.hardest or slot.rating)


def halves_of(slot: Slot) -> tuple[Band, ...]:
    """Two bands of ratings to take turns from, or none."""
    if not varies(slot) or slot.kind != "classic" or slot.level not in _SPLITS:
        return ()
    (floor, ceiling), split = level_named(slot.level).ratings, _SPLITS[slot.level]
    return (floor, split), (round(split + 0.1, 1), ceiling)


def usual_half(day: date, place_in_week: int) -> int:
    """The halves alternate within a week. Weeks follow the Thue-Morse sequence, which never has
    the same three times running and yet never settles into a rhythm that a reader could learn.
    """
    week = (day.toordinal() - 1) // 7
    return (week.bit_count() + place_in_week) % 2
