"""The backups that the service makes by itself, here and on real servers."""

import os
import subprocess
import zipfile
from contextlib import closing
from datetime import timedelta
from io import BytesIO

import pytest

from app.actions import status, upkeep
from gridpress.errors import RequestError
from models import backup
from models.settings import Settings
from publishing.delivery.destinations.sftp import SftpFolder
from publishing.delivery.turns import Turns
from scheduler.backups import Backups
from tests.deployment import Deployment, eventually
from tests.newsroom import EASY_WEEK, contents
from tests.publishing.delivery.test_kills import after, killed
from tests.tools import cannot_run
from tests.web import Web, words_on

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture
def later(stocked, monkeypatch):
    """A function that lets some hours pass, and has the scheduler look whether one is due."""
    monkeypatch.setenv("GRIDPRESS_BACKUP_TO", str(stocked.out))
    monkeypatch.setenv("GRIDPRESS_BACKUPS_KEPT", "2")

    def look(hours=24, scheduler=None):
        stocked.now += timedelta(hours=hours)
        (scheduler or Backups(Settings())).work(stocked.engine, stocked.now)

    return look


def days(files):
    return [int(name[18:20]) for name in sorted(files) if name.startswith("gridpress-")]


def failure(newsroom):
    return "".join(str(x) for x in status.problems(newsroom.call) if x.code == "backup_failed")


def test_one_is_made_when_it_is_due_and_only_its_own_old_ones_go(stocked, later):
    stocked.out.mkdir()
    (anothers := stocked.out / "gridpress-2020-01-31-000000-0000.zip").write_text("another home's")
    for hours, kept in [(0, [1]), (23, [1]), (1, [1, 2]), (24, [2, 3])]:
        later(hours)
        assert days(contents(stocked.out).keys() - {anothers.name}) == kept
    with Turns(stocked.engine, 3600).take("the backups"):
        later()
    assert days(contents(stocked.out)) == [31, 2, 3]


@pytest.mark.parametrize(
    "moment", [("models/backup.py", "_save", 3), ("models/backup.py", "write_backup", 1)]
)
def test_a_kill_leaves_the_earlier_ones_whole_and_nothing_behind(stocked, later, moment):
    later(0)
    later()
    before = contents(stocked.out)
    assert killed(stocked, later, *after(*moment))
    assert before.items() < contents(stocked.out).items()
    stocked.now += timedelta(days=2)
    eventually(lambda: later(0) or 4 in days(contents(stocked.out)))
    assert (days(contents(stocked.out)), len(contents(stocked.out))) == ([2, 4], 2)


@pytest.mark.parametrize("is_foreseen", [True, False])
def test_a_full_disk_leaves_the_earlier_ones_whole_and_is_a_problem(
    stocked, later, store, placeholders, request, is_foreseen
):
    stocked.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs", stocked.out]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
        cannot_run("needs the right to mount a small file system")
    request.addfinalizer(lambda: subprocess.run(["umount", "--lazy", stocked.out], check=True))
    scheduler = Backups(Settings())
    later(0)
    later()
    if is_foreseen:
        free = os.statvfs(stocked.out)
        (stocked.out / "ballast").write_bytes(bytes(free.f_bavail * free.f_frsize - 4096))
    else:
        store(placeholders(10_000))
    before = contents(stocked.out)
    for _ in range(3):
        later(24, scheduler)
    assert contents(stocked.out) == before
    assert ("MB free" if is_foreseen else "No space left on device") in failure(stocked)
    assert "last success: 2027-03-02 12:00 UTC" in failure(stocked)
    assert "low_disk" in [each.code for each in status.problems(stocked.call)]
    subprocess.run(["mount", "-o", "remount,size=8m", stocked.out], check=True)
    later(0.4, scheduler)
    assert failure(stocked)
    later(0.1, scheduler)
    assert (days(contents(stocked.out)), failure(stocked)) == ([2, 5], "")
    assert stocked.sql("SELECT count(*) FROM backups") == [(2,)]


def test_one_that_does_not_read_back_is_not_kept(stocked, later, monkeypatch):
    read_back = backup._read_back

    def on_a_bad_disk(path):
        with path.open("r+b") as file:
            file.seek(file.read().index(b"puzzles.copy") + 200)
            file.write(b"rot")
        read_back(path)

    monkeypatch.setattr(backup, "_read_back", on_a_bad_disk)
    later(0)
    assert ("did not read back whole" in failure(stocked), contents(stocked.out)) == (True, {})
    monkeypatch.setenv("GRIDPRESS_BACKUP_TO", "none")
    later(0)
    assert failure(stocked) == ""


