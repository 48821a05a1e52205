"""Exports and claims: which puzzles leave the stock, in what form, and where they go.

A command writes them itself. The desk starts a task, whose file is then downloaded.
"""

import heapq
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field, fields, replace
from functools import partial
from itertools import islice
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, Self

from sqlalchemy import Connection

from app.actions.batches import beside_a_mix, read_order
from app.actions.call import Call, Permission, action
from app.actions.downloads import Download, zipped
from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError, PuzzleError, RequestError, counted, within
from gridpress.formats.entries import stated
from gridpress.formats.writing import CODECS, SQLITE, Codec, opensudoku
from gridpress.generating.generate import prepare
from gridpress.grading.hints import compact_hints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from gridpress.whole_files import whole_file
from models.names import check_name
from models.pipeline.batches import get_batch
from models.refusals import NameTakenError, NotFoundError, UnconfirmedError
from models.stock import uses
from models.stock.puzzles import StoredPuzzle, count_puzzles, count_quickly, stream_puzzles
from models.stock.selection import Selection, page_of_ids, stored_kinds
from models.stock.uses import Claim, Purpose, ShortMixError
from models.tasks import add_task
from publishing.calendar.store import unanswered_puzzles
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, with_stock

if TYPE_CHECKING:
    from workers.runner import Task

MOST_IN_A_TASK = 100_000
_ARCHIVES = ("txt", "csv", "jsonl")
"""The formats for one's own records. The others are for solvers."""
_DRAWN = ("pdf", "svg", "png")
FORMATS = (*CODECS, "sqlite", *_DRAWN)
Write = Callable[[Iterable[StoredPuzzle]], None]

_ENDINGS = {"xml": "opensudoku", "db": "sqlite", "sqlite3": "sqlite"}


@dataclass(frozen=True, slots=True)
class Pack:
    """The puzzles that are asked for."""

    selection: Selection
    limit: int | None = None
    mix: Mapping[str, int] = field(default_factory=dict)
    """So many of each level."""
    claim: str | None = None
    hints: bool = False
    yes: bool = False
    """Whether a new claim that does not say how many may take all that match."""

    @classmethod
    def parse(
        cls,
        selection: Selection,
        limit: int | None = None,
        mix: str | Mapping[str, int] | None = None,
        claim: str | None = None,
        *,
        hints: bool = False,
        yes: bool = False,
    ) -> Self:
        if limit is not None and limit < 1:
            raise RequestError("the limit must be 1 or more", at="limit")
        if claim is not None:
            check_name(claim, "claim", uses.LONGEST_CLAIM_NAME, at="claim")
            if selection.include_used:
                words = "a claim takes unused puzzles only, so it cannot go with {@all}"
                raise RequestError(words, code="contradiction", at="claim")
        if mix is None:
            return cls(selection, limit, {}, claim, hints, yes)
        others = {"limit": limit, "batch": selection.batch, "all": selection.include_used}
        for name in filter(others.get, others):
            raise beside_a_mix(name)
        order = read_order(None, mix, **selection.given())
        counts = {str(request.level): count for request, count in order.items()}
        return cls(replace(selection, kind=next(iter(order)).kind), None, counts, claim, hints, yes)

    @property
    def count(self) -> int | None:
        """How many at most, if that is said."""
        return sum(self.mix.values()) or self.limit

    def bound_for(self, output: "Output") -> Self:
        return replace(self, selection=replace(self.selection, to_draw=output.codec.name in _DRAWN))


