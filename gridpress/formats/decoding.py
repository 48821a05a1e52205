"""From bytes to clean lines of text, whatever saved them."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, TextIO

from gridpress.formats import limits
from gridpress.formats.entries import FormatError, Place

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# The little-endian mark of UTF-32 begins with that of UTF-16, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_FOREIGN_FILES = (
    (b"%PDF", "a PDF, not a puzzle file; export the puzzles as text"),
    (b"\x89PNG", "a picture, not a puzzle file"),
    (b"\xff\xd8\xff", "a picture, not a puzzle file"),
    (b"\x1f\x8b", "a compressed file; unpack it first"),
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Office file; save it as .xlsx or CSV"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
# Terminal colours, NUL padding, DOS's end mark, soft hyphens, zero-width and direction marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


class Replayed(io.RawIOBase):
    """A stream with its head put back, as a pipe cannot be wound back."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._head.read(len(view)) or self._rest.read(len(view))
        view[: len(data)] = data
        return len(data)


def encoding_of(head: bytes, place: Place) -> str:
    """The encoding of a text that begins with `head`. A binary file is refused."""
    for signature, cause in _FOREIGN_FILES:
        if head.startswith(signature):
            raise FormatError(place, cause)
    encoding = _likeliest_encoding(head)
    text = head.decode(encoding, "replace")
    if len(_CONTROL.findall(text.rstrip("\0") or text)) > len(text) / 20:
        raise FormatError(place, "a binary file, not a puzzle file")
    return encoding


def _likeliest_encoding(head: bytes) -> str:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" in head:
        for encoding in _WIDE_ENCODINGS:
            text = head.decode(encoding, "replace")
            if sum(" " <= character <= "~" for character in text) > len(text) / 2:
                return encoding
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        # Cells are ASCII in every legacy encoding, so a wrong guess spoils only the prose.
        return "cp1252"
    return "utf-8"


def tidy(text: str) -> str:
    """Drop invisible characters, and make full-width digits, odd spaces and `…` plain."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def lines_of(text: TextIO, file: str) -> Iterator[tuple[Place, str]]:
    number = 0
    while line := text.readline(limits.LINE_LENGTH + 1):
        number += 1
        line = line.removesuffix("\n")
        if len(line) > limits.LINE_LENGTH:
            cause = f"a line of more than {limits.LINE_LENGTH:,} characters; reading stops here"
            raise FormatError(Place(file, number), cause)
        yield Place(file, number), tidy(line)
