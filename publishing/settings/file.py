"""Reading a publication's TOML file, and all that it points to."""

import re
import tomllib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gridpress.errors import PuzzleError, RequestError, within
from gridpress.formats.decoding import text_of
from models.failures import without_passwords
from models.publishing.publications import FILE_KEYS
from publishing.settings.addresses import Address, address_of, check_folder
from publishing.settings.keys import FileType, located, place_of
from publishing.settings.publication import Publication

MOST_BYTES = 1_000_000
MOST_KEY_PARTS = 32

_TEXT_OR_COMMENT = (
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\Z)|'
    r"'''.*?(?:'{3,5}|\Z)|"
    r'"(?:\\.|[^"\\\n])*+"?|'
    r"'[^'\n]*+'?|#[^\n]*"
)
_TEXT = re.compile(_TEXT_OR_COMMENT, re.DOTALL)
# Pasting from a web page or a word processor brings these. Inside quotes they may be meant.
_ODD_SPACE = re.compile(rf"({_TEXT_OR_COMMENT})|[\xa0\u2000-\u200b\u202f\u3000]", re.DOTALL)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{MOST_KEY_PARTS}}}")


class PublicationFile(NamedTuple):
    publication: Publication
    files: Mapping[str, bytes] = {}
    """Its fonts and its logo, by key."""


def read_publication(path: Path) -> PublicationFile:
    """Raises RequestError, naming the file, the key and what is allowed."""
    with located(str(path)):
        publication = Publication.read(read_toml(path, "publication"))
        folder = path.absolute().parent
        return resolve(publication, partial(_place, folder), partial(_read, folder))


def read_toml(path: Path, what: str) -> dict[str, object]:
    """The keys of the file of a publication or a book."""
    try:
        with path.open("rb") as file:
            return parse_toml(file.read(MOST_BYTES + 1), what)
    except OSError as error:
        raise RequestError(f"cannot be read: {error.strerror}") from None


def parse_toml(data: bytes, what: str) -> dict[str, object]:
    if len(data) > MOST_BYTES:
        raise RequestError(f"has more than {MOST_BYTES:,} bytes, so it is no {what} file")
    text = _ODD_SPACE.sub(lambda found: found[1] or " ", text_of(data).read())
    _check_keys(text)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        culprit = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().split("\n")[-1]
        shown = without_passwords(culprit.strip())[:100]
        raise RequestError(
            f"{shown!r} is not valid TOML: {error}; text goes in straight quotes, "
            "and a date is written as in 2027-03-01"
        ) from None
    except (ValueError, RecursionError):
        raise RequestError("holds a number that is too long, or lists nested too deeply") from None


def _check_keys(text: str) -> None:
    """`tomllib` needs memory by the square of the parts in a dotted key."""
    bare = _TEXT.sub(lambda found: "x" + "\n" * found[0].count("\n"), text)
    if found := _LONG_KEY.search(bare):
        line = bare.count("\n", 0, found.start()) + 1
        raise RequestError(f"line {line} has a key of more than {MOST_KEY_PARTS} parts")


def resolve(
    publication: Publication,
    place: Callable[[Address], Address],
    read: Callable[[str, str, FileType], bytes],
) -> PublicationFile:
    """Follow what the keys point to. The former supplier's puzzles must be proper ones.

    `place` says where a destination is. `read` gives the file of a key and a name, checked.
    """
    given, placed, seen, previous, files = publication.deliver_to, [], set(), [], {}
    for n, each in enumerate(given if isinstance(given, tuple) else filter(None, [given])):
        with within("deliver_to", n, place=place_of(("deliver_to", n))):
            address = place(written := address_of(each))
            if str(address) in seen:
                raise RequestError(f"lists {address} twice")
        seen.add(str(address))
        placed.append(address.path if written.is_folder else each)
    try:
        for n, puzzle in enumerate(publication.previous):
            with within("previous", n, place=f"previous (entry {n + 1})"):
                puzzle.graded()
                previous.append(puzzle.spelled_out())
    except PuzzleError as error:
        raise RequestError.of(*error.problems) from None
    for key in FILE_KEYS:
        if (name := getattr(publication, key)) is not None and (
            kind := publication.about(key).file
        ):
            with within(key):
                files[key] = read(key, name, kind)
    deliver_to = tuple(placed) if isinstance(given, tuple) else next(iter(placed), None)
    resolved = publication.model_copy(update={"deliver_to": deliver_to, "previous": (*previous,)})
    return PublicationFile(resolved, files)


def _place(folder: Path, address: Address) -> Address:
    """Paths are relative to the file."""
    if not address.is_folder:
        return address
    check_folder(address.path)
    return Address("folder", str(_path(address.path, folder)))


def _path(given: str, folder: Path) -> Path:
    try:
        return (folder / Path(given).expanduser()).resolve()
    except (RuntimeError, ValueError) as error:
        raise RequestError(f"{given!r} is not a usable path: {error}") from None


def _read(folder: Path, key: str, given: str, kind: FileType) -> bytes:
    data = read_named(folder, given, kind.megabytes)
    with within(place=given):
        kept: bytes = kind.check(data)
        return kept


def read_named(folder: Path, given: str, megabytes: int) -> bytes:
    """A file that a key names. Of one that is too long, it reads only enough to tell."""
    path = _path(given, folder)
    try:
        with path.open("rb") as file:
            return file.read(megabytes * 2**20 + 1)
    except OSError as error:
        raise RequestError(f"{path} cannot be read: {error.strerror}") from None
