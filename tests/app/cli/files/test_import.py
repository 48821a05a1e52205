import json
import os
import random
import re
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import text

import gridpress
from app.processes import parallel
from models.stock.puzzles import stream_puzzles
from models.stock.selection import Selection
from tests.conftest import GRIDPRESS
from tests.gridpress.formats.examples import A_SOLVED, B_SOLVED, SAMPLES, A, B, C
from tests.newsroom import write_publication
from tests.tools import cannot_run

pytestmark = pytest.mark.usefixtures("engine")


def disguise(puzzle, chance):
    def lines():
        return [
            3 * band + i for band in chance.sample(range(3), 3) for i in chance.sample(range(3), 3)
        ]

    rows, columns, (down, across) = lines(), lines(), chance.sample([9, 1], 2)
    moved = "".join(puzzle[down * row + across * column] for row in rows for column in columns)
    return moved.translate(str.maketrans("123456789", "".join(chance.sample("123456789", 9))))


@pytest.fixture
def run(cli, tmp_path):
    """Import lines of text, and return the outcome with its four counts."""

    def run(lines, *options, status=0):
        (path := tmp_path / "archive.txt").write_text("\n".join(lines))
        outcome = cli("import", path, "--json", *options, status=status)
        (outcome.tally,) = outcome.records
        outcome.counts = [outcome.tally[key] for key in ("read", "added", "duplicates", "refused")]
        return outcome

    return run


def stored(engine, **selection):
    with engine.connect() as connection:
        return [each.puzzle for each in stream_puzzles(connection, Selection(**selection))]


@pytest.mark.parametrize("flags", [[], ["--stock", "--published"]])
def test_the_user_must_choose(cli, flags):
    assert "choose one" in cli("import", A, *flags, status=2).stderr


def test_stock_is_graded_and_added_once(run, cli):
    assert run([A, B, A], "--stock").counts == [3, 2, 1, 0]
    again = run([C, B], "--stock")
    assert again.counts == [2, 1, 1, 0]
    records = cli("export", "--format", "jsonl").records
    assert f"line 2: duplicate of puzzle {records[1]['id']} (" in again.stderr
    assert "archive.txt, line 2)" in again.stderr
    assert [record | {"id": 0} for record in records] == [
        gridpress.grade(puzzle).as_dict() | {"id": 0} for puzzle in (A, B, C)
    ]


def test_puzzles_with_no_clue_are_told_apart_by_their_rules(run, cli, engine):
    made = [
        *gridpress.generate("easy", 2, 1, kind="killer"),
        *gridpress.generate("easy", 1, 1, kind="kropki"),
        *gridpress.generate("easy", 1, 1, kind="samurai"),
    ]
    mirrored = [
        {"sum": cage["sum"], "cells": [cell + 8 - 2 * (cell % 9) for cell in cage["cells"]]}
        for cage in made[0].cages
    ]
    records = [{"cages": each} for each in (made[0].cages, made[1].cages, mirrored)]
    records += [{"puzzle": made[2].puzzle, "marks": made[2].marks}, {"puzzle": made[3].puzzle}]
    assert run(map(json.dumps, records), "--stock").counts == [5, 4, 1, 0]
    exported = cli("export", "--format", "jsonl").records
    assert [each | {"id": 0} for each in exported] == [each.as_dict() | {"id": 0} for each in made]
    cli("verify", "--workers", 1)
    with engine.begin() as connection:
        connection.execute(text("ALTER TABLE puzzles DISABLE TRIGGER USER"))
        spoil = text("UPDATE puzzles SET cages = CAST(:cages AS json) WHERE id = :id")
        connection.execute(spoil, {"cages": json.dumps(mirrored), "id": exported[0]["id"]})
        connection.execute(text("ALTER TABLE puzzles ENABLE TRIGGER USER"))
    outcome = cli("verify", "--workers", 1, status=1)
    assert "solution is stored as" in outcome.stdout + outcome.stderr


def test_puzzles_may_share_a_solution(run):
    assert run([A, A_SOLVED[:9] + A[9:]], "--stock").counts == [2, 2, 0, 0]


def test_bad_puzzles_are_refused_and_the_rest_kept(run, engine):
    lines = [A[:80], "55" + "." * 79, "." * 81, f"{A},{B_SOLVED}", C]
    outcome = run(lines, "--stock", status=1)
    assert outcome.counts == [5, 1, 0, 4]
    assert all(f"archive.txt, line {number}: " in outcome.stderr for number in (1, 2, 3, 4))
    assert stored(engine) == [C]


def test_published_puzzles_and_their_twins_leave_the_stock(run, engine):
    run([A, C], "--stock")
    outcome = run([disguise(A, random.Random(1)), B, B], "--published")
    assert (outcome.counts, outcome.tally["taken_from_stock"]) == ([3, 1, 2, 0], 1)
    assert "taken out of the stock" in outcome.stderr
    assert stored(engine) == [C]
    assert "published according to archive.txt" in run([A, B], "--stock").stderr
    assert stored(engine) == [C]
    assert stored(engine, include_used=True) == [A, C, B]


