"""What needs doing today, for the desk's first page."""

from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection

from app.actions.call import Call, Caller, Permission, action
from models.database import snapshot
from publishing.calendar.issues import Calendar, Paper
from publishing.calendar.store import read_calendars
from publishing.delivery.plan import horizon
from publishing.resending import outstanding


@dataclass(frozen=True, slots=True)
class PaperToday:
    slug: str
    name: str
    to_send: int
    """How many files must go again by hand, or be withdrawn."""
    unapproved: list[date]
    unassigned: date | None
    """Its first issue that is due and has no puzzles, unless the service assigns them itself."""


@action(Permission.READ_PAPERS)
def papers_today(call: Call) -> list[PaperToday]:
    """Every paper that the caller sees, unless it is put away."""
    with snapshot(call.engine) as connection:
        found = [
            _today(connection, call.caller, calendar, paper, call.now())
            for calendar in read_calendars(connection)
            for paper in calendar.papers
            if call.caller.sees(paper.slug) and not paper.put_away
        ]
    return sorted(found, key=lambda each: each.name)


def _today(
    connection: Connection, caller: Caller, calendar: Calendar, paper: Paper, now: datetime
) -> PaperToday:
    publication = paper.publication
    due = calendar.upcoming(paper, horizon(publication, now), since=publication.today(now))
    return PaperToday(
        paper.slug,
        publication.name,
        len(outstanding(connection, calendar, paper, now, caller.sees).by_hand),
        sorted(paper.unapproved),
        None if publication.deliver_to or publication.public else next(due, None),
    )
