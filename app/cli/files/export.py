"""`export`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import database
from app.cli.files.options import Symbols
from app.cli.options import option
from app.cli.output import counted, tell
from gridpress.errors import GridpressError, RequestError

if TYPE_CHECKING:
    from models.stock.claims import Claim

_FORMATS = (
    "jsonl, csv, xlsx, txt, sdm or solo; or one puzzle to a file: sdk, ipuz, svg or png. "
    "Default: the ending of --out, or txt."
)
_OUT = "A file, or a folder for one puzzle to a file. Default: standard output."
_CLAIM = "Reserve the puzzles for good. The same name gives them again."
_POSITIVE = {"min": 1, "max": 2**31 - 1}


def export(
    format_name: Annotated[str | None, option("F", _FORMATS, "--format")] = None,
    level: Annotated[str | None, option("L", "Only this level.")] = None,
    kind: Annotated[str | None, option("K", "Only this kind.")] = None,
    batch: Annotated[int | None, option("ID", "Only this batch.", **_POSITIVE)] = None,
    minutes: Annotated[str | None, option("8-12", "Only puzzles that take this long.")] = None,
    limit: Annotated[int | None, option("N", "At most so many, oldest first.", **_POSITIVE)] = None,
    out: Annotated[Path | None, option("PATH", _OUT, readable=False)] = None,
    claim: Annotated[str | None, option("NAME", _CLAIM)] = None,
    include_used: Annotated[bool, typer.Option("--all", help="Include used puzzles.")] = False,
    symbols: Symbols = None,
) -> None:
    """Write unused puzzles as data or pictures. Only --claim reserves them."""
    from app.actions.exporting import Destination, export_puzzles, unlimited_claim
    from app.cli.progress import progress_bar
    from models.stock.puzzles import Selection

    if claim is not None and include_used:
        raise RequestError("--claim takes unused puzzles only, so it cannot go with --all")
    path = None if out == Path("-") else out
    destination = Destination.parse(format_name, path or sys.stdout.buffer, symbols)
    if not destination.codec.is_text and path is None and sys.stdout.isatty():
        raise RequestError(f"{destination.codec.name} cannot be shown in the terminal; give --out")
    selection = Selection.parse(
        kind=kind, level=level, minutes=minutes, batch=batch, include_used=include_used
    )
    with database() as servers, ExitStack() as stack:
        if claim is not None and limit is None:
            _warn_of_whole_claim(unlimited_claim(servers.engine, claim, selection))
        # A bar would garble puzzles that are written to the terminal.
        report = stack.enter_context(progress_bar("Exporting", limit)) if path else lambda _: None
        count = export_puzzles(
            servers.engine,
            destination,
            selection,
            limit,
            claim_name=claim,
            on_claim=_tell_claim,
            on_progress=report,
        )
    short = f" of the {limit:,} asked for" if limit and count < limit else ""
    tell(f"Exported {counted(count, 'puzzle')}{short}{f' to {path}' if path else ''}.")
    if not count:
        tell("No puzzle matches. `gridpress stock` shows what is unused.")
    elif claim is None:
        tell("Nothing was reserved, so these may yet be printed; only --claim NAME reserves them.")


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
