"""`stock`, and the commands by which puzzles leave it or come in: `export`, `claims`, `import`."""

import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import calling
from app.cli.examine import Inputs, SymbolsOption, reads_puzzles
from app.cli.options import Given, Kind, Workers, option, with_options
from app.cli.output import JsonFlag, for_terminal, local_time, show, show_json, show_list, tell
from gridpress.errors import GridpressError, RequestError, counted
from gridpress.formats.entries import ReadOptions

if TYPE_CHECKING:
    from app.actions.imports import ImportTally
    from models.stock.uses import Claim

commands = typer.Typer()
stock_commands = typer.Typer()
commands.add_typer(stock_commands, name="stock")

_FORMATS = (
    "jsonl, json, sqlite, csv, xlsx, txt, sdm, solo, fpuzzles, opensudoku or pdf; or one puzzle to "
    "a file: sdk, ipuz, fpuzzles-json, svg or png. Default: the ending of --out, or txt."
)
_OUT = "A file, or a folder for one puzzle to a file. Default: standard output."
_CLAIM = "Reserve the puzzles for good. The same name gives them again."
_YES = "Let a claim with no --limit or --mix take all that match."
_MIX = "So many of each level: easy=500,hard=200. What the stock lacks is generated."
_HINTS = "Add the steps of each solve, to json, jsonl or sqlite."
_SWAP = "; replace it with `gridpress edition swap {paper.slug} {paper.date} --slot {paper.slot}`"
_POSITIVE = {"min": 1, "max": 2**31 - 1}


