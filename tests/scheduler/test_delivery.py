import json
import os
import re
import shutil
import threading
import time
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from models.pipeline.batches import URGENT, end_batch, unfinished_batches
from models.publishing import deliveries as ledger
from models.settings import Settings
from publishing.calendar import store as loading
from publishing.delivery import plan
from publishing.delivery.destinations.folder import Folder
from publishing.settings.schedule import Slot
from scheduler import delivery
from scheduler.delivery import Courier
from tests.clients import HOST, Relay
from tests.deployment import Deployment, eventually
from tests.newsroom import EASY_WEEK, MONDAY, Newsroom, assert_continuous, contents, manifest, march

KEYS = {"deliver_to": "out", "days_ahead": 3, "formats": ["json"]}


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


def make_a_pass(newsroom):
    courier = Courier(newsroom.engine, Settings())
    courier.make_a_pass(newsroom.now)
    courier.wait()


def delivered(newsroom):
    make_a_pass(newsroom)
    return [date.fromisoformat(page["date"]).day for page in pages(newsroom)]


def pages(newsroom):
    return [json.loads(path.read_text()) for path in sorted(newsroom.out.glob("gazette-*"))]


def back_up(newsroom):
    """Give a function that puts the papers' tables back as they are now."""
    tables = ["changes", "editions", "issues", "destinations", "deliveries", "resendings"]
    for table in tables:
        newsroom.sql(f"CREATE TABLE old_{table} AS SELECT * FROM {table}")

    def restore():
        newsroom.sql(f"TRUNCATE {', '.join(tables)}")
        without_triggers = "SET LOCAL session_replication_role = replica"
        for table in tables:
            newsroom.sql(f"{without_triggers}; INSERT INTO {table} SELECT * FROM old_{table}")

    return restore


def test_a_public_paper_is_assigned_ahead_though_it_has_no_folder(newsroom):
    newsroom.update(week=EASY_WEEK, days_ahead=2, public=True, timezone="UTC")
    assert "2027-03-01 is not assigned, so readers cannot see it" in newsroom.problems()
    newsroom.restock({Slot(level="easy"): 20})
    assert (delivered(newsroom), newsroom.used(), newsroom.problems()) == ([], 3, "")


def test_it_catches_up_after_downtime(running):
    running.set_today(march(9))
    assert "tomorrow's file is missing" in running.problems()
    assert delivered(running) == [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12]
    assert_continuous(pages(running))
    assert running.problems() == ""


def test_a_pass_with_nothing_to_do_loads_no_calendar_and_touches_nothing(running, monkeypatch):
    before = {path: path.stat().st_ino for path in running.out.iterdir()}
    delivered(running)
    monkeypatch.delattr(loading, "Calendar")
    delivered(running)
    assert running.problems() == ""
    assert {path: path.stat().st_ino for path in running.out.iterdir()} == before


def test_files_that_were_taken_away_come_back_unless_they_are_past(running):
    for path in running.out.glob("gazette-*"):
        path.unlink()
    running.set_today(march(2))
    assert delivered(running) == [2, 3, 4, 5]
    assert {entry["revision"] for entry in manifest(running.out).values()} == {1}


def test_no_file_is_missing_before_a_day_without_an_issue(newsroom):
    newsroom.set_today(march(6))
    assert newsroom.problems() == ""


def test_changes_replace_files_and_raise_their_revision(running):
    running.swap(march(2))
    assert "tomorrow's file is out of date" in running.problems()
    running.skip(march(4))
    assert delivered(running) == [1, 2, 3]
    assert_continuous(pages(running))
    entries = manifest(running.out).values()
    assert [(e["revision"], e["withdrawn"]) for e in entries] == [(1, 0), (2, 0), (2, 0), (2, 1)]
    assert running.problems() == ""


