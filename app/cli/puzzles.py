"""`gridpress puzzle`: where one has run, and retiring it."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import calling
from app.cli.examine import reads_puzzles
from app.cli.output import JsonFlag, grades, show, show_json
from gridpress.errors import counted
from gridpress.formats.entries import ReadOptions

if TYPE_CHECKING:
    from app.actions.tracing import Life

puzzle = typer.Typer(help="Trace or retire a stored puzzle.", no_args_is_help=True)

_ASKED = "An id, a grid in any disguise, a file with one, or a paper and an issue's number."
_LONGEST_FILE = 1_000_000
_PLACES = {
    "publication": "{publication}, {issue}{date}, slot {slot}",
    "book": "the book {book!r}, puzzle {number}",
    "claim": "the claim {claim!r}",
    "elsewhere": "elsewhere, according to {elsewhere}",
}


@puzzle.command("show")
@reads_puzzles
def show_puzzle(
    asked: Annotated[list[str], typer.Argument(metavar="ID|GRID", help=_ASKED)],
    choices: ReadOptions,
    as_json: JsonFlag = False,
) -> None:
    """Show a puzzle, and where it has run or will run."""
    from app.actions.tracing import trace
    from gridpress.formats.decoding import text_of

    text = " ".join(asked)
    if not text.isdigit() and os.path.isfile(text):  # noqa: PTH113, as a grid is too long a name
        with Path(text).open("rb") as file:
            text = text_of(file.read(_LONGEST_FILE)).read()
    with calling() as call:
        lives = trace(call, text, choices)
    for life in lives:
        if as_json:
            show_json(life.as_dict() | {"use": life.use and asdict(life.use)})
        else:
            _show_life(life)


def _show_life(life: "Life") -> None:
    from gridpress.puzzle.grid import Grid
    from publishing.languages.captions import captions_for
    from publishing.pages.layout.plain_text import plain_grid

    stored, use = life.puzzle, life.use
    show(f"Puzzle {stored.id}: {grades(stored.as_dict())}")
    if byline := captions_for("en").byline(stored.title, stored.author):
        show(byline)
    show(f"\n{plain_grid(Grid.of(stored))}\n")
    for each in life.appearances:
        issue = f"No. {each['number']}, " if each.get("number") else ""
        words = next(_PLACES[key] for key in _PLACES if key in each).format(**each, issue=issue)
        page = f", page {each['page']}" if each.get("page") else ""
        show(f"{'Will run' if each.get('coming') else 'Appeared'}: {words}{page}")
    if use and not life.appearances:
        reason = f": {use.reason}" if use.reason else ""
        show(f"{use.purpose.capitalize()} ({use.name}), {use.used_at:%Y-%m-%d}{reason}")
    elif not use:
        show("It is unused.")


@puzzle.command()
def retire(
    ids: Annotated[list[int], typer.Argument(metavar="ID...", help="Unused or reserved ones.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept with each of them.")] = "",
    as_json: JsonFlag = False,
) -> None:
    """Take puzzles out of the stock for good."""
    from app.actions import tracing

    with calling() as call:
        retired = tracing.retire(call, ids, reason)
    if as_json:
        show_json({"retired": retired})
    else:
        earlier = len(set(ids)) - len(retired)
        already = f", and {earlier:,} had been already" if earlier else ""
        show(f"Retired {counted(len(retired), 'puzzle')}{already}.")
