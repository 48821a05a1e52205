"""`generate` and `batch`, and following batches at the terminal to their end."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import call_on, calling, database
from app.cli.options import Given, NoWait, OwnWorkers, option, with_options
from app.cli.output import (
    JsonFlag,
    draw_grid,
    grades,
    local_time,
    show,
    show_json,
    show_list,
    tell,
)
from gridpress.errors import GridpressError, counted
from gridpress.generating.options import spelled_range
from gridpress.puzzle.ratings import LEVELS

if TYPE_CHECKING:
    from app.processes.servers import Servers
    from models.pipeline.batches import Batch

commands = typer.Typer()
batch_commands = typer.Typer(no_args_is_help=True, help="Follow, cancel and retry batches.")
commands.add_typer(batch_commands, name="batch")

Ids = Annotated[list[int], typer.Argument(metavar="ID...", help="From `gridpress batch list`.")]


@commands.command()
def kinds(as_json: JsonFlag = False) -> None:
    """List the kinds that can be generated, with the usual clues at each of their levels."""
    from app.actions import examining

    records = examining.kinds()
    rows = (
        {"kind": each["kind"]}
        | {x.name: spelled_range(each["clues"].get(x.name, ())) for x in LEVELS}
        for each in records
    )
    show_list(records, rows, "", as_json)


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
    from app.processes.children import head_start

    with head_start(0 if no_wait else workers):
        from app.actions.batches import check_order, read_order, submit_order
        from app.processes.children import compiling_ahead

        order = read_order(count, mix, **options)
        check_order(order, seed, priority)
        awaited = [] if no_wait or workers == 0 else list(order)
        with compiling_ahead(awaited), database() as servers:
            if not no_wait:
                servers.need_broker()
            batches, _ = submit_order(call_on(servers), order, seed, priority)
            _see_through(servers, batches, workers, no_wait=no_wait, as_json=as_json)


@batch_commands.command("list")
def list_batches(
    limit: Annotated[int, typer.Option(min=1, max=10**6, metavar="N", help="How many.")] = 50,
    as_json: JsonFlag = False,
) -> None:
    """List the latest batches, and every unfinished one."""
    from app.actions.batches import latest_batches

    with calling() as call:
        batches = latest_batches(call, limit)
    rows = (
        {"id": str(b.id), "status": b.status, "stored": b.stored, "requested": b.requested}
        | {"submitted": local_time(b.created_at), "request": b.describe()}
        for b in batches
    )
    none = "There are no batches yet; `gridpress generate` makes one."
    show_list([batch.as_dict() for batch in batches], rows, none, as_json)


@batch_commands.command("show")
def show_batch(
    batch_id: Annotated[int, typer.Argument(metavar="ID")], as_json: JsonFlag = False
) -> None:
    """Show one batch."""
    from app.actions.batches import is_served, report_on

    with calling() as call:
        batch = report_on(call, batch_id).batch
        if not batch.finished_at and not is_served(call):
            _say_work_waits([batch])
    if as_json:
        show_json(batch.as_dict())
        return
    facts = {
        "batch": batch.id,
        "status": batch.status,
        "reason": _reason(batch),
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


@batch_commands.command()
def wait(ids: Ids, workers: OwnWorkers = None, as_json: JsonFlag = False) -> None:
    """Run batches to their end, with workers of its own if none are running."""
    from app.actions.batches import report_on

    with database() as servers:
        batches = [report_on(call_on(servers), batch_id).batch for batch_id in sorted(set(ids))]
        _see_through(servers, batches, workers, no_wait=False, as_json=as_json)


@batch_commands.command()
def cancel(ids: Ids, as_json: JsonFlag = False) -> None:
    """Stop batches. They keep the puzzles that they have stored."""
    from app.actions.batches import cancel_batches

    with calling() as call:
        _report(cancel_batches(call, ids), as_json=as_json)


@batch_commands.command()
def retry(
    ids: Ids, workers: OwnWorkers = None, no_wait: NoWait = False, as_json: JsonFlag = False
) -> None:
    """Let failed, exhausted or cancelled batches go on from where they stopped.

    The rest of a batch that another engine version began becomes a new batch.
    """
    from app.actions.batches import retry_batches

    with database() as servers:
        going_on = retry_batches(call_on(servers), ids)
        for batch_id, batch in going_on.items():
            if batch.id != batch_id:
                tell(f"Batch {batch_id} began on another engine; the rest is batch {batch.id}.")
        distinct = {batch.id: batch for batch in going_on.values()}
        _see_through(servers, list(distinct.values()), workers, no_wait=no_wait, as_json=as_json)


def _see_through(
    servers: "Servers",
    batches: Sequence["Batch"],
    workers: int | None,
    *,
    no_wait: bool,
    as_json: bool,
) -> None:
    """The end of every command that sets batches going."""
    from app.actions.batches import is_served

    if no_wait:
        _report(batches, as_json=as_json)
        if not is_served(call_on(servers), for_good=True):
            _say_work_waits(batches)
    else:
        ended = _watch(servers, batches, workers)
        _report(ended, as_json=as_json)
        if not as_json:
            _show_sample(servers, max(reversed(ended), key=lambda batch: batch.stored > 0))
        if reason := _shortfalls(ended):
            raise GridpressError(reason)


def _watch(
    servers: "Servers", batches: Sequence["Batch"], workers: int | None = None
) -> list["Batch"]:
    """Run batches to their end under one progress bar. If that is cut short, say how to go on."""
    if all(batch.finished_at for batch in batches):
        return list(batches)
    ids = [batch.id for batch in batches]
    try:
        # Only a command that waits loads these. It takes long enough for a Ctrl-C to fall here.
        from app.cli.progress import progress_bar
        from app.processes.waiting import wait_for

        _mention_others(servers, ids)
        with progress_bar("Generating", sum(batch.requested for batch in batches)) as advance:
            return wait_for(
                servers, ids, workers, lambda now: advance(sum(each.stored for each in now)), tell
            )
    except BaseException:
        listed = " ".join(map(str, ids))
        tell(
            f"Nothing is lost. `gridpress batch wait {listed}` goes on, "
            f"and `gridpress batch cancel {listed}` gives up the rest."
        )
        raise


def _mention_others(servers: "Servers", ids: Sequence[int]) -> None:
    from app.actions.batches import latest_batches

    if others := [batch for batch in latest_batches(call_on(servers), 0) if batch.id not in ids]:
        sharing = counted(len(others), "other unfinished batch", "other unfinished batches")
        tell(f"Sharing the workers with {sharing}; see `gridpress batch list`.")


def wait_at_terminal(servers: "Servers", batches: Sequence["Batch"]) -> str | None:
    return _shortfalls(_watch(servers, batches))


def _shortfalls(batches: Sequence["Batch"]) -> str | None:
    return "; ".join(_shortfall(batch) for batch in batches if batch.status != "done") or None


def _shortfall(batch: "Batch") -> str:
    ended = {"failed": "failed", "cancelled": "was cancelled"}.get(batch.status, "is exhausted")
    reason = f": {_reason(batch)}" if batch.reason else ""
    return (
        f"batch {batch.id} {ended} with {batch.stored:,} of {batch.requested:,} stored{reason} "
        f"(`gridpress batch retry {batch.id}` goes on)"
    )


def _reason(batch: "Batch") -> str | None:
    """Its advice is about the flags of `generate`, whichever command shows it."""
    return batch.shortfall.say("--{}".format) if batch.shortfall else None


def _report(batches: Sequence["Batch"], *, as_json: bool) -> None:
    for batch in batches:
        if as_json:
            show_json(batch.as_dict())
        else:
            show(_summary(batch))


def _summary(batch: "Batch") -> str:
    line = f"Batch {batch.id} {batch.status}: {batch.stored:,} of {batch.requested:,} stored"
    if batch.finished_at and batch.status == "done":
        line += f" in {(batch.finished_at - batch.created_at).total_seconds():,.1f} s"
    return f"{line} ({batch.describe()}; seed {batch.seed})"


def _show_sample(servers: "Servers", batch: "Batch") -> None:
    from app.actions.batches import first_unused
    from gridpress.puzzle.grid import Grid

    if sample := first_unused(call_on(servers), batch.id):
        show(f"\nPuzzle {sample.id}: {grades(sample.as_dict())}")
        show(draw_grid(Grid.of(sample)))


def _say_work_waits(batches: Sequence["Batch"]) -> None:
    listed = " ".join(str(batch.id) for batch in batches)
    tell(
        "No service is running, so the work waits for `gridpress up` "
        f"or `gridpress batch wait {listed}`."
    )
