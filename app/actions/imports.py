"""Imports: bringing the puzzles of files into the database, each at most once.

A command reads its files itself. The desk starts a task for a dry run, and then one for the import.
"""

import io
import time
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from app.actions.examining import GradedEntry, grade_item
from app.processes.parallel import map_in_order
from gridpress.formats.entries import (
    COMPLETE,
    Entry,
    FormatError,
    Place,
    ReadOptions,
    Refusal,
    Remark,
    Stated,
)
from gridpress.formats.reading import read_puzzles
from gridpress.formats.spreadsheets import WRITERS
from gridpress.generating.generate import prepare
from models.database import take_turns
from models.publishing.editions import Appearance, appearances
from models.refusals import ConflictError
from models.stock.puzzles import store_puzzles
from models.stock.uses import Purpose, Twin, find_twins, mark_used
from models.tasks import add_task, add_to_result, get_task, read_file

if TYPE_CHECKING:
    from workers.runner import Task

_UPLOAD = "archive"
MOST_SHOWN = 50
"""Of each sort of finding. The report's file has more."""
MOST_REPORTED = 200_000
_LABELS = {"kind": "“Kind”", "symbols": "“Symbols”", "regions": "“Regions”", "column": "“Column”"}
_LABELS |= {"every_grid": "“Every grid”"}
"""Those of the desk's form, for a task's report."""
_PER_COMMIT = 1000
_SECONDS_PER_COMMIT = 1.0
_USES = {
    "book": "in the book {!r}",
    "claim": "in the claim {!r}",
    "edition": "assigned to {}",
    "published": "published according to {}",
    "retired": "retired from {}",
}


@dataclass(frozen=True, slots=True)
class Imported:
    place: Place


@dataclass(frozen=True, slots=True)
class Duplicate:
    place: Place
    twin: Twin | str
    """The stored puzzle or, in a dry run, the place of a copy that would have been stored."""
    taken_from_stock: bool = False
    """Whether the twin leaves the stock because of this import."""
    printings: Sequence[Appearance] = ()
    conflict: bool = False
    """Whether a puzzle that was published elsewhere is due to be printed again."""

    def describe(self, dry_run: bool) -> str:
        twin = self.twin
        if isinstance(twin, str):
            return f"{self.place}: duplicate of {twin}"
        origin = twin.source or (twin.batch and f"batch {twin.batch}")
        text = f"{self.place}: duplicate of puzzle {twin.id}" + (f" ({origin})" if origin else "")
        if self.printings:
            papers = " and ".join(f"{paper.slug} on {paper.date}" for paper in self.printings)
            relation = "which is due to be printed in" if self.conflict else "assigned to"
            return f"{text}, {relation} {papers}"
        if self.taken_from_stock:
            return f"{text}, which {'would be' if dry_run else 'is now'} taken out of the stock"
        return f"{text}, {_USES[twin.purpose].format(twin.used_by)}" if twin.purpose else text


Fate = Imported | Duplicate | Refusal | Remark


@dataclass(slots=True)
class ImportTally:
    read: int = 0
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    taken_from_stock: int = 0
    conflicts: int = 0

    def count(self, fate: Fate) -> None:
        self.read += not isinstance(fate, Remark)
        self.added += isinstance(fate, Imported)
        self.refused += isinstance(fate, Refusal)
        if isinstance(fate, Duplicate):
            self.duplicates += 1
            self.taken_from_stock += fate.taken_from_stock
            self.conflicts += fate.conflict


@action(Permission.CHANGE_STOCK)
def import_puzzles(
    call: Call,
    items: Iterable[Entry | Refusal | Remark],
    *,
    published: bool,
    dry_run: bool,
    workers: int,
) -> Generator[Fate, None, None]:
    """Say what became of each item, in order, and only once that is committed."""
    job = _Import(published, dry_run, call.now())
    with closing(map_in_order(_grade_puzzle, items, workers, prepare)) as results:
        for chunk in _chunks(results):
            with call.engine.begin() as connection:
                graded = [each for each in chunk if isinstance(each, GradedEntry)]
                fates = iter(job.take(connection, graded) if graded else ())
            yield from (next(fates) if isinstance(each, GradedEntry) else each for each in chunk)


