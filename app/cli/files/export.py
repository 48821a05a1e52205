"""`export` and `claims`."""

import sys
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import database
from app.cli.files.options import Symbols
from app.cli.options import Given, option, with_options
from app.cli.output import JsonFlag, local_time, show_list, tell
from app.cli.publishing.common import restock_from
from gridpress.errors import GridpressError, RequestError, counted

if TYPE_CHECKING:
    from models.stock.uses import Claim

_FORMATS = (
    "jsonl, json, sqlite, csv, xlsx, txt, sdm, solo, opensudoku or pdf; or one puzzle to a file: "
    "sdk, ipuz, svg or png. Default: the ending of --out, or txt."
)
_OUT = "A file, or a folder for one puzzle to a file. Default: standard output."
_CLAIM = "Reserve the puzzles for good. The same name gives them again."
_MIX = "So many of each level: easy=500,hard=200. What the stock lacks is generated."
_HINTS = "Add the steps of each solve, to json, jsonl or sqlite."
_POSITIVE = {"min": 1, "max": 2**31 - 1}


@with_options()
def export(
    options: Given,
    format_name: Annotated[str | None, option("F", _FORMATS, "--format")] = None,
    batch: Annotated[int | None, option("ID", "Only this batch.", **_POSITIVE)] = None,
    limit: Annotated[int | None, option("N", "At most so many, oldest first.", **_POSITIVE)] = None,
    out: Annotated[Path | None, option("PATH", _OUT, readable=False)] = None,
    claim: Annotated[str | None, option("NAME", _CLAIM)] = None,
    include_used: Annotated[bool, typer.Option("--all", help="Include used puzzles.")] = False,
    symbols: Symbols = None,
    mix: Annotated[str | None, option("L=N,L=N", _MIX)] = None,
    hints: Annotated[bool, typer.Option("--hints", help=_HINTS)] = False,
    title: Annotated[str | None, option("TEXT", "For pdf and opensudoku.")] = None,
    paper: Annotated[str | None, option("SIZE", "For pdf: A4 (default) or Letter.")] = None,
    per_page: Annotated[int | None, option("N", "For pdf: 1, 2, 4 (default) or 6.")] = None,
    language: Annotated[str | None, option("L", "For pdf: en (default), de, es, fr...")] = None,
) -> None:
    """Write unused puzzles as data, pictures or worksheets. Only --claim reserves them."""
    from app.actions.exporting import Pack, export_puzzles, unlimited_claim
    from app.actions.packing import Destination
    from app.cli.progress import progress_bar
    from models.stock.selection import Selection
    from workers.sizing import default_slots

    path = None if out == Path("-") else out
    look = {"title": title, "paper": paper, "per_page": per_page, "language": language}
    destination = Destination.parse(format_name, path or sys.stdout.buffer, symbols, **look)
    if not destination.codec.is_text and path is None and sys.stdout.isatty():
        raise RequestError(f"{destination.codec.name} cannot be shown in the terminal; give --out")
    selection = Selection.parse(**options, batch=batch, include_used=include_used)
    pack = Pack.parse(selection, limit, mix, claim, hints=hints)
    with database() as servers, ExitStack() as stack:
        _warn_of_whole_claim(unlimited_claim(servers.engine, pack.bound_for(destination)))
        # A bar would garble puzzles that are written to the terminal, or the bar of a shortfall.
        bar = cache(lambda: stack.enter_context(progress_bar("Exporting", pack.count)))
        count = export_puzzles(
            servers.engine,
            pack,
            destination,
            restock_from(servers),
            workers=default_slots(),
            on_claim=_tell_claim,
            on_progress=lambda done: bar()(done) if path else None,
        )
    short = f" of the {pack.count:,} asked for" if pack.count and count < pack.count else ""
    tell(f"Exported {counted(count, 'puzzle')}{short}{f' to {path}' if path else ''}.")
    if not count:
        tell("No puzzle matches. `gridpress stock` shows what is unused.")
    elif claim is None:
        tell("Nothing was reserved, so these may yet be printed; only --claim NAME reserves them.")


def claims(as_json: JsonFlag = False) -> None:
    """List the claims: puzzles that were reserved under a name."""
    from models.stock.uses import describe_options, list_claims

    with database() as servers, servers.engine.connect() as connection:
        found = list_claims(connection)
    rows = (
        {
            "name": each.name,
            "puzzles": each.puzzles,
            "made": local_time(each.created_at),
            "with": describe_options(each.options),
        }
        for each in found
    )
    none = "There are no claims; `gridpress export --claim NAME` makes one."
    show_list([*map(asdict, found)], rows, none, as_json)


def _warn_of_whole_claim(count: int) -> None:
    """A person is asked first. A script is only told, as nobody is there to answer."""
    if count:
        puzzles = counted(count, "puzzle")
        tell(f"With no --limit, this claim takes all that match, for good: {puzzles}.")
        if sys.stdin and sys.stdin.isatty() and not typer.confirm("Claim them all?", err=True):
            raise GridpressError("nothing was claimed; --limit N claims some")


def _tell_claim(claim: "Claim") -> None:
    """Said before writing begins, as it is what the user must know if writing fails."""
    verb = "now holds" if claim.new else "already holds"
    tell(
        f"The claim {claim.name!r} {verb} {counted(claim.count, 'puzzle')}; "
        "the same name gives them again."
    )
