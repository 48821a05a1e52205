"""`gridpress verify`, `backup` and `restore`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import database
from app.cli.options import Workers
from app.cli.output import JsonFlag, show, show_json, tell
from gridpress.errors import RequestError, counted

if TYPE_CHECKING:
    from models.backup import Manifest

commands = typer.Typer()

Archive = Annotated[Path, typer.Argument(metavar="FILE")]
_REGRADE = "Update unused puzzles that an older grader rated, and find the edited among old stock."


@commands.command()
def verify(
    regrade: Annotated[bool, typer.Option("--regrade", help=_REGRADE)] = False,
    workers: Workers = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every stored puzzle again.

    Each must have one solution, and the stored answer, rating and fingerprint.
    """
    from app.actions.verifying import Problem, verify_stock
    from app.cli.progress import progress_bar
    from models.stock.puzzles import count_puzzles
    from models.stock.selection import Selection
    from workers.sizing import default_slots

    def on_problem(found: Problem) -> None:
        if as_json:
            show_json(asdict(found))
        else:
            show(f"puzzle {found.id}: {found.problem}" if found.id else found.problem)

    with database() as servers:
        with servers.engine.connect() as connection:
            total = count_puzzles(connection, Selection(include_used=True))
        with progress_bar("Checking", total) as advance:
            slots = workers or default_slots()
            tally = verify_stock(servers.engine, slots, on_problem, advance, regrading=regrade)
    if as_json:
        show_json(asdict(tally))
    else:
        regraded = f", {tally.regraded:,} regraded" if regrade else ""
        if tally.judged:
            regraded += f", {tally.judged:,} judged by the editorial rules"
        problems = counted(tally.problem_count, "problem")
        show(f"Checked {counted(tally.checked, 'puzzle')}: {problems}{regraded}.")
    if tally.outdated:
        advice = "used puzzles keep their grades" if regrade else "--regrade updates unused ones"
        tell(f"An older grader rated {counted(tally.outdated, 'puzzle')}; {advice}.")
    if tally.problem_count:
        raise typer.Exit(1)


@commands.command()
def backup(file: Archive, as_json: JsonFlag = False) -> None:
    """Write everything in the database to one file. The service may keep running."""
    from models.backup import check_destination, write_backup

    check_destination(file)
    with database() as servers:
        manifest = write_backup(servers.engine, file)
    _report("Saved {} to {}.", file, manifest, as_json=as_json)


@commands.command()
def restore(file: Archive, as_json: JsonFlag = False) -> None:
    """Load a backup into a database that holds no data."""
    from app.processes.servers import open_servers
    from models.backup import read_manifest, restore_backup

    # Before any database is created for it.
    try:
        read_manifest(file)
    except FileNotFoundError:
        raise RequestError(f"{file}: no such file") from None
    with open_servers(tell, any_schema=True) as servers, servers.engine.begin() as connection:
        manifest = restore_backup(connection, file)
    _report("Restored {} from {}.", file, manifest, as_json=as_json)


def _report(sentence: str, file: Path, manifest: "Manifest", *, as_json: bool) -> None:
    if as_json:
        about = {"schema_revision": manifest.revision, "created_at": manifest.created_at}
        show_json({"file": file, "puzzles": manifest.puzzles} | about)
    else:
        show(sentence.format(f"{counted(manifest.puzzles, 'puzzle')} and all other records", file))
