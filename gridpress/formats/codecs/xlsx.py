"""Counts a workbook's cells in its raw XML, since openpyxl builds each row whole in memory."""

import re
import zipfile
from collections.abc import Iterator

from gridpress.formats import limits
from gridpress.formats.entries import FormatError, Place

_ROW = re.compile(rb"<(?:\w+:)?row[\s/>]")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_LONGEST_TAG_NAME = 100


def check_cells(archive: zipfile.ZipFile, place: Place) -> None:
    in_all = in_row = 0
    for piece in _pieces(archive):
        for begins_a_row, part in enumerate(_ROW.split(piece)):
            # Most parts have no prefix to their tags, and `count` is much the quicker.
            cells = len(_CELL.findall(part)) if b":c" in part else _count_cells(part)
            in_all, in_row = in_all + cells, cells + (0 if begins_a_row else in_row)
            if in_row > limits.ROW_CELLS:
                raise FormatError(place, f"a row of more than {limits.ROW_CELLS:,} cells")
        if in_all > limits.WORKBOOK_CELLS:
            cause = f"a workbook of more than {limits.WORKBOOK_CELLS:,} cells; save it as CSV"
            raise FormatError(place, cause)


def _count_cells(xml: bytes) -> int:
    return sum(map(xml.count, (b"<c ", b"<c/", b"<c>")))


def _pieces(archive: zipfile.ZipFile) -> Iterator[bytes]:
    """The XML of the sheets, cut only at the end of a tag."""
    for name in archive.namelist():
        if "sheet" in name.lower():
            with archive.open(name) as member:
                rest = b""
                while piece := member.read(1 << 20):
                    whole, _, rest = (rest[:_LONGEST_TAG_NAME] + piece).rpartition(b">")
                    yield whole + b">"
