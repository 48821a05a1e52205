"""The one reader of puzzle files. It tells the format from the content, never from the name."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import IO

from gridpress.formats.codecs.opensudoku import is_xml, read_opensudoku
from gridpress.formats.decoding import NOT_TEXT, Joined, encoding_of, lines_of, text_of
from gridpress.formats.entries import Choices, Entry, FormatError, Place, Refusal, Remark, Skipped
from gridpress.formats.findings import Finding
from gridpress.formats.guessing import workbooks
from gridpress.formats.guessing.json_values import is_json_document, read_json_document
from gridpress.formats.guessing.pairing import entries_in
from gridpress.formats.guessing.text import read_text

_HEAD = 1 << 16
_PLACES_IN_A_REMARK = 5
_FOREIGN_FILES = {
    b"%PDF": "a PDF, not a puzzle file; export the puzzles as text",
    b"\x89PNG": "a picture, not a puzzle file",
    b"\xff\xd8\xff": "a picture, not a puzzle file",
    b"\x1f\x8b": "a compressed file; unpack it first",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file; save it as .xlsx or CSV",
    b"SQLite format": "a database, not a puzzle file; export the puzzles as text",
}
# Four bytes at a time, up to two below 128: no encoding has half a character there.
_WHOLE_CHARACTERS = re.compile(rb"\A(?:....)*..[\0-\x7f]{2}|\A", re.DOTALL)


def read_puzzles(
    stream: IO[bytes], file: str, choices: Choices | None = None
) -> Iterator[Entry | Refusal | Remark]:
    """The puzzles and refusals of a file in order, then remarks on what was skipped.

    `file` is the name to use in messages. Raises `FormatError`, and nothing else, if the file
    holds no puzzle or cannot be read to its end.
    """
    choices = choices or Choices()
    counts: Counter[str] = Counter()
    places: defaultdict[str, list[Place]] = defaultdict(list)
    found, failure = False, None
    try:
        for item in entries_in(_findings(stream, file, choices), choices):
            if isinstance(item, Skipped):
                counts[item.what] += 1
                if counts[item.what] <= _PLACES_IN_A_REMARK:
                    places[item.what].append(item.place)
            else:
                found = True
                yield item
    except FormatError as error:
        failure = error
    except OSError as error:
        failure = FormatError(Place(file), error.strerror or str(error))
    for what, count in counts.items():
        yield Remark(f"{file}: skipped {what}: {_listed(places[what], count)}")
    if failure:
        raise failure
    if not found:
        raise FormatError(Place(file), "no puzzle found")


def _findings(stream: IO[bytes], file: str, choices: Choices) -> Iterator[Finding]:
    head = stream.read(_HEAD)
    pieces = chain([head], iter(lambda: stream.read(io.DEFAULT_BUFFER_SIZE), b""))
    if head.startswith(workbooks.SIGNATURE):
        return workbooks.read_workbook(io.BufferedReader(Joined(pieces)), file, choices)
    for signature, cause in _FOREIGN_FILES.items():
        if head.startswith(signature):
            raise FormatError(Place(file), cause)
    encoding = encoding_of(_WHOLE_CHARACTERS.findall(head)[0] if len(head) == _HEAD else head)
    if encoding is None or (head and not any(head)):
        raise FormatError(Place(file), NOT_TEXT)
    beginning, text = text_of([head], encoding).read(), text_of(pieces, encoding)
    if not beginning.strip() and len(head) < _HEAD:
        raise FormatError(Place(file), "the file is empty")
    if is_xml(beginning):
        return read_opensudoku(text, file)
    if is_json_document(beginning):
        return read_json_document(text, file, choices)
    return read_text(lines_of(text, file), choices)


def _listed(places: list[Place], count: int) -> str:
    if any(place.sheet or place.path for place in places):
        listed = "; ".join(place.within_file for place in places)
    else:
        numbers = ", ".join(str(place.line) for place in places)
        listed = f"line {numbers}" if count == 1 else f"lines {numbers}"
    return listed if count == len(places) else f"{listed} and {count - len(places):,} more"
