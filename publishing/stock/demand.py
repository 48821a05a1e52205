"""Days of cover: how long the unused stock would last the publications."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date, datetime

from sqlalchemy import Connection

from models.publishing.publications import all_publications
from models.stock.shelves import Shelf, shelves
from publishing.settings.publication import Publication


@dataclass(frozen=True, slots=True)
class CoveredShelf(Shelf):
    per_week: int
    """How many the publications take."""
    days_of_cover: int | None
    """None if they take none."""


def stock_with_cover(connection: Connection, now: datetime) -> list[CoveredShelf]:
    """Every shelf, and also those that a publication needs and nobody has filled."""
    demand = _weekly_demand(connection, now)
    return [_covered(each, demand[each.kind, each.level]) for each in shelves(connection, demand)]


def _covered(shelf: Shelf, per_week: int) -> CoveredShelf:
    days = 7 * shelf.unused // per_week if per_week else None
    return CoveredShelf(**asdict(shelf), per_week=per_week, days_of_cover=days)


def _weekly_demand(connection: Connection, now: datetime) -> Counter[tuple[str, str]]:
    """A leader's week counts once, for as long as it or any of its followers runs."""
    papers = [Publication.model_validate(row.settings) for row in all_publications(connection)]
    running = {p.follows or p.slug for p in papers if p.today(now) <= (p.end or date.max)}
    weeks = (paper.week for paper in papers if paper.week and paper.slug in running)
    return Counter((slot.kind, slot.level) for week in weeks for day in week.days() for slot in day)
