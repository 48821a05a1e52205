"""`export` for apps and classrooms, and `claims`."""

import io
import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from pypdfium2 import PdfDocument

from app.actions.call import Call, Caller
from app.actions.exports import Output, Pack, export_puzzles
from models.stock.puzzles import count_puzzles
from models.stock.selection import Selection
from publishing.pages import worksheets
from tests.gridpress.formats.examples import puzzles_in
from tests.gridpress.formats.test_hints import replayed
from tests.gridpress.formats.test_kinds import example
from tests.gridpress.formats.test_round_trip import generated


@pytest.fixture
def stock(store):
    """Ten each of beginner, easy and hard."""
    return store(generated("classic")[::4])


def rows(path, query):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(query)]


def sheets(path):
    with closing(PdfDocument(path)) as pages:
        texts = [page.get_textpage().get_text_range() for page in pages]
        return [*map(round, pages[0].get_size())], texts


def levels(records):
    found = [record["level"] for record in records]
    return {level: found.count(level) for level in found}


def test_json_is_an_array_of_records(cli, stock, tmp_path):
    cli("export", "--out", path := tmp_path / "pack.json")
    assert json.loads(path.read_text()) == [each.as_dict() for each in stock]
    assert json.loads(cli("export", "--format", "json", "--level", "extreme").stdout) == []


def test_sqlite_has_the_fields_of_the_record(cli, store, tmp_path):
    stock = store(map(example, ("classic", "jigsaw", "killer", "kropki")))
    for _ in range(2):
        cli("export", "--out", path := tmp_path / "pack.sqlite")
    for row, puzzle in zip(rows(path, "SELECT * FROM puzzles"), stock, strict=True):
        row |= {key: json.loads(row[key] or "null") for key in ("techniques", "cages", "marks")}
        assert row == dict.fromkeys(("regions", "cages", "marks", "symbols")) | puzzle.as_dict()


def test_the_hints_of_a_pack_lead_to_each_solution(cli, stock, tmp_path):
    cli("export", "--hints", "--out", database := tmp_path / "pack.db")
    cli("export", "--hints", "--out", array := tmp_path / "pack.json")
    joined = rows(database, "SELECT * FROM puzzles JOIN hints ON puzzle_id = id")
    for records in (joined, json.loads(array.read_text())):
        solved = [replayed(r["puzzle"], r["solution"], r["hints"]) for r in records]
        assert solved == [each.solution for each in stock]
    assert array.stat().st_size < 1500 * len(stock)
    assert puzzles_in(array.read_bytes()) == [each.puzzle for each in stock]


def test_opensudoku(cli, stock):
    text = cli("export", "--format", "opensudoku", "--title", "Tom & <Jo>").stdout
    root = ElementTree.fromstring(text)
    assert root.findtext("name") == "Tom & <Jo>"
    games = [game.get("data") for game in root.iter("game")]
    assert games == [each.puzzle.replace(".", "0") for each in stock]


def test_worksheets(cli, stock, store, tmp_path):
    store([example("samurai"), example("4x4")])
    cli("export", "--out", path := tmp_path / "class.pdf")
    size, texts = sheets(path)
    assert size == [595, 842]
    assert ["Solutions" in text for text in texts] == [False] * 10 + [True] * 4
    assert all(words in texts[0] for words in ("Name", "Beginner", "digits 1 to 9", "1 / 14"))
    assert "Samurai" in texts[9]
    easiest = min(stock[:10], key=lambda each: each.effort)
    for text, cells in ((texts[0], easiest.puzzle), (texts[10], easiest.solution)):
        assert cells.replace(".", "") in "".join(text.split())
    look = ("--paper", "letter", "--per-page", 6, "--language", "de", "--title", "Klasse 4b")
    cli("export", "--limit", 7, "--out", path, *look)
    size, texts = sheets(path)
    assert (len(texts), size) == (3, [612, 792])
    assert all(words in texts[2] for words in ("Klasse 4b", "Lösungen"))


