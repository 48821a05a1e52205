"""Finding out what the papers were sent between a backup and its restore.

Any issue from the day of the backup on may have been assigned, swapped or skipped since. Coming
issues simply go again. But one that may be in print is *doubted*, and the next issue carries no
answer to it, unless the paper's destinations or its editor can say which puzzles it had.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import count, takewhile
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import Connection

from gridpress.errors import GridpressError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.written import WrittenPuzzle
from models.hold import Hold, doubt_dates, last_resumed, use_for_issue, vouch_for
from models.publishing.changes import ChangeKind
from models.publishing.deliveries import Delivery, doubt_deliveries
from models.refusals import ConflictError
from models.settings import Settings
from models.stock.puzzles import StoredPuzzle, get_puzzles, ids_by_fingerprint, store_puzzles
from publishing.calendar.changes import Resend, compare, save_change
from publishing.calendar.files import Role
from publishing.calendar.issues import DAY, Calendar, Edition, Paper
from publishing.calendar.store import locked_calendar
from publishing.delivery.destinations import (
    Destination,
    DestinationError,
    checksum_of,
    destination_at,
)
from publishing.delivery.manifest import MANIFEST, parse_manifest
from publishing.delivery.plan import Plan, horizon
from publishing.settings.addresses import Address
from publishing.settings.schedule import Slot
from publishing.settings.values import name_of_issue

Ledgers = Mapping[Address, Sequence[Delivery]]
"""What the backup knows of each of a paper's destinations."""

_FINGERPRINT = re.compile("[0-9a-f]{32}")
_MOST_DATES_LOOKED_FOR = 400
_LAST_ANSWER_WITHIN = 7 * DAY
_ADDED_AGAIN_WITHIN = 14 * DAY


class PrintedPuzzle(WrittenPuzzle):
    """A puzzle as an issue's JSON file has it."""

    publication: str
    date: date
    number: int
    slot: int
    fingerprint: Annotated[str, Field(pattern=f"^{_FINGERPRINT.pattern}$")]
    printed_symbols: tuple[str, ...] | None = None

    def grid(self) -> Grid:
        return super().grid().in_symbols(self.printed_symbols)


class _IssueFile(BaseModel):
    puzzles: list[PrintedPuzzle]


def puzzles_in(data: bytes | str) -> list[PrintedPuzzle]:
    """Those of a delivered JSON file, which holds one or a whole issue. None if it is no such."""
    with suppress(ValidationError):
        return [PrintedPuzzle.model_validate_json(data)]
    with suppress(ValidationError):
        return _IssueFile.model_validate_json(data).puzzles
    return []


