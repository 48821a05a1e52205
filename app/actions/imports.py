"""Imports: bringing the puzzles of files into the database, each at most once.

A command reads its files itself. The desk starts a task for a dry run, and then one for the import.
"""

import io
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, field
from datetime import datetime
from itertools import groupby, islice
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from app.actions.examining import graded
from app.processes.parallel import map_in_order
from gridpress.errors import Problem, PuzzleError, RequestError, counted, within
from gridpress.formats.entries import (
    COMPLETE,
    Entry,
    Item,
    Place,
    ReadOptions,
    Refusal,
    Remark,
    stated,
)
from gridpress.formats.reading import read_puzzles
from gridpress.formats.spreadsheets import as_csv
from gridpress.generating.generate import prepare
from gridpress.puzzle.record import Puzzle
from models.database import take_turns
from models.log import record
from models.publishing.editions import Appearance, appearances
from models.publishing.publications import require_publications
from models.refusals import ConflictError
from models.stock.puzzles import credit_puzzles, store_puzzles
from models.stock.uses import Purpose, Twin, find_twins, mark_used
from models.tasks import add_task, add_to_result, get_task, read_file
from publishing.calendar.past import PastRow, add_past
from publishing.languages.written import read_dates, read_number

if TYPE_CHECKING:
    from workers.runner import Task

_UPLOAD = "archive"
_HOW = ("published", "dry_run", "reserve", "publication")
MOST_SHOWN = 50
"""Of each sort of outcome. The report's file has more."""
MOST_REPORTED = 200_000
MOST_IDS = 1000
_MOST_PAST = 100_000
_PER_COMMIT = 1000
_SECONDS_PER_COMMIT = 1.0
_USES = {
    "book": ", in the book {!r}",
    "claim": ", in the claim {!r}",
    "edition": ", assigned to {}",
    "published": ", published according to {}",
    "reserved": ", reserved from {}",
    "retired": ", retired from {}",
}


class Fate(NamedTuple):
    """What became of one item of a file."""

    sort: Literal["added", "duplicate", "conflict", "refused", "remark", "past"]
    problem: Problem | None = None
    due: Sequence[Appearance] = ()
    """For a conflict: where a puzzle that was published elsewhere is to be printed again."""
    taken_from_stock: bool = False
    puzzle_id: int | None = None
    """Of a puzzle that was stored just now."""
    issues: int = 0
    """For `past`, which comes last: how many dates of a paper the file has given."""


@dataclass(slots=True)
class ImportTally:
    read: int = 0
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    taken_from_stock: int = 0
    conflicts: int = 0
    past_issues: int = 0
    ids: list[int] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        """Ids are told only if there are few, and past issues only if there are any."""
        left_out = {"ids": len(self.ids) > MOST_IDS, "past_issues": not self.past_issues}
        return {key: value for key, value in asdict(self).items() if not left_out.get(key)}

    def count(self, outcome: Fate) -> None:
        self.read += outcome.sort not in ("remark", "past")
        self.past_issues += outcome.issues
        self.ids += [outcome.puzzle_id] if outcome.puzzle_id and len(self.ids) <= MOST_IDS else []
        self.added += outcome.sort == "added"
        self.duplicates += outcome.sort in ("duplicate", "conflict")
        self.refused += outcome.sort == "refused"
        self.taken_from_stock += outcome.taken_from_stock
        self.conflicts += outcome.sort == "conflict"


class _Graded(NamedTuple):
    entry: Entry
    puzzle: Puzzle

    @property
    def place(self) -> Place:
        return self.entry.place


