"""Bringing one destination in line with a paper's plan.

For each issue the intent is committed, then the files are sent, and then they are confirmed. So
whatever a kill leaves at a destination, the ledger knows that it may be there.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from itertools import groupby
from typing import Literal

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.deliveries import Delivery
from publishing.delivery.destinations import (
    Destination,
    DestinationError,
    Parcel,
    ParcelRefusedError,
)
from publishing.delivery.ledger import Ledger
from publishing.delivery.plan import File, Plan
from publishing.delivery.watch import Watch
from publishing.pages.artwork import Artwork, artwork_for


@dataclass(frozen=True, slots=True)
class Sent:
    file: str
    action: Literal["delivered", "replaced", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Work:
    artwork: Artwork
    files: list[File]
    withdrawals: list[Delivery]


class Reconciler:
    def __init__(
        self, engine: Engine, plan: Plan, ledger: Ledger, destination: Destination, watch: Watch
    ) -> None:
        self.plan = plan
        self.held = {
            name: each._replace(sent_at=None) if name in ledger.destination.in_doubt else each
            for name, each in ledger.latest.items()
        }
        """What the destination has, or may have, by name. A folder knows better than the ledger."""
        self.unfinished = [each for each in self.held.values() if not each.sent_at]
        self.connect = cache(destination.connect)
        self._engine = engine
        self._ledger = ledger
        self._destination = destination
        self._watch = watch
        self._found: dict[str, str | None] = {}

    def work_for(self, files: Iterable[File]) -> Work:
        """These files, and every other that is out of date or was left unfinished."""
        plan, held = self.plan, self.held.values()
        with self._watch.own_work():
            stale = [*filter(plan.is_outdated, held), *self.unfinished]
            wanted = list({file.name: file for file in (*files, *plan.in_place_of(stale))}.values())
            with snapshot(self._engine) as connection:
                artwork = artwork_for(connection, plan.paper, (file.page for file in wanted))
            return Work(artwork, wanted, list(plan.withdrawals(held, wanted)))

    def still_to_do(self, work: Work) -> Work:
        """Less the files that are current. It stops if it would replace somebody else's."""
        files = [file for file in work.files if not self._is_current(work.artwork, file)]
        for file in files:
            if self._is_stranger(file.name):
                drawn = _checksum(self._draw(work.artwork, file))
                if self._there(file.name) != drawn:
                    raise self._in_the_way(file.name)
        for each in work.withdrawals:
            if self._is_stranger(each.file):
                raise self._in_the_way(each.file)
        return replace(work, files=files)

    def carry_out(self, work: Work, on_file: Callable[[], object] = lambda: None) -> Iterator[Sent]:
        """`on_file` is called before each file is drawn."""
        every: list[File | Delivery] = [*work.withdrawals, *work.files]
        for day, steps in groupby(sorted(every, key=_date), _date):
            changes: list[Delivery] = []
            drawn: dict[str, bytes] = {}
            for step in steps:
                if isinstance(step, File):
                    on_file()
                    drawn[step.name] = self._draw(work.artwork, step)
                    changes.append(self._delivery(work.artwork, step, drawn[step.name]))
                else:
                    changes.append(step._replace(withdrawn=True))
            yield from self._mend_issue(day, list(map(self._ledger.revised, changes)), drawn)
        self._ledger.forget_intents()

    def _mend_issue(
        self, day: date, changes: list[Delivery], drawn: dict[str, bytes]
    ) -> Iterator[Sent]:
        there = [c for c in changes if not c.withdrawn and self._there(c.file) == c.sha256]
        self._confirm(there)
        if not (changes := [each for each in changes if each not in there]):
            return
        self.connect()
        self._watch.note_progress()
        # What was tried before goes again as the same parcel, and anything newer follows it.
        tried = [each for each in changes if each.parcel]
        parcel = self._parcel_id(new := [each for each in changes if not each.parcel])
        intents = [*tried, *(each._replace(parcel=parcel) for each in new)]
        self._ledger.record(intents)
        whole = self._destination.takes_whole_issues
        parts: dict[str | None, list[Delivery]] = {}
        for each in intents:
            parts.setdefault(each.parcel if whole else each.file, []).append(each)
        for part in parts.values():
            self._watch.on_their_way = [each.file for each in part]
            try:
                with self._watch.with_patience(self._destination.patience):
                    self._destination.send(self._parcel(day, part, drawn))
            except ParcelRefusedError:
                self._ledger.forget_intents(parcel)
                raise
            sent = list(map(self._sent, part))
            self._confirm(part)
            self._watch.on_their_way = []
            yield from sent
            self._watch.note_progress()

    def _confirm(self, arrived: Sequence[Delivery]) -> None:
        now = datetime.now(UTC)
        confirmed = [each._replace(sent_at=each.sent_at or now) for each in arrived]
        self._ledger.record(confirmed)
        self.held |= {each.file: each for each in confirmed}

    def _there(self, name: str) -> str | None:
        """Its checksum. For what a client may have taken away, the ledger's word stands."""
        held = self.held.get(name)
        if held and held.sent_at and not self._destination.keeps_files:
            return None if held.withdrawn else held.sha256
        if name not in self._found:
            self.connect()
            self._watch.note_progress()
            self._found[name] = self._destination.checksum(name)
        return self._found[name]

    def _is_current(self, artwork: Artwork, file: File) -> bool:
        held = self.held.get(file.name)
        if not held or held.withdrawn or not held.sent_at or self.plan.is_outdated(held):
            return False
        return held.design == artwork.design(file.page) and self._there(file.name) == held.sha256

    def _is_stranger(self, name: str) -> bool:
        held = self.held.get(name)
        if held and not self._destination.keeps_files:
            return False
        return self._there(name) not in (None, held and held.sha256)

    def _in_the_way(self, name: str) -> DestinationError:
        folder = self._destination.keeps_files
        return DestinationError(
            f"{name} is not the file that was written there, so nothing was written. Move it away"
            + (", or write its date again with `overwrite`" if folder else "")
        )

    def _draw(self, artwork: Artwork, file: File) -> bytes:
        with self._watch.own_work():
            return artwork.file(*file)

    def _delivery(self, artwork: Artwork, file: File, data: bytes) -> Delivery:
        page = file.page
        return Delivery(
            file=file.name,
            revision=0,
            withdrawn=False,
            sha256=_checksum(data),
            date=page.date,
            slot=page.slot,
            role=page.role.value,
            design=artwork.design(page),
            **self.plan.facts(page)._asdict(),
        )

    def _parcel_id(self, changes: Iterable[Delivery]) -> str:
        """Made of nothing that a restored backup forgets."""
        contents = sorted((each.file, each.revision, each.sha256) for each in changes)
        address = self._ledger.destination.address
        return _checksum(repr((self.plan.paper.slug, address, contents)).encode())[:32]

    def _parcel(self, day: date, part: list[Delivery], drawn: dict[str, bytes]) -> Parcel:
        files = [each for each in part if not each.withdrawn]
        return Parcel(
            id=part[-1].parcel or "",
            paper=self.plan.paper.publication.name,
            date=day,
            number=part[-1].number,
            files={each.file: drawn[each.file] for each in files},
            replaced=sorted(each.file for each in files if each.revision > 1),
            withdrawn=sorted(each.file for each in part if each.withdrawn),
        )

    def _sent(self, delivery: Delivery) -> Sent:
        if delivery.withdrawn:
            return Sent(delivery.file, "withdrawn")
        return Sent(delivery.file, "replaced" if self._there(delivery.file) else "delivered")


def _date(step: File | Delivery) -> date:
    return step.page.date if isinstance(step, File) else step.date


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
