"""Brings the puzzles of files into the database, each at most once."""

import time
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import PurePath

from sqlalchemy import Connection, Engine

from app.actions.examining import Graded, grade_item
from app.processes.parallel import map_in_order
from gridpress.formats.entries import COMPLETE, Entry, Place, Refusal, Remark
from gridpress.generating.generate import prepare
from models.publishing.editions import Appearance, appearances
from models.stock.puzzles import store_puzzles
from models.stock.uses import Purpose, Twin, find_twins, mark_used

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
class Added:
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


Outcome = Added | Duplicate | Refusal | Remark


@dataclass(slots=True)
class Tally:
    read: int = 0
    added: int = 0
    duplicates: int = 0
    refused: int = 0
    taken_from_stock: int = 0
    conflicts: int = 0

    def count(self, outcome: Outcome) -> None:
        self.read += not isinstance(outcome, Remark)
        self.added += isinstance(outcome, Added)
        self.refused += isinstance(outcome, Refusal)
        if isinstance(outcome, Duplicate):
            self.duplicates += 1
            self.taken_from_stock += outcome.taken_from_stock
            self.conflicts += outcome.conflict


class Import:
    """One run of `import`.

    A published puzzle is stored and marked as used in one transaction, so no edition can take it
    in between, and a run that is cut short can simply be repeated.
    """

    def __init__(self, engine: Engine, *, published: bool, dry_run: bool, now: datetime) -> None:
        self._engine = engine
        self._published = published
        self._dry_run = dry_run
        self._now = now
        # What a dry run would have written.
        self._would_add: dict[str, str] = {}
        self._would_withdraw: set[int] = set()

    def run(
        self, items: Iterable[Entry | Refusal | Remark], workers: int
    ) -> Generator[Outcome, None, None]:
        """Say what became of each item, in order, and only once that is committed."""
        with closing(map_in_order(_grade_puzzle, items, workers, prepare)) as results:
            for chunk in _chunks(results):
                with self._engine.begin() as connection:
                    graded = [each for each in chunk if isinstance(each, Graded)]
                    outcomes = iter(self._take(connection, graded) if graded else ())
                yield from (next(outcomes) if isinstance(each, Graded) else each for each in chunk)

    def _take(self, connection: Connection, graded: list[Graded]) -> list[Added | Duplicate]:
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
        outcomes: list[Added | Duplicate] = []
        for each, fingerprint in zip(graded, fingerprints, strict=True):
            if fingerprint in new:
                new.remove(fingerprint)
                outcomes.append(Added(each.place))
            elif twin := twins.get(fingerprint):
                papers = printings.get(twin.id, ())
                conflict = self._published and any(paper.future for paper in papers)
                outcomes.append(Duplicate(each.place, twin, twin.id in withdrawn, papers, conflict))
                withdrawn.discard(twin.id)
            else:
                outcomes.append(Duplicate(each.place, self._would_add[fingerprint]))
        return outcomes

    def _store(self, connection: Connection, graded: list[Graded]) -> tuple[set[str], set[int]]:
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

    def _rehearse(self, graded: list[Graded], twins: dict[str, Twin]) -> tuple[set[str], set[int]]:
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


def _grade_puzzle(item: Entry | Refusal | Remark) -> Graded | Refusal | Remark:
    """A complete grid may be typed to have it checked, but it must never be printed as a puzzle."""
    if isinstance(item, Entry) and all(item.grid.values):
        return Refusal(item.place, COMPLETE)
    return grade_item(item)


def _chunks(
    results: Iterable[Graded | Refusal | Remark],
) -> Iterator[list[Graded | Refusal | Remark]]:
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
