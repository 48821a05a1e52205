"""Three papers, and an editor who gives them new work as soon as the last is delivered.

Each edit is made in both services. Each leader has a level to itself, of stock that is filled
beforehand, so the order of the edits alone decides which puzzle an issue gets.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta

from sqlalchemy import Connection

import gridpress
from app.actions.call import Call, Caller
from app.actions.delivery import Total, report
from app.actions.issues import skip, swap
from benchmarks.soak.client import WAYS
from benchmarks.soak.service import Service
from models.database import snapshot
from models.settings import Settings
from models.stock.puzzles import store_puzzles
from publishing.delivery.status import served_papers
from publishing.papers import add_publication, update_publication
from publishing.settings.file import PublicationFile
from publishing.settings.publication import Publication

LEVELS = {"gazette": "easy", "herald": "medium"}
FOLLOWS = {"echo": "gazette"}
TITLES = (*LEVELS, *FOLLOWS)
DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
FEWEST_ISSUES, MOST_ISSUES = 3, 8
"""A new `end` has all of a paper's files drawn again, so long papers make way for new ones."""


@dataclass
class Editor:
    services: Sequence[Service]
    rng: random.Random
    # All issues are in the future and due at once, so it does not matter when midnight comes.
    start: date = field(default_factory=lambda: date.today() + timedelta(3))
    volume: int = 0
    issues: int = 0
    skipped: set[tuple[str, date]] = field(default_factory=set)

    def fill_stock(self, count: int) -> None:
        puzzles = [p for level in LEVELS.values() for p in gridpress.generate(level, count, seed=1)]
        for _, connection in self._transactions():
            store_puzzles(connection, puzzles)

    def edit(self) -> None:
        if self.issues and self.rng.random() < 0.6:
            for title in LEVELS:
                self._swap_or_skip(f"{title}{self.volume}")
        elif 0 < self.issues < MOST_ISSUES:
            self._add_an_issue()
        else:
            self._add_papers()

    def _add_papers(self) -> None:
        self.volume, self.issues = self.volume + 1, FEWEST_ISSUES
        for service, connection in self._transactions():
            for title in TITLES:
                add_publication(connection, self._file(service, title))

    def _add_an_issue(self) -> None:
        self.issues += 1
        for service, connection in self._transactions():
            for title in TITLES:
                update_publication(connection, self._file(service, title), datetime.now(UTC))

    def _swap_or_skip(self, slug: str) -> None:
        day = self.start + timedelta(self.issues - self.rng.randint(1, FEWEST_ISSUES))
        undo = (slug, day) in self.skipped
        if skips := undo or self.rng.random() < 0.3:
            self.skipped ^= {(slug, day)}
        for service in self.services:
            call = _call(service)
            if skips:
                skip(call, slug, day, followers=True, undo=undo)
            else:
                swap(call, slug, day)

    def _file(self, service: Service, title: str) -> PublicationFile:
        slug = f"{title}{self.volume}"
        # Each paper has two ways, and the next volume has the next two.
        ways = WAYS[(TITLES.index(title) + self.volume) % len(TITLES) :: len(TITLES)]
        keys = {"slug": slug, "name": slug, "formats": ["pdf", "json"], "days_ahead": 30}
        keys |= {"start": self.start, "end": self.start + timedelta(self.issues - 1)}
        keys |= {"deliver_to": [service.client.entry(slug, way) for way in ways]}
        if title in FOLLOWS:
            keys["follows"] = f"{FOLLOWS[title]}{self.volume}"
        else:
            keys["week"] = dict.fromkeys(DAYS, LEVELS[title])
        return PublicationFile(Publication.read(keys))

    def _transactions(self) -> Iterator[tuple[Service, Connection]]:
        for service in self.services:
            with service.engine.begin() as connection:
                yield service, connection


def is_delivered(service: Service) -> bool:
    """Whether, by the service's own word, all is assigned and every destination is up to date."""
    with snapshot(service.engine) as connection:
        papers = served_papers(connection, datetime.now(UTC))
    return all(
        paper.row.assigned_for == paper.state
        and [(each.tried_for, each.problem) for each in paper.destinations.values()]
        == [(paper.state, None)] * len(paper.addresses)
        # One that is being tried is due until the try has ended.
        and not any(x.retry_at and x.retry_at <= paper.now for x in paper.destinations.values())
        for paper in papers
    )


def differing_files(calm: Service, stormy: Service) -> set[str]:
    return {name for name, _ in calm.client.files().items() ^ stormy.client.files().items()}


def invoice(service: Service) -> list[Total]:
    """Month by month, with each destination under the name that it has in both services.

    How often a file went again is not invoiced, and a late sender adds to it.
    """
    months = service.rows("SELECT DISTINCT to_char(date, 'YYYY-MM') FROM deliveries ORDER BY 1")
    totals = (each for (month,) in months for each in report(_call(service), month).totals)
    return [replace(x, destination=x.destination.rpartition("-")[2], sent_again=0) for x in totals]


def _call(service: Service) -> Call:
    return Call(Caller(), service.engine, Settings(), lambda _: None)
