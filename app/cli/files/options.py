"""The arguments that every command takes which reads puzzles."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from app.cli.options import option
from gridpress.formats.entries import Choices, Stated

_ANY_INPUT = "A puzzle, a file in any format, or - for standard input."
Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help=_ANY_INPUT, show_default=False)
]
Symbols = Annotated[
    str | None, option("S", "What stands for the digits: letters, hex, shapes, 1-16, or your own.")
]
_KIND = option("K", "The kind of Sudoku. Default: what the file says, or by size.")
_REGIONS = option("TEXT", "A jigsaw's regions: a character for each cell, row by row.")
_COLUMN = option("NAME|N", "The field with the puzzle, or the first column of a grid in a sheet.")
_EVERY_GRID = typer.Option(
    "--every-grid", help="Take every unfinished grid as a puzzle, even a likely saved game."
)


def _choices(
    kind: Annotated[str | None, _KIND] = None,
    regions: Annotated[str | None, _REGIONS] = None,
    symbols: Symbols = None,
    column: Annotated[str | None, _COLUMN] = None,
    every_grid: Annotated[bool, _EVERY_GRID] = False,
) -> Choices:
    return Choices(column, every_grid, Stated.parse(kind, regions, symbols))


def reads_puzzles(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `_choices`, which it receives as one argument, `choices`."""
    own, shared = (dict(inspect.signature(each).parameters) for each in (command, _choices))
    del own["choices"]

    @wraps(command)
    def run(**given: Any) -> None:
        command(choices=_choices(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*(own | shared).values()])  # type: ignore[attr-defined]
    return run