class _Import:
    """One run of `import`.

    A published puzzle is stored and marked as used in one transaction, so no edition can take it
    in between, and a run that is cut short can simply be repeated.
    """

    def __init__(self, published: bool, dry_run: bool, now: datetime) -> None:
        self._published = published
        self._dry_run = dry_run
        self._now = now
        # What a dry run would have written.
        self._would_add: dict[str, str] = {}
        self._would_withdraw: set[int] = set()

    def take(self, connection: Connection, graded: list[GradedEntry]) -> list[Imported | Duplicate]:
        fingerprints = [each.puzzle.fingerprint for each in graded]
        if self._dry_run:
            twins = find_twins(connection, fingerprints)
            new, withdrawn = self._rehearse(graded, twins)
        else:
            new, withdrawn = self._store(connection, graded)
            # Read last, to see an edition that took a twin while we waited for its row.
            twins = find_twins(connection, fingerprints)
        printed = (twin.id for twin in twins.values() if twin.purpose is Purpose.EDITION)
        printings = appearances(connection, printed, self._now)
        fates: list[Imported | Duplicate] = []
        for each, fingerprint in zip(graded, fingerprints, strict=True):
            if fingerprint in new:
                new.remove(fingerprint)
                fates.append(Imported(each.place))
            elif twin := twins.get(fingerprint):
                papers = printings.get(twin.id, ())
                conflict = self._published and any(paper.future for paper in papers)
                fates.append(Duplicate(each.place, twin, twin.id in withdrawn, papers, conflict))
                withdrawn.discard(twin.id)
            else:
                fates.append(Duplicate(each.place, self._would_add[fingerprint]))
        return fates

    def _store(
        self, connection: Connection, graded: list[GradedEntry]
    ) -> tuple[set[str], set[int]]:
        """Return the fingerprints that were new, and the ids of twins that left the stock."""
        sources = [_storable(str(each.place)) for each in graded]
        new = store_puzzles(connection, [each.puzzle for each in graded], sources)
        marked: set[int] = set()
        if self._published:
            stored = find_twins(connection, (each.puzzle.fingerprint for each in graded))
            for file, of_file in groupby(graded, lambda each: each.place.file):
                ids = [stored[each.puzzle.fingerprint].id for each in of_file]
                name = _storable(PurePath(file).name)
                marked.update(mark_used(connection, ids, Purpose.PUBLISHED, name))
        return set(new), marked - set(new.values())

    def _rehearse(
        self, graded: list[GradedEntry], twins: dict[str, Twin]
    ) -> tuple[set[str], set[int]]:
        """Return what `_store` would."""
        new = set()
        for each in graded:
            fingerprint = each.puzzle.fingerprint
            if fingerprint not in twins and fingerprint not in self._would_add:
                self._would_add[fingerprint] = str(each.place)
                new.add(fingerprint)
        unused = {twin.id for twin in twins.values() if self._published and twin.purpose is None}
        withdrawn = unused - self._would_withdraw
        self._would_withdraw |= withdrawn
        return new, withdrawn


def _grade_puzzle(item: Entry | Refusal | Remark) -> GradedEntry | Refusal | Remark:
    """A complete grid may be typed to have it checked, but it must never be printed as a puzzle."""
    if isinstance(item, Entry) and all(item.grid.values):
        return Refusal(item.place, COMPLETE)
    return grade_item(item)


