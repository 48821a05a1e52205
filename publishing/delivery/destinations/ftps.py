"""A folder on an FTP server, with explicit TLS for the login and for the files."""

import ftplib
import io
import selectors
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import PurePosixPath

from models.settings import secret_named
from publishing.delivery.destinations import (
    DROPPED,
    PIECE,
    DestinationError,
    Limited,
    RefusedError,
    cut,
    draft_names,
)
from publishing.delivery.destinations.folder import ServerFolder

_LINE_BROKE = "426"


class _Client(ftplib.FTP_TLS):
    def getline(self) -> str:
        """Older servers greet and reply in the code page of their country."""
        if isinstance(self.file, io.TextIOWrapper) and self.file.errors != "replace":
            self.file.reconfigure(errors="replace")
        return super().getline()

    def transfer(self, command: str, data: bytes | Callable[[bytes], object]) -> None:
        """Send `data`, or if it is a function, hand it each piece that the command gives."""
        self.voidcmd("TYPE I")
        plain, _ = ftplib.FTP.ntransfercmd(self, command)
        assert isinstance(self.sock, ssl.SSLSocket)
        # The login's TLS session is resumed for each file, as vsftpd and FileZilla demand.
        session = self.sock.session
        with self.context.wrap_socket(plain, server_hostname=self.host, session=session) as line:
            try:
                if callable(data):
                    while piece := line.recv(PIECE):
                        data(piece)
                else:
                    line.sendall(data)
            except (ConnectionError, ssl.SSLError):
                self.voidresp()  # A server that hangs up, as on a full disk, says why here.
                raise
            self._end(line)
            self.voidresp()

    def _end(self, line: ssl.SSLSocket) -> None:
        """Say in TLS that the data is whole, but wait for no answer, as IIS gives none."""
        with suppress(OSError), selectors.DefaultSelector() as selector:
            selector.register(line, selectors.EVENT_WRITE)
            selector.select(self.timeout)
            line.setblocking(False)
            line.unwrap()
        with suppress(OSError):
            line.shutdown(socket.SHUT_WR)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except ftplib.error_perm as error:
        raise RefusedError(str(error)) from None


class FtpsFolder(ServerFolder):
    @cached_property
    def _ftp(self) -> _Client:
        return _Client(context=ssl.create_default_context(), timeout=self.timeout)

    def connect(self) -> None:
        address, ftp = self.address, self._ftp
        password = secret_named(address.secret) if address.secret else ""
        ftp.connect(address.host, address.port)
        try:
            ftp.auth()
        except ftplib.error_perm as error:
            raise DestinationError(
                f"the server offers no TLS, so no password was sent ({error})"
            ) from None
        try:
            ftp.login(address.user, password)
        except ftplib.error_perm as error:
            raise DestinationError(
                "the server refused the login ({reply})",
                advice="" if password else "give the destination a secret, to name its password",
                reply=str(error),
            ) from None
        ftp.prot_p()
        try:
            ftp.cwd(folder := address.on_server("") or ".")
        except ftplib.error_perm as error:
            raise DestinationError(f"the server has no folder {folder} ({error})") from None

    def close(self) -> None:
        with suppress(OSError), closing(self._ftp):
            if self._ftp.sock:
                self._ftp.putcmd("QUIT")

    def interrupt(self) -> None:
        cut(self._ftp.sock)

    def fetch(self, name: str, take: Callable[[bytes], object]) -> bool:
        with suppress(ftplib.error_perm, ftplib.error_temp):
            self._ftp.transfer(f"RETR {name}", take)
            return True
        return False

    @_refusals()
    def _upload(self, name: str, data: bytes) -> None:
        self._ftp.transfer(f"STOR {name}", data)

    @_refusals()
    def _rename(self, draft: str, name: str) -> None:
        self._ftp.rename(draft, name)

    @_refusals()
    def _delete(self, name: str) -> None:
        self._ftp.delete(name)

    def _size(self, name: str) -> int | None:
        self._ftp.voidcmd("TYPE I")
        with suppress(ftplib.error_perm):
            return self._ftp.size(name)
        return None

    def _is_gone(self, name: str) -> bool:
        """FTP has one reply, 550, for a file that has gone and for one that may not be touched."""
        listed = []
        with suppress(ftplib.error_perm, ftplib.error_temp):
            self._ftp.transfer("NLST", (names := Limited()).add)
            listed = list(map(PurePosixPath, names.decode(errors="replace").splitlines()))
        if any(each.name == name for each in listed) or self._size(name) is not None:
            return False
        if any(each.suffix == PurePosixPath(name).suffix for each in listed):
            return True
        # The folder may only seem empty. But an account that can delete would have deleted it.
        with suppress(RefusedError):
            self._delete(self._upload_as_any(draft_names("test"), b"A test.\n"))
            return True
        return False

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, ftplib.Error):
            what = DROPPED if str(error).startswith(_LINE_BROKE) else "the server answered"
            return f"{what}: {error}"
        return super().cause_of(error)
