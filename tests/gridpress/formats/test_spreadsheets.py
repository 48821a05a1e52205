import csv
import io

import openpyxl
import pytest

from gridpress.formats import spreadsheets
from gridpress.formats.spreadsheets import as_csv, as_xlsx
from tests.gridpress.formats.examples import A_SOLVED

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"]


def sheets(columns, rows):
    return openpyxl.load_workbook(io.BytesIO(b"".join(as_xlsx(columns, rows)))).worksheets


def test_csv_is_rfc_4180():
    rows = [[A_SOLVED, None, True], ['a "b",\nc', -1.5, "d;=e"]]
    assert b"".join(as_csv("xyz", rows)).decode() == (
        f'x,y,z\r\n{A_SOLVED},,true\r\n"a ""b"",\nc",-1.5,"d;=e"\r\n'
    )


@pytest.mark.parametrize("text", FORMULAS)
def test_text_in_csv_never_becomes_a_formula(text):
    _, row = csv.reader(line.decode() for line in as_csv(["name"], [[text]]))
    assert row == ["'" + text]


def test_text_in_a_workbook_stays_text():
    texts = [*FORMULAS, A_SOLVED, "#N/A"]
    (sheet,) = sheets(["name", "number"], [[text, 2] for text in [*texts, "a\0b"]])
    cells = [(text.value, text.data_type, number.value) for text, number in sheet.iter_rows(2)]
    assert cells == [(text, "s", 2) for text in [*texts, "a\N{REPLACEMENT CHARACTER}b"]]


@pytest.mark.parametrize(
    ("count", "expected"), [(0, ["n"]), (2, ["n01"]), (5, ["n01", "n23", "n4"])]
)
def test_a_full_sheet_goes_on_in_another(monkeypatch, count, expected):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 3)
    written = sheets(["n"], ([number] for number in range(count)))
    assert ["".join(str(value) for (value,) in sheet.values) for sheet in written] == expected
