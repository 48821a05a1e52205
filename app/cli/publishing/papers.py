"""`gridpress publication`, `gridpress edition` and `gridpress proof`."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import calling
from app.cli.options import PdfFile, Slug, Yes
from app.cli.output import (
    JsonFlag,
    for_terminal,
    grades,
    show,
    show_json,
    show_list,
    show_table,
    tell,
)
from gridpress.errors import Problem, counted
from gridpress.puzzle.constraints import OWN_FIELDS

if TYPE_CHECKING:
    from publishing.calendar.changes import Resend

publication = typer.Typer(help="Newspapers and their schedules.", no_args_is_help=True)
edition = typer.Typer(help="Look up, swap, set, skip or approve issues.", no_args_is_help=True)

FileArgument = Annotated[Path, typer.Argument(metavar="FILE.toml", help="The publication's file.")]
DayArgument = Annotated[str, typer.Argument(metavar="DATE", help="2027-03-01, today or tomorrow.")]
SlotOption = Annotated[int, typer.Option(metavar="N", help="Which of the day's puzzles.")]
ForceFlag = Annotated[bool, typer.Option("--force", help="Allow a change to today or earlier.")]


@publication.command()
def add(file: FileArgument, as_json: JsonFlag = False) -> None:
    """Add a publication."""
    from app.actions.publications import add_publication
    from publishing.settings.file import read_publication

    read = read_publication(file)
    with calling() as call:
        added = add_publication(call, read)
    slug, number = read.publication.slug, read.publication.first_number
    if isinstance(number, dict):
        number = next(iter(number.values()), 1)
    if as_json:
        show_json(added.paper.record)
    elif added.is_new:
        show(f"Added {slug}, which starts with number {number} on {added.first_issue}.")
    else:
        show(f"{slug} exists already, just as in this file.")
    _report((), added.notes)


@publication.command()
def update(
    file: FileArgument,
    reassign_from: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Apply the schedule to assigned dates from this one on."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    plan: Annotated[
        str | None, typer.Option(metavar="ID", help="Do just what that dry run showed, or nothing.")
    ] = None,
    force: ForceFlag = False,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Change a publication to match its file. Assigned dates keep their puzzles."""
    from app.actions.publications import change_publication
    from publishing.settings.file import read_publication

    read = read_publication(file)
    slug = read.publication.slug
    options: dict[str, Any] = {"reassign_from": reassign_from, "dry_run": dry_run, "plan": plan}
    with calling() as call:
        done = change_publication(call, slug, read, force=force, confirmed=yes, **options).update
    if as_json:
        show_json({"slug": slug, "dry_run": dry_run} | done.as_dict())
    else:
        verb = "Would change" if dry_run else "Changed"
        lost = f", retiring {counted(done.retired, 'puzzle')} for good" if done.retired else ""
        show(f"{verb} in {slug}: {', '.join(done.changed) or 'no keys'}{lost}.")
    _report(() if as_json else done.resend + done.redrawn, done.notes)
    if dry_run and not as_json:
        tell(f"To do just this or nothing, give --plan {done.plan} in place of --dry-run.")


@publication.command()
def remove(slug: Slug) -> None:
    """Remove a publication of which nothing has gone out."""
    from app.actions.publications import remove_publication

    with calling() as call:
        retired = remove_publication(call, slug)
    show(
        f"Removed {slug}" + (f", and retired its {counted(retired, 'puzzle')}." if retired else ".")
    )


@publication.command("put-away")
def put_away(
    slug: Slug, undo: Annotated[bool, typer.Option("--undo", help="List it again.")] = False
) -> None:
    """Leave a publication that has ended out of the lists."""
    from app.actions import publications

    with calling() as call:
        publications.put_away(call, slug, undo=undo)
    show(f"{slug} is {'listed again' if undo else 'put away'}.")


