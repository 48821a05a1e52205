"""`gridpress daily` and `gridpress proof`."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import option
from app.cli.output import JsonFlag, show, show_json, show_table, tell
from app.cli.publishing.common import Slug, Yes, now, restock_from
from gridpress.errors import counted

_FORMATS = "pdf, eps, svg, png, tiff, json, txt, csv (for InDesign); default: the publication's."


def daily(
    slug: Slug,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    first: Annotated[
        str | None, option("DATE", "2027-03-01, today (default) or tomorrow.", "--from")
    ] = None,
    last: Annotated[
        str | None, option("DATE", "The last date; default: the first.", "--to")
    ] = None,
    formats: Annotated[str | None, option("F,F", _FORMATS, "--format")] = None,
    yes: Yes = False,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace files that disagree with the database."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Assign puzzles to dates, and write each day's artwork."""
    from publishing.delivery.daily import export_issues
    from publishing.settings.values import DATA_MERGE, FORMATS, parse_formats

    extensions = None if formats is None else parse_formats(formats, (*FORMATS, DATA_MERGE))
    with database() as servers, _progress() as on_progress:
        export = export_issues(
            servers.engine,
            slug,
            out,
            now(),
            restock_from(servers),
            first=first,
            last=last,
            formats=extensions,
            confirmed=yes,
            overwrite=overwrite,
            on_progress=on_progress,
        )
    if as_json:
        for record in export.editions:
            show_json(record)
    elif export.editions:
        rows = (
            (r["date"], str(r["number"]), r["kind"], r["level"], r["rating"], " ".join(r["files"]))
            for r in export.editions
        )
        show_table(("date", "number", "kind", "level", "rating", "files"), rows)
    asked_for = {file for record in export.editions for file in record["files"]}
    actions = {str(out / sent.file): sent.action for sent in export.written}
    for path, action in actions.items():
        if action == "withdrawn":
            tell(f"Removed {path}, which is withdrawn.")
        elif path not in asked_for:
            reason = "a change had made out of date" if action == "replaced" else "was missing"
            tell(f"Also wrote {path}, which {reason}.")
    if export.note:
        tell(f"Nothing to write: {export.note}.")
    else:
        done = Counter(map(actions.get, asked_for))
        counts = f"{done['delivered']:,} new, {done['replaced']:,} replaced"
        tell(f"{counted(len(asked_for), 'file')} in {out}: {counts}.")


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """The bar opens with the first file, after any bar for generating has closed."""
    from app.cli.progress import progress_bar

    with ExitStack() as bars:
        advance: Callable[[int], None] | None = None

        def on_progress(done: int, total: int) -> None:
            nonlocal advance
            advance = advance or bars.enter_context(progress_bar("Writing", total))
            advance(done)

        yield on_progress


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