@dataclass(slots=True)
class Traces:
    """What a paper's destinations show of one date."""

    numbers: set[int] = field(default_factory=set)
    fingerprints: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By slot."""
    puzzles: dict[int, PrintedPuzzle] = field(default_factory=dict)
    """By slot, where a JSON file gives more than the fingerprint."""
    files: list[Delivery] = field(default_factory=list)
    """What a manifest or the ledger says of the files that are there."""

    def add(self, number: int, first_slot: int, fingerprints: Iterable[str]) -> None:
        # Numbered by kind, the further puzzles have numbers of their own.
        self.numbers.update([number] if first_slot == 1 else [])
        for slot, fingerprint in enumerate(fingerprints, first_slot):
            self.fingerprints[slot].add(fingerprint)

    @property
    def number(self) -> int | None:
        """None unless all agree, on the number and on every puzzle."""
        agreed = len(self.numbers) == 1 and all(len(x) == 1 for x in self.fingerprints.values())
        return min(self.numbers) if agreed else None


@dataclass(slots=True)
class Evidence:
    """What one paper's destinations hold."""

    slug: str
    dates: defaultdict[date, Traces] = field(default_factory=lambda: defaultdict(Traces))
    withdrawn: set[date] = field(default_factory=set)
    fingerprints: set[str] = field(default_factory=set)
    """Of every puzzle that is known to have gone there."""
    unread: dict[str, str] = field(default_factory=dict)
    """The destinations that could not be read, each with the cause."""

    @classmethod
    def gather(
        cls,
        calendar: Calendar,
        paper: Paper,
        ledgers: Ledgers,
        hold: Hold,
        settings: Settings,
        now: datetime,
    ) -> Self:
        """Nothing is written there."""
        evidence = cls(paper.slug)
        # One more, as its answer is printed in the first that is in doubt.
        since = _issue_before(paper, first_in_doubt(calendar, paper, hold, now))
        stems = list(_json_names(calendar, paper, since, now))
        for address, ledger in ledgers.items():
            if not address.holds_files:
                continue
            place = destination_at(address, settings)
            try:
                listed = evidence._open(place)
                # A folder that `daily` has not written to since may be an old copy.
                known = {each.sha256 for each in ledger}
                if paper.publication.addresses or any(x.sha256 not in known for x in listed):
                    files = [each for each in listed or ledger if each.date >= since]
                    evidence._check_files(place, files, is_listed=bool(listed))
                    evidence._read_json(place, stems, files)
            except Exception as error:
                evidence.unread[str(address)] = place.explain(error)
            finally:
                place.close()
        return evidence

    def _open(self, place: Destination) -> list[Delivery]:
        """Gives what a folder's manifest lists of the paper. A server has none."""
        if not place.address.is_folder:
            place.connect()
            return []
        if not (manifest := parse_manifest(place.read(MANIFEST) or b"")):
            raise DestinationError(f"it has no {MANIFEST} that this machine can read")
        listed = manifest.files_of(self.slug)
        sent = {one for each in listed for one in each.fingerprints + each.answer_fingerprints}
        self.fingerprints.update(filter(_FINGERPRINT.fullmatch, sent))
        return listed

    def _check_files(self, place: Destination, files: list[Delivery], *, is_listed: bool) -> None:
        """A manifest is believed unless a file contradicts it, and the ledger only with proof."""
        for each in {each.file: each for each in files if each.role == Role.PUZZLE}.values():
            data = place.read(each.file)
            if each.withdrawn:
                self.withdrawn |= {each.date} if is_listed and data is None else set()
            elif is_listed if data is None else checksum_of(data) == each.sha256:
                self.dates[each.date].add(each.number, each.slot, each.fingerprints)
                self.dates[each.date].files.append(each)

    def _read_json(self, place: Destination, stems: Iterable[str], known: list[Delivery]) -> None:
        found = [puzzles_in(place.read(x.file) or "") for x in known if x.extension == "json"]
        for stem in stems:
            names = (f"{stem}{f'-{slot}' if slot > 1 else ''}.json" for slot in count(1))
            found += takewhile(bool, (puzzles_in(place.read(name) or "") for name in names))
        for each in (each for file in found for each in file if each.publication == self.slug):
            self.dates[each.date].add(each.number, each.slot, [each.fingerprint])
            self.dates[each.date].puzzles[each.slot] = each
            self.fingerprints.add(each.fingerprint)


def _json_names(calendar: Calendar, paper: Paper, since: date, now: datetime) -> Iterator[str]:
    """Without their endings. A date that is skipped may have been brought back."""
    publication, last = paper.publication, horizon(paper.publication, now)
    planned = calendar.copy()
    paper = planned.paper(paper.slug)
    for day in (day for day in paper.withdrawn if day >= since):
        planned.unskip(paper, day)
    planned.assign(paper, last)
    issues = [each for each in planned.numbers(paper, since) if each[0] <= last]
    for day, numbers in issues[-_MOST_DATES_LOOKED_FOR:] if "json" in publication.formats else ():
        yield name_of_issue(publication.file_name, paper.slug, day, numbers[0])


def _issues(calendar: Calendar, paper: Paper, through: date) -> list[date]:
    """Assigned or not."""
    return [*(day for day in paper.issues if day <= through), *calendar.upcoming(paper, through)]


