"""CSV and xlsx: a column for each field of the record, so they carry every kind."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial
from typing import Any

from gridpress.formats.codecs.codec import Codec
from gridpress.formats.codecs.jsonl import record_of
from gridpress.formats.spreadsheets import WRITERS, Value
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

COLUMNS = ("id", *(field.name for field in fields(Puzzle)))


def _write(name: str, puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
    columns = COLUMNS if symbols is None else (*COLUMNS, "symbols")
    records = (record_of(puzzle, symbols) for puzzle in puzzles)
    rows = ([_value(record.get(column)) for column in columns] for record in records)
    return WRITERS[name](columns, rows)


def _value(field: Value | dict[str, Any]) -> Value:
    if isinstance(field, dict):
        return " ".join(f"{name}:{count}" for name, count in field.items())
    return field


CSV = Codec("csv", partial(_write, "csv"), KINDS)
XLSX = Codec("xlsx", partial(_write, "xlsx"), KINDS, is_text=False)
