import re
import subprocess

import pytest
from sqlalchemy import text

from gridpress.puzzle.patterns import named_patterns
from models.pipeline.presence import own_session, report_in
from models.stock.puzzles import stream_puzzles
from models.stock.selection import Selection
from tests.tools import system_tool


def stored(connection, **selection):
    return list(stream_puzzles(connection, Selection(**selection)))


def test_two_thousand_hard_puzzles_pass_an_independent_judge(cli, connection):
    (batch,) = cli("generate", "--level", "hard", "--count", 2000, "--json").records
    assert (batch["status"], batch["requested"], batch["stored"]) == ("done", 2000, 2000)
    puzzles = stored(connection)
    assert len({p.fingerprint for p in puzzles}) == len({p.solution for p in puzzles}) == 2000
    for puzzle in puzzles:
        blanks = [cell == "." for cell in puzzle.puzzle]
        assert blanks == blanks[::-1] and 2.6 <= puzzle.rating <= 4.0
    judge = [system_tool("qqwing"), "--solve", "--count-solutions", "--one-line"]
    lines = "".join(f"{puzzle.puzzle}\n" for puzzle in puzzles)
    verdict = subprocess.run(judge, input=lines, capture_output=True, text=True, check=True).stdout
    assert verdict.count("The solution to the puzzle is unique.") == 2000
    assert verdict.splitlines()[::2] == [puzzle.solution for puzzle in puzzles]


def test_options_shape_the_puzzles_and_repeats_go_on_to_new_ones(cli, connection):
    orders = [
        ("--level", "beginner", "--clues", 45),
        ("--level", "beginner", "--clues", 41),
        ("--level", "hard", "--clues", 30),
        ("--rating", "3.0-3.4", "--needs", "naked pair", "--symmetry", "mirror"),
        ("--level", "easy", "--minutes", "3-9", "--seed", 1),
        ("--level", "easy", "--minutes", "3-9", "--seed", 1),
    ]
    for order in orders:
        queued = cli("generate", *order, "--count", 20, "--no-wait", "--json")
        assert queued.records[0]["status"] == "queued"
        assert "waits for `gridpress up` or `gridpress batch wait" in queued.stderr
    ended = cli("batch", "wait", *range(1, 7), "--json").records
    assert [batch["stored"] for batch in ended] == [20] * 6
    assert len({batch["seed"] for batch in ended}) == 5
    for batch_id, clues in [(1, 45), (2, 41), (3, 30)]:
        assert {puzzle.clues for puzzle in stored(connection, batch=batch_id)} == {clues}
    for puzzle in stored(connection, batch=4):
        assert 3.0 <= puzzle.rating <= 3.4 and "naked-pair" in puzzle.techniques
    assert len(stored(connection, level="easy", minutes=(3, 9))) == 40


def test_a_mix_is_a_batch_for_each_level(cli, engine):
    shown = cli("generate", "--mix", "easy=5, advanced=3").stdout
    assert "Batch 1 done: 5 of 5" in shown and "Batch 2 done: 3 of 3" in shown
    assert "hard, rating" in shown and shown.count("│") == 36
    shelves = [(each["level"], each["unused"]) for each in cli("stock", "--json").records]
    assert shelves == [("easy", 5), ("hard", 3)]
    assert "Checked 8 puzzles: 0 problems" in cli("verify").stdout


def test_a_hopeless_request_ends_exhausted(cli, connection):
    cli("generate", "--level", "medium", "--clues", 18, "--count", 5, "--no-wait")
    connection.execute(text("UPDATE batches SET job_attempts = 2, patience = 6"))
    connection.commit()
    ended = cli("batch", "wait", 1, "--json", status=1)
    assert (ended.records[0]["status"], ended.records[0]["stored"]) == ("exhausted", 0)
    assert "6 attempts in a row gave no new puzzle; widen --clues" in ended.stderr
    assert "batch 1 exhausted" in cli("status").stdout


def test_a_cancelled_batch_can_be_retried(cli, engine):
    cli("generate", "--level", "easy", "--count", 3, "--no-wait", "--priority", -5)
    assert cli("batch", "cancel", 1, "--json").records[0]["status"] == "cancelled"
    assert "was cancelled" in cli("batch", "wait", 1, status=1).stderr
    assert cli("batch", "retry", 1, "--json").records[0]["status"] == "done"
    assert "nothing to retry" in cli("batch", "retry", 1, status=1).stderr
    assert "ended already" in cli("batch", "cancel", 1, status=1).stderr
    assert "priority   -5" in cli("batch", "show", 1).stdout
    assert cli("batch", "list").stdout.splitlines()[1].split()[:4] == ["1", "done", "3", "3"]