def _issue_before(paper: Paper, day: date) -> date:
    return max((issue for issue in paper.issues if issue < day), default=day)


def first_in_doubt(calendar: Calendar, paper: Paper, hold: Hold, now: datetime) -> date:
    """What was assigned and in print before the day of the backup cannot have changed."""
    then, today = paper.publication.today(hold.backup_at), paper.publication.today(now)
    first = next(calendar.upcoming(paper, then), then)
    # If such a date was brought back, the answer to the issue before it is out already.
    if any(first <= day <= today for day in paper.withdrawn):
        return _issue_before(paper, first)
    return first


def dates_in_doubt(calendar: Calendar, paper: Paper, hold: Hold, now: datetime) -> list[date]:
    """The issues that may have gone out since the backup, as far as the database can tell."""
    last = max([horizon(paper.publication, now), *paper.issues[-1:]])
    first = first_in_doubt(calendar, paper, hold, now)
    return [day for day in _issues(calendar, paper, last) if day >= first]


def answers_left_out(calendar: Calendar, paper: Paper, now: datetime) -> list[date]:
    """The doubted issues whose answers could still be printed."""
    today = paper.publication.today(now)
    latest = [day for day in _issues(calendar, paper, today)[-2:] if day in paper.doubted]
    return [
        x for x in latest if (calendar.next_issue(paper, x) or x + _LAST_ANSWER_WITHIN) >= today
    ]


