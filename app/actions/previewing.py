"""How a paper or a book will look, before it is stored. Its puzzles are practice ones."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache
from itertools import accumulate, islice

from sqlalchemy import Connection, Engine

from app.actions.playing import Practice
from gridpress.errors import RequestError
from gridpress.puzzle.record import Puzzle
from models.publishing.books import entries_of
from publishing.book.building import Order
from publishing.book.contents import Mix, Reprint, past_issues, sections_of
from publishing.book.cover import draw_cover
from publishing.book.design import BookPuzzle
from publishing.book.interior import Interior, plan_interior
from publishing.book.kdp import spine_inches
from publishing.book.manuscript import Drafter
from publishing.book.mistakes import blaming
from publishing.book.settings import BookFile
from publishing.calendar.files import pages_of
from publishing.calendar.issues import DAY, Calendar, Edition, Paper
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import own_typeface
from publishing.drawing.formats import write_svg
from publishing.drawing.logo import own_logo
from publishing.drawing.page import INCH, MM
from publishing.drawing.pdf import write_pdf
from publishing.drawing.pictures import pictures_of_pages
from publishing.pages.artwork import Artwork, checked_grids
from publishing.pages.legibility import check_legibility
from publishing.settings.file import PublicationFile
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot, names_of

_SAMPLES = 3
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
        with blaming("follows"):
            leader = read_calendar(connection, publication.follows).leader
        calendar.papers.insert(0, Paper(0, leader.publication))
    typeface, logo = own_typeface(file.font, file.bold_font), own_logo(file.logo)
    check_legibility(publication, typeface, logo, calendar)
    coming = _coming_issues(calendar, paper, now)
    named = (day for day in (*coming[1:], *coming) if wanted in (str(day), *names_of(day)))
    day = next(named, coming[:2][-1])
    calendar.assign(paper, day)
    puzzles: dict[int, Puzzle] = {}
    for each in paper.issues[-2:]:
        editions = []
        for slot in calendar.slots_on(each):
            number = len(puzzles) + 1
            puzzles[number] = _sample(engine, slot.kind, number)
            editions.append(Edition(slot, number))
        calendar.days[each] = tuple(editions)
    artwork = Artwork(publication, typeface, logo, puzzles)
    pages = {page.stem: artwork.drawing(page) for page in pages_of(calendar, paper, day, day)}
    first = next(iter(pages.values()))
    sizes = (f"{first.width / unit:.3g} × {first.height / unit:.3g}" for unit in (INCH, MM))  # noqa: RUF001
    unlike = {calendar.slots_on(each): each for each in reversed(coming)}.values()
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


def preview_book(
    engine: Engine, connection: Connection, order: Order, now: datetime, wanted: str
) -> Preview:
    """Its cover, and one page: by default the first with puzzles. It has no worked examples."""
    source = order.source
    look, files = (
        (source.settings, source.files)
        if isinstance(source, BookFile)
        else (order.look, order.files)
    )
    drafter = Drafter(connection, order.name, look, files, now.year)
    reprint = source.slug if isinstance(source, Reprint) else None
    with blaming():
        manuscript = drafter.with_stand_ins(_sections(connection, order, now), reprint)

        @cache
        def sampled(
            level: str, kind: str, symbols: tuple[str, ...] | None, turn: int
        ) -> BookPuzzle:
            puzzle = _sample(engine, kind, turn)
            return BookPuzzle(level, puzzle.minutes, *checked_grids(puzzle, symbols, "a preview"))

        chapters = [
            replace(
                chapter,
                puzzles=[
                    sampled(x.level, x.clues.kind, x.clues.symbols, n % _SAMPLES)
                    for n, x in enumerate(chapter.puzzles)
                ],
            )
            for chapter in manuscript.chapters
        ]
        manuscript = manuscript._replace(chapters=chapters)
        interior = plan_interior(manuscript)
        pages = interior.page_count
        choices = _pages_to_show(interior)
        chosen = wanted if wanted in choices else str(interior.puzzle_pages[1])
        pdf = write_pdf([draw_cover(manuscript, look.cover, pages), interior.page(int(chosen))], "")
    count, spine = len(interior.puzzle_pages), spine_inches(pages, look.paper)
    puzzles = f"{count:,} puzzle{'s' * (count != 1)}"
    return Preview(
        dict(zip(("the cover", f"page {chosen}"), pictures_of_pages(pdf, (0, 1)), strict=True)),
        f"{puzzles} on about {pages} pages, with a spine of about {spine:.2f} in.",
        choices,
        chosen,
    )


def _pages_to_show(interior: Interior) -> dict[str, str]:
    """Of the puzzles and answers only the first of each sort, as the others are like it."""
    puzzles, answers = interior.puzzle_pages, interior.answer_pages
    last = interior.page_count - interior.note_pages
    pages = dict.fromkeys([*range(1, puzzles[1]), *range(max(answers.values()) + 1, last + 1)], "")
    firsts = accumulate((len(chapter.puzzles) for chapter in interior.chapters), initial=1)
    pages |= {puzzles[n]: f": {x.title}" for x, n in zip(interior.chapters, firsts, strict=False)}
    pages[answers[1]] = ": the answers"
    return {str(number): f"Page {number}{pages[number]}" for number in sorted(pages)}


def _sections(connection: Connection, order: Order, now: datetime) -> list[Mix]:
    if isinstance(order.source, Reprint):
        with blaming("reprint"):
            return sections_of(Counter(past_issues(connection, order.source, now)[1].values()))
    held = (Slot.model_validate(each.wanted) for each in entries_of(connection, order.name))
    return sections_of(order.source or Counter(held))


def _sample(engine: Engine, kind: str, number: int) -> Puzzle:
    return replace(Practice.parse(kind, None), code=f"{number % _SAMPLES:016x}").puzzle(engine)