@publication.command("list")
def list_all(
    every: Annotated[bool, typer.Option("--all", help="Also those that were put away.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """List the publications."""
    from app.actions.publications import list_publications

    with calling() as call:
        records = [each for each in list_publications(call) if every or not each["put_away"]]
    keys = ("slug", "name", "follows", "start", "end", "issues", "assigned_through")
    none = "There are no publications; `gridpress publication add FILE.toml` adds one."
    show_list(records, ({key: each[key] for key in keys} for each in records), none, as_json)


@publication.command("show")
def show_one(slug: Slug, as_json: JsonFlag = False) -> None:
    """Show how far a publication is assigned, and its settings as a file."""
    from app.actions.publications import show_publication

    with calling() as call:
        paper = show_publication(call, slug)
    if as_json:
        show_json(paper.record)
        return
    for key, value in paper.record.items():
        if value and key not in paper.publication.as_dict():
            show(f"# {key}: {', '.join(map(str, value)) if isinstance(value, list) else value}")
    show(paper.publication.as_toml().decode().rstrip())


@edition.command("show")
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

    with calling() as call:
        records = look_up_issue(call, slug, which, explain=explain)
    for record in records:
        (show_json if as_json else _show_edition)(record)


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
    if record["awaits_approval"]:
        show("It waits for approval.")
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


@edition.command()
def swap(
    slug: Slug,
    day: DayArgument,
    slot: SlotOption = 1,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Retire a day's puzzle for good, and assign another."""
    from app.actions import issues

    with calling() as call:
        outcome = issues.swap(call, slug, day, slot=slot, force=force)
    tell(f"Swapped the puzzle of {slug} for {day}.")
    _report(outcome.resend, outcome.notes, as_json)


@edition.command("set")
def set_puzzle(
    slug: Slug,
    day: DayArgument,
    puzzle: Annotated[int, typer.Option(metavar="ID", help="An unused or a reserved puzzle.")],
    slot: SlotOption = 1,
    any_kind: Annotated[
        bool, typer.Option("--any-kind", help="Even if the slot is laid out for another kind.")
    ] = False,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Retire a day's puzzle for good, and put a chosen one in its place."""
    from app.actions import issues

    with calling() as call:
        outcome = issues.set_puzzle(
            call, slug, day, puzzle=puzzle, slot=slot, force=force, any_kind=any_kind
        )
    tell(f"{slug} has puzzle {puzzle} for {day}.")
    _report(outcome.resend, outcome.notes, as_json)


@edition.command()
def skip(
    slug: Slug,
    day: DayArgument,
    followers: Annotated[
        bool, typer.Option("--followers", help="Do the same in the papers that follow this one.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Bring a skipped issue back.")] = False,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Withdraw an issue: numbers close up, and its answer moves on to the next."""
    from app.actions import issues

    with calling() as call:
        outcome = issues.skip(call, slug, day, followers=followers, undo=undo, force=force)
    tell(f"{'Brought back' if undo else 'Withdrew'} the issue of {slug} for {day}.")
    _report(outcome.resend, outcome.notes, as_json)


@edition.command()
def approve(
    slug: Slug,
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="By default today.")
    ] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="By default the first date.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Let the assigned issues between two dates go to clients and readers."""
    from app.actions import issues

    with calling() as call:
        dates = issues.approve(call, slug, first, last)
    if as_json:
        show_json({"publication": slug, "approved": dates})
    elif dates:
        show(f"Approved {counted(len(dates), 'issue')} of {slug}, from {dates[0]} to {dates[-1]}.")
    else:
        show("They were approved already.")


def _report(resend: Iterable["Resend"], notes: Iterable[Problem], as_json: bool = False) -> None:
    """The files that a change made out of date."""
    if as_json:
        for each in resend:
            show_json(asdict(each))
    elif rows := [(name, each.action, each.reason) for each in resend for name in each.names]:
        show_table(("file", "action", "reason"), rows)
        tell(f"{counted(len(rows), 'file')} to send again or withdraw, if sent already.")
    for note in notes:
        tell(f"Note: {for_terminal(note)}.")


def proof(
    slug: Slug,
    month: Annotated[str, typer.Option(metavar="YYYY-MM", help="The month, as in 2027-03.")],
    out: PdfFile,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Assign a month, and write it on a few pages with a chart of its ramp."""
    from app.actions.downloads import write_proof

    with calling() as call:
        records = write_proof(call, slug, month, out, confirmed=yes)
    if as_json:
        for record in records:
            show_json(record)
    else:
        span = f"{records[0]['date']} to {records[-1]['date']}"
        show(f"Wrote {out}: {counted(len(records), 'puzzle')} from {span}.")
