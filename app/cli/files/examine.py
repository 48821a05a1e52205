"""`solve`, `count` and `grade`, which need no database."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from app.cli.files.options import Inputs, reads_puzzles
from app.cli.output import JsonFlag, draw_grid, grades, show, show_json, tell, with_flags
from gridpress.errors import PuzzleError
from gridpress.formats.entries import Choices, Entry, Refusal

_NO_ANSWER = {"multiple": "several solutions", "none": "no solution"}


@reads_puzzles
def solve(inputs: Inputs, choices: Choices, as_json: JsonFlag = False) -> None:
    """Print the solution of each puzzle."""
    from app.actions.examining import check_answer, solve_grid
    from gridpress.formats.reading import TYPED

    def report(entry: Entry) -> None:
        solved = solve_grid(entry.grid)
        if as_json:
            show_json(solved.as_dict())
        else:
            show(solved.solution.text if solved.solution else _NO_ANSWER[solved.status])
            if solved.solution and entry.place.file == TYPED and sys.stdout.isatty():
                show(draw_grid(solved.solution))
        if solved.solution is None:
            raise PuzzleError(str(solved.reason))
        check_answer(entry, solved.solution.values)

    _for_each(inputs, choices, report)


@reads_puzzles
def count(
    inputs: Inputs,
    choices: Choices,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop at this many solutions.")
    ] = 10_000,
    as_json: JsonFlag = False,
) -> None:
    """Count the solutions of each puzzle."""
    from app.actions.examining import count_record, solve_grid

    def report(entry: Entry) -> None:
        record = count_record(entry.grid, limit)
        solutions = record["solutions"]
        if as_json:
            show_json(record)
        else:
            show(str(solutions) if record["exact"] else f"{solutions} or more")
        if not solutions:
            tell(f"{entry.place}: {solve_grid(entry.grid).reason}")

    _for_each(inputs, choices, report)


@reads_puzzles
def grade(
    inputs: Inputs,
    choices: Choices,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the solve, step by step.")
    ] = False,
    language: Annotated[str, typer.Option(help="Of the steps, such as de or fr.")] = "en",
    as_json: JsonFlag = False,
) -> None:
    """Rate each puzzle, and say how long it takes."""
    from app.actions.examining import grade_entry, graded_record
    from gridpress.grading.phrases import catalogue_for
    from gridpress.grading.steps import steps_of

    messages = catalogue_for(language).text

    def report(entry: Entry) -> None:
        puzzle = grade_entry(entry)
        steps = steps_of(entry.grid, language) if explain else None
        if as_json:
            show_json(graded_record(puzzle, steps))
            return
        hardest = [f"needs {name}" for name in puzzle.techniques if puzzle.rating_exact][-1:]
        show(f"{entry.grid.text}  " + ", ".join([grades(puzzle.as_dict()), *hardest]))
        if steps is not None:
            show(draw_grid(entry.grid))
            for number, step in enumerate(steps, 1):
                name = step.technique if messages.locale.language == "en" else step.name
                show(f"{number:3}. {name} ({step.rating:.1f}): {step.text}")
            if not puzzle.rating_exact:
                show(messages.template("beyond"))
            show()

    _for_each(inputs, choices, report)


def _for_each(inputs: list[str], choices: Choices, report: Callable[[Entry], None]) -> None:
    """Report on every puzzle, whatever is refused among them, and then exit 1 if any was."""
    from gridpress.formats.reading import read_inputs

    refused = False
    for item in read_inputs(inputs, choices):
        if isinstance(item, Entry):
            try:
                report(item)
                continue
            except PuzzleError as error:
                item = Refusal(item.place, str(error))
        # In a shared log or terminal, the message must come after the results before it.
        sys.stdout.flush()
        tell(with_flags(str(item)))
        refused |= isinstance(item, Refusal)
    if refused:
        raise typer.Exit(1)
