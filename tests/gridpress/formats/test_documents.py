"""JSON, ipuz, OpenSudoku XML and workbooks."""

import datetime
import io
import json
import zipfile

import openpyxl
import pytest

from gridpress.formats import spreadsheets
from tests.gridpress.formats.examples import (
    A_PLAYED,
    A_SOLVED,
    B_PLAYED,
    B_SOLVED,
    A,
    B,
    C,
    Reading,
    block,
    empty_column,
    empty_row,
    matrix,
    puzzles_in,
    refusal_of,
    rows,
)

SPELLINGS = {
    "text": str,
    "matrix": matrix,
    "nulls": lambda cells: matrix(cells, None),
    "empty strings": lambda cells: matrix(cells, ""),
    "flat": lambda cells: sum(matrix(cells), []),  # noqa: RUF017
    "rows": rows,
    "lines": block,
}
DOCUMENTS = {
    "list": lambda a, b: [a, b],
    "records": lambda a, b: [{"id": 1, "board": a}, {"id": 2, "board": b}],
    "nested": lambda a, b: {"count": 2, "data": {"grids": [{"value": a}, {"value": b}]}},
    "by date": lambda a, b: {"2026-01-13": a, "2026-01-14": b},
    "by level": lambda a, b: {"easy": [a], "hard": [b]},
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_json_in_any_layout(spell):
    for document in DOCUMENTS.values():
        for indent in (None, 1):
            assert puzzles_in(json.dumps(document(spell(A), spell(B)), indent=indent)) == [A, B]
    pairs = [(A, A_SOLVED), (B, B_SOLVED)]
    lines = (json.dumps({"solution": spell(s), "puzzle": spell(p)}) for p, s in pairs)
    reading = Reading("\n".join(lines))
    assert (reading.puzzles, reading.answers) == ([A, B], [A_SOLVED, B_SOLVED])
    assert puzzles_in(json.dumps(spell(A)).replace("\\n", " ")) == [A]


@pytest.mark.parametrize("wrapping", ["```json\n{}\n```\n", "// exported on Monday\n{}"])
def test_json_as_it_is_pasted(wrapping):
    document = json.dumps([{"puzzle": A}, {"kind": "killer", "puzzle": B}], indent=1)
    assert "needs its cages" in refusal_of(wrapping.format(document), kept=[A])


def test_a_long_json_array_on_one_line():
    assert puzzles_in(json.dumps([A, B] * 7000)) == [A, B] * 7000


def test_json_numbers_keep_their_digits():
    assert puzzles_in(f'{{"puzzle": {A.replace(".", "0")}}}') == [A]
    assert "rounded" in refusal_of('{"puzzle": 1.40030096e+80}')


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"puzzle": B[1:]}, "80 cells, 81 expected"),
        ({"puzzle": matrix(B)[1:]}, "8 rows, 9 expected"),
        ({"puzzle": [[10] * 9, *matrix(B)[1:]]}, "not a cell"),
        ({"puzzle": None}, "no puzzle"),
        ({"solution": B_SOLVED}, "no puzzle"),
        ({"state": A_PLAYED}, "`column`"),
        ({"early": A, "late": B}, "`column`"),
        ({"kind": "killer", "puzzle": B}, "needs its cages"),
        ({"kind": "25x25", "puzzle": B}, "unknown kind '25x25'"),
        ({"kind": "jigsaw", "puzzle": B}, "needs its regions"),
        ({"kind": "6x6", "puzzle": B}, "81 cells, but 6x6 has 36"),
        ({"puzzle": B, "regions": B_SOLVED}, "not connected"),
    ],
)
def test_a_bad_json_record_is_refused_with_its_line(record, cause):
    lines = [json.dumps(each) for each in ({"puzzle": A}, record, {"puzzle": C})]
    refusal = refusal_of("\n".join(lines), kept=[A, C])
    assert refusal.startswith("f, line 2: ")
    assert cause in refusal
    in_array = refusal_of('{"all": [' + ",\n".join(lines) + "]}", kept=[A, C])
    assert in_array == refusal.replace("line 2", "line 2, all[1]")


def test_a_broken_json_line_spoils_no_other():
    good = json.dumps({"puzzle": A})
    assert refusal_of(f"{good[:-9]}\n{good}\n", kept=[A]).startswith("f, line 1: broken JSON")
    assert refusal_of(f"[\n{good},\n{good[:-9]}").startswith("f, line 3: broken JSON")


def test_a_comma_too_many_is_named():
    assert "comma" in refusal_of(f'{{\n"puzzle": "{A}",\n}}')


def test_json_saved_games_are_not_puzzles():
    assert puzzles_in(json.dumps({"current": A_PLAYED, "initial": A})) == [A]
    assert puzzles_in(json.dumps({"puzzle": A, "state": {"grid": A_PLAYED}})) == [A]
    assert puzzles_in(json.dumps({"puzzle": A, "history": [A_PLAYED]})) == [A]


def test_a_repeated_json_key_drops_nothing():
    assert puzzles_in(f'{{"puzzle": "{A}", "puzzle": "{B}"}}', every_grid=True) == [A, B]


def ipuz(**changes):
    fields = {"version": "http://ipuz.org/v2", "kind": ["http://ipuz.org/sudoku#1"]}
    return json.dumps(fields | {"puzzle": matrix(A)} | changes)


