"""Cages and marks as other programs write them in JSON: by row and column, and with more fields."""

import re
from typing import Any

from gridpress.errors import RequestError
from gridpress.puzzle.kinds import Kind

_NAME = re.compile(r"\s*r(\d\d?)c(\d\d?)\s*", re.IGNORECASE)


def numbered(items: Any, shape: Kind) -> Any:
    """As a record has them. What is damaged is passed on, to be refused by its place."""
    if not isinstance(items, list):
        return items
    items = [*map(_tidied, items)]
    groups = [x["cells"] for x in items if isinstance(x, dict) and isinstance(x.get("cells"), list)]
    used = {number for cells in groups for cell in cells for number in _pair(cell) or ()}
    origins = [first for first in (0, 1) if used <= {*range(first, first + shape.side)}]
    if used and len(origins) != 1:
        doubt = "may count from 0 or from 1" if origins else "reach beyond the grid"
        raise RequestError(f"the rows and columns of these cells {doubt}; write each as in r1c2")
    for cells in groups:
        for index, cell in enumerate(cells):
            if pair := _pair(cell):
                cells[index] = shape.cell_at.get((pair[0] - origins[0], pair[1] - origins[0]), cell)
            elif isinstance(cell, str) and (name := _NAME.fullmatch(cell)):
                cells[index] = shape.cell_at.get((int(name[1]) - 1, int(name[2]) - 1), cell)
    return items


def _pair(cell: Any) -> list[int] | None:
    """The row and the column, of `{"row": 0, "col": 1}` or `[0, 1]`."""
    if isinstance(cell, dict):
        keys = {key.lower()[:1]: value for key, value in cell.items()}
        cell = [keys.get("r"), keys.get("c")]
    is_pair = isinstance(cell, list) and [*map(type, cell)] == [int, int]
    return cell if is_pair else None


def _tidied(item: Any) -> Any:
    """Letter case makes no difference, and neither does a field such as a colour or an id."""
    if not isinstance(item, dict):
        return item
    fields = {key.strip().lower(): value for key, value in item.items()}
    if any(fields.get(key) not in (None, "+") for key in ("op", "operator", "operation")):
        raise RequestError("a cage has an operator, and a killer has only sums")
    if isinstance(mark := fields.get("mark"), str):
        fields["mark"] = mark.strip().lower()
    elif totals := [fields[key] for key in ("sum", "total", "value") if key in fields]:
        fields["sum"] = totals[0]
    return {key: fields[key] for key in ("sum", "mark", "cells") if key in fields}
