"""How a paper or a book will look, before it is stored. Its puzzles are practice ones."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import islice

from sqlalchemy import Connection, Engine

from app.actions.playing import Practice
from gridpress.errors import RequestError, within
from gridpress.puzzle.record import Puzzle
from publishing.calendar.files import pages_of
from publishing.calendar.issues import DAY, Calendar, Edition, Paper
from publishing.calendar.store import read_calendar
from publishing.drawing.formats import write_svg
from publishing.drawing.page import INCH, MM
from publishing.pages.artwork import Artwork, type_of
from publishing.pages.legibility import check_legibility
from publishing.settings.file import PublicationFile
from publishing.settings.publication import Publication
from publishing.settings.schedule import names_of

SAMPLES = 3
"""Of each kind."""
_MOST_DAYS_OFFERED = 40


@dataclass(frozen=True, slots=True)
class Preview:
    pictures: dict[str, bytes]
    """SVG or PNG, by what each shows."""
    summary: str
    choices: dict[str, str]
    """What else can be shown, in words."""
    chosen: str


def preview_paper(
    engine: Engine, connection: Connection, file: PublicationFile, now: datetime, wanted: str
) -> Preview:
    """`wanted` is a date, or a day as the schedule names it. By default the next issue but one."""
    publication = file.publication
    calendar = Calendar([paper := Paper(0, publication)])
    if publication.follows:
        with within("follows"):
            leader = read_calendar(connection, publication.follows).leader
        calendar.papers.insert(0, Paper(0, leader.publication))
    typeface, logo = type_of(file.files)
    check_legibility(publication, typeface, logo, calendar)
    coming = _coming_issues(calendar, paper, now)
    named = (day for day in (*coming[1:], *coming) if wanted in (str(day), *names_of(day)))
    day = next(named, coming[:2][-1])
    calendar.assign(paper, day)
    puzzles: dict[int, Puzzle] = {}
    for each in paper.issues[-2:]:
        editions = []
        for slot in calendar.slots_on(each - paper.delay):
            number = len(puzzles) + 1
            puzzles[number] = sample_puzzle(engine, slot.kind, number)
            editions.append(Edition(slot, number))
        calendar.days[each - paper.delay] = tuple(editions)
    artwork = Artwork(publication, typeface, logo, puzzles)
    pages = {page.stem: artwork.drawing(page) for page in pages_of(calendar, paper, day, day)}
    first = next(iter(pages.values()))
    sizes = (f"{first.width / unit:.3g} × {first.height / unit:.3g}" for unit in (INCH, MM))  # noqa: RUF001
    unlike = {calendar.slots_on(each - paper.delay): each for each in reversed(coming)}.values()
    offered = sorted({*coming[:8], *islice(reversed(unlike), _MOST_DAYS_OFFERED), day})
    return Preview(
        {stem: write_svg(page, stem) for stem, page in pages.items()},
        "{} in, or {} mm.".format(*sizes),
        {str(each): f"{each:%a} {each.day} {each:%b %Y}" for each in offered},
        str(day),
    )


def _coming_issues(calendar: Calendar, paper: Paper, now: datetime) -> list[date]:
    """For a year, and on special dates. If the paper has ended, its last."""
    publication: Publication = paper.publication
    today = min(max(publication.today(now), publication.start), publication.end or date.max)
    special = [day for day in calendar.leader.publication.dates if day < today + 5 * 366 * DAY]
    issues = list(calendar.upcoming(paper, max([today + 366 * DAY, *special])))
    if not issues:
        raise RequestError("the paper has no issue within a year of this date", at="start")
    return [day for day in issues if day >= today] or issues[-1:]


def sample_puzzle(engine: Engine, kind: str, number: int) -> Puzzle:
    return replace(Practice.parse(kind, None), code=f"{number % SAMPLES:016x}").puzzle(engine)
