"""The zones and cages of ipuz. Cells are `[column, row]`, which programs count from 1 or from 0."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.json_syntax import Members, plain
from gridpress.formats.raw import SIDE

Houses = set[frozenset[int]]
Places = list[tuple[int, int]]


def group_of(cells: Iterable[int], side: int) -> dict[str, Any]:
    return {"cells": [[cell % side + 1, cell // side + 1] for cell in cells]}


def read_zones(zones: Any, side: int, origin: int) -> Houses:
    return {frozenset(_cells(zone, side, origin)) for zone in _places(zones, side, "zones")}


def read_cages(members: Members) -> list[dict[str, Any]]:
    """As a record has them. Their edges show how the file counts, or else its solution does."""
    given = members.get("cages")
    groups = _places(given, SIDE, "cages")
    for number, cage in enumerate(given, 1):
        if cage.get("operator") not in (None, "", "+"):
            raise RequestError(f"cage {number} is no sum, and a killer has no other operator")
    sums = [plain(cage.get("value")) for cage in given]
    used = {number for group in groups for place in group for number in place}
    origins = [origin for origin in (1, 0) if used <= set(range(origin, origin + SIDE))]
    if not origins:
        raise RequestError("the cages reach beyond the grid, whether they count from 0 or from 1")
    if len(origins) > 1:
        origins = [o for o in origins if _sums(members.get("solution"), groups, o) == sums][:1]
    if not origins:
        raise RequestError("the cages may count from 0 or from 1; add the solution, which shows it")
    cells = (_cells(group, SIDE, origins[0]) for group in groups)
    return [{"sum": total, "cells": each} for total, each in zip(sums, cells, strict=True)]


def _sums(solution: Any, groups: list[Places], origin: int) -> list[int] | None:
    with suppress(LookupError, TypeError, ValueError):
        return [sum(int(solution[y - origin][x - origin]) for x, y in group) for group in groups]
    return None


def _places(groups: Any, side: int, what: str) -> list[Places]:
    def places(group: Members) -> Places:
        found = [(int(column), int(row)) for column, row in group.get("cells", ())]
        if rect := group.get("rect"):
            left, top, right, bottom = (min(max(int(each), -1), side + 1) for each in rect)
            found += [(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)]
        return found

    try:
        return [*map(places, groups)]
    except (AttributeError, TypeError, ValueError):
        raise RequestError(f"this ipuz file has {what} that are not lists of cells") from None


def _cells(places: Places, side: int, origin: int) -> list[int]:
    """With -1 for a place outside the grid."""
    inside = range(origin, origin + side)
    return [
        (row - origin) * side + column - origin if column in inside and row in inside else -1
        for column, row in places
    ]
