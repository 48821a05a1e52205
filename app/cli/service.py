"""The commands that run the service, whole or one role at a time."""

import socket
import sys
from contextlib import suppress
from functools import partial
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import Workers
from app.cli.output import JsonFlag, show, show_json, tell

commands = typer.Typer()

_UNTIL_STOPPED = suppress(KeyboardInterrupt)
"""To be stopped is a service's normal end, even while it starts."""
LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where the web service listens.")]
Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="Its port; 0 takes a free one.")
]
Check = Annotated[
    bool,
    typer.Option("--check", help="Only tell by the exit status whether one runs on this host."),
]
# For the processes that Gridpress starts itself.
Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]
Temporary = Annotated[bool, typer.Option("--temporary", hidden=True)]


@commands.command()
def up(host: Host = LOOPBACK, port: Port = USUAL_PORT, workers: Workers = None) -> None:
    """Run the whole service in the foreground, until Ctrl-C."""
    with _UNTIL_STOPPED:
        from app.processes.parallel import default_slots
        from app.processes.service import listen, run_service, serving, show_the_way_in
        from publishing.settings.addresses import alert_addresses, backup_place

        with listen(host, port) as listener, serving(tell, supervised=False) as servers:
            # A wrong setting is refused now, where the scheduler would only log it.
            backup_place(servers.settings)
            alert_addresses(servers.settings)
            servers.need_broker()
            show_the_way_in(servers, listener, _show_at_once)
            run_service(servers, workers or default_slots(), listener)


@commands.command()
def migrate(
    no_backup: Annotated[
        bool, typer.Option("--no-backup", help="Your own Postgres is backed up already.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Create the database's tables, or back them up and bring them up to date."""
    from app.processes.servers import open_servers, upgrade

    with open_servers(tell, any_schema=True) as servers:
        revision = upgrade(servers, tell, with_backup=not no_backup)
    if as_json:
        show_json({"schema_revision": revision})
    else:
        show(f"The database is at schema revision {revision}.")


@commands.command()
def scheduler(check: Check = False, supervised: Supervised = False) -> None:
    """Run the scheduler alone. A second one stands by."""
    if check:
        _check("scheduler", "standby")
        return
    with _UNTIL_STOPPED:
        from app.actions.status import problems_for_alerts
        from app.processes.service import serving
        from scheduler.service import run_scheduler

        with serving(tell, supervised=supervised) as servers:
            settings = servers.need_broker()
            run_scheduler(settings, partial(problems_for_alerts, settings))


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
    with _UNTIL_STOPPED:
        from app.processes.parallel import default_slots
        from app.processes.service import serving
        from workers.worker import run_worker

        with serving(tell, supervised=supervised) as servers:
            settings, slots = servers.need_broker(), workers or default_slots()
            status = run_worker(settings, slots, temporary=temporary, tasks_module="app.tasks")
        raise typer.Exit(status)


@commands.command()
def web(
    host: Host = LOOPBACK,
    port: Port = USUAL_PORT,
    check: Check = False,
    supervised: Supervised = False,
    inherited: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """Run the API, the desk and the player alone."""
    if check:
        from app.processes.service import check_health

        check_health(host, port)
        return
    with _UNTIL_STOPPED:
        from app.processes.service import listen, serving, show_the_way_in

        listener = listen(host, port) if inherited is None else socket.socket(fileno=inherited)
        with listener, serving(tell, supervised=supervised) as servers:
            from app.web.serving import run_web

            if not supervised:
                show_the_way_in(servers, listener, _show_at_once)
            run_web(servers.settings, listener)


def _show_at_once(line: str) -> None:
    show(line)
    sys.stdout.flush()


def _check(*roles: str) -> None:
    from app.processes.service import check_presence

    with database() as servers:
        check_presence(servers.engine, roles)
