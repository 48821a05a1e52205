"""CSV and xlsx: a column for each field of the record, so they carry every kind."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from gridpress.formats.codecs.codec import Codec
from gridpress.formats.codecs.jsonl import COMPACT, FIELDS, record_of
from gridpress.formats.spreadsheets import WRITERS, Value
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

_AFTER_SYMBOLS = FIELDS.index("cages")
"""Programs find columns by their place, so new ones go at the end."""


def _write(name: str, puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[bytes]:
    columns = list(FIELDS)
    if symbols is not None:
        columns.insert(_AFTER_SYMBOLS, "symbols")
    records = (record_of(puzzle, symbols) for puzzle in puzzles)
    rows = ([_value(record.get(column)) for column in columns] for record in records)
    return WRITERS[name](columns, rows)


def _value(field: Value | dict[str, Any] | list[Any]) -> Value:
    if isinstance(field, list):
        return json.dumps(field, separators=COMPACT)
    if isinstance(field, dict):
        return " ".join(f"{name}:{count}" for name, count in field.items())
    return field


CSV = Codec("csv", partial(_write, "csv"), KINDS)
XLSX = Codec("xlsx", partial(_write, "xlsx"), KINDS, is_text=False)
