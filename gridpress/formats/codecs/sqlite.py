"""A SQLite database that an app can ship as it is: a table of puzzles, and one of their hints."""

import json
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from gridpress.errors import GridpressError
from gridpress.formats.codecs.codec import Codec
from gridpress.formats.codecs.jsonl import COMPACT, FIELDS, record_of
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

_COLUMNS = (*FIELDS, "symbols")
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


def _write(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pack.sqlite")
        try:
            with closing(sqlite3.connect(path)) as database, database:
                database.executescript(_SCHEMA)
                for puzzle in puzzles:
                    _insert(database, record_of(puzzle, symbols))
        except sqlite3.OperationalError as error:
            raise GridpressError(f"the pack cannot be made in {path.parents[1]}: {error}") from None
        with path.open("rb") as file:
            yield from iter(lambda: file.read(1 << 16), b"")


def _insert(database: sqlite3.Connection, record: dict[str, Any]) -> None:
    values = map(record.get, _COLUMNS)
    row = [json.dumps(v, separators=COMPACT) if isinstance(v, dict | list) else v for v in values]
    puzzle_id = database.execute(_INSERT, row).lastrowid
    if "hints" in record:
        database.execute(_HINTS)
        database.execute("INSERT INTO hints VALUES (?, ?)", (puzzle_id, record["hints"]))


SQLITE = Codec("sqlite", _write, KINDS, is_text=False, has_hints=True)
