"""`gridpress status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from app.cli.database import database
from app.cli.output import JsonFlag, for_terminal, show, show_json, with_flags
from gridpress.errors import counted

if TYPE_CHECKING:
    from app.actions.status import Status
    from models.pipeline.presence import Process

commands = typer.Typer()


@commands.command()
def status(as_json: JsonFlag = False) -> None:
    """Show servers, workers, queue, rates and deliveries. Exit 1 on a problem."""
    from app.actions.status import read_status

    with database() as servers:
        found = read_status(servers)
    if as_json:
        show_json(found.as_dict())
    else:
        for name, lines in _sections(found):
            for number, line in enumerate(lines):
                show(f"{'' if number else name:10} {line}")
    if found.problems:
        raise typer.Exit(1)


def _sections(status: "Status") -> Iterator[tuple[str, list[str]]]:
    from rich.filesize import decimal

    work = status.activity
    workers = [_process(each) for each in status.processes if each.role == "worker"]
    schedulers = [_process(each) for each in status.processes if each.role != "worker"]
    yield "home", [status.home] if status.home else []
    size = decimal(status.database_bytes)
    yield "database", [f"Postgres {status.postgres_version}, {size}, at {status.database}"]
    yield "broker", [status.broker or ("not running" if status.home else "not set")]
    yield "scheduler", schedulers or ["none"]
    yield "workers", workers or ["none"]
    missing = sum(batch.requested - batch.stored for batch in status.unfinished)
    batches = counted(len(status.unfinished), "unfinished batch", "unfinished batches")
    jobs = f"{counted(work.jobs_running, 'job')} running, {work.jobs_queued:,} queued"
    yield "queue", [f"{batches} with {counted(missing, 'puzzle')} to go; {jobs}"]
    minute, hour = counted(work.puzzles_last_minute, "puzzle"), work.puzzles_last_hour
    yield "rate", [f"{minute} in the last minute, {hour:,} in the last hour"]
    failures = [
        f"batch {batch.id} {batch.status}: {with_flags(str(batch.shortfall or ''))}"
        for batch in status.failures
    ]
    if work.jobs_retried_last_hour:
        failures.append(f"{counted(work.jobs_retried_last_hour, 'job')} retried in the last hour")
    yield "failures", failures or ["none"]
    destinations = [each for each in status.deliveries if each.destination]
    if destinations:
        behind = sum(bool(each.problem) for each in destinations)
        yield "delivery", [f"{counted(len(destinations), 'destination')}, {behind:,} behind"]
    yield "note", status.notes
    advised = {each.describe(): for_terminal(each.as_problem()) for each in destinations}
    yield "PROBLEM", [advised.get(each, with_flags(each)) for each in status.problems]


def _process(process: "Process") -> str:
    state = {"scheduler": "leading", "standby": "standing by"}.get(process.role)
    state = state or (f"{counted(process.slots, 'job')} at once" if process.slots else "starting")
    state += ", for a waiting command" if process.temporary else ""
    return f"process {process.pid} on {process.host}, engine {process.engine_version}, {state}"
