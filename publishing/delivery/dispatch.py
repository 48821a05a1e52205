"""Bringing one destination in line with a paper's plan.

For each issue the intent is committed, then the files are sent, and then they are confirmed. So
whatever a kill leaves at a destination, the ledger knows that it may be there, and it calls
nothing delivered or withdrawn that the destination has not answered for.
"""

import logging
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import Engine

from gridpress.errors import RequestError
from models.database import snapshot
from models.publishing import deliveries as ledger
from models.publishing.deliveries import Delivery, RefusedFile, StoredDestination
from publishing.calendar.issues import DAY
from publishing.delivery.destinations import (
    Ask,
    CannotDeleteError,
    Destination,
    FileStore,
    IssueFiles,
    NotSentError,
    RefusedError,
    checksum_of,
)
from publishing.delivery.destinations.folder import Folder, glance, written_at
from publishing.delivery.manifest import MANIFEST, FolderContents, UnexplainedError
from publishing.delivery.plan import File, Plan
from publishing.delivery.turns import Begin
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.data_merge import DataMerge
from publishing.settings.addresses import address_of
from publishing.settings.publication import Publication

log = logging.getLogger(__name__)

_FILES_LOOKED_FOR = 10
"""To tell whether a new address leads to a place that has had files before."""
_DATE = operator.attrgetter("date")


class Sent(NamedTuple):
    file: str
    action: Literal["delivered", "replaced", "withdrawn"]


class Work(NamedTuple):
    artwork: Artwork
    files: list[File]
    withdrawals: list[Delivery]


