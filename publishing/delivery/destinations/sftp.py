"""A folder on an SFTP server, by Paramiko."""

import io
import logging
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import paramiko
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from paramiko.config import SSH_PORT
from paramiko.hostkeys import HostKeyEntry, HostKeys, InvalidHostKey
from paramiko.pkey import UnknownKeyType
from paramiko.sftp import CMD_CLOSE

from models.settings import secret_named
from publishing.delivery.destinations import (
    DROPPED,
    PIECE,
    DestinationError,
    NotSentError,
    RefusedError,
    cut,
)
from publishing.delivery.destinations.folder import ServerFolder
from publishing.settings.addresses import Address

# It would log as a traceback each failure that it also raises.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


class _KnownHost(paramiko.MissingHostKeyPolicy):
    """Any of a host's keys will do. Paramiko itself looks only at the first of each type."""

    def __init__(self, file: Path, address: Address) -> None:
        self._file = file
        self._keys: list[paramiko.PKey] = []
        host = address.host if address.port == SSH_PORT else f"[{address.host}]:{address.port}"
        text = file.read_text("utf-8-sig", "replace") if file.exists() else ""
        try:
            for line in map(str.strip, text.splitlines()):
                entry = None if line.startswith("#") else HostKeyEntry.from_line(line)
                if entry and any(_is_name_of(host, name) for name in entry.hostnames):
                    self._keys.append(entry.key)
        except InvalidHostKey:
            raise DestinationError(f"{file} has a line that is not a host and its key") from None

    def transport(self, sock: Any, *_: Any, **options: Any) -> paramiko.Transport:
        """One that asks first for the types of key that are known."""
        transport = paramiko.Transport(sock, **options)
        known = {key.get_name() for key in self._keys}
        if "ssh-rsa" in known:
            known.update(paramiko.RSAKey.identifiers())
        offer = transport.get_security_options()
        offer.key_types = sorted(offer.key_types, key=lambda name: name not in known)
        return transport

    def missing_host_key(
        self, client: paramiko.SSHClient, hostname: str, key: paramiko.PKey
    ) -> None:
        if key not in self._keys:
            raise DestinationError(
                f"its host key has changed to {key.fingerprint}; if its owner confirms that, "
                f"replace the old one in {self._file}"
                if self._keys
                else f"the host key of {hostname} is unknown; if its owner confirms "
                f"{key.fingerprint}, add it to {self._file}"
            )


def _is_name_of(host: str, name: str) -> bool:
    return name == (HostKeys.hash_host(host, name) if name.startswith("|1|") else host)


def _private_key(path: Path) -> paramiko.PKey:
    try:
        if b"BEGIN PRIVATE KEY" not in (text := path.read_bytes()):
            return paramiko.PKey.from_path(path)
        # PKCS#8, which OpenSSH reads and Paramiko does not.
        key = serialization.load_pem_private_key(text, None)
        if isinstance(key, rsa.RSAPrivateKey):
            return paramiko.RSAKey(key=key)
        if isinstance(key, ec.EllipticCurvePrivateKey):
            return paramiko.ECDSAKey(vals=(key, key.public_key()))
        form = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH
        text = key.private_bytes(*form, serialization.NoEncryption())
        return paramiko.Ed25519Key(file_obj=io.StringIO(text.decode()))
    except (OSError, TypeError, ValueError, paramiko.SSHException, UnknownKeyType):
        raise DestinationError(
            f"GRIDPRESS_SSH_KEY must be a readable private key with no passphrase: {path}"
        ) from None


class SftpFolder(ServerFolder):
    _sftp: paramiko.SFTPClient
    _socket: socket.socket | None = None

    @cached_property
    def _client(self) -> paramiko.SSHClient:
        return paramiko.SSHClient()

    def connect(self) -> None:
        address, settings, timeout = self.address, self.settings, self.timeout
        password = secret_named(address.secret) if address.secret else None
        key = _private_key(settings.ssh_key) if settings.ssh_key else None
        host = _KnownHost(settings.ssh_known_hosts or Path.home() / ".ssh/known_hosts", address)
        self._client.set_missing_host_key_policy(host)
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
            transport_factory=host.transport,
        )
        self._sftp = self._client.open_sftp()
        # Some drops let nobody look, but take files all the same.
        with suppress(PermissionError):
            try:
                self._sftp.stat(folder := address.on_server("") or ".")
            except FileNotFoundError:
                raise DestinationError(f"the server has no folder {folder}") from None

    def close(self) -> None:
        self._client.close()
        if self._socket:
            self._socket.close()

    def interrupt(self) -> None:
        cut(self._socket)

    def fetch(self, name: str, take: Callable[[bytes], object]) -> bool:
        with suppress(NotSentError), self._at(name) as path, self._sftp.open(path) as file:
            while piece := file.read(PIECE):
                take(piece)
            return True
        return False

    def _upload(self, name: str, data: bytes) -> None:
        with self._at(name) as path, self._sftp.open(path, "wb", bufsize=0) as file:
            file.write(data)
            # A server may store the file only now. Paramiko's own `close` ignores a failure.
            self._sftp._request(CMD_CLOSE, file.handle)  # type: ignore[attr-defined]

    def _rename(self, draft: str, name: str) -> None:
        with self._at(draft) as old, self._at(name) as new:
            try:
                self._sftp.posix_rename(old, new)
            except OSError:
                self._sftp.rename(old, new)  # The other is an extension of OpenSSH's.

    def _delete(self, name: str) -> None:
        with self._at(name) as path:
            self._sftp.remove(path)

    def _size(self, name: str) -> int | None:
        with suppress(NotSentError), self._at(name) as path:
            return self._sftp.stat(path).st_size
        return None

    def _is_gone(self, name: str) -> bool:
        # An account may be allowed only one of the two.
        for ask in (self._sftp.stat, self._sftp.remove):
            with suppress(NotSentError), self._at(name) as path:
                try:
                    facts = ask(path)
                except FileNotFoundError:
                    return True
                return facts is None  # Then it has been removed just now.
        return False

    @contextmanager
    def _at(self, name: str) -> Iterator[str]:
        """Gives a file's path, and tells the server's refusals from a line that broke."""
        try:
            yield self.address.on_server(name)
        except OSError as error:
            transport = self._client.get_transport()
            if isinstance(error, ConnectionError) or not (transport and transport.is_active()):
                raise
            kind = RefusedError if isinstance(error, PermissionError) else NotSentError
            raise kind(error.strerror or str(error)) from None

    def cause_of(self, error: BaseException) -> str | None:
        transport = self._client.get_transport()
        match error:
            case paramiko.ssh_exception.IncompatiblePeer():
                return (
                    "the server offers only old SSH algorithms, such as ssh-rsa or SHA-1 key "
                    f"exchange, which Gridpress lacks ({error}); ask its owner to allow newer ones"
                )
            case paramiko.SSHException() | OSError() if transport and not transport.is_active():
                return DROPPED
            case paramiko.AuthenticationException():
                return f"the server refused the login: {error}".rstrip(".")
            case paramiko.SSHException() if transport and not transport.is_authenticated():
                return "there is nothing to log in with; give a secret, or set GRIDPRESS_SSH_KEY"
            case paramiko.SSHException() | paramiko.SFTPError():
                return f"the server does not speak SFTP as expected: {error}"
            case OSError() if transport and not isinstance(error, ConnectionError):
                return f"the server answered: {error.strerror or error}"
        return super().cause_of(error)
