"""What commands print: results on standard output, everything else on standard error.

All text is shown as it is. Markup is off and control characters are spelled out, so a file name or
a title can never restyle or command the terminal.
"""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON Lines, one object per record.")]

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control characters, other than tab and newline, as visible escapes."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


@cache
def console(*, stderr: bool) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def show(text: str = "") -> None:
    """Print a result."""
    print(printable(text))


def show_json(record: Mapping[str, Any]) -> None:
    """Print one line of JSON Lines. Dates and times become ISO 8601, and paths text."""
    print(json.dumps(record, default=_as_text))


def _as_text(value: Any) -> str:
    return str(value.isoformat() if hasattr(value, "isoformat") else value)


def tell(message: str) -> None:
    """Print a message for the person at the terminal, above any progress bar."""
    print(printable(message), file=sys.stderr, flush=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, one line to a row. Columns of numbers are set right, and None is empty."""
    from rich.cells import cell_len

    records = list(rows)
    lines = [list(headings), *([_cell(value) for value in row] for row in records)]
    for column in range(len(headings)):
        width = max(cell_len(line[column]) for line in lines)
        numeric = any(type(row[column]) in (int, float) for row in records)
        for line in lines:
            padding = " " * (width - cell_len(line[column]))
            line[column] = padding + line[column] if numeric else line[column] + padding
    head, *body = ("  ".join(line).rstrip() for line in lines)
    typer.secho(head, bold=True)
    for text in body:
        print(text)


def show_list(
    records: Sequence[Mapping[str, Any]],
    rows: Iterable[Mapping[str, Any]],
    none: str,
    as_json: bool,
) -> None:
    """Print the records as JSON Lines, or else a table of `rows`, whose keys are its headings."""
    if as_json:
        for record in records:
            show_json(record)
    elif rows := list(rows):
        show_table([key.replace("_", " ") for key in rows[0]], ([*row.values()] for row in rows))
    else:
        tell(none)


def _cell(value: object) -> str:
    if value is None:
        return ""
    if type(value) is int:
        return f"{value:,}"
    return printable(" ".join(str(value).split()))


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """`1 puzzle`, `2,000 puzzles`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def grades(record: Mapping[str, Any]) -> str:
    """A puzzle's record in a few words: `hard, rating 3.2, 28 clues, about 11 min`."""
    kind = "" if record["kind"] == "classic" else f"{record['kind']}, "
    rating = f"{record['rating']:.1f}{'' if record['rating_exact'] else ' or more'}"
    minutes = f", about {max(1, round(record['minutes']))} min" if record["minutes"] else ""
    return f"{kind}{record['level']}, rating {rating}, {record['clues']} clues{minutes}"


def local_time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" if moment else None
