"""The one reader of puzzle files. It tells the format from the content, never from the name."""

import io
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import IO

from gridpress.formats.codecs.opensudoku import is_xml, read_opensudoku
from gridpress.formats.decoding import Replayed, encoding_of, lines_of
from gridpress.formats.entries import Choices, Entry, FormatError, Place, Refusal, Remark, Skipped
from gridpress.formats.findings import Finding
from gridpress.formats.guessing import workbooks
from gridpress.formats.guessing.json_values import is_json_document, read_json_document
from gridpress.formats.guessing.pairing import entries_in
from gridpress.formats.guessing.text import read_text

_HEAD = 1 << 16
_PLACES_IN_A_REMARK = 5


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
    whole = io.BufferedReader(Replayed(head, stream))
    if head.startswith(workbooks.SIGNATURE):
        return workbooks.read_workbook(whole, file, choices)
    encoding = encoding_of(head, Place(file))
    beginning = io.TextIOWrapper(io.BytesIO(head), encoding, errors="replace").read()
    if not beginning.strip() and len(head) < _HEAD:
        raise FormatError(Place(file), "the file is empty")
    text = io.TextIOWrapper(whole, encoding, errors="replace")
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
