"""Alerts, by Postfix and by webhook. The clock is the newsroom's."""

import os
import threading
from contextlib import closing, suppress
from datetime import timedelta
from functools import partial

import pytest
from sqlalchemy.exc import DBAPIError

from app.actions import status
from gridpress.errors import Problem, RequestError
from models.database import open_engine
from models.settings import Settings
from publishing.delivery.destinations import RefusedError
from publishing.delivery.destinations.folder import Folder
from scheduler.alerts import Alerts
from tests.deployment import Deployment, eventually
from tests.newsroom import EASY_WEEK, march
from tests.web import Web, words_on

KEYS = {"week": EASY_WEEK, "days_ahead": 1, "formats": ["json"], "deliver_to": "out"}


def wait(newsroom, schedulers, seconds=45, engine=None):
    """Each scheduler looks every 15 seconds, and all at the same moment."""

    def look(scheduler):
        with suppress(DBAPIError):
            scheduler.work(engine or newsroom.engine, newsroom.now)

    for _ in range(seconds // 15):
        newsroom.now += timedelta(seconds=15)
        threads = [threading.Thread(target=look, args=(each,)) for each in schedulers]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)


def schedulers(newsroom, alert_to, count=1):
    settings = Settings(alert_to=alert_to)
    find = partial(status.problems_for_alerts, settings)
    return [Alerts(settings, lambda engine: find(engine, newsroom.now)) for _ in range(count)]


def types(client):
    return [each["type"][6:] for each in client.files() if each["status"] < 300]


def test_a_broken_destination_gives_one_alert_a_daily_reminder_and_one_all_clear(
    stocked, server_for
):
    postfix = server_for("postfix")
    two = schedulers(stocked, url := postfix.new_client().url, 2)

    def subjects():
        return [
            each["Subject"].partition(": delivery of gazette")[0] for each in postfix.inbox(url)
        ]

    stocked.add(**KEYS)
    stocked.out.write_text("in the way")
    stocked.deliver()
    wait(stocked, two, 120)
    assert subjects() == ["Gridpress needs you"]
    assert f"{stocked.out} is a file" in postfix.inbox(url)[0].get_content()
    stocked.now += timedelta(hours=23)
    wait(stocked, two)
    assert len(subjects()) == 1
    stocked.now += timedelta(hours=1)
    wait(stocked, two)
    stocked.out.unlink()
    stocked.deliver()
    wait(stocked, two, 120)
    assert subjects()[1:] == ["Gridpress still needs you", "Gridpress, all clear. This is mended"]


def test_trouble_that_passes_or_flickers_gives_no_stream_of_messages(stocked, server_for):
    client, found = server_for("webhook").new_client(), []
    one = [Alerts(Settings(alert_to=f"cms={client.url}"), lambda _: found)]
    for is_there, seconds in [(1, 30), (0, 60), (1, 45), *[(0, 15), (1, 15)] * 3, (0, 45)]:
        found[:] = [Problem("new", f"worded anew at {stocked.now}")] * is_there
        wait(stocked, one, seconds)
    assert types(client) == ["raised", "cleared"]
    assert client.files()[0]["data"]["problems"][0]["code"] == "new"


def test_a_recipient_that_fails_is_tried_again_and_is_a_problem_for_the_others(stocked, server_for):
    receiver, mail = server_for("webhook"), server_for("mail")
    hook, inbox = receiver.new_client(), mail.inboxes[url := mail.new_client().url]
    one = schedulers(stocked, f"cms={hook.url}, {url}")
    receiver.answer = lambda event: 500
    stocked.sql("INSERT INTO unknown_proxies VALUES ('192.0.2.1')")
    wait(stocked, one, 180)
    assert "alerts do not reach the webhook at 127.0.0.1" in inbox[1]["Subject"]
    assert "hook1" not in str(stocked.sql("SELECT * FROM alert_recipients"))
    receiver.mend()
    wait(stocked, one, 120)
    assert (types(hook), len({each["id"] for each in hook.files()})) == (["raised"], 1)
    assert (len(inbox), "all clear" in inbox[2]["Subject"]) == (3, True)


