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
from typing import IO, TYPE_CHECKING, Any, Literal, Self

from sqlalchemy import Connection

from app.actions.batches import beside_a_mix, read_order
from app.actions.call import Call, Permission, action
from app.actions.downloads import zipped
from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError, PuzzleError, RequestError, counted, within
from gridpress.formats.entries import Stated
from gridpress.formats.writing import CODECS, SQLITE, Codec, opensudoku
from gridpress.generating.generate import prepare
from gridpress.grading.hints import compact_hints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from gridpress.whole_files import whole_file
from models.names import check_name
from models.pipeline.batches import get_batch
from models.refusals import NameTakenError, NotFoundError, UnconfirmedError
from models.stock.puzzles import StoredPuzzle, count_puzzles, count_quickly, stream_puzzles
from models.stock.selection import Selection, page_of_ids
from models.stock.uses import (
    LONGEST_CLAIM_NAME,
    Claim,
    ListedClaim,
    Purpose,
    ShortMixError,
    claim,
    find_claim,
    list_claims,
    stream_used,
)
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
_SAVED_AS = {"opensudoku": "xml", "solo": "txt"}


@dataclass(frozen=True, slots=True)
class Pack:
    """The puzzles that are asked for."""

    selection: Selection
    limit: int | None = None
    mix: Mapping[Slot, int] = field(default_factory=dict)
    claim: str | None = None
    hints: bool = False
    yes: bool = False
    """Whether a new claim that does not say how many may take all that match."""
    kept_back: frozenset[int] = frozenset()
    """The ids of used puzzles that solvers must not have yet."""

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
            check_name(claim, "claim", LONGEST_CLAIM_NAME, at="claim")
            if selection.include_used:
                words = "a claim takes unused puzzles only, so it cannot go with {@all}"
                raise RequestError(words, code="contradiction", at="claim")
        slots = {}
        if mix is not None:
            others = {"limit": limit, "batch": selection.batch, "all": selection.include_used}
            for name in filter(others.get, others):
                raise beside_a_mix(name)
            options = selection.given()
            order = read_order(None, mix, **options)
            slots = {Slot(level=each.level, **options): count for each, count in order.items()}
            selection = replace(selection, kind=next(iter(order)).kind)
        return cls(selection, limit, slots, claim, hints, yes)

    @property
    def count(self) -> int | None:
        """How many at most, if that is said."""
        return sum(self.mix.values()) or self.limit

    @property
    def amount(self) -> int | dict[str, int] | None:
        return {slot.level: count for slot, count in self.mix.items()} or self.limit

    def bound_for(self, output: "Output") -> Self:
        return replace(self, selection=replace(self.selection, to_draw=output.codec.name in _DRAWN))

    def of_level(self, slot: Slot) -> Selection:
        return replace(self.selection, level=slot.level)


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

        `look` may have a `title`, and for a PDF `paper`, `per_page` and `language`.
        """
        if format_name is None:
            format_name = _ending(out) if isinstance(out, Path) else "txt"
            format_name = _ENDINGS.get(format_name, format_name)
            if format_name not in FORMATS:
                words = "say which {@format} to write: {known}"
                raise RequestError(words, code="no_format", at="format", known=", ".join(FORMATS))
        name = format_name.strip().lower()
        if name not in FORMATS:
            with within("format", place=""):
                raise RequestError.unknown("format", format_name, FORMATS)
        codec = _codec(name, symbols, {key: each for key, each in look.items() if each is not None})
        if not codec.holds_one and isinstance(out, Path) and out.is_dir():
            raise RequestError(f"{out} is a folder; {name} is written as one file")
        return cls(codec, out, symbols)

    @property
    def folder(self) -> Path | None:
        """Where each puzzle gets a file of its own, if it does."""
        if not self.codec.holds_one or not isinstance(self.out, Path):
            return None
        names_a_file = self.out.exists() or _ending(self.out) == self.codec.name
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
        if folder := self.folder:
            folder.mkdir(parents=True, exist_ok=True)
            yield partial(self._write_each, folder)
        elif isinstance(self.out, Path):
            self.out.parent.mkdir(parents=True, exist_ok=True)
            with whole_file(self.out) as stream:
                yield partial(self._write, stream)
        else:
            yield partial(self._write, self.out)
            self.out.flush()

    def _write_each(self, folder: Path, puzzles: Iterable[StoredPuzzle]) -> None:
        for puzzle in puzzles:
            with whole_file(folder / f"sudoku-{puzzle.id:06}.{self.codec.name}") as stream:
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
    on_claim: Callable[[Claim], None],
    on_progress: Callable[[int], None],
) -> int:
    """Write the pack's puzzles, oldest first, and return how many.

    A claim is committed before any of its puzzles leaves. If writing then fails, the same call
    writes the same puzzles, so none is lost and none goes to two customers.
    """
    count = 0

    def reported(puzzles: Iterable[StoredPuzzle]) -> Iterator[StoredPuzzle]:
        nonlocal count
        for puzzle in puzzles:
            yield puzzle
            count += 1
            on_progress(count)

    pack = pack.bound_for(output)
    with call.engine.connect() as connection:
        _check(connection, pack, output)
        if pack.selection.include_used and (pack.hints or output.codec.name not in _ARCHIVES):
            pack = replace(pack, kept_back=frozenset(unanswered_puzzles(connection, call.now())))
    # The output is opened first, so that a mistyped path claims and generates nothing.
    with output.opened() as write, ExitStack() as stack:
        if made := with_stock(call.engine, partial(_reserve, pack, output), call.restock):
            on_claim(made)
            pack = replace(pack, claim=made.name)
        puzzles = _stream(stack.enter_context(call.engine.connect()), pack)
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
        return made, list(stream_used(connection, Purpose.CLAIM, made.name))


@action(Permission.READ_STOCK)
def all_claims(call: Call) -> list[ListedClaim]:
    with call.engine.connect() as connection:
        return list_claims(connection)


@action(Permission.READ_STOCK)
def claim_named(call: Call, name: str) -> Claim:
    with call.engine.connect() as connection:
        if found := find_claim(connection, name, Selection()):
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
        taken = pack.claim and find_claim(connection, pack.claim, Selection())
        if taken and not again:
            words = f"there is a claim {taken.name!r} already; open it below, or choose a new name"
            raise NameTakenError(words, at="claim")
        _check(connection, pack, output)
        count = taken.count if taken else _count(connection, pack)
        with within("mix" if pack.mix else "limit", place=""):
            output.check_count(count)
            if count > MOST_IN_A_TASK:
                words = (
                    f"the desk exports at most {MOST_IN_A_TASK:,} at a time, and this is {count:,}"
                )
                raise RequestError(words)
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
    stem, name = f"sudoku-{task.stored.id}", output.codec.name
    if isinstance(output.out, io.BytesIO):
        task.keep(f"{stem}.{_SAVED_AS.get(name, name)}", output.out.getvalue())
    else:
        files = {file.name: file.read_bytes() for file in sorted(task.folder.iterdir())}
        task.keep(f"{stem}-{name}.zip", zipped(files))
    return {"count": count, "is_new_claim": any(claim.new for claim in claims)}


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
        raise RequestError(
            f"hints go with json, jsonl or sqlite, not {output.codec.name}", at="hints"
        )
    output.check_count(sum(pack.mix.values()))
    if pack.selection.batch is not None:
        get_batch(connection, pack.selection.batch)
    if pack.claim and find_claim(connection, pack.claim, pack.selection, pack.amount):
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
    for kind in [selection.kind] if selection.kind else KINDS:
        try:
            output.codec.check(kind, output.symbols)
        except RequestError:
            first = page_of_ids(connection, replace(selection, kind=kind), 1)
            is_among = first and (
                not limit or first[0] in page_of_ids(connection, selection, limit)
            )
            if selection.kind or is_among:
                raise


def _reserve(pack: Pack, output: Output, connection: Connection) -> Claim | None:
    """Make the claim, if there is one. Raises `ShortfallError` if a mix needs more stock."""
    if pack.claim is None:
        found = {slot: count_puzzles(connection, pack.of_level(slot)) for slot in pack.mix}
        if missing := Counter(pack.mix) - Counter(found):
            raise ShortfallError(missing)
        return None
    try:
        made = claim(connection, pack.claim, pack.selection, pack.amount)
    except ShortMixError as short:
        raise ShortfallError(+Counter({x: short.missing[x.level] for x in pack.mix})) from None
    output.check_count(made.count)
    puzzles = stream_used(connection, Purpose.CLAIM, made.name)
    for _ in output.codec.check_each(puzzles, output.symbols):
        pass
    return made


def _stream(connection: Connection, pack: Pack) -> Iterator[StoredPuzzle]:
    if pack.claim is not None:
        return stream_used(connection, Purpose.CLAIM, pack.claim)
    if not pack.mix:
        most = pack.limit and pack.limit + len(pack.kept_back)
        found = stream_puzzles(connection, pack.selection, most)
        return islice((each for each in found if each.id not in pack.kept_back), pack.limit)
    levels = (stream_puzzles(connection, pack.of_level(slot), n) for slot, n in pack.mix.items())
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
    return _Hinted(
        **{each.name: getattr(puzzle, each.name) for each in fields(puzzle)}, hints=hints
    )


def _ending(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


# The drawing libraries are slow to load, so only the formats that draw import them.
def _codec(name: str, symbols: str | None, look: dict[str, Any]) -> Codec:
    if name == "pdf":
        return _worksheets(symbols, look)
    if name == "opensudoku" and look.keys() == {"title"}:
        from publishing.settings.values import clean_name

        try:
            return opensudoku(clean_name(look["title"]))
        except RequestError as error:
            raise RequestError("{@title} {cause}", at="title", cause=error.problem) from None
    for option in sorted(look.keys() - ({"title"} if name == "opensudoku" else set())):
        formats = "pdf or opensudoku" if option == "title" else "pdf"
        words = "{@" + option + "} goes with {formats}, not with {format}"
        raise RequestError(words, code="contradiction", at=option, formats=formats, format=name)
    if name in ("svg", "png"):
        return _picture("svg" if name == "svg" else "png", symbols)
    Stated.parse(symbols=symbols)
    return SQLITE if name == "sqlite" else CODECS[name]


def _picture(extension: Literal["svg", "png"], symbols: str | None) -> Codec:
    from publishing.pages.worksheets import puzzle_picture

    return Codec(
        extension,
        lambda puzzles, _: (puzzle_picture(puzzle, extension, symbols) for puzzle in puzzles),
        KINDS,
        holds_one=True,
        is_text=extension == "svg",
        objection=partial(_undrawable, symbols),
    )


def _worksheets(symbols: str | None, look: dict[str, Any]) -> Codec:
    from publishing.pages.worksheets import MOST_PUZZLES, Worksheets

    sheets = Worksheets.parse(**look)

    def write(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[bytes]:
        yield sheets.pdf(_some(puzzles), symbols)

    objection = partial(_undrawable, symbols)
    return Codec("pdf", write, KINDS, is_text=False, most=MOST_PUZZLES, objection=objection)


def _undrawable(symbols: str | None, puzzle: Puzzle) -> str | None:
    from publishing.drawing.fonts import standard_typeface
    from publishing.pages.layout.figure import check_drawable
    from publishing.settings.values import check_symbols

    grid = Grid.of(puzzle).in_symbols(symbols)
    try:
        check_drawable(grid.constraints)
        check_symbols(grid)
        standard_typeface().medium.check("".join(grid.alphabet))
    except GridpressError as error:
        return str(error)
    return None


def _some(puzzles: Iterable[Puzzle]) -> list[Puzzle]:
    if not (some := list(puzzles)):
        raise GridpressError("no puzzle matches, so there is nothing to write")
    return some
