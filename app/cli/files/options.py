"""The arguments that every command takes which reads puzzles."""

from typing import Annotated

import typer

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
