"""The options and the reports that these commands share."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import call_on

if TYPE_CHECKING:
    from app.processes.servers import Servers
    from publishing.stock import Restock

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The publication.")]
Yes = Annotated[bool, typer.Option("--yes", help="Allow more than 400 issues to be assigned.")]


def now() -> datetime:
    return datetime.now(UTC)


def restock_from(servers: "Servers") -> "Restock":
    return call_on(servers).restock
