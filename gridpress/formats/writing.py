"""The formats in which puzzles are written as data."""

import json
import sqlite3
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Any

from gridpress.errors import GridpressError, RequestError
from gridpress.formats.codecs import fpuzzles
from gridpress.formats.codecs.ipuz import IPUZ_RULES, write_ipuz
from gridpress.formats.codecs.opensudoku import write_opensudoku
from gridpress.formats.codecs.solo import SOLO_RULES, solo_objection, write_solo
from gridpress.formats.spreadsheets import WRITERS, Value
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.shapes import SHAPES

_FIELDS = ("id", *(field.name for field in fields(Puzzle) if field.name != "edited"))
"""Those of a record that are published."""
_as_json = json.JSONEncoder(separators=(",", ":")).encode
_AFTER_SYMBOLS = _FIELDS.index("cages")
"""Programs find columns by their place, so new ones go at the end."""
_COLUMNS = (*_FIELDS, "symbols")
_TYPES = {
    "id": "INTEGER PRIMARY KEY",
    **dict.fromkeys(("clues", "rating_exact"), "INTEGER"),
    **dict.fromkeys(("rating", "minutes", "effort"), "REAL"),
}
# Rows of hints are long, and would leave much of a smaller page empty.
_SCHEMA = f"""
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE puzzles ({", ".join(f"{name} {_TYPES.get(name, 'TEXT')}" for name in _COLUMNS)});
    CREATE INDEX puzzles_by_level ON puzzles (kind, level, effort);
"""
_INSERT = f"INSERT INTO puzzles VALUES ({', '.join('?' * len(_COLUMNS))})"
_HINTS = """
    CREATE TABLE IF NOT EXISTS hints (
        puzzle_id INTEGER PRIMARY KEY REFERENCES puzzles, hints TEXT NOT NULL)
"""


