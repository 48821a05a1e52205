"""The web service's socket. `up` holds it, so visitors only wait while the web is started again."""

import errno
import http.client
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from gridpress.errors import GridpressError, RequestError

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_RETRY_SECONDS = 0.5


def listen(host: str, port: int) -> socket.socket:
    """Port 0 takes any that is free."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise RequestError(f"--host {host!r} is not an address, such as 127.0.0.1") from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    try:
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        reason = {
            errno.EADDRINUSE: "another program has that port; choose one with --port",
            errno.EADDRNOTAVAIL: "this machine has no such address",
            errno.EACCES: "only root may use that port; choose one from 1024 up with --port",
        }.get(error.errno or 0, error.strerror)
        raise GridpressError(f"cannot listen on {host} port {port}: {reason}") from None
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def url_of(listener: socket.socket) -> str:
    """As seen from this machine."""
    host, port = listener.getsockname()[:2]
    host = _ANY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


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


def when_answering(listener: socket.socket, then: Callable[[], None]) -> None:
    """Return at once, and call `then` as soon as the web service on this socket is healthy."""
    host, port = listener.getsockname()[:2]

    def wait() -> None:
        while True:
            with suppress(GridpressError):
                check_health(host, port)
                return then()
            time.sleep(_RETRY_SECONDS)

    threading.Thread(target=wait, daemon=True).start()
