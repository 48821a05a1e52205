"""`deliver_to`: the addresses that a paper's files go to. No message here repeats a password."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import SplitResult, quote, unquote, urlsplit

from gridpress.errors import RequestError, within

MOST_DESTINATIONS = 20

Written = str | dict[str, str]
"""A folder, a URL, or a table of `url` and `secret`."""

_EXAMPLES = {
    "sftp": "sftp://gazette@drop.example.com/sudoku",
    "ftps": "ftps://gazette@ftp.example.com/in",
    "s3": "s3://bucket/prefix",
    "mailto": "mailto:desk@example.com",
}
_PORTS = {"sftp": 22, "ftps": 21}
_MAILBOX = r"[A-Za-z0-9_+'=.-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*"
_URL = re.compile(r"([a-z][a-z0-9+.-]+):/|(mailto|s3|s?ftps?):", re.IGNORECASE)
_FORGOTTEN_SCHEME = re.compile(r"[^/]+@[\w.-]+(\.[A-Za-z]{2,}(/.*)?|:.*)|(//)?[^/:]+:.*@.+")
# Release 1.0.0 took a URL for a relative path, and stored /srv/papers/sftp:/user:***@host/in.
_URL_AS_FOLDER = re.compile(
    r"/(?:(?:s?ftp(?:e?s)?|ssh|scp|s3|gs|https?|smb|smtps?|rsync|(?:web)?davs?):/|mailto:"
    r"|[a-z][a-z0-9+.-]+:/[^/:]*:.*@)",
    re.IGNORECASE,
)
_KEEP_IT_OUT = (
    'write { url = "sftp://USER@HOST/FOLDER", secret = "NAME" }, '
    "and put the password in the variable GRIDPRESS_SECRET_NAME"
)


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str
    """`folder`, or that of the URL."""
    path: str
    """A folder here or on the server, a bucket's prefix, or a mailbox."""
    host: str = ""
    """A server, or a bucket."""
    port: int = 0
    user: str = ""
    secret: str | None = None
    """The name of the password."""

    def __str__(self) -> str:
        """One spelling for one place, under which the ledger knows it."""
        if self.scheme == "folder":
            return self.path
        if self.scheme == "mailto":
            return f"mailto:{self.path}"
        user = self.user and f"{quote(self.user, safe='')}@"
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = f":{self.port}" if self.port != _PORTS.get(self.scheme, 0) else ""
        return f"{self.scheme}://{user}{host}{port}{self.path}"

    @property
    def is_folder(self) -> bool:
        return self.scheme == "folder"

    @property
    def is_url_taken_for_a_folder(self) -> bool:
        return self.is_folder and bool(_URL_AS_FOLDER.search(self.path))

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


def addresses_of(deliver_to: Written | tuple[Written, ...] | None) -> tuple[Address, ...]:
    listed = deliver_to if isinstance(deliver_to, tuple) else filter(None, [deliver_to])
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
            f"cannot deliver by {scheme}; give a folder, sftp://, ftps://, s3:// or mailto:{advice}"
        )
    if secret and scheme not in _PORTS:
        raise RequestError("is only for sftp:// and ftps://", at="secret")
    if not found:
        if _FORGOTTEN_SCHEME.fullmatch(text):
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
    address_of(value)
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
    path = unquote(parts.path).rstrip("/") or parts.path[:1]
    if not _is_plain(parts) or not unquote(url).isprintable():
        raise ValueError
    if scheme == "s3":
        if not re.fullmatch(r"[\w.-]+", parts.netloc, re.ASCII):
            raise ValueError
        return Address(scheme, path.rstrip("/"), parts.netloc)
    user, port = unquote(parts.username or ""), parts.port or _PORTS[scheme]
    return Address(scheme, path, parts.hostname or "", port, user, secret)


def _is_plain(parts: SplitResult) -> bool:
    host_is_sound = re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:]+", parts.hostname or "")
    return bool(host_is_sound) and not (parts.query or parts.fragment) and parts.port != 0


def _mailbox(text: str) -> Address:
    if re.search(r"@.*[,;].*@", text):
        raise RequestError("names several mailboxes; give each an entry of its own")
    if not re.fullmatch(_MAILBOX, text):
        raise ValueError
    name, _, domain = text.partition("@")
    return Address("mailto", f"{name}@{domain.lower()}")
