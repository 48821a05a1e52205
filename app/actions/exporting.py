"""Takes puzzles out of the stock, as one file or as a folder with a file for each."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Literal, Self

from sqlalchemy import Connection, Engine

from gridpress.errors import GridpressError, RequestError
from gridpress.formats.codecs.codec import Codec
from gridpress.formats.stated import Stated
from gridpress.formats.writing import CODECS
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from gridpress.whole_files import whole_file
from models.pipeline.batches import get_batch
from models.stock.claims import Claim, claim
from models.stock.puzzles import Selection, StoredPuzzle, count_puzzles, page_of_ids, stream_puzzles
from models.stock.uses import Purpose, stream_used


def _picture(extension: Literal["svg", "png"]) -> Codec:
    def write(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
        # Imported here because the drawing libraries are slow to load.
        from publishing.pages.picture import puzzle_picture

        return (puzzle_picture(puzzle, extension, symbols) for puzzle in puzzles)

    return Codec(extension, write, KINDS, holds_one=True, is_text=extension == "svg")


FORMATS = CODECS | {"svg": _picture("svg"), "png": _picture("png")}


@dataclass(frozen=True, slots=True)
class Destination:
    codec: Codec
    out: Path | IO[bytes]
    symbols: str | None = None

    @classmethod
    def parse(
        cls, format_name: str | None, out: Path | IO[bytes], symbols: str | None = None
    ) -> Self:
        """Without a format, the ending of the file's name gives it. A stream gets txt."""
        if format_name is None:
            format_name = _ending(out) if isinstance(out, Path) else "txt"
            if format_name not in FORMATS:
                raise RequestError(f"say which `format` to write: {', '.join(FORMATS)}")
        name = format_name.strip().lower()
        if name not in FORMATS:
            raise RequestError.unknown("format", format_name, FORMATS)
        if not FORMATS[name].holds_one and isinstance(out, Path) and out.is_dir():
            raise RequestError(f"{out} is a folder; {name} is written as one file")
        if name in CODECS:
            Stated.parse(symbols=symbols)
        return cls(FORMATS[name], out, symbols)

    @property
    def folder(self) -> Path | None:
        """Where each puzzle gets a file of its own, if it does."""
        if not self.codec.holds_one or not isinstance(self.out, Path):
            return None
        names_a_file = self.out.exists() or _ending(self.out) == self.codec.name
        return self.out if self.out.is_dir() or not names_a_file else None

    @property
    def holds_one(self) -> bool:
        return self.codec.holds_one and self.folder is None


def _ending(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()


def export_puzzles(
    engine: Engine,
    destination: Destination,
    selection: Selection,
    limit: int | None,
    *,
    claim_name: str | None,
    on_claim: Callable[[Claim], None],
    on_progress: Callable[[int], None],
) -> int:
    """Write the selected puzzles, or those of a claim, and return how many.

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

    with engine.connect() as connection:
        if selection.batch is not None:
            get_batch(connection, selection.batch)
        if claim_name is None or not _is_claimed(connection, claim_name):
            _check_kinds(connection, destination, selection, limit)
    # The destination is opened first, so that a mistyped path claims nothing.
    folder = destination.folder
    writer = _file_for_each(folder, destination) if folder else _one_file(destination)
    with writer as write, engine.connect() as connection:
        if claim_name is None:
            puzzles = stream_puzzles(connection, selection, limit)
        else:
            on_claim(_commit_claim(connection, destination, claim_name, selection, limit))
            puzzles = stream_used(connection, Purpose.CLAIM, claim_name)
        write(counted(puzzles))
    return count


def unlimited_claim(engine: Engine, name: str, selection: Selection) -> int:
    """How many puzzles a claim with no limit would newly reserve."""
    with engine.connect() as connection:
        return 0 if _is_claimed(connection, name) else count_puzzles(connection, selection)


def _is_claimed(connection: Connection, name: str) -> bool:
    return name.isprintable() and any(islice(stream_used(connection, Purpose.CLAIM, name), 1))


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


def _commit_claim(
    connection: Connection,
    destination: Destination,
    name: str,
    selection: Selection,
    limit: int | None,
) -> Claim:
    with connection.begin():
        made = claim(connection, name, selection, limit)
        if destination.holds_one and made.count > 1:
            raise _too_many(destination.codec.name)
        taken = stream_used(connection, Purpose.CLAIM, name)
        for _ in destination.codec.check_each(taken, destination.symbols):
            pass
    return made


def _too_many(format_name: str) -> RequestError:
    return RequestError(
        f"one {format_name} file holds one puzzle, and several are selected; "
        "give `out FOLDER` for a file each, or `limit 1`"
    )


Write = Callable[[Iterable[StoredPuzzle]], None]


@contextmanager
def _file_for_each(folder: Path, destination: Destination) -> Iterator[Write]:
    def write(puzzles: Iterable[StoredPuzzle]) -> None:
        for puzzle in puzzles:
            with whole_file(folder / f"sudoku-{puzzle.id:06}.{destination.codec.name}") as stream:
                stream.writelines(_encode([puzzle], destination))

    folder.mkdir(parents=True, exist_ok=True)
    yield write


@contextmanager
def _one_file(destination: Destination) -> Iterator[Write]:
    if isinstance(destination.out, Path):
        destination.out.parent.mkdir(parents=True, exist_ok=True)
        with whole_file(destination.out) as stream:
            yield lambda puzzles: stream.writelines(_encode(puzzles, destination))
    else:
        out = destination.out
        yield lambda puzzles: out.writelines(_encode(puzzles, destination))
        out.flush()


def _encode(puzzles: Iterable[StoredPuzzle], destination: Destination) -> Iterator[bytes]:
    """The pieces of one file that holds the puzzles."""
    if destination.codec.holds_one:
        if not (puzzles := list(islice(puzzles, 2))):
            raise GridpressError("no puzzle matches, so there is nothing to write")
        if len(puzzles) > 1:
            raise _too_many(destination.codec.name)
    return destination.codec.encode(puzzles, destination.symbols)
