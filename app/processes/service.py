"""The service: a scheduler, a worker and the web, each alone or all kept alive by `gridpress up`.

`up` holds the web's socket itself, so visitors only wait while the web is started again.
"""

import errno
import http.client
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from app.processes.children import Child, end_with_parent, stop_children
from app.processes.servers import Servers, SocketsLostError, open_servers
from gridpress.errors import GridpressError, RequestError
from models.failures import describe_failure, start_logging
from models.logins import first_link, link_address
from models.pipeline.presence import live_processes
from models.schema import SchemaError, require_current
from models.waking import REST_SECONDS, Interruption, sleep

log = logging.getLogger(__name__)

_CHECK_SECONDS = 0.5
_RETRY_SECONDS = 5
_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run_service(servers: Servers, slots: int, listener: socket.socket) -> None:
    """The servers must include the broker."""
    settings, handle = servers.settings, listener.fileno()
    children = [
        Child(["scheduler"], settings),
        Child(["worker", "--workers", str(slots)], settings),
        Child(["web", "--socket", str(handle)], settings, inherits=[handle]),
    ]
    log.info("service started", extra={"home": servers.home.path} if servers.home else {})
    try:
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(_look_after(servers, children))
    finally:
        log.info("service stopping")
        stop_children(children)


def _look_after(servers: Servers, children: list[Child]) -> float:
    """Start whatever has died, and return how long to wait before looking again."""
    try:
        if servers.need_reviving():
            servers.revive()
        for child in children:
            child.keep_alive()
    except SocketsLostError:
        raise
    except (GridpressError, OSError) as error:
        # A full disk, say. The service goes on by itself once that is mended.
        log.error("cannot start", extra={"error": describe_failure(error)})
        return _RETRY_SECONDS
    return 2 * _CHECK_SECONDS


@contextmanager
def serving(announce: Callable[[str], None], *, supervised: bool) -> Iterator[Servers]:
    """For any process of the service. A supervised one leaves the schema to its parent's watch."""
    if supervised:
        end_with_parent()
    start_logging()
    with open_servers(announce) as servers:
        if supervised:
            servers.engine.dispose()
        with nullcontext() if supervised else _while_schema_holds(servers.engine):
            yield servers


@contextmanager
def _while_schema_holds(engine: Engine) -> Iterator[None]:
    """Stop this process if the schema moves, as it may while the database is out of its reach.

    The connection that watches also shows a migration that the process is there.
    """
    finished, moved = Interruption(), list[SchemaError]()

    def watch() -> None:
        while not moved and not finished.is_set():
            try:
                with suppress(DBAPIError), engine.connect() as session:
                    while not finished.is_set():
                        require_current(session)
                        session.rollback()
                        sleep(session, REST_SECONDS, finished)
            except SchemaError as error:
                moved.append(error)
                os.kill(os.getpid(), signal.SIGTERM)
            finished.wait(2 * _CHECK_SECONDS)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        if moved:
            raise moved[0]


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise RequestError(
            "{@host} {host!r} is not an address, such as 127.0.0.1", at="host", host=host
        ) from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        reason = {
            errno.EADDRINUSE: "another program has that port; choose one with {@port}",
            errno.EADDRNOTAVAIL: "this machine has no such address",
            errno.EACCES: "only root may use that port; choose one from 1024 up with {@port}",
        }.get(error.errno or 0, error.strerror)
        words = f"cannot listen on {{host}} port {port}: {reason}"
        raise GridpressError(words, code="cannot_listen", host=host) from None
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    """As seen from this machine."""
    host, port = listener.getsockname()[:2]
    host = _ANY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def check_presence(engine: Engine, roles: Sequence[str]) -> None:
    with engine.connect() as connection:
        standing = [each for each in live_processes(connection) if not each.temporary]
    if not any(each.role in roles and each.is_on_this_host for each in standing):
        raise GridpressError(f"no {roles[0]} on this host is connected to the database")


def check_health(host: str, port: int) -> None:
    host = _ANY_ADDRESS.get(host, host)
    try:
        with closing(http.client.HTTPConnection(host, port, timeout=10)) as connection:
            connection.request("GET", "/healthz")
            status = connection.getresponse().status
    except (OSError, ValueError, http.client.HTTPException):
        raise GridpressError(f"no web service answers on {host} port {port}") from None
    if status != http.client.OK:
        raise GridpressError(f"/healthz on {host} port {port} answers with status {status}")


def show_the_way_in(servers: Servers, listener: socket.socket, show: Callable[[str], None]) -> None:
    """Not before the web answers, which may take a while on a first start."""
    url = url_of(listener)
    words = f"The desk is at {url}/desk/"
    with servers.engine.begin() as connection:
        if code := first_link(connection, url):
            words = (
                f"Set up the desk's first admin with this link: {link_address(connection, code)}"
            )
    when_answering(listener, lambda: show(words))


def when_answering(listener: socket.socket, then: Callable[[], None]) -> None:
    """Return at once, and call `then` as soon as the web service on this socket is healthy."""
    host, port = listener.getsockname()[:2]

    def wait() -> None:
        while True:
            with suppress(GridpressError):
                check_health(host, port)
                return then()
            time.sleep(_CHECK_SECONDS)

    threading.Thread(target=wait, daemon=True).start()
