"""Writes puzzles as data. Everything written here, `reading` reads again."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator

from gridpress.errors import GridpressError
from gridpress.formats.grids import SIDE
from gridpress.formats.ipuz import write_ipuz
from gridpress.puzzle import Puzzle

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
)

# A point is a decimal point in some countries, and stands between thousands in others.
_LIKE_A_NUMBER = re.compile(r"\d*\.?\d*(?:e\d+)?|\d{1,3}(?:\.\d{3})+", re.IGNORECASE)
_LIKE_A_FORMULA = re.compile(r"\s*[=+@-]")


def _jsonl(puzzles: Iterable[Puzzle]) -> Iterator[str]:
    return (json.dumps(puzzle.as_dict()) + "\n" for puzzle in puzzles)


def _txt(puzzles: Iterable[Puzzle]) -> Iterator[str]:
    return (_classic(puzzle, "txt").puzzle + "\n" for puzzle in puzzles)


def _sdm(puzzles: Iterable[Puzzle]) -> Iterator[str]:
    return (_classic(puzzle, "sdm").puzzle.replace(".", "0") + "\n" for puzzle in puzzles)


def _csv(puzzles: Iterable[Puzzle]) -> Iterator[str]:
    yield ",".join(CSV_COLUMNS) + "\n"
    row = io.StringIO()
    # Quoted, because some spreadsheets split at tabs as well as at commas.
    writer = csv.writer(row, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for puzzle in puzzles:
        record = puzzle.as_dict()
        writer.writerow(_csv_value(record.get(column)) for column in CSV_COLUMNS)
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


def _sdk(puzzle: Puzzle) -> str:
    cells = _classic(puzzle, "sdk").puzzle
    rows = (cells[start : start + SIDE] for start in range(0, len(cells), SIDE))
    return "\n".join([f"#L{puzzle.level.capitalize()}", *rows, ""])


def _ipuz(puzzle: Puzzle) -> str:
    return write_ipuz(_classic(puzzle, "ipuz"))


def _classic(puzzle: Puzzle, name: str) -> Puzzle:
    if puzzle.kind != "classic":
        raise GridpressError(f"{name} cannot carry the rules of {puzzle.kind}; use jsonl or csv")
    return puzzle


LIST_WRITERS: dict[str, Callable[[Iterable[Puzzle]], Iterator[str]]] = {
    "jsonl": _jsonl,
    "csv": _csv,
    "txt": _txt,
    "sdm": _sdm,
}
"""Formats that hold any number of puzzles, written a line at a time."""

SINGLE_WRITERS: dict[str, Callable[[Puzzle], str]] = {"sdk": _sdk, "ipuz": _ipuz}
"""Formats that hold one puzzle to a file."""
