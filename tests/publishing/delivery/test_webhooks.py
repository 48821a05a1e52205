"""Webhooks, against a receiver that has `standardwebhooks` verify each call."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from gridpress.errors import RequestError
from models.settings import Settings
from publishing.calendar.store import read_calendar
from publishing.delivery.destinations import try_out
from publishing.settings.addresses import Bounds, address_of
from publishing.settings.schedule import Slot
from tests.clients import new_certificate
from tests.newsroom import EASY_WEEK, MONDAY, march
from tests.publishing.delivery.test_dispatch import invoice
from tests.tools import each_seed

KEYS = {"week": EASY_WEEK | {"tue": ["easy", "easy"]}, "days_ahead": 2, "formats": ["json", "txt"]}


@pytest.fixture
def receiver(server_for):
    return server_for("webhook")


def heard(newsroom, client, **options):
    """In one pass: each call's type, day and number."""
    before = len(client.files())
    newsroom.deliver(**options)
    return [
        f"{each['type'][6:]} {int(each['data']['date'][-2:])} No. {each['data']['number']}"
        for each in client.files()[before:]
    ]


@pytest.mark.parametrize("file_name", [None, "SU{number:04}"])
def test_it_hears_once_of_each_new_corrected_and_withdrawn_issue(stocked, receiver, file_name):
    client = receiver.new_client()
    stocked.add(**KEYS, file_name=file_name, deliver_to=client.entry)
    assert heard(stocked, client) == ["ready 1 No. 1", "ready 2 No. 2", "ready 3 No. 3"]
    first = client.files()[0]
    assert first.keys() - {"id", "status"} == {"type", "timestamp", "data"}
    assert first["data"] == {"publication": "gazette", "date": "2027-03-01", "number": 1}
    assert heard(stocked, client) == []
    stocked.swap(march(3))
    assert heard(stocked, client) == ["corrected 3 No. 3"]
    stocked.skip(march(2))
    assert heard(stocked, client) == ["withdrawn 2 No. 2", "corrected 3 No. 2"]
    assert invoice(stocked)[0][0] == 2
    stocked.skip(march(2), undo=True)
    assert heard(stocked, client) == ["ready 2 No. 2", "corrected 3 No. 3"]
    assert (stocked.problems(), invoice(stocked)[0][0]) == ("", 3)
    assert len({each["id"] for each in client.files()}) == 8


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (503, "503 Service Unavailable: Ask the webmaster"),
        (404, "404 Not Found: Ask the webmaster"),
        (307, "307 Temporary Redirect, to /elsewhere; no redirect is followed"),
    ],
)
def test_a_call_that_fails_is_made_again_under_its_id_before_any_later_one(
    stocked, receiver, status, cause
):
    stocked.add(**KEYS, deliver_to=(client := receiver.new_client()).entry)
    receiver.answer = lambda event: status
    assert heard(stocked, client) == heard(stocked, client) == ["ready 1 No. 1"]
    assert f"the server answered: {cause} (to {client.url};" in stocked.problems()
    assert invoice(stocked) == []
    receiver.mend()
    assert (len(heard(stocked, client)), stocked.problems()) == (3, "")
    assert len({each["id"] for each in client.files()[:3]}) == 1


def test_a_call_that_is_refused_for_good_holds_up_no_other(stocked, receiver):
    stocked.add(**KEYS, deliver_to=(client := receiver.new_client()).entry)
    receiver.answer = lambda event: 422 if event["data"]["number"] == 1 else 200
    assert (len(heard(stocked, client)), heard(stocked, client)) == (3, [])
    assert "was refused: the server answered: 422" in stocked.problems()
    receiver.mend()
    assert (heard(stocked, client, remedy="retry"), stocked.problems()) == (["ready 1 No. 1"], "")


def test_a_trial_makes_one_call_and_names_what_is_wrong(receiver, monkeypatch, tmp_path):
    client = receiver.new_client()

    def problem(**environment):
        with monkeypatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            return try_out(address_of(client.entry), Settings()).problem

    assert problem() is problem(GRIDPRESS_SECRET_CMS=receiver.KEY[6:]) is None
    assert "401 Unauthorized" in problem(**receiver.wrong_login)
    assert "the secret cms is no key for a webhook" in problem(GRIDPRESS_SECRET_CMS="pass word!")
    assert "set GRIDPRESS_SECRET_CMS" in problem(GRIDPRESS_SECRET_CMS="")
    assert "certificate is not trusted" in problem(SSL_CERT_FILE=str(new_certificate(tmp_path)[0]))
    assert [each["type"] for each in client.files()] == ["test", "test"]


def test_the_web_may_name_only_the_very_webhook_that_was_opened(connection):
    url = "https://cms.example.com/hook?a=1"
    bounds = Bounds.of(connection, Settings(delivery_servers=f"cms={url},s3://bucket"), None)
    assert bounds.place(address_of({"url": url, "secret": "cms"}))
    others = [url + "1", url.replace("?", "/below?"), url.replace(".com", ".com:8443")]
    for other, secret in [(url, "ftp"), *((each, "cms") for each in others)]:
        with pytest.raises(RequestError, match="not open to the desk"):
            bounds.place(address_of({"url": other, "secret": secret}))


@each_seed(4)
def test_a_receiver_that_fails_at_random_ends_up_knowing_the_papers_issues(stocked, receiver, seed):
    chance, today, client = random.Random(seed), MONDAY, receiver.new_client()
    stocked.restock({Slot(level="easy"): 20})
    name = "SU{number}" if seed % 2 == 0 else None
    stocked.add(**KEYS | {"days_ahead": 4}, file_name=name, deliver_to=client.entry)
    for step in range(1, 13):
        # After a 500 it has acted on the call all the same, and after a 429 it has not.
        receiver.answer = lambda event: chance.choice([200, 200, 500, 429])
        stocked.deliver()
        day = today + timedelta(chance.randint(1, 4))
        action = chance.choice(["swap", "skip", "undo", "undo", "sleep"])
        with suppress(RequestError):  # The day may have no issue, or none to bring back.
            if action == "sleep":
                stocked.set_today(today := today + timedelta(1))
            elif action == "swap":
                stocked.swap(day)
            else:
                stocked.skip(day, undo=action == "undo")
        if step % 4 == 0:
            receiver.mend()
            stocked.deliver()
            latest = {x["data"]["date"]: x for x in client.files() if x["status"] != 429}
            known = {
                d: x["data"]["number"] for d, x in latest.items() if "withdrawn" not in x["type"]
            }
            paper = (calendar := stocked.do(read_calendar, "gazette")).paper("gazette")
            assert known == {str(day): calendar.number_of(paper, day) for day in paper.issues}
            assert stocked.problems() == ""
