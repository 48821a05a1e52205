"""What readers may see of a paper. Every rule on that is here, and nothing is assigned.

- Nothing of a paper that is not public.
- An issue from its date on, in the paper's time zone.
- Its solutions from the date of the next issue, or once the paper has ended.
- Nothing while the database is on hold, and no solution to an issue that a restore left in doubt.
- No check or hint until then, if it has prize cells, or is any paper's prize puzzle on that day.
- No solution, check or hint while a paper that prints it on another day has a prize open on it.
- Nothing of an issue that waits for approval.
- In a follower, none of this before its leader shows it, unless that has lifted its embargo.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date, datetime
from typing import cast

from sqlalchemy import Engine

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from models.database import snapshot
from models.hold import refuse_on_hold
from models.publishing.changes import withdrawn_dates
from models.publishing.publications import leader_and_followers, public_versions
from models.refusals import NotFoundError
from models.stock.puzzles import StoredPuzzle
from publishing.calendar.files import Page, puzzles_of
from publishing.calendar.issues import Calendar, Paper, describe_days
from publishing.calendar.plays import pace_of
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import Typeface
from publishing.pages.artwork import Artwork, artwork_for
from publishing.settings.publication import Publication
from publishing.settings.values import parse_date

_RECENT_ISSUES = 7


class NotPublishedError(NotFoundError):
    """Worded alike for what is private, still to come or unknown, so that it gives nothing away."""

    def __init__(self) -> None:
        super().__init__("no puzzle is published at this address")


@dataclass(frozen=True, slots=True)
class IssuePuzzle:
    slot: int
    number: int
    level: str
    """As it was assigned."""
    byline: str
    graded: StoredPuzzle
    clues: Grid
    solution: Grid


@dataclass(frozen=True, slots=True)
class Listed:
    """What a list can say of an issue's puzzle without reading it."""

    date: date
    slot: int
    number: int
    id: int | None
    kind: str
    level: str


@dataclass(frozen=True, slots=True, eq=False)
class Issue:
    publication: Publication
    """With the aids switched off that this issue must not have yet."""
    publication_id: int
    typeface: Typeface
    pace: float | None
    """What our estimates of minutes are multiplied by, for its readers."""
    previous_date: date | None
    next_date: date | None
    """None until that issue is out."""
    date: date
    number: int
    answered: bool
    """Whether the solutions may be shown."""
    puzzles: tuple[IssuePuzzle, ...]
    recent: list[Listed]
    """Those of the few issues before it, in which a reader may have left a game."""


