"""Spreadsheets: writes any rows as CSV or xlsx with no text as a formula, and reads a workbook."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

from gridpress.formats.decoding import tidy
from gridpress.formats.entries import FormatError, Place
from gridpress.formats.findings import SIDE

UNPACKED_SIZE = 256_000_000
"""Bytes in a workbook, packed or unpacked."""
SHEET_ROWS = 1_048_576
"""Rows in a sheet, as in Excel."""
ROW_CELLS = 16_384
"""Cells in a row of a sheet, as in Excel."""
WORKBOOK_CELLS = 12_000_000
"""Cells in a workbook, empty ones too. No more filled ones fit in `UNPACKED_SIZE`."""

Value = str | int | float | bool | None

_LIKE_A_FORMULA = re.compile(r"\s*[=+@-]")
# Some spreadsheets split at semicolons and tabs as well as at commas.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ROW = re.compile(rb"<(?:\w+:)?row[\s/>]")
_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_LONGEST_TAG_NAME = 100
_TOO_LARGE = f"a workbook of more than {UNPACKED_SIZE:,} bytes unpacked; save it as CSV"
_NOT_IN_A_FIELD = re.compile(r'[\s"]+')
# A sheet has no right or bottom edge, so the last rows or columns of a grid may be left out.
_BEYOND_THE_EDGE = 3


def as_csv(columns: Sequence[str], rows: Iterable[Iterable[Value]]) -> Iterator[bytes]:
    """The lines of an RFC 4180 file. Text that begins like a formula gets a `'` before it."""
    for row in chain([columns], rows):
        yield (",".join(map(_csv_field, row)) + "\r\n").encode(errors="replace")


def _csv_field(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = f"'{value}" if _LIKE_A_FORMULA.match(value) else value
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def as_xlsx(columns: Sequence[str], rows: Iterable[Iterable[Value]]) -> Iterator[bytes]:
    """The pieces of a workbook in which text is in text cells. A full sheet goes on in another."""
    # Imported here because it is slow to load.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def cell(value: Value) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _NOT_IN_XML.sub("\N{REPLACEMENT CHARACTER}", value))
        text.data_type, text.number_format = "s", "@"
        return text

    def new_sheet() -> Any:
        made = book.create_sheet()
        made.freeze_panes = "A2"
        made.append(columns)
        return made

    sheet = new_sheet()
    with tempfile.TemporaryFile() as file:
        try:
            for number, row in enumerate(rows):
                if number and number % (SHEET_ROWS - 1) == 0:
                    sheet = new_sheet()
                sheet.append([*map(cell, row)])
        finally:
            book.save(file)  # Nothing else removes openpyxl's own temporary files.
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


WRITERS = {"csv": as_csv, "xlsx": as_xlsx}


def sheets_of(stream: IO[bytes], file: str) -> Iterator[tuple[str, Iterator[tuple[Place, str]]]]:
    """Each sheet's title, and its lines as if it had been saved as tab-separated text."""
    # Imported here because it takes longer to load than most files take to read.
    import openpyxl

    with tempfile.TemporaryFile() as copy:
        while chunk := stream.read(1 << 20):
            copy.write(chunk)
            if copy.tell() > UNPACKED_SIZE:
                raise FormatError(Place(file), _TOO_LARGE)
        with _refusing_damage(Place(file)):
            _check_archive(copy, Place(file))
            workbook = openpyxl.load_workbook(
                copy, read_only=True, data_only=True, keep_links=False
            )
        with closing(workbook):
            for sheet in workbook.worksheets:
                yield sheet.title, _lines(sheet, file)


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
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_SIZE:
            raise FormatError(place, _TOO_LARGE)
        if not any(name.startswith("xl/") for name in archive.namelist()):
            cause = "not an Excel workbook; unpack a zip, or save a spreadsheet as .xlsx or CSV"
            raise FormatError(place, cause)
        _check_cells(archive, place)


def _check_cells(archive: zipfile.ZipFile, place: Place) -> None:
    """Counts them in the raw XML, since openpyxl builds each row whole in memory."""
    in_all = in_row = 0
    for piece in _pieces(archive):
        for begins_a_row, part in enumerate(_ROW.split(piece)):
            cells = len(_CELL.findall(part))
            in_all, in_row = in_all + cells, cells + (0 if begins_a_row else in_row)
            if in_row > ROW_CELLS:
                raise FormatError(place, f"a row of more than {ROW_CELLS:,} cells")
        if in_all > WORKBOOK_CELLS:
            cause = f"a workbook of more than {WORKBOOK_CELLS:,} cells; save it as CSV"
            raise FormatError(place, cause)


def _pieces(archive: zipfile.ZipFile) -> Iterator[bytes]:
    """The XML of the sheets, cut only at the end of a tag."""
    for name in archive.namelist():
        if "sheet" in name.lower():
            with archive.open(name) as member:
                rest = b""
                while piece := member.read(1 << 20):
                    whole, _, rest = (rest[:_LONGEST_TAG_NAME] + piece).rpartition(b">")
                    yield whole + b">"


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
            if some and number > SHEET_ROWS:
                raise FormatError(place, f"a sheet of more than {SHEET_ROWS:,} rows")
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
