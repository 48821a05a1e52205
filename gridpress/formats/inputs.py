"""What a user may give in place of a file: `-` for standard input, or the puzzle itself."""

import io
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from gridpress.errors import RequestError
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import Choices, Entry, FormatError, Place, Refusal, Remark
from gridpress.formats.findings import Sighting
from gridpress.formats.guessing.inline import find_grids
from gridpress.formats.guessing.json_values import OBJECT
from gridpress.formats.guessing.pairing import entry_of
from gridpress.formats.guessing.samurai import samurai_of_cells
from gridpress.formats.raw import SIDE, SYMBOLS, RawGrid, grid_of, spelled_grid
from gridpress.formats.reading import read_puzzles
from gridpress.formats.stated import WORD, Stated, spellings

STANDARD_INPUT = "-"
TYPED = "the puzzle given"

_QUICK_TO_READ = 20_000_000


def read_inputs(inputs: Sequence[str], choices: Choices) -> Iterator[Entry | Refusal | Remark]:
    """Everything in the inputs, in order. A file that cannot be read is one more refusal.

    A mistyped name is a `RequestError` at once, before any file is read.
    """
    for given in inputs:
        if _exists(given) and Path(given).is_dir():
            raise RequestError(f"{given} is a folder; name its files, as in {Path(given, '*')}")
        if given != STANDARD_INPUT and not _exists(given) and not _is_typed(given, choices.rules):
            raise RequestError(f"{given}: no such file, and not a puzzle either")
    return (item for given in inputs for item in _read_or_refuse(given, choices))


def expected_count(inputs: Sequence[str], choices: Choices) -> int | None:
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
    if "\n" in given.strip() or OBJECT.match(given) or (cells and SYMBOLS.issuperset(cells)):
        return True
    return bool(_bare_grid(given, rules) or find_grids(given, rules))


def _read_or_refuse(given: str, choices: Choices) -> Iterator[Entry | Refusal | Remark]:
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


def _read_typed(text: str, choices: Choices) -> Iterator[Entry | Refusal | Remark]:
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
    if not SYMBOLS.issuperset(cells):
        return None
    return grid_of(cells) if rules.allow_classic_cells else spelled_grid(cells, rules)
