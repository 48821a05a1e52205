"""Real servers for every test: one Postgres and one Redis a session, and a database a test."""

import gc
import itertools
import json
import os
import shutil
import signal
import subprocess
from dataclasses import dataclass, replace

import pytest
from sqlalchemy import text
from typer.testing import CliRunner

from app.actions import backups
from app.cli.main import cli as commands
from app.processes.servers import attach
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.record import Puzzle
from models import schema
from models.database import open_engine
from models.stock.puzzles import get_puzzles, store_puzzles
from tests.deployment import GRIDPRESS
from tests.newsroom import Newsroom

_serial = itertools.count(1)

# The tests start hundreds of processes, and each would otherwise compile all the source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
gc.set_threshold(200_000)  # As in the command.
# A shell's background job ignores Ctrl-C, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """The library's tests come last: its files are short, so the test processes end together."""
    items.sort(key=lambda item: item.nodeid.startswith("tests/gridpress/"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A GRIDPRESS_HOME that does not exist yet. No test can reach the developer's own data."""
    for name in list(os.environ):
        if name.startswith("GRIDPRESS_") and name != "GRIDPRESS_CACHE":
            monkeypatch.delenv(name)
    path = tmp_path_factory.getbasetemp() / f"home {next(_serial)}"
    monkeypatch.setenv("GRIDPRESS_HOME", str(path))
    return path


@pytest.fixture(scope="session")
def shared_servers(tmp_path_factory):
    with attach(tmp_path_factory.mktemp("servers"), lambda message: None) as servers:
        servers.start(servers.postgres)
        servers.start(servers.redis)
        yield servers


@pytest.fixture(scope="session")
def administer(shared_servers):
    """A function that runs a statement on the shared Postgres, which has a database `migrated`."""
    admin = open_engine(shared_servers.postgres.url)

    def execute(statement):
        with admin.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text(statement))

    # No test cuts the power, and waiting for the disk would take most of their time.
    execute("ALTER SYSTEM SET fsync = off")
    execute("SELECT pg_reload_conf()")
    execute("CREATE DATABASE migrated")
    template = open_engine(_url_of(shared_servers, "migrated"))
    with template.begin() as connection:
        schema.migrate(connection)
    template.dispose()
    yield execute
    admin.dispose()


def _url_of(servers, database):
    return servers.postgres.url.replace("@/postgres?", f"@/{database}?")


@pytest.fixture
def new_database(shared_servers, administer):
    """A function that makes a database, migrated unless `empty`, and returns its URL."""
    names = []

    def create(*, empty=False):
        names.append(name := f"test_{next(_serial)}")
        administer(f"CREATE DATABASE {name} TEMPLATE {'template0' if empty else 'migrated'}")
        return _url_of(shared_servers, name)

    yield create
    for name in names:
        administer(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def engine(new_database, shared_servers, home, monkeypatch):
    """A fresh, migrated database. Commands that the test runs use it too."""
    url = new_database()
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url)
    monkeypatch.setenv("GRIDPRESS_BROKER_URL", shared_servers.redis.url)
    engine = open_engine(url)
    yield engine
    engine.dispose()


@pytest.fixture
def connection(engine):
    """A connection whose work commands see only after `connection.commit()`."""
    with engine.connect() as connection:
        yield connection


@pytest.fixture
def newsroom(engine, tmp_path):
    return Newsroom(engine, tmp_path)


@pytest.fixture
def back_up(newsroom, new_database):
    """A function that makes a backup, and gives another that restores it to a new database."""
    engines = []

    def save():
        then, file = newsroom.now, newsroom.folder / "backup.zip"
        backups.back_up(newsroom.call, file)

        def restore():
            engines.append(engine := open_engine(new_database()))
            newsroom.engine = engine
            backups.restore(newsroom.call, file)
            newsroom.sql(f"UPDATE restores SET backup_at = '{then}' WHERE resumed_at IS NULL")

        return restore

    yield save
    for engine in engines:
        engine.dispose()


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def records(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


def _checked(outcome, status):
    assert "Traceback" not in outcome.stderr, outcome.stderr
    assert status is None or outcome.status == status, outcome
    return outcome


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process, which is quick, and check its exit status."""

    def run(*arguments, status=0, stdin=None):
        words = [str(each) for each in arguments]
        result = CliRunner().invoke(commands, words, input=stdin, catch_exceptions=False)
        return _checked(Outcome(result.exit_code, result.stdout, result.stderr), status)

    return run


@pytest.fixture
def cli_process(tmp_path):
    """Run the installed command as a user would, from the test's folder."""

    def run(*arguments, status=0, stdin=""):
        words = [GRIDPRESS, *map(str, arguments)]
        done = subprocess.run(
            words, input=stdin, capture_output=True, text=True, cwd=tmp_path, timeout=300
        )
        return _checked(Outcome(done.returncode, done.stdout, done.stderr), status)

    return run


@pytest.fixture
def store(engine):
    """A function that commits puzzles to the stock and returns them with their ids."""

    def commit(puzzles):
        with engine.begin() as connection:
            return get_puzzles(connection, store_puzzles(connection, list(puzzles)).values())

    return commit


@pytest.fixture
def placeholders():
    """A function that makes distinct records for tests of queries. They are not solvable."""

    def make(count, level="easy", **changes):
        rating = level_named(level).ratings[1]
        records = (
            Puzzle("classic", "." * 81, f"{n:081}", 30, "rot180", level, rating, True, 5.0,
                   {"last-cell": 9, "hidden-single": 42}, f"{n * 0x9E3779B1 % 2**32:032x}")
            for n in itertools.islice(_serial, count)
        )  # fmt: skip
        return [replace(record, **changes) for record in records]

    return make


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """A function that gives this process one more migration, as an upgrade would."""

    def upgrade():
        last = schema.known_revisions()[-1]
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "9000_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9000', '{last}'\n"
            "def upgrade(): op.execute(\"UPDATE puzzles SET source = 'migrated'\")\n"
        )
        monkeypatch.setattr(schema, "MIGRATIONS", folder)

    return upgrade
