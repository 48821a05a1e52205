"""The options and the reports that these commands share."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from app.cli.database import call_on, database
from app.cli.output import show_json, show_table, tell, with_flags
from gridpress.errors import counted

if TYPE_CHECKING:
    from app.processes.servers import Servers
    from publishing.calendar.files import Outcome
    from publishing.stock import Restock

T = TypeVar("T")
Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The publication.")]
Yes = Annotated[bool, typer.Option("--yes", help="Allow more than 400 issues to be assigned.")]
Force = Annotated[bool, typer.Option("--force", help="Allow a change to today or earlier.")]


def now() -> datetime:
    return datetime.now(UTC)


def restock_from(servers: "Servers") -> "Restock":
    return call_on(servers).restock


def change(work: Callable[..., T], **options: object) -> T:
    """Do it now, whole or not at all, generating whatever the stock is short of."""
    from publishing.stock import with_stock

    with database() as servers:
        return with_stock(
            servers.engine, partial(work, now=now(), **options), restock_from(servers)
        )


def report_outcome(outcome: "Outcome", *, as_json: bool) -> None:
    """The files that a change made out of date."""
    if as_json:
        for resend in outcome.resend:
            show_json(asdict(resend))
    elif rows := [
        (file, resend.action, resend.reason) for resend in outcome.resend for file in resend.files
    ]:
        show_table(("file", "action", "reason"), rows)
        tell(f"{counted(len(rows), 'file')} to send again or withdraw, if sent already.")
    report_notes(outcome.notes)


def report_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"Note: {with_flags(note)}.")
