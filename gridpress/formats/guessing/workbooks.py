"""Excel workbooks. Each sheet is read as if it had been saved as tab-separated text."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any

from gridpress.formats import limits
from gridpress.formats.codecs.xlsx import check_cells
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import Choices, FormatError, Place
from gridpress.formats.findings import Finding, Prose
from gridpress.formats.guessing.text import read_text
from gridpress.formats.raw import SIDE

SIGNATURE = b"PK\x03\x04"

_TOO_LARGE = f"a workbook of more than {limits.UNPACKED_SIZE:,} bytes unpacked; save it as CSV"
_NOT_IN_A_FIELD = re.compile(r'[\s"]+')
# A sheet has no right or bottom edge, so the last rows or columns of a grid may be left out.
_BEYOND_THE_EDGE = 3


def read_workbook(stream: IO[bytes], file: str, choices: Choices) -> Iterator[Finding]:
    # Imported here because it takes longer to load than most files take to read.
    import openpyxl

    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(1 << 20):
            copy.write(chunk)
            if copy.tell() > limits.UNPACKED_SIZE:
                raise FormatError(Place(file), _TOO_LARGE)
        with _refusing_damage(Place(file)):
            _check_archive(copy, Place(file))
            workbook = openpyxl.load_workbook(
                copy, read_only=True, data_only=True, keep_links=False
            )
        with closing(workbook):
            for sheet in workbook.worksheets:
                yield Prose(Place(file), sheet.title, expected=True)
                yield from read_text(_lines(sheet, file), choices)


@contextmanager
def _refusing_damage(place: Place) -> Iterator[None]:
    """openpyxl meets a damaged file with whatever error its parsing runs into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except FormatError:
        raise
    except Exception as error:
        if "Forbidden" in repr(error.__cause__ or error):
            raise FormatError(place, "XML that declares entities is not read") from error
        raise FormatError(place, "a damaged workbook; save it again as .xlsx or CSV") from error


def _check_archive(copy: IO[bytes], place: Place) -> None:
    with zipfile.ZipFile(copy) as archive:
        # `zipfile` unpacks no more than the size that a member declares.
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_SIZE:
            raise FormatError(place, _TOO_LARGE)
        if not any(name.startswith("xl/") for name in archive.namelist()):
            cause = "not an Excel workbook; unpack a zip, or save a spreadsheet as .xlsx or CSV"
            raise FormatError(place, cause)
        check_cells(archive, place)


def _lines(sheet: Any, file: str) -> Iterator[tuple[Place, str]]:
    # Some programs declare a size smaller than the sheet, and rows beyond it would be lost.
    sheet.reset_dimensions()
    rows, number = sheet.iter_rows(values_only=True), 0
    while True:
        with _refusing_damage(Place(file, number + 1, sheet.title)):
            some = list(islice(rows, 100))
        for values in some or [()] * _BEYOND_THE_EDGE:
            number += 1
            place = Place(file, number, sheet.title)
            if some and number > limits.SHEET_ROWS:
                raise FormatError(place, f"a sheet of more than {limits.SHEET_ROWS:,} rows")
            fields = [*map(_field, values), *[""] * _BEYOND_THE_EDGE]
            yield place, "\t".join(fields + [""] * (SIDE - len(fields)))
        if not some:
            return


def _field(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15G}"
    if isinstance(value, str) and value.startswith("[") and "{" in value:  # Cages or marks.
        return '"' + " ".join(tidy(value).split()).replace('"', '""') + '"'
    return _NOT_IN_A_FIELD.sub(" ", tidy(str(value))).strip()