def test_a_database_that_is_away_is_reported_all_the_same(stocked, server_for, tmp_path):
    client = server_for("webhook").new_client()
    one = schedulers(stocked, f"cms={client.url}")
    wait(stocked, one, 90, open_engine(f"postgresql:///gone?host={tmp_path}"))
    assert "cannot use the database" in client.files()[0]["text"]
    wait(stocked, one)
    assert types(client) == ["raised", "cleared"]


def test_each_refused_file_is_news(stocked, server_for, monkeypatch):
    client, put = server_for("webhook").new_client(), Folder.put

    def refuse(folder, name, data):
        if name != "manifest.json":
            raise RefusedError("not here")
        put(folder, name, data)

    monkeypatch.setattr(Folder, "put", refuse)
    one = schedulers(stocked, f"cms={client.url}")
    for days_ahead, change in ((1, stocked.add), (2, stocked.update)):
        change(**KEYS | {"days_ahead": days_ahead})
        stocked.deliver()
        wait(stocked, one)
    assert [len(each["data"]["problems"]) for each in client.files()] == [2, 1]


def test_only_stock_that_cannot_be_made_runs_out(newsroom, store, placeholders):
    def problems():
        return [str(each) for each in status.problems(newsroom.call)]

    rare = {"level": "easy", "clues": "17"}
    newsroom.add(week=EASY_WEEK, days_ahead=2, dates={str(march(20)): rare})
    newsroom.set_today(march(3))
    assert problems() == []
    newsroom.set_today(march(4))
    (problem,) = problems()
    assert "runs out for the issue of 2027-03-20 of gazette" in problem
    store(placeholders(1, clues=17))
    assert problems() == []


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("me@example.com", "looks like an address"),
        ("s3://bucket", "such as mailto:"),
        ("http://example.com/hook", "loopback"),
        ("mailto:me@example.com", "set GRIDPRESS_SMTP_URL"),
    ],
)
def test_a_wrong_recipient_is_refused_at_the_start(wrong, message):
    with pytest.raises(RequestError, match=f"GRIDPRESS_ALERT_TO.*{message}"):
        Alerts(Settings(alert_to=wrong), list)


def test_the_desk_has_the_scheduler_send_a_test(newsroom, server_for, shared_servers, cli):
    mail, url = server_for("mail"), os.environ["GRIDPRESS_DATABASE_URL"]
    inbox = mail.inboxes[to := mail.new_client().url]
    assert "set GRIDPRESS_ALERT_TO" in cli("test-alert", status=1).stderr
    with (
        closing(Deployment(shared_servers, newsroom.folder / "log", url)) as site,
        closing(Web(newsroom)) as web,
    ):
        site.start("scheduler", GRIDPRESS_ALERT_TO=f"{to},mailto:nobody@example.com")
        eventually(lambda: site.in_role("scheduler") and site.rows("TABLE alert_recipients"))
        ((newsroom.now,),) = site.rows("SELECT now()")
        editor = web.editor()
        for _ in range(2):  # A double click sends one, and so does a reload.
            sent = editor.post("/desk/service", data={"form_key": "one"})
            assert sent.headers["Location"] == "/desk/service"
        words = words_on(editor.get("/desk/service"))
        assert "A test was sent" not in words_on(editor.get("/desk/service"))
        assert f"A test was sent to {to[7:]}." in words
        assert "nobody@example.com was not reached: the mail server refused" in words
        assert f"Problems are reported to {to[7:]}." in words
        assert web.api.post("/alerts/test").json()["sent_to"] == [to[7:]]
    tests = [each for each in inbox if "A test by" in each["Subject"]]
    assert len({each["Message-ID"] for each in tests}) == 2
