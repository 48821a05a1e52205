import csv

import pytest

from gridpress.errors import RequestError
from tests.newsroom import EASY_WEEK, MONDAY, OLD_ANSWER, OLD_PUZZLE, march
from tests.pictures import framed_squares, pdf_text, rasterise, read_grid

WEEK = {"mon": "easy", "tue": ["easy", {"level": "easy", "kind": "x"}]}


def rows_of(newsroom):
    with (newsroom.out / "gazette.csv").open(encoding="utf-16", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_for_each_page_with_pictures_that_a_swap_mends(newsroom, cli):
    name = '=Écho, "du" Port'
    newsroom.add(week=WEEK, name=name, language="fr", first_number=7, previous=[OLD_PUZZLE])
    dates = "--from", MONDAY, "--to", march(2)
    newsroom.daily(MONDAY, march(2), out=newsroom.folder / "assigned")
    records = cli("daily", "gazette", *dates, "--format", "CSV", "--out", newsroom.out, "--json")
    rows = rows_of(newsroom)
    assert [(row["number"], row["slot"], row["title"]) for row in rows] == [
        ("7", "1", "Sudoku"),
        ("8", "1", "Sudoku"),
        ("8", "2", "Sudoku X"),
    ]
    assert (rows[0]["name"], rows[0]["day"]) == (f"\u200b{name}", "Lundi 1er mars 2027")
    assert (rows[0]["level"], rows[0]["stars"], rows[2]["@answer"]) == ("Facile", "2", "")
    assert OLD_ANSWER in pdf_text(newsroom.out / rows[0]["@answer"])[0].replace(" ", "")
    for row, record in zip(rows, records.records, strict=True):
        (grid,) = framed_squares(picture := rasterise(newsroom.out / row["@grid"]))
        assert (grid.shape, read_grid(grid)) == (picture.shape, record["puzzle"])
        assert "Écho" in pdf_text(newsroom.out / row["@page"])[0]
        named = {"gazette.csv", *(row[key] for key in row if key[0] == "@" and row[key])}
        assert set(record["files"]) == {str(newsroom.out / each) for each in named}

    newsroom.swap(MONDAY)
    (new,) = newsroom.daily(MONDAY)
    assert read_grid(rasterise(newsroom.out / rows[0]["@grid"])) == new["puzzle"]
    assert new["solution"] in pdf_text(newsroom.out / rows[1]["@answer"])[0].replace(" ", "")


def test_the_list_is_mended_as_its_pictures_are(newsroom):
    newsroom.add(week=EASY_WEEK)
    newsroom.daily(MONDAY, march(3), formats=["csv", "eps"])
    newsroom.skip(march(2))
    newsroom.daily(MONDAY)
    rows = [(row["date"], row["number"], row["@grid"]) for row in rows_of(newsroom)]
    assert rows == [
        ("2027-03-01", "1", "gazette-2027-03-01-grid.eps"),
        ("2027-03-03", "2", "gazette-2027-03-03-grid.eps"),
    ]


def test_a_page_of_fixed_size_is_one_row(newsroom):
    newsroom.add(week=WEEK, width="6in", height="5in", title="Ours")
    newsroom.daily(MONDAY, march(2), formats=["csv", "svg", "eps"])
    monday, tuesday = rows_of(newsroom)
    assert (monday["title"], monday["@grid_2"], tuesday["title_2"]) == ("Ours", "", "Sudoku X")
    assert (tuesday["@page"], tuesday["@grid_2"]) == (
        "gazette-2027-03-02.eps",
        "gazette-2027-03-02-2-grid.eps",
    )
    assert (newsroom.out / tuesday["@grid_2"]).exists()


def test_it_is_not_a_format_to_deliver(newsroom):
    with pytest.raises(RequestError, match="formats: csv lists many issues"):
        newsroom.add(formats=["pdf", "csv"])
