import csv
import errno
import io
import json
import os
from datetime import date, timedelta
from xml.etree import ElementTree

import ipuz
import pytest
import typer
from PIL import Image

import gridpress
from gridpress.puzzle.kinds import KINDS
from models.stock.puzzles import count_puzzles
from models.stock.selection import Selection
from publishing.settings.schedule import WEEKDAYS, Slot
from tests.gridpress.formats.examples import A, B, C, Reading, matrix, puzzles_in
from tests.gridpress.formats.test_kinds import example


@pytest.fixture
def stock(store):
    return store(map(gridpress.grade, (A, B, C)))


def ids(cli, *options):
    return [record["id"] for record in cli("export", "--format", "jsonl", *options).records]


def test_jsonl_has_the_whole_record(cli, stock):
    outcome = cli("export", "--format", "jsonl")
    assert outcome.records == [puzzle.as_dict() for puzzle in stock]
    assert "only --claim" in outcome.stderr


@pytest.mark.parametrize("name", ["jsonl", "csv", "xlsx", "txt", "sdm"])
def test_a_list_reads_back(cli, stock, tmp_path, name):
    cli("export", "--out", path := tmp_path / f"new folder/out.{name.upper()}")
    reading = Reading(path.read_bytes())
    assert (reading.puzzles, reading.refusals, reading.remarks) == ([A, B, C], [], [])
    if name != "xlsx":
        assert path.read_text().splitlines() == cli("export", "--format", name).stdout.splitlines()
    if name in ("jsonl", "csv", "xlsx"):
        assert reading.answers == [puzzle.solution for puzzle in stock]


@pytest.mark.parametrize("name", ["sdk", "ipuz"])
def test_a_file_for_each_reads_back(cli, stock, tmp_path, name):
    cli("export", "--format", name, "--out", tmp_path / "all")
    files = sorted((tmp_path / "all").iterdir())
    assert [file.name for file in files] == [f"sudoku-{each.id:06}.{name}" for each in stock]
    assert [puzzles_in(file.read_bytes()) for file in files] == [[A], [B], [C]]


def test_ipuz_passes_the_validator(cli, stock):
    document = ipuz.read(cli("export", "--format", "ipuz", "--limit", 1).stdout)
    assert (document["puzzle"], document["solution"]) == (matrix(A), matrix(stock[0].solution))


def test_csv_is_plain_for_programs(cli, stock):
    rows = list(csv.DictReader(io.StringIO(cli("export", "--format", "csv").stdout)))
    assert list(rows[0]) == [*list(stock[0].as_dict())[:-1], "regions", "cages", "marks", "effort"]
    assert [(row["puzzle"], row["solution"], float(row["rating"])) for row in rows] == [
        (each.puzzle, each.solution, each.rating) for each in stock
    ]


def test_postgres_copies_the_csv(cli, stock, connection):
    exported = cli("export", "--format", "csv").stdout
    types = {"puzzle": "char(81)", "solution": "char(81)", "minutes": "real"}
    names = exported.splitlines()[0].split(",")
    columns = ", ".join(f"{name} {types.get(name, 'text')}" for name in names)
    with connection.connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE copied ({columns})")
        with cursor.copy("COPY copied FROM STDIN (FORMAT csv, HEADER)") as copy:
            copy.write(exported)
        copied = cursor.execute("SELECT solution, regions FROM copied").fetchall()
        cursor.execute("DROP TABLE copied")
    assert copied == [(each.solution, None) for each in stock]


def test_pictures(cli, stock, tmp_path):
    cli("export", "--format", "svg", "--out", tmp_path / "svg")
    assert len({file.read_bytes() for file in (tmp_path / "svg").iterdir()}) == 3
    assert ElementTree.parse(next((tmp_path / "svg").iterdir())).getroot().tag.endswith("svg")
    cli("export", "--limit", 1, "--out", tmp_path / "one.png")
    with Image.open(tmp_path / "one.png") as picture:
        assert picture.convert("L").getextrema() == (0, 255)


def test_selection(cli, store, placeholders):
    easy, quick, slow = store(
        placeholders(1) + placeholders(1, "hard", minutes=8) + placeholders(1, "hard", minutes=20)
    )
    assert ids(cli, "--level", "Advanced") == [quick.id, slow.id]
    assert ids(cli, "--minutes", "8-12") == [quick.id]
    assert ids(cli, "--kind", "classic", "--limit", 2) == [easy.id, quick.id]
    assert ids(cli, "--level", "extreme") == []


def test_a_batch(cli, stock):
    (batch,) = cli("generate", "--level", "easy", "--count", 2, "--workers", 1, "--json").records
    assert ids(cli, "--batch", batch["id"]) == ids(cli)[len(stock) :] != []


def test_a_claim_reserves_and_repeats(cli, stock):
    first, second, third = (puzzle.id for puzzle in stock)
    assert ids(cli, "--claim", "acme", "--limit", 2) == [first, second]
    assert ids(cli, "--claim", "acme", "--limit", 2) == [first, second]
    assert ids(cli) == [third]
    assert ids(cli, "--all") == [first, second, third]
    assert cli("export", "--claim", "other", "--limit", 2, status=1).stdout == ""
    assert ids(cli, "--claim", "other", "--yes") == [third]


