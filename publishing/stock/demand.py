"""Days of cover: how long the unused stock would last the publications."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from datetime import date, datetime

from sqlalchemy import Connection

from models.stock.shelves import Shelf, shelves
from publishing.calendar.dates import YEARS_AHEAD
from publishing.calendar.loading import read_every_series
from publishing.calendar.series import DAY, Series

_WEEKS_AHEAD = 52 * YEARS_AHEAD


@dataclass(frozen=True, slots=True)
class CoveredShelf(Shelf):
    per_week: int
    """How many the publications take in a week with no skipped date."""
    days_of_cover: int | None
    """None if they take none."""


@dataclass(slots=True)
class _Demand:
    """What the publications ask of one shelf."""

    per_week: int = 0
    begins: date = date.max
    """The first date for which its unused puzzles may be needed."""
    dates: list[date] = field(default_factory=list)
    """One for each puzzle that the calendar has yet to take."""

    def days_covered_by(self, unused: int) -> int | None:
        """Week by week, with a week's puzzles spread evenly over its days."""
        if not self.per_week:
            return None
        taken = Counter(max(0, (day - self.begins).days // 7) for day in self.dates)
        weeks = min(_WEEKS_AHEAD, max(taken, default=-1) + 1)
        for week in range(weeks):
            if unused < taken[week]:
                return 7 * week + 7 * unused // taken[week]
            unused -= taken[week]
        # Beyond the calendar its last week repeats, or the usual one if all papers have ended.
        return 7 * weeks + 7 * unused // (taken[_WEEKS_AHEAD - 1] or self.per_week)


def stock_with_cover(connection: Connection, now: datetime) -> list[CoveredShelf]:
    """Every shelf, and also those that a publication needs and nobody has filled."""
    demands: defaultdict[tuple[str, str], _Demand] = defaultdict(_Demand)
    for series in read_every_series(connection):
        _add_demand(demands, series, now)
    found = shelves(connection, list(demands))
    return [_covered(shelf, demands[shelf.kind, shelf.level]) for shelf in found]


def _covered(shelf: Shelf, demand: _Demand) -> CoveredShelf:
    days = demand.days_covered_by(shelf.unused)
    return CoveredShelf(**asdict(shelf), per_week=demand.per_week, days_of_cover=days)


def _add_demand(
    demands: defaultdict[tuple[str, str], _Demand], series: Series, now: datetime
) -> None:
    """A leader's puzzles count once, for as long as it or any of its followers runs."""
    publications = [paper.publication for paper in series.papers]
    running = [each for each in publications if each.today(now) <= (each.end or date.max)]
    if not running:
        return
    today = series.leader.publication.today(now)
    settled = (paper.reached + DAY for paper in series.papers if paper.reached)
    begins = max(today, min(each.start for each in running), *settled)
    for slot in (slot for ahead in range(7) for slot in series.slots_on(today + ahead * DAY)):
        demand = demands[slot.kind, slot.level]
        demand.per_week += 1
        demand.begins = min(demand.begins, begins)
    for day in series.vacant(today, begins + 7 * _WEEKS_AHEAD * DAY):
        for slot in series.slots_on(day):
            demands[slot.kind, slot.level].dates.append(day)