@action(Permission.CHANGE_STOCK)
def import_puzzles(
    call: Call,
    items: Iterable[Item],
    *,
    published: bool,
    dry_run: bool,
    workers: int,
    reserve: bool = False,
    publication: str | None = None,
    begun: datetime | None = None,
) -> Generator[Fate, None, None]:
    """Say what became of each item, in order, and only once that is committed.

    An import that was `begun` earlier meets the puzzles that it stored itself. They count as added.
    With a `publication`, the rows that have a date and a number become its past issues.
    """
    if reserve and published:
        words = "a puzzle that was published cannot be used again, so leave out {@reserve}"
        raise RequestError(words, code="reserves_published", at="reserve")
    purpose = Purpose.PUBLISHED if published else Purpose.RESERVED if reserve else None
    job, past = _Import(purpose, dry_run, call.now(), begun), None
    if publication:
        if not published:
            words = "is for the puzzles that a paper has printed, so it needs {@published}"
            raise RequestError("{@publication} " + words, code="needs_published", at="publication")
        call.caller.require(Permission.CHANGE_PAPERS, publication)
        past = _Past(call, publication, items := list(islice(items, _MOST_PAST + 1)))
    with closing(map_in_order(_graded, items, workers, prepare)) as results:
        while chunk := _next_chunk(results):
            with call.engine.begin() as connection:
                taken = iter(job.take(connection, [x for x in chunk if isinstance(x, _Graded)]))
            yield from (next(taken) if isinstance(each, _Graded) else each for each in chunk)
            if past:
                past.results += chunk
    if past:
        yield past.add(dry_run)


class _Past:
    """The part of an import that gives a paper its past. It adds all of that, or none."""

    def __init__(self, call: Call, slug: str, items: list[Item]) -> None:
        """Reads the dates and the numbers, so that a mistake in one shows before any is stored."""
        self._call, self._slug, self.results = call, slug, list[_Graded | Fate]()
        with call.engine.connect() as connection, within("publication", place=""):
            require_publications(connection, [slug])
        if len(items) > _MOST_PAST:
            raise RequestError(f"a paper's past may have {_MOST_PAST:,} rows at most")
        entries = (each for each in items if isinstance(each, Entry))
        self._rows = [each for each in entries if each.details.date or each.details.number]
        half = (each for each in self._rows if not (each.details.date and each.details.number))
        if row := next(half, None):
            lacks = "number" if row.details.date else "date"
            raise RequestError(f"{row.place}: it has no {lacks}, and a past issue needs one")
        if not self._rows:
            raise RequestError("no puzzle has both a date and a number; name two columns so")
        self._dates = read_dates([(str(x.place), x.details.date) for x in self._rows])
        self._numbers = [read_number(str(x.place), x.details.number) for x in self._rows]

    def add(self, dry_run: bool) -> Fate:
        if any(isinstance(each, Fate) and each.sort == "refused" for each in self.results):
            words = "{slug} gets no past issues until every puzzle can be read"
            return Fate("remark", Problem("no_past", words, {"slug": self._slug}))
        graded = {each.entry: each.puzzle for each in self.results if isinstance(each, _Graded)}
        rows = [
            PastRow(str(entry.place), day, number, graded[entry], entry.grid.symbols)
            for entry, day, number in zip(self._rows, self._dates, self._numbers, strict=True)
        ]
        now = self._call.now()
        resend = self._call.change(lambda c: add_past(c, self._slug, rows, now, dry_run=dry_run))
        words = "its past gives {slug} other numbers or answers in {files} that may have gone out"
        values = {"slug": self._slug, "files": counted(sum(len(x.names) for x in resend), "file")}
        note = Problem("past_renumbers", words, values) if resend else None
        return Fate("past", note, issues=len(set(self._dates)))


def _graded(item: Item) -> _Graded | Fate:
    if not isinstance(item, Entry):
        return Fate("remark" if isinstance(item, Remark) else "refused", item.problem)
    try:
        if all(item.grid.values):  # It may be typed to have it checked, but is never printed.
            raise PuzzleError(COMPLETE)
        return _Graded(item, graded(item.grid, item.answer))
    except PuzzleError as error:
        return Fate("refused", Refusal(item.place, error.problem).problem)


def _next_chunk(results: Iterator[_Graded | Fate]) -> list[_Graded | Fate]:
    """Cut by time as well as by number, since one hard puzzle can take as long as a thousand."""
    chunk, started = [], time.monotonic()
    for result in results:
        chunk.append(result)
        if len(chunk) == _PER_COMMIT or time.monotonic() - started > _SECONDS_PER_COMMIT:
            break
    return chunk


