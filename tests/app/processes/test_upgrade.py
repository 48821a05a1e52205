"""A database is never migrated under another release, nor without a backup."""

import os
from contextlib import closing, contextmanager

import psycopg
import pytest

from app.processes.servers import attach
from models import schema
from models.database import open_engine
from tests.deployment import Deployment, eventually

RELEASED = "0016"


@contextmanager
def at_old_schema(url):
    """Yields a function that gives its revision."""

    def revision():
        with engine.connect() as connection:
            return schema.current_revision(connection)

    engine = open_engine(url)
    with engine.begin() as connection:
        schema.migrate(connection, RELEASED)
        connection.exec_driver_sql("INSERT INTO targets VALUES ('classic', 'easy', 7)")
    yield revision
    engine.dispose()


def test_a_home_is_upgraded_only_once_it_is_free_and_backed_up(home, cli, monkeypatch, tmp_path):
    # An older service holds its share in the home like this, even with no connection open.
    with attach(home, print) as older, at_old_schema(older.start(older.postgres)) as revision:
        assert "another release of Gridpress is running" in cli("stock", status=1).stderr
        assert revision() == RELEASED
    (home / "backups").write_text("in the way")
    assert "backups" in cli("stock", status=1).stderr
    (home / "backups").unlink()
    backup = home / "backups" / f"before-upgrade-from-{RELEASED}.zip"
    assert str(backup) in cli("stock").stderr
    assert cli("stock").stderr == ""

    monkeypatch.setenv("GRIDPRESS_HOME", str(tmp_path / "other"))
    (restored,) = cli("restore", backup, "--nothing-lost", "--json").records
    assert restored["schema_revision"] == RELEASED
    assert [each["target"] for each in cli("stock", "--json").records] == [7]


@pytest.mark.parametrize(
    ("in_url", "session"),
    [
        ("", "gridpress"),
        ("", "gridpress worker slots=2 engine=1 77@host"),
        ("&application_name=puzzles", "puzzles"),
    ],
)
def test_migrate_waits_for_the_sessions_of_older_releases(
    new_database, home, cli, monkeypatch, in_url, session
):
    url = new_database(empty=True)
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url + in_url)
    with at_old_schema(url) as revision, psycopg.connect(url, application_name="psql") as other:
        other.execute("CREATE TABLE of_another_program (id integer)")
        other.commit()
        with psycopg.connect(url, application_name=session) as older:
            assert "it is connected from" in cli("migrate", status=1).stderr
            other.execute("SELECT pg_terminate_backend(%s, 60000)", [older.info.backend_pid])
            older.close()
        assert revision() == RELEASED
        cli("migrate")
        assert revision() == schema.known_revisions()[-1]
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", new_database())
    cli("restore", *(home / "backups").iterdir())


def test_that_backup_leaves_out_no_table_that_a_later_migration_drops(new_database):
    with at_old_schema(url := new_database(empty=True)), psycopg.connect(url) as connection:
        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        unknown = {name for (name,) in names} - schema.all_tables().tables.keys()
    assert unknown == {"gridpress_version", "destination_tests"}


@pytest.mark.parametrize(
    "command",
    [
        ["scheduler"],
        pytest.param(["worker", "--workers", "1"], marks=pytest.mark.long),
        pytest.param(["web", "--port", "0"], marks=pytest.mark.long),
        pytest.param(["up", "--port", "0", "--workers", "1"], marks=pytest.mark.long),
    ],
    ids=lambda command: command[0],
)
def test_a_service_stops_if_the_schema_moves(engine, shared_servers, tmp_path, command):
    url = os.environ["GRIDPRESS_DATABASE_URL"]
    with closing(Deployment(shared_servers, tmp_path / "log", url)) as site:
        service = site.start(*command)
        eventually(lambda: any(x in site.logs.read_text() for x in ("leading", " ready")))
        site.rows("UPDATE gridpress_version SET version_num = '9999'")
        eventually(lambda: service.poll() is not None)
        assert service.returncode == 1
        assert "schema revision 9999, which is newer" in site.logs.read_text()
