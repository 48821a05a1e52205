"""The ipuz format, version 2: one puzzle as JSON. Houses besides square boxes are its `zones`.

Cells of zones and cages are `[column, row]`, which programs count from 1 or from 0.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import SIDES, Place, Refusal, Stated, stated
from gridpress.formats.findings import CLASSIC, SIDE, Finding, RawGrid, grid_of_rows, sighting
from gridpress.formats.json_syntax import Members, plain
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import Kind, kind_named, plain_kind
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.shapes import SYMBOLS

VERSION = "http://ipuz.org/v2"
SUDOKU = "http://ipuz.org/sudoku#1"

_SUBKINDS = {
    "x": "diagonalsudoku",
    "hyper": "hypersudoku",
    "jigsaw": "jigsawsudoku",
    "killer": "killersudoku",
}
IPUZ_RULES = tuple(_SUBKINDS)
_NAMED_KINDS = {f"sudoku/{_SUBKINDS[kind]}": kind for kind in ("x", "hyper")}
_PLAIN_KINDS = {"sudoku", "sudoku/wordoku", "sudoku/jigsawsudoku", "sudoku/killersudoku"}
_SIGNS = ("greaterthan", "lessthan", "equal")

_Houses = set[frozenset[int]]
_Places = list[tuple[int, int]]


def is_ipuz(members: Members) -> bool:
    version = members.get("version")
    return isinstance(version, str) and "ipuz.org/" in version


def read_ipuz(place: Place, members: Members, options: Stated) -> Finding:
    """The player's own entries, under `saved`, are left alone."""
    try:
        side = _side(members)
        rules = options.joined(_rules(members, side))
    except RequestError as error:
        return Refusal(place, error.problem)
    puzzle = _grid(members, "puzzle", "given", side, rules)
    if members.get("cages") and not members.get("puzzle"):
        puzzle = RawGrid("." * side * side, None, rules)
    answer = _grid(members, "solution", "value", side, rules) if members.get("solution") else None
    return sighting(place, puzzle, answer)


def _unknown(rules: str) -> RequestError:
    known = "classic, the sizes, x, hyper, jigsaw and killer"
    return RequestError(f"this ipuz file {rules}; in ipuz Gridpress has only {known}")


def _side(members: Members) -> int:
    rows, charset = members.get("puzzle"), members.get("charset")
    if isinstance(charset, str) and len(charset) in SIDES:
        return len(charset)
    count = len(rows) if isinstance(rows, list) else SIDE
    return min(SIDES, key=lambda side: abs(side - count))


def _rules(members: Members, side: int) -> Stated:
    kinds = members.get("kind")
    kinds = kinds if isinstance(kinds, list) else [kinds]
    names = [kind.partition("ipuz.org/")[2] for kind in kinds if isinstance(kind, str)]
    paths = {name.partition("#")[0].rstrip("/") for name in names if name}
    if (others := paths - _PLAIN_KINDS - _NAMED_KINDS.keys()) or not paths:
        raise _unknown(f"is of kind {', '.join(sorted(others))[:80] or 'unknown'}")
    if sign := next(_signs(members), None):
        raise _unknown(f"has {sign} marks between cells")
    charset = members.get("charset")
    if charset is not None and not (isinstance(charset, str) and len(charset) == side):
        raise _unknown(f"has no charset of {side} symbols")
    if charset is not None and set(charset) == set(SYMBOLS[:side]):
        charset = None
    named = [_NAMED_KINDS[path] for path in paths & _NAMED_KINDS.keys()]
    kind, regions = _kind_of(members, side, named)
    if "sudoku/jigsawsudoku" in paths and regions is None:
        raise _unknown("is a jigsaw with no regions")
    if members.get("cages"):
        return stated(f"{kind}+killer", regions, charset, cages=_read_cages(members, side))
    if "sudoku/killersudoku" in paths:
        raise _unknown("is a killer with no cages")
    # A plain 9x9 leaves the kind to the user.
    return stated(None if kind == "classic" else kind, regions, charset)


def _signs(members: Members) -> Iterator[str]:
    """The signs in the styles of cells and zones. A style is given in place, or by its name."""
    rows, named = [*_listed(members.get("puzzle")), members.get("zones")], members.get("styles")
    for styled in (each for row in rows for each in _listed(row)):
        style = styled.get("style") if isinstance(styled, Members) else None
        if isinstance(style, str) and isinstance(named, Members):
            style = named.get(style)
        if isinstance(style, Members):
            yield from filter(style.get, _SIGNS)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _kind_of(members: Members, side: int, named: list[str]) -> tuple[str, str | None]:
    """The kind whose houses the file has. Programs count cells from 1 or from 0."""
    shape = plain_kind(side * side) or CLASSIC
    boxes = set(map(frozenset, constraints_of(shape.name).boxes))
    extras = {name: _houses(shape, name) for name in ("x", "hyper") if name == "x" or side == SIDE}
    given = {house for name in named for house in _houses(shape, name)}
    given |= boxes if members.get("boxes") is not False else set()
    listed = _places(members.get("zones") or [], side, "zones")
    for origin in (1, 0):
        zones = {frozenset(_cells(zone, side, origin)) for zone in listed}
        if zones < boxes and zones:
            continue  # Nobody lists some boxes only, so this is the wrong way to count.
        rules = [name for name, houses in extras.items() if houses <= given | zones]
        others = (given | zones).difference(*map(extras.__getitem__, rules))
        regions = None if others == boxes else _as_regions(others, side)
        if others == boxes or regions:
            names = [shape.name, *rules, *["jigsaw"] * bool(regions)]
            return kind_named("+".join(names)).name, regions
    raise _unknown("has boxes or zones of another kind")


