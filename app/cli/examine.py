"""`solve`, `count` and `grade`, and the arguments of every command that reads puzzles."""

import inspect
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import islice
from typing import Annotated, Any

import typer

from app.cli.options import option
from app.cli.output import JsonFlag, draw_grid, for_terminal, grades, show, show_json, tell
from gridpress.errors import PuzzleError
from gridpress.formats.entries import Entry, Item, ReadOptions, Refusal, stated

_ANY_INPUT = "A puzzle, a file in any format, or - for standard input."
Inputs = Annotated[
    list[str], typer.Argument(metavar="INPUT...", help=_ANY_INPUT, show_default=False)
]
SymbolsOption = Annotated[
    str | None, option("S", "What stands for the digits: letters, hex, shapes, 1-16, or your own.")
]
_KIND = option("K", "The kind of Sudoku. Default: what the file says, or by size.")
_REGIONS = option("TEXT", "A jigsaw's regions: a character for each cell, row by row.")
_COLUMN = option("NAME|N", "The field with the puzzle, or the first column of a grid in a sheet.")
_EVERY_GRID = typer.Option(
    "--every-grid", help="Take every unfinished grid as a puzzle, even a likely saved game."
)


commands = typer.Typer()

_NO_ANSWER = {"multiple": "several solutions", "none": "no solution"}
_AT_A_TIME = 128


def _choices(
    kind: Annotated[str | None, _KIND] = None,
    regions: Annotated[str | None, _REGIONS] = None,
    symbols: SymbolsOption = None,
    column: Annotated[str | None, _COLUMN] = None,
    every_grid: Annotated[bool, _EVERY_GRID] = False,
) -> ReadOptions:
    return ReadOptions(column, every_grid, stated(kind, regions, symbols))


def reads_puzzles(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `_choices`, which it receives as one argument, `choices`."""
    own, shared = (dict(inspect.signature(each).parameters) for each in (command, _choices))
    del own["choices"]

    @wraps(command)
    def run(**given: Any) -> None:
        command(choices=_choices(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = inspect.Signature([*(own | shared).values()])  # type: ignore[attr-defined]
    return run


@commands.command()
@reads_puzzles
def solve(inputs: Inputs, choices: ReadOptions, as_json: JsonFlag = False) -> None:
    """Print the solution of each puzzle."""
    from app.actions import examining
    from gridpress.formats.reading import TYPED

    def report(entry: Entry, known: bytes | None) -> None:
        record, solution = examining.solve(entry.grid, known)
        if as_json:
            show_json(record)
        else:
            show(record["solution"] or _NO_ANSWER[record["status"]])
        if isinstance(solution, PuzzleError):
            raise solution
        if not as_json and entry.place.file == TYPED and sys.stdout.isatty():
            show(draw_grid(solution))
        examining.check_answer(solution, entry.answer)

    _for_each(inputs, choices, report)


@commands.command()
@reads_puzzles
def count(
    inputs: Inputs,
    choices: ReadOptions,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop at this many solutions.")
    ] = 10_000,
    as_json: JsonFlag = False,
) -> None:
    """Count the solutions of each puzzle."""
    from app.actions import examining

    def report(entry: Entry, known: bytes | None) -> None:
        record = examining.count(entry.grid, limit, known)
        solutions = record["solutions"]
        if as_json:
            show_json(record)
        else:
            show(str(solutions) if record["exact"] else f"{solutions} or more")
        if not solutions:
            tell(f"{entry.place}: {examining.solve(entry.grid)[1]}")

    _for_each(inputs, choices, report)


@commands.command()
@reads_puzzles
def grade(
    inputs: Inputs,
    choices: ReadOptions,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the solve, step by step.")
    ] = False,
    language: Annotated[str, typer.Option(help="Of the steps, such as de or fr.")] = "en",
    as_json: JsonFlag = False,
) -> None:
    """Rate each puzzle, and say how long it takes."""
    from app.actions import examining
    from gridpress.grading.phrases import catalogue_for

    messages = catalogue_for(language).text

    def report(entry: Entry, known: bytes | None) -> None:
        record = examining.grade(entry.grid, language if explain else None, entry.answer, known)
        if as_json:
            show_json(record)
            return
        hardest = [f"needs {name}" for name in record["techniques"] if record["rating_exact"]][-1:]
        show(f"{entry.grid.text}  " + ", ".join([grades(record), *hardest]))
        if explain:
            show(draw_grid(entry.grid))
            for number, step in enumerate(record["steps"], 1):
                name = step["technique" if messages.locale.language == "en" else "name"]
                show(f"{number:3}. {name} ({step['rating']:.1f}): {step['text']}")
            if not record["rating_exact"]:
                show(messages.template("beyond"))
            show()

    _for_each(inputs, choices, report)


def _solved_ahead(items: Iterator[Item]) -> Iterator[tuple[Item, bytes | None]]:
    """Each item, with its solution if that could be found for many at a time."""
    from gridpress.grading.grade import solve_many

    while some := list(islice(items, _AT_A_TIME)):
        solutions = iter(solve_many([each.grid for each in some if isinstance(each, Entry)]))
        yield from ((each, next(solutions) if isinstance(each, Entry) else None) for each in some)


def _for_each(
    inputs: list[str], choices: ReadOptions, report: Callable[[Entry, bytes | None], None]
) -> None:
    """Report on every puzzle, whatever is refused among them, and then exit 1 if any was."""
    from gridpress.formats.reading import read_inputs

    refused = False
    for item, known in _solved_ahead(read_inputs(inputs, choices)):
        if isinstance(item, Entry):
            try:
                report(item, known)
                continue
            except PuzzleError as error:
                item = Refusal(item.place, error.problem)
        # In a shared log or terminal, the message must come after the results before it.
        sys.stdout.flush()
        tell(for_terminal(item.problem))
        refused |= isinstance(item, Refusal)
    if refused:
        raise typer.Exit(1)