@dataclass(frozen=True, slots=True)
class Codec:
    """What every format that Gridpress writes must say about itself."""

    name: str
    write: Callable[[Iterable[Puzzle], str | None], Iterator[str | bytes]]
    """Gives the pieces of a file that holds these puzzles, in this choice of symbols."""
    shapes: Collection[str] = tuple(SHAPES)
    rules: Collection[str] = tuple(RULES)
    """Those that it holds in full. With any other, a puzzle would be read back as another."""
    ending: str = ""
    """Of a file's name, if not its own name."""
    has_symbols: bool = True
    holds_one: bool = False
    is_text: bool = True
    has_hints: bool = False
    """Whether it also writes the `hints` of a record that has them."""
    most: int | None = None
    """The puzzles that one file can hold, where that is limited and more than one."""
    objection: Callable[[Puzzle], str | None] = lambda _: None
    """What it cannot hold of one puzzle, though it carries the kind."""

    def carries(self, name: str) -> bool:
        kind = kind_named(name)
        return kind.shape in self.shapes and all(rule.name in self.rules for rule in kind.rules)

    def check(self, kind: str, symbols: str | None) -> None:
        if not self.carries(kind):
            raise RequestError(
                "{format} cannot carry {kind} puzzles; use jsonl or csv, "
                "or select a {@kind} that it can: {kinds}",
                code="kind_not_carried",
                at="format",
                format=self.name,
                kind=kind,
                kinds=", ".join([*self.shapes, *self.rules]),
            )
        if symbols is not None and not self.has_symbols:
            words = "{format} has digits only; for {@symbols} use txt, jsonl or csv"
            raise RequestError(words, code="digits_only", at="symbols", format=self.name)
        try:
            symbols_for(symbols, kind_named(kind).digits)
        except RequestError as error:
            words = "for the {kind} puzzles selected, {cause}"
            raise RequestError(words, at="symbols", kind=kind, cause=error.problem) from None

    def check_count(self, count: int) -> None:
        if self.most and count > self.most:
            raise RequestError(
                f"one {self.name} file holds at most {self.most:,} puzzles; ask for fewer"
            )

    def check_each(self, puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[Puzzle]:
        kind = None
        for count, puzzle in enumerate(puzzles, 1):
            self.check_count(count)
            if puzzle.kind != kind:
                self.check(kind := puzzle.kind, symbols)
            if objection := self.objection(puzzle):
                which = f"puzzle {puzzle.as_dict().get('id', puzzle.fingerprint)}"
                raise RequestError(f"{self.name} cannot carry {which}: {objection}")
            yield puzzle

    def encode(self, puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[bytes]:
        for piece in self.write(self.check_each(puzzles, symbols), symbols):
            yield piece.encode() if isinstance(piece, str) else piece


def _txt(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    kind = None
    for puzzle in puzzles:
        if kind is None and symbols is not None:
            yield f"# symbols: {' '.join(symbols.split())}\n"
        if kind != puzzle.kind and (kind or not kind_named(puzzle.kind).is_plain):
            # Else a small puzzle would pass for a broken line, and a butterfly for a 12x12.
            yield f"# kind: {puzzle.kind}\n"
        kind = puzzle.kind
        yield (Grid.of(puzzle).in_symbols(symbols).text if symbols else puzzle.puzzle) + "\n"


def _sdm(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    return (puzzle.puzzle.replace(".", "0") + "\n" for puzzle in puzzles)


def _sdk(puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    (puzzle,) = puzzles
    yield f"#L{puzzle.level.capitalize()}\n"
    yield from (puzzle.puzzle[start : start + 9] + "\n" for start in range(0, 81, 9))


def _records(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[dict[str, Any]]:
    for puzzle in puzzles:
        record = puzzle.as_dict()
        if symbols is not None:
            grid = Grid.of(puzzle).in_symbols(symbols)
            solution = grid.holding(puzzle.solution).text
            record |= {"puzzle": grid.text, "solution": solution, "symbols": symbols}
        yield record


def _lines(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    return (json.dumps(record) + "\n" for record in _records(puzzles, symbols))


def _array(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    before = "["
    for record in _records(puzzles, symbols):
        yield f"{before}\n{_as_json(record)}"
        before = ","
    yield "[]\n" if before == "[" else "\n]\n"


def _table(name: str, puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
    columns = list(_FIELDS)
    if symbols is not None:
        columns.insert(_AFTER_SYMBOLS, "symbols")
    rows = ([*map(_value, map(each.get, columns))] for each in _records(puzzles, symbols))
    return WRITERS[name](columns, rows)


def _value(field: Value | dict[str, Any] | list[Any]) -> Value:
    if isinstance(field, dict):
        return " ".join(f"{name}:{count}" for name, count in field.items())
    return _as_json(field) if isinstance(field, list) else field


def _sqlite(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pack.sqlite")
        try:
            with closing(sqlite3.connect(path)) as database, database:
                database.executescript(_SCHEMA)
                for record in _records(puzzles, symbols):
                    _insert(database, record)
        except sqlite3.OperationalError as error:
            raise GridpressError(f"the pack cannot be made in {path.parents[1]}: {error}") from None
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")


def _insert(database: sqlite3.Connection, record: dict[str, Any]) -> None:
    row = [_as_json(x) if isinstance(x, dict | list) else x for x in map(record.get, _COLUMNS)]
    puzzle_id = database.execute(_INSERT, row).lastrowid
    if "hints" in record:
        database.execute(_HINTS)
        database.execute("INSERT INTO hints VALUES (?, ?)", (puzzle_id, record["hints"]))


_SQUARE = [name for name, shape in SHAPES.items() if len(shape.grids) == 1]
_classic = partial(Codec, shapes=["classic"], rules=(), has_symbols=False)
_solo = partial(Codec, shapes=_SQUARE, rules=SOLO_RULES, has_symbols=False, ending="txt")
_fpuzzles = partial(_solo, rules=fpuzzles.RULES_HELD, objection=fpuzzles.fpuzzles_objection)


def opensudoku(title: str = "Sudoku") -> Codec:
    """The title names the collection."""
    return _classic("opensudoku", partial(write_opensudoku, title), ending="xml")


CODECS = {
    codec.name: codec
    for codec in (
        Codec("jsonl", _lines, has_hints=True),
        Codec("json", _array, has_hints=True),
        Codec("csv", partial(_table, "csv")),
        Codec("xlsx", partial(_table, "xlsx"), is_text=False),
        Codec("txt", _txt, rules=()),
        _classic("sdm", _sdm),
        _solo("solo", write_solo, objection=solo_objection),
        _fpuzzles("fpuzzles", fpuzzles.write_links),
        opensudoku(),
        _classic("sdk", _sdk, holds_one=True),
        Codec("ipuz", write_ipuz, _SQUARE, IPUZ_RULES, holds_one=True),
        _fpuzzles("fpuzzles-json", fpuzzles.write_fpuzzles, holds_one=True, ending="json"),
    )
}
"""Each is read back as the same puzzles, with no option."""
SQLITE = Codec("sqlite", _sqlite, is_text=False, has_hints=True)
"""A database that an app can ship as it is: a table of puzzles, and one of their hints."""
