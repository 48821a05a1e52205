"""Reads puzzles from a file, from standard input, or as they were typed.

A file's format is told from its content, never from its name.
"""

import io
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from gridpress.errors import Problem, RequestError
from gridpress.formats.codecs.opensudoku import is_xml, read_opensudoku
from gridpress.formats.decoding import lines_of, text_of, tidy
from gridpress.formats.entries import (
    WORD,
    Entry,
    FormatError,
    Place,
    ReadOptions,
    Refusal,
    Remark,
    Skipped,
    Stated,
    spellings,
)
from gridpress.formats.findings import (
    CLASSIC_CELLS,
    SIDE,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    grid_of,
    spelled_grid,
)
from gridpress.formats.guessing.json_values import OBJECT, is_json_document, read_json_document
from gridpress.formats.guessing.lines import find_grids
from gridpress.formats.guessing.records import entries_in, entry_of
from gridpress.formats.guessing.samurai import samurai_of_cells
from gridpress.formats.guessing.text import read_text
from gridpress.formats.spreadsheets import sheets_of
from gridpress.formats.unread import foreign

STANDARD_INPUT = "-"
TYPED = "the puzzle given"
_QUICK_TO_READ = 20_000_000

_HEAD = 1 << 16
_PLACES_IN_A_REMARK = 5
_ZIP = b"PK\x03\x04"
_FOREIGN_FILES = {
    b"%PDF": "a PDF, not a puzzle file; export the puzzles as text",
    b"\x89PNG": "a picture, not a puzzle file",
    b"\xff\xd8\xff": "a picture, not a puzzle file",
    b"\x1f\x8b": "a compressed file; unpack it first",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    b"SQLite format": "a database, not a puzzle file; export the puzzles as text",
}
# Four bytes at a time, up to two below 128: no encoding has half a character there.
_WHOLE_CHARACTERS = re.compile(rb"\A(?:....)*..[\0-\x7f]{2}|\A", re.DOTALL)


def read_puzzles(
    stream: IO[bytes], file: str, choices: ReadOptions | None = None
) -> Iterator[Entry | Refusal | Remark]:
    """The puzzles and refusals of a file in order, then remarks on what was skipped.

    `file` is the name to use in messages. Raises `FormatError`, and nothing else, if the file
    holds no puzzle or cannot be read to its end.
    """
    choices = choices or ReadOptions()
    counts: Counter[str] = Counter()
    first: defaultdict[str, list[Skipped]] = defaultdict(list)
    found, failure = False, None
    try:
        for item in entries_in(_findings(stream, file, choices), choices):
            if isinstance(item, Skipped):
                counts[item.what] += 1
                if counts[item.what] <= _PLACES_IN_A_REMARK:
                    first[item.what].append(item)
            else:
                found = True
                yield item
    except FormatError as error:
        failure = error
    except OSError as error:
        failure = FormatError(Place(file), error.strerror or str(error))
    for what, count in counts.items():
        words = f"skipped {what}: {_listed([each.place for each in first[what]], count)}"
        yield Remark(
            Problem("skipped", "{words}", {"words": words}, (), file, first[what][0].advice)
        )
    if failure:
        raise failure
    if not found:
        raise FormatError(Place(file), "no puzzle found")


def _findings(stream: IO[bytes], file: str, choices: ReadOptions) -> Iterator[Finding]:
    head = stream.read(_HEAD)
    whole, is_short = io.BufferedReader(_Rejoined(head, stream)), len(head) < _HEAD
    if head.startswith(_ZIP):
        for title, lines in sheets_of(whole, file):
            yield LooseText(Place(file), title, expected=True)
            yield from read_text(lines, choices)
        return
    for signature, cause in _FOREIGN_FILES.items():
        if head.startswith(signature):
            raise FormatError(Place(file), cause)
    try:
        text = text_of(head if is_short else _WHOLE_CHARACTERS.findall(head)[0], whole)
    except RequestError as error:
        raise FormatError(Place(file), error.problem) from None
    beginning = io.TextIOWrapper(io.BytesIO(head), text.encoding, "replace").read()
    if is_short and not beginning.strip():
        raise FormatError(Place(file), "the file is empty")
    if is_xml(beginning):
        yield from read_opensudoku(text, file)
    elif is_json_document(beginning):
        yield from read_json_document(text, file, choices)
    else:
        yield from read_text(lines_of(text, file), choices)


