"""`gridpress publication`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, show, show_json, show_list, show_table
from app.cli.publishing.common import Force, Slug, Yes, change, now, report_notes, report_outcome

commands = typer.Typer(help="Newspapers and their schedules.", no_args_is_help=True)

File = Annotated[Path, typer.Argument(metavar="FILE.toml", help="The publication's file.")]


@commands.command()
def add(file: File, as_json: JsonFlag = False) -> None:
    """Add a publication."""
    from publishing.papers import add_publication, cautions_about, describe_publication, first_issue
    from publishing.settings.file import read_publication

    read = read_publication(file)
    slug = read.publication.slug
    with database() as servers, servers.engine.begin() as connection:
        added = add_publication(connection, read)
        record = describe_publication(connection, slug)
        first, notes = first_issue(connection, slug), cautions_about(connection, slug, now())
    if as_json:
        show_json(record)
    elif added:
        show(f"Added {slug}, which starts with number {record['first_number']} on {first}.")
    else:
        show(f"{slug} exists already, just as in this file.")
    report_notes(notes)


@commands.command()
def update(
    file: File,
    reassign_from: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Apply the schedule to assigned dates from this one on."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    force: Force = False,
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Change a publication to match its file. Assigned dates keep their puzzles."""
    from publishing.papers import update_publication
    from publishing.settings.file import read_publication

    read = read_publication(file)
    slug = read.publication.slug
    allowed = {"force": force, "confirmed": yes, "dry_run": dry_run}
    result = change(update_publication, file=read, reassign_from=reassign_from, **allowed)
    if as_json:
        show_json(
            {"slug": slug, "changed": result.changed, "dry_run": dry_run} | asdict(result.outcome)
        )
        report_notes(result.outcome.notes)
        return
    verb = "Would change" if dry_run else "Changed"
    show(f"{verb} in {slug}: {', '.join(result.changed) or 'no keys'}.")
    report_outcome(result.outcome, as_json=False)


@commands.command("list")
def list_all(as_json: JsonFlag = False) -> None:
    """List the publications."""
    from models.database import snapshot
    from publishing.papers import list_publications

    with database() as servers, snapshot(servers.engine) as connection:
        records = list_publications(connection)
    keys = ("slug", "name", "follows", "start", "end", "issues", "assigned_through")
    none = "There are no publications; `gridpress publication add FILE.toml` adds one."
    show_list(records, ({key: each[key] for key in keys} for each in records), none, as_json)


@commands.command("show")
def show_one(slug: Slug, as_json: JsonFlag = False) -> None:
    """Show a publication's settings, and how far it is assigned."""
    from models.database import snapshot
    from publishing.papers import describe_publication

    with database() as servers, snapshot(servers.engine) as connection:
        record = describe_publication(connection, slug)
    if as_json:
        show_json(record)
    else:
        show_table(("key", "value"), _rows(record))


def _rows(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from publishing.settings.addresses import addresses_of, parse_deliver_to
    from publishing.settings.schedule import Slot

    for key, value in record.items():
        if key in ("week", "month", "dates"):
            for day, slots in (value or {}).items():
                names = (Slot.model_validate(slot).describe() for slot in slots)
                yield f"{key}.{day}", ", ".join(names) or "no issue"
        elif key == "previous":
            yield from ((key, each["puzzle"]) for each in value)
        elif key == "deliver_to":
            for each in addresses_of(parse_deliver_to(value)):
                yield key, f"{each} with the secret {each.secret}" if each.secret else str(each)
        elif key in ("show", "player"):
            yield from ((f"{key}.{part}", "false") for part, shown in value.items() if not shown)
        elif isinstance(value, dict):
            yield from ((f"{key}.{name}", each) for name, each in value.items())
        elif isinstance(value, bool):
            yield key, str(value).lower()
        elif value not in (None, "", []) and (key, value) != ("every", 1):
            yield key, ", ".join(map(str, value)) if isinstance(value, list) else str(value)
