"""The places that files go to, behind one interface: a folder, SFTP, FTPS, S3 and mail.

A destination returns from `put`, `remove` or `send` only on evidence that the thing was done.
"""

import hashlib
import mimetypes
import secrets
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from gridpress.errors import GridpressError
from models.failures import describe_failure
from models.settings import Settings
from publishing.settings.addresses import Address

DROPPED = "the connection was dropped"
MOST_BYTES = 200_000_000
"""No more of a file is read back from a server."""
_LONGEST_CAUSE = 600


class DestinationError(GridpressError):
    """The message gives the cause, and leaves naming the destination to whoever shows it."""


class NotSentError(DestinationError):
    """It is certain that none of the parcel has arrived. A later try may succeed."""


class RefusedError(NotSentError):
    """The server has refused this parcel for good. The connection still serves for the next."""


class CannotDeleteError(DestinationError):
    """The file may still be there, and only the client can remove it. The connection serves on."""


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
    """One connection to a place. Nobody is called before `connect`."""

    keeps_files = False
    """Whether files stay there, so that one which has gone or changed is a fault to mend."""
    takes_whole_issues = False
    """If not, each file goes in a parcel of its own, so that a failure repeats at most one."""
    patience = 1
    """How many times the usual deadline `send` may take."""

    @abstractmethod
    def connect(self) -> None: ...

    def read(self, name: str) -> bytes | None:
        """None if there is no such file that we may read."""
        return None

    def checksum(self, name: str) -> str | None:
        data = self.read(name)
        return None if data is None else hashlib.sha256(data).hexdigest()

    @abstractmethod
    def send(self, parcel: Parcel) -> None: ...

    @abstractmethod
    def abilities(self) -> Iterator[str]:
        """Try what delivery needs, and name each thing that works. Raises at one that does not."""

    @abstractmethod
    def close(self) -> None:
        """It raises nothing and waits for nothing, whatever state the connection is in."""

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
        """Also its draft. Raises CannotDeleteError unless it is known to be gone."""

    def send(self, parcel: Parcel) -> None:
        for name in parcel.withdrawn:
            self.remove(name)
        for name, data in parcel.files.items():
            self.put(name, data)

    def abilities(self) -> Iterator[str]:
        # Named as a draft is, so that a client's system does not take it for a page.
        name, plain = draft_names(f"test-{secrets.token_hex(4)}")
        try:
            self.put(name, b"A test.\n")
        except RefusedError:
            self.put(name := plain, b"A test.\n")
        yield "write files"
        if self.read(name):
            yield "read them back"
        with suppress(RefusedError):  # Only an account that cannot delete is unable to.
            self.put(name, b"A test by Gridpress. It may be deleted.\n")
            yield "replace them"
        try:
            self.remove(name)
        except CannotDeleteError as error:
            raise DestinationError(
                f"the account cannot delete files ({error}), so the client must remove each one "
                "that is withdrawn, and what this test has left, with gridpress.test in its name"
            ) from None
        yield "delete them"


def draft_names(name: str) -> tuple[str, str]:
    """For a file that is on its way: a hidden name, and one for servers that refuse those."""
    return f".gridpress.{name}.part", f"gridpress.{name}.part"


def media_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def cut(connection: socket.socket | None) -> None:
    """Unlike closing the socket, this wakes a thread that waits on it."""
    if connection:
        with suppress(OSError):
            # Not its own method, after which a TLS socket would go on without TLS.
            socket.socket.shutdown(connection, socket.SHUT_RDWR)


def destination_at(address: Address, settings: Settings) -> Destination:
    """A library is loaded only once its kind of destination is used."""
    # Whoever keeps the deadline interrupts. The libraries' own timeouts only back that up.
    timeout = settings.delivery_seconds + 2
    match address.scheme:
        case "sftp":
            from publishing.delivery.destinations.sftp import SftpFolder

            return SftpFolder(address, settings, timeout)
        case "ftps":
            from publishing.delivery.destinations.ftps import FtpsFolder

            return FtpsFolder(address, timeout)
        case "s3":
            from publishing.delivery.destinations.s3 import Bucket

            return Bucket(address, timeout)
        case "mailto":
            from publishing.delivery.destinations.mail import Mailbox

            return Mailbox(address, settings, timeout)
    from publishing.delivery.destinations.folder import Folder

    return Folder(Path(address.path))


def cause_of(error: Exception, destination: Destination | None, settings: Settings) -> str:
    """One line that may be shown, whatever a server has answered."""
    known = destination and destination.cause_of(error)
    cause = settings.without_secrets(known or describe_failure(error))
    return "".join(c if c.isprintable() else " " for c in cause[:_LONGEST_CAUSE])


class Trial(NamedTuple):
    problem: str | None
    can: Sequence[str] = ()
    """What the account was seen to do, as in "write files"."""


def try_out(address: Address, settings: Settings) -> Trial:
    """Log in and try all that delivery does, but send no issue and no mail."""
    destination, can = None, []
    try:
        destination = destination_at(address, settings)
        destination.connect()
        for ability in destination.abilities():
            can.append(ability)
    except Exception as error:
        return Trial(cause_of(error, destination, settings), can)
    finally:
        if destination:
            destination.close()
    return Trial(None, can)
