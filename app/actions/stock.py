"""The stock: how much there is and how long it will last, its targets, and searching it."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from fractions import Fraction

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError
from gridpress.generating.request import Request
from models.database import snapshot
from models.pipeline.batches import LARGEST_COUNT, Batch, unfinished_batches
from models.pipeline.jobs import activity
from models.pipeline.targets import LevelStock, Target, get_targets, set_target, stock_by_level
from models.stock.puzzles import (
    PuzzlePage,
    browse_puzzles,
    search_puzzles,
)
from models.stock.selection import Selection
from models.stock.uses import Use, uses_of
from publishing.calendar.issues import DAY, YEARS_AHEAD, Calendar
from publishing.calendar.store import read_calendars
from publishing.settings.publication import Publication

_WEEKS_AHEAD = 52 * YEARS_AHEAD

_Key = tuple[str, str]
"""A kind and a level."""


@dataclass(frozen=True, slots=True)
class CoveredLevel(LevelStock):
    per_week: int | float
    """How many the publications take in an average week, with no skipped or special date."""
    days_of_cover: int | None
    """None if they take none, or only for special dates, all of which the stock covers."""


@dataclass(frozen=True, slots=True)
class StockOverview:
    levels: list[CoveredLevel]
    targets: list[Target]
    unfinished: list[Batch]
    puzzles_last_hour: int


@action(Permission.READ_STOCK)
def overview(call: Call) -> StockOverview:
    with call.engine.connect() as connection:
        return StockOverview(
            stock_with_cover(connection, call.now()),
            get_targets(connection),
            unfinished_batches(connection),
            activity(connection).puzzles_last_hour,
        )


def check_target(kind: str | None, level: str, target: int) -> Request:
    if not 0 <= target <= LARGEST_COUNT:
        words = f"a target must be from 0 to {LARGEST_COUNT:,}, not {target:,}"
        raise RequestError(words, at="target")
    return Request.parse(level, kind=kind)


@action(Permission.CHANGE_STOCK)
def keep(call: Call, kind: str | None, level: str, target: int) -> Request:
    """Have the service keep so many unused puzzles, or with 0 no longer. Returns which."""
    request = check_target(kind, level, target)
    with call.engine.begin() as connection:
        set_target(connection, request, target)
    return request


@action(Permission.READ_STOCK)
def search(
    call: Call, selection: Selection, size: int, after: int, *, in_full: bool = False
) -> tuple[PuzzlePage, dict[int, Use]]:
    """A page, and the uses of its puzzles. `in_full` is for a person: see `browse_puzzles`."""
    with snapshot(call.engine) as connection:
        page = (browse_puzzles if in_full else search_puzzles)(connection, selection, size, after)
        return page, uses_of(connection, (puzzle.id for puzzle in page.puzzles))


@dataclass(slots=True)
class _Demand:
    """What the publications ask of one kind and level."""

    per_week: Fraction = Fraction()
    lasting: Fraction = Fraction()
    """The part of that which goes on beyond the calendar."""
    begins: date = date.max
    """The first date for which its unused puzzles may be needed."""
    dates: list[date] = field(default_factory=list)
    """One for each puzzle that the calendar has yet to take."""

    def days_covered_by(self, unused: int) -> int | None:
        """Week by week, with a week's puzzles spread evenly over its days."""
        taken = Counter(max(0, (day - self.begins).days // 7) for day in self.dates)
        weeks = _WEEKS_AHEAD if self.lasting else min(_WEEKS_AHEAD, max(taken, default=-1) + 1)
        for week in range(weeks):
            if unused < taken[week]:
                return 7 * week + 7 * unused // taken[week]
            unused -= taken[week]
        # If all papers have ended by then, the rest is counted as if they went on.
        rate = self.lasting or self.per_week
        return 7 * weeks + 7 * unused // rate if rate else None


def stock_with_cover(connection: Connection, now: datetime) -> list[CoveredLevel]:
    """Every kind and level in stock, and those that a publication needs and nobody has filled."""
    demands: defaultdict[_Key, _Demand] = defaultdict(_Demand)
    for calendar in read_calendars(connection):
        _add_demand(demands, calendar, now)
    found = stock_by_level(connection, list(demands))
    return [_covered(stock, demands[stock.kind, stock.level]) for stock in found]


def _covered(stock: LevelStock, demand: _Demand) -> CoveredLevel:
    days = demand.days_covered_by(stock.unused)
    rate = demand.per_week
    per_week = int(rate) if rate.denominator == 1 else round(float(rate), 2)
    return CoveredLevel(**asdict(stock), per_week=per_week, days_of_cover=days)


def _add_demand(demands: defaultdict[_Key, _Demand], calendar: Calendar, now: datetime) -> None:
    """A leader's puzzles count once, for as long as it or any of its followers runs."""
    publications = [paper.publication for paper in calendar.on_the_day]
    running = [each for each in publications if each.today(now) <= (each.end or date.max)]
    if not running:
        return
    today = calendar.leader.publication.today(now)
    settled = (paper.reached + DAY for paper in calendar.on_the_day if paper.reached)
    begins = max(today, min(each.start for each in running), *settled)
    last = begins + 7 * _WEEKS_AHEAD * DAY
    usual = _weekly_rates(calendar, running, today)
    lasting = [each for each in running if last <= (each.end or date.max)]
    rates = usual if lasting == running else _weekly_rates(calendar, lasting, today)
    dates: dict[_Key, list[date]] = {key: [] for key in usual}
    for day in calendar.vacant(today, last):
        for slot in calendar.slots_on(day):
            dates.setdefault((slot.kind, slot.level), []).append(day)
    for key, days in dates.items():
        demand = demands[key]
        demand.per_week += usual.get(key, 0)
        demand.lasting += rates.get(key, 0)
        demand.begins = min(demand.begins, begins)
        demand.dates += days


def _weekly_rates(
    calendar: Calendar, papers: list[Publication], today: date
) -> dict[_Key, Fraction]:
    weeks = min(calendar.weeks_to_repeat(*papers), _WEEKS_AHEAD)
    days = (today + ahead * DAY for ahead in range(7 * weeks))
    taken = Counter(
        (slot.kind, slot.level)
        for day in days
        if any(each.takes(day) for each in papers)
        for slot in calendar.leader.publication.usual_slots_on(day)
    )
    return {key: Fraction(count, weeks) for key, count in taken.items()}
