"""`gridpress backup`, `restore`, `resume` and `edition printed`."""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import call_on, calling
from app.cli.output import JsonFlag, local_time, show, show_json, tell
from gridpress.errors import RequestError, counted

if TYPE_CHECKING:
    from app.actions.backups import Resumption
    from models.backup import Manifest

commands = typer.Typer()

Archive = Annotated[Path, typer.Argument(metavar="FILE")]
NothingLost = Annotated[
    bool,
    typer.Option(
        "--nothing-lost",
        help="The backup is the latest state, as in a move. All goes on as it was.",
    ),
]
_PUZZLES = "One for each slot: its grid, its id, or the JSON file that was delivered."
_AS_ASSIGNED = "It printed what `edition show` shows."


@commands.command()
def backup(file: Archive, as_json: JsonFlag = False) -> None:
    """Write everything in the database to one file. The service may keep running."""
    from app.actions.backups import back_up

    with calling() as call:
        manifest = back_up(call, file)
    if as_json:
        show_json(_record(file, manifest))
    else:
        show(f"Saved {counted(manifest.puzzles, 'puzzle')} and all other records to {file}.")


@commands.command()
def restore(file: Archive, nothing_lost: NothingLost = False, as_json: JsonFlag = False) -> None:
    """Load a backup into a database that holds no data, and leave it on hold."""
    from app.actions import backups
    from app.processes.servers import open_servers

    if not file.is_file():  # Before any database is created for it.
        raise RequestError(f"{file}: no such file")
    with open_servers(tell, any_schema=True) as servers:
        manifest, on_hold = backups.restore(call_on(servers), file, nothing_lost=nothing_lost)
    if as_json:
        show_json(_record(file, manifest) | {"on_hold": on_hold})
    else:
        show(f"Restored {counted(manifest.puzzles, 'puzzle')} and all other records from {file}.")
    if on_hold:
        tell("The database is on hold, as work may have been lost; `gridpress resume` ends that.")


def _record(file: Path, manifest: "Manifest") -> dict[str, object]:
    about = {"schema_revision": manifest.revision, "created_at": manifest.created_at}
    return {"file": file, "puzzles": manifest.puzzles} | about


@commands.command()
def resume(
    nothing_lost: NothingLost = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask at a terminal.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """End the hold after a restore, assuming that work was lost since the backup."""
    from app.actions import backups

    with calling() as call:
        if (plan := backups.plan_resumption(call)) and not nothing_lost:
            for line in _intentions(plan):
                (tell if as_json else show)(line)
        if plan and dry_run:
            if as_json:
                show_json(asdict(backups.Resumption(plan.backup_at) if nothing_lost else plan))
            return
        asks = plan and not (yes or nothing_lost) and sys.stdin and sys.stdin.isatty()
        if asks and not typer.confirm("Go on?", err=True):
            raise typer.Exit(1)
        done = backups.resume(call, nothing_lost=nothing_lost)
        doubts = backups.answers_left_out(call)
    if as_json:
        left_out = [{"slug": each.slug, "date": each.date} for each in doubts]
        show_json(asdict(done) | {"answers_left_out": left_out})
    else:
        show("\n".join([*_outcome(done), *(str(each.as_problem()) for each in doubts)]))


def _outcome(done: "Resumption") -> Iterator[str]:
    yield "The hold is over."
    if done.tokens:
        yield "`gridpress token create NAME` makes new tokens."
    if done.logins:
        yield "`gridpress user link EMAIL` lets a person back in."
    for paper in done.papers:
        for address, cause in paper.unread.items():
            yield f"{paper.slug}: {address} could not be read: {cause}"
        if dates := paper.recovered:
            issues = f"{counted(len(dates), 'issue')} from {dates[0]} to {dates[-1]}"
            yield f"{paper.slug}: recovered {issues} from its destinations"


def _intentions(plan: "Resumption") -> Iterator[str]:
    yield f"Taking all since the backup of {local_time(plan.backup_at)} as lost, resuming will"
    yield f"  retire the unused stock, which may have been used: {counted(plan.retired, 'puzzle')}"
    if plan.batches:
        yield f"  end the unfinished batches: {', '.join(map(str, plan.batches))}"
    if plan.tokens:
        yield f"  revoke the tokens, and sign out their browsers: {', '.join(plan.tokens)}"
    if plan.logins:
        yield f"  revoke the logins, until each has a new link: {', '.join(plan.logins)}"
    if plan.papers:
        yield "  send coming issues again as corrections, and print no answer that may be wrong"
    for paper in plan.papers:
        until = f"to {paper.last}" if paper.last else "on"
        yield f"{paper.slug}: the issues from {paper.first} {until} may have gone out"


def printed(
    slug: Annotated[str, typer.Argument(metavar="SLUG", help="The publication.")],
    day: Annotated[str, typer.Argument(metavar="DATE")],
    puzzles: Annotated[list[str] | None, typer.Argument(metavar="PUZZLE...", help=_PUZZLES)] = None,
    as_assigned: Annotated[bool, typer.Option("--as-assigned", help=_AS_ASSIGNED)] = False,
    as_json: JsonFlag = False,
) -> None:
    """After a restore, say which puzzles an issue had, so that their answers are printed."""
    from app.actions.backups import record_printed

    given = [
        Path(each).read_text("utf-8-sig", "replace") if each.lower().endswith(".json") else each
        for each in puzzles or ()
    ]
    with calling() as call:
        resend = record_printed(call, slug, day, given, as_assigned=as_assigned)
    if as_json:
        show_json({"resend": list(map(asdict, resend))})
        return
    show("Its answers will be printed.")
    if files := ", ".join(name for each in resend for name in each.files):
        show(f"These files go again: {files}")
