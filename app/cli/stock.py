"""`gridpress stock`."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import Kind
from app.cli.output import JsonFlag, show, show_json, show_list, tell
from gridpress.errors import counted

commands = typer.Typer()


@commands.callback(invoke_without_command=True)
def stock(context: typer.Context, as_json: JsonFlag = False) -> None:
    """Show the unused puzzles by kind and level, or set a target."""
    if context.invoked_subcommand:
        context.obj = as_json
        return
    from publishing.calendar.cover import stock_with_cover

    with database() as servers, servers.engine.connect() as connection:
        found = stock_with_cover(connection, datetime.now(UTC))
    records = list(map(asdict, found))
    show_list(records, records, "The stock is empty; `gridpress generate` fills it.", as_json)


# A negative number is then refused as a number, not as an unknown option.
@commands.command(context_settings={"ignore_unknown_options": True})
def keep(
    context: typer.Context,
    level: Annotated[str, typer.Argument(metavar="LEVEL")],
    number: Annotated[int, typer.Argument(metavar="N", help="0 removes the target.")],
    kind: Kind = None,
    as_json: JsonFlag = False,
) -> None:
    """Have the service keep at least N unused puzzles of a level."""
    from app.actions.submitting import read_order
    from models.pipeline.presence import service_is_running
    from models.stock.targets import check_target, set_target

    ((request, _),) = read_order(number, None, level=level, kind=kind)
    check_target(number)
    with database() as servers, servers.engine.begin() as connection:
        set_target(connection, request, number)
        running = service_is_running(connection)
    shelf = f"{request.kind} {request.level}"
    # `--json` may also stand before `keep`.
    if as_json or context.obj:
        show_json({"kind": request.kind, "level": request.level, "target": number or None})
    elif number:
        show(f"Keeping {counted(number, f'unused {shelf} puzzle')} in stock.")
    else:
        show(f"There is no target for {shelf} now.")
    if number and not running:
        tell("No service is running, so the target waits for `gridpress up`.")
