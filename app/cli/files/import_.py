"""`import`."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import database
from app.cli.files.options import Inputs, reads_puzzles
from app.cli.options import Workers
from app.cli.output import JsonFlag, show, show_json, tell, with_flags
from gridpress.errors import RequestError, counted
from gridpress.formats.entries import Choices

if TYPE_CHECKING:
    from app.actions.importing import Duplicate, Tally


@reads_puzzles
def import_files(
    inputs: Inputs,
    choices: Choices,
    published: Annotated[
        bool, typer.Option("--published", help="They were printed before: never use them again.")
    ] = False,
    stock: Annotated[
        bool, typer.Option("--stock", help="They were never printed: add them to the stock.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would happen, and write nothing.")
    ] = False,
    workers: Workers = None,
    as_json: JsonFlag = False,
) -> None:
    """Grade and store the puzzles in files, finding any that is stored already in disguise."""
    from app.actions.importing import Added, Duplicate, Import, Tally
    from app.cli.progress import progress_bar
    from gridpress.formats.reading import expected_count, read_inputs
    from workers.sizing import default_slots

    if published == stock:
        raise RequestError(
            "choose one: --published if the puzzles were printed before and must never be again, "
            "or --stock if they may be used"
        )
    items = read_inputs(inputs, choices)
    tally = Tally()
    with (
        database() as servers,
        progress_bar("Importing", expected_count(inputs, choices)) as report,
    ):
        job = Import(servers.engine, published=published, dry_run=dry_run, now=datetime.now(UTC))
        for outcome in job.run(items, workers or default_slots()):
            tally.count(outcome)
            report(tally.read)
            if isinstance(outcome, Duplicate):
                tell(_describe(outcome, dry_run))
            elif not isinstance(outcome, Added):
                tell(with_flags(str(outcome)))
    if as_json:
        show_json(asdict(tally) | {"dry_run": dry_run})
    else:
        show(_summary(tally, published, dry_run))
    if tally.refused or tally.conflicts:
        raise typer.Exit(1)


def _describe(duplicate: "Duplicate", dry_run: bool) -> str:
    if not duplicate.conflict:
        return duplicate.describe(dry_run)
    paper = duplicate.printings[0]
    swap = f"gridpress edition swap {paper.slug} {paper.date} --slot {paper.slot}"
    return f"{duplicate.describe(dry_run)}; replace it with `{swap}`"


def _summary(tally: "Tally", published: bool, dry_run: bool) -> str:
    lines = [
        f"Read {counted(tally.read, 'puzzle')}: "
        f"{tally.added:,} added {'as published' if published else 'to the stock'}, "
        f"{counted(tally.duplicates, 'duplicate')}, {tally.refused:,} refused."
    ]
    if tally.taken_from_stock:
        lines.append(f"Taken out of the stock: {counted(tally.taken_from_stock, 'stored twin')}.")
    if tally.conflicts:
        lines.append(f"Due to be printed again: {counted(tally.conflicts, 'puzzle')}.")
    if dry_run:
        lines.append("This was a dry run: nothing was written.")
    return "\n".join(lines)