def test_a_later_file_that_a_change_made_wrong_is_behind_unless_the_change_is_new(running):
    running.swap(march(4))
    running.sql(f"UPDATE changes SET made_at = '{running.now}'")
    assert running.problems() == ""
    running.now += timedelta(minutes=1)
    assert "still holds a file that is out of date: gazette-2027-03-04.json" in running.problems()
    assert (delivered(running), running.problems()) == ([1, 2, 3, 4], "")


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
    assert "An old backup may have been restored" in running.problems()

    running.daily(MONDAY, march(9), overwrite=True)
    running.now += timedelta(minutes=1)
    delivered(running)
    assert_continuous(pages(running))
    assert running.problems() == ""


def test_a_later_swap_does_not_excuse_one_that_was_lost(running):
    restore = back_up(running)
    running.swap(march(3))
    delivered(running)
    before = contents(running.out)
    restore()
    running.swap(march(3))
    delivered(running)
    assert contents(running.out) == before
    assert "gazette-2027-03-03.json holds another puzzle" in running.problems()


@pytest.mark.parametrize("keep_manifest", [True, False])
def test_it_never_replaces_a_file_that_it_did_not_write(running, keep_manifest):
    shutil.copy(running.out / "gazette-2027-03-01.json", running.out / "gazette-2027-03-03.json")
    if not keep_manifest:
        (running.out / "manifest.json").unlink()
    assert delivered(running) == [1, 2, 1, 4]
    assert "gazette-2027-03-03.json is not the file that was written there" in running.problems()
    (running.out / "gazette-2027-03-03.json").unlink()
    running.now += timedelta(minutes=1)
    assert (delivered(running), running.problems()) == ([1, 2, 3, 4], "")


def test_one_papers_trouble_does_not_hold_up_another(running):
    running.add("echo", follows="gazette", deliver_to="publication.toml/out")
    running.set_today(march(2))
    assert delivered(running) == [1, 2, 3, 4, 5]
    assert "delivery of echo" in running.problems()
    assert "delivery of gazette" not in running.problems()


@pytest.mark.parametrize("fault", ["settings", "drawing"])
def test_a_fault_in_one_paper_is_named_and_stops_no_later_one(running, monkeypatch, caplog, fault):
    running.add("echo", **KEYS | {"deliver_to": "echo"}, week=EASY_WEEK)
    if fault == "settings":
        running.sql("UPDATE publications SET settings = settings - 'name' WHERE slug = 'echo'")
    else:
        facts = plan.Plan.facts
        monkeypatch.setattr(plan.Plan, "facts", lambda p, s: 1 / (s.slug != "echo") and facts(p, s))
    running.set_today(march(2))
    assert delivered(running) == delivered(running) == [1, 2, 3, 4, 5]
    (problem,) = running.problems().splitlines()
    assert re.match("delivery of echo: (Validation|ZeroDivision)Error", problem)
    assert caplog.text.count("Traceback") == 1


def test_retries_back_off_until_the_paper_changes(newsroom, monkeypatch):
    newsroom.restock({Slot(level="easy"): 6})
    with closing(Relay()) as hung:
        monkeypatch.setenv("GRIDPRESS_DELIVERY_SECONDS", "0.01")
        newsroom.update(**KEYS | {"deliver_to": f"ftps://{HOST}:{hung.port}/"}, week=EASY_WEEK)
        failures = []
        for seconds in (0, 0, 4, 60, 9, 60, 19, 60):
            # A pause counts from the end of a try, so a slow machine only lengthens it.
            newsroom.now += timedelta(seconds=seconds)
            make_a_pass(newsroom)
            failures += newsroom.sql("SELECT failures FROM destinations")[0]
        assert failures == [1, 1, 1, 2, 2, 3, 3, 4]
        newsroom.swap(march(3))
        make_a_pass(newsroom)
        assert newsroom.sql("SELECT failures FROM destinations") == [(5,)]
    monkeypatch.delenv("GRIDPRESS_DELIVERY_SECONDS")
    newsroom.update(**KEYS, week=EASY_WEEK)
    assert (delivered(newsroom), newsroom.problems()) == ([1, 2, 3, 4], "")


