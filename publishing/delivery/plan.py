"""What a paper's files should hold at one moment, and which of a destination's differ from that."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection

from models.publishing.deliveries import Delivery
from models.publishing.editions import changes_of, fingerprints_of
from publishing.calendar.files import Page, Place, Role, page_at, possible_pages
from publishing.calendar.issues import DAY, Edition
from publishing.calendar.store import read_calendar
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication


class File(NamedTuple):
    page: Page
    extension: str

    @property
    def name(self) -> str:
        return f"{self.page.stem}.{self.extension}"


class Facts(NamedTuple):
    """The fields of a `Delivery` that say what is on the page."""

    number: int
    fingerprints: list[str]
    answer_fingerprints: list[str]
    lettering: str


def horizon(publication: Publication, now: datetime) -> date:
    """The last date that is due."""
    return publication.today(now) + publication.days_ahead * DAY


class Plan:
    def __init__(self, connection: Connection, slug: str) -> None:
        """The connection should be a `snapshot`."""
        self.calendar = read_calendar(connection, slug)
        self.paper = self.calendar.paper(slug)
        self.changes = changes_of(connection, self.calendar.leader.id)
        self.fingerprints = fingerprints_of(connection, self.calendar.leader.id)
        self._pages = {page.place: page for page in possible_pages(self.calendar, self.paper)}
        # A visit asks about every file that a destination holds, for the witness and to mend it.
        self._current: dict[Place, Facts] = {}

    def facts(self, page: Page) -> Facts:
        puzzles = page.editions
        answers = [answer.source for answer in page.answers]
        return Facts(
            page.number,
            list(map(self._fingerprint, puzzles)),
            list(map(self._fingerprint, answers)),
            _lettering([*puzzles, *answers]),
        )

    def is_outdated(self, held: Delivery) -> bool:
        """Whether its puzzle, answers or number have changed, or its issue has gone."""
        if held.withdrawn:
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

    def due(self, held: Collection[Delivery], began: date, now: datetime) -> Iterator[File]:
        """All from today to the horizon, and the issues that were missed since deliveries began."""
        publication = self.paper.publication
        today = publication.today(now)
        places = {place for each in held if not each.withdrawn for place in _places(each)}
        first, last = min(began, today), horizon(publication, now)
        for page in self._pages.values():
            unwanted = page.role is Role.ANSWER and not publication.answer_file
            if unwanted or not first <= page.date <= last:
                continue
            # Separate answers that are switched on today are not wanted for years gone by.
            role = Role.PUZZLE if page.role is Role.ANSWER else page.role
            if page.date >= today or (page.date, page.slot, role) not in places:
                yield from (File(page, extension) for extension in publication.formats)

    def in_place_of(self, stale: Iterable[Delivery]) -> Iterator[File]:
        for each in stale:
            places = _places(each)
            if self.paper.publication.answer_file and each.role == Role.PUZZLE:
                # A page that had no answer before may have one now.
                places += [(day, slot, Role.ANSWER) for day, slot, _ in places]
            pages = filter(None, map(self._page, places))
            yield from (File(page, each.extension) for page in pages)

    def withdrawals(self, held: Iterable[Delivery], files: Collection[File]) -> Iterator[Delivery]:
        """What is no longer printed, or is among these files under another name."""
        names = {file.name for file in files}
        renamed = {(file.page.place, file.extension) for file in files}
        for each in held:
            page = self._page(_place(each))
            gone = not page or (page.place, each.extension) in renamed
            if gone and each.file not in names and not (each.withdrawn and each.sent_at):
                yield each

    def _page(self, place: Place) -> Page | None:
        return self._pages.get(place) or page_at(self.calendar, self.paper, place)

    def _fingerprint(self, source: Edition | Previous) -> str:
        if isinstance(source, Previous):
            return source.graded().fingerprint
        assert source.puzzle_id is not None, "only saved editions are written"
        return self.fingerprints[source.puzzle_id]


def _place(delivery: Delivery) -> Place:
    return delivery.date, delivery.slot, delivery.role


def _places(delivery: Delivery) -> list[Place]:
    """With those of the further slots, if it holds a whole issue."""
    held = delivery.fingerprints or delivery.answer_fingerprints
    return [(delivery.date, delivery.slot + n, delivery.role) for n in range(len(held))]


def _lettering(sources: Iterable[Edition | Previous]) -> str:
    """Stands for what a fingerprint ignores: an answer in other symbols is a wrong answer."""
    written = [s.as_dict() if isinstance(s, Previous) else s.wanted.symbols for s in sources]
    return _digest(written) if any(written) else _in_digits(len(written))


@cache
def _in_digits(count: int) -> str:
    return _digest([None] * count)


def _digest(written: object) -> str:
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]
