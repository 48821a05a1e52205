"""How a command gets its database."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.cli.output import tell

if TYPE_CHECKING:
    from app.processes.servers import Servers


@contextmanager
def database() -> Iterator["Servers"]:
    """Yield the servers, with `.engine` ready for use. Embedded ones start and stop as needed."""
    from app.processes.servers import open_servers

    with open_servers(tell) as servers:
        yield servers