def _houses(shape: Kind, rule: str) -> _Houses:
    return set(map(frozenset, kind_named(f"{shape.name}+{rule}").extra_houses.values()))


def _as_regions(houses: _Houses, side: int) -> str | None:
    if len(houses) != side or sorted(set().union(*houses)) != list(range(side * side)):
        return None
    labels = {cell: label for label, house in zip(SYMBOLS, houses, strict=False) for cell in house}
    return "".join(labels[cell] for cell in range(side * side))


def _grid(members: Members, field: str, key: str, side: int, rules: Stated) -> RawGrid:
    rows, empty = members.get(field), members.get("empty", ".")
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        return RawGrid("", "the grid is not a list of rows")

    def symbol(cell: Any) -> str:
        value = cell.get(key) if isinstance(cell, Members) else cell
        if value in (None, " ", empty):
            return ""
        return tidy(value) if isinstance(value, str) else "?"

    return grid_of_rows([[*map(symbol, x)] for x in rows], rules, plain_kind(side**2) or CLASSIC)


def _read_cages(members: Members, side: int) -> list[dict[str, Any]]:
    """As a record has them. Their edges show how the file counts, or else its solution does."""
    given = members.get("cages")
    groups = _places(given, side, "cages")
    for number, cage in enumerate(given, 1):
        if cage.get("operator") not in (None, "", "+"):
            raise RequestError(f"cage {number} is no sum, and a killer has no other operator")
    sums = [plain(cage.get("value")) for cage in given]
    used = {number for group in groups for place in group for number in place}
    origins = [origin for origin in (1, 0) if used <= set(range(origin, origin + side))]
    if not origins:
        raise RequestError("the cages reach beyond the grid, whether they count from 0 or from 1")
    if len(origins) > 1:
        origins = [o for o in origins if _sums(members.get("solution"), groups, o) == sums][:1]
    if not origins:
        raise RequestError("the cages may count from 0 or from 1; add the solution, which shows it")
    cells = (_cells(group, side, origins[0]) for group in groups)
    return [{"sum": total, "cells": each} for total, each in zip(sums, cells, strict=True)]


def _sums(solution: Any, groups: list[_Places], origin: int) -> list[int] | None:
    with suppress(LookupError, TypeError, ValueError):
        return [sum(int(solution[y - origin][x - origin]) for x, y in group) for group in groups]
    return None


def _places(groups: Any, side: int, what: str) -> list[_Places]:
    def places(group: Members) -> _Places:
        found = [(int(column), int(row)) for column, row in group.get("cells", ())]
        if rect := group.get("rect"):
            left, top, right, bottom = (min(max(int(each), -1), side + 1) for each in rect)
            found += [(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)]
        return found

    try:
        return [*map(places, groups)]
    except (AttributeError, TypeError, ValueError):
        raise RequestError(f"this ipuz file has {what} that are not lists of cells") from None


def _cells(places: _Places, side: int, origin: int) -> list[int]:
    """With -1 for a place outside the grid."""
    inside = range(origin, origin + side)
    return [
        (row - origin) * side + column - origin if column in inside and row in inside else -1
        for column, row in places
    ]


def write_ipuz(puzzles: Iterable[Puzzle], choice: str | None) -> Iterator[str]:
    (puzzle,) = puzzles
    constraints = Grid.of(puzzle).constraints
    side, symbols = constraints.side, symbols_for(choice, constraints.digits)
    if max(map(len, symbols)) > 1:  # A charset has one character for each digit.
        symbols = symbols_for(None, side)
    blank = "." if "0" in symbols else 0
    spelled = (int(symbol) if symbol in "0123456789" else symbol for symbol in symbols)
    values = {".": blank} | dict(zip(SYMBOLS, spelled, strict=False))

    def rows(cells: str) -> list[list[int | str]]:
        starts = range(0, len(cells), side)
        return [[values[cell] for cell in cells[start : start + side]] for start in starts]

    kind = constraints.kind
    square_boxes = kind.box_height == kind.box_width and not kind.has_regions
    zones = [*(() if square_boxes else constraints.boxes), *kind.extra_houses.values()]
    cages = [
        _group_of(c.cells, side) | {"value": c.sum, "operator": "+"} for c in constraints.cages
    ]
    document = {
        "version": VERSION,
        "kind": [SUDOKU, *(f"http://ipuz.org/sudoku/{_SUBKINDS[x.name]}#1" for x in kind.rules)],
        "origin": "Gridpress",
        "uniqueid": puzzle.fingerprint,
        "difficulty": puzzle.level,
        "charset": "".join(symbols),
        **({"empty": blank} if blank else {}),
        "boxes": square_boxes,
        **({"zones": [_group_of(house, side) for house in zones]} if zones else {}),
        **({"cageborder": "dashed", "showoperators": False, "cages": cages} if cages else {}),
        "puzzle": rows(puzzle.puzzle),
        "solution": rows(puzzle.solution),
    }
    yield json.dumps(document) + "\n"


def _group_of(cells: Iterable[int], side: int) -> dict[str, Any]:
    return {"cells": [[cell % side + 1, cell // side + 1] for cell in cells]}
