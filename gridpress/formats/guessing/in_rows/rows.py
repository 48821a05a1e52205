"""Tells what one line may be in a grid that is set out in rows."""

import re
from enum import StrEnum
from typing import NamedTuple

from gridpress.formats.entries import Place
from gridpress.formats.findings import CLASSIC_CELLS, DIGITS, SIDE
from gridpress.formats.guessing.lines import clues_only
from gridpress.formats.guessing.tables import DELIMITERS, split


class LineShape(StrEnum):
    """One character each, so that a run of lines is a string that patterns can match."""

    ROW = "R"
    ODD = "?"
    """A damaged row, or else a number, a date or a ruler beside the grid."""
    EMPTY = "E"
    """A row with no clue, or else a spacer: `,,,,,,,,` or `---------`."""
    FRAME = "f"
    BLANK = "_"


class Row(NamedTuple):
    place: Place
    text: str
    shape: LineShape
    cells: tuple[str, ...] = ()
    in_sheet: bool = False
    """Whether the cells are fields, which may be empty and may reach beyond the grid."""


_LONGEST_ROW = 1000
_FEWEST_CELLS = 4
RULERS = (DIGITS, f"0{DIGITS[:-1]}")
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


def with_blanks(text: str) -> str:
    """A row in which candidates, or spaces inside a frame, stand for the blanks."""
    filled, boxes = _SPACED_BOX.subn(lambda box: box[0][::2].replace(" ", "-"), text)
    # A samurai's rows have three boxes, or seven with the gap.
    return filled if boxes in (3, 7) else clues_only(text)


def read_row(place: Place, text: str) -> Row | None:
    """None for a line that is plain prose."""
    if fields := _sheet_fields(text):
        return Row(place, text, _shape_in_sheet(fields), fields, in_sheet=True)
    if not text.strip(" " + DELIMITERS[:-1]):
        return Row(place, text, LineShape.BLANK)
    if len(text) > _LONGEST_ROW:
        return None
    cells = _SEPARATORS.sub("", _BLANK_IN_CODE.sub("0", _BESIDE_THE_CELLS.sub("", text)))
    shape = _shape(text, cells)
    return Row(place, text, shape, tuple(cells)) if shape else None


def sheet_cells(text: str, delimiter: str) -> tuple[str, ...]:
    """The fields of a line, with `7.0` as `7`."""
    fields = split(text, delimiter)
    return tuple(_WHOLE_NUMBER.sub(r"\1", each) if len(each) > 2 else each for each in fields)


def _sheet_fields(text: str) -> tuple[str, ...]:
    """The fields of a line that has a grid's width of them side by side, each a cell or empty."""
    for delimiter in DELIMITERS:
        if text.count(delimiter) < SIDE - 1 or _SOURCE_CODE.search(text):
            continue
        fields = sheet_cells(text, delimiter)
        short = "".join("s" if len(field) <= 1 else "L" for field in fields)
        one_spoiled = len(fields) == SIDE and short.count("L") == 1
        # With no cell, words on the left are a title, and those on the right a note on the row.
        no_title = "L" not in short[:SIDE] or not CLASSIC_CELLS.isdisjoint(fields)
        ruler = sum(field.isalpha() for field in fields) >= SIDE and CLASSIC_CELLS.isdisjoint(
            fields
        )
        if ("s" * SIDE in short or one_spoiled) and no_title and not ruler:
            return fields
    return ()


def _shape_in_sheet(fields: tuple[str, ...]) -> LineShape:
    cells = [field for field in fields if field in CLASSIC_CELLS]
    if not cells:
        return LineShape.EMPTY
    if set(cells) == {"-"}:
        return LineShape.EMPTY if len(cells) == SIDE else LineShape.FRAME
    # `Week,3,,,,,,,` is a title, unless the grid needs it as a row.
    title = len(cells) == 1 and len(next(filter(None, fields))) > 1
    return LineShape.ODD if title or "".join(cells) in RULERS else LineShape.ROW


def _shape(text: str, cells: str) -> LineShape | None:
    if not any(symbol.isalnum() and symbol not in "0xX" for symbol in cells):
        return _shape_without_clues(text, cells)
    if strange := [symbol for symbol in cells if symbol not in CLASSIC_CELLS]:
        other_blank = len(set(strange)) == 1 and len(cells) == SIDE
        slip = len(strange) <= 2 and len(cells) - len(strange) >= SIDE - 2
        return LineShape.ODD if other_blank or slip else None
    if len(cells) < _FEWEST_CELLS:
        return None
    if _DATE.fullmatch(text):
        # `23.4.1987` is a fine row, but no grid has both `0` and another sign for its blanks.
        return LineShape.ODD if len(cells) == SIDE and "0" not in cells else None
    return LineShape.ROW if len(cells) == SIDE and cells not in RULERS else LineShape.ODD


def _shape_without_clues(text: str, cells: str) -> LineShape | None:
    if not cells and any(map(str.isalnum, text)):
        return None
    if len(set(cells)) != 1 or cells[0] not in CLASSIC_CELLS:
        return LineShape.FRAME
    if cells[0] in "-_*":
        return LineShape.EMPTY if len(cells) == SIDE else LineShape.FRAME
    if len(cells) == SIDE:
        return LineShape.ROW
    return LineShape.ODD if abs(len(cells) - SIDE) <= 2 else LineShape.FRAME
