"""Folders that are blocked, full or unwritable, and files under a client's own names."""

import json
import os
import re
import shutil
import subprocess
import threading
from contextlib import suppress

import pytest

from gridpress.errors import RequestError
from publishing.delivery import status
from publishing.delivery.destinations.folder import Folder
from tests.newsroom import EASY_WEEK, MONDAY, assert_continuous, contents, files_of, manifest, march
from tests.tools import cannot_run

KEYS = {"week": EASY_WEEK, "days_ahead": 2, "formats": ["json"], "deliver_to": "out"}


def names(folder):
    return sorted(contents(folder).keys() - {"manifest.json"})


def pages(folder):
    return [json.loads((folder / name).read_text()) for name in names(folder)]


@pytest.fixture
def small_disk(stocked):
    stocked.out.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", stocked.out]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
        cannot_run("needs the right to mount a small file system")
    yield
    subprocess.run(["umount", "--lazy", stocked.out], check=True)


def test_a_full_folder_holds_only_whole_files_and_is_mended(stocked, small_disk):
    stocked.add(**KEYS)
    with suppress(OSError), (ballast := stocked.out / "ballast").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    os.truncate(ballast, ballast.stat().st_size - 4096)
    stocked.deliver()
    assert "No space left on device" in stocked.problems()
    ballast.unlink()
    assert len(pages(stocked.out)) == 1
    stocked.swap(MONDAY, force=True)
    assert (len(stocked.deliver()), stocked.problems()) == (3, "")
    assert_continuous(pages(stocked.out))


def test_an_unwritable_folder_is_named_and_mended(stocked, request):
    def allow(writing):
        if os.geteuid() == 0:  # Root heeds no mode.
            options = "remount,rw" if writing else "remount,ro"
            subprocess.run(["mount", "-o", options, stocked.out], check=True)
        else:
            stocked.out.chmod(0o700 if writing else 0o500)

    if os.geteuid() == 0:
        request.getfixturevalue("small_disk")
    stocked.add(**KEYS)
    stocked.deliver()
    allow(writing=False)
    stocked.skip(march(2))
    assert stocked.deliver() == []
    assert re.search(r"(Read-only file system|Permission denied).*success: 20", stocked.problems())
    allow(writing=True)
    assert (len(stocked.deliver()), stocked.problems()) == (2, "")
    assert_continuous(pages(stocked.out))


@pytest.mark.parametrize("name", ["gazette-2027-03-02.json", "manifest.json"])
def test_a_pipe_at_a_files_name_is_never_opened(stocked, name):
    stocked.add(**KEYS)
    stocked.out.mkdir()
    os.mkfifo(stocked.out / name)
    assert stocked.deliver() == []
    assert f"{name} is " in stocked.problems()
    stocked.daily(MONDAY, march(3), overwrite=True)
    assert (stocked.deliver(), stocked.problems(), len(pages(stocked.out))) == ([], "", 3)


def test_a_disk_that_hangs_is_given_up_on(stocked, monkeypatch):
    stocked.add(**KEYS)
    answers = threading.Event()
    with monkeypatch.context() as patch:
        patch.setenv("GRIDPRESS_DELIVERY_SECONDS", "0.5")
        patch.setattr(Folder, "read", lambda *_: answers.wait() and None)
        assert stocked.deliver() == []
    assert "it does not answer; gave up after 0.5 s" in stocked.problems()
    stocked.deliver()
    answers.set()
    assert (len(pages(stocked.out)), stocked.problems()) == (3, "")


def test_status_does_not_wait_for_a_disk_that_hangs(stocked, monkeypatch):
    stocked.add(**KEYS)
    answers = threading.Event()
    monkeypatch.setattr(status, "glance", lambda *_: answers.wait() and {})
    assert f"its disk does not answer (to {stocked.out};" in stocked.problems()
    answers.set()


def test_a_folder_that_is_emptied_or_moved_carries_on(stocked):
    stocked.add(**KEYS)
    stocked.deliver()
    stocked.skip(march(2))
    stocked.deliver()
    stocked.set_today(march(3))
    shutil.rmtree(stocked.out)
    stocked.deliver()
    assert [page["number"] for page in pages(stocked.out)] == [2, 3, 4]
    assert manifest(stocked.out)["gazette-2027-03-03.json"]["revision"] == 2
    stocked.out.rename(stocked.folder / "moved")
    stocked.update(**KEYS | {"deliver_to": "moved"})
    assert (stocked.deliver(), stocked.problems()) == ([], "")


def test_a_new_file_name_applies_from_today(stocked):
    stocked.add(**KEYS)
    stocked.deliver()
    stocked.set_today(march(3))
    update = stocked.update(**KEYS, file_name="SU{date:%d%m%y}")
    assert (update.changed, update.resend) == (("file_name",), ())
    stocked.deliver()
    new = ["SU030327.json", "SU040327.json", "SU050327.json"]
    assert names(stocked.out) == [*new, "gazette-2027-03-01.json", "gazette-2027-03-02.json"]
    stocked.swap(march(2), force=True)
    stocked.deliver()
    assert names(stocked.out) == ["SU020327.json", *new, "gazette-2027-03-01.json"]
    assert_continuous(pages(stocked.out))


def test_names_by_number_close_up_with_the_numbers(stocked):
    stocked.add(**KEYS, file_name="{slug} {number:03}")
    stocked.deliver()
    outcome = stocked.skip(march(2))
    assert (files_of(outcome), files_of(outcome, "withdraw")) == (
        ["gazette 002.json"],
        ["gazette 003.json"],
    )
    stocked.deliver()
    assert names(stocked.out) == ["gazette 001.json", "gazette 002.json"]
    assert_continuous(pages(stocked.out))


def test_further_slots_and_answers_follow_the_name(stocked):
    week = {"mon": ["easy", "easy"], "tue": "easy"}
    stocked.add(week=week, file_name="{slug}_{date:%d%m%y}", answer_file=True, end=march(2))
    stocked.daily(MONDAY, march(2))
    endings = ["010327-2", "010327", "020327-answer", "020327-last-answer", "020327"]
    assert names(stocked.out) == [f"gazette_{each}.json" for each in endings]


def test_two_papers_cannot_send_the_same_names_to_one_place(newsroom):
    newsroom.add(**KEYS, file_name="su{number}")
    with pytest.raises(RequestError, match="file_name: gazette sends files of the same names"):
        newsroom.add("echo", **KEYS, file_name="su{number}")
    assert newsroom.add("echo", **KEYS | {"deliver_to": "echo"}, file_name="su{number}")