@dataclass(frozen=True, slots=True)
class Output:
    """Where an export goes and in what form: one file, or a folder with a file for each puzzle."""

    codec: Codec
    out: Path | IO[bytes]
    symbols: str | None = None

    @classmethod
    def parse(
        cls, format_name: str | None, out: Path | IO[bytes], symbols: str | None = None, **look: Any
    ) -> Self:
        """Without a format, the ending of the file's name gives it. A stream gets txt.

        `look` may have a `title`, and for a PDF `paper`, `per_page`, `language` and `candidates`.
        """
        ending = _ending(out) if isinstance(out, Path) else "txt"
        name = (format_name or _ENDINGS.get(ending, ending)).strip().lower()
        if name not in FORMATS:
            lead = "unknown format {given!r}; choose from" if format_name else "give {@format}:"
            code, known = "unknown" if format_name else "no_format", ", ".join(FORMATS)
            raise RequestError(lead + " {known}", code=code, at="format", given=name, known=known)
        codec = _codec(name, symbols, {key: each for key, each in look.items() if each is not None})
        if not codec.holds_one and isinstance(out, Path) and out.is_dir():
            raise RequestError(f"{out} is a folder; {name} is written as one file")
        return cls(codec, out, symbols)

    @property
    def ending(self) -> str:
        return self.codec.ending or self.codec.name

    @property
    def folder(self) -> Path | None:
        """Where each puzzle gets a file of its own, if it does."""
        if not self.codec.holds_one or not isinstance(self.out, Path):
            return None
        names_a_file = self.out.exists() or _ending(self.out) == self.ending
        return self.out if self.out.is_dir() or not names_a_file else None

    def check_count(self, count: int) -> None:
        self.codec.check_count(count)
        if self.codec.holds_one and self.folder is None and count > 1:
            raise RequestError(
                "one {format} file holds one puzzle, and several are selected",
                code="holds_one",
                advice="give {@out} FOLDER for a file each, or {@limit} 1",
                format=self.codec.name,
            )

    @contextmanager
    def opened(self) -> Iterator[Write]:
        if not isinstance(self.out, Path):
            yield partial(self._write, self.out)
            self.out.flush()
        elif folder := self.folder:
            folder.mkdir(parents=True, exist_ok=True)
            yield partial(self._write_each, folder)
        else:
            self.out.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.out) as stream:
                yield partial(self._write, stream)

    def _write_each(self, folder: Path, puzzles: Iterable[StoredPuzzle]) -> None:
        for puzzle in puzzles:
            with whole_file(folder / f"sudoku-{puzzle.id:06}.{self.ending}") as stream:
                self._write(stream, [puzzle])

    def _write(self, stream: IO[bytes], puzzles: Iterable[Puzzle]) -> None:
        if self.codec.holds_one:
            self.check_count(len(puzzles := _some(islice(puzzles, 2))))
        stream.writelines(self.codec.encode(puzzles, self.symbols))


@action(Permission.CHANGE_STOCK)
def export_puzzles(
    call: Call,
    pack: Pack,
    output: Output,
    *,
    workers: int,
    on_claim: Callable[[Claim], None] = lambda _: None,
    on_progress: Callable[[int], None] = lambda _: None,
) -> int:
    """Write the pack's puzzles, oldest first, and return how many.

    A claim is committed before any of its puzzles leaves. If writing then fails, the same call
    writes the same puzzles, so none is lost and none goes to two customers.
    """
    count = 0

    def reported(puzzles: Iterable[StoredPuzzle]) -> Iterator[StoredPuzzle]:
        nonlocal count
        for count, puzzle in enumerate(puzzles, 1):
            yield puzzle
            on_progress(count)

    pack, kept_back = pack.bound_for(output), set[int]()
    with call.engine.connect() as connection:
        _check(connection, pack, output)
        if pack.selection.include_used and (pack.hints or output.codec.name not in _ARCHIVES):
            kept_back = set(unanswered_puzzles(connection, call.now()))  # Not for solvers yet.
    # The output is opened first, so that a mistyped path claims and generates nothing.
    with output.opened() as write, ExitStack() as stack:
        if made := with_stock(call.engine, partial(_reserve, pack, output), call.restock):
            on_claim(made)
            pack = replace(pack, claim=made.name)
        puzzles = _stream(stack.enter_context(call.engine.connect()), pack, kept_back)
        if pack.hints:
            puzzles = stack.enter_context(closing(map_in_order(_hinted, puzzles, workers, prepare)))
        write(reported(puzzles))
    return count


@action(Permission.CHANGE_STOCK)
def claim_records(call: Call, pack: Pack, most: int) -> tuple[Claim, list[StoredPuzzle]]:
    """For an answer that holds the puzzles themselves, and so no more than `most`."""
    output = Output(replace(CODECS["json"], most=most), io.BytesIO())
    with call.engine.connect() as connection:
        _check(connection, pack, output)
    made = with_stock(call.engine, partial(_reserve, pack, output), call.restock)
    assert made is not None
    with call.engine.connect() as connection:
        return made, list(uses.stream_used(connection, Purpose.CLAIM, made.name))


@action(Permission.READ_STOCK)
def all_claims(call: Call) -> list[Claim]:
    with call.engine.connect() as connection:
        return uses.list_claims(connection)


@action(Permission.READ_STOCK)
def claim_named(call: Call, name: str) -> Claim:
    with call.engine.connect() as connection:
        if found := uses.find_claim(connection, name):
            return found
    raise NotFoundError(f"there is no claim {name!r}")


@action(Permission.READ_STOCK)
def count_matches(call: Call, selection: Selection) -> int | None:
    """None if there are too many to count quickly."""
    with call.engine.connect() as connection:
        return count_quickly(connection, selection)


