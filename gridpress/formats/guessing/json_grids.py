"""The grids that one JSON value is: a string, an array of cells or of rows, or a samurai's five."""

import re
from typing import Any

from gridpress.formats.decoding import tidy
from gridpress.formats.entries import Choices
from gridpress.formats.guessing import samurai
from gridpress.formats.guessing.inline import find_grids
from gridpress.formats.guessing.sizes import guessed_grid
from gridpress.formats.json_syntax import Members
from gridpress.formats.raw import CELLS, SIDE, SYMBOLS, RawGrid, grid_of, grid_of_rows
from gridpress.formats.stated import Stated

_MOST_CELLS = 1000
_SIZE_LINE = re.compile(r"\A\s*(\d\d?)[ x]\1 *\r?\n")


def grids_in(value: Any, choices: Choices) -> list[RawGrid]:
    if isinstance(value, list) and len(value) > _MOST_CELLS:
        return []
    if isinstance(value, Members | list) and (found := _samurai_in(value, choices)):
        return [found]
    return _squares_in(value, choices.rules)


def _samurai_in(value: Members | list[Any], choices: Choices) -> RawGrid | None:
    rules = choices.rules
    if len(value) == 5 and not choices.every_grid:
        parts = value if isinstance(value, list) else [part for _, part in value]
        five = [grid for part in parts for grid in _squares_in(part, rules)]
        return samurai.samurai_of_grids(five, rules) if len(five) == 5 else None
    if not isinstance(value, list) or not samurai.may_be_samurai(rules):
        return None
    if len(value) != samurai.WIDTH:
        flat = len(value) in (samurai.SAMURAI.cell_count, samurai.WIDTH**2)
        cells = [*map(cell_of, value)] if flat else []
        return (
            samurai.samurai_of_cells(cells, rules) if max(map(len, cells), default=3) < 3 else None
        )
    rows = ["".join(row.split()) if isinstance(row, str) else row for row in value]
    if not all(isinstance(row, str | list) and len(row) <= samurai.WIDTH + 2 for row in rows):
        return None
    wide = sum(len(row) == samurai.WIDTH for row in rows) > 3
    return samurai.samurai_of_rows([[*map(cell_of, row)] for row in rows], rules) if wide else None


def _squares_in(value: Any, rules: Stated) -> list[RawGrid]:
    """The grids in a string, or the grid that an array of cells or of rows is."""
    if not isinstance(value, str | list) or len(value) < 4:
        return []
    if isinstance(value, str):
        if grids := find_grids(text := _SIZE_LINE.sub("", tidy(value)), rules):
            return grids
        lines = text.split()
        drawn = len(lines) > 4 and min(map(len, lines)) > 4 and SYMBOLS.issuperset("".join(lines))
        return [grid_of_rows(lines)] if drawn else []
    sized = (isinstance(row, list | str) and len(row) == len(value) for row in value)
    square = len(value) < 2 * SIDE and all(sized)
    cells = [cell_of(cell) for row in value for cell in row] if square else [*map(cell_of, value)]
    blank = "" if "0" in cells else "-1"  # Beside -1, a 0 may well be a clue.
    cells = ["." if cell == blank else cell for cell in cells]
    classic = len(value) in (SIDE, CELLS) and rules.symbols is None
    short = len(cells) <= 4 * CELLS and max(map(len, cells)) <= 2
    if short and not classic and (other := guessed_grid(cells, rules, alone=square)):
        return [other]
    if SYMBOLS.issuperset(cells) and (len(value) == SIDE if square else len(cells) > CELLS // 2):
        return [grid_of("".join(cells))]
    rows = [row for each in value if 4 <= len(row := _row(each)) <= 2 * SIDE]
    if len(rows) < len(value) - 1 or SIDE not in map(len, rows):
        return [grid_of_rows(rows)] if square and len(rows) == len(value) else []
    spoiled = RawGrid("".join(rows), "a row of the grid holds something that is not a cell")
    return [spoiled if len(rows) < len(value) else grid_of_rows(rows)]


def cell_of(value: Any) -> str:
    """With `.` for a blank. What is not text is `?`, or a longer word if anything is inside it."""
    if value is None or isinstance(value, str):
        return (value or "").strip() or "."
    return "more" if value else "?"


def _row(value: Any) -> str:
    if isinstance(value, str):
        value = value.replace(" ", "" if len(value) > SIDE else ".")
    cells = [*map(cell_of, value)] if isinstance(value, str | list) else []
    return "".join(cells) if SYMBOLS.issuperset(cells) else ""
