"""Reading a publication's TOML file, and all that it points to."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from gridpress.errors import GridpressError, RequestError
from gridpress.formats.decoding import NOT_TEXT, encoding_of, text_of
from publishing.drawing.pdf import read_font
from publishing.settings.previous import Previous
from publishing.settings.publication import Publication
from publishing.settings.validation import validate_publication


@dataclass(frozen=True, slots=True)
class PublicationFile:
    publication: Publication
    font: bytes | None = None
    bold_font: bytes | None = None
    """Fonts are stored with the publication, so that every machine draws the same page."""


def read_publication(path: Path) -> PublicationFile:
    """Raises RequestError, naming the file, the key and what is allowed."""
    try:
        publication = validate_publication(_parse(path))
        return _resolve(publication, path.absolute().parent)
    except GridpressError as error:
        lines = str(error).splitlines()
        raise RequestError("\n".join(f"{path}: {line}" for line in lines)) from None


def _parse(path: Path) -> dict[str, object]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise RequestError(f"cannot be read: {error.strerror}") from None
    if (encoding := encoding_of(data)) is None:
        raise RequestError(NOT_TEXT)
    text = text_of([data], encoding).read()
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        culprit = text.split("\n")[int(found[1]) - 1] if found else text.rstrip().split("\n")[-1]
        raise RequestError(
            f"{culprit.strip()[:100]!r} is not valid TOML: {error}; text goes in straight quotes, "
            "and a date is written as in 2027-03-01"
        ) from None
    except (ValueError, RecursionError):
        raise RequestError("holds a number that is too long, or lists nested too deeply") from None


def _resolve(publication: Publication, folder: Path) -> PublicationFile:
    """Paths are relative to the file. The former supplier's puzzles must be proper ones."""
    deliver_to = publication.deliver_to and str(_path("deliver_to", publication.deliver_to, folder))
    previous = tuple(_checked(each, n) for n, each in enumerate(publication.previous, 1))
    return PublicationFile(
        publication.model_copy(update={"deliver_to": deliver_to, "previous": previous}),
        _read_font("font", publication.font, folder),
        _read_font("bold_font", publication.bold_font, folder),
    )


def _path(key: str, given: str, folder: Path) -> Path:
    try:
        return (folder / Path(given).expanduser()).resolve()
    except (RuntimeError, ValueError) as error:
        raise RequestError(f"{key}: {given!r} is not a usable path: {error}") from None


def _checked(previous: Previous, place: int) -> Previous:
    try:
        previous.graded()
    except GridpressError as error:
        raise RequestError(f"previous (entry {place}): {error}") from None
    return previous.spelled_out()


def _read_font(key: str, given: str | None, folder: Path) -> bytes | None:
    if given is None:
        return None
    path = _path(key, given, folder)
    try:
        return read_font(path)
    except RequestError as error:
        raise RequestError(f"{key}: {error}") from None