class _Import:
    """One run of `import`.

    A published or reserved puzzle is stored and marked in one transaction, so no edition can take
    it in between, and a run that is cut short can simply be repeated.
    """

    def __init__(self, use: Purpose | None, dry_run: bool, now: datetime, begun: datetime | None):
        self._use, self._dry_run, self._now, self._begun = use, dry_run, now, begun
        self._would_add: dict[str, Place] = {}
        self._withdrawn: set[int] = set()
        """The twins that have left the stock, or would have in a dry run."""

    def take(self, connection: Connection, some: list[_Graded]) -> list[Fate]:
        new, marked = self._store(connection, some) if some and not self._dry_run else ({}, [])
        # Read last, to see an edition that took a twin while we waited for its row.
        twins = find_twins(connection, [each.puzzle.fingerprint for each in some])
        printed = (twin.id for twin in twins.values() if twin.purpose == Purpose.EDITION)
        printings = appearances(connection, printed, self._now)
        if self._dry_run and self._use:
            free = {None, Purpose.RESERVED} - {self._use}
            marked = [twin.id for twin in twins.values() if twin.purpose in free]
        leaving = set(marked) - set(new.values()) - self._withdrawn
        self._withdrawn |= leaving
        if (new or leaving) and not self._dry_run:
            counts = {"added": len(new), "use": self._use, "twins_used": len(leaving)}
            record(connection, "import", _storable(PurePath(some[0].place.file).name), new=counts)
        outcomes = []
        for (place, *_), puzzle in some:
            if puzzle_id := new.pop(puzzle.fingerprint, None):
                outcomes.append(Fate("added", puzzle_id=puzzle_id))
            elif twin := twins.get(puzzle.fingerprint):
                outcomes.append(self._met(place, twin, printings.get(twin.id, ()), leaving))
            elif earlier := self._would_add.get(puzzle.fingerprint):
                outcomes.append(Fate("duplicate", _duplicate(place, str(earlier))))
            else:
                self._would_add[puzzle.fingerprint] = place
                outcomes.append(Fate("added"))
        return outcomes

    def _store(
        self, connection: Connection, some: list[_Graded]
    ) -> tuple[dict[str, int], list[int]]:
        """Return the ids of the new puzzles by fingerprint, and all that were marked as used."""
        sources = [_storable(str(each.place)) for each in some]
        new, marked = (
            store_puzzles(connection, [each.puzzle for each in some], sources),
            list[int](),
        )
        firsts = {x.puzzle.fingerprint: x.entry.details for x in reversed(some)}
        credit_puzzles(connection, {new[each]: firsts[each] for each in new})
        if not self._use:
            return new, marked
        for file, of_file in groupby(some, lambda each: each.place.file):
            stored = find_twins(connection, [each.puzzle.fingerprint for each in of_file])
            ids, name = [twin.id for twin in stored.values()], _storable(PurePath(file).name)
            marked += mark_used(connection, ids, self._use, name)
            if self._use is Purpose.RESERVED:  # So a file that comes again can mend a name.
                free = (x for x in stored if stored[x].purpose in (None, Purpose.RESERVED))
                credit_puzzles(connection, {stored[each].id: firsts[each] for each in free})
        return new, marked

    def _met(
        self, place: Place, twin: Twin, printings: Sequence[Appearance], leaving: set[int]
    ) -> Fate:
        origin = twin.source or (twin.batch and f"batch {twin.batch}")
        which = f"puzzle {twin.id}" + (f" ({origin})" if origin else "")
        papers = " and ".join(f"{paper.slug} on {paper.date}" for paper in printings)
        if self._use is Purpose.PUBLISHED and (
            due := [paper for paper in printings if paper.future]
        ):
            words = f"{which}, which is due to be printed in {papers}"
            return Fate("conflict", _duplicate(place, words), due[:1])
        if twin.id in leaving:
            leaving.remove(twin.id)
            which += ", which would be" if self._dry_run else ", which is now"
            words = f"{which} taken out of the stock"
            return Fate("duplicate", _duplicate(place, words), taken_from_stock=True)
        if self._begun and twin.source == str(place) and twin.created_at >= self._begun:
            return Fate("added")
        use = _USES.get(twin.purpose or "", "").format(papers or twin.used_by)
        return Fate("duplicate", _duplicate(place, which + use))


