"""The commands that run the service, whole or one role at a time."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.database import database
from app.cli.options import Workers
from app.cli.output import JsonFlag, show, show_json, tell
from gridpress.errors import GridpressError

if TYPE_CHECKING:
    from app.processes.servers import Servers

commands = typer.Typer()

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
    from app.processes.parallel import default_slots
    from app.processes.service import listen, run_service

    with (
        _until_stopped(supervised=False),
        listen(host, port) as listener,
        _serving(supervised=False) as servers,
    ):
        servers.need_broker()
        _show_the_way_in(servers, listener)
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
    from models.schema import known_revisions

    with open_servers(tell, any_schema=True) as servers:
        upgrade(servers, tell, with_backup=not no_backup)
    revision = known_revisions()[-1]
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
    with _until_stopped(supervised=supervised), _serving(supervised=supervised) as servers:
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
    with _until_stopped(supervised=supervised), _serving(supervised=supervised) as servers:
        from app.processes.parallel import default_slots
        from workers.worker import run_worker

        settings = servers.need_broker()
        if supervised:
            servers.engine.dispose()
        slots, tasks = workers or default_slots(), "app.tasks"
        raise typer.Exit(run_worker(settings, slots, temporary=temporary, tasks_module=tasks))


@commands.command()
def web(
    host: Host = LOOPBACK,
    port: Port = USUAL_PORT,
    check: Check = False,
    supervised: Supervised = False,
    inherited: Annotated[int | None, typer.Option("--socket", hidden=True)] = None,
) -> None:
    """Run the API, the desk and the player alone."""
    from app.processes.service import check_health, listen

    if check:
        check_health(host, port)
        return
    with (
        _until_stopped(supervised=supervised),
        listen(host, port) if inherited is None else socket.socket(fileno=inherited) as listener,
        _serving(supervised=supervised) as servers,
    ):
        from app.web.serving import run_web

        if not supervised:
            _show_the_way_in(servers, listener)
        if supervised:
            servers.engine.dispose()
        run_web(servers.settings, listener)


def _show_the_way_in(servers: "Servers", listener: socket.socket) -> None:
    """Not before the web answers, which may take a while on a first start."""
    from app.processes.service import url_of, when_answering
    from models.tokens import first_link

    with servers.engine.begin() as connection:
        code = first_link(connection)
    url = url_of(listener)
    words = f"The desk is at {url}/desk/ (`gridpress token create NAME` gives a way in)"
    if code:
        words = f"Sign in to the desk with this link. It works once: {url}/desk/sign-in?code={code}"

    def tell_it() -> None:
        show(words)
        sys.stdout.flush()

    when_answering(listener, tell_it)


@contextmanager
def _until_stopped(*, supervised: bool) -> Iterator[None]:
    """To be stopped is a service's normal end, even while it starts."""
    with suppress(KeyboardInterrupt):
        from app.processes.children import end_with_parent
        from workers.logs import start_logging

        if supervised:
            end_with_parent()
        start_logging()
        yield


@contextmanager
def _serving(*, supervised: bool) -> Iterator["Servers"]:
    """A supervised process leaves it to its parent to watch the schema."""
    from app.processes.service import while_schema_holds

    with database() as servers, nullcontext() if supervised else while_schema_holds(servers.engine):
        yield servers


def _check(*roles: str) -> None:
    from models.pipeline.presence import live_processes

    with database() as servers, servers.engine.connect() as connection:
        processes = [each for each in live_processes(connection) if not each.temporary]
    if not any(each.role in roles and each.is_on_this_host for each in processes):
        raise GridpressError(f"no {roles[0]} on this host is connected to the database")
