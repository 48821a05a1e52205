import json
import os
import shutil
from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from models.pipeline.batches import URGENT, end_batch, unfinished_batches
from publishing.delivery.unattended import delivery_problems
from publishing.settings.schedule import Slot
from scheduler.delivery import deliver
from tests.deployment import Deployment, eventually
from tests.newsroom import MONDAY, Newsroom, assert_continuous, contents, manifest, march

KEYS = {"deliver_to": "out", "days_ahead": 3, "formats": ["json"]}
EASY_WEEK = dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat"], "easy")


@pytest.fixture
def newsroom(engine, tmp_path):
    newsroom = Newsroom(engine, tmp_path)
    newsroom.set_today(MONDAY)
    newsroom.add(**KEYS, week=EASY_WEEK)
    return newsroom


@pytest.fixture
def running(newsroom):
    newsroom.restock({Slot(level="easy"): 20})
    assert delivered(newsroom) == [1, 2, 3, 4]
    return newsroom


def delivered(newsroom):
    deliver(newsroom.engine, newsroom.now)
    return [date.fromisoformat(page["date"]).day for page in pages(newsroom)]


def pages(newsroom):
    return [json.loads(path.read_text()) for path in sorted(newsroom.out.glob("gazette-*"))]


def problems(newsroom):
    return " ".join(delivery_problems(newsroom.engine, newsroom.now))


def back_up(newsroom):
    """Give a function that puts the papers' tables back as they are now."""
    tables = ["changes", "editions", "issues"]
    for table in tables:
        newsroom.sql(f"CREATE TABLE old_{table} AS SELECT * FROM {table}")

    def restore():
        newsroom.sql(f"TRUNCATE {', '.join(tables)}")
        for table in tables:
            newsroom.sql(f"INSERT INTO {table} SELECT * FROM old_{table}")

    return restore


def test_a_public_paper_is_assigned_ahead_though_it_has_no_folder(newsroom):
    newsroom.update(week=EASY_WEEK, days_ahead=2, public=True, timezone="UTC")
    assert "2027-03-01 is not assigned, so readers cannot see it" in problems(newsroom)
    newsroom.restock({Slot(level="easy"): 20})
    assert (delivered(newsroom), newsroom.used(), problems(newsroom)) == ([], 3, "")


def test_it_catches_up_after_downtime(running):
    running.set_today(march(9))
    assert "tomorrow's file is missing" in problems(running)
    assert delivered(running) == [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12]
    assert_continuous(pages(running))
    assert problems(running) == ""


def test_a_pass_with_nothing_to_do_touches_nothing(running):
    before = {path: path.stat().st_ino for path in running.out.iterdir()}
    delivered(running)
    assert {path: path.stat().st_ino for path in running.out.iterdir()} == before


def test_files_that_were_taken_away_come_back_unless_they_are_past(running):
    for path in running.out.glob("gazette-*"):
        path.unlink()
    running.set_today(march(2))
    assert delivered(running) == [2, 3, 4, 5]
    assert {entry["revision"] for entry in manifest(running.out).values()} == {1}


def test_no_file_is_missing_before_a_day_without_an_issue(newsroom):
    newsroom.set_today(march(6))
    assert problems(newsroom) == ""


def test_changes_replace_files_and_raise_their_revision(running):
    running.swap(march(2))
    assert "tomorrow's file is out of date" in problems(running)
    running.skip(march(4))
    assert delivered(running) == [1, 2, 3]
    assert_continuous(pages(running))
    entries = manifest(running.out).values()
    assert [(e["revision"], e["withdrawn"]) for e in entries] == [(1, 0), (2, 0), (2, 0), (2, 1)]
    assert problems(running) == ""


def test_a_new_look_is_delivered_from_today(running):
    running.set_today(march(3))
    running.update(**KEYS, week=EASY_WEEK, name="New Gazette")
    delivered(running)
    assert [page["name"][:3] for page in pages(running)] == ["Har"] * 2 + ["New"] * 4


@pytest.mark.parametrize("lost", ["swap", "skip", "assignment"])
@pytest.mark.parametrize("day", [1, 6], ids=["at once", "when the date has passed"])
def test_it_stops_after_an_old_backup_is_restored(running, lost, day):
    restore = back_up(running)
    if lost == "assignment":
        running.set_today(march(2))
    else:
        getattr(running, lost)(march(4))
    delivered(running)
    before = contents(running.out)
    restore()
    running.set_today(march(day))
    delivered(running)
    assert contents(running.out) == before
    assert "An old backup may have been restored" in problems(running)

    running.daily(MONDAY, march(9), overwrite=True)
    delivered(running)
    assert_continuous(pages(running))
    assert problems(running) == ""


def test_a_later_swap_does_not_excuse_one_that_was_lost(running):
    restore = back_up(running)
    running.swap(march(3))
    delivered(running)
    before = contents(running.out)
    restore()
    running.swap(march(3))
    delivered(running)
    assert contents(running.out) == before
    assert "gazette-2027-03-03.json holds another puzzle" in problems(running)


@pytest.mark.parametrize("keep_manifest", [True, False])
def test_it_never_replaces_a_file_that_it_did_not_write(running, keep_manifest):
    shutil.copy(running.out / "gazette-2027-03-01.json", running.out / "gazette-2027-03-03.json")
    if not keep_manifest:
        (running.out / "manifest.json").unlink()
    assert delivered(running) == [1, 2, 1, 4]
    assert "gazette-2027-03-03.json is not the file that was written there" in problems(running)
    (running.out / "gazette-2027-03-03.json").unlink()
    assert (delivered(running), problems(running)) == ([1, 2, 3, 4], "")


def test_one_papers_trouble_does_not_hold_up_another(running):
    running.add("echo", follows="gazette", deliver_to="publication.toml/out")
    running.set_today(march(2))
    assert delivered(running) == [1, 2, 3, 4, 5]
    assert "delivery of echo" in problems(running)
    assert "delivery of gazette" not in problems(running)


def test_short_stock_is_ordered_once_while_the_rest_is_delivered(newsroom):
    newsroom.restock({Slot(level="easy"): 1})
    assert delivered(newsroom) == delivered(newsroom) == [1]
    (batch,) = newsroom.do(unfinished_batches)
    assert (batch.level, batch.requested, batch.priority) == ("easy", 3, URGENT)

    newsroom.do(end_batch, batch.id, "exhausted", None)
    delivered(newsroom)
    assert newsroom.do(unfinished_batches) == []
    assert f"batch {batch.id} for easy ended as exhausted" in problems(newsroom)


def test_a_mistyped_start_does_not_use_up_the_stock(newsroom):
    newsroom.update(**KEYS, start=date(2017, 3, 1))
    assert (delivered(newsroom), newsroom.do(unfinished_batches)) == ([], [])
    assert "`yes`" in problems(newsroom)


def test_the_running_service_fills_the_folder_from_an_empty_stock(engine, shared_servers, tmp_path):
    newsroom, today = Newsroom(engine, tmp_path), datetime.now(UTC).date()
    newsroom.add(**KEYS, start=today, week=EASY_WEEK | {"sun": "easy"})
    url = os.environ["GRIDPRESS_DATABASE_URL"]
    with closing(Deployment(shared_servers, tmp_path / "log", url)) as site:
        site.start("scheduler")
        site.start("worker")
        eventually(lambda: len(pages(newsroom)) >= 4)
    assert pages(newsroom)[0]["date"] == str(today)
    assert_continuous(pages(newsroom))