@dataclass(frozen=True, slots=True, eq=False)
class PublicPaper:
    calendar: Calendar
    paper: Paper
    prizes: list[Publication]
    """The papers with a prize that print its puzzles on the same days, itself among them."""
    on_other_days: list[Paper]
    """The papers that print them earlier or later, by a delay."""

    @property
    def publication(self) -> Publication:
        return self.paper.publication

    def todays(self, now: datetime) -> list[date]:
        """What readers may see changes only when one of these does."""
        papers = self.paper, self.calendar.leader, *self.on_other_days
        in_each_zone = {each.publication.timezone: each.publication for each in papers}
        return [each.today(now) for each in in_each_zone.values()]

    def dates_out(self, now: datetime) -> list[date]:
        """The issues that readers may see, in rising order."""
        return [day for day in self._due(now) if self._is_approved(day)]

    def _is_approved(self, day: date) -> bool:
        return not self.calendar.awaits_approval(self.paper, day)

    def _due(self, now: datetime) -> list[date]:
        leader, issues, delay = (
            self.calendar.leader.publication,
            self.paper.issues,
            self.paper.delay,
        )
        today, leaders_today = self.publication.today(now), leader.today(now)
        if not leader.embargo:
            return issues[: bisect_right(issues, today)]
        # The puzzles after a leader's end are not its own any more.
        end = leader.end + delay if leader.end else date.max
        first = 0 if leader.public else bisect_right(issues, end)
        last = min(today, leaders_today + delay) if leaders_today + delay < end else today
        return issues[first : bisect_right(issues, last)]

    def date_out(self, day: date | None, now: datetime) -> date:
        """With no day, the latest: a paper that rests on Sunday still shows Saturday's."""
        due = self._due(now)
        if day:
            due = due[bisect_left(due, day) : bisect_right(due, day)]
        if (found := next(filter(self._is_approved, reversed(due)), None)) is None:
            raise NotPublishedError
        return found

    def issue(self, engine: Engine, day: date, now: datetime) -> Issue:
        out = self.dates_out(now)
        place = out.index(self.date_out(day, now))
        later, leader = out[place + 1 :], self.calendar.leader
        deciding, source = [(self.paper, day)], day - self.paper.delay
        if leader.publication.embargo and leader.place_of(source) is not None:
            deciding.append((leader, source))
        answered = all(self._has_answered(paper, its_day, now) for paper, its_day in deciding)
        publication, pages = self.publication, puzzles_of(self.calendar, self.paper, day, day)
        has_prize = any(each.wanted.prize for page in pages for each in page.editions)
        running = (x for x in self.prizes if x.start <= day <= (x.end or day) and x.takes(day))
        others = (each for each in self.on_other_days if has_prize or each.publication.player.prize)
        is_open_elsewhere = any(self._has_prize_open(each, day, now) for each in others)
        answered = answered and not is_open_elsewhere
        if not answered and (has_prize or any(running) or is_open_elsewhere):
            unaided = publication.player.model_copy(update={"check": False, "hints": False})
            publication = publication.model_copy(update={"player": unaided})
        with snapshot(engine) as connection:
            artwork = artwork_for(connection, self.paper, pages)
            pace = pace_of(connection, self.paper.id, day)
        return Issue(
            publication=publication,
            publication_id=self.paper.id,
            typeface=artwork.typeface,
            pace=pace,
            date=day,
            number=self.calendar.number_of(self.paper, day),
            previous_date=out[place - 1] if place else None,
            next_date=later[0] if later else None,
            answered=answered,
            puzzles=_puzzles(artwork, pages),
            recent=listed(self.calendar, self.paper, out[:place][-_RECENT_ISSUES:]),
        )

    def _has_prize_open(self, other: Paper, day: date, now: datetime) -> bool:
        """From the other's issue to its answer, and before that if it comes no later than ours."""
        calendar, today = self.calendar, other.publication.today(now)
        its_day = day - self.paper.delay + other.delay
        if not calendar.runs(other, its_day) or calendar.answered_on(other, its_day) <= today:
            return False
        return its_day <= max(today, calendar.answered_on(self.paper, day))

    def _has_answered(self, paper: Paper, day: date, now: datetime) -> bool:
        """Whether its next issue is out, or this was its last and its end is past."""
        today, issues = paper.publication.today(now), paper.issues
        if day in paper.doubted:
            return False
        if day < issues[-1]:
            following = issues[bisect_right(issues, day)]
            return following <= today and not self.calendar.awaits_approval(paper, following)
        return today > max(day, paper.publication.end or date.max) and self.calendar.is_over(paper)


def _puzzles(artwork: Artwork, pages: list[Page]) -> tuple[IssuePuzzle, ...]:
    return tuple(
        IssuePuzzle(
            page.slot,
            page.number,
            page.edition.wanted.level,
            artwork.byline(page.edition),
            cast("StoredPuzzle", artwork.puzzle(page.edition)),
            *artwork.grids(page.edition, page.stem),
        )
        for page in pages
        if page.edition
    )


def listed(calendar: Calendar, paper: Paper, days: list[date]) -> list[Listed]:
    """The puzzles of some of a paper's issues."""
    return [
        Listed(day.date, slot, number, each.puzzle_id, each.wanted.kind, each.wanted.level)
        for day in (describe_days(calendar, paper, days) if days else ())
        for slot, (number, each) in enumerate(
            zip(day.numbers, calendar.editions_of(paper, day.date), strict=True), 1
        )
    ]


def day_in_address(text: str) -> date | None:
    """None for `today`. Whatever is wrong with a reader's address, nothing is published there."""
    try:
        return None if text == "today" else parse_date(text)
    except RequestError:
        raise NotPublishedError from None


def versions(engine: Engine) -> dict[str, str]:
    """By the slug of each public paper, a text that changes whenever the paper does."""
    with snapshot(engine) as connection:
        return public_versions(connection)


def public_paper(engine: Engine, slug: str) -> PublicPaper:
    with snapshot(engine) as connection:
        if slug not in public_versions(connection):
            raise NotPublishedError
        refuse_on_hold(connection)
        calendar = read_calendar(connection, slug)
        rows = leader_and_followers(connection, slug, whole=True)
        family = {row.id: Publication.model_validate(row.settings) for row in rows}
        paper, leader = calendar.paper(slug), calendar.leader
        delay = paper.publication.delay
        # A follower's dates follow from the leader's and from its own skips, so no issue is read.
        on_other_days = [
            Paper(key, each, [], frozenset(withdrawn_dates(connection, key)))
            if key != leader.id
            else leader
            for key, each in family.items()
            if each.delay != delay
        ]
    prizes = [each for each in family.values() if each.player.prize and each.delay == delay]
    return PublicPaper(calendar, paper, prizes, on_other_days)