@action(Permission.CHANGE_STOCK)
def start_export(call: Call, options: dict[str, Any], *, again: bool = False) -> int:
    """Start a task for the options that `_read` reads, and return its id.

    Unless it is to give a claim's puzzles `again`, the claim's name must be a new one: somebody
    who has chosen puzzles by a search must not be given another customer's.
    """
    pack, output = _read(options, Path("folder"))
    with call.engine.begin() as connection:
        taken = pack.claim and uses.find_claim(connection, pack.claim)
        if taken and not again:
            words = f"there is a claim {taken.name!r} already; open it below, or choose a new name"
            raise NameTakenError(words, at="claim")
        _check(connection, pack, output)
        count = taken.puzzles if taken else _count(connection, pack)
        with within("mix" if pack.mix else "limit", place=""):
            output.check_count(count)
            if count > MOST_IN_A_TASK:
                raise RequestError(f"a task exports at most {MOST_IN_A_TASK:,}, not {count:,}")
        if pack.claim and not (taken or pack.mix):
            options = options | {"limit": count}  # The stock may grow before the task runs.
        what = f"Claim “{pack.claim}”" if pack.claim else "Export"
        title = f"{what} as {output.codec.name}"
        return add_task(connection, "exporting", title, options | {"expected": count})


@action(Permission.CHANGE_STOCK)
def run_export(call: Call, task: "Task") -> dict[str, Any]:
    pack, output = _read(task.options, task.folder)
    claims: list[Claim] = []
    report = partial(task.report, total=task.options["expected"])
    count = export_puzzles(
        call, pack, output, workers=1, on_claim=claims.append, on_progress=report
    )
    file = _packed(f"sudoku-{task.stored.id}", output)
    task.keep(file.name, file.content)
    return {"count": count, "is_new_claim": any(claim.new for claim in claims)}


@action(Permission.CHANGE_STOCK)
def export_file(call: Call, options: Mapping[str, Any], most: int) -> Download:
    """For an answer that is the file itself, and so has no more than `most` puzzles."""
    with TemporaryDirectory() as folder:
        pack, output = _read(options, Path(folder))
        with call.engine.connect() as connection:
            taken = pack.claim and uses.find_claim(connection, pack.claim)
            count = taken.puzzles if taken else _count(connection, pack)
        if count > most:
            words = f"one answer holds at most {most:,} puzzles, not {count:,}"
            raise RequestError(words, at="mix" if pack.mix else "limit")
        export_puzzles(call, pack, output, workers=1)
        return _packed("sudoku", output)


def _packed(stem: str, output: Output) -> Download:
    if isinstance(output.out, io.BytesIO):
        return Download(f"{stem}.{output.ending}", output.out.getvalue())
    assert output.folder is not None
    files = {file.name: file.read_bytes() for file in sorted(output.folder.iterdir())}
    return Download(f"{stem}-{output.codec.name}.zip", zipped(files))


def _read(options: Mapping[str, Any], folder: Path) -> tuple[Pack, Output]:
    """A format that holds one puzzle to a file goes to the folder, and any other to memory."""
    output = Output.parse(options["format"], io.BytesIO(), options["symbols"], **options["look"])
    output = replace(output, out=folder) if output.codec.holds_one else output
    asked: dict[str, Any] = {x: options.get(x) for x in ("limit", "mix", "claim", "hints", "yes")}
    return Pack.parse(Selection.parse(**options["selection"]), **asked).bound_for(output), output


def _count(connection: Connection, pack: Pack) -> int:
    if pack.mix:
        return sum(pack.mix.values())
    if not (matching := count_puzzles(connection, pack.selection)):
        raise RequestError("no puzzle matches, so there is nothing to export")
    if pack.claim and (pack.limit or 0) > matching:
        raise RequestError(f"say how many to claim for good, from 1 to {matching:,}", at="limit")
    return min(matching, pack.limit or matching)


def _check(connection: Connection, pack: Pack, output: Output) -> None:
    """Refuse what can be refused before any work is done."""
    if pack.hints and not output.codec.has_hints:
        words = f"hints go with json, jsonl or sqlite, not {output.codec.name}"
        raise RequestError(words, at="hints")
    output.check_count(sum(pack.mix.values()))
    if pack.selection.batch is not None:
        get_batch(connection, pack.selection.batch)
    amount = pack.mix or pack.limit
    if pack.claim and uses.find_claim(connection, pack.claim, pack.selection, amount):
        return
    _check_kinds(connection, output, pack.selection, pack.limit)
    if pack.claim and not pack.count and (count := count_puzzles(connection, pack.selection)):
        output.check_count(count)
        if not pack.yes:
            fact = "with no limit, this claim takes all that match, for good"
            raise UnconfirmedError(
                f"{fact}: {counted(count, 'puzzle')}", "you want them all", "yes"
            )


