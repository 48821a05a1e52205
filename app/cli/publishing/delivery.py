"""`gridpress deliver` and `gridpress report`."""

import sys
import threading
from contextlib import nullcontext
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import database
from app.cli.options import option
from app.cli.output import JsonFlag, local_time, show, show_json, show_table, tell, with_flags
from app.cli.publishing.common import now, restock_from
from gridpress.errors import RequestError, counted

if TYPE_CHECKING:
    from publishing.delivery.dispatch import Sent
    from publishing.settings.addresses import Address

Slugs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SLUG]...", help="The publications; default: all.", show_default=False),
]


def deliver(slugs: Slugs = None, as_json: JsonFlag = False) -> None:
    """Send what is due to each destination, once. Exit 1 if one is behind."""
    from publishing.delivery.status import delivery_status
    from scheduler.delivery import Courier

    printing = threading.Lock()

    def on_sent(slug: str, address: "Address", sent: "Sent") -> None:
        with printing:
            if as_json:
                about = {"publication": slug, "destination": str(address)}
                show_json(about | {"file": sent.file, "action": sent.action})
            else:
                show(f"{sent.action:9}  {sent.file}  {address}")
            sys.stdout.flush()

    with database() as servers:
        courier, moment = Courier(servers.engine, servers.settings, on_sent), now()
        courier.deliver_now(moment, slugs or (), restock_from(servers))
        found = delivery_status(servers.engine, moment, slugs or ())
    for each in (behind := [each for each in found if each.problem]):
        tell(f"gridpress: {with_flags(each.describe())}")
    if behind:
        raise typer.Exit(1)
    if not found:
        tell("Nothing to deliver: no publication here has deliver_to.")
    elif sys.stderr.isatty():  # Cron would mail it every time.
        tell(f"{counted(len(found), 'destination')} up to date.")


def report(
    month: Annotated[str, option("YYYY-MM", "The month of the issues, as in 2027-03.")],
    slug: Annotated[str | None, option("SLUG", "Only this publication.", "--publication")] = None,
    format_name: Annotated[
        str | None,
        option("F", "csv or xlsx. Default: the ending of --out, or a table.", "--format"),
    ] = None,
    out: Annotated[Path | None, option("FILE", "Default: standard output.", readable=False)] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the files that each client was sent for a month's issues."""
    from gridpress.formats.spreadsheets import WRITERS
    from gridpress.whole_files import whole_file
    from models.database import snapshot
    from publishing.delivery.report import COLUMNS, as_cells, files_sent

    out = None if out == Path("-") else out
    if format_name is None and out:
        format_name = out.suffix[1:] or "csv"
    if format_name is not None and (format_name := format_name.lower()) not in WRITERS:
        raise RequestError.unknown("format", format_name, WRITERS)
    if format_name and as_json and not out:
        raise RequestError("--json and --format cannot both go to standard output; give --out")
    if format_name == "xlsx" and not out and sys.stdout.isatty():
        raise RequestError("a workbook cannot be shown in the terminal; give --out")
    with database() as servers, snapshot(servers.engine) as connection:
        records = files_sent(connection, month, slug)
    if format_name:
        with whole_file(out) if out else nullcontext(sys.stdout.buffer) as stream:
            stream.writelines(WRITERS[format_name](COLUMNS, map(as_cells, records)))
    if not records:
        tell(f"No files were sent for the issues of {month}.")
    elif as_json:
        for record in records:
            show_json(record)
    elif not format_name:
        _show_files(records)
        show()
        _show_totals(records)
    elif out:
        _show_totals(records)


def _show_files(records: list[dict[str, Any]]) -> None:
    rows = (
        (
            *(str(each[key]) for key in ("publication", "date", "number", "file", "destination")),
            *(each["revision"], local_time(each["sent_at"]), local_time(each["withdrawn_at"])),
        )
        for each in records
    )
    headings = "publication date number file destination revision sent withdrawn"
    show_table(headings.split(), rows)


def _show_totals(records: list[dict[str, Any]]) -> None:
    from publishing.delivery.report import totals

    headings = "publication", "destination", "issues", "files", "sent again", "withdrawn"
    show_table(headings, map(astuple, totals(records)))
