"""`deliver_to`: the addresses that a paper's files go to, and which of them the web may name.

Backups and alerts go to addresses of the same kinds. No message here repeats a password.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import ip_address
from pathlib import Path, PurePosixPath
from typing import Self
from urllib.parse import SplitResult, quote, unquote, urlsplit, urlunsplit

from sqlalchemy import Connection

from gridpress.errors import RequestError, within
from models.publishing.publications import all_publications
from models.settings import Settings

MOST_DESTINATIONS = 20

Written = str | dict[str, str]
"""A folder, a URL, or a table of `url` and `secret`."""

_EXAMPLES = {
    "sftp": "sftp://gazette@drop.example.com/sudoku",
    "ftps": "ftps://gazette@ftp.example.com/in",
    "s3": "s3://bucket/prefix",
    "mailto": "mailto:desk@example.com",
    "https": "https://cms.example.com/hook",
    "http": "http://127.0.0.1:8080/hook",
}
_PORTS = {"sftp": 22, "ftps": 21, "https": 443, "http": 80}
_HOST = r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:]+"
_MAILBOX = r"[A-Za-z0-9_+'=.-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*"
_URL = re.compile(r"([a-z][a-z0-9+.-]+):/|(mailto|s3|s?ftps?):", re.IGNORECASE)
_WITH_A_SECRET = re.compile(r"([\w-]+)=(\w+:.*)")
_FORGOTTEN_SCHEME = re.compile(
    r"""[^/]+@[\w.-]+(\.[a-z]{2,}(/.*)?|:.*)                  # desk@example.com, me@host:in
    | (//)?[^/:]+:.*@.+                                       # me:password@host
    | [\w-]+(\.[\w-]+)*\.([\w-]+\.[a-z]+|com|net|org|[a-z]{2})([/:].*)?   # ftp.example.com/in
    | \d+(\.\d+){3}([/:].*)? | [\w.-]{2,}:[/\d].* | //.+      # 10.0.0.5/in, host:22/in, //host/in
    """,
    re.IGNORECASE | re.VERBOSE,
)
_URL_IN_A_PATH = re.compile(
    r"(^|/)((s?ftp(e?s)?|ssh|scp|s3|gs|https?|smb|smtps?|rsync|(web)?davs?):/|mailto:"
    r"|[a-z][a-z0-9+.-]+:/[^/:]*:.*@)",
    re.IGNORECASE,
)
_WINDOWS_PATH = re.compile(r"(^|/)([A-Za-z]:([\\/]|$)|\\\\)|^[^/]*\\")
_KEEP_IT_OUT = (
    'write { url = "sftp://USER@HOST/FOLDER", secret = "NAME" }, '
    "and put the password in the variable GRIDPRESS_SECRET_NAME"
)


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    """`folder`, or that of the URL."""
    path: str
    """A folder here or on the server, a bucket's prefix, a mailbox, or a webhook's path."""
    host: str = ""
    """A server, or a bucket."""
    port: int = 0
    user: str = ""
    secret: str | None = None
    """The name of the password, or of the key that signs a webhook's calls."""

    def __str__(self) -> str:
        """The name under which the ledger knows it."""
        if self.scheme == "folder":
            return self.path
        if self.scheme == "mailto":
            return f"mailto:{self.path}"
        user = self.user and f"{quote(self.user, safe='')}@"
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = f":{self.port}" if self.port != _PORTS.get(self.scheme, 0) else ""
        return f"{self.scheme}://{user}{host}{port}{self.path}"

    @property
    def place(self) -> str:
        """The same for every login, secret and spelling that may lead to one place.

        It is no proof: on one server, each account may have its own `/in`.
        """
        if self.scheme == "mailto":
            return str(self).lower()
        if self.scheme not in ("sftp", "ftps"):
            return str(self)
        folder = posixpath.normpath("/" + self.on_server("").lstrip("/"))
        return str(replace(self, user="", host=self.host.rstrip("."), path=folder))

    @property
    def is_folder(self) -> bool:
        return self.scheme == "folder"

    @property
    def is_webhook(self) -> bool:
        return self.scheme in ("https", "http")

    @property
    def holds_files(self) -> bool:
        return not (self.is_webhook or self.scheme == "mailto")

    def on_server(self, name: str) -> str:
        """A file's path. No folder, or one that begins with /~, starts where the login does."""
        return posixpath.join(re.sub(r"^/~(/|$)", "", self.path), name)


def parse_deliver_to(value: object) -> Written | tuple[Written, ...] | None:
    """Check the key, and keep its shape: one destination alone, or a list."""
    if not isinstance(value, list | tuple):
        return None if value is None else _checked(value)
    if len(value) > MOST_DESTINATIONS:
        raise RequestError(f"has {len(value)} entries; at most {MOST_DESTINATIONS} are allowed")
    checked = []
    for place, each in enumerate(value):
        with within(place):
            checked.append(_checked(each))
    return tuple(checked) or None


def addresses_of(deliver_to: Written | Sequence[Written] | None) -> tuple[Address, ...]:
    listed = [deliver_to] if isinstance(deliver_to, str | dict) else deliver_to or ()
    return tuple(map(address_of, listed))


def address_of(written: Written) -> Address:
    text, secret = (
        (written, None) if isinstance(written, str) else (written["url"], written["secret"])
    )
    found = _URL.match(text.lstrip())
    scheme = (found[1] or found[2]).lower() if found else "folder"
    if scheme not in ("folder", *_EXAMPLES):
        advice = "; plain FTP would show the password, so use ftps://" if scheme == "ftp" else ""
        raise RequestError(
            f"cannot deliver by {scheme}; give a folder, sftp://, ftps://, s3://, mailto: or "
            f"https://{advice}"
        )
    if secret and scheme not in _PORTS:
        raise RequestError("is only for sftp://, ftps:// and https://", at="secret")
    if not found:
        if _FORGOTTEN_SCHEME.fullmatch(text.strip()):
            raise RequestError(
                "looks like an address; begin it with sftp://, ftps:// or mailto:, or with ./ if "
                "it is a folder"
            )
        return Address(scheme, text)
    try:
        return _from_url(scheme, text.strip(), secret)
    except RequestError:
        raise
    except ValueError:
        raise RequestError(f"must look like {_EXAMPLES[scheme]}") from None


def check_folder(path: str) -> None:
    """Files in a folder that is named like another place would seem delivered, and reach nobody."""
    if _URL_IN_A_PATH.search(path):
        raise RequestError("the folder has a URL inside its path; give the URL alone")
    if _WINDOWS_PATH.search(path):
        raise RequestError(
            "the folder is one of Windows, which Gridpress cannot reach; give an sftp:// or "
            "ftps:// address of that machine, or a folder on this one"
        )


def _checked(value: object) -> Written:
    if isinstance(value, dict):
        if unknown := sorted(value.keys() - {"url", "secret"}):
            raise RequestError(f"unknown key {unknown[0]}; {_KEEP_IT_OUT}")
        url, secret = value.get("url"), value.get("secret")
        if not isinstance(url, str):
            raise RequestError("is missing, or is not text in quotes", code="no_url", at="url")
        if secret is None:
            return _checked(url)
        if not (isinstance(secret, str) and re.fullmatch(r"[\w-]{1,60}", secret, re.ASCII)):
            raise RequestError(
                "is a name of letters, digits, - and _; {how}",
                code="bad_secret",
                at="secret",
                how=_KEEP_IT_OUT,
            )
        value = {"url": url, "secret": secret}
    elif not isinstance(value, str) or not value:
        raise RequestError("must be a folder or a URL in quotes, or a table of url and secret")
    if (address := address_of(value)).is_webhook and not address.secret:
        raise RequestError(
            "a webhook's calls are signed, so it needs a secret: the NAME of a key that is in the "
            "variable GRIDPRESS_SECRET_NAME"
        )
    return value


def _from_url(scheme: str, url: str, secret: str | None) -> Address:
    """Raises a bare ValueError if the URL is malformed."""
    if scheme == "mailto":
        return _mailbox(unquote(url.partition(":")[2]).strip().removeprefix("//"))
    # A password may hold / ? or #, which would hide it from urlsplit.
    if re.match(r"[^:]+:/*[^/:\[]*(:|%3a).*@", url, re.DOTALL | re.IGNORECASE):
        raise RequestError(
            "holds a password, which is never stored; {how}",
            code="password_in_url",
            how=_KEEP_IT_OUT,
        )
    parts = urlsplit(url)
    if scheme in ("https", "http"):
        return _webhook(parts, secret)
    path = unquote(parts.path).rstrip("/") or parts.path[:1]
    is_sound = re.fullmatch(_HOST, parts.hostname or "") and parts.port != 0
    if not is_sound or parts.query or parts.fragment or not unquote(url).isprintable():
        raise ValueError
    if scheme == "s3":
        if not re.fullmatch(r"[\w.-]+", parts.netloc, re.ASCII):
            raise ValueError
        return Address(scheme, path.rstrip("/"), parts.netloc)
    user, port = unquote(parts.username or ""), parts.port or _PORTS[scheme]
    return Address(scheme, path, parts.hostname or "", port, user, secret)


def _webhook(parts: SplitResult, secret: str | None) -> Address:
    """Its path is kept as it is written, as a server may tell `/hook` from `/hook/`."""
    if "@" in parts.netloc:
        raise RequestError("holds a login, which is never stored; a webhook has a secret instead")
    host, path = parts.hostname or "", urlunsplit(("", "", parts.path or "/", parts.query, ""))
    is_sound = re.fullmatch(_HOST, host, re.ASCII) and re.fullmatch("[!-~]+", path)
    if not is_sound or parts.fragment or parts.port == 0:
        raise ValueError
    if parts.scheme == "http" and not _is_loopback(host):
        raise RequestError("plain http:// is for the loopback address alone; use https://")
    return Address(parts.scheme, path, host, parts.port or _PORTS[parts.scheme], secret=secret)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _mailbox(text: str) -> Address:
    if re.search(r"@.*[,;].*@", text):
        raise RequestError("names several mailboxes; give each an entry of its own")
    if not re.fullmatch(_MAILBOX, text):
        raise ValueError
    name, _, domain = text.partition("@")
    return Address("mailto", f"{name}@{domain.lower()}")


@dataclass(frozen=True, slots=True)
class Bounds:
    """Where the desk and the API may have files sent.

    A destination acts with the service's own rights: it writes to its disk, and uses its passwords,
    its keys and its mail server. So the web gets only what whoever runs the service has opened.
    """

    root: Path | None
    folders: frozenset[str]
    """Those that the paper has already."""
    opened: tuple[Address, ...]
    """Each opens its mailbox or webhook, or its remote folder and those below it."""
    has_own_known_hosts: bool
    """A list that is kept for delivery says which servers the key is meant for."""

    @classmethod
    def of(cls, connection: Connection, settings: Settings, slug: str | None) -> Self:
        stored = [
            (row.slug, address)
            for row in all_publications(connection)
            for address in addresses_of(row.settings["deliver_to"])
        ]
        folders = frozenset(each.path for owner, each in stored if each.is_folder and owner == slug)
        opened = (
            *_listed(settings, "delivery_servers", _EXAMPLES),
            *(each for _, each in stored),
        )
        return cls(settings.delivery_root, folders, opened, bool(settings.ssh_known_hosts))

    def place(self, address: Address) -> Address:
        """The same, with a folder's whole path. Raises if it is out of bounds."""
        if address.is_folder:
            check_folder(address.path)
            return address if address.path in self.folders else self._under_the_root(address.path)
        by_key = address.scheme == "sftp" and not address.secret and self.has_own_known_hosts
        if by_key or any(_opens(each, address) for each in self.opened):
            return address
        entry = f"{address.secret}={address}" if address.secret else str(address)
        raise RequestError(
            "this address is not open to the desk or the API, so that no puzzle or password goes "
            f"astray; ask whoever runs Gridpress to add {entry} to GRIDPRESS_DELIVERY_SERVERS"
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


def backup_place(settings: Settings) -> Address | None:
    """None if backups are turned off."""
    if (given := (settings.backup_to or "none").strip()).lower() == "none":
        return None
    place = _entry("backup_to", given, ("folder", "sftp", "ftps", "s3"))
    if place.is_folder:
        return Address("folder", str(Path(place.path).expanduser().absolute()))
    return place


def alert_addresses(settings: Settings) -> list[Address]:
    found = dict.fromkeys(_listed(settings, "alert_to", ("mailto", "https", "http")))
    if not settings.has_mail and not all(each.is_webhook for each in found):
        raise RequestError(
            "GRIDPRESS_ALERT_TO names a mailbox, so set GRIDPRESS_SMTP_URL and GRIDPRESS_MAIL_FROM"
        )
    return list(found)


def _listed(settings: Settings, name: str, schemes: Collection[str]) -> Iterator[Address]:
    """Those that a setting lists, with commas. Each is `URL`, or `SECRET=URL`."""
    for entry in getattr(settings, name).replace(",", " ").split():
        yield _entry(name, entry, schemes)


def _entry(name: str, entry: str, schemes: Collection[str]) -> Address:
    """One entry of the setting `name`."""
    secret, url = found.groups() if (found := _WITH_A_SECRET.fullmatch(entry)) else ("", entry)
    try:
        address = address_of({"url": url, "secret": secret} if secret else url)
        if address.is_folder:
            check_folder(address.path)
        if address.scheme not in schemes:
            examples = " or ".join(_EXAMPLES.get(each, "/a/folder") for each in schemes)
            raise RequestError(f"each entry is a URL, or SECRET=URL, such as {examples}")
    except RequestError as error:
        words = f"GRIDPRESS_{name.upper()} is wrong: {{cause}}"
        raise RequestError(words, cause=error.problem) from None
    return address


def _opens(opened: Address, wanted: Address) -> bool:
    if opened == wanted or not wanted.holds_files:
        return (opened.place, opened.secret) == (wanted.place, wanted.secret)
    folder, below = (PurePosixPath(each.on_server("")) for each in (opened, wanted))
    # A server on Windows takes a backslash for a slash.
    climbs = ".." in wanted.path.replace("\\", "/").split("/")
    is_whole = opened.path == ("" if opened.scheme == "s3" else "/")
    is_below = not climbs and (is_whole or below.is_relative_to(folder))
    return is_below and replace(opened, path=wanted.path) == wanted
