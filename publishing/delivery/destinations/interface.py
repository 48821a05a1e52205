"""What the reconciler asks of a destination."""

import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from gridpress.errors import GridpressError

DROPPED = "the connection was dropped"


class DestinationError(GridpressError):
    """The message gives the cause, and leaves naming the destination to whoever shows it."""


class ParcelRefusedError(DestinationError):
    """It is certain that none of the parcel has arrived."""


@dataclass(frozen=True, slots=True)
class Parcel:
    """The changes to one issue's files."""

    id: str
    """The same whenever the same changes are sent again."""
    paper: str
    date: date
    number: int
    files: Mapping[str, bytes]
    replaced: Sequence[str]
    """Those of the files that take the place of something sent before."""
    withdrawn: Sequence[str]


class Destination(ABC):
    """One visit to a place. Making one calls nobody."""

    keeps_files = False
    """Whether files stay there, so that one which has gone or changed is a fault to mend."""
    takes_whole_issues = False
    """If not, each file goes in a parcel of its own, so that a failure repeats at most one."""
    patience = 1
    """How many times the usual deadline `send` may take."""

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def checksum(self, name: str) -> str | None:
        """The SHA-256 of the file of that name. None if there is none that we may read."""

    @abstractmethod
    def send(self, parcel: Parcel) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """It raises nothing and waits for nothing, whatever state the visit is in."""

    def interrupt(self) -> None:  # noqa: B027
        """Called from another thread, to end a wait where that can be done."""

    def cause_of(self, error: BaseException) -> str | None:
        """In plain words, or None if the error is nothing that this kind of place causes."""
        match error:
            case ssl.SSLCertVerificationError():
                return f"its certificate is not trusted: {error.verify_message.rstrip('.')}"
            case ssl.SSLEOFError() | EOFError() | ConnectionResetError() | BrokenPipeError():
                return DROPPED
            case ssl.SSLError():
                return f"no TLS connection could be made ({error.reason}); check the port"
            case socket.gaierror():
                return "the server's name cannot be found"
            case ConnectionRefusedError():
                return "the server refuses connections on that port"
        return None


class FileStore(Destination):
    """A destination that holds files by name."""

    @abstractmethod
    def put(self, name: str, data: bytes) -> None:
        """The file appears whole or not at all."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Also its draft. That neither is there is no fault."""

    def send(self, parcel: Parcel) -> None:
        for name in parcel.withdrawn:
            self.remove(name)
        for name, data in parcel.files.items():
            self.put(name, data)


def draft_of(name: str) -> str:
    """The hidden name of a file that is on its way."""
    return f".gridpress.{name}.part"


def cut(connection: socket.socket | None) -> None:
    """Unlike closing the socket, this wakes a thread that waits on it."""
    if connection:
        with suppress(OSError):
            # Not its own method, after which a TLS socket would go on without TLS.
            socket.socket.shutdown(connection, socket.SHUT_RDWR)
