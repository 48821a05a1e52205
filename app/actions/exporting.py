"""Takes puzzles out of the stock for an export: which ones, their claim, and their hints."""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from operator import attrgetter
from typing import Self

from sqlalchemy import Connection, Engine

from app.actions.packing import Destination
from app.actions.submitting import read_order
from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError, PuzzleError, RequestError
from gridpress.generating.generate import prepare
from gridpress.grading.hints import compact_hints
from gridpress.puzzle.kinds import KINDS
from models.pipeline.batches import get_batch
from models.stock.puzzles import StoredPuzzle, count_puzzles, stream_puzzles
from models.stock.selection import Selection, page_of_ids
from models.stock.uses import (
    Claim,
    Purpose,
    check_name,
    claim,
    open_claim,
    stream_used,
    take_unused,
)
from publishing.settings.schedule import Slot
from publishing.stock import Restock, ShortfallError, with_stock


@dataclass(frozen=True, slots=True)
class Pack:
    """The puzzles that are asked for."""

    selection: Selection
    limit: int | None = None
    mix: Mapping[Slot, int] = field(default_factory=dict)
    claim_name: str | None = None
    hints: bool = False

    @classmethod
    def parse(
        cls,
        selection: Selection,
        limit: int | None = None,
        mix: str | Mapping[str, int] | None = None,
        claim_name: str | None = None,
        *,
        hints: bool = False,
    ) -> Self:
        if claim_name is not None:
            check_name(claim_name)
            if selection.include_used:
                raise RequestError("`claim` takes unused puzzles only, so it cannot go with `all`")
        if mix is None:
            return cls(selection, limit, {}, claim_name, hints)
        if limit or selection.level or selection.batch or selection.include_used:
            raise RequestError(
                "`mix` names the levels and their counts, and takes any unused puzzles; "
                "leave out `level`, `limit`, `batch` and `all`"
            )
        options = selection.given()
        order = read_order(None, mix, **options)
        if min(count for _, count in order) < 1:
            raise RequestError("the mix needs at least 1 puzzle of each level that it names")
        slots = {Slot(level=request.level, **options): count for request, count in order}
        selection = replace(selection, kind=order[0][0].kind)
        return cls(selection, None, slots, claim_name, hints)

    @property
    def count(self) -> int | None:
        """How many at most, if that is said."""
        return sum(self.mix.values()) or self.limit

    def bound_for(self, destination: Destination) -> Self:
        return replace(self, selection=replace(self.selection, to_draw=destination.draws))

    def of_level(self, slot: Slot) -> Selection:
        return replace(self.selection, level=slot.level)


@dataclass(frozen=True, slots=True)
class _Hinted(StoredPuzzle):
    hints: str = field(kw_only=True)


def export_puzzles(
    engine: Engine,
    pack: Pack,
    destination: Destination,
    restock: Restock,
    *,
    workers: int,
    on_claim: Callable[[Claim], None],
    on_progress: Callable[[int], None],
) -> int:
    """Write the pack's puzzles, oldest first, and return how many.

    A claim is committed before any of its puzzles leaves. If writing then fails, the same call
    writes the same puzzles, so none is lost and none goes to two customers.
    """
    count = 0

    def counted(puzzles: Iterable[StoredPuzzle]) -> Iterator[StoredPuzzle]:
        nonlocal count
        for puzzle in puzzles:
            yield puzzle
            count += 1
            on_progress(count)

    pack = pack.bound_for(destination)
    check_export(engine, pack, destination)
    # The destination is opened first, so that a mistyped path claims and generates nothing.
    with destination.opened() as write, ExitStack() as stack:
        if made := with_stock(engine, lambda each: _reserve(each, pack, destination), restock):
            on_claim(made)
            pack = replace(pack, claim_name=made.name)
        puzzles = _stream(stack.enter_context(engine.connect()), pack)
        if pack.hints:
            puzzles = stack.enter_context(closing(map_in_order(_hinted, puzzles, workers, prepare)))
        write(counted(puzzles))
    return count