@dataclass
class Dispatch:
    """One turn's work for one paper at one destination."""

    engine: Engine
    begin: Begin
    stored: StoredDestination
    place: Destination
    on_sent: Callable[[Sent], object]
    ask: Ask = operator.call
    on_drawing: Callable[[], object] = lambda: None
    on_their_way: Sequence[Delivery] = ()
    """What is being sent or withdrawn, and is not confirmed yet."""
    held: dict[str, Delivery] = field(default_factory=dict)
    """What the destination has, or may have, by name."""

    def __post_init__(self) -> None:
        # Nobody is called while there is nothing to do, and nothing is asked twice.
        ask, place = self.ask, self.place
        self._connect = connect = cache(partial(ask, place.connect))
        self._look = cache(lambda name: connect() or ask(place.checksum, name))
        self._refused: set[str] = set()
        """The files that are still wanted, and refused."""

    def send_due(self, publication: Publication, now: datetime) -> None:
        """Send the assigned issues that are due and missing, and mend those that have changed."""
        today = publication.today(now)
        if self.stored.delivered_at is None:
            # A wrong password should show today, not on the eve of the first issue.
            self._connect()
            self._carry_on(publication, today)
        with self.opened(publication.slug, now):
            work = self._due(today, now)
            if not self._overwrites:
                self._refuse_strangers(work)
            self.carry_out(work)
        stored, left_as = self.stored, {}
        if isinstance(self.place, Folder):
            kept = [file.name for file in self.plan.due((), date.max, now)]
            # One that was taken away just now matches no later glance, and so is written again.
            found = self.ask(glance, self.place.path, [MANIFEST, *kept])
            left_as = dict.fromkeys(kept, "gone") | found
        # A refusal ends if its file is no longer wanted, but not by growing old.
        coming = {name for name, x in stored.open_refusals.items() if x["date"] >= str(today)}
        with self.begin() as connection:
            over = coming - self._refused
            ledger.update_refusals(connection, stored.id, {}, over, left_as=left_as)

    def _due(self, today: date, now: datetime) -> Work:
        held, began = self.held.values(), self.stored.since or date.max
        if isinstance(self.place, Folder):
            began = min((each.date for each in held), default=date.max)
        elif self._overwrites:
            for each in self.plan.maybe_sent(today):
                self.held.setdefault(each.file, each)
        # What was seen to by hand is left alone once its date has passed.
        due, seen_to = self.plan.due(held, began, now), self.stored.seen_to
        work = self.work_for(
            (file for file in due if file.page.date >= today or file.name not in seen_to),
            [each for each in held if each.date >= today or each.file not in seen_to],
            only_these_from=today,
        )
        return work._replace(files=[x for x in work.files if not self._is_current(work, x)])

    def _carry_on(self, publication: Publication, today: date) -> None:
        """Take over the ledger of a former address that led to the same place."""
        new, listed = self.stored, set(map(str, publication.addresses))
        with self.begin() as connection:
            if ledger.deliveries_to(connection, new.id):
                return
            known = ledger.destinations_of(connection, new.publication_id).values()
        for old in (x for x in known if x.is_client and x.delivered_at and x.address not in listed):
            self._load(old)
            there = sorted((each for each in self._latest.values() if each.leaves), key=_DATE)
            is_proven = any(self._look(x.file) == x.sha256 for x in there[-_FILES_LOOKED_FOR:])
            if is_proven or _place_of(old.address) == self.place.address.place:
                with self.begin() as connection:
                    self.stored = ledger.move_deliveries(connection, old, new.id)
                    if not is_proven and isinstance(self.place, FileStore):
                        # The client has taken them away, or each login has a folder of its own.
                        coming = [each for each in there if each.date >= today]
                        ledger.send_again(connection, new.id, coming.__contains__)
                return

    @contextmanager
    def opened(self, slug: str, now: datetime, *, overwrite: bool = False) -> Iterator[None]:
        """Gives `plan` and `held`. A folder's manifest is written at the end, whatever happens."""
        self._load(self.stored)
        self._look_for_late_files(now.date() - DAY)
        folder = None
        if isinstance(self.place, Folder):
            self._connect()
            folder = FolderContents(self.place, slug, self._history, self.ask)
        with snapshot(self.engine) as connection:
            self.plan = plan = Plan(connection, slug, self.place.address)
            self._overwrites = overwrite or plan.overwrites(self.stored, now)
            if folder and not self._overwrites:
                folder.check(connection, plan)
        if not folder:
            self.held = dict(self._latest)
            yield
            return
        listed, self._seen = self._enter_in_ledger(folder.held), folder.latest_change
        self.held = listed | {name: x for name, x in self._latest.items() if not x.sent_at}
        try:
            yield
            self._seen = plan.latest_change
        finally:
            listed |= {name: each for name, each in self.held.items() if each.sent_at}
            folder.save(listed, self._seen)

    def _look_for_late_files(self, since: date) -> None:
        """A sender that left a file unconfirmed may only be frozen, and finish it at any time.

        So until its date has passed, such a file is looked at again once it has been corrected.
        """
        stored = self.stored
        coming = [each for each in self._latest.values() if each.date >= since]
        begun = [x.file for x in coming if x.leaves and x.message_id and not x.sent_at]
        doubts = [each for each in coming if each.file in (*stored.in_doubt, *begun)]
        late = [
            each
            for each in doubts
            if each.sent_at and each.revision > 1
            if self._look(each.file) in self._versions(each.file) - {each.leaves}
        ]
        self._in_doubt = [each.file for each in doubts]
        if doubts or stored.in_doubt:
            with self.begin() as connection:
                ledger.update_destination(connection, stored.id, in_doubt=self._in_doubt)
                ledger.send_again(connection, stored.id, late.__contains__)
            self._load(stored)

    @property
    def must_look_again(self) -> bool:
        corrected = any(self._latest[name].revision > 1 for name in self._in_doubt)
        return corrected and isinstance(self.place, FileStore)

    def _enter_in_ledger(self, listed: dict[str, Delivery]) -> dict[str, Delivery]:
        """What a folder holds, with what the ledger knows or now learns of each file."""
        rows = {(each.file, each.revision): each for each in self._history}
        held, unrecorded = {}, []
        for name, each in listed.items():
            row = rows.get((name, each.revision))
            extra = row.extra if row else self.plan.is_extra(each.role, each.extension)
            each = each._replace(extra=extra)
            if row and row.sent_at and row.leaves == each.leaves:
                held[name] = each._replace(message_id=row.message_id, sent_at=row.sent_at)
            else:
                at = self.ask(written_at, Path(self.place.address.path, name))
                held[name] = each._replace(sent_at=at)
                unrecorded.append(held[name])
        self._record(unrecorded)
        return held

    def work_for(
        self,
        files: Iterable[File],
        held: Sequence[Delivery] | None = None,
        only_these_from: date = date.max,
    ) -> Work:
        """These files, and whatever is held that is out of date or was left unfinished."""
        held = [*self.held.values()] if held is None else held
        wanted, withdrawals = self.plan.changes_to(held, files, only_these_from)
        with snapshot(self.engine) as connection:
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
            if held and not isinstance(self.place, Folder):
                continue
            there = self._there(name)
            if there in (None, held and held.sha256) or there in self._versions(name):
                continue
            if name not in files or there != checksum_of(work.artwork.file(*files[name])):
                raise UnexplainedError(
                    f"{name} is not the file that was written there, so nothing was written"
                )

    def carry_out(self, work: Work, merge: DataMerge | None = None) -> None:
        """Then a folder's data merge is written, or mended."""
        self._mend_issues(work)
        folder, plan = self.place, self.plan
        if not isinstance(folder, Folder):
            return
        if merge or work.withdrawals or self._seen != plan.latest_change:
            # Its list names levels, numbers and files, which may all have changed. It is about
            # many issues, and so has no place in the ledger.
            listed = self.ask(folder.read, f"{plan.paper.slug}.csv")
            if merge := merge or DataMerge.again(plan.calendar, plan.paper, listed or b""):
                there = {name for name, each in self.held.items() if not each.withdrawn}
                pictures = (File(page, merge.extension) for page in merge.pictures)
                self._mend_issues(self.work_for(x for x in pictures if x.name not in there))
                with snapshot(self.engine) as connection:
                    data = merge.as_bytes(artwork_for(connection, plan.paper, merge.pictures))
                if data != listed:
                    self.ask(folder.put, merge.name, data)
                    self.on_sent(Sent(merge.name, "delivered" if listed is None else "replaced"))

    def _mend_issues(self, work: Work) -> None:
        steps: list[File | Delivery] = [*work.withdrawals, *work.files]
        for _, of_one_issue in groupby(sorted(steps, key=_DATE), _DATE):
            changes, drawn = [], {}
            for step in of_one_issue:
                if isinstance(step, File):
                    self.on_drawing()
                    drawn[step.name] = data = work.artwork.file(*step)
                    design = work.artwork.design(step.page)
                    changes.append(self.plan.delivery(step, checksum_of(data), design))
                else:
                    changes.append(step._replace(withdrawn=True))
            changes = [each.after(self._latest.get(each.file)) for each in changes]
            there = [x for x in changes if not x.withdrawn and self._there(x.file) == x.sha256]
            self._confirm(there)
            if changes := [x for x in changes if x not in there and not self._is_refused(x)]:
                self._send(changes, drawn)

    def _send(self, changes: list[Delivery], drawn: dict[str, bytes]) -> None:
        """Of one issue. What was tried before goes again under its id, and the rest follows it."""
        self._connect()
        new = [each for each in changes if not each.message_id]
        # The same after a kill, and another after a restore.
        contents = sorted((each.file, each.revision, each.sha256) for each in new)
        to = self.stored.address, self.plan.forgotten_through
        new_id = checksum_of(repr((self.plan.paper.slug, to, contents)).encode())[:32]
        tried = [each for each in changes if each.message_id]
        intents = tried + [each._replace(message_id=new_id) for each in new]
        known = {(each.file, each.revision) for each in self._latest.values()}
        untried = {each.file for each in new if (each.file, each.revision) not in known}
        self._record(intents)
        parts: dict[str | None, list[Delivery]] = defaultdict(list)
        for each in intents:
            parts[each.message_id if self.place.takes_whole_issues else each.file].append(each)
        for part in parts.values():
            self.on_their_way = part
            try:
                self.ask(self.place.send, self._issue_files(part, drawn))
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
                sent = list(map(self._as_sent, part))
                self._confirm(part)
                for each_file in sent:
                    self.on_sent(each_file)
            self.on_their_way = ()

    def _issue_files(self, part: list[Delivery], drawn: dict[str, bytes]) -> IssueFiles:
        last, files = part[-1], [each for each in part if not each.withdrawn]
        may_be_there = last.date <= self.plan.forgotten_through
        is_known = may_be_there or last.date in self._dates_sent
        has_gone = not files and self.plan.paper.place_of(last.date) is None
        return IssueFiles(
            id=last.message_id or "",
            slug=self.plan.paper.slug,
            paper=self.plan.paper.publication.name,
            date=last.date,
            number=last.number,
            news="withdrawn" if has_gone else "corrected" if is_known else "ready",
            files={each.file: drawn[each.file] for each in files},
            replaced=sorted(each.file for each in files if each.revision > 1 or may_be_there),
            withdrawn=sorted(each.file for each in part if each.withdrawn),
        )

    def _as_sent(self, change: Delivery) -> Sent:
        if change.withdrawn:
            return Sent(change.file, "withdrawn")
        return Sent(change.file, "replaced" if self._there(change.file) else "delivered")

    def _is_refused(self, change: Delivery) -> bool:
        refusal = self.stored.refused.get(change.file)
        if refusal and refusal["version"] == change.version:
            self._refused.add(change.file)
        return change.file in self._refused

    def _note_refusal(self, part: list[Delivery], error: Exception) -> None:
        refusals = {}
        for each in part:
            what, held = "was refused", self.held.get(each.file)
            if each.withdrawn:
                what = "could not be withdrawn, so the client must remove it"
            elif held and self.plan.is_outdated(held):
                what = "could not be replaced, so the client must not print the one that it has"
            problem = f"{each.file} {what}: {self.place.explain(error)}"
            refusals[each.file] = RefusedFile(
                version=each.version, date=str(each.date), problem=problem, dismissed=False
            )
            about = {"publication": self.plan.paper.slug, "destination": self.stored.address}
            log.error("%s", problem, extra=about)
        self._refused.update(refusals)
        with self.begin() as connection:
            ledger.update_refusals(connection, self.stored.id, refusals)

    def _load(self, stored: StoredDestination) -> None:
        with self.begin() as connection:
            self._history = ledger.deliveries_to(connection, stored.id)
        self._latest = {each.file: each for each in self._history}
        arrived = {each.file: each for each in self._history if each.sent_at}
        self._dates_sent = {each.date for each in arrived.values() if each.leaves}

    def _record(self, changes: Sequence[Delivery]) -> None:
        if changes:
            with self.begin() as connection:
                ledger.record_deliveries(connection, self.stored.id, changes)
        for each in changes:
            if each.revision >= self._latest.get(each.file, each).revision:
                self._latest[each.file] = each

    def _confirm(self, arrived: Sequence[Delivery]) -> None:
        confirmed = [each._replace(sent_at=each.sent_at or datetime.now(UTC)) for each in arrived]
        self._record(confirmed)
        self.held |= {each.file: each for each in confirmed}

    def _forget(self, intents: list[Delivery]) -> None:
        with self.begin() as connection:
            ledger.forget_intents(connection, self.stored.id, intents)

    def _there(self, name: str) -> str | None:
        """Its checksum. A client takes files from a server, so there the ledger's word stands."""
        held = self.held.get(name)
        is_known = held and held.sent_at and not isinstance(self.place, Folder)
        return held.leaves if held and is_known else self._look(name)

    def _versions(self, name: str) -> set[str | None]:
        """The checksums of all that was ever on its way there under this name."""
        return {each.sha256 for each in self._history if each.file == name}


def _place_of(former: str) -> str | None:
    with suppress(RequestError):
        return address_of(former).place
    return None
