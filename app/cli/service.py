"""The commands that run the service, whole or one role at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import Workers
from app.cli.output import JsonFlag, show, show_json, tell
from gridpress.errors import GridpressError

commands = typer.Typer()

Check = Annotated[
    bool,
    typer.Option("--check", help="Only tell by the exit status whether one runs on this host."),
]
# For the processes that Gridpress starts itself.
Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]
Temporary = Annotated[bool, typer.Option("--temporary", hidden=True)]


@commands.command()
def up(workers: Workers = None) -> None:
    """Run the whole service in the foreground, until Ctrl-C."""
    with _until_stopped(supervised=False), database() as servers:
        from app.supervising import run_service
        from workers.sizing import default_slots

        run_service(servers, workers or default_slots())


@commands.command()
def migrate(as_json: JsonFlag = False) -> None:
    """Create the database's tables, or bring them up to date."""
    from app.servers import open_servers
    from models import schema

    with open_servers(tell, any_schema=True) as servers, servers.engine.begin() as connection:
        schema.migrate(connection)
        revision = schema.current_revision(connection)
    if as_json:
        show_json({"revision": revision})
    else:
        show(f"The database is at schema revision {revision}.")


@commands.command()
def scheduler(check: Check = False, supervised: Supervised = False) -> None:
    """Run the scheduler alone. A second one stands by."""
    if check:
        _check("scheduler", "standby")
        return
    with _until_stopped(supervised=supervised), database() as servers:
        from scheduler.service import run_scheduler

        run_scheduler(servers.need_broker())


@commands.command()
def worker(
    workers: Workers = None,
    check: Check = False,
    supervised: Supervised = False,
    temporary: Temporary = False,
) -> None:
    """Run workers alone."""
    if check:
        _check("worker")
        return
    with _until_stopped(supervised=supervised), database() as servers:
        from workers.sizing import default_slots
        from workers.worker import run_worker

        settings = servers.need_broker()
        servers.engine.dispose()
        raise typer.Exit(run_worker(settings, workers or default_slots(), temporary=temporary))


@contextmanager
def _until_stopped(*, supervised: bool) -> Iterator[None]:
    """To be stopped is a service's normal end, even while it starts."""
    with suppress(KeyboardInterrupt):
        from app.children import end_with_parent
        from workers.logs import start_logging

        if supervised:
            end_with_parent()
        start_logging()
        yield


def _check(*roles: str) -> None:
    from models.presence import live_processes

    with database() as servers, servers.engine.connect() as connection:
        processes = [each for each in live_processes(connection) if not each.temporary]
    if not any(each.role in roles and each.is_on_this_host for each in processes):
        raise GridpressError(f"no {roles[0]} on this host is connected to the database")
