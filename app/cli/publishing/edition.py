"""`gridpress edition`."""

from typing import Annotated, Any

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, grades, show, show_json, tell
from app.cli.publishing.common import Force, Slug, change, now, report_outcome
from gridpress.puzzle.constraints import OWN_FIELDS

commands = typer.Typer(help="Look up, swap, set or skip one issue.", no_args_is_help=True)

Day = Annotated[str, typer.Argument(metavar="DATE", help="2027-03-01, today or tomorrow.")]
Which = Annotated[int, typer.Option(metavar="N", help="Which of the day's puzzles.")]


@commands.command("show")
def show_issue(
    slug: Slug,
    which: Annotated[str, typer.Argument(metavar="DATE|NUMBER", help="The issue.")],
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the solve, step by step.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Show an issue's puzzles, their answers and their swaps. It changes nothing."""
    from app.actions.issues import look_up_issue
    from models.database import snapshot

    with database() as servers, snapshot(servers.engine) as connection:
        records = look_up_issue(connection, slug, which, now(), explain=explain)
    for record in records:
        if as_json:
            show_json(record)
        else:
            _show_edition(record)


def _show_edition(record: dict[str, Any]) -> None:
    if record["slot"] > 1:
        show()
    show("{name}, No. {number}, {date}, slot {slot}".format(**record))
    show(f"Puzzle {record['id']}: {grades(record)}")
    show(f"\n{_side_by_side(**record['drawn'])}\n\n{record['rules']}")
    for key in ("puzzle", "solution", *OWN_FIELDS):
        if key in record:
            show(f"{key.capitalize() + ':':10}{record[key]}")
    if symbols := record["printed_symbols"]:
        show(f"Printed with the symbols {' '.join(symbols)} for 1, 2, 3 and so on.")
    if record["answered_on"]:
        show(f"Its answer goes with the issue of {record['answered_on']}.")
    for swap in record["swaps"]:
        show(
            "Retired by {action} on {retired_at:%Y-%m-%d %H:%M} UTC: "
            "puzzle {id} ({level}) {puzzle}".format(**swap)
        )
    for number, step in enumerate(record.get("steps", ()), 1):
        show(f"{number:3}. {step['text']}")
    if "steps" in record and not record["rating_exact"]:
        show("The solve stops here: the rest is beyond the grader's techniques.")


def _side_by_side(puzzle: str, solution: str) -> str:
    """One above the other, if they would not fit a terminal's usual 80 columns."""
    width = max(map(len, puzzle.splitlines())) + 6
    if 2 * width > 80:
        return f"{puzzle}\n\n{solution}"
    pairs = zip(puzzle.splitlines(), solution.splitlines(), strict=True)
    return "\n".join(left.ljust(width) + right for left, right in pairs)


@commands.command()
def swap(
    slug: Slug,
    day: Day,
    slot: Which = 1,
    force: Force = False,
    as_json: JsonFlag = False,
) -> None:
    """Retire a day's puzzle for good, and assign another."""
    from app.actions import issues as editions

    outcome = change(editions.swap, slug=slug, when=day, slot=slot, force=force)
    tell(f"Swapped the puzzle of {slug} for {day}.")
    report_outcome(outcome, as_json=as_json)


@commands.command("set")
def set_puzzle(
    slug: Slug,
    day: Day,
    puzzle: Annotated[int, typer.Option(metavar="ID", help="An unused puzzle of the stock.")],
    slot: Which = 1,
    force: Force = False,
    as_json: JsonFlag = False,
) -> None:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    from app.actions import issues as editions

    outcome = change(
        editions.set_puzzle, slug=slug, when=day, puzzle=puzzle, slot=slot, force=force
    )
    tell(f"{slug} has puzzle {puzzle} for {day}.")
    report_outcome(outcome, as_json=as_json)


@commands.command()
def skip(
    slug: Slug,
    day: Day,
    followers: Annotated[
        bool, typer.Option("--followers", help="Do the same in the papers that follow this one.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Bring a skipped issue back.")] = False,
    force: Force = False,
    as_json: JsonFlag = False,
) -> None:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    from app.actions import issues as editions

    outcome = change(
        editions.skip, slug=slug, when=day, followers=followers, undo=undo, force=force
    )
    tell(f"{'Brought back' if undo else 'Withdrew'} the issue of {slug} for {day}.")
    report_outcome(outcome, as_json=as_json)
