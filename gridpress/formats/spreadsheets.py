"""Writes any rows as CSV or as an Excel workbook, so that no text becomes a formula."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from gridpress.formats import limits

Value = str | int | float | bool | None

_LIKE_A_FORMULA = re.compile(r"\s*[=+@-]")
# Some spreadsheets split at semicolons and tabs as well as at commas.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
                if number and number % (limits.SHEET_ROWS - 1) == 0:
                    sheet = new_sheet()
                sheet.append([*map(cell, row)])
        finally:
            book.save(file)  # Nothing else removes openpyxl's own temporary files.
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


WRITERS = {"csv": as_csv, "xlsx": as_xlsx}
