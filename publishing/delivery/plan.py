"""What a paper's files should hold at one moment, and which of a destination's differ from that."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection

from models.publishing.changes import changes_of
from models.publishing.deliveries import Delivery, StoredDestination, forgotten_through
from models.publishing.editions import fingerprints_of
from publishing.calendar.files import Page, PageKey, Role, page_at, pages_of, possible_pages
from publishing.calendar.issues import DAY, Edition
from publishing.calendar.store import read_calendar
from publishing.settings.addresses import Address
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication

_Facts = tuple[int, list[str], list[str], str]
"""What is on a page: a `Delivery`'s fields from `number` to `lettering`."""


class File(NamedTuple):
    page: Page
    extension: str

    @property
    def name(self) -> str:
        return f"{self.page.stem}.{self.extension}"

    @property
    def date(self) -> date:
        return self.page.date


def horizon(publication: Publication, now: datetime) -> date:
    """The last date that is due."""
    return publication.today(now) + publication.days_ahead * DAY


class Plan:
    def __init__(self, connection: Connection, slug: str, to: Address | None = None) -> None:
        """The connection should be a `snapshot`."""
        self.calendar = read_calendar(connection, slug)
        self.paper = self.calendar.paper(slug)
        if to and to.is_webhook:
            # It knows an issue by its date, so no name may pass from one issue to another.
            self.paper.publication = self.paper.publication.model_copy(update={"file_name": None})
        self.changes = changes_of(connection, self.calendar.leader.id)
        self.latest_change = self.changes[-1].made_at if self.changes else None
        self.fingerprints = fingerprints_of(connection, self.calendar.leader.id, self.paper.id)
        self.forgotten_through = forgotten_through(connection, self.paper.id)
        self._pages = {page.place: page for page in possible_pages(self.calendar, self.paper)}
        # Every file that a destination holds is asked about, and more than once.
        self._current: dict[PageKey, _Facts] = {}

    def facts(self, page: Page) -> _Facts:
        puzzles, answers = page.editions, [answer.source for answer in page.answers]
        printed, answered = (list(map(self._fingerprint, each)) for each in (puzzles, answers))
        lettering = _lettering([*puzzles, *answers])
        if self.paper.publication.by_kind:  # One series can be renumbered without the others.
            numbers = [each.number for each in page.parts] + [x.number for x in page.answers]
            lettering = _digest([lettering, numbers])
        return page.number, printed, answered, lettering

    def withholds(self, day: date) -> bool:
        """No file leaves of an issue that waits for approval, or that another supplier made."""
        return day in self.paper.past or self.calendar.awaits_approval(self.paper, day)

    def delivery(self, file: File, sha256: str, design: str) -> Delivery:
        """The file as the ledger will have it, but for its revision."""
        page = file.page
        where = file.name, 0, False, sha256, page.date, page.slot, page.role.value
        extra = self.is_extra(page.role, file.extension)
        return Delivery._make((*where, *self.facts(page), design, None, None, extra))

    def overwrites(self, destination: StoredDestination | None, now: datetime) -> bool:
        """Whether the database is taken to be right, whatever the destination holds.

        What was sent before a restore is in the way until it is replaced, which may take several
        passes, as the stock is new.
        """
        is_told = destination is not None and destination.overwrite
        return is_told or now.date() - DAY <= self.forgotten_through

    def is_outdated(self, held: Delivery) -> bool:
        """Whether its puzzle, answers or number have changed, or its issue has gone."""
        # Where the calendar is in doubt, the client's file may well be the right one.
        if held.withdrawn or held.date in self.paper.doubted:
            return False
        facts = held.number, held.fingerprints, held.answer_fingerprints, held.lettering
        if (place := _place(held)) not in self._current and (page := self._page(place)):
            self._current[place] = self.facts(page)
        if self._current.get(place) == facts:
            return False
        # It may date from before `height` came or went, and still be right.
        whole = not self.paper.publication.height
        others = possible_pages(self.calendar, self.paper, held.date, held.date, whole=whole)
        return not any(s.place == place and self.facts(s) == facts for s in others)

    def is_extra(self, role: str, extension: str) -> bool:
        """Whether the paper's settings ask for no such files, though `daily` can write them."""
        publication = self.paper.publication
        unwanted = role == Role.GRID or (role == Role.ANSWER and not publication.answer_file)
        return unwanted or extension not in publication.formats

    def due(self, held: Collection[Delivery], began: date, now: datetime) -> Iterator[File]:
        """Today to the horizon, any later issue that is held, and those missed since `began`."""
        publication = self.paper.publication
        today = publication.today(now)
        places = {place for each in held if not each.withdrawn for place in _places(each)}
        dates = {each.date for each in held if not (each.withdrawn or each.extra)}
        last = horizon(publication, now)
        for page in self._pages.values():
            # Separate answers that are switched on today are not wanted for years gone by.
            role = Role.PUZZLE if page.role is Role.ANSWER else page.role
            missed = began <= page.date < today and (page.date, page.slot, role) not in places
            missed &= page.date not in self.paper.doubted
            is_due = today <= page.date <= last or (page.date > last and page.date in dates)
            if (missed or is_due) and not self.withholds(page.date):
                formats = (x for x in publication.formats if not self.is_extra(page.role, x))
                yield from (File(page, extension) for extension in formats)

    def maybe_sent(self, today: date) -> Iterator[Delivery]:
        """The files of coming dates that are skipped, as if they had been brought back and sent."""
        for day in (day for day in self.paper.withdrawn if today <= day <= self.forgotten_through):
            other = self.calendar.copy()
            other.unskip(paper := other.paper(self.paper.slug), day)
            other.assign(paper, day)
            for page in pages_of(other, paper, day, day):
                for file in (File(page, each) for each in paper.publication.formats):
                    where = day, page.slot, page.role.value, page.number
                    yield Delivery(file.name, 0, False, "", *where, [], [], "", "")

    def changes_to(
        self, held: Collection[Delivery], files: Iterable[File], only_these_from: date = date.max
    ) -> tuple[list[File], list[Delivery]]:
        """The files to send and those to withdraw, so that `files` are there and nothing is wrong.

        From the given date on, whatever else is held goes too, unless it was asked for by hand.
        """
        kept = [each for each in held if each.extra or each.date < only_these_from]
        stale = (each for each in kept if not each.sent_at or self.is_outdated(each))
        needed = (*files, *self._in_place_of(stale))
        wanted = {file.name: file for file in needed if not self.withholds(file.date)}
        renamed = {(file.page.place, file.extension) for file in wanted.values()}

        def is_gone(each: Delivery) -> bool:
            if self.withholds(each.date):  # A wrong file goes at once, and a right one stays.
                return each.withdrawn or self.is_outdated(each)
            page = self._page(_place(each))
            dropped = each.withdrawn or (each.date >= only_these_from and not each.extra)
            if each.date in self.paper.doubted and not dropped:
                return False
            return dropped or not page or (page.place, each.extension) in renamed

        there = (each for each in held if not (each.withdrawn and each.sent_at))
        return [*wanted.values()], [e for e in there if e.file not in wanted and is_gone(e)]

    def _in_place_of(self, stale: Iterable[Delivery]) -> Iterator[File]:
        for each in stale:
            if each.withdrawn and self.is_extra(each.role, each.extension):
                continue
            places = _places(each)
            if self.paper.publication.answer_file and each.role == Role.PUZZLE:
                # A page that had no answer before may have one now.
                places += [(day, slot, Role.ANSWER) for day, slot, _ in places]
            pages = filter(None, map(self._page, places))
            files = (File(page, each.extension) for page in pages)
            # A withdrawal that is left unfinished may be overtaken by its issue coming back.
            yield from (file for file in files if file.name == each.file or not each.withdrawn)

    def _page(self, place: PageKey) -> Page | None:
        return self._pages.get(place) or page_at(self.calendar, self.paper, place)

    def _fingerprint(self, source: Edition | Previous) -> str:
        if isinstance(source, Previous):
            return source.graded().fingerprint
        assert source.puzzle_id is not None, "only saved editions are written"
        return self.fingerprints[source.puzzle_id]


def _place(delivery: Delivery) -> PageKey:
    return delivery.date, delivery.slot, delivery.role


def _places(delivery: Delivery) -> list[PageKey]:
    """With those of the further slots, if it holds a whole issue."""
    held = delivery.fingerprints or delivery.answer_fingerprints
    return [(delivery.date, delivery.slot + n, delivery.role) for n in range(len(held))]


def _lettering(sources: Iterable[Edition | Previous]) -> str:
    """Stands for what a fingerprint ignores: an answer in other symbols is a wrong answer.

    Ledgers and manifests hold it, so like a fingerprint it must never change.
    """
    written = [_as_written(s) if isinstance(s, Previous) else s.wanted.lettering for s in sources]
    return _digest(written) if any(written) else _in_digits(len(written))


def _as_written(puzzle: Previous) -> dict[str, object]:
    grid = {key: getattr(puzzle, key) for key in ("puzzle", "kind", "regions", "symbols")}
    rules = {"cages": puzzle.cages, "marks": puzzle.marks}
    return grid | {key: value for key, value in rules.items() if value is not None}


@cache
def _in_digits(count: int) -> str:
    return _digest([None] * count)


def _digest(written: object) -> str:
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]
