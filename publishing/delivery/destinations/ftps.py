"""A folder on an FTP server, with explicit TLS for the login and for the files."""

import ftplib
import hashlib
import io
import socket
import ssl
from contextlib import closing, suppress

from models.settings import secret_named
from publishing.delivery.destinations import DROPPED, DestinationError, FileStore, cut, draft_of
from publishing.settings.addresses import Address


class _Client(ftplib.FTP_TLS):
    def getline(self) -> str:
        """Older servers greet and reply in the code page of their country."""
        if isinstance(self.file, io.TextIOWrapper) and self.file.errors != "replace":
            self.file.reconfigure(errors="replace")
        return super().getline()

    def ntransfercmd(
        self, cmd: str, rest: int | str | None = None
    ) -> tuple[socket.socket, int | None]:
        """Resume the login's TLS session for each file, as vsftpd and FileZilla demand."""
        plain, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        session = self.sock.session
        return self.context.wrap_socket(plain, server_hostname=self.host, session=session), size


class FtpsDrop(FileStore):
    def __init__(self, address: Address, timeout: float) -> None:
        self._address = address
        self._ftp = _Client(context=ssl.create_default_context(), timeout=timeout)

    def connect(self) -> None:
        address, ftp = self._address, self._ftp
        password = secret_named(address.secret) if address.secret else ""
        ftp.connect(address.host, address.port)
        try:
            ftp.auth()
        except ftplib.error_perm:
            raise DestinationError("the server offers no TLS, so no password was sent") from None
        try:
            ftp.login(address.user, password)
        except ftplib.error_perm as error:
            advice = "" if password else "; name its password with secret"
            raise DestinationError(f"the server refused the login ({error}){advice}") from None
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

    def checksum(self, name: str) -> str | None:
        digest = hashlib.sha256()
        try:
            self._ftp.retrbinary(f"RETR {name}", digest.update)
        except (ftplib.error_perm, ftplib.error_temp):
            return None
        return digest.hexdigest()

    def put(self, name: str, data: bytes) -> None:
        ftp, draft = self._ftp, draft_of(name)
        ftp.storbinary(f"STOR {draft}", io.BytesIO(data))
        # To some servers a connection that breaks is the end of the file.
        with suppress(ftplib.error_perm):
            if ftp.size(draft) not in (None, len(data)):
                raise DestinationError(f"{DROPPED} in the middle of {name}")
        try:
            ftp.rename(draft, name)
        except ftplib.error_perm:
            # On Windows a rename replaces nothing.
            self._discard(name)
            ftp.rename(draft, name)

    def remove(self, name: str) -> None:
        for each in (draft_of(name), name):
            self._discard(each)

    def _discard(self, name: str) -> None:
        try:
            self._ftp.delete(name)
        except ftplib.error_perm:
            # The reply is the same for a file that has gone and for one that may not be deleted.
            if self._has(name):
                raise

    def _has(self, name: str) -> bool:
        self._ftp.voidcmd("TYPE I")
        try:
            return self._ftp.size(name) is not None
        except ftplib.error_perm:
            return False

    def cause_of(self, error: BaseException) -> str | None:
        if isinstance(error, ftplib.Error):
            return DROPPED if str(error).startswith("426") else f"the server answered: {error}"
        return super().cause_of(error)
