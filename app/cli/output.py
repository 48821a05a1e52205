"""What commands print: results on standard output, and errors and the rest on standard error.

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

from gridpress.errors import Problem, as_key

if TYPE_CHECKING:
    from rich.console import Console

    from gridpress.puzzle.grid import Grid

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


def grades(record: Mapping[str, Any]) -> str:
    """A puzzle's record in a few words: `hard, rating 3.2, 28 clues, about 11 min`."""
    kind = "" if record["kind"] == "classic" else f"{record['kind']}, "
    rating = f"{record['rating']:.1f}{'' if record['rating_exact'] else ' or more'}"
    minutes = f", about {max(1, round(record['minutes']))} min" if record["minutes"] else ""
    return f"{kind}{record['level']}, rating {rating}, {record['clues']} clues{minutes}"


def local_time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone():%Y-%m-%d %H:%M:%S}" if moment else None


def draw_grid(grid: "Grid") -> str:
    """Boxes of any shape are outlined. Shaded cells are marked, and a last line says why."""
    from publishing.pages.layout.figure import shown
    from publishing.pages.layout.plain_text import ASCII, BOX_DRAWING, MARK, listed_rules, outline

    is_unicode = (sys.stdout.encoding or "").lower() == "utf-8"
    blank, pen = ("·", BOX_DRAWING) if is_unicode else (".", ASCII)
    lines = outline(grid.printed(blank), shown(grid), pen)
    if extra_houses := grid.constraints.kind.extra_houses:
        lines.append(f"{MARK} each digit once in {', '.join(extra_houses)}")
    return "\n".join(lines + listed_rules(shown(grid)))


_ADVICE = {
    "no_batch": "`gridpress batch list` shows those there are",
    "no_token": "`gridpress token list` shows those there are",
    "no_publication": "`gridpress publication add` adds one",
    "slug_taken": "`gridpress publication update` changes it",
    "unassigned": "`gridpress daily` and `gridpress proof` assign them",
    "short_claim": "`gridpress generate` makes more",
    "unfit": "`gridpress verify` checks all stored puzzles",
    "unexplained": "if the database is right, run `gridpress deliver SLUG --overwrite`",
    "refused_file": "run `gridpress deliver SLUG --retry`, or `--dismiss` if you have seen to it",
    "on_hold": "`gridpress resume` ends the hold",
    "old_schema": "run `gridpress migrate`",
}
_flags: set[str] = set()


def for_terminal(*problems: Problem) -> str:
    lines = ((each.line(_flag), _ADVICE.get(each.code)) for each in problems)
    return "\n".join("; ".join(filter(None, line)) for line in lines)


def speak_for(command: Any) -> None:
    """Options are worded as the flags of this command. Any other is a key of some file."""
    commands = [command]
    for each in commands:
        commands += getattr(each, "commands", {}).values()
    _flags.clear()
    _flags.update(flag for each in commands for option in each.params for flag in option.opts)


def _flag(option: str) -> str:
    flag = f"--{option.replace('_', '-')}"
    return flag if flag in _flags else as_key(option)
