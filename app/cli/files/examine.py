"""`solve`, `count` and `grade`, which need no database."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.drawing import draw_grid
from app.cli.files.options import Column, EveryGrid, Inputs, Kind, Regions, Symbols
from app.cli.output import JsonFlag, show, show_json, tell
from gridpress.formats.entries import Choices, Entry, Refusal
from gridpress.formats.stated import Stated

if TYPE_CHECKING:
    from gridpress.puzzle.record import Puzzle

_NO_ANSWER = {"multiple": "several solutions", "none": "no solution"}


def solve(
    inputs: Inputs,
    kind: Kind = None,
    regions: Regions = None,
    symbols: Symbols = None,
    column: Column = None,
    every_grid: EveryGrid = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the solution of each puzzle."""
    from gridpress.formats.inputs import TYPED
    from gridpress.formats.judging import solve_entry, spelled

    def report(entry: Entry) -> Refusal | None:
        solved = solve_entry(entry)
        if isinstance(solved, Refusal):
            return solved
        if as_json:
            show_json(
                {"puzzle": spelled(entry), "status": solved.status, "solution": solved.solution}
            )
            return solved.refusal
        show(solved.solution or _NO_ANSWER[solved.status])
        if solved.solution and entry.place.file == TYPED and sys.stdout.isatty():
            show(_drawing(entry, solved.solution))
        return solved.refusal

    _for_each(inputs, Choices(column, every_grid, Stated.parse(kind, regions, symbols)), report)


def count(
    inputs: Inputs,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop at this many solutions.")
    ] = 10_000,
    kind: Kind = None,
    regions: Regions = None,
    symbols: Symbols = None,
    column: Column = None,
    every_grid: EveryGrid = False,
    as_json: JsonFlag = False,
) -> None:
    """Count the solutions of each puzzle."""
    from gridpress.formats.judging import count_entry, solve_entry, spelled

    def report(entry: Entry) -> Refusal | None:
        solutions = count_entry(entry, limit)
        if isinstance(solutions, Refusal):
            return solutions
        exact = solutions < limit
        if as_json:
            show_json({"puzzle": spelled(entry), "solutions": solutions, "exact": exact})
        else:
            show(str(solutions) if exact else f"{solutions} or more")
        if not solutions and not isinstance(solved := solve_entry(entry), Refusal):
            tell(str(solved.refusal))
        return None

    _for_each(inputs, Choices(column, every_grid, Stated.parse(kind, regions, symbols)), report)


def grade(
    inputs: Inputs,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the solve, step by step.")
    ] = False,
    kind: Kind = None,
    regions: Regions = None,
    symbols: Symbols = None,
    column: Column = None,
    every_grid: EveryGrid = False,
    as_json: JsonFlag = False,
) -> None:
    """Rate each puzzle, and say how long it takes."""
    from gridpress.formats.judging import explain_entry, grade_entry, spelled

    def report(entry: Entry) -> Refusal | None:
        puzzle = grade_entry(entry)
        if isinstance(puzzle, Refusal):
            return puzzle
        steps = explain_entry(entry) if explain else []
        if as_json:
            more = {"steps": [step.as_dict() for step in steps]} if explain else {}
            show_json(puzzle.as_dict() | more)
            return None
        show(f"{spelled(entry)}  {_summary(puzzle)}")
        if explain:
            show(_drawing(entry, spelled(entry)))
            for number, step in enumerate(steps, 1):
                show(f"{number:3}. {step.technique} ({step.rating:.1f}): {step.text}")
            if not puzzle.rating_exact:
                show("The next step is beyond the grader, so the rating is a lower bound.")
            show()
        return None

    _for_each(inputs, Choices(column, every_grid, Stated.parse(kind, regions, symbols)), report)


def _summary(puzzle: "Puzzle") -> str:
    facts = [
        *([] if puzzle.kind == "classic" else [puzzle.kind]),
        puzzle.level,
        f"rating {puzzle.rating:.1f}" + ("" if puzzle.rating_exact else " or more"),
        f"{puzzle.clues} clues",
    ]
    if puzzle.minutes is not None:
        facts.append(f"about {max(1, round(puzzle.minutes))} min")
    if puzzle.techniques and puzzle.rating_exact:
        facts.append(f"needs {list(puzzle.techniques)[-1]}")
    return ", ".join(facts)


def _drawing(entry: Entry, text: str) -> str:
    from gridpress.formats.judging import cells_of

    geometry = entry.geometry
    return draw_grid(cells_of(text), geometry.boxes, geometry.rules.extra_houses)


def _for_each(
    inputs: list[str],
    choices: Choices,
    report: Callable[[Entry], Refusal | None],
) -> None:
    """Report on every puzzle, whatever is refused among them, and then exit 1 if any was."""
    from gridpress.formats.inputs import read_inputs

    refused = False
    for item in read_inputs(inputs, choices):
        message = report(item) if isinstance(item, Entry) else item
        if message is not None:
            # In a shared log or terminal, the message must come after the results before it.
            sys.stdout.flush()
            tell(str(message))
            refused |= isinstance(message, Refusal)
    if refused:
        raise typer.Exit(1)
