"""`gridpress up`: the servers, a scheduler, a worker and the web, kept alive until told to stop."""

import logging
import socket
import time
from contextlib import suppress

from app.processes.children import Child, stop_children
from app.processes.embedded.home import SocketsLostError
from app.processes.servers import Servers
from gridpress.errors import GridpressError
from models.failures import describe_failure

log = logging.getLogger(__name__)

_CHECK_SECONDS = 0.5
_RETRY_SECONDS = 5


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
        servers.revive()
        for child in children:
            child.keep_alive()
    except SocketsLostError:
        raise
    except (GridpressError, OSError) as error:
        # A full disk, say. The service goes on by itself once that is mended.
        log.error("cannot start", extra={"error": describe_failure(error)})
        return _RETRY_SECONDS
    return _CHECK_SECONDS