class Recovery:
    """Brings one locked calendar in line with the evidence, which is by slug."""

    def __init__(
        self,
        connection: Connection,
        calendar: Calendar,
        evidence: Mapping[str, Evidence],
        hold: Hold,
        now: datetime,
    ) -> None:
        self._connection, self._hold, self._now = connection, hold, now
        self._before, self._after = calendar, calendar.copy()
        self._evidence = {p.slug: evidence.get(p.slug, Evidence(p.slug)) for p in calendar.papers}

    def take_puzzles(self) -> None:
        """Before the stock is retired, as it holds the first of them."""
        settled: set[date] = set()
        for paper in self._after.papers:
            self._redo_skips(paper)
            for day, traces in sorted(self._evidence[paper.slug].dates.items()):
                if traces.number is None or not self._after.runs(paper, day):
                    continue
                with suppress(GridpressError, ValueError):
                    is_settled = day in settled and not paper.delay
                    editions = () if is_settled else self._editions(paper, day, traces)
                    _put(self._after, paper, day, editions)
                    settled.update(() if paper.delay else [day])

    def _redo_skips(self, paper: Paper) -> None:
        """An issue that was skipped before it went out shows only in the numbers after it."""
        calendar, evidence = self._after, self._evidence[paper.slug]
        first = first_in_doubt(self._before, self._before.paper(paper.slug), self._hold, self._now)
        for day in evidence.withdrawn - evidence.dates.keys():
            if day <= paper.publication.today(self._now) and calendar.runs(paper, day):
                calendar.skip(paper, day)
        seen = first - DAY
        for day, traces in sorted(evidence.dates.items()):
            if day in paper.withdrawn and traces.number is not None:
                calendar.unskip(paper, day)
            unseen = [each for each in _issues(calendar, paper, day - DAY) if each > seen]
            if unseen and traces.number == _number_without(calendar, paper.slug, day, unseen):
                for each in unseen:
                    calendar.skip(paper, each)
            seen = max(seen, day)

    def _editions(self, paper: Paper, day: date, traces: Traces) -> tuple[Edition, ...]:
        planned = self._after.editions_of(paper, day)
        if sorted(traces.fingerprints) != list(range(1, len(planned) + 1)):
            raise ConflictError("some of the issue's files are missing")
        editions = []
        for slot, edition in enumerate(planned, 1):
            if slot in traces.puzzles:
                grid = traces.puzzles[slot].grid()
                puzzle = stored_as_printed(self._connection, grid)
                editions.append(Edition(slot_for(edition.wanted, puzzle, grid), puzzle.id))
                continue
            twin = _stored_twin(self._connection, min(traces.fingerprints[slot]))
            # One that was made on hold may be the printed puzzle in another guise.
            if twin is None or twin.id > self._hold.last_puzzle_id:
                raise ConflictError("the puzzle was made after the backup")
            editions.append(Edition(slot_for(edition.wanted, twin), twin.id))
        _use(self._connection, self._after, paper, day, editions)
        return tuple(editions)

    def finish(self) -> dict[str, list[date]]:
        """After the stock is retired. Gives each paper's dates that the evidence has settled."""
        connection, before, after, now = self._connection, self._before, self._after, self._now
        today = after.leader.publication.today(now)
        save_change(connection, before, after, after.leader.slug, ChangeKind.CORRECTION, today)
        settled = {}
        for old, paper in zip(before.papers, after.papers, strict=True):
            traces, today = self._evidence[paper.slug].dates, paper.publication.today(now)
            plan = Plan(connection, paper.slug)
            settled[paper.slug] = [x for x in sorted(traces) if _is_settled(plan, x, traces[x])]
            first = first_in_doubt(before, old, self._hold, now)
            suspect = {first + ahead * DAY for ahead in range((today - first).days + 1)}
            edited = (x for x in after.days if after.days[x] != before.days.get(x))
            suspect |= {*(day + paper.delay for day in edited), *traces}
            doubted = (x for x in suspect.difference(settled[paper.slug]) if x <= today)
            doubt_dates(connection, paper.id, doubted)
            through = max([horizon(paper.publication, now), *traces])
            doubt_deliveries(connection, paper.id, today, through)
        self._list_coming_files()
        return settled

    def _list_coming_files(self) -> None:
        """As if each had held another puzzle, so that the editor sends again what went by hand."""
        saved = locked_calendar(self._connection, self._after.leader.slug)
        today = min(paper.publication.today(self._now) for paper in saved.papers)
        unknown = saved.copy()
        for paper in unknown.papers:
            paper.doubted = frozenset()
            for day in (day for day in paper.issues if day >= today and paper.delay):
                vacant = (Edition(each.wanted) for each in saved.editions_of(paper, day))
                unknown.put(paper, day, dict(enumerate(vacant, 1)))
        for day in (day for day in saved.days if day >= today):
            unknown.days[day] = tuple(Edition(each.wanted) for each in saved.days[day])
        resend = [x for x in compare(self._connection, unknown, saved) if x.date >= today]
        slug = saved.leader.slug
        save_change(self._connection, saved, saved, slug, ChangeKind.CORRECTION, today, resend)


def _number_without(calendar: Calendar, slug: str, day: date, skipped: list[date]) -> int | None:
    """That which an issue would have, if these dates were skipped."""
    paper = (calendar := calendar.copy()).paper(slug)
    for each in skipped:
        calendar.skip(paper, each)
    calendar.assign(paper, day)
    return None if paper.place_of(day) is None else calendar.number_of(paper, day)


def _put(calendar: Calendar, paper: Paper, day: date, editions: Sequence[Edition]) -> None:
    """Assign the issue, with these puzzles if there are any."""
    calendar.assign(paper, day)
    if paper.delay:
        other = zip(count(1), editions, calendar.editions_of(paper, day))
        differing = {slot: new for slot, new, old in other if new.puzzle_id != old.puzzle_id}
        calendar.put(paper, day, differing)
    elif editions:
        calendar.days[day] = tuple(editions)


