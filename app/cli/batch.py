"""`gridpress batch`."""

from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import NoWait, OwnWorkers
from app.cli.output import JsonFlag, local_time, show, show_json, show_list, tell, with_flags

commands = typer.Typer(no_args_is_help=True, help="Follow, cancel and retry batches.")

Ids = Annotated[list[int], typer.Argument(metavar="ID...", help="From `gridpress batch list`.")]


@commands.command("list")
def list_batches(
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="How many.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the latest batches, and every unfinished one."""
    from models.pipeline.batches import latest_batches

    with database() as servers, servers.engine.connect() as connection:
        batches = latest_batches(connection, limit)
    rows = (
        {"id": str(b.id), "status": b.status, "stored": b.stored, "requested": b.requested}
        | {"submitted": local_time(b.created_at), "request": b.describe()}
        for b in batches
    )
    none = "There are no batches yet; `gridpress generate` makes one."
    show_list([batch.as_dict() for batch in batches], rows, none, as_json)


@commands.command("show")
def show_batch(
    batch_id: Annotated[int, typer.Argument(metavar="ID")], as_json: JsonFlag = False
) -> None:
    """Show one batch."""
    from app.cli.watching import say_work_waits
    from models.pipeline.batches import get_batch
    from models.pipeline.presence import jobs_are_served

    with database() as servers, servers.engine.connect() as connection:
        batch = get_batch(connection, batch_id)
        if not batch.finished_at and not jobs_are_served(connection):
            say_work_waits([batch])
    if as_json:
        show_json(batch.as_dict())
        return
    facts = {
        "batch": batch.id,
        "status": batch.status,
        "reason": batch.reason and with_flags(str(batch.shortfall)),
        "rest": batch.continued_as and f"batch {batch.continued_as}",
        "request": batch.describe(),
        "stored": f"{batch.stored:,} of {batch.requested:,}",
        "seed": batch.seed,
        "priority": batch.priority,
        "submitted": local_time(batch.created_at),
        "finished": local_time(batch.finished_at),
    }
    for name, value in facts.items():
        if value is not None:
            show(f"{name:10} {value}")


@commands.command()
def wait(ids: Ids, workers: OwnWorkers = None, as_json: JsonFlag = False) -> None:
    """Run batches to their end, with workers of its own if none are running."""
    from app.cli.watching import see_through
    from models.pipeline.batches import get_batch

    with database() as servers:
        with servers.engine.connect() as connection:
            batches = [get_batch(connection, batch_id) for batch_id in sorted(set(ids))]
        see_through(servers, batches, workers, no_wait=False, as_json=as_json)


@commands.command()
def cancel(ids: Ids, as_json: JsonFlag = False) -> None:
    """Stop batches. They keep the puzzles that they have stored."""
    from app.cli.watching import report
    from models.pipeline import batches

    with database() as servers, servers.engine.begin() as connection:
        cancelled = [batches.cancel(connection, batch_id) for batch_id in sorted(set(ids))]
    report(cancelled, as_json=as_json)


@commands.command()
def retry(
    ids: Ids, workers: OwnWorkers = None, no_wait: NoWait = False, as_json: JsonFlag = False
) -> None:
    """Let failed, exhausted or cancelled batches go on from where they stopped.

    The rest of a batch that another engine version began becomes a new batch.
    """
    from app.cli.watching import see_through
    from models.pipeline import batches

    with database() as servers:
        with servers.engine.begin() as connection:
            going_on = {each: batches.retry(connection, each) for each in sorted(set(ids))}
        for batch_id, batch in going_on.items():
            if batch.id != batch_id:
                tell(f"Batch {batch_id} began on another engine; the rest is batch {batch.id}.")
        distinct = {batch.id: batch for batch in going_on.values()}
        see_through(servers, list(distinct.values()), workers, no_wait=no_wait, as_json=as_json)
