"""Writes puzzles as data. Everything written here, `reading` reads again."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.codecs.ipuz import write_ipuz
from gridpress.formats.codecs.solo import PREFIXES, write_solo
from gridpress.formats.raw import SIDE
from gridpress.formats.stated import respell
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import symbols_for

CSV_COLUMNS = (
    "id",
    "kind",
    "puzzle",
    "solution",
    "clues",
    "symmetry",
    "level",
    "rating",
    "rating_exact",
    "minutes",
    "techniques",
    "fingerprint",
    "regions",
)

_PLAIN_KINDS = [k.name for k in KINDS.values() if not (k.extra_houses or k.has_regions)]
_CARRIED = {"txt": _PLAIN_KINDS, "sdm": ["classic"], "sdk": ["classic"], "solo": list(PREFIXES)}
"""The kinds of each format that cannot carry them all."""
_DIGITS_ONLY = ("sdm", "sdk", "solo")

# A point is a decimal point in some countries, and stands between thousands in others.
_LIKE_A_NUMBER = re.compile(r"\d*\.?\d*(?:e\d+)?|\d{1,3}(?:\.\d{3})+|\d\d?-\d\d?", re.IGNORECASE)
_LIKE_A_FORMULA = re.compile(r"\s*[=+@-]")


def check_fit(format_name: str, kind: str, symbols: str | None) -> None:
    """Raise `RequestError` unless the format holds all the rules of the kind, in these symbols."""
    if kind not in (carried := _CARRIED.get(format_name, KINDS)):
        raise RequestError(
            f"{format_name} cannot carry {kind} puzzles; use jsonl, csv or ipuz, "
            f"or select a --kind that it can: {', '.join(carried)}"
        )
    if symbols is not None and format_name in _DIGITS_ONLY:
        raise RequestError(f"{format_name} has digits only; for --symbols use txt, jsonl or csv")
    try:
        symbols_for(symbols, KINDS[kind].size)
    except RequestError as error:
        raise RequestError(f"for the {kind} puzzles selected, {error}") from None


def _fitting(puzzles: Iterable[Puzzle], name: str, symbols: str | None) -> Iterator[Puzzle]:
    kind = None
    for puzzle in puzzles:
        if puzzle.kind != kind:
            check_fit(name, kind := puzzle.kind, symbols)
        yield puzzle


def _record(puzzle: Puzzle, symbols: str | None) -> dict[str, Any]:
    record = puzzle.as_dict()
    if symbols is not None:
        for field in ("puzzle", "solution"):
            record[field] = respell(record[field], puzzle.kind, puzzle.regions, symbols)
        record["symbols"] = symbols
    return record


def _jsonl(puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[str]:
    return (json.dumps(_record(puzzle, symbols)) + "\n" for puzzle in puzzles)


def _txt(puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[str]:
    kind = None
    for puzzle in _fitting(puzzles, "txt", symbols):
        if kind not in (None, puzzle.kind):
            # Else a small puzzle among large ones could not be told from a broken line.
            yield f"# kind: {puzzle.kind}\n"
        kind = puzzle.kind
        yield respell(puzzle.puzzle, kind, None, symbols) + "\n"


def _sdm(puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[str]:
    return (each.puzzle.replace(".", "0") + "\n" for each in _fitting(puzzles, "sdm", symbols))


def _solo(puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[str]:
    return (write_solo(each) + "\n" for each in _fitting(puzzles, "solo", symbols))


def _csv(puzzles: Iterable[Puzzle], symbols: str | None = None) -> Iterator[str]:
    columns = CSV_COLUMNS if symbols is None else (*CSV_COLUMNS, "symbols")
    yield ",".join(columns) + "\n"
    row = io.StringIO()
    # Quoted, because some spreadsheets split at tabs as well as at commas.
    writer = csv.writer(row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for puzzle in puzzles:
        record = _record(puzzle, symbols)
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


def _sdk(puzzle: Puzzle, symbols: str | None = None) -> str:
    check_fit("sdk", puzzle.kind, symbols)
    cells = puzzle.puzzle
    rows = (cells[start : start + SIDE] for start in range(0, len(cells), SIDE))
    return "\n".join([f"#L{puzzle.level.capitalize()}", *rows, ""])


LIST_WRITERS: dict[str, Callable[[Iterable[Puzzle], str | None], Iterator[str]]] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "txt": _txt,
    "sdm": _sdm,
    "solo": _solo,
}
"""Formats that hold any number of puzzles, written a line at a time."""

SINGLE_WRITERS: dict[str, Callable[[Puzzle, str | None], str]] = {"sdk": _sdk, "ipuz": write_ipuz}
"""Formats that hold one puzzle to a file."""
