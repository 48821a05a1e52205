"""`gridpress proof`."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, show, show_json
from app.cli.publishing.common import Slug, Yes, now, restock_from
from gridpress.errors import counted


def proof(
    slug: Slug,
    month: Annotated[str, typer.Option(metavar="YYYY-MM", help="The month, as in 2027-03.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The PDF file to write.")],
    yes: Yes = False,
    as_json: JsonFlag = False,
) -> None:
    """Assign a month, and write it on a few sheets with a chart of its ramp."""
    from publishing.pages.proof import write_proof

    with database() as servers:
        restock = restock_from(servers)
        records = write_proof(servers.engine, slug, month, out, now(), restock, confirmed=yes)
    if as_json:
        for record in records:
            show_json(record)
    else:
        span = f"{records[0]['date']} to {records[-1]['date']}"
        show(f"Wrote {out}: {counted(len(records), 'puzzle')} from {span}.")
