"""Following batches at the terminal: the progress bar, and how each one ended."""

from collections.abc import Sequence

from app.cli.output import draw_grid, grades, show, show_json, tell, with_flags
from app.processes.servers import Servers
from gridpress.errors import GridpressError, counted
from gridpress.puzzle.grid import Grid
from models.pipeline.batches import Batch, unfinished_batches
from models.pipeline.presence import service_is_running
from models.stock.puzzles import get_puzzles
from models.stock.selection import Selection, page_of_ids


def see_through(
    servers: Servers, batches: Sequence[Batch], workers: int | None, *, no_wait: bool, as_json: bool
) -> None:
    """The end of every command that sets batches going."""
    if no_wait:
        report(batches, as_json=as_json)
        with servers.engine.connect() as connection:
            if not service_is_running(connection):
                say_work_waits(batches)
    else:
        ended = _watch(servers, batches, workers)
        report(ended, as_json=as_json)
        if not as_json:
            _show_sample(servers, max(reversed(ended), key=lambda batch: batch.stored > 0))
        if reason := _shortfalls(ended):
            raise GridpressError(reason)


def _watch(servers: Servers, batches: Sequence[Batch], workers: int | None = None) -> list[Batch]:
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


def _mention_others(servers: Servers, ids: Sequence[int]) -> None:
    with servers.engine.connect() as connection:
        others = [batch for batch in unfinished_batches(connection) if batch.id not in ids]
    if others:
        sharing = counted(len(others), "other unfinished batch", "other unfinished batches")
        tell(f"Sharing the workers with {sharing}; see `gridpress batch list`.")


def wait_at_terminal(servers: Servers, batches: Sequence[Batch]) -> str | None:
    return _shortfalls(_watch(servers, batches))


def _shortfalls(batches: Sequence[Batch]) -> str | None:
    return "; ".join(_shortfall(batch) for batch in batches if batch.status != "done") or None


def _shortfall(batch: Batch) -> str:
    ended = {"failed": "failed", "cancelled": "was cancelled"}.get(batch.status, "is exhausted")
    reason = f": {with_flags(str(batch.shortfall))}" if batch.reason else ""
    return (
        f"batch {batch.id} {ended} with {batch.stored:,} of {batch.requested:,} stored{reason} "
        f"(`gridpress batch retry {batch.id}` goes on)"
    )


def report(batches: Sequence[Batch], *, as_json: bool) -> None:
    for batch in batches:
        if as_json:
            show_json(batch.as_dict())
        else:
            show(_summary(batch))


def _summary(batch: Batch) -> str:
    line = f"Batch {batch.id} {batch.status}: {batch.stored:,} of {batch.requested:,} stored"
    if batch.finished_at and batch.status == "done":
        line += f" in {(batch.finished_at - batch.created_at).total_seconds():,.1f} s"
    return f"{line} ({batch.describe()}; seed {batch.seed})"


def _show_sample(servers: Servers, batch: Batch) -> None:
    with servers.engine.connect() as connection:
        ids = page_of_ids(connection, Selection(batch=batch.id), 1)
        samples = get_puzzles(connection, ids)
    for sample in samples:
        show(f"\nPuzzle {sample.id}: {grades(sample.as_dict())}")
        show(draw_grid(Grid.of(sample)))


def say_work_waits(batches: Sequence[Batch]) -> None:
    listed = " ".join(str(batch.id) for batch in batches)
    tell(
        "No service is running, so the work waits for `gridpress up` "
        f"or `gridpress batch wait {listed}`."
    )
