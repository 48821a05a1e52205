"""Reads puzzles from a file, from standard input, or as they were typed.

A file's format is told from its content, never from its name.
"""

import io
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from gridpress.errors import Problem, RequestError
from gridpress.formats.codecs.links import read_link
from gridpress.formats.codecs.opensudoku import XML, read_opensudoku
from gridpress.formats.decoding import HEAD, text_of, tidy
from gridpress.formats.entries import (
    LINE_LENGTH,
    WORD,
    Entry,
    FormatError,
    Item,
    Place,
    ReadOptions,
    Refusal,
    Remark,
    Stated,
)
from gridpress.formats.findings import (
    CLASSIC_CELLS,
    SIDE,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    Skipped,
    grid_of,
)
from gridpress.formats.guessing.json_values import OBJECT, is_json_document, read_json_document
from gridpress.formats.guessing.lines import PLAINLY_A_GRID, find_grids, nearest_grid
from gridpress.formats.guessing.pairing import MOST_PARTS, entries_in, entry_of
from gridpress.formats.guessing.samurai import samurai_of_cells
from gridpress.formats.guessing.text import read_text
from gridpress.formats.json_syntax import DOCUMENT_LENGTH
from gridpress.formats.spreadsheets import sheets_of
from gridpress.puzzle.grid import Grid

T = TypeVar("T")

STANDARD_INPUT = "-"
TYPED = "the puzzle given"
_QUICK_TO_READ = 20_000_000
_PLACES_IN_A_REMARK = 5
_PLAIN_LINE = re.compile(rf"(?=(?:[1-9]*+[.0]){{10}}){PLAINLY_A_GRID.pattern}\r?\n?".encode())
"""With fewer blanks than ten, it could be an answer or a jigsaw's regions."""
_LONGEST_PLAIN_LINE = 84
_ZIP = b"PK\x03\x04"
_FOREIGN_FILES = {
    b"%PDF": "a PDF, not a puzzle file; export the puzzles as text",
    b"\x89PNG": "a picture, not a puzzle file",
    b"\xff\xd8\xff": "a picture, not a puzzle file",
    b"\x1f\x8b": "a compressed file; unpack it first",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    b"SQLite format": "a database, not a puzzle file; export the puzzles as text",
}


def read_puzzles(stream: Any, file: str, choices: ReadOptions) -> Iterator[Item]:
    """The puzzles and refusals of a binary stream in order, then remarks on what was skipped.

    `file` is the name to use in messages. A file that holds no puzzle, or cannot be read to its
    end, gives one more refusal.
    """
    counts: Counter[str] = Counter()
    first: defaultdict[str, list[Skipped]] = defaultdict(list)
    found, failures = False, list[Refusal]()
    findings = _findings(io.BufferedReader(stream, HEAD), file, choices, failures)
    for item in entries_in(_until_failure(findings, file, failures), choices):
        if isinstance(item, Skipped):
            counts[item.what] += 1
            if counts[item.what] <= _PLACES_IN_A_REMARK:
                first[item.what].append(item)
        else:
            found = True
            yield item
    yield from (_remark(first[what], count) for what, count in counts.items())
    yield from failures if found or failures else [Refusal(Place(file), "no puzzle found")]


def _until_failure(items: Iterable[T], file: str, failures: list[Refusal]) -> Iterator[T]:
    """Ends as if the file did, so that the puzzles before the failure are kept."""
    try:
        yield from items
    except FormatError as error:
        failures.append(error.refusal)
    except RequestError as error:
        failures.append(Refusal(Place(file), error.problem))
    except OSError as error:
        failures.append(Refusal(Place(file), error.strerror or str(error)))


def _findings(
    saved: "io.BufferedReader[Any]", file: str, choices: ReadOptions, failures: list[Refusal]
) -> Iterator[Finding]:
    if saved.peek().startswith(_ZIP):
        for title, rows in sheets_of(saved, file):
            yield LooseText(Place(file), title, expected=True)
            yield from read_text(_until_failure(rows, file, failures), choices)
        return
    for signature, cause in _FOREIGN_FILES.items():
        if saved.peek().startswith(signature):
            raise RequestError(cause)
    text = text_of(saved)
    head = text.read(HEAD)
    if len(head) < HEAD and not head.strip():
        raise RequestError("the file is empty")
    if XML.match(head):
        chunks = chain([head], iter(partial(text.read, HEAD), ""))
        yield from read_opensudoku(chunks, file, choices.rules)
    elif is_json_document(head):
        yield from read_json_document(head + text.read(DOCUMENT_LENGTH), file, choices)
    else:
        readline = partial(text.readline, LINE_LENGTH + 1)
        lines = _numbered(chain(io.StringIO(head + readline()), iter(readline, "")), file)
        yield from read_text(_until_failure(lines, file, failures), choices)


def _numbered(lines: Iterable[str], file: str) -> Iterator[tuple[Place, str]]:
    for number, line in enumerate(lines, 1):
        if len(line := line.removesuffix("\n")) > LINE_LENGTH:
            cause = f"a line of more than {LINE_LENGTH:,} characters; reading stops here"
            raise FormatError(Place(file, number), cause)
        yield Place(file, number), tidy(line)


