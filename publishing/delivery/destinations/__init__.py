"""The places that files go to, behind one interface: a folder, SFTP, FTPS, S3, mail, a webhook.

A destination returns from `put`, `remove` or `send` only on evidence that the thing was done.
"""

import hashlib
import mimetypes
import pkgutil
import secrets
import socket
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from typing import Any, Literal, NamedTuple, Self

from gridpress.errors import GridpressError
from models.failures import describe_failure
from models.settings import Settings
from publishing.settings.addresses import Address

DROPPED = "the connection was dropped"
PIECE = 1 << 16
"""How many bytes are read at a time."""
_MOST_BYTES = 200_000_000
_LONGEST_CAUSE = 600
_KINDS = {
    "folder": "folder:Folder",
    "sftp": "sftp:SftpFolder",
    "ftps": "ftps:FtpsFolder",
    "s3": "s3:Bucket",
    "mailto": "mail:Mailbox",
    "https": "webhook:Webhook",
    "http": "webhook:Webhook",
}
"""By scheme, the module and its class. A library is loaded only once its kind is used."""

Ask = Callable[..., Any]
"""Makes a call that may keep us waiting, as in `ask(folder.read, name)`, and may give up on it."""


class DestinationError(GridpressError):
    """The message gives the cause, and leaves naming the destination to whoever shows it."""


class NotSentError(DestinationError):
    """It is certain that none of the files has arrived. A later try may succeed."""


class RefusedError(NotSentError):
    """The server has refused these files for good. The connection still serves for the next."""


class CannotDeleteError(DestinationError):
    """The file may still be there, and only the client can remove it. The connection serves on."""


class IssueFiles(NamedTuple):
    """The changes to one issue's files."""

    id: str
    """The same whenever the same changes are sent again."""
    slug: str
    paper: str
    date: date
    number: int
    news: Literal["ready", "corrected", "withdrawn"]
    """What the changes mean for the issue as a whole."""
    files: Mapping[str, bytes]
    replaced: Sequence[str]
    """Those of the files that take the place of something sent before."""
    withdrawn: Sequence[str]


class Destination(ABC):
    """One connection to a place. Nobody is called before `connect`."""

    takes_whole_issues = False
    """If not, each file is sent on its own, so that a failure repeats at most one."""
    patience = 1
    """How many times the usual deadline `send` may take."""

    def __init__(self, address: Address, settings: Settings) -> None:
        self.address, self.settings = address, settings
        # Whoever keeps the deadline interrupts. The libraries' own timeouts only back that up.
        self.timeout = (settings.delivery_seconds + 2) * self.patience

    @abstractmethod
    def connect(self) -> None: ...

    @contextmanager
    def connected(self) -> Iterator[Self]:
        """For a single errand. Any failure in the block is a DestinationError, fit to be shown."""
        try:
            self.connect()
            yield self
        except Exception as error:
            raise DestinationError(self.explain(error)) from None
        finally:
            self.close()

    def read(self, name: str) -> bytes | None:
        """None if there is no such file that we may read."""
        return None

    def checksum(self, name: str) -> str | None:
        data = self.read(name)
        return None if data is None else checksum_of(data)

    @abstractmethod
    def send(self, issue: IssueFiles) -> None: ...

    @abstractmethod
    def abilities(self) -> Iterator[str]:
        """Try what delivery needs, and name each thing that works. Raises at one that does not."""

    def close(self) -> None:  # noqa: B027
        """It raises nothing and waits for nothing, whatever state the connection is in."""

    def interrupt(self) -> None:  # noqa: B027
        """Called from another thread, to end a wait where that can be done."""

    def explain(self, error: Exception) -> str:
        """One line that may be shown, whatever a server has answered."""
        cause = self.settings.without_secrets(self.cause_of(error) or describe_failure(error))
        return "".join(c if c.isprintable() else " " for c in cause[:_LONGEST_CAUSE])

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
    def fetch(self, name: str, take: Callable[[bytes], object]) -> bool:
        """Hand a file over piece by piece. False if there is no such file that we may read."""

    def read(self, name: str) -> bytes | None:
        data = Limited()
        return bytes(data) if self.fetch(name, data.add) else None

    @abstractmethod
    def put(self, name: str, data: bytes) -> None:
        """The file appears whole or not at all."""

    @abstractmethod
    def remove(self, name: str) -> None:
        """Also its draft. Raises CannotDeleteError unless it is known to be gone."""

    def send(self, issue: IssueFiles) -> None:
        for name in issue.withdrawn:
            self.remove(name)
        for name, data in issue.files.items():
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


class Limited(bytearray):
    """What a server sends, which may have no end."""

    def add(self, piece: bytes) -> None:
        self.extend(piece)
        if len(self) > _MOST_BYTES:
            raise DestinationError("the server's answer is too long")


def draft_names(name: str) -> tuple[str, str]:
    """For a file that is on its way: a hidden name, and one for servers that refuse those."""
    return f".gridpress.{name}.part", f"gridpress.{name}.part"


def checksum_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def media_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def cut(connection: socket.socket | None) -> None:
    """Unlike closing the socket, this wakes a thread that waits on it."""
    if connection:
        with suppress(OSError):
            # Not its own method, after which a TLS socket would go on without TLS.
            socket.socket.shutdown(connection, socket.SHUT_RDWR)


def destination_at(address: Address, settings: Settings) -> Destination:
    kind: type[Destination] = pkgutil.resolve_name(f"{__name__}.{_KINDS[address.scheme]}")
    return kind(address, settings)


class Trial(NamedTuple):
    problem: str | None
    can: Sequence[str] = ()
    """What the account was seen to do, as in "write files"."""


def try_out(address: Address, settings: Settings) -> Trial:
    """Log in and try all that delivery does, but send no issue and no mail."""
    can: list[str] = []
    try:
        with destination_at(address, settings).connected() as place:
            can += place.abilities()
    except DestinationError as error:
        return Trial(str(error), can)
    return Trial(None, can)