def _chunks(
    results: Iterable[GradedEntry | Refusal | Remark],
) -> Iterator[list[GradedEntry | Refusal | Remark]]:
    """Cut by time as well as by number, since one hard puzzle can take as long as a thousand."""
    chunk, started = [], time.monotonic()
    for result in results:
        chunk.append(result)
        if len(chunk) == _PER_COMMIT or time.monotonic() - started > _SECONDS_PER_COMMIT:
            yield chunk
            chunk, started = [], time.monotonic()
    if chunk:
        yield chunk


def _storable(text: str) -> str:
    """A file's name may not be UTF-8, and a JSON key may hold a NUL. Postgres takes neither."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "")


@action(Permission.CHANGE_STOCK)
def start_dry_run(call: Call, content: bytes, options: dict[str, Any]) -> int:
    """Start a task that tries an uploaded file, and return its id."""
    _choices_of(options)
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
            title, options = (
                f"Import of {trial.options['name']}",
                trial.options | {"dry_run": False},
            )
            uploads = {_UPLOAD: read_file(connection, trial.id, _UPLOAD, made=False)}
            task_id = add_task(connection, "importing", title, options, uploads)
            add_to_result(connection, trial.id, {"imported_by": task_id})
        return int(task_id)


def _choices_of(options: Mapping[str, Any]) -> ReadOptions:
    rules = Stated.parse(*map(options.get, ("kind", "regions", "symbols")))
    return ReadOptions(options.get("column"), options.get("every_grid", False), rules)


@action(Permission.CHANGE_STOCK)
def run_import(call: Call, task: "Task") -> dict[str, Any]:
    content, options = task.upload(_UPLOAD), task.options
    total = 0
    for item in _read(content, options):
        total += not isinstance(item, Remark)
        task.report(0)
    published, dry_run = options["published"], options["dry_run"]
    items = _read(content, options)
    fates = import_puzzles(call, items, published=published, dry_run=dry_run, workers=1)
    tally = ImportTally()
    rows: list[list[str]] = []
    shown: dict[str, list[Any]] = {"conflict": [], "refused": [], "duplicate": [], "remark": []}
    with closing(fates):
        for fate in (_as_at_first(each, task) for each in fates):
            tally.count(fate)
            task.report(tally.read, total)
            if isinstance(fate, Imported):
                continue
            sort, text = _finding(fate, dry_run)
            if len(rows) < MOST_REPORTED:
                rows.append([sort, text])
            if len(shown[sort]) < MOST_SHOWN or sort == "conflict":
                shown[sort].append({"text": text, "printings": _coming_printings(fate)})
    if rows:
        task.keep("report.csv", b"".join(WRITERS["csv"](("finding", "detail"), rows)))
    return asdict(tally) | {"findings": shown}


def _read(content: bytes, options: Mapping[str, Any]) -> Iterator[Entry | Refusal | Remark]:
    """From memory, so that nothing in it, or in its name, can be taken for a path."""
    try:
        yield from read_puzzles(io.BytesIO(content), options["name"], _choices_of(options))
    except FormatError as error:
        yield error.refusal


def _as_at_first(fate: Fate, task: "Task") -> Fate:
    """An import that begins again meets the puzzles that it stored itself. They count as added."""
    if isinstance(fate, Duplicate) and not isinstance(twin := fate.twin, str):
        is_own = twin.source == str(fate.place) and twin.created_at >= task.stored.created_at
        if is_own and not (task.options["dry_run"] or fate.taken_from_stock or fate.conflict):
            return Imported(fate.place)
    return fate


def _finding(fate: Duplicate | Refusal | Remark, dry_run: bool) -> tuple[str, str]:
    if isinstance(fate, Duplicate):
        return "conflict" if fate.conflict else "duplicate", fate.describe(dry_run)
    return "refused" if isinstance(fate, Refusal) else "remark", fate.problem.line(_LABELS.get)


def _coming_printings(fate: Fate) -> list[dict[str, Any]]:
    due = fate.printings[:1] if isinstance(fate, Duplicate) and fate.conflict else ()
    return [{"slug": each.slug, "date": str(each.date), "slot": each.slot} for each in due]
