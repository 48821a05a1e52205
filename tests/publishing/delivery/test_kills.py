"""Real kills: a forked child does the work, and gets SIGKILL before a chosen line."""

import itertools
import json
import os
import random
import signal
import sys
import threading
from collections import Counter
from contextlib import suppress

import pytest

from gridpress.errors import GridpressError
from models.database import open_engine
from publishing.settings.file import read_publication
from publishing.settings.schedule import Slot
from scheduler.delivery import assign_ahead
from tests.clients import attachments
from tests.newsroom import EASY_WEEK, MONDAY, Newsroom, assert_continuous, contents, manifest, march

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

KEYS = {"week": EASY_WEEK | {"wed": ["easy", "easy"]}, "days_ahead": 2, "formats": ["json", "txt"]}
STEPS = {f"destinations/{kind}.py": 150 for kind in ("folder", "sftp", "ftps", "s3", "mail")}
STEPS |= {"destinations/__init__.py": 80, "delivery/turns.py": 500, "dispatch.py": 5000}
STEPS |= {"whole_files.py": 100}
"""About as many as a pass with a correction takes in each module."""
LATEST = """SELECT DISTINCT ON (destination_id, file) sent_at FROM deliveries
            ORDER BY destination_id, file, revision DESC"""
SEEDS = int(os.environ.get("KILL_SEEDS", 2))


def killed(newsroom, work, module, when):
    """Do `work` in a child. Whether it was killed, by `when`, which is asked at each step."""

    def step(frame, event, argument):
        if when(frame.f_code.co_name, event):
            os.kill(os.getpid(), signal.SIGKILL)
        return step

    def look(frame, event, argument):
        return step if frame.f_code.co_filename.endswith(module) else None

    if not (child := os.fork()):
        try:
            newsroom.engine.dispose(close=False)
            threading.settrace(look)
            sys.settrace(look)
            work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return bool(status)


def after(module, function, times):
    """When a function has returned so often."""
    returns = itertools.count(1)
    return module, lambda *step: step == (function, "return") and next(returns) == times


def somewhere(chance):
    """Before a line of one destination's work, or of the ledger's. The others are at work too."""
    module, most = chance.choice(list(STEPS.items()))
    left, steps = chance.randrange(most), itertools.count()
    return module, lambda *step: next(steps) == left


def pages(folder):
    return [json.loads(path.read_text()) for path in folder.glob("gazette*.json")]


def test_a_killed_export_then_a_skip_leaves_no_two_issues_of_one_number(stocked):
    stocked.add(week=EASY_WEEK)
    stocked.daily(march(9), out=stocked.folder / "elsewhere")
    assert killed(
        stocked, lambda: stocked.daily(MONDAY, march(9)), *after("destinations/folder.py", "put", 5)
    )
    assert len(pages(stocked.out)) == 5
    stocked.skip(march(5))
    stocked.daily(MONDAY, march(9))
    assert len(pages(stocked.out)) == 7
    assert_continuous(pages(stocked.out))


def test_a_killed_pass_knows_its_own_file_again_through_a_second_kill(stocked):
    stocked.add(week=EASY_WEEK, days_ahead=2, formats=["json"], deliver_to="out")
    assert killed(stocked, stocked.deliver, *after("destinations/folder.py", "put", 2))
    stocked.swap(march(2))
    assert killed(stocked, stocked.deliver, *after("dispatch.py", "_issue_files", 1))
    stocked.swap(march(2))
    stocked.deliver()
    assert (len(pages(stocked.out)), stocked.problems()) == (3, "")
    assert_continuous(pages(stocked.out))


def test_mail_that_went_just_before_a_kill_goes_again_under_its_id(stocked, server_for):
    server = server_for("mail")
    stocked.add(**KEYS, deliver_to=(url := server.new_client().url))
    assert killed(stocked, stocked.deliver, *after("destinations/mail.py", "send", 2))
    stocked.deliver()
    ids = [each["Message-ID"] for each in server.inboxes[url]]
    assert [ids.index(each) for each in ids] == [0, 1, 1, 3]


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.long
def test_edits_and_kills_leave_each_destination_as_a_calm_run_does(
    newsroom, server_for, new_database, tmp_path, seed
):
    chance = random.Random(seed)
    clients = {kind: server_for(kind).new_client() for kind in ("sftp", "ftps", "s3", "mail")}
    keys = KEYS | {
        "file_name": "gazette {number}" if seed % 2 else None,
        "answer_file": seed % 3 > 0,
        "height": "12in" if seed % 4 == 0 else None,
    }
    (tmp_path / "calm").mkdir()
    calm = Newsroom(open_engine(new_database()), tmp_path / "calm")
    for room, others in ((calm, []), (newsroom, [each.entry for each in clients.values()])):
        room.set_today(MONDAY)
        room.restock({Slot(level="easy"): 24})
        room.add(**keys, deliver_to=["out", *others])
        publication = read_publication(room.folder / "publication.toml").publication
        assign_ahead(room.engine, publication, room.now)
    calm.deliver()
    kills = killed(newsroom, newsroom.deliver, *somewhere(chance))
    # A destination's first visit sets the day from which missed issues are made up for.
    newsroom.deliver()
    today, skipped = 1, []
    for _ in range(6):
        action = chance.choice(["swap", "skip", "skip", "undo" if skipped else "swap", "sleep"])
        day = march(chance.randint(1, today + 2))
        skipped += [day] * (action == "skip")
        day = skipped.pop() if action == "undo" else day
        today += action == "sleep"
        for room in (calm, newsroom):
            room.set_today(march(today))
            assign_ahead(room.engine, publication, room.now)
            with suppress(GridpressError):  # The day may have no issue, in both alike.
                if action == "swap":
                    room.swap(day, force=True)
                elif action != "sleep":
                    room.skip(day, undo=action == "undo", force=True)
        calm.deliver()
        kills += killed(newsroom, newsroom.deliver, *somewhere(chance))
    newsroom.deliver()
    calm.engine.dispose()

    assert newsroom.problems() == ""
    expected, found = contents(calm.out), contents(newsroom.out)
    del expected["manifest.json"], found["manifest.json"]
    assert found == expected
    assert listed(newsroom.out) == listed(calm.out)
    for kind, client in clients.items():
        assert client.files() == expected, kind
    inbox = server_for("mail").inboxes[clients["mail"].url]
    assert len(inbox) - len({each["Message-ID"] for each in inbox}) <= kills
    firsts = {
        (name, each["Message-ID"])
        for each in inbox
        for name in attachments(each)
        if not each["Subject"].startswith("Correction")
    }
    assert max(Counter(name for name, _ in firsts).values()) == 1
    assert all(sent_at for (sent_at,) in newsroom.sql(LATEST))
    print(f"{kills} kills")


def listed(folder):
    return {
        name: each["sha256"] for name, each in manifest(folder).items() if not each["withdrawn"]
    }
