"""CSV: a column for each field of the record, so it carries every kind."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields

from gridpress.formats.codecs.codec import Codec
from gridpress.formats.codecs.jsonl import record_of
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

COLUMNS = ("id", *(field.name for field in fields(Puzzle)))
# A point is a decimal point in some countries, and stands between thousands in others.
_LIKE_A_NUMBER = re.compile(r"\d*\.?\d*(?:e\d+)?|\d{1,3}(?:\.\d{3})+|\d\d?-\d\d?", re.IGNORECASE)
_LIKE_A_FORMULA = re.compile(r"\s*[=+@-]")


def _write(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    columns = COLUMNS if symbols is None else (*COLUMNS, "symbols")
    yield ",".join(columns) + "\n"
    row = io.StringIO()
    # Quoted, because some spreadsheets split at tabs as well as at commas.
    writer = csv.writer(row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for puzzle in puzzles:
        record = record_of(puzzle, symbols)
        writer.writerow(_csv_value(record.get(column)) for column in columns)
        yield row.getvalue()
        row.seek(0)
        row.truncate()


def _csv_value(value: object) -> object:
    match value:
        case bool():
            return json.dumps(value)
        case dict():
            return _kept_as_text(" ".join(f"{name}:{count}" for name, count in value.items()))
        case str():
            return _kept_as_text(value)
    return value


def _kept_as_text(text: str) -> str:
    """Stop a spreadsheet from rounding text as a number, or running it as a formula.

    Quotes alone do not, and `="..."` is no longer plain for programs. A final tab does, cannot be
    seen, and goes with `strip()`.
    """
    if _LIKE_A_FORMULA.match(text):
        return f"'{text}"
    return f"{text}\t" if text and _LIKE_A_NUMBER.fullmatch(text) else text


CSV = Codec("csv", _write, KINDS)
