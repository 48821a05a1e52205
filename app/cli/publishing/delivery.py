"""`gridpress daily`, `gridpress deliver` and `gridpress report`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import astuple
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from app.cli.database import calling
from app.cli.options import Slug, Yes, option
from app.cli.output import JsonFlag, for_terminal, local_time, show, show_json, show_table, tell
from gridpress.errors import RequestError, counted

if TYPE_CHECKING:
    from publishing.delivery.dispatch import Sent
    from publishing.settings.addresses import Address

Slugs = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SLUG]...", help="The publications; default: all.", show_default=False),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace files that disagree with the database.")
]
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
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Assign puzzles to dates, and write each day's artwork."""
    from app.actions.delivery import write_issues
    from publishing.settings.values import DATA_MERGE, FORMATS, parse_formats

    extensions = None if formats is None else parse_formats(formats, (*FORMATS, DATA_MERGE))
    with calling() as call, _progress() as on_progress:
        export = write_issues(
            call,
            slug,
            out,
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


def deliver(
    slugs: Slugs = None,
    retry: Annotated[bool, typer.Option("--retry", help="Try refused files again.")] = False,
    dismiss: Annotated[
        bool, typer.Option("--dismiss", help="The refused files were seen to by hand.")
    ] = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Send what is due to each destination, once. Exit 1 if one is behind."""
    from app.actions import delivery

    asked = zip(get_args(delivery.Remedy), (retry, overwrite, dismiss), strict=True)
    remedies = [remedy for remedy, given in asked if given]
    if remedies and not slugs:
        raise RequestError(f"--{remedies[0]} needs the slug of a publication")
    if retry and dismiss:
        raise RequestError("give either --retry or --dismiss")

    def on_sent(slug: str, address: "Address", sent: "Sent") -> None:
        if as_json:
            show_json({"publication": slug, "destination": str(address)} | sent._asdict())
        else:
            show(f"{sent.action:9}  {sent.file}  {address}")
        sys.stdout.flush()

    with calling() as call:
        for slug, remedy in product(slugs or (), remedies):
            delivery.mend(call, slug, remedy)
        found = delivery.deliver(call, slugs or (), on_sent)
    for each in (behind := [each for each in found if each.problem]):
        tell(f"gridpress: {for_terminal(each.as_problem())}")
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
    from app.actions import delivery
    from gridpress.whole_files import whole_file

    out = None if out == Path("-") else out
    format_name = (format_name or (out and (out.suffix[1:] or "csv")) or "").lower()
    if format_name and as_json and not out:
        raise RequestError("--json and --format cannot both go to standard output; give --out")
    if format_name == "xlsx" and not out and sys.stdout.isatty():
        raise RequestError("a workbook cannot be shown in the terminal; give --out")
    with calling() as call:
        found = delivery.report(call, month, slug)
    records = found.records
    if format_name:
        with whole_file(out) if out else nullcontext(sys.stdout.buffer) as stream:
            stream.writelines(found.as_file(format_name))
    if not records:
        tell(f"No files were sent for the issues of {month}.")
    elif as_json:
        for record in records:
            show_json(record)
    elif out or not format_name:
        if not format_name:
            headings = "publication date number file destination revision sent withdrawn"
            show_table(headings.split(), map(_row, records))
            show()
        columns = "publication", "destination", "issues", "files", "sent again", "withdrawn"
        show_table(columns, map(astuple, found.totals))


def _row(file: dict[str, Any]) -> list[Any]:
    texts = [str(file[key]) for key in ("publication", "date", "number", "file", "destination")]
    return [*texts, file["revision"], local_time(file["sent_at"]), local_time(file["withdrawn_at"])]
