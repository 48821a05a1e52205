"""Bringing one destination in line with a paper's plan.

For each issue the intent is committed, then the files are sent, and then they are confirmed. So
whatever a kill leaves at a destination, the ledger knows that it may be there, and it calls
nothing delivered or withdrawn that the destination has not answered for.
"""

import hashlib
import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from functools import cache
from itertools import groupby
from typing import Literal

from sqlalchemy import Engine

from gridpress.errors import RequestError
from models.database import snapshot
from models.publishing.deliveries import (
    Delivery,
    RefusedFile,
    StoredDestination,
    client_destinations,
    deliveries_to,
    forget_intents,
    forgotten_through,
    move_deliveries,
    send_again,
    update_destination,
    update_refusals,
)
from publishing.calendar.issues import DAY
from publishing.delivery.destinations import (
    CannotDeleteError,
    Destination,
    FileStore,
    NotSentError,
    Parcel,
    RefusedError,
)
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.ledger import Begin, Ledger, Stopwatch, UnexplainedError
from publishing.delivery.manifest import MANIFEST, Survey, survey
from publishing.delivery.plan import File, Plan
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.data_merge import DataMerge
from publishing.settings.addresses import Address, address_of
from publishing.settings.publication import Publication

log = logging.getLogger(__name__)

_FILES_LOOKED_FOR = 10
"""To tell whether a new address leads to a place that has had files before."""


@dataclass(frozen=True, slots=True)
class Sent:
    file: str
    action: Literal["delivered", "replaced", "withdrawn"]


@dataclass(frozen=True, slots=True)
class Work:
    artwork: Artwork
    files: list[File]
    withdrawals: list[Delivery]


