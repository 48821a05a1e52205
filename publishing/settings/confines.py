"""Where the desk and the API may have files sent.

A destination acts with the service's own rights: it writes to its disk, and logs in with its
passwords and keys. So the web gets only what whoever runs the service has opened to it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from sqlalchemy import Connection

from gridpress.errors import RequestError
from models.publishing.publications import all_publications
from models.settings import Settings
from publishing.settings.addresses import Address, address_of, addresses_of, parse_deliver_to

_SERVERS = ("sftp", "ftps")


@dataclass(frozen=True, slots=True)
class Confines:
    root: Path | None
    folders: frozenset[str]
    """Those that the paper has already."""
    logins: tuple[Address, ...]
    """Each opens its folder on that server, and those below it."""
    has_own_known_hosts: bool
    """A list that is kept for delivery says which servers the key is meant for."""

    @classmethod
    def of(cls, connection: Connection, settings: Settings, slug: str | None) -> Self:
        stored = [
            (row.slug, address)
            for row in all_publications(connection)
            for address in _addresses(row.settings["deliver_to"])
        ]
        folders = frozenset(each.path for owner, each in stored if each.is_folder and owner == slug)
        logins = (*_listed(settings), *(each for _, each in stored if each.scheme in _SERVERS))
        return cls(settings.delivery_root, folders, logins, bool(settings.ssh_known_hosts))

    def place(self, address: Address) -> Address:
        """The same, with a folder's whole path. Raises if it is outside."""
        if address.is_folder:
            return address if address.path in self.folders else self._under_the_root(address.path)
        by_key = address.scheme == "sftp" and not address.secret and self.has_own_known_hosts
        if address.scheme not in _SERVERS or by_key or any(_opens(x, address) for x in self.logins):
            return address
        entry = f"{address.secret}={address}" if address.secret else str(address)
        raise RequestError(
            "this login is not open to the desk or the API, so that no password or key goes to a "
            f"wrong server; ask whoever runs Gridpress to add {entry} to GRIDPRESS_DELIVERY_SERVERS"
        )

    def _under_the_root(self, given: str) -> Address:
        if self.root is None:
            raise RequestError(
                "no folder is open to the desk or the API; ask whoever runs Gridpress to set "
                "GRIDPRESS_DELIVERY_ROOT"
            )
        root = self.root.resolve()
        # As it is written, and only then through its links, so that nothing outside is looked at.
        path = Path(os.path.normpath(root / given))
        if (
            given.isprintable()
            and not given.startswith("~")
            and any(map(path.is_relative_to, (root, self.root)))
        ):
            with suppress(OSError, RuntimeError):
                if (real := path.resolve()).is_relative_to(root):
                    return Address("folder", str(real))
        raise RequestError(f"a folder must lie within {root}; give a name such as outgoing")


def _addresses(deliver_to: object) -> tuple[Address, ...]:
    """Release 1.0.0 may have stored one that is no address."""
    with suppress(RequestError):
        return addresses_of(parse_deliver_to(deliver_to))
    return ()


def _listed(settings: Settings) -> Iterator[Address]:
    for entry in settings.delivery_servers.replace(",", " ").split():
        secret, _, url = entry.partition("=") if "=" in entry.partition(":")[0] else ("", "", entry)
        try:
            address = address_of({"url": url, "secret": secret} if secret else url)
            if address.scheme not in _SERVERS:
                raise RequestError("each entry is an sftp:// or ftps:// URL, or SECRET=URL")
        except RequestError as error:
            raise RequestError(f"GRIDPRESS_DELIVERY_SERVERS is wrong: {error}") from None
        yield address


def _opens(login: Address, wanted: Address) -> bool:
    if login == wanted:
        return True
    folder, below = (PurePosixPath(each.on_server("")) for each in (login, wanted))
    # A server on Windows takes a backslash for a slash.
    climbs = ".." in wanted.path.replace("\\", "/").split("/")
    is_below = not climbs and (login.path == "/" or below.is_relative_to(folder))
    return is_below and replace(login, path=wanted.path) == wanted