def _check_kinds(
    connection: Connection, output: Output, selection: Selection, limit: int | None
) -> None:
    """Refuse before the first puzzle is written, if any of them cannot be."""
    for kind in [selection.kind] if selection.kind else stored_kinds(connection):
        try:
            output.codec.check(kind, output.symbols)
        except RequestError:
            first = page_of_ids(connection, replace(selection, kind=kind), 1)
            chosen = page_of_ids(connection, selection, limit) if first and limit else first
            if selection.kind or not set(first).isdisjoint(chosen):
                raise


def _reserve(pack: Pack, output: Output, connection: Connection) -> Claim | None:
    """Make the claim, if there is one. Raises `ShortfallError` if a mix needs more stock."""
    if pack.claim is None:
        found = {x: count_puzzles(connection, replace(pack.selection, level=x)) for x in pack.mix}
        if missing := Counter(pack.mix) - Counter(found):
            raise _shortfall(pack, missing)
        return None
    try:
        made = uses.claim(connection, pack.claim, pack.selection, pack.mix or pack.limit)
    except ShortMixError as short:
        raise _shortfall(pack, short.missing) from None
    output.check_count(made.puzzles)
    puzzles = uses.stream_used(connection, Purpose.CLAIM, made.name)
    for _ in output.codec.check_each(puzzles, output.symbols):
        pass
    return made


def _shortfall(pack: Pack, missing: Mapping[str, int]) -> ShortfallError:
    return ShortfallError({Slot(level=x, **pack.selection.given()): n for x, n in missing.items()})


def _stream(connection: Connection, pack: Pack, kept_back: set[int]) -> Iterator[StoredPuzzle]:
    if pack.claim is not None:
        return uses.stream_used(connection, Purpose.CLAIM, pack.claim)
    if not pack.mix:
        most = pack.limit and pack.limit + len(kept_back)
        found = stream_puzzles(connection, pack.selection, most)
        return islice((each for each in found if each.id not in kept_back), pack.limit)
    of_level = {x: replace(pack.selection, level=x) for x in pack.mix}
    levels = (stream_puzzles(connection, of_level[x], count) for x, count in pack.mix.items())
    return heapq.merge(*levels, key=attrgetter("id"))


@dataclass(frozen=True, slots=True)
class _Hinted(StoredPuzzle):
    hints: str = field(kw_only=True)


def _hinted(puzzle: StoredPuzzle) -> StoredPuzzle:
    try:
        hints = compact_hints(puzzle)
    except PuzzleError as error:
        words = "puzzle {id}: {cause}"
        raise GridpressError(words, code="unfit", id=puzzle.id, cause=error.problem) from None
    return _Hinted(**{x.name: getattr(puzzle, x.name) for x in fields(puzzle)}, hints=hints)


def _ending(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


def _codec(name: str, symbols: str | None, look: dict[str, Any]) -> Codec:
    for option in sorted(look):
        formats = ["pdf", "opensudoku"] if option == "title" else ["pdf"]
        if name not in formats:
            words = "{@" + option + "} goes with {formats}, not with {format}"
            takers = " or ".join(formats)
            raise RequestError(words, code="contradiction", at=option, formats=takers, format=name)
    if name in _DRAWN:
        return _drawn(name, symbols, look)
    if look:
        from publishing.settings.values import clean_name

        try:
            return opensudoku(clean_name(look["title"]))
        except RequestError as error:
            raise RequestError("{@title} {cause}", at="title", cause=error.problem) from None
    stated(symbols=symbols)
    return SQLITE if name == "sqlite" else CODECS[name]


def _drawn(name: Any, symbols: str | None, look: dict[str, Any]) -> Codec:
    # The drawing libraries are slow to load, so only the formats that draw import them.
    from publishing.drawing.fonts import standard_typeface
    from publishing.pages.layout.figure import check_drawable
    from publishing.pages.worksheets import MOST_PUZZLES, Worksheets, puzzle_picture
    from publishing.settings.values import check_symbols

    def objection(puzzle: Puzzle) -> str | None:
        grid = Grid.of(puzzle).in_symbols(symbols)
        try:
            check_drawable(grid.constraints)
            check_symbols(grid)
            standard_typeface().medium.check("".join(grid.alphabet))
        except GridpressError as error:
            return str(error)
        return None

    def write(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[bytes]:
        some = _some(puzzles)
        yield sheets.pdf(some, symbols) if sheets else puzzle_picture(some[0], name, symbols)

    sheets = Worksheets.parse(**look) if name == "pdf" else None
    drawn = Codec(name, write, is_text=name == "svg", objection=objection)
    return replace(drawn, most=MOST_PUZZLES) if sheets else replace(drawn, holds_one=True)


def _some(puzzles: Iterable[Puzzle]) -> list[Puzzle]:
    if not (some := list(puzzles)):
        raise GridpressError("no puzzle matches, so there is nothing to write")
    return some
