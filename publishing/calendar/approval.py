"""An editor's approval of issues, and which of them wait for it."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from sqlalchemy import Connection

from gridpress.errors import Problem, counted
from models.hold import refuse_on_hold
from models.log import record
from models.publishing.editions import set_approved
from models.publishing.publications import all_publications
from models.refusals import ConflictError, NotFoundError, NothingToDoError, StaleError
from publishing.calendar.files import pages_of
from publishing.calendar.issues import DAY, Calendar, Paper, day_range, digest
from publishing.calendar.store import locked_calendar, read_calendar

_LEAST_NOTICE_DAYS = 3


def approve(
    connection: Connection,
    slug: str,
    first: str | date | None,
    last: str | date | None,
    now: datetime,
    seen: str | None,
) -> list[date]:
    """Gives the issues that were waiting. With `seen`, only if they are still `as_shown`."""
    refuse_on_hold(connection)
    paper = (calendar := locked_calendar(connection, slug)).paper(slug)
    if not (paper.publication.approval or paper.unapproved):
        words = "{slug} needs no approval, as its {@approval} is off"
        words += "; only its leader's issues wait" if calendar.leader.unapproved else ""
        raise NothingToDoError(words, code="no_approval", slug=slug)
    begin, end = day_range(paper, first, last, now)
    if not (days := [day for day in paper.issues if begin <= day <= end]):
        raise NotFoundError(f"{slug} has no assigned issues from {begin} to {end}")
    if paper.unapproved.intersection(days) and seen not in (None, as_shown(calendar, paper, end)):
        raise StaleError("these issues have changed since you saw them, so look at them again")
    # Or a client could print the answer to a puzzle that it never got.
    if (before := max([date.min, *(x for x in paper.issues if x < begin)])) in paper.unapproved:
        raise ConflictError(
            f"the issue of {days[0]} answers that of {before}, which is not approved; "
            "approve that one too, or skip it"
        )
    if waiting := sorted(paper.unapproved.intersection(days)):
        # So that its followers go on, should the leader skip one of these after all.
        for each in _with_followers(calendar, paper):
            set_approved(connection, each.id, waiting, True)
        subject = f"{slug} {' to '.join(map(str, sorted({waiting[0], waiting[-1]})))}"
        record(connection, "edition approve", subject, publication=slug, date=waiting)
    return waiting


def as_shown(calendar: Calendar, paper: Paper, last: date) -> str:
    """Stands for the pages that wait, up to a date."""
    pages = pages_of(calendar, paper, min(paper.unapproved, default=date.max), last)
    return digest([paper.version, [repr(x) for x in pages if x.date in paper.unapproved]])


class Waiting(NamedTuple):
    slug: str
    name: str
    dates: list[date]
    """Assigned, and not approved."""
    nearly_due: list[date]
    """Assigned or not: those that should be with the client by now, or are only days away."""

    def as_problem(self) -> Problem:
        words = "{slug} has {issues} nearly due and not approved, from {first} on"
        values = {"slug": self.slug, "issues": counted(len(self.nearly_due), "issue")}
        return Problem(
            "unapproved", words, values | {"first": self.nearly_due[0]}, ("approval", self.slug)
        )


def waiting_papers(connection: Connection, now: datetime) -> Iterator[Waiting]:
    """Those that have issues which wait for approval, or are nearly due."""
    rows = (
        x for x in all_publications(connection) if x.settings.get("approval") and not x.put_away
    )
    for leader in sorted({row.settings["follows"] or row.slug for row in rows}):
        calendar = read_calendar(connection, leader, whole=True)
        for paper in filter(calendar.needs_approval, calendar.papers):
            # A follower's files may be due before its leader's, and wait for them.
            waiting = calendar.papers if paper is calendar.leader else [paper]
            ahead = max(x.publication.days_ahead - (x.delay - paper.delay).days for x in waiting)
            last = paper.publication.today(now) + max(ahead, _LEAST_NOTICE_DAYS) * DAY
            dates = sorted(paper.unapproved)
            nearly_due = [day for day in dates if day <= last]
            nearly_due += calendar.upcoming(paper, last) if paper.publication.approval else ()
            if (dates or nearly_due) and not paper.put_away:
                yield Waiting(paper.slug, paper.publication.name, dates, nearly_due)


def begin_approving(connection: Connection, calendar: Calendar, paper: Paper, today: date) -> None:
    """What is out counts as approved, and what is to come does not."""
    for each in _with_followers(calendar, paper):
        set_approved(connection, each.id, [day for day in each.issues if day <= today], True)
        set_approved(connection, each.id, [day for day in each.issues if day > today], False)


def _with_followers(calendar: Calendar, paper: Paper) -> list[Paper]:
    """The paper, and those that go by its approval alone."""
    led = calendar.on_the_day[1:] if paper is calendar.leader else ()
    return [paper, *(each for each in led if not each.publication.approval)]