@pytest.mark.parametrize("flag", ["--stock", "--published"])
def test_a_dry_run_foretells_the_real_one_and_writes_nothing(run, engine, flag):
    def state():
        query = "SELECT last_value, (SELECT count(*) FROM uses) FROM puzzles_id_seq"
        with engine.connect() as connection:
            return connection.execute(text(query)).one(), stored(engine)

    run([A], "--stock")
    before, lines = state(), [A, B, A, B, "1.5E+80"]
    rehearsal = run(lines, flag, "--dry-run", status=1)
    assert state() == before
    assert rehearsal.tally == run(lines, flag, status=1).tally | {"dry_run": True, "ids": []}


def test_a_twin_in_a_future_edition_is_named(run, cli, tmp_path):
    today = datetime.now(UTC).date()
    past, future = today - timedelta(days=3), today + timedelta(days=4)
    weekday = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][past.weekday()]
    level = gridpress.grade(A).level
    (paper := tmp_path / "paper.toml").write_text(
        f'slug = "gazette"\nname = "Gazette"\nstart = {past}\n[week]\n{weekday} = "{level}"\n'
    )
    run([A, B], "--stock")
    cli("publication", "add", paper)
    cli(
        "daily",
        "gazette",
        "--from",
        past,
        "--to",
        future,
        "--format",
        "txt",
        "--out",
        tmp_path / "out",
    )

    assert f"gazette on {past}" in run([A], "--published").stderr
    run([B], "--stock")
    for options in ([], ["--dry-run"]):
        outcome = run([disguise(B, random.Random(2)), C], "--published", *options, status=1)
        assert outcome.tally["conflicts"] == 1
        assert f"gridpress edition swap gazette {future}" in outcome.stderr


def test_the_advised_swap_replaces_the_twin_and_not_its_neighbour(run, cli, tmp_path):
    day = datetime.now(UTC).date() + timedelta(days=4)
    weekday = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"][day.weekday()]
    paper = write_publication(tmp_path, start=day, week={weekday: [gridpress.grade(A).level] * 2})
    run([A, B, C], "--stock")
    cli("publication", "add", paper)
    daily = ("daily", "gazette", "--from", day, "--format", "txt", "--out", tmp_path / "out")
    first, second = (each["puzzle"] for each in cli(*daily, "--json").records)

    advice = re.search("`gridpress (.*)`", run([second], "--published", status=1).stderr)[1]
    cli(*advice.split())
    printed = [each["puzzle"] for each in cli(*daily, "--json").records]
    assert printed[0] == first and second not in printed


def test_a_thousand_disguises_are_all_found(run, monkeypatch):
    chance = random.Random(7)
    puzzles = [each.puzzle for each in gridpress.generate(level="easy", count=100, seed=7)]
    assert run(puzzles, "--stock").counts == [100, 100, 0, 0]
    monkeypatch.setattr(parallel, "SECONDS_ALONE", 0.05)
    outcome = run([disguise(each, chance) for each in puzzles * 10], "--stock", "--workers", 2)
    assert outcome.counts == [1000, 0, 1000, 0]
    assert outcome.stderr.splitlines()[-1].endswith("archive.txt, line 100)")


def test_an_import_that_was_killed_can_be_repeated(run, engine):
    chance = random.Random(3)
    lines = [A, B, *(disguise(B, chance) for _ in range(2500))]
    command = [GRIDPRESS, "import", "-", "--published", "--workers", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # Standard input stays open, so the import is still under way when it first reports.
        process.stdin.write("\n".join(lines[:1700]).encode())
        process.stdin.flush()
        while b"duplicate" not in (line := process.stderr.readline()):
            assert line
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert run([*lines[:5], C], "--published").counts == [6, 1, 5, 0]
    assert (stored(engine), stored(engine, include_used=True)) == ([], [A, B, C])


def test_every_sample_imports(cli, engine):
    samples = [path for path in SAMPLES.glob("[a-z]*") if path.name != "expected.json"]
    outcome = cli("import", *samples, "--stock", status=1)
    assert outcome.stdout == "Read 49 puzzles: 3 added to the stock, 42 duplicates, 4 refused.\n"
    assert sorted(stored(engine)) == sorted([A, B, C])


def test_any_file_name_can_be_stored(cli, tmp_path):
    path = tmp_path / os.fsdecode(b"=[b]\x1b '%s\xe9.txt")
    try:
        path.write_text(f"{A}\n{A}")
    except OSError:
        cannot_run("this file system takes only UTF-8 names")
    assert "\x1b" not in cli("import", path, "--published").stderr


@pytest.mark.parametrize("purpose", ["--stock", "--published"])
def test_a_complete_grid_is_never_stored(cli, run, connection, purpose):
    assert "no empty cell" in cli("import", A_SOLVED, purpose, status=1).stderr
    assert "no empty cell" in run([A_SOLVED], purpose, status=1).stderr
    assert list(stream_puzzles(connection, Selection(include_used=True))) == []
