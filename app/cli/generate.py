"""`gridpress generate`."""

from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import Given, NoWait, OwnWorkers, option, with_options
from app.cli.output import JsonFlag

commands = typer.Typer()


@commands.command()
@with_options(defaults=True)
def generate(
    options: Given,
    count: Annotated[int | None, option("N", "How many puzzles. Default: 1.")] = None,
    mix: Annotated[str | None, option("LEVEL=N,...", "Several levels: easy=500,hard=200.")] = None,
    seed: Annotated[int | None, option("N", "The same seed gives the same puzzles.")] = None,
    priority: Annotated[int, option("N", "From -100 to 100; higher goes first. Default: 0.")] = 0,
    workers: OwnWorkers = None,
    no_wait: NoWait = False,
    as_json: JsonFlag = False,
) -> None:
    """Generate graded puzzles into the stock."""
    from app.processes.head_start import head_start

    with head_start(0 if no_wait else workers):
        from app.actions.submitting import read_order, submit_order

        order = read_order(count, mix, **options)

        from app.cli.watching import see_through
        from app.processes.precompiling import compiling_ahead
        from gridpress.generating.reach import check_reach
        from models.pipeline.batches import check_submission

        for request, wanted in order:
            check_reach(request)
            check_submission(wanted, seed, priority)
        awaited = [] if no_wait or workers == 0 else [request for request, _ in order]
        with compiling_ahead(awaited), database() as servers:
            if not no_wait:
                servers.need_broker()
            batches, _ = submit_order(servers.engine, order, seed, priority)
            see_through(servers, batches, workers, no_wait=no_wait, as_json=as_json)
