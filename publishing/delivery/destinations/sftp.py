"""A folder on an SFTP server, by Paramiko."""

import hashlib
import logging
import socket
from contextlib import suppress
from pathlib import Path

import paramiko
from paramiko.hostkeys import InvalidHostKey
from paramiko.pkey import UnknownKeyType

from models.settings import Settings, secret_named
from publishing.delivery.destinations import DROPPED, DestinationError, FileStore, cut, draft_of
from publishing.settings.addresses import Address

# It would log as a traceback each failure that it also raises.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


class _RefuseUnknown(paramiko.MissingHostKeyPolicy):
    def __init__(self, known_hosts: Path) -> None:
        self._known_hosts = known_hosts

    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        raise DestinationError(
            f"the host key of {hostname} is unknown; if its owner confirms {key.fingerprint}, "
            f"add it to {self._known_hosts}"
        )


class SftpDrop(FileStore):
    _sftp: paramiko.SFTPClient

    def __init__(self, address: Address, settings: Settings, timeout: float) -> None:
        self._address = address
        self._key = settings.ssh_key
        self._known_hosts = settings.ssh_known_hosts or Path.home() / ".ssh/known_hosts"
        self._timeout = timeout
        self._client = paramiko.SSHClient()
        self._socket: socket.socket | None = None

    def connect(self) -> None:
        address, timeout = self._address, self._timeout
        password = secret_named(address.secret) if address.secret else None
        key = self._own_key()
        with suppress(FileNotFoundError):
            self._client.load_system_host_keys(str(self._known_hosts))
        self._client.set_missing_host_key_policy(_RefuseUnknown(self._known_hosts))
        self._socket = socket.create_connection((address.host, address.port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._client.connect(
            address.host,
            address.port,
            address.user or None,
            password,
            key,
            sock=self._socket,
            allow_agent=not (key or password),
            look_for_keys=not (key or password),
            timeout=timeout,
            banner_timeout=timeout,
            auth_timeout=timeout,
        )
        self._sftp = self._client.open_sftp()
        # Some drops let nobody look, but take files all the same.
        with suppress(PermissionError):
            try:
                self._sftp.stat(folder := address.on_server("") or ".")
            except FileNotFoundError:
                raise DestinationError(f"the server has no folder {folder}") from None

    def _own_key(self) -> paramiko.PKey | None:
        try:
            return paramiko.PKey.from_path(self._key) if self._key else None
        except (OSError, TypeError, ValueError, paramiko.SSHException, UnknownKeyType):
            raise DestinationError(
                f"GRIDPRESS_SSH_KEY must be a readable private key with no passphrase: {self._key}"
            ) from None

    def close(self) -> None:
        self._client.close()
        if self._socket:
            self._socket.close()

    def interrupt(self) -> None:
        cut(self._socket)

    def checksum(self, name: str) -> str | None:
        try:
            with self._sftp.open(self._address.on_server(name), "rb") as file:
                return hashlib.sha256(file.read()).hexdigest()
        except OSError:
            return None

    def put(self, name: str, data: bytes) -> None:
        path, draft = map(self._address.on_server, (name, draft_of(name)))
        with self._sftp.open(draft, "wb", bufsize=0) as file:
            file.write(data)
        try:
            self._sftp.posix_rename(draft, path)
        except FileNotFoundError:
            raise  # Another sender has renamed the draft, and its file must stay.
        except OSError:
            # Without that extension of OpenSSH's, a rename replaces nothing.
            self._discard(path)
            self._sftp.rename(draft, path)

    def remove(self, name: str) -> None:
        for each in (draft_of(name), name):
            self._discard(self._address.on_server(each))

    def _discard(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._sftp.remove(path)

    def cause_of(self, error: BaseException) -> str | None:
        transport = self._client.get_transport()
        match error:
            case paramiko.BadHostKeyException():
                return (
                    f"its host key has changed to {error.key.fingerprint}; if its owner confirms "
                    f"that, replace the old one in {self._known_hosts}"
                )
            case InvalidHostKey():
                return f"{self._known_hosts} has a line that is not a host and its key"
            case paramiko.SSHException() | OSError() if transport and not transport.is_active():
                return DROPPED
            case paramiko.AuthenticationException():
                return "the server refused the login"
            case paramiko.SSHException() if transport and not transport.is_authenticated():
                return "there is nothing to log in with; give a secret, or set GRIDPRESS_SSH_KEY"
            case paramiko.SSHException() | paramiko.SFTPError():
                return f"the server does not speak SFTP as expected: {error}"
            case OSError() if transport and not isinstance(error, ConnectionError):
                return f"the server refused a file: {error.strerror or error}"
        return super().cause_of(error)