def test_a_try_that_starts_after_its_deadline_still_takes_a_free_turn(newsroom, monkeypatch):
    monkeypatch.setenv("GRIDPRESS_DELIVERY_SECONDS", "1e-9")
    make_a_pass(newsroom)
    assert newsroom.sql("SELECT tried_for IS NOT NULL FROM destinations") == [(True,)]


def test_a_slow_ledger_is_not_blamed_on_the_destination(newsroom, monkeypatch):
    newsroom.restock({Slot(level="easy"): 4})
    record, recorded = ledger.record_deliveries, []

    def record_slowly(*arguments):
        time.sleep(0 if recorded else 2.1)
        recorded.append(record(*arguments))

    monkeypatch.setenv("GRIDPRESS_DELIVERY_SECONDS", "2")
    monkeypatch.setattr(ledger, "record_deliveries", record_slowly)
    assert (delivered(newsroom), newsroom.problems()) == ([1, 2, 3, 4], "")


def test_hung_destinations_hold_up_no_other_and_no_reader(running, monkeypatch, cli):
    monkeypatch.setattr(delivery, "SLOW_SECONDS", 0.05)
    stalled = running.folder / "stalled"
    answers, read = threading.Event(), Folder.read
    monkeypatch.setattr(
        Folder, "read", lambda f, name: (f.path != stalled or answers.wait()) and read(f, name)
    )
    courier = Courier(running.engine, Settings(delivery_seconds=3600))
    with closing(Relay()) as hung:
        places = ["stalled", url := f"ftps://{HOST}:{hung.port}/in", "open"]
        keys = KEYS | {"deliver_to": places, "public": True, "timezone": "UTC"}
        running.add("daily", **keys, week=EASY_WEEK)
        for day, last in ((2, 5), (3, 6)):
            running.set_today(march(day))
            name = f"-2027-03-0{last}.json"
            files = running.out / f"gazette{name}", running.folder / "open" / f"daily{name}"
            eventually(lambda f=files: courier.make_a_pass(running.now) or all(map(Path.exists, f)))
        eventually(lambda: len(running.sql("SELECT * FROM destinations WHERE problem > ''")) == 2)
        assert f"it does not answer; still waiting (to {stalled};" in running.problems()
        assert f"it does not answer; still waiting (to {url};" in running.problems()
        assert url in cli("status", status=1).stdout
        assert hung.calls == 1
    answers.set()
    courier.wait()
    assert (stalled / "daily-2027-03-05.json").exists()


def test_two_schedulers_send_each_file_once(newsroom):
    newsroom.restock({Slot(level="easy"): 4})
    sent = []
    couriers = [Courier(newsroom.engine, Settings(), lambda *s: sent.append(s)) for _ in range(2)]
    for courier in couriers:
        courier.make_a_pass(newsroom.now)
    for courier in couriers:
        courier.wait()
    assert len(sent) == len(set(sent)) == 4


def test_short_stock_is_ordered_once_while_the_rest_is_delivered(newsroom):
    newsroom.restock({Slot(level="easy"): 1})
    assert delivered(newsroom) == delivered(newsroom) == [1]
    (batch,) = newsroom.do(unfinished_batches)
    assert (batch.level, batch.requested, batch.priority) == ("easy", 3, URGENT)

    newsroom.do(end_batch, batch.id, "exhausted", None)
    delivered(newsroom)
    assert newsroom.do(unfinished_batches) == []
    assert f"batch {batch.id} for easy ended as exhausted" in newsroom.problems()


def test_trouble_with_assigning_is_over_once_the_issues_are_assigned(newsroom):
    newsroom.sql("UPDATE publications SET delivery_problem = 'the stock is short'")
    assert "the stock is short" in newsroom.problems()
    newsroom.daily(MONDAY, march(4))
    assert newsroom.problems() == ""


def test_a_mistyped_start_does_not_use_up_the_stock(newsroom):
    newsroom.update(**KEYS, start=date(2017, 3, 1))
    assert (delivered(newsroom), newsroom.do(unfinished_batches)) == ([], [])
    assert "assign them once yourself" in newsroom.problems()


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
