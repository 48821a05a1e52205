"""The ipuz format, version 2: one puzzle as JSON."""

import json
from typing import Any

from gridpress.formats.entries import Place, Refusal
from gridpress.formats.grids import DIGITS, ONLY_CLASSIC, SIDE, SYMBOLS, Grid, grid_of_rows
from gridpress.formats.json_syntax import Members
from gridpress.formats.records import Finding, Sighting
from gridpress.puzzle import Puzzle

VERSION = "http://ipuz.org/v2"
SUDOKU = "http://ipuz.org/sudoku#1"


def is_ipuz(members: Members) -> bool:
    version = members.get("version")
    return isinstance(version, str) and "ipuz.org/" in version


def read_ipuz(place: Place, members: Members) -> Finding:
    """The player's own entries, under `saved`, are left alone."""
    if rules := _other_rules(members):
        return Refusal(place, f"this ipuz file {rules}; {ONLY_CLASSIC}")
    charset = members.get("charset", DIGITS)
    if not isinstance(charset, str) or not len(set(charset)) == len(charset) == SIDE:
        return Refusal(place, f"this ipuz file has no charset of {SIDE} symbols; {ONLY_CLASSIC}")
    empty = members.get("empty", "0")
    symbols = dict.fromkeys(("", " ", ".", "0", empty if isinstance(empty, str) else ""), ".")
    symbols |= zip(charset, charset if set(charset) == set(DIGITS) else DIGITS, strict=True)
    puzzle = _grid(members.get("puzzle"), "given", symbols)
    if puzzle.flaw:
        return Refusal(place, puzzle.flaw)
    if not members.get("solution"):
        return Sighting(place, puzzle)
    answer = _grid(members.get("solution"), "value", symbols)
    if answer.flaw:
        return Refusal(place, f"the given answer is damaged: {answer.flaw}")
    return Sighting(place, puzzle, answer.cells)


def _other_rules(members: Members) -> str | None:
    kinds = members.get("kind")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    names = [kind.partition("ipuz.org/")[2] for kind in kinds if isinstance(kind, str)]
    paths = {name.partition("#")[0].rstrip("/") for name in names if name}
    if paths != {"sudoku"}:
        return f"is of kind {', '.join(sorted(paths - {'sudoku'}))[:80] or 'unknown'}"
    if members.get("boxes") is False:
        return "has no boxes"
    return next((f"has {key}" for key in ("zones", "cages") if members.get(key)), None)


def _grid(rows: Any, key: str, symbols: dict[str, str]) -> Grid:
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        return Grid("", "the grid is not a list of rows")

    def symbol(cell: Any) -> str:
        value = cell.get(key) if isinstance(cell, Members) else cell
        if value is None:
            return "."
        return (
            symbols.get(value, value if value not in SYMBOLS else "?")
            if isinstance(value, str)
            else "?"
        )

    return grid_of_rows([[symbol(cell) for cell in row] for row in rows])


def write_ipuz(puzzle: Puzzle) -> str:
    def rows(cells: str) -> list[list[int]]:
        values = [0 if cell == "." else int(cell) for cell in cells]
        return [values[start : start + SIDE] for start in range(0, len(values), SIDE)]

    document = {
        "version": VERSION,
        "kind": [SUDOKU],
        "origin": "Gridpress",
        "uniqueid": puzzle.fingerprint,
        "difficulty": puzzle.level,
        "charset": DIGITS,
        "boxes": True,
        "puzzle": rows(puzzle.puzzle),
        "solution": rows(puzzle.solution),
    }
    return json.dumps(document) + "\n"
