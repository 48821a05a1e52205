"""`gridpress status`, `verify` and `token`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli.database import call_on, calling, database
from app.cli.options import Workers, option
from app.cli.output import (
    JsonFlag,
    for_terminal,
    local_time,
    show,
    show_json,
    show_list,
    tell,
)
from gridpress.errors import GridpressError, counted

if TYPE_CHECKING:
    from app.actions.status import ServiceStatus
    from models.pipeline.presence import Process
    from models.tokens import Token

commands = typer.Typer()
token = typer.Typer(no_args_is_help=True, help="Tokens, by which programs use the API.")

TokenName = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds it.")]
_REGRADE = "Bring the grades of unused puzzles up to date, after an upgrade."


@commands.command()
def status(as_json: JsonFlag = False) -> None:
    """Show servers, workers, queue, rates and deliveries. Exit 1 on a problem."""
    from app.actions.status import read_status

    with database() as servers:
        home = str(servers.home.path) if servers.home else None
        found = read_status(call_on(servers), home, servers.running_broker())
    if as_json:
        show_json(found.as_dict())
    else:
        for name, lines in _sections(found):
            for number, line in enumerate(lines):
                show(f"{'' if number else name:10} {line}")
    if found.problems:
        raise typer.Exit(1)


@commands.command("test-alert")
def send_test_alert() -> None:
    """Send a test to whoever gets alerts. Exit 1 if one is not reached."""
    from app.actions import upkeep

    with calling() as call:
        trial = upkeep.send_test_alert(call)
    for name in trial.can:
        show(f"Sent a test to {name}.")
    if trial.problem:
        raise GridpressError(trial.problem)


def _sections(status: "ServiceStatus") -> Iterator[tuple[str, list[str]]]:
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
        f"batch {batch.id} {batch.status}: {batch.shortfall or ''}" for batch in status.failures
    ]
    if work.jobs_retried_last_hour:
        failures.append(f"{counted(work.jobs_retried_last_hour, 'job')} retried in the last hour")
    yield "failures", failures or ["none"]
    destinations = [each for each in status.deliveries if each.destination]
    if destinations:
        behind = sum(bool(each.problem) for each in destinations)
        yield "delivery", [f"{counted(len(destinations), 'destination')}, {behind:,} behind"]
    if last := status.last_backup:
        yield (
            "backup",
            [f"{local_time(last.started_at)}, {decimal(last.size or 0)}, at {last.place}"],
        )
    yield "note", list(map(for_terminal, status.notes))
    yield "PROBLEM", list(map(for_terminal, status.problems))


def _process(process: "Process") -> str:
    state = {"scheduler": "leading", "standby": "standing by"}.get(process.role)
    state = state or (f"{counted(process.slots, 'job')} at once" if process.slots else "starting")
    state += ", for a waiting command" if process.temporary else ""
    return f"process {process.pid} on {process.host}, engine {process.engine_version}, {state}"


@commands.command()
def verify(
    regrade: Annotated[bool, typer.Option("--regrade", help=_REGRADE)] = False,
    workers: Workers = None,
    as_json: JsonFlag = False,
) -> None:
    """Check every stored puzzle again.

    Each must have one solution, and the stored answer, rating and fingerprint.
    """
    from app.actions.verify import Damage, count_stored, verify_stock
    from app.cli.progress import progress_bar
    from app.processes.parallel import default_slots

    def on_damage(found: Damage) -> None:
        if as_json:
            show_json(asdict(found))
        else:
            show(f"puzzle {found.id}: {found.problem}" if found.id else found.problem)

    with calling() as call, progress_bar("Checking", count_stored(call)) as advance:
        tally = verify_stock(
            call, workers or default_slots(), on_damage, advance, regrading=regrade
        )
    if as_json:
        show_json(asdict(tally))
    else:
        regraded = f", {tally.regraded:,} regraded" if regrade else ""
        if tally.judged:
            regraded += f", {tally.judged:,} judged by the editorial rules"
        problems = counted(tally.problem_count, "problem")
        show(f"Checked {counted(tally.checked, 'puzzle')}: {problems}{regraded}.")
    if tally.outdated:
        advice = "used puzzles keep their grades" if regrade else "--regrade updates unused ones"
        tell(f"An older grader rated {counted(tally.outdated, 'puzzle')}; {advice}.")
    if tally.problem_count:
        raise typer.Exit(1)


@token.command()
def create(
    name: TokenName,
    publications: Annotated[
        list[str] | None,
        option("SLUG", "Limit it to this publication. Repeat it for more.", "--publication"),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Let it change nothing.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Make a token, and show it this once."""
    from app.actions.tokens import create_token

    with calling() as call:
        secret = create_token(call, name, publications or (), read_only=read_only)
    if as_json:
        show_json({"name": name, "token": secret})
    else:
        show(secret)
        opens = f"only {', '.join(publications)} on " if publications else ""
        how = " for reading" if read_only else ""
        tell(
            f"Keep it secret. It opens {opens}the API and the desk{how}, and is never shown again."
        )


@token.command("list")
def list_tokens(as_json: JsonFlag = False) -> None:
    """List the tokens, revoked ones too."""
    from app.actions import tokens

    with calling() as call:
        records = list(map(_record, tokens.list_tokens(call)))
    none = "There are no tokens; `gridpress token create NAME` makes one."
    show_list(records, map(_row, records), none, as_json)


@token.command()
def revoke(name: TokenName, as_json: JsonFlag = False) -> None:
    """End a token at once, and sign out the browsers that used it."""
    from app.actions.tokens import revoke_token

    with calling() as call:
        revoked = revoke_token(call, name)
    if as_json:
        show_json(_record(revoked))
    else:
        show(f"The token {revoked.name!r} is revoked.")


def _row(record: dict[str, Any]) -> dict[str, str]:
    times = {each: local_time(record[f"{each}_at"]) for each in ("created", "last_used", "revoked")}
    opens = ", ".join(record["publications"] or ["everything"])
    opens += " (read-only)" if record["read_only"] else ""
    return {"name": record["name"], **times, "opens": opens}


def _record(token: "Token") -> dict[str, Any]:
    return {field: value for field, value in asdict(token).items() if field != "id"}