def _duplicate(place: Place, twin: str) -> Problem:
    return Problem("duplicate", "duplicate of {twin}", {"twin": twin}, place=str(place))


def _storable(text: str) -> str:
    """A file's name may not be UTF-8, and a JSON key may hold a NUL. Postgres takes neither."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "")


@action(Permission.CHANGE_STOCK)
def start_dry_run(call: Call, content: bytes, options: dict[str, Any]) -> int:
    """Start a task that tries an uploaded file, and return its id."""
    _read(content, options)
    title, options = f"Dry run of {options['name']}", options | {"dry_run": True}
    with call.engine.begin() as connection:
        return add_task(connection, "importing", title, options, {_UPLOAD: content})


@action(Permission.CHANGE_STOCK)
def start_import(call: Call, dry_run_id: int) -> int:
    """The id of the task that imports the file of a dry run. There is only ever one."""
    with call.engine.begin() as connection:
        take_turns(connection, f"import {dry_run_id}")
        trial = get_task(connection, dry_run_id)
        if trial.action != "importing" or not trial.options["dry_run"] or not trial.result:
            raise ConflictError(f"task {dry_run_id} is not a dry run that has ended")
        if not (task_id := trial.result.get("imported_by")):
            options = trial.options | {"dry_run": False}
            uploads = {_UPLOAD: read_file(connection, trial.id, _UPLOAD, made=False)}
            title = f"Import of {options['name']}"
            task_id = add_task(connection, "importing", title, options, uploads)
            add_to_result(connection, trial.id, {"imported_by": task_id})
        return int(task_id)


@action(Permission.CHANGE_STOCK)
def run_import(call: Call, task: "Task") -> dict[str, Any]:
    content, total = task.upload(_UPLOAD), 0
    for item in _read(content, task.options):
        total += not isinstance(item, Remark)
        task.report(0)
    how = {name: task.options[name] for name in _HOW if name in task.options}
    begun = None if how["dry_run"] else task.stored.created_at
    outcomes = import_puzzles(call, _read(content, task.options), **how, workers=1, begun=begun)
    tally, rows = ImportTally(), list[list[str]]()
    shown: dict[str, list[Any]] = {"conflict": [], "refused": [], "duplicate": [], "remark": []}
    with closing(outcomes):
        for outcome in outcomes:
            tally.count(outcome)
            task.report(tally.read, total)
            if outcome.problem is None:
                continue
            sort = "remark" if outcome.sort == "past" else outcome.sort
            text = outcome.problem.line(_label_on_the_form)
            if len(rows) < MOST_REPORTED:
                rows.append([sort, text])
            if len(shown[sort]) < MOST_SHOWN or sort == "conflict":
                due = [{"slug": x.slug, "date": str(x.date), "slot": x.slot} for x in outcome.due]
                shown[sort].append({"text": text, "printings": due})
    if rows:
        task.keep("report.csv", b"".join(as_csv(("finding", "detail"), rows)))
    return tally.as_dict() | {"findings": shown}


def _read(content: bytes, options: Mapping[str, Any]) -> Iterator[Item]:
    """From memory, so that nothing in it, or in its name, can be taken for a path."""
    rules = stated(*map(options.get, ("kind", "regions", "symbols")))
    choices = ReadOptions(options["column"], options["every_grid"], rules)
    return read_puzzles(io.BytesIO(content), options["name"], choices)


def _label_on_the_form(option: str) -> str:
    return f"“{option.replace('_', ' ').capitalize()}”"
