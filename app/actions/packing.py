"""Where an export goes and in what form: one file, or a folder with a file for each puzzle."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, Self

from gridpress.errors import GridpressError, RequestError
from gridpress.formats.entries import Stated
from gridpress.formats.writing import CODECS, SQLITE, Codec, opensudoku
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from gridpress.whole_files import whole_file
from models.stock.puzzles import StoredPuzzle

_DRAWN = ("pdf", "svg", "png")
FORMATS = (*CODECS, "sqlite", *_DRAWN)
Write = Callable[[Iterable[StoredPuzzle]], None]

_ENDINGS = {"xml": "opensudoku", "db": "sqlite", "sqlite3": "sqlite"}


@dataclass(frozen=True, slots=True)
class Destination:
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
                raise RequestError(f"say which `format` to write: {', '.join(FORMATS)}")
        name = format_name.strip().lower()
        if name not in FORMATS:
            raise RequestError.unknown("format", format_name, FORMATS)
        codec = _codec(name, symbols, {key: each for key, each in look.items() if each is not None})
        if not codec.holds_one and isinstance(out, Path) and out.is_dir():
            raise RequestError(f"{out} is a folder; {name} is written as one file")
        return cls(codec, out, symbols)

    @property
    def draws(self) -> bool:
        return self.codec.name in _DRAWN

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
                f"one {self.codec.name} file holds one puzzle, and several are selected; "
                "give `out FOLDER` for a file each, or `limit 1`"
            )

    def opened(self) -> AbstractContextManager[Write]:
        return _file_for_each(self.folder, self) if self.folder else _one_file(self)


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
            raise RequestError(f"`title` {error}") from None
    for option in sorted(look.keys() - ({"title"} if name == "opensudoku" else set())):
        formats = "pdf or opensudoku" if option == "title" else "pdf"
        raise RequestError(f"`{option}` goes with {formats}, not with {name}")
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


def _encode(puzzles: Iterable[Puzzle], destination: Destination) -> Iterator[bytes]:
    """The pieces of one file that holds the puzzles."""
    if destination.codec.holds_one:
        destination.check_count(len(puzzles := _some(islice(puzzles, 2))))
    return destination.codec.encode(puzzles, destination.symbols)