@pytest.mark.parametrize(
    "text",
    [
        f"ipuz({ipuz()})",
        ipuz(puzzle=[list(map(float, row)) for row in matrix(A)]),
        ipuz(saved=matrix(A_PLAYED)),
        ipuz(empty="#", puzzle=matrix(A, "#")),
        ipuz(puzzle=[[{"given": cell, "style": {}} for cell in row] for row in matrix(A)]),
        ipuz(charset="ABCDEFGHI", puzzle=[["0ABCDEFGHI"[n] for n in row] for row in matrix(A)]),
    ],
)
def test_ipuz(text):
    assert puzzles_in(text) == [A]


@pytest.mark.parametrize(
    "changes",
    [
        {"kind": ["http://ipuz.org/sudoku/latinsquare#1"]},
        {"kind": ["http://ipuz.org/crossword#1"]},
        {"zones": [{"rect": [1, 1, 3, 3]}]},
        {"kind": ["http://ipuz.org/sudoku/killersudoku#1"]},
        {"boxes": False},
        {"charset": "12345"},
        {"puzzle": [[{"given": 0, "style": {"greaterthan": "R"}}] * 9] * 9},
        {"puzzle": [[{"style": "less"}] * 9] * 9, "styles": {"less": {"lessthan": "B"}}},
    ],
)
def test_ipuz_with_other_rules_is_refused(changes):
    assert "has only classic" in refusal_of(ipuz(**changes))


def opensudoku(*data):
    games = "".join(f'<game data="{each}"/>\n' for each in data)
    return f'<?xml version="1.0"?>\n<opensudoku><folder>\n{games}</folder></opensudoku>'


@pytest.mark.parametrize("notes", ["-", "0|0"])
def test_a_saved_opensudoku_game_gives_its_clues(notes):
    pairs = zip(A, A_PLAYED.replace(".", "0"), strict=True)
    cells = "".join(f"{digit}|{notes}|{int(clue == '.')}|" for clue, digit in pairs)
    assert puzzles_in(opensudoku(f"version: 1&#10;{cells}")) == [A]
    assert "which cells are clues" in refusal_of(opensudoku(f"version: 1\n{cells[4:]}"))


def test_bad_xml_keeps_the_games_before_it():
    assert refusal_of("\n" + opensudoku(A, B[1:]), kept=[A]) == "f, line 5: 80 cells, 81 expected"
    assert "broken XML" in refusal_of(opensudoku(A, B)[:-40], kept=[A])


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def changed(data, member, change):
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return out.getvalue()


def test_every_sheet_of_a_workbook_is_read():
    day = datetime.date(2026, 1, 13)
    table = [["Archive"], [], ["Date", "Solution", "Puzzle"], [day, A_SOLVED, A, 'a "b\nc'], [day]]
    set_off = [["Monday"], [], *([None, *row] for row in matrix(C, None))]
    reading = Reading(workbook(List=table, Grid=matrix(B, None), Notes=[], Other=set_off))
    assert (reading.puzzles, reading.answers) == ([A, B, C], [A_SOLVED, None, None])
    assert reading.refusals == ["f, sheet List, row 5: this row has no puzzle"]


@pytest.mark.parametrize("puzzle", [empty_row(0), empty_row(8), empty_column(0), empty_column(8)])
def test_a_grid_with_an_empty_edge_in_a_workbook(puzzle):
    assert puzzles_in(workbook(Grid=matrix(puzzle, None))) == [puzzle]


def test_a_puzzle_stored_as_a_number_is_refused():
    refusal = refusal_of(workbook(S=[["puzzle"], [float(A.replace(".", "0"))], [B]]), kept=[B])
    assert refusal.startswith("f, sheet S, row 2: a spreadsheet rounded")


def test_a_sheet_that_understates_its_size_loses_no_row():
    data = workbook(S=[[A], [B], [C]])
    understated = changed(data, "xl/worksheets/sheet1.xml", lambda x: x.replace(b"A1:A3", b"A1:A1"))
    assert puzzles_in(understated) == [A, B, C]


def test_workbooks_that_are_refused_whole(monkeypatch):
    data, sheet = workbook(S=[[A]]), "xl/worksheets/sheet1.xml"
    entity = b'<!DOCTYPE x [<!ENTITY a "b">]>'
    assert "entities" in refusal_of(changed(data, sheet, lambda xml: entity + xml))
    assert "damaged workbook" in refusal_of(changed(data, sheet, lambda xml: xml[:-200]))
    assert "damaged workbook" in refusal_of(data[:-100])
    monkeypatch.setattr(spreadsheets, "UNPACKED_SIZE", 100_000)
    assert "unpacked" in refusal_of(changed(data, sheet, lambda xml: xml + b" " * 100_000))


@pytest.mark.parametrize("cell", [b"<c/>", b'<x:c xmlns:x="x"/>'])
def test_a_workbook_has_a_limit_of_cells(monkeypatch, cell):
    def with_rows(count, width):
        end, rows = b"</sheetData>", (b"<row>" + cell * width + b"</row>") * count
        return changed(
            workbook(S=[[A]]), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(end, rows + end)
        )

    assert "a row of more than 16,384 cells" in refusal_of(with_rows(1, spreadsheets.ROW_CELLS + 1))
    monkeypatch.setattr(spreadsheets, "WORKBOOK_CELLS", 1_000_000 // len(cell) * 2)
    assert "a workbook of more than" in refusal_of(with_rows(40, spreadsheets.ROW_CELLS))


def test_a_sheet_of_saved_games_is_not_read_as_puzzles():
    reading = Reading(workbook(Puzzles=[[A], [B], [C]], Progress=[[A_PLAYED], [B_PLAYED]]))
    assert reading.puzzles == [A, B, C]
    assert ["`every_grid`" in refusal for refusal in reading.refusals] == [True, True]