def _remark(first: list[Skipped], count: int) -> Remark:
    (file, *_), what, advice = first[0]
    if any(each.place.sheet or each.place.path for each in first):
        places = "; ".join(str(each.place._replace(file="")) for each in first)
    else:
        places = ("line " if count == 1 else "lines ") + ", ".join(str(x.place.line) for x in first)
    more = f" and {count - len(first):,} more" if count > len(first) else ""
    words = {"words": f"skipped {what}: {places}{more}"}
    return Remark(Problem("skipped", "{words}", words, place=file, advice=advice))


def read_inputs(inputs: Sequence[str], choices: ReadOptions) -> Iterator[Item]:
    """Everything in the inputs, in order. A file that cannot be read is one more refusal.

    A mistyped name is a `RequestError` at once, before any file is read.
    """
    for given in inputs:
        if os.path.isdir(given):  # noqa: PTH112, as `Path` raises for a name as long as a puzzle
            raise RequestError(f"{given} is a folder; name its files, as in {Path(given, '*')}")
        if not (given == STANDARD_INPUT or os.access(given, os.F_OK) or _is_typed(given, choices)):
            raise RequestError(f"{given}: no such file, and not a puzzle either")
    return (item for given in inputs for item in _read_input(given, choices))


def expected_count(inputs: Sequence[str], choices: ReadOptions) -> int | None:
    """How many entries and refusals to expect, if the inputs are quick to read twice."""
    if not all(map(os.path.isfile, inputs)) or sum(map(os.path.getsize, inputs)) > _QUICK_TO_READ:
        return None
    return sum(not isinstance(item, Remark) for item in read_inputs(inputs, choices))


def _is_typed(given: str, choices: ReadOptions) -> bool:
    cells, rules = "".join(WORD.findall(given)), choices.rules
    if "\n" in given.strip() or OBJECT.match(given) or (cells and CLASSIC_CELLS.issuperset(cells)):
        return True
    link = read_link(Place(TYPED), given, rules)
    return bool(link or _bare_grid(given, rules) or find_grids(given, rules))


def _read_input(given: str, choices: ReadOptions) -> Iterator[Item]:
    if given == STANDARD_INPUT and (sys.stdin is None or sys.stdin.closed):
        yield Refusal(Place("standard input"), "it is closed")
    elif given == STANDARD_INPUT:
        yield from read_puzzles(sys.stdin.buffer, "standard input", choices)
    elif os.access(given, os.F_OK):
        try:
            with Path(given).open("rb") as stream:
                if choices == ReadOptions() and _is_plain_list(stream):
                    yield from _read_plain_list(stream, given)
                else:
                    yield from read_puzzles(stream, given, choices)
        except OSError as error:
            yield Refusal(Place(given), error.strerror or str(error))
    else:
        yield from read_typed(given, choices)


def _is_plain_list(stream: BinaryIO) -> bool:
    """Whether each line is a classic puzzle and nothing else, so that there is nothing to guess."""
    if not stream.seekable():
        return False
    start, lines = stream.tell(), iter(partial(stream.readline, _LONGEST_PLAIN_LINE), b"")
    first = [*islice(lines, MOST_PARTS)]
    is_plain = all(map(_PLAIN_LINE.fullmatch, chain(first, lines)))
    if is_plain:  # The first few may still be the parts of a samurai.
        items = read_puzzles(io.BytesIO(b"".join(first)), "", ReadOptions())
        is_plain = [*map(type, items)] == [Entry] * MOST_PARTS
    stream.seek(start)
    return is_plain


def _read_plain_list(stream: BinaryIO, file: str) -> Iterator[Entry]:
    for number, line in enumerate(stream, 1):
        yield Entry(Place(file, number), Grid.read(line.rstrip().decode("latin-1")))


def read_typed(given: str, choices: ReadOptions) -> Iterator[Item]:
    """Text that was typed or pasted. It is never taken for a path."""
    if grid := _bare_grid(given, choices.rules):
        yield entry_of(Sighting(Place(TYPED), grid), choices.rules)
    else:
        yield from read_puzzles(io.BytesIO(given.encode(errors="replace")), TYPED, choices)


def _bare_grid(typed: str, rules: Stated) -> RawGrid | None:
    """Bare cells are taken at their word, so that a complete grid can be checked too."""
    words = tidy(typed).split()
    cells, is_a_line = "".join(words), "\n" not in typed.strip()
    for grid in (nearest_grid(words, rules), nearest_grid(cells, rules)):
        # Several lines may as well be several small puzzles as one large one.
        if not grid.flaw and (is_a_line or rules.side or grid.side <= SIDE):
            return grid
    if not is_a_line:
        return None
    damaged = grid if rules.side else grid_of(cells, rules)
    return samurai_of_cells(cells, rules) or (damaged if CLASSIC_CELLS.issuperset(cells) else None)
