"""The arguments that every command takes which reads puzzles."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from gridpress.formats.entries import Choices
from gridpress.formats.stated import Stated

Inputs = Annotated[
    list[str],
    typer.Argument(
        metavar="INPUT...",
        help="A puzzle, a file in any format, or - for standard input.",
        show_default=False,
    ),
]
Kind = Annotated[
    str | None,
    typer.Option(metavar="K", help="The kind of Sudoku. [default: what the file says, or by size]"),
]
Regions = Annotated[
    str | None,
    typer.Option(metavar="TEXT", help="A jigsaw's regions: a character for each cell, row by row."),
]
Symbols = Annotated[
    str | None,
    typer.Option(
        metavar="S", help="What stands for the digits: letters, hex, 1-16, or the characters."
    ),
]
Column = Annotated[
    str | None,
    typer.Option(
        metavar="NAME|N",
        help="The field that holds the puzzle, or the first column of a grid in a sheet.",
    ),
]
EveryGrid = Annotated[
    bool,
    typer.Option(
        "--every-grid", help="Take every unfinished grid as a puzzle, even a likely saved game."
    ),
]


def _choices(
    kind: Kind = None,
    regions: Regions = None,
    symbols: Symbols = None,
    column: Column = None,
    every_grid: EveryGrid = False,
) -> Choices:
    return Choices(column, every_grid, Stated.parse(kind, regions, symbols))


def reads_puzzles(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options above, which it receives as one argument, `choices`."""
    own, shared = (dict(inspect.signature(each).parameters) for each in (command, _choices))
    del own["choices"]

    @wraps(command)
    def run(**given: Any) -> None:
        command(choices=_choices(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*(own | shared).values()])  # type: ignore[attr-defined]
    return run