@pytest.mark.parametrize("kind", ["sftp", "ftps", "s3"])
def test_they_are_sent_to_a_server_and_rotated_there(
    stocked, later, server_for, monkeypatch, home, kind
):
    client = (server := server_for(kind)).new_client()
    monkeypatch.setenv("GRIDPRESS_BACKUP_TO", f"{'ftp=' * (kind == 'ftps')}{client.url}")
    later(0)
    later()
    with monkeypatch.context() as patch:
        for name, value in server.wrong_login.items():
            patch.setenv(name, value)
        later()
        later()
    assert "refused the login" in failure(stocked)
    assert (days(client.files()), days(contents(home / "backups"))) == ([1, 2], [1, 2, 4])
    later()
    assert (days(client.files()), failure(stocked)) == ([2, 5], "")
    assert client.files() == contents(home / "backups")
    assert [each.read_back for each in upkeep.show_upkeep(stocked.call).backups] == [True, True]


def test_an_account_may_only_write_but_a_copy_must_not_differ(
    stocked, later, server_for, monkeypatch
):
    client = server_for("sftp-upload-only").new_client()
    monkeypatch.setenv("GRIDPRESS_BACKUP_TO", client.url)
    for _ in range(3):
        later()
    assert (days(client.files()), failure(stocked)) == ([2, 3, 4], "")
    assert [each.read_back for each in upkeep.show_upkeep(stocked.call).backups] == [False, False]
    monkeypatch.setattr(SftpFolder, "fetch", lambda _, name, take: take(b"rot") or True)
    later()
    assert "the copy on the server differs" in failure(stocked)


@pytest.mark.parametrize(
    "wrong", ["mailto:me@example.com", "sftp://me:hunter2@host/in", "host.example.com/in", "C:/a"]
)
def test_a_place_that_is_none_is_refused(wrong):
    with pytest.raises(RequestError, match="GRIDPRESS_BACKUP_TO is wrong") as refusal:
        Backups(Settings(backup_to=wrong))
    assert "hunter2" not in str(refusal.value)


def test_the_desk_shows_the_last_and_hands_it_out_or_else_a_new_one(stocked, later, cli):
    later(0)
    ((name, data),) = contents(stocked.out).items()
    assert (stocked.out / name).stat().st_mode & 0o777 == 0o600
    assert f"kB, at {stocked.out}" in cli("status").stdout
    with closing(Web(stocked)) as web:
        editor = web.editor()
        assert "The last was made on 1 Mar 2027, 12:00" in words_on(editor.get("/desk/service"))
        assert web.api.get("/backups").json()["backups"][0]["size"] == len(data)
        given = editor.get("/desk/service/backup")
        assert (given.content, name in given.headers["Content-Disposition"]) == (data, True)
        (stocked.out / name).unlink()
        with zipfile.ZipFile(BytesIO(web.api.get("/backups/latest").content)) as new:
            assert new.read("puzzles.copy").count(b"\n") == 12


def test_a_scheduler_backs_up_its_home_at_the_start_and_another_home_restores_that(
    stocked, cli, shared_servers, new_database, monkeypatch, home, tmp_path
):
    stocked.add(week=EASY_WEEK, start=stocked.now.date().replace(year=2999))
    url, backup_to = os.environ["GRIDPRESS_DATABASE_URL"], str(home / "kept")
    with closing(Deployment(shared_servers, tmp_path / "log", url)) as site:
        site.start("scheduler", GRIDPRESS_BACKUP_TO=backup_to)
        ((file,),) = eventually(lambda: site.rows("SELECT file FROM backups WHERE size > 0"))
        eventually(lambda: site.in_role("scheduler"))
        assert cli("status", "--json", status=1).records[0]["problem_codes"] == ["no_workers"]
    before = cli("export", "--format", "jsonl").stdout, cli("publication", "list").stdout
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", new_database())
    cli("restore", file, "--nothing-lost")
    assert (cli("export", "--format", "jsonl").stdout, cli("publication", "list").stdout) == before
