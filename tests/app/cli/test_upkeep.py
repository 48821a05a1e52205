"""`verify`, `backup` and `restore`."""

import json
import os
import zipfile
from pathlib import Path

import pytest
from sqlalchemy import text

import gridpress
from app.processes import embedded as postgres
from app.processes.servers import attach
from gridpress.generating.request import Request
from models.database import open_engine
from models.pipeline.batches import submit
from models.pipeline.targets import set_target
from models.schema import all_tables
from models.stock.puzzles import get_puzzles, store_puzzles
from models.stock.selection import Selection
from models.stock.uses import Purpose, claim, mark_used
from tests.tools import system_tool


def change(connection, statement):
    connection.execute(text(statement))
    connection.commit()


def test_verify_names_each_damaged_puzzle(cli, connection, store):
    store(gridpress.generate(level="hard", count=6, seed=1))
    change(connection, "UPDATE puzzles SET puzzle = repeat('.', 81) WHERE id = 1")
    change(connection, "UPDATE puzzles SET solution = reverse(solution) WHERE id = 2")
    change(connection, "UPDATE puzzles SET rating = 9.9 WHERE id = 3")
    change(connection, "UPDATE puzzles SET fingerprint = '0123456789abcdef' WHERE id = 4")
    change(connection, "UPDATE puzzles SET used = true WHERE id = 5")
    *problems, tally = cli("verify", "--json", status=1).records
    assert [each["id"] for each in problems] == [1, 2, 3, 4, None]
    for each, word in zip(
        problems, ["solution", "solution", "9.9", "fingerprint", "count"], strict=True
    ):
        assert word in each["problem"]
    assert tally == {"checked": 6, "problem_count": 5, "regraded": 0, "outdated": 0, "judged": 0}


def test_verify_names_a_complete_grid(cli, store):
    store([gridpress.grade(next(gridpress.generate(seed=1)).solution)])
    problem, _ = cli("verify", "--json", status=1).records
    assert (problem["id"], "no empty cell" in problem["problem"]) == (1, True)


def test_regrading_moves_only_unused_puzzles(cli, connection, store):
    right = store(gridpress.generate(level="hard", count=2, seed=1))
    mark_used(connection, [2], Purpose.EDITION, "gazette")
    change(connection, "UPDATE puzzles SET grader_version = 0, level = 'easy', rating = 1.5")
    assert "An older grader rated 2 puzzles" in cli("verify").stderr
    (tally,) = cli("verify", "--regrade", "--json").records
    assert (tally["regraded"], tally["outdated"]) == (1, 1)
    unused, used = get_puzzles(connection, [1, 2])
    assert unused == right[0] and used.level == "easy"
    shelves = [(s["level"], s["unused"], s["used"]) for s in cli("stock", "--json").records]
    assert shelves == [("easy", 0, 1), ("hard", 1, 0)]


def contents(url):
    engine = open_engine(url)
    with engine.connect() as connection:
        tables = [
            table for table in all_tables().sorted_tables if table.info.get("backed_up", True)
        ]
        rows = {
            t.name: connection.execute(t.select().order_by(*t.primary_key)).all() for t in tables
        }
    engine.dispose()
    return rows


@pytest.fixture
def saved(cli, connection, placeholders, tmp_path):
    """A backup of a database with some of everything."""
    sources = ["tab\there", "line\nbreak \\. ü"]
    store_puzzles(connection, placeholders(300, minutes=1 / 3), sources)
    claim(connection, "acme", Selection(), 7)
    submit(connection, Request.parse(), 5)
    set_target(connection, Request.parse(), 9)
    connection.commit()
    cli("backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


@pytest.fixture
def elsewhere(saved, new_database, monkeypatch):
    url = new_database(empty=True)
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url)
    return url


def check_restore(cli, monkeypatch, saved, source, destination):
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", destination)
    assert "Restored 300 puzzles" in cli("restore", saved, "--nothing-lost").stdout
    restored = contents(destination)
    assert restored["log"].pop().action == "restore" and restored == contents(source)
    assert cli("stock", "--json").records[0]["unused"] == 293
    assert cli("generate", "--count", 3, "--no-wait", "--json").records[0]["id"] == 2


@pytest.fixture
def source_url(engine):
    return os.environ["GRIDPRESS_DATABASE_URL"]


def test_a_restore_gives_the_same_rows_and_work_goes_on(
    cli, monkeypatch, source_url, saved, new_database
):
    check_restore(cli, monkeypatch, saved, source_url, new_database(empty=True))


def test_a_backup_of_postgres_18_loads_into_15(cli, monkeypatch, source_url, saved, home):
    programs = Path(system_tool("/usr/lib/postgresql/15/bin/postgres")).parent
    monkeypatch.setattr(postgres, "MAJOR_VERSION", "15")
    monkeypatch.setattr(postgres.Postgres, "_bin", programs)
    monkeypatch.delitem(postgres.Postgres.options, "io_method")
    with attach(home, lambda message: None) as servers:
        check_restore(cli, monkeypatch, saved, source_url, servers.start(servers.postgres))
        assert cli("status", "--json").records[0]["postgres_version"].startswith("15.")
        cli("batch", "wait", 2)
        cli("export", "--format", "txt", "--claim", "after", "--limit", 295)


def test_a_backup_from_an_earlier_release_is_migrated(cli, saved, elsewhere, next_release):
    next_release()
    cli("restore", saved)
    assert {row.source for row in contents(elsewhere)["puzzles"]} == {"migrated"}
    assert cli("stock", "--json").records[0]["unused"] == 293


def test_a_restore_refuses_a_database_that_holds_data(cli, saved):
    assert "already holds data" in cli("restore", saved, status=1).stderr


def rewrite(path, name, edit):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in (members | {name: edit(members[name])}).items():
            archive.writestr(each, data)


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    with zipfile.ZipFile(path) as archive:
        data[archive.getinfo("puzzles.copy").header_offset + 900] ^= 0xFF
    path.write_bytes(data)


def from_the_future(manifest):
    return json.dumps(json.loads(manifest) | {"revision": "9999"})


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "cut short"),
        (lambda path: path.write_text("hello"), "not a Gridpress backup"),
        (flip_a_byte, "damaged"),
        (lambda path: rewrite(path, "uses.copy", lambda rows: b""), "uses has 0 of 7 rows"),
        (lambda path: rewrite(path, "manifest.json", from_the_future), "upgrade Gridpress"),
    ],
)
def test_a_bad_archive_restores_nothing(cli, saved, elsewhere, damage, reason):
    damage(saved)
    assert reason in cli("restore", saved, status=1).stderr
    assert "no Gridpress tables yet" in cli("stock", status=1).stderr


def test_a_missing_archive_is_a_wrong_call(cli, tmp_path):
    assert "lost.zip: no such file" in cli("restore", tmp_path / "lost.zip", status=2).stderr


def test_a_backup_replaces_a_backup_but_no_other_file(cli, saved):
    assert cli("backup", saved, "--json").records[0]["puzzles"] == 300
    saved.write_text("my novel")
    assert "is not a backup" in cli("backup", saved, status=1).stderr
    assert saved.read_text() == "my novel"