def test_after_an_upgrade_retry_follows_the_rest_as_a_new_batch(
    cli, connection, new_database, tmp_path, monkeypatch
):
    cli("generate", "--level", "easy", "--count", 5, "--no-wait")
    connection.execute(text("UPDATE batches SET engine_version = 0, stored = 2"))
    connection.commit()
    assert "the rest is batch 2" in cli("batch", "retry", 1, "--no-wait").stderr
    (rest,) = cli("batch", "retry", 1, 2, "--json").records
    assert (rest["id"], rest["status"], rest["stored"]) == (2, "done", 3)
    assert "batch 2, which is done" in cli("batch", "retry", 1, status=1).stderr
    assert cli("status", "--json").records[0]["failures"] == []
    cli("backup", tmp_path / "backup.zip")
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", new_database())
    cli("restore", tmp_path / "backup.zip", "--nothing-lost")
    (old,) = cli("batch", "show", 1, "--json").records
    assert (old["status"], old["engine_version"], old["continued_as"]) == ("failed", 0, 2)


def test_ctrl_c_just_after_submitting_says_how_to_go_on(cli, engine, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("app.actions.batches.latest_batches", interrupt)
    assert "`gridpress batch wait 1` goes on" in cli("generate", status=130).stderr


@pytest.mark.parametrize("role", ["up --port 0", "web --port 0", "scheduler", "worker"])
def test_a_service_that_is_stopped_while_it_starts_has_not_failed(cli, monkeypatch, role):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("app.processes.service.start_logging", lambda: None)
    monkeypatch.setattr("app.processes.service.open_servers", interrupt)
    assert cli(*role.split()).stderr == ""


@pytest.mark.parametrize("temporary", [False, True])
def test_a_command_that_waits_for_its_own_batch_is_no_service(cli, engine, temporary):
    with own_session(engine) as scheduler, own_session(engine) as worker:
        for session, role in ((scheduler, "scheduler"), (worker, "worker")):
            report_in(session, role, temporary=temporary)
            session.commit()
        assert ("waits for" in cli("generate", "--no-wait").stderr) == temporary
        assert ("waits for" in cli("stock", "keep", "hard", 5).stderr) == temporary
        assert ("targets wait" in cli("status").stdout) == temporary
        assert cli("batch", "show", 1).stderr == ""
        cli("scheduler", "--check", status=int(temporary))


@pytest.mark.parametrize("action", ["show", "wait", "cancel", "retry"])
def test_an_unknown_batch_is_named(cli, engine, action):
    assert f"there is no batch {10**20}" in cli("batch", action, 10**20, status=2).stderr


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("generate --count 0", "from 1 to 100,000,000"),
        ("generate --count -3", "not -3"),
        ("generate --count 100000001", "from 1 to 100,000,000"),
        ("generate --count many", "'--count'"),
        ("generate --seed -1", "the seed must be from 0"),
        ("generate --priority 101", "from -100 to 100"),
        ("generate --workers -1", "--workers"),
        ("generate --clues 15", "17"),
        ("generate --level beginner --clues 17", "17 clues: beginner puzzles have had 22 to 80"),
        ("generate --level nasty", "beginner, easy"),
        ("generate --needs luck", "x-wing"),
        ("generate --mix easy=5 --count 5", "leave out --count"),
        ("generate --mix easy", "like easy=1500"),
        ("generate --mix easy=1,500", "cannot read '500'"),
        ("generate --mix easy=5,hard=-1", "not -1"),
        ("generate --mix hard=1,advanced=2", "names hard twice"),
        ("stock keep hard -1", "from 0 to"),
        ("stock keep nasty 5", "beginner, easy"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_starts(cli, home, call, reason):
    assert reason in cli(*call.split(), status=2).stderr
    assert not home.exists()


def test_a_pattern_is_read_from_a_file_and_stored_as_a_drawing(cli, engine, tmp_path):
    rows = re.findall(".{9}", "x" + named_patterns()["egg"][1:])
    (drawing := tmp_path / "mine.txt").write_text("\n".join(rows), encoding="utf-16")
    order = ("--pattern", drawing, "--without", "bug", "--without", "nishio", "--no-wait", "--json")
    request = cli("generate", *order).records[0]["request"]
    assert (request["pattern"], request["without"]) == ("".join(rows), ["bug", "nishio"])
    drawing.write_text("\n".join(rows[1:]))
    assert "mine.txt: the pattern has 72 cells" in cli("generate", *order, status=2).stderr
    drawing.unlink()
    assert "there is no pattern file" in cli("generate", *order, status=2).stderr