def test_a_claim_outlives_a_failed_write(cli, stock, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (out := tmp_path / "out.txt").write_text("old")
    command = ("export", "--claim", "acme", "--limit", 2, "--out", out)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        assert "same name gives them again" in cli(*command, status=1).stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    cli(*command)
    assert out.read_text().split() == [A, B]
    assert cli("export").stdout.split() == [C]


def test_a_wrong_call_claims_nothing(cli, stock, connection, tmp_path):
    (tmp_path / "file").touch()
    for status, cause, *options in [
        (2, "--all", "--all"),
        (2, "choose from jsonl", "--format", "docx"),
        (2, "--format", "--out", tmp_path / "out.docx"),
        (2, "is a folder", "--format", "csv", "--out", tmp_path),
        (2, "--out FOLDER", "--format", "ipuz"),
        (2, "--out FOLDER", "--out", tmp_path / "one.sdk"),
        (2, "beginner", "--level", "tough"),
        (2, "minutes", "--minutes", "soon"),
        (2, "no batch 99", "--batch", 99),
        (1, "file", "--out", tmp_path / "file/out.csv"),
    ]:
        outcome = cli("export", "--claim", "acme", "--yes", *options, status=status)
        assert cause in outcome.stderr
        assert outcome.stdout == ""
    assert count_puzzles(connection, Selection()) == 3
    assert [file.name for file in tmp_path.iterdir()] == ["file"]


@pytest.fixture
def every_kind(store):
    return store(map(example, KINDS))


@pytest.mark.parametrize("name", ["jsonl", "csv", "xlsx"])
def test_every_kind_imports_again(cli, every_kind, tmp_path, name):
    cli("export", "--format", name, "--symbols", "letters", "--out", tmp_path / "f")
    (tally,) = cli("import", *tmp_path.iterdir(), "--stock", "--json").records
    assert (tally["added"], tally["duplicates"]) == (0, len(KINDS))


def test_a_format_that_would_drop_rules_writes_and_claims_nothing(
    cli, every_kind, connection, tmp_path
):
    for cause, *options in [
        ("txt cannot carry x", "--format", "txt"),
        ("solo cannot carry hyper", "--format", "solo"),
        ("fpuzzles cannot carry samurai", "--format", "fpuzzles"),
        ("txt cannot carry killer", "--format", "txt", "--kind", "killer"),
        ("ipuz cannot carry samurai", "--format", "ipuz", "--out", tmp_path / "all"),
        ("sdk cannot carry 4x4", "--format", "sdk", "--out", tmp_path / "all"),
        ("for the 4x4 puzzles", "--format", "csv", "--symbols", "WORDPLAYS"),
        ("digits only", "--format", "sdm", "--kind", "classic", "--symbols", "letters"),
    ]:
        for claim in ([], ["--claim", "acme"]):
            outcome = cli("export", *options, *claim, status=2)
            assert cause in outcome.stderr
            assert outcome.stdout == ""
    assert count_puzzles(connection, Selection()) == len(KINDS)
    assert not any(tmp_path.iterdir())
    assert cli("export", "--limit", 1).stdout.split() == [every_kind[0].puzzle]
    cli("export", "--format", "jsonl", "--claim", "acme", "--yes")
    assert cli("export", "--claim", "acme", status=2).stdout == ""


def test_a_script_must_say_that_a_claim_may_take_everything(cli, stock, connection, tmp_path):
    for options in ([], ["--level", stock[0].level], ["--format", "sdk", "--out", tmp_path / "x"]):
        refused = cli("export", "--claim", "acme", *options, status=2)
        assert "for good" in refused.stderr and "add --yes" in refused.stderr
        assert refused.stdout == ""
    assert count_puzzles(connection, Selection()) == 3 and not any(tmp_path.iterdir())
    assert cli("claims", "--json").records == []
    everything = [puzzle.id for puzzle in stock]
    assert ids(cli, "--claim", "acme", "--yes") == ids(cli, "--claim", "acme") == everything


def test_another_spelling_of_a_claim_gives_the_same_puzzles(cli, stock):
    first = ids(cli, "--claim", "March pack", "--limit", 1)
    assert ids(cli, "--claim", "march\u00a0pack", "--limit", 1) == first
    assert [each["name"] for each in cli("claims", "--json").records] == ["March pack"]


@pytest.mark.parametrize(("answer", "status", "left"), [(False, 1, 3), (True, 0, 0)])
def test_a_person_is_asked_before_a_claim_of_everything(
    cli, stock, connection, monkeypatch, answer, status, left
):
    asked = []
    monkeypatch.setattr("app.cli.stock._is_person_there", lambda: True)
    monkeypatch.setattr(typer, "confirm", lambda question, **_: asked.append(question) or answer)
    cli("export", "--claim", "acme", status=status)
    assert "for good: 3 puzzles" in asked[0] and count_puzzles(connection, Selection()) == left


def test_solvers_get_no_puzzle_that_a_paper_has_yet_to_print(cli, newsroom):
    start = date.today() + timedelta(3)
    newsroom.set_today(date.today())
    newsroom.add(start=start, week=dict.fromkeys(WEEKDAYS, "easy"))
    (coming,) = newsroom.daily(start)
    newsroom.restock({Slot(level="easy"): 1})
    pack = json.loads(cli("export", "--all", "--limit", 1, "--format", "json").stdout)
    assert [each["id"] for each in pack] == ids(cli) != [coming["id"]]
    assert ids(cli, "--all", "--hints") == ids(cli)
    assert ids(cli, "--all") == [coming["id"], *ids(cli)]