def test_a_mix_from_stock_is_the_same_with_a_claim(cli, stock):
    command = ("export", "--format", "jsonl", "--mix", "hard=2,easy=3")
    preview = cli(*command).records
    assert levels(preview) == {"easy": 3, "hard": 2}
    assert cli(*command, "--claim", "app").records == preview
    assert cli(*command, "--claim", "app").records == preview
    assert cli("export", "--format", "jsonl", "--claim", "app").records == preview
    assert cli(*command).records != preview
    other = cli("export", "--mix", "easy=99", "--claim", "app", status=2)
    assert "mix easy=3,hard=2" in other.stderr
    assert "generating" not in other.stderr


def test_what_a_claimed_mix_lacks_is_generated(cli, stock):
    outcome = cli("export", "--format", "jsonl", "--mix", "easy=12,hard=1", "--claim", "app")
    assert "generating 2 easy" in outcome.stderr
    assert levels(outcome.records) == {"easy": 12, "hard": 1}


def test_a_mix_with_no_claim_asks_for_what_it_lacks(engine, stock, store, placeholders):
    asked, out = [], io.BytesIO()

    def restock(missing):
        asked.append({slot.level: count for slot, count in missing.items()})
        store(placeholders(2))

    pack, lines = Pack.parse(Selection(), mix="easy=12,hard=1"), Output.parse("jsonl", out)
    call = Call(Caller(), engine, None, restock)
    export_puzzles(call, pack, lines, workers=1, on_claim=None, on_progress=int)
    assert asked == [{"easy": 2}]
    assert levels(map(json.loads, out.getvalue().splitlines())) == {"easy": 12, "hard": 1}


def test_claims_are_listed(cli, stock):
    assert "no claims" in cli("claims").stderr
    cli("export", "--claim", "app", "--mix", "easy=2,hard=1")
    cli("export", "--claim", "class", "--minutes", "1-60", "--limit", 4)
    listed = cli("claims", "--json").records
    assert [(each["name"], each["puzzles"]) for each in listed] == [("app", 3), ("class", 4)]
    assert listed[0]["options"] == {"kind": "classic", "mix": {"easy": 2, "hard": 1}}
    assert "minutes 1-60" in cli("claims").stdout


def test_a_wrong_call_claims_and_generates_nothing(
    cli, stock, store, connection, tmp_path, monkeypatch
):
    in_pieces = [{"sum": 9, "cells": [0, 2]}]
    store([replace(example("killer"), cages=in_pieces)])
    monkeypatch.setattr(worksheets, "MOST_PUZZLES", 20)
    pdf = ("--out", tmp_path / "class.pdf")
    for cause, *options in [
        ("leave out --limit", "--mix", "easy=1", "--limit", 1),
        ("at least 1", "--mix", "easy=0"),
        ("write it like", "--mix", "easy"),
        ("4x4", "--mix", "hard=1", "--kind", "4x4"),
        ("cannot carry killer", "--mix", "easy=99", "--kind", "killer"),
        ("--out FOLDER", "--mix", "easy=99", "--format", "sdk"),
        ("json, jsonl or sqlite", "--hints", "--format", "csv"),
        ("--paper goes with pdf", "--paper", "A4", "--title", "T", "--format", "opensudoku"),
        ("--title goes with pdf or opensudoku", "--title", "T"),
        ("A4, Letter", *pdf, "--paper", "A3"),
        ("1, 2, 4 or 6", *pdf, "--per-page", 3),
        ("too long", *pdf, "--title", "Sudoku " * 12),
        ("--title", *pdf, "--title", "数独"),
        ("at most 20", *pdf),
        ("at most 20", *pdf, "--mix", "easy=21"),
        ("cells in no cage", "--format", "solo"),
    ]:
        outcome = cli("export", "--claim", "acme", "--yes", *options, status=2)
        assert cause in outcome.stderr
    assert count_puzzles(connection, Selection()) == len(stock) + 1
    assert cli("claims", "--json").records == []
    assert not any(tmp_path.iterdir())
