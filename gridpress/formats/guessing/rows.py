"""What one line may be in a grid that is set out in rows: its cells, and its shape."""

import csv
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from gridpress.formats.entries import UNSAID, Place, Refusal, Stated
from gridpress.formats.findings import (
    BLANKS,
    CELLS,
    CLASSIC_CELLS,
    SIDE,
    RawGrid,
    grid_of,
    spellings,
)
from gridpress.formats.guessing.lines import clues_only, find_grids
from gridpress.formats.guessing.samurai import WIDTH

DELIMITERS = ",;\t|"

MOST_DAMAGE = 2
"""The cells that a row may have lost or gained, and still be known by its width."""
TOO_LARGE = (25, 36)

_FEWEST_CELLS = 4
_MOST_NOTES = 3
_LONGEST_ROW = 1000
_LONG_WORD = re.compile(r"[\w.]{36}")
_BESIDE_THE_CELLS = re.compile(
    r"""
      ^[^\[{]*[=(:]\s*(?=[\[{])          # board = [
    | ^[\s|]*(?:r(?:ow)?\s?\d|[a-j])\b   # a row's name
    | \s(?://|\#|<-).*                   # a comment
    | \s\s[a-wyz]{2}.*                   # words to the right
    | \[/?code\]
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BLANK_IN_CODE = re.compile(r"""\b(?:None|null|nil)\b|(?<=[\[{, ])(['"]) ?\1""")
_SEPARATORS = re.compile(r"""\s\+(?=\s)|[\s|!¦:;,'"`\[\]{}()<>/\\=&\u2500-\u257f]""")
_DATE = re.compile(r"\s*(?:(?:19|20)\d\d([-./])\d\d?\1\d\d?|\d\d?([-./])\d\d?\2(?:19|20)\d\d)\s*")
_SOURCE_CODE = re.compile(r"^\s*[\[{(]|[=(:] ?[\[{]")
_SPACED_BOX = re.compile(r"[|│┃║](?: [1-9 ]){3} (?=[|│┃║])")
_WHOLE_NUMBER = re.compile(r"^(\d\d?)[.,]0+$")


class LineShape(StrEnum):
    """One character each, so that a run of lines is a string that patterns can match."""

    ROW = "R"
    ODD = "?"
    """A damaged row, or else a number, a date or a ruler beside the grid."""
    EMPTY = "E"
    """A row with no clue, or else a spacer: `,,,,,,,,` or `---------`."""
    FRAME = "f"
    BLANK = "_"
    OTHER = "o"
    """No part of a grid of this size."""


class GridLine(NamedTuple):
    place: Place
    text: str
    cells: Sequence[str]
    in_sheet: bool
    """Whether the cells are fields, which may be empty and may reach beyond the grid."""
    inline: Sequence[RawGrid] = ()
    """What it holds as a line of its own. A row of a 16x16 may look like a 4x4."""


def split(text: str, delimiter: str | None) -> list[str]:
    """A line's fields."""
    if delimiter is None:
        return text.split()
    if delimiter == "|":
        text = text.strip().removeprefix("|").removesuffix("|")
    fields = text.split(delimiter)
    if '"' in text:
        with suppress(csv.Error):
            fields = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    return [field.strip() for field in fields]


def cells_in_fields(text: str, delimiter: str) -> list[str]:
    """`7.0` is `7`."""
    return [_WHOLE_NUMBER.sub(r"\1", x) if len(x) > 2 else x for x in split(text, delimiter)]


def with_blanks(text: str) -> str:
    """A row in which candidates, or spaces inside a frame, stand for the blanks."""
    filled, boxes = _SPACED_BOX.subn(lambda box: box[0][::2].replace(" ", "-"), text)
    # A samurai's rows have three boxes, or seven with the gap.
    return filled if boxes in (3, 7) else clues_only(text)


@lru_cache(maxsize=64)
def known_cells(symbols: str | None, *sides: int) -> Mapping[str, str]:
    """The ways to write a cell of these sizes. `WIDTH` stands for a samurai, which has gaps too."""
    known = dict(spellings(None, SIDE)) if SIDE in sides else {}
    for side in Stated(symbols=symbols).sides:
        if side in sides or (side == SIDE and WIDTH in sides):
            known |= spellings(symbols, side)
    return ({"#": "."} if WIDTH in sides else {}) | known


def read_row(place: Place, text: str, rules: Stated) -> GridLine | None:
    """None for a line that can be no part of a grid of any size."""
    if len(text) > _LONGEST_ROW or _LONG_WORD.search(text):
        return None
    known = known_cells(rules.symbols, SIDE, WIDTH, *rules.sides)
    fields = _sheet_fields(text, known)
    row = GridLine(place, text, fields or _cells_in(text, known), in_sheet=bool(fields))
    width = len(row.cells)
    if not fields and width > CELLS // 2 and _has_clues(row.cells, known):
        return None
    fits = width in TOO_LARGE or (width > 1 and known.keys() >= set(row.cells))
    if fits or shape_of(row, SIDE, rules) is not LineShape.OTHER:
        return row._replace(inline=find_grids(text, rules))
    return None


def miscounted(place: Place, text: str) -> Refusal | None:
    """For a line with no grid, if it has so many cells that it was meant as a whole one."""
    cells = _bare_cells(text) if len(text) <= _LONGEST_ROW else ""
    strange = sum(cell not in CLASSIC_CELLS for cell in cells)
    if len(cells) <= CELLS // 2 or strange > MOST_DAMAGE or not _has_clues(cells, {}):
        return None
    flaw = grid_of(cells, UNSAID).flaw
    return Refusal(place, flaw or f"{CELLS} cells, but in uneven groups; remove the separators")


def shape_of(row: GridLine, side: int, rules: Stated) -> LineShape:
    """As a part of a grid with so many rows."""
    if row.inline and side <= SIDE:
        return LineShape.OTHER
    shape = _shape_in_sheet if row.in_sheet else _shape_in_text
    return shape(row, side, known_cells(rules.symbols, side))


def is_ruler(cells: Sequence[str], side: int) -> bool:
    """Whether they number the columns or the rows."""
    return tuple(filter(None, cells)) in _rulers(side)


def is_title(row: GridLine, known: Mapping[str, str]) -> bool:
    """`Week,3,,,,,,,` is one, unless a grid needs it as a row."""
    filled = [*filter(None, row.cells)]
    return sum(cell in known for cell in filled) == 1 and filled[0] not in known


def is_cut_short(row: GridLine, side: int) -> bool:
    """Some programs drop a row's last empty fields. Where blanks are written, a cell was lost."""
    writes_blanks = side == SIDE or any(cell and cell in BLANKS for cell in row.cells)
    return len(row.cells) < side != WIDTH and writes_blanks


@lru_cache
def _rulers(side: int) -> list[tuple[str, ...]]:
    return [tuple(map(str, range(first, first + side))) for first in (0, 1)]


def _sheet_fields(text: str, known: Mapping[str, str]) -> list[str]:
    """The fields of a line that has several side by side, each a cell or empty."""
    for delimiter in DELIMITERS:
        if text.count(delimiter) < _FEWEST_CELLS - 1 or _SOURCE_CODE.search(text):
            continue
        fields = cells_in_fields(text, delimiter)
        short = "".join("s" if len(field) <= 1 or field in known else "L" for field in fields)
        notes, has_cell = short.count("L"), any(field and field in known for field in fields)
        wide = "s" * SIDE in short or (len(fields) == SIDE and notes == 1)
        narrow = "ss" in short and notes <= (_MOST_NOTES if "" in fields else 0)
        # With no cell, words on the left are a title, and those on the right a note on the row.
        title = "L" in short[:SIDE] and not has_cell
        letters = sum(map(str.isalpha, fields)) >= SIDE and CLASSIC_CELLS.isdisjoint(fields)
        if (wide or narrow) and not title and not (letters and _strange(fields, known)):
            return fields
    return []


def _strange(cells: Sequence[str], known: Mapping[str, str]) -> list[str]:
    return [cell for cell in cells if cell not in known]


def _cells_in(text: str, known: Mapping[str, str]) -> Sequence[str]:
    """A word or a character each. Only a 9x9 has labels, as letters are cells of other sizes."""
    words, bare = _SEPARATORS.sub(" ", text).split(), _bare_cells(text)
    if len(words) in TOO_LARGE and max(map(len, words)) <= 2:
        return words
    for cells in (words, tuple("".join(words))):
        is_labelled = len(cells) == SIDE + 1 == len(bare) + 1
        if len(cells) >= _FEWEST_CELLS and not is_labelled and not _strange(cells, known):
            return cells
    return tuple(bare)


def _bare_cells(text: str) -> str:
    return _SEPARATORS.sub("", _BLANK_IN_CODE.sub("0", _BESIDE_THE_CELLS.sub("", text)))


def _has_clues(cells: Sequence[str], known: Mapping[str, str]) -> bool:
    return any(known.get(x, "?" if x.isalnum() and x not in "0xX" else ".") != "." for x in cells)


def _shape_in_sheet(row: GridLine, side: int, known: Mapping[str, str]) -> LineShape:
    cells = [field for field in row.cells if field and field in known]
    if not cells:
        return LineShape.BLANK if is_cut_short(row, side) else LineShape.EMPTY
    if set(cells) == {"-"}:
        return LineShape.EMPTY if len(cells) == side else LineShape.FRAME
    odd = is_title(row, known) or is_cut_short(row, side) or is_ruler(row.cells, side)
    return LineShape.ODD if odd or is_ruler(cells, side) else LineShape.ROW


def _shape_in_text(row: GridLine, side: int, known: Mapping[str, str]) -> LineShape:
    cells, widths = row.cells, (SIDE, 2 * SIDE, WIDTH) if side == WIDTH else (side,)
    fits, near = len(cells) in widths, any(abs(len(cells) - x) <= MOST_DAMAGE for x in widths)
    strange = _strange(cells, known)
    if not cells:
        if any(map(str.isalnum, row.text)):
            return LineShape.OTHER
        return LineShape.FRAME if row.text.strip(" ,;\t") else LineShape.BLANK
    if not _has_clues(cells, known):
        # A samurai's gaps may have another sign than its blanks.
        if strange or not near or (len(set(cells)) > 1 and (side != WIDTH or "-" in cells)):
            return LineShape.FRAME
        if cells[0][0] in "-_*" and len(set(cells)) == 1:
            return LineShape.EMPTY if fits else LineShape.FRAME
    elif strange:
        other_blank = len(set(strange)) == 1 and fits
        slip = len(strange) <= MOST_DAMAGE and len(cells) - len(strange) >= side - MOST_DAMAGE
        return LineShape.ODD if other_blank or slip else LineShape.OTHER
    elif _DATE.fullmatch(row.text):
        # `23.4.1987` is a fine row, but no grid has both `0` and another sign for its blanks.
        return LineShape.ODD if fits and "0" not in cells else LineShape.OTHER
    if fits and not is_ruler(cells, side):
        return LineShape.ROW
    # Whatever is no grid of another size is judged as a 9x9.
    odd = near or (side == SIDE and len(cells) >= _FEWEST_CELLS)
    return LineShape.ODD if odd else LineShape.OTHER
