"""From bytes to text, whatever saved them: for puzzles, patterns, and papers' and books' files."""

import io
import math
import re
import unicodedata
from typing import Any, TextIO

import charset_normalizer

from gridpress.errors import RequestError

HEAD = 1 << 16
"""The bytes that show a file's encoding, and the characters that show its format."""

# Terminal colours, DOS's end mark, soft hyphens, zero-width and direction marks.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00\x1a\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
# Four bytes at a time, up to two below 128: no encoding has half a character there.
_WHOLE_CHARACTERS = re.compile(rb"\A(?:....)*..[\0-\x7f]{2}|\A", re.DOTALL)


def text_of(saved: "bytes | io.BufferedReader[Any]") -> TextIO:
    """A file as text, whose lines end in `\\n`. Raises `RequestError` if it is no text."""
    if isinstance(saved, bytes):
        saved = io.BufferedReader(io.BytesIO(saved), len(saved) + HEAD)
    head = saved.peek()
    # A grid is mostly punctuation, which the library would score as a sign of a wrong encoding.
    # With next to nothing to score, it takes the first encoding that fits.
    match = charset_normalizer.from_bytes(
        _WHOLE_CHARACTERS.findall(head)[0] if len(head) == HEAD else head,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
    ).best()
    if match is None or "\0" in str(match)[:2]:
        raise RequestError("a binary file, or text in an unusual encoding; save it as UTF-8")
    encoding = "utf_8_sig" if match.encoding == "utf_8" else match.encoding
    return io.TextIOWrapper(saved, encoding, "replace")


def tidy(text: str) -> str:
    """Drop invisible characters, and make full-width digits, odd spaces and `…` plain."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))
