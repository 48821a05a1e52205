"""From bytes to text, whatever saved them: for puzzles, patterns, and papers' and books' files."""

import io
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import IO, TextIO

import charset_normalizer

from gridpress.errors import RequestError
from gridpress.formats.entries import FormatError, Place

LINE_LENGTH = 1_000_000
"""Characters in one line of text."""
NESTING = 32
"""Levels of JSON arrays and objects, or of XML elements."""

# Terminal colours, DOS's end mark, soft hyphens, zero-width and direction marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")


def text_of(head: bytes, whole: IO[bytes] | None = None) -> TextIO:
    """A file as text, in the encoding of its head. With no `whole`, the head is all of it.

    Lines end in `\\n`. Raises `RequestError` if it is no text.
    """
    # A grid is mostly punctuation, which the library would score as a sign of a wrong encoding.
    # With next to nothing to score, it takes the first encoding that fits.
    match = charset_normalizer.from_bytes(
        head,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
    ).best()
    if match is None or "\0" in str(match)[:2]:
        raise RequestError("a binary file, or text in an unusual encoding; save it as UTF-8")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(whole or io.BytesIO(head), encoding, "replace")


def tidy(text: str) -> str:
    """Drop invisible characters, and make full-width digits, odd spaces and `…` plain."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def lines_of(text: TextIO, file: str) -> Iterator[tuple[Place, str]]:
    number = 0
    while line := text.readline(LINE_LENGTH + 1):
        number += 1
        line = line.removesuffix("\n")
        if len(line) > LINE_LENGTH:
            cause = f"a line of more than {LINE_LENGTH:,} characters; reading stops here"
            raise FormatError(Place(file, number), cause)
        yield Place(file, number), tidy(line)
