"""Failures from outside, each as one clear line."""

import os
import subprocess
import sys

import pytest
from sqlalchemy import text

from app.cli.output import draw_grid, printable, show_table
from app.processes.servers import attach
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.kinds import kind_named
from tests.deployment import GRIDPRESS

SECRET = "s3cret"


def one_line(outcome):
    (line,) = outcome.stderr.splitlines()
    assert line.startswith("gridpress: ") and SECRET not in line + outcome.stdout
    return line


def test_help_loads_nothing_heavy():
    probe = "import sys, app.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", probe], capture_output=True, text=True, check=True
    )
    heavy = {"numba", "numpy", "sqlalchemy", "psycopg", "celery", "pydantic", "reportlab"}
    assert not heavy.intersection(loaded.stdout.split())


@pytest.mark.parametrize("command", ["stock", "status", "migrate", "generate"])
def test_an_unreachable_database(cli, monkeypatch, tmp_path, command):
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", f"postgresql://me:{SECRET}@/db?host={tmp_path}")
    assert "cannot use the database" in one_line(cli(command, status=1))


@pytest.mark.parametrize(
    "url",
    [
        f"mysql://me:{SECRET}@localhost/db",
        f"postgresql://me:at@{SECRET}@localhost/db",
        f"postgresql://me:{SECRET}/slash@localhost/db",
        f"postgresql://me:{SECRET}%zz@localhost/db",
        f"postgresql://me:{SECRET} space@localhost/db?no_such_option=1",
        SECRET,
    ],
)
def test_a_malformed_database_url_is_not_repeated(cli, monkeypatch, url):
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url)
    assert "GRIDPRESS_DATABASE_URL must look like" in one_line(cli("stock", status=2))


@pytest.mark.parametrize("url", [f"amqp://me:{SECRET}@localhost", f"redis://:{SECRET}/x@localhost"])
def test_a_malformed_broker_url_is_not_repeated(cli, engine, monkeypatch, url):
    monkeypatch.setenv("GRIDPRESS_BROKER_URL", url)
    assert "GRIDPRESS_BROKER_URL must look like" in one_line(cli("generate", status=2))
    assert SECRET not in cli("status", status=1).stdout


def test_an_unreachable_broker_submits_nothing(cli, engine, monkeypatch, tmp_path):
    monkeypatch.setenv("GRIDPRESS_BROKER_URL", f"redis+socket://:{SECRET}@{tmp_path}/none.sock")
    assert "cannot use the broker" in one_line(cli("generate", status=1))
    status = cli("status", "--json", status=1)
    assert status.records[0]["unfinished"] == [] and SECRET not in status.stdout


def test_wrong_passwords(cli, home, monkeypatch):
    with attach(home, lambda message: None) as servers:
        monkeypatch.setitem(servers.redis.options, "requirepass", "right")
        monkeypatch.setattr(servers.redis, "answers", servers.redis.socket.exists)
        database, broker = servers.start(servers.postgres), servers.start(servers.redis)
        monkeypatch.setenv("GRIDPRESS_DATABASE_URL", database)
        monkeypatch.setenv("GRIDPRESS_BROKER_URL", broker.replace("://", f"://:{SECRET}@"))
        cli("migrate")
        assert "password" in one_line(cli("generate", status=1))

        (servers.postgres.data / "pg_hba.conf").write_text("local all all scram-sha-256\n")
        servers.postgres.stop()
        servers.start(servers.postgres)
        monkeypatch.setenv("GRIDPRESS_DATABASE_URL", database.replace("@", f":{SECRET}@"))
        assert "password authentication failed" in one_line(cli("stock", status=1))


@pytest.mark.parametrize("missing", ["GRIDPRESS_DATABASE_URL", "GRIDPRESS_BROKER_URL"])
def test_one_url_without_the_other(cli, engine, monkeypatch, missing):
    monkeypatch.delenv(missing)
    assert f"but {missing} is not" in one_line(cli("generate", status=2))


def test_a_wrong_setting_is_named(cli, monkeypatch):
    monkeypatch.setenv("GRIDPRESS_LEASE_SECONDS", "soon")
    assert "GRIDPRESS_LEASE_SECONDS is wrong" in one_line(cli("stock", status=2))


def test_a_database_of_the_users_own_is_migrated_only_on_request(cli, new_database, monkeypatch):
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", new_database(empty=True))
    assert "run `gridpress migrate`" in one_line(cli("stock", status=1))
    assert cli("migrate").stdout == cli("migrate").stdout
    assert "The stock is empty" in cli("stock").stderr


def test_a_newer_schema_is_refused(cli, connection):
    connection.execute(text("UPDATE gridpress_version SET version_num = '9999'"))
    connection.commit()
    assert "upgrade Gridpress" in one_line(cli("stock", status=1))


def test_a_reader_that_has_gone_is_no_error_to_report(engine):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([GRIDPRESS, "status"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_text_cannot_command_the_terminal(capsys):
    assert printable("a\x1b[2J\u202eb\tü\n") == "a\\x1b[2J\\u202eb\tü\n"
    show_table(["name", "n"], [["[red]x\ny", 1200], ["漢", None]])
    assert capsys.readouterr().out == "name          n\n[red]x y  1,200\n漢\n"


def test_a_grid_is_drawn_by_its_boxes():
    assert draw_grid(Grid.read("1..4" * 4)).splitlines()[:4] == [
        "┌─────┬─────┐",
        "│ 1 · │ · 4 │",
        "│ 1 · │ · 4 │",
        "├─────┼─────┤",
    ]


def test_regions_are_outlined_and_extra_houses_marked():
    kind = kind_named("4x4+jigsaw+x")
    grid = Grid(Constraints(kind, "1112122233443344"), to_values("1..4" * 4))
    assert draw_grid(grid).splitlines() == [
        "┌───────────┬───┐",
        "│ 1*  ·   · │ 4*│",
        "│   ┌───────┘   │",
        "│ 1 │ ·*  ·*  4 │",
        "├───┴───┬───────┤",
        "│ 1   ·*│ ·*  4 │",
        "│ 1*  · │ ·   4*│",
        "└───────┴───────┘",
        "* each digit once in the falling diagonal, the rising diagonal",
    ]


def test_wide_symbols_are_set_right():
    top = draw_grid(Grid.read("12 . 3 16 " * 4, symbols=["12", "2", "3", "16"])).splitlines()[:2]
    assert top == ["┌───────┬───────┐", "│ 12  · │  3 16 │"]


def test_ctrl_c_during_the_first_imports_leaves_no_traceback(tmp_path):
    (tmp_path / "typer.py").write_text("raise KeyboardInterrupt")
    command = [sys.executable, "-m", "app", "--help"]
    done = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("command", [["import", "-"], ["verify"], ["generate"]])
def test_workers_have_the_same_ceiling_in_every_command(cli, command):
    assert "--workers" in cli(*command, "--workers", 129, status=2).stderr
