"""How a command gets its database, and calls an action."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from app.cli.output import tell

if TYPE_CHECKING:
    from app.actions.call import Call
    from app.processes.servers import Servers
    from publishing.settings.schedule import Slot


@contextmanager
def database() -> Iterator["Servers"]:
    """Yield the servers, with `.engine` ready for use. Embedded ones start and stop as needed."""
    from app.processes.servers import open_servers

    with open_servers(tell) as servers:
        yield servers


@contextmanager
def calling() -> Iterator["Call"]:
    """For an action, as the operator."""
    with database() as servers:
        yield call_on(servers)


def call_on(servers: "Servers") -> "Call":
    import psutil

    from app.actions.call import Call, Caller

    operator = Caller(operator=psutil.Process().username())
    return Call(operator, servers.engine, servers.settings, partial(_restock, servers))


def _restock(servers: "Servers", missing: Mapping["Slot", int]) -> None:
    from app.cli.batches import wait_at_terminal
    from publishing.stock import in_words
    from scheduler.ordering import restock

    tell(f"The stock is short; generating {in_words(missing)}.")
    servers.need_broker()
    restock(servers.engine, partial(wait_at_terminal, servers), missing)