class _Rejoined(io.RawIOBase):
    """A stream whose head has been read, whole again. A pipe cannot go back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _listed(places: list[Place], count: int) -> str:
    if any(place.sheet or place.path for place in places):
        listed = "; ".join(place.within_file for place in places)
    else:
        numbers = ", ".join(str(place.line) for place in places)
        listed = f"line {numbers}" if count == 1 else f"lines {numbers}"
    return listed if count == len(places) else f"{listed} and {count - len(places):,} more"


def read_inputs(inputs: Sequence[str], choices: ReadOptions) -> Iterator[Entry | Refusal | Remark]:
    """Everything in the inputs, in order. A file that cannot be read is one more refusal.

    A mistyped name is a `RequestError` at once, before any file is read.
    """
    for given in inputs:
        if _exists(given) and Path(given).is_dir():
            raise RequestError(f"{given} is a folder; name its files, as in {Path(given, '*')}")
        if given != STANDARD_INPUT and not _exists(given) and not _is_typed(given, choices.rules):
            raise RequestError(f"{given}: no such file, and not a puzzle either")
    return (item for given in inputs for item in _read_or_refuse(given, choices))


def expected_count(inputs: Sequence[str], choices: ReadOptions) -> int | None:
    """How many entries and refusals to expect, if the inputs are quick to read twice."""
    files = [Path(given) for given in inputs if given != STANDARD_INPUT and _exists(given)]
    if len(files) < len(inputs) or not all(map(Path.is_file, files)):
        return None
    if sum(file.stat().st_size for file in files) > _QUICK_TO_READ:
        return None
    return sum(not isinstance(item, Remark) for item in read_inputs(inputs, choices))


def _exists(given: str) -> bool:
    # `Path.exists` raises for a name that is too long, which a typed puzzle may be.
    return os.path.exists(given)  # noqa: PTH110


def _is_typed(given: str, rules: Stated) -> bool:
    cells = "".join(WORD.findall(given))
    if "\n" in given.strip() or OBJECT.match(given) or (cells and CLASSIC_CELLS.issuperset(cells)):
        return True
    return bool(
        foreign(Place(TYPED), given) or _bare_grid(given, rules) or find_grids(given, rules)
    )


def _read_or_refuse(given: str, choices: ReadOptions) -> Iterator[Entry | Refusal | Remark]:
    try:
        if given == STANDARD_INPUT:
            if sys.stdin is None:
                raise FormatError(Place("standard input"), "it is closed")
            yield from read_puzzles(sys.stdin.buffer, "standard input", choices)
        elif _exists(given):
            with Path(given).open("rb") as stream:
                yield from read_puzzles(stream, given, choices)
        else:
            yield from _read_typed(given, choices)
    except FormatError as error:
        yield error.refusal
    except OSError as error:
        yield Refusal(Place(given), error.strerror or str(error))


def _read_typed(text: str, choices: ReadOptions) -> Iterator[Entry | Refusal | Remark]:
    """Bare cells are taken at their word, so that a complete grid can be checked too."""
    grid = _bare_grid(text, choices.rules)
    if grid is None or ("\n" in text and grid.flaw):
        yield from read_puzzles(io.BytesIO(text.encode(errors="replace")), TYPED, choices)
    elif grid.flaw:
        yield Refusal(Place(TYPED), grid.flaw)
    else:
        yield entry_of(Sighting(Place(TYPED), grid), choices.rules)


def _bare_grid(text: str, rules: Stated) -> RawGrid | None:
    words = tidy(text).split()
    for cells in (words, "".join(words)):
        for side in rules.sides:
            if len(cells) == side * side and spellings(rules.symbols, side).keys() >= set(cells):
                grid = spelled_grid(cells, rules)
                # Several lines may as well be several small puzzles as one large one.
                return None if side > SIDE and "\n" in text and not rules.side else grid
    cells = "".join(words)
    if "\n" not in text.strip() and (samurai := samurai_of_cells(cells, rules)):
        return samurai
    if not CLASSIC_CELLS.issuperset(cells):
        return None
    return grid_of(cells) if rules.allow_classic_cells else spelled_grid(cells, rules)