def unlimited_claim(engine: Engine, pack: Pack) -> int:
    """How many puzzles would newly be reserved by a claim that does not say how many."""
    if pack.claim_name is None or pack.count:
        return 0
    with engine.connect() as connection:
        is_old = _is_claimed(connection, pack.claim_name)
        return 0 if is_old else count_puzzles(connection, pack.selection)


def check_export(engine: Engine, pack: Pack, destination: Destination) -> None:
    """Refuse what can be refused before any work is done."""
    if pack.hints and not destination.codec.has_hints:
        raise RequestError(f"`hints` go with json, jsonl or sqlite, not {destination.codec.name}")
    destination.check_count(sum(pack.mix.values()))
    with engine.connect() as connection:
        if pack.selection.batch is not None:
            get_batch(connection, pack.selection.batch)
        if pack.claim_name is None or not _is_claimed(connection, pack.claim_name):
            _check_kinds(connection, destination, pack.selection, pack.limit)


def _is_claimed(connection: Connection, name: str) -> bool:
    return any(islice(stream_used(connection, Purpose.CLAIM, name), 1))


def _check_kinds(
    connection: Connection, destination: Destination, selection: Selection, limit: int | None
) -> None:
    """Refuse before the first puzzle is written, if any of them cannot be."""
    for kind in [selection.kind] if selection.kind else KINDS:
        try:
            destination.codec.check(kind, destination.symbols)
        except RequestError:
            first = page_of_ids(connection, replace(selection, kind=kind), 1)
            within = first and (not limit or first[0] in page_of_ids(connection, selection, limit))
            if selection.kind or within:
                raise


def _reserve(connection: Connection, pack: Pack, destination: Destination) -> Claim | None:
    """Make the claim, if there is one. Raises `ShortfallError` if a mix needs more stock."""
    if (name := pack.claim_name) is None:
        _check_mix(pack, lambda wanted, _: count_puzzles(connection, wanted))
        return None
    levels = {slot.level: count for slot, count in pack.mix.items()}
    if not levels:
        made = claim(connection, name, pack.selection, pack.limit)
    elif earlier := open_claim(connection, name, pack.selection, mix=levels):
        made = earlier
    else:
        _check_mix(
            pack, lambda wanted, n: len(take_unused(connection, wanted, n, Purpose.CLAIM, name))
        )
        made = Claim(name, sum(levels.values()), new=True)
    pack = replace(pack, claim_name=made.name)
    destination.check_count(made.count)
    for _ in destination.codec.check_each(_stream(connection, pack), destination.symbols):
        pass
    return made


def _check_mix(pack: Pack, find: Callable[[Selection, int], int]) -> None:
    lacking = {slot: count - find(pack.of_level(slot), count) for slot, count in pack.mix.items()}
    if missing := {slot: count for slot, count in lacking.items() if count > 0}:
        raise ShortfallError(missing)


def _stream(connection: Connection, pack: Pack) -> Iterator[StoredPuzzle]:
    if pack.claim_name is not None:
        return stream_used(connection, Purpose.CLAIM, pack.claim_name)
    if not pack.mix:
        return stream_puzzles(connection, pack.selection, pack.limit)
    levels = (stream_puzzles(connection, pack.of_level(slot), n) for slot, n in pack.mix.items())
    return heapq.merge(*levels, key=attrgetter("id"))


def _hinted(puzzle: StoredPuzzle) -> StoredPuzzle:
    try:
        hints = compact_hints(puzzle)
    except PuzzleError as error:
        raise GridpressError(f"puzzle {puzzle.id}: {error}; run `gridpress verify`") from None
    return _Hinted(
        **{each.name: getattr(puzzle, each.name) for each in fields(puzzle)}, hints=hints
    )
