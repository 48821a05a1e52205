"""Connections to Postgres, also behind a real PgBouncer."""

import os
from contextlib import ExitStack, contextmanager

import psycopg
import pytest

from models.database import open_engine
from tests.deployment import free_port
from tests.outside import listening
from tests.tools import system_tool


@pytest.fixture
def pooler(engine, shared_servers, tmp_path, monkeypatch):
    """A function that puts a pooler with the given settings between commands and the database."""
    with engine.connect() as connection:
        name = connection.exec_driver_sql("SELECT current_database()").scalar()

    @contextmanager
    def start(**settings):
        port = free_port()
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
        if os.geteuid() == 0:
            settings["user"] = "nobody"
        server = f"host={shared_servers.postgres.socket.parent} user=gridpress"
        lines = ["[databases]", f"{name} = {server}", "[pgbouncer]", "auth_type = any"]
        lines += [f"{key} = {value}" for key, value in settings.items()]
        (tmp_path / "pgbouncer.ini").write_text("\n".join(lines))
        with listening([system_tool("pgbouncer"), "--quiet", tmp_path / "pgbouncer.ini"], port):
            url = f"postgresql://gridpress@127.0.0.1:{port}/{name}"
            monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url)
            yield url

    return start


@pytest.mark.parametrize(
    ("mode", "rotates", "sessions"),
    [("statement", 0, 0), ("transaction", 0, 0), ("transaction", 0, 3)]
    + [("transaction", 1, sessions) for sessions in (1, 2, 3, 4)],
)
def test_a_pooler_that_shares_sessions_is_refused_by_name(
    cli, connection, pooler, mode, rotates, sessions
):
    with pooler(pool_mode=mode, server_round_robin=rotates) as url:
        with ExitStack() as earlier_clients:
            for _ in range(sessions):
                earlier_clients.enter_context(psycopg.connect(url)).execute("SELECT 1")
        for command in ("generate", "migrate", "status"):
            assert "PgBouncer" in cli(command, status=1).stderr
        left = """SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database
                  WHERE locktype = 'advisory' AND datname = current_database()"""
        assert connection.exec_driver_sql(left).scalar() == 0
    assert connection.exec_driver_sql("SELECT count(*) FROM batches").scalar() == 0


def test_the_server_gives_up_on_a_service_that_acknowledges_nothing(shared_servers):
    engine = open_engine(shared_servers.postgres.url, patience=3)
    with engine.connect() as connection:
        # Over a Unix socket its value reads as 0.
        source = "SELECT source FROM pg_settings WHERE name = 'tcp_user_timeout'"
        assert connection.exec_driver_sql(source).scalar() == "session"
    engine.dispose()


def test_a_batch_runs_behind_a_pooler_in_session_mode(cli, pooler):
    with pooler(pool_mode="session"):
        assert "3 of 3 stored" in cli("generate", "--count", 3, "--workers", 1).stdout