@stock_commands.callback(invoke_without_command=True)
def stock(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the unused puzzles by kind and level, or set a target."""
    if context.invoked_subcommand:
        context.obj = as_json
        return
    from app.actions.stock import overview

    with calling() as call:
        records = list(map(asdict, overview(call).levels))
    show_list(records, records, "The stock is empty; `gridpress generate` fills it.", as_json)


# A negative number is then refused as a number, not as an unknown option.
@stock_commands.command(context_settings={"ignore_unknown_options": True})
def keep(
    context: typer.Context,
    level: Annotated[str, typer.Argument(metavar="LEVEL")],
    number: Annotated[int, typer.Argument(metavar="N", help="0 removes the target.")],
    kind: Kind = None,
    as_json: JsonFlag = False,
) -> None:
    """Have the service keep at least N unused puzzles of a level."""
    from app.actions import batches, stock

    stock.check_target(kind, level, number)
    with calling() as call:
        request = stock.keep(call, kind, level, number)
        running = batches.is_served(call, for_good=True)
    which = f"{request.kind} {request.level}"
    # `--json` may also stand before `keep`.
    if as_json or context.obj:
        show_json({"kind": request.kind, "level": request.level, "target": number or None})
    elif number:
        show(f"Keeping {counted(number, f'unused {which} puzzle')} in stock.")
    else:
        show(f"There is no target for {which} now.")
    if number and not running:
        tell("No service is running, so the target waits for `gridpress up`.")


@commands.command()
@with_options()
def export(
    options: Given,
    format_name: Annotated[str | None, option("F", _FORMATS, "--format")] = None,
    batch: Annotated[int | None, option("ID", "Only this batch.", **_POSITIVE)] = None,
    limit: Annotated[int | None, option("N", "At most so many, oldest first.", **_POSITIVE)] = None,
    out: Annotated[Path | None, option("PATH", _OUT, readable=False)] = None,
    claim: Annotated[str | None, option("NAME", _CLAIM)] = None,
    yes: Annotated[bool, typer.Option("--yes", help=_YES)] = False,
    include_used: Annotated[bool, typer.Option("--all", help="Include used puzzles.")] = False,
    symbols: SymbolsOption = None,
    mix: Annotated[str | None, option("L=N,L=N", _MIX)] = None,
    hints: Annotated[bool, typer.Option("--hints", help=_HINTS)] = False,
    title: Annotated[str | None, option("TEXT", "For pdf and opensudoku.")] = None,
    paper: Annotated[str | None, option("SIZE", "For pdf: A4 (default) or Letter.")] = None,
    per_page: Annotated[int | None, option("N", "For pdf: 1, 2, 4 (default) or 6.")] = None,
    language: Annotated[str | None, option("L", "For pdf: en (default), de, es, fr...")] = None,
    candidates: Annotated[
        bool, typer.Option("--candidates", help="For pdf: print them, for learners.")
    ] = False,
) -> None:
    """Write unused puzzles as data, pictures or worksheets. Only --claim reserves them."""
    from app.actions.exports import Output, Pack, export_puzzles
    from app.cli.progress import progress_bar
    from app.processes.parallel import default_slots
    from models.refusals import UnconfirmedError
    from models.stock.selection import Selection

    path = None if out == Path("-") else out
    look = {"title": title, "paper": paper, "per_page": per_page, "language": language}
    look["candidates"] = candidates or None
    output = Output.parse(format_name, path or sys.stdout.buffer, symbols, **look)
    if not output.codec.is_text and path is None and sys.stdout.isatty():
        raise RequestError(f"{output.codec.name} cannot be shown in the terminal; give --out")
    selection = Selection.parse(**options, batch=batch, include_used=include_used)
    pack = Pack.parse(selection, limit, mix, claim, hints=hints, yes=yes)
    with calling() as call, ExitStack() as stack:
        # A bar would garble puzzles that are written to the terminal, or the bar of a shortfall.
        bar = cache(lambda: stack.enter_context(progress_bar("Exporting", pack.count)))
        write = partial(
            export_puzzles,
            workers=default_slots(),
            on_claim=_tell_claim,
            on_progress=lambda done: bar()(done) if path else None,
        )
        try:
            count = write(call, pack, output)
        except UnconfirmedError as doubt:
            if not _is_person_there():
                raise
            if not typer.confirm(f"{doubt.fact.capitalize()}. Claim them all?", err=True):
                raise GridpressError("nothing was claimed; --limit N claims some") from None
            count = write(call, replace(pack, yes=True), output)
    short = f" of the {pack.count:,} asked for" if pack.count and count < pack.count else ""
    tell(f"Exported {counted(count, 'puzzle')}{short}{f' to {path}' if path else ''}.")
    if not count:
        tell("No puzzle matches. `gridpress stock` shows what is unused.")
    elif claim is None:
        tell("Nothing was reserved, so these may yet be printed; only --claim NAME reserves them.")


@commands.command()
def claims(as_json: JsonFlag = False) -> None:
    """List the claims: puzzles that were reserved under a name."""
    from app.actions.exports import all_claims

    with calling() as call:
        found = all_claims(call)
    rows = (
        {
            "name": each.name,
            "puzzles": each.puzzles,
            "made": local_time(each.created_at),
            "with": each.made_with,
        }
        for each in found
    )
    none = "There are no claims; `gridpress export --claim NAME` makes one."
    records = [{key: x for key, x in asdict(each).items() if key != "new"} for each in found]
    show_list(records, rows, none, as_json)


def _is_person_there() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _tell_claim(claim: "Claim") -> None:
    """Said before writing begins, as it is what the user must know if writing fails."""
    verb = "now holds" if claim.new else "already holds"
    tell(
        f"The claim {claim.name!r} {verb} {counted(claim.puzzles, 'puzzle')}; "
        "the same name gives them again."
    )


@commands.command("import")
@reads_puzzles
def import_files(
    inputs: Inputs,
    choices: ReadOptions,
    published: Annotated[
        bool, typer.Option("--published", help="They were printed before: never use them again.")
    ] = False,
    stock: Annotated[
        bool, typer.Option("--stock", help="They were never printed: add them to the stock.")
    ] = False,
    reserve: Annotated[
        bool, typer.Option("--reserve", help="Use them only where an editor puts them.")
    ] = False,
    publication: Annotated[
        str | None,
        typer.Option(metavar="SLUG", help="Rows with a date and a number become its past issues."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what would happen, and write nothing.")
    ] = False,
    workers: Workers = None,
    as_json: JsonFlag = False,
) -> None:
    """Grade and store the puzzles in files, finding any that is stored already in disguise."""
    from app.actions.imports import ImportTally, import_puzzles
    from app.cli.progress import progress_bar
    from app.processes.parallel import default_slots
    from gridpress.formats.reading import expected_count, read_inputs

    if published == stock:
        raise RequestError(
            "choose one: --published if the puzzles were printed before and must never be again, "
            "or --stock if they may be used"
        )
    items, tally = read_inputs(inputs, choices), ImportTally()
    with calling() as call, progress_bar("Importing", expected_count(inputs, choices)) as report:
        how: dict[str, Any] = {
            "published": published,
            "reserve": reserve,
            "publication": publication,
        }
        for outcome in import_puzzles(
            call, items, **how, dry_run=dry_run, workers=workers or default_slots()
        ):
            tally.count(outcome)
            report(tally.read)
            if outcome.problem:
                swaps = (_SWAP.format(paper=paper) for paper in outcome.due)
                tell(for_terminal(outcome.problem) + "".join(swaps))
    if as_json:
        show_json(tally.as_dict() | {"dry_run": dry_run})
    else:
        show(
            _summary(
                tally,
                "as published" if published else "as reserved" if reserve else "to the stock",
                dry_run,
            )
        )
    if tally.refused or tally.conflicts:
        raise typer.Exit(1)


def _summary(tally: "ImportTally", how: str, dry_run: bool) -> str:
    lines = [
        f"Read {counted(tally.read, 'puzzle')}: "
        f"{tally.added:,} added {how}, "
        f"{counted(tally.duplicates, 'duplicate')}, {tally.refused:,} refused."
    ]
    if how == "as reserved" and 0 < len(tally.ids) <= 50:
        lines.append(f"Their ids: {' '.join(map(str, tally.ids))}.")
    if tally.past_issues:
        lines.append(f"In the paper's past: {counted(tally.past_issues, 'issue')}.")
    if tally.taken_from_stock:
        lines.append(f"Taken out of the stock: {counted(tally.taken_from_stock, 'stored twin')}.")
    if tally.conflicts:
        lines.append(f"Due to be printed again: {counted(tally.conflicts, 'puzzle')}.")
    if dry_run:
        lines.append("This was a dry run: nothing was written.")
    return "\n".join(lines)