class Dispatch:
    """One turn's work for one paper at one destination."""

    plan: Plan
    held: dict[str, Delivery]
    """What the destination has, or may have, by name."""

    def __init__(
        self,
        engine: Engine,
        begin: Begin,
        stored: StoredDestination,
        destination: Destination,
        watch: Stopwatch,
        cause_of: Callable[[Exception], str] = str,
    ) -> None:
        self._engine = engine
        self._begin = begin
        self._stored = stored
        self._destination = destination
        self._watch = watch
        self._cause_of = cause_of
        self._connect = cache(lambda: watch.ask(destination.connect))
        self._found: dict[str, str | None] = {}
        self._refused: set[str] = set()
        """The files that are still wanted, and refused."""

    def send_due(self, publication: Publication, address: Address, now: datetime) -> Iterator[Sent]:
        """Send the assigned issues that are due and missing, and mend those that have changed."""
        today, place = publication.today(now), self._destination
        if self._stored.delivered_at is None:
            # A wrong password should show today, not on the eve of the first issue.
            self._connect()
            self._carry_on(publication, address, today)
        stored = self._stored
        with self.opened(publication.slug, now, overwrite=stored.overwrite):
            held, began = self.held.values(), stored.since or date.max
            if place.keeps_files:
                began = min((each.date for each in held), default=date.max)
            elif self._overwrites:
                for each in self.plan.maybe_sent(today):
                    self.held.setdefault(each.file, each)
            due = self.plan.due(held, began, now)
            # What was seen to by hand is left alone once its date has passed.
            settled = stored.refused.keys() - stored.open_refusals
            work = self.work_for(
                (file for file in due if file.page.date >= today or file.name not in settled),
                [each for each in held if each.date >= today or each.file not in settled],
                only_these_from=today,
            )
            work = replace(work, files=[x for x in work.files if not self._is_current(work, x)])
            if not self._overwrites:
                self._refuse_strangers(work)
            yield from self.carry_out(work)
        left_as = {}
        if isinstance(place, Folder):
            kept = [file.name for file in self.plan.due((), date.max, now)]
            # One that was taken away just now matches no later glance, and so is written again.
            left_as = dict.fromkeys(kept, "gone") | self._watch.ask(place.glance, [MANIFEST, *kept])
        # A refusal ends if its file is no longer wanted, but not by growing old.
        coming = {name for name, x in stored.open_refusals.items() if x["date"] >= str(today)}
        with self._begin() as connection:
            update_destination(connection, stored.id, left_as=left_as)
            update_refusals(connection, stored.id, {}, coming - self._refused)

    def _carry_on(self, publication: Publication, address: Address, today: date) -> None:
        """Take over the ledger of a former address that led to the same place."""
        new, current = self._stored, set(map(str, publication.addresses))
        with self._begin() as connection:
            if deliveries_to(connection, new.id):
                return
            known = client_destinations(connection, publication_id=new.publication_id)
        for old in (each for each in known if each.delivered_at and each.address not in current):
            files = sorted(Ledger(self._begin, old).latest.values(), key=lambda each: each.date)
            latest = [each for each in files if not each.withdrawn][-_FILES_LOOKED_FOR:]
            is_proven = any(self._look(each.file) == each.sha256 for each in latest)
            if is_proven or _leads_to(old.address, address):
                with self._begin() as connection:
                    move_deliveries(connection, old, new.id)
                    if not is_proven and isinstance(self._destination, FileStore):
                        # The client has taken them away, or each login has a folder of its own.
                        send_again(connection, new.id, lambda f: f.date >= today and bool(f.leaves))
                    (self._stored,) = client_destinations(connection, id=new.id)
                return

    @contextmanager
    def opened(self, slug: str, now: datetime, *, overwrite: bool) -> Iterator[None]:
        """Gives `plan` and `held`. A folder's manifest is written at the end, whatever happens."""
        folder, watch = self._destination, self._watch
        self._load_ledger(now.date() - DAY)
        with self._begin() as connection:
            forgotten = forgotten_through(connection, self._stored.publication_id)
        # What was sent before a restore is in the way until it is replaced, which may take several
        # passes, as the stock is new.
        self._overwrites = overwrite = overwrite or now.date() - DAY <= forgotten
        if not isinstance(folder, Folder):
            with watch.own_work(), snapshot(self._engine) as connection:
                self.plan, self.held = Plan(connection, slug), dict(self._ledger.latest)
            yield
            return
        self._connect()
        found = survey(self._engine, slug, folder, self._ledger.history, watch, overwrite=overwrite)
        self.plan, listed = found.plan, self._enter_in_ledger(found, folder)
        self.held = listed | {n: x for n, x in self._ledger.latest.items() if not x.sent_at}
        self._seen = found.manifest.changes.get(slug)
        try:
            yield
            self._seen = self.plan.latest_change
        finally:
            with watch.own_work():
                listed |= {name: each for name, each in self.held.items() if each.sent_at}
                manifest = found.manifest.with_files(slug, listed.values(), self._seen)
                data = manifest != found.manifest and manifest.as_bytes()
            if data:
                watch.ask(folder.put, MANIFEST, data)

    def _load_ledger(self, since: date) -> None:
        """A sender that left a file unconfirmed may only be frozen, and finish it at any time.

        So until its date has passed, such a file is looked at again once it has been corrected.
        """
        stored = self._stored
        with self._watch.own_work():
            self._ledger = ledger = Ledger(self._begin, stored)
        coming = [each for each in ledger.latest.values() if each.date >= since]
        doubts = [
            each
            for each in coming
            if each.file in stored.in_doubt or (each.leaves and each.parcel and not each.sent_at)
        ]
        late = [
            each
            for each in doubts
            if each.sent_at and each.revision > 1
            if self._look(each.file) in self._versions(each.file) - {each.leaves}
        ]
        self._in_doubt = [each.file for each in doubts]
        if doubts or stored.in_doubt:
            with self._begin() as connection:
                update_destination(connection, stored.id, in_doubt=self._in_doubt)
                send_again(connection, stored.id, late.__contains__)
        if late:
            self._ledger = Ledger(self._begin, stored)

    @property
    def must_look_again(self) -> bool:
        corrected = any(self._ledger.latest[name].revision > 1 for name in self._in_doubt)
        return corrected and isinstance(self._destination, FileStore)

    def _enter_in_ledger(self, found: Survey, folder: Folder) -> dict[str, Delivery]:
        """What a folder holds, with what the ledger knows or now learns of each file."""
        rows = {(each.file, each.revision): each for each in self._ledger.history}
        held, unrecorded = {}, []
        for name, each in found.held.items():
            row = rows.get((name, each.revision))
            if row and row.sent_at and row.leaves == each.leaves:
                held[name] = each._replace(parcel=row.parcel, sent_at=row.sent_at, extra=row.extra)
            else:
                extra = row.extra if row else found.plan.is_extra(each.role, each.extension)
                written_at = self._watch.ask(folder.written_at, name)
                unrecorded.append(each._replace(sent_at=written_at, extra=extra))
        with self._watch.own_work():
            self._ledger.record(unrecorded)
        return held | {each.file: each for each in unrecorded}

    def work_for(
        self, files: Iterable[File], held: Collection[Delivery], only_these_from: date = date.max
    ) -> Work:
        """These files, and whatever of `held` is out of date or was left unfinished."""
        with self._watch.own_work(), snapshot(self._engine) as connection:
            wanted, withdrawals = self.plan.changes_to(held, files, only_these_from)
            artwork = artwork_for(connection, self.plan.paper, (file.page for file in wanted))
            return Work(artwork, wanted, withdrawals)

    def _is_current(self, work: Work, file: File) -> bool:
        held = self.held.get(file.name)
        if not held or held.withdrawn or not held.sent_at or self.plan.is_outdated(held):
            return False
        same_look = held.design == work.artwork.design(file.page)
        return same_look and self._there(file.name) == held.sha256

    def _refuse_strangers(self, work: Work) -> None:
        """Stop before anything is sent, if that would replace or remove somebody else's file."""
        files = {file.name: file for file in work.files}
        for name in (*files, *(each.file for each in work.withdrawals)):
            held = self.held.get(name)
            if held and not self._destination.keeps_files:
                continue
            there = self._there(name)
            if there in (None, held and held.sha256) or there in self._versions(name):
                continue
            if name not in files or there != _checksum(self._draw(work.artwork, files[name])):
                raise UnexplainedError(
                    f"{name} is not the file that was written there, so nothing was written"
                )

    def carry_out(self, work: Work, on_file: Callable[[], object] = lambda: None) -> Iterator[Sent]:
        """`on_file` is called before each file is drawn."""
        yield from self._mend_issues(work, on_file)
        folder, plan = self._destination, self.plan
        if isinstance(folder, Folder) and (self._seen != plan.latest_change or work.withdrawals):
            # A data merge's list names levels, numbers and files, which may all have changed.
            listed = self._watch.ask(folder.read, f"{plan.paper.slug}.csv")
            if merge := DataMerge.again(plan.calendar, plan.paper, listed or b""):
                there = {name for name, each in self.held.items() if not each.withdrawn}
                pictures = (File(page, merge.extension) for page in merge.pictures)
                new = [file for file in pictures if file.name not in there]
                yield from self._mend_issues(self.work_for(new, self.held.values()), lambda: None)
                yield from self.write_data_merge(merge)

    def write_data_merge(self, merge: DataMerge) -> Iterator[Sent]:
        """Its list alone. It is about many issues, and so has no place in the ledger."""
        folder = self._destination
        assert isinstance(folder, Folder)
        with self._watch.own_work(), snapshot(self._engine) as connection:
            data = merge.as_bytes(artwork_for(connection, self.plan.paper, merge.pictures))
        if (there := self._watch.ask(folder.read, merge.name)) != data:
            self._watch.ask(folder.put, merge.name, data)
            yield Sent(merge.name, "delivered" if there is None else "replaced")

    def _mend_issues(self, work: Work, on_file: Callable[[], object]) -> Iterator[Sent]:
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

    def _mend_issue(
        self, day: date, changes: list[Delivery], drawn: dict[str, bytes]
    ) -> Iterator[Sent]:
        there = [c for c in changes if not c.withdrawn and self._there(c.file) == c.sha256]
        self._confirm(there)
        if not (changes := [c for c in changes if c not in there and not self._is_refused(c)]):
            return
        self._connect()
        place, watch, before = self._destination, self._watch, dict(self._ledger.latest)
        # What was tried before goes again as the same parcel, and anything newer follows it.
        tried = [each for each in changes if each.parcel]
        parcel = self._parcel_id(new := [each for each in changes if not each.parcel])
        intents = [*tried, *(each._replace(parcel=parcel) for each in new)]
        self._ledger.record(intents)
        untried = {e.file for e in new if e.revision > getattr(before.get(e.file), "revision", 0)}
        parts: dict[str | None, list[Delivery]] = {}
        for each in intents:
            parts.setdefault(each.parcel if place.takes_whole_issues else each.file, []).append(
                each
            )
        for part in parts.values():
            watch.on_their_way = part
            try:
                watch.ask(place.send, self._parcel(day, part, drawn), patience=place.patience)
            except CannotDeleteError as error:
                # The intent stays: if the issue comes back, the client may have removed the file.
                self._note_refusal(part, error)
            except RefusedError as error:
                self._forget([each for each in part if each.file in untried])
                self._note_refusal(part, error)
            except NotSentError:
                self._forget([each for each in intents if each.file in untried])
                raise
            else:
                sent = list(map(self._sent, part))
                self._confirm(part)
                yield from sent
            watch.on_their_way = ()

    def _is_refused(self, change: Delivery) -> bool:
        refusal = self._stored.refused.get(change.file)
        if refusal and refusal["version"] == _version(change):
            self._refused.add(change.file)
        return change.file in self._refused

    def _forget(self, intents: list[Delivery]) -> None:
        with self._begin() as connection:
            forget_intents(connection, self._stored.id, intents)

    def _confirm(self, arrived: Sequence[Delivery]) -> None:
        now = datetime.now(UTC)
        confirmed = [each._replace(sent_at=each.sent_at or now) for each in arrived]
        if over := self._stored.refused.keys() & (each.file for each in arrived):
            with self._begin() as connection:
                update_refusals(connection, self._stored.id, {}, over)
        self._ledger.record(confirmed)
        self.held |= {each.file: each for each in confirmed}

    def _note_refusal(self, part: list[Delivery], error: Exception) -> None:
        refusals = {}
        for each in part:
            what, held = "was refused", self.held.get(each.file)
            if each.withdrawn:
                what = "could not be withdrawn, so the client must remove it"
            elif held and self.plan.is_outdated(held):
                what = "could not be replaced, so the client must not print the one that it has"
            problem = f"{each.file} {what}: {self._cause_of(error)}"
            refusals[each.file] = RefusedFile(
                version=_version(each), date=str(each.date), problem=problem, dismissed=False
            )
            about = {"publication": self.plan.paper.slug, "destination": self._stored.address}
            log.error("%s", problem, extra=about)
        self._refused.update(refusals)
        with self._begin() as connection:
            update_refusals(connection, self._stored.id, refusals)

    def _there(self, name: str) -> str | None:
        """Its checksum. For what a client may have taken away, the ledger's word stands."""
        held = self.held.get(name)
        if held and held.sent_at and not self._destination.keeps_files:
            return held.leaves
        return self._look(name)

    def _look(self, name: str) -> str | None:
        if name not in self._found:
            self._connect()
            self._found[name] = self._watch.ask(self._destination.checksum, name)
        return self._found[name]

    def _versions(self, name: str) -> set[str | None]:
        """The checksums of all that was ever on its way there under this name."""
        return {each.sha256 for each in self._ledger.history if each.file == name}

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
            extra=self.plan.is_extra(page.role, file.extension),
            **self.plan.facts(page)._asdict(),
        )

    def _parcel_id(self, changes: Iterable[Delivery]) -> str:
        """The same after a kill, and another after a restore."""
        contents = sorted((each.file, each.revision, each.sha256) for each in changes)
        to = self._stored.address, self.plan.forgotten_through
        return _checksum(repr((self.plan.paper.slug, to, contents)).encode())[:32]

    def _parcel(self, day: date, part: list[Delivery], drawn: dict[str, bytes]) -> Parcel:
        files = [each for each in part if not each.withdrawn]
        may_be_there = day <= self.plan.forgotten_through
        return Parcel(
            id=part[-1].parcel or "",
            paper=self.plan.paper.publication.name,
            date=day,
            number=part[-1].number,
            files={each.file: drawn[each.file] for each in files},
            replaced=sorted(each.file for each in files if each.revision > 1 or may_be_there),
            withdrawn=sorted(each.file for each in part if each.withdrawn),
        )

    def _sent(self, delivery: Delivery) -> Sent:
        if delivery.withdrawn:
            return Sent(delivery.file, "withdrawn")
        return Sent(delivery.file, "replaced" if self._there(delivery.file) else "delivered")


def _leads_to(former: str, address: Address) -> bool:
    with suppress(RequestError):
        return address_of(former).place == address.place
    return False


def _version(change: Delivery) -> str:
    return change.leaves or "withdrawal"


def _date(step: File | Delivery) -> date:
    return step.page.date if isinstance(step, File) else step.date


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
