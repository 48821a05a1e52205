"""From bytes to clean lines of text, whatever saved them."""

import codecs
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TextIO

import charset_normalizer

from gridpress.formats import limits
from gridpress.formats.entries import FormatError, Place

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

NOT_TEXT = "a binary file, or text in an unusual encoding; save it as UTF-8"

# Terminal colours, DOS's end mark, soft hyphens, zero-width and direction marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


class Joined(io.RawIOBase):
    """Pieces as one stream, so that the head of a pipe can be looked at and put back."""

    def __init__(self, pieces: Iterable[bytes]) -> None:
        self._pieces = filter(None, pieces)
        self._rest = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        data = self._rest or next(self._pieces, b"")
        data, self._rest = data[: len(view)], data[len(view) :]
        view[: len(data)] = data
        return len(data)


def encoding_of(sample: bytes) -> str | None:
    # A grid is mostly punctuation, which the library would score as a sign of a wrong encoding.
    # With next to nothing to score, it takes the first encoding that fits.
    match = charset_normalizer.from_bytes(
        sample,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
    ).best()
    return match.encoding if match else None


def text_of(pieces: Iterable[bytes], encoding: str) -> TextIO:
    """The text, without a byte-order mark or NULs, and with `\\n` at the end of each line."""
    texts = codecs.iterdecode(pieces, encoding, "replace")
    plain = Joined(text.replace("\0", "").encode() for text in texts)
    return io.TextIOWrapper(io.BufferedReader(plain), "utf-8-sig")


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