def _is_settled(plan: Plan, day: date, traces: Traces) -> bool:
    """Whether the calendar now has the very issue that the destinations hold."""
    if plan.paper.place_of(day) is None or traces.number != plan.calendar.number_of(
        plan.paper, day
    ):
        return False
    editions = dict(enumerate(plan.calendar.editions_of(plan.paper, day), 1))
    if traces.fingerprints != {
        n: {plan.fingerprints[e.puzzle_id or 0]} for n, e in editions.items()
    }:
        return False
    if traces.puzzles.keys() != editions.keys():
        # A fingerprint says nothing of the symbols, but the file's entry does.
        return not any(map(plan.is_outdated, traces.files))
    with suppress(GridpressError):
        return all(e.wanted.is_in(traces.puzzles[n].grid().symbols) for n, e in editions.items())
    return False


def doubt_new_paper(connection: Connection, paper: Paper, now: datetime) -> None:
    """A paper that is added soon after a resume may be one that the restore lost altogether."""
    if (resumed := last_resumed(connection)) and now < resumed + _ADDED_AGAIN_WITHIN:
        publication = paper.publication
        start, through = publication.start, horizon(publication, resumed)
        days = (min(through, publication.today(now)) - start).days + 1
        doubt_dates(connection, paper.id, (start + ahead * DAY for ahead in range(days)))
        doubt_deliveries(connection, paper.id, publication.today(now), through)


def put_printed(
    connection: Connection,
    before: Calendar,
    paper: Paper,
    day: date,
    editions: Sequence[Edition],
    now: datetime,
) -> tuple[Resend, ...]:
    """Take the editor's word for a doubted issue. With no editions, the calendar was right."""
    after = before.copy()
    after.paper(paper.slug).doubted -= {day}
    if editions and tuple(editions) != before.editions_of(paper, day):
        for other in () if paper.delay else before.on_the_day:
            is_out = other.place_of(day) is not None and day <= other.publication.today(now)
            if is_out and day not in other.doubted:
                raise ConflictError(f"{other.slug} is known to have printed others on {day}")
        _use(connection, before, paper, day, editions)
        _put(after, after.paper(paper.slug), day, editions)
    vouch_for(connection, paper.id, day)
    # Issues that were assigned just now have not gone out, and so need not go again.
    resend = tuple(x for x in compare(connection, before, after) if x.date >= day)
    save_change(connection, before, after, paper.slug, ChangeKind.CORRECTION, day, resend)
    return resend


def stored_as_printed(connection: Connection, grid: Grid) -> StoredPuzzle:
    """The puzzle with these very clues, which is stored if it is new."""
    from gridpress.grading.grade import grade_grid  # Slow to load.

    store_puzzles(connection, [graded := grade_grid(grid)], ["recovered after a restore"])
    stored = _stored_twin(connection, graded.fingerprint)
    if stored is None or Grid.of(stored) != Grid.of(graded):
        raise ConflictError("the stock has this puzzle turned or in other digits")
    return stored


def _stored_twin(connection: Connection, fingerprint: str) -> StoredPuzzle | None:
    ids = ids_by_fingerprint(connection, [fingerprint]).values()
    return next(iter(get_puzzles(connection, ids)), None)


def slot_for(planned: Slot, puzzle: StoredPuzzle, printed: Grid | None = None) -> Slot:
    """The planned slot, unless the puzzle or its symbols show that the schedule had changed."""
    if (planned.kind, planned.level) != (puzzle.kind, puzzle.level):
        symbols = planned.symbols if planned.kind == puzzle.kind else None
        planned = Slot.at_hand(level=puzzle.level, kind=puzzle.kind, symbols=symbols)
    if printed is None or planned.is_in(printed.symbols):
        return planned
    return planned.model_copy(update={"symbols": printed.symbols, "word": None})


def _use(
    connection: Connection, calendar: Calendar, paper: Paper, day: date, new: Sequence[Edition]
) -> None:
    there = {each.puzzle_id for each in calendar.editions_of(paper, day)}
    owner = paper if paper.delay else calendar.leader
    for puzzle_id in (each.puzzle_id for each in new if each.puzzle_id not in there):
        if not use_for_issue(connection, puzzle_id or 0, owner.slug):
            raise ConflictError(f"puzzle {puzzle_id} was used for something else")
