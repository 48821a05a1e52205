"""What a client holds, and what the ledger and the invoice say, when things change or fail."""

import hashlib
import json
import os
import random
import signal
import threading
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import pytest

from app.actions import delivery
from gridpress.errors import RequestError
from models import schema
from models.database import open_engine
from models.publishing.deliveries import doubt_deliveries
from publishing.delivery.destinations import CannotDeleteError, RefusedError
from publishing.delivery.destinations.sftp import SftpFolder
from publishing.delivery.plan import _lettering
from publishing.delivery.turns import Turns
from publishing.settings.previous import Previous
from publishing.settings.schedule import Slot
from tests.clients import Client
from tests.newsroom import EASY_WEEK, MONDAY, OLD_PUZZLE, contents, manifest, march
from tests.tools import each_seed

KEYS = {"week": EASY_WEEK, "days_ahead": 2, "formats": ["json"]}
SEEDS = int(os.environ.get("DELIVERY_SEEDS", 2))


def printed(newsroom, first, last, formats=("json",)):
    """The paper's files, by an export to a new folder."""
    out = newsroom.folder / f"check {len(list(newsroom.folder.iterdir()))}"
    newsroom.daily(first, last, out=out, formats=formats)
    return files_in(out)


def files_in(folder):
    return {name: data for name, data in contents(folder).items() if name != "manifest.json"}


def invoice(newsroom, month="2027-03"):
    """The issues, files and withdrawn files of each destination."""
    totals = delivery.report(newsroom.call, month).totals
    return [(each.issues, each.files, each.withdrawn) for each in totals]


def client_of(newsroom, server_for, kind):
    if kind == "folder":
        return Client("out", lambda: files_in(newsroom.out))
    return server_for(kind).new_client()


def spellings(client):
    """Of one folder on an SFTP server: with no login, and by a link that only its files betray."""
    login, _, place = client.url.removeprefix("sftp://").partition("@")
    folder = place[place.index("/") :]
    Path(f"{folder}-link").symlink_to(folder)
    return [client.url, f"sftp://{place}", f"sftp://{login}@{place}-link"]


@pytest.mark.parametrize("spelling", [1, 2], ids=["login", "link"])
def test_a_new_login_or_spelling_of_the_same_place_carries_on(stocked, server_for, spelling):
    client = server_for("sftp").new_client()
    stocked.add(**KEYS, deliver_to=client.entry)
    stocked.deliver()
    stocked.swap(march(2))
    stocked.skip(march(3))
    stocked.update(**KEYS, deliver_to=spellings(client)[spelling])
    done = ["replaced gazette-2027-03-02.json", "withdrawn gazette-2027-03-03.json"]
    assert (stocked.deliver(), stocked.problems()) == (done, "")
    assert client.files() == printed(stocked, MONDAY, march(3))
    assert invoice(stocked) == [(2, 2, 1)]


def test_a_new_login_that_finds_no_files_is_sent_the_coming_ones(stocked, server_for):
    client = server_for("sftp").new_client()
    stocked.add(**KEYS, deliver_to=client.entry)
    stocked.deliver()
    client.take_away()
    stocked.set_today(march(2))
    stocked.update(**KEYS, deliver_to=spellings(client)[1])
    stocked.deliver()
    assert client.files() == printed(stocked, march(2), march(4))
    assert invoice(stocked) == [(4, 4, 0)]


def test_another_place_starts_a_ledger_of_its_own(stocked, server_for):
    old, new = (server_for("sftp").new_client() for _ in range(2))
    stocked.add(**KEYS, deliver_to=old.entry)
    stocked.deliver()
    stocked.update(**KEYS, deliver_to=new.entry)
    assert len(stocked.deliver()) == 3
    assert invoice(stocked) == [(3, 3, 0)] * 2


@pytest.mark.parametrize("kind", ["folder", "mail"])
def test_a_format_that_is_taken_out_is_withdrawn_from_today_on(stocked, server_for, kind):
    client = client_of(stocked, server_for, kind)
    stocked.add(**KEYS | {"formats": ["json", "txt"]}, deliver_to=client.entry)
    stocked.deliver()
    stocked.set_today(march(2))
    stocked.update(**KEYS | {"days_ahead": 1}, deliver_to=client.entry)
    assert stocked.deliver() == [f"withdrawn gazette-2027-03-0{day}.txt" for day in (2, 3)]
    assert client.files().keys() == {*printed(stocked, MONDAY, march(3)), "gazette-2027-03-01.txt"}


def test_a_format_that_was_written_by_hand_stays_and_is_kept_right(stocked):
    stocked.add(**KEYS, deliver_to="out")
    stocked.daily(march(2), formats=["txt"])
    stocked.swap(march(2))
    stocked.deliver()
    by_hand = printed(stocked, march(2), march(2), ["txt"])
    assert files_in(stocked.out) == printed(stocked, MONDAY, march(3)) | by_hand


def test_the_upgrade_keeps_what_may_have_been_written_by_hand(new_database):
    with (engine := open_engine(new_database(empty=True))).begin() as connection:
        schema.migrate(connection, "0016")
        connection.exec_driver_sql("""
            INSERT INTO publications (slug, settings)
            VALUES ('gazette', '{"formats": ["pdf"], "answer_file": false}');
            INSERT INTO destinations (publication_id, address) VALUES (1, '/out'), (1, 's3://in');
            INSERT INTO deliveries
            SELECT id, file, 1, false, '', '2027-03-01', 1, role, 1, '{}', '{}', '', ''
            FROM destinations, (VALUES ('1.2.pdf', 'puzzle'), ('1.eps', 'puzzle'),
                ('1-answer.pdf', 'answer'), ('1-grid.pdf', 'grid')) AS files (file, role)
        """)
        schema.migrate(connection)
        kept = connection.exec_driver_sql("SELECT destination_id, file FROM deliveries WHERE extra")
        assert set(kept) == {(1, "1.eps"), (1, "1-answer.pdf"), (1, "1-grid.pdf")}
    engine.dispose()


def test_a_skipped_issue_whose_name_passes_on_is_not_invoiced(stocked):
    stocked.set_today(march(30))
    stocked.add(**KEYS, start=march(30), file_name="SU{number:04}", deliver_to="out")
    stocked.deliver()
    assert invoice(stocked) == [(2, 2, 0)]
    stocked.skip(march(31))
    assert invoice(stocked) == [(1, 1, 0)]
    stocked.deliver()
    assert json.loads(files_in(stocked.out)["SU0002.json"])["date"] == "2027-04-01"
    assert (invoice(stocked), invoice(stocked, "2027-04")) == ([(1, 1, 1)], [(1, 1, 1)])


def test_a_file_that_cannot_be_deleted_is_not_called_withdrawn(stocked, server_for, monkeypatch):
    client, tries = server_for("sftp").new_client(), []

    def refuse(drop, name):
        tries.append(name)
        raise CannotDeleteError("550 permission denied")

    monkeypatch.setattr(SftpFolder, "remove", refuse)
    stocked.add(**KEYS, deliver_to=client.entry)
    stocked.deliver()
    stocked.skip(march(2))
    assert stocked.deliver() == ["replaced gazette-2027-03-03.json"]
    stocked.now += timedelta(days=1)
    assert (stocked.deliver(), len(tries)) == (["delivered gazette-2027-03-04.json"], 1)
    must = "03-02.json could not be withdrawn, so the client must remove it: 550 permission denied"
    assert must in stocked.problems()
    assert invoice(stocked) == [(3, 3, 0)]

    assert (stocked.deliver(remedy="dismiss"), stocked.problems(), len(tries)) == ([], "", 1)
    client.take_away()
    stocked.skip(march(2), undo=True, force=True)
    assert "delivered gazette-2027-03-02.json" in stocked.deliver()
    assert (stocked.problems(), invoice(stocked)) == ("", [(4, 4, 0)])


def test_a_refused_correction_holds_up_no_other_and_waits_for_somebody(
    stocked, server_for, monkeypatch
):
    client, put, tries = server_for("sftp").new_client(), SftpFolder.put, []

    def refuse(drop, name, data):
        if name != "gazette-2027-03-02.json":
            return put(drop, name, data)
        tries.append(name)
        raise RefusedError("553 not allowed")

    stocked.add(**KEYS, deliver_to=client.entry)
    stocked.deliver()
    stocked.swap(march(2))
    with monkeypatch.context() as patch:
        patch.setattr(SftpFolder, "put", refuse)
        assert stocked.deliver() == ["replaced gazette-2027-03-03.json"]
        stocked.set_today(march(2))
        assert (stocked.deliver(), len(tries)) == (["delivered gazette-2027-03-04.json"], 1)
        assert "the client must not print the one that it has: 553" in stocked.problems()
    assert invoice(stocked) == [(3, 3, 0)]
    assert stocked.deliver() == []
    assert stocked.deliver(remedy="retry") == ["replaced gazette-2027-03-02.json"]
    assert (client.files(), stocked.problems()) == (printed(stocked, MONDAY, march(4)), "")
    assert invoice(stocked) == [(4, 4, 0)]


def test_a_refusal_stays_a_problem_when_its_date_has_passed(stocked, server_for, monkeypatch):
    put = SftpFolder.put

    def refuse(drop, name, data):
        if name == "gazette-2027-03-01.txt":
            raise RefusedError("553 not allowed")
        put(drop, name, data)

    monkeypatch.setattr(SftpFolder, "put", refuse)
    keys = KEYS | {"formats": ["json", "txt"]}
    stocked.add(**keys, deliver_to=server_for("sftp").new_client().entry)
    for day in (1, 2):
        stocked.set_today(march(day))
        stocked.deliver()
        assert "gazette-2027-03-01.txt was refused: 553 not allowed" in stocked.problems()
    assert (stocked.deliver(remedy="dismiss"), stocked.problems()) == ([], "")


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("kind", "change", "fate"),
    [
        ("folder", "swap", "is killed"),
        ("folder", "skip", "is killed"),
        ("sftp", "swap", "is killed"),
        ("mail", "swap", "goes on"),
    ],
)
def test_a_frozen_senders_turn_lapses_and_its_late_file_is_corrected(
    stocked, server_for, monkeypatch, kind, change, fate
):
    client = client_of(stocked, server_for, kind)
    stocked.add(**KEYS, deliver_to=client.entry)
    stocked.daily(march(3), out=stocked.folder / "assigned")

    def freeze(frame, event, argument):
        """As the second issue is about to be sent. Perhaps it dies as soon as that has gone."""
        sends = frame.f_code.co_name == "send" and "destinations" in frame.f_code.co_filename
        if sends and frame.f_locals[frame.f_code.co_varnames[1]].date == march(2):
            signal.raise_signal(signal.SIGSTOP)  # After `kill`, this thread would run on a little.
            return die if fate == "is killed" else None
        return None

    def die(frame, event, argument):
        return signal.raise_signal(signal.SIGKILL) if event == "return" else die

    if not (child := os.fork()):
        try:
            os.environ |= {"GRIDPRESS_LEASE_SECONDS": "2", "GRIDPRESS_DELIVERY_SECONDS": "600"}
            stocked.engine.dispose(close=False)
            threading.settrace(freeze)
            stocked.deliver()
        finally:
            os._exit(0)
    try:
        assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
        getattr(stocked, change)(march(2))
        stocked.deliver()
        right = printed(stocked, MONDAY, march(3))
        assert client.files() == right
    finally:
        os.kill(child, signal.SIGCONT)
        os.waitpid(child, 0)
    assert client.files() != right
    stocked.deliver()
    assert (client.files(), stocked.problems()) == (right, "")


def test_a_turn_is_not_awaited_for_ever(stocked, monkeypatch):
    stocked.add(**KEYS, deliver_to="out")
    with Turns(stocked.engine, 3600).take(str(stocked.out)), monkeypatch.context() as patch:
        patch.setenv("GRIDPRESS_LEASE_SECONDS", "1")
        patch.setenv("GRIDPRESS_DELIVERY_SECONDS", "0.01")
        assert stocked.deliver() == []
        assert "another process has been at work there for 1.03 s" in stocked.problems()
    assert (len(stocked.deliver()), stocked.problems()) == (3, "")


def test_after_a_restore_the_coming_issues_go_again_as_corrections(stocked, server_for):
    server = server_for("mail")
    stocked.add(**KEYS, deliver_to=(url := server.new_client().url))
    stocked.skip(march(4))
    stocked.deliver()
    stocked.set_today(march(3))
    stocked.do(doubt_deliveries, 1, march(3), march(5))
    stocked.deliver()
    stocked.set_today(march(4))
    stocked.deliver()
    assert [each["Subject"].partition(", No. ")[::2] for each in server.inboxes[url][3:]] == [
        ("Correction to Harbour Gazette", "3, 2027-03-03: replaces gazette-2027-03-03.json"),
        ("Correction to Harbour Gazette", "4, 2027-03-04: withdraws gazette-2027-03-04.json"),
        ("Correction to Harbour Gazette", "4, 2027-03-05: replaces gazette-2027-03-05.json"),
        ("Harbour Gazette", "5, 2027-03-06"),
    ]


def test_the_hash_of_a_former_suppliers_puzzle_is_the_one_in_clients_manifests():
    assert _lettering([Previous(puzzle=OLD_PUZZLE).spelled_out()]) == "1f568fee8decf18d"


@each_seed(SEEDS)
def test_a_client_holds_what_the_paper_prints_whatever_changes(newsroom, server_for, seed):
    chance, today = random.Random(seed), march(22)
    clients = [client_of(newsroom, server_for, kind) for kind in ("folder", "sftp", "mail")]
    logins = spellings(clients[1])
    choices = {
        "formats": [["json"], ["txt"], ["json", "txt"]],
        "file_name": [None, "SU{number:04}", "{slug}_{date:%d%m%y}"],
        "deliver_to": [["out", login, clients[2].url] for login in logins],
        "answer_file": [False, True],
        "days_ahead": [2, 4],
    }
    keys = {"start": today, "week": EASY_WEEK | {"wed": ["easy", "easy"]}}
    keys |= {key: chance.choice(values) for key, values in choices.items()}
    newsroom.set_today(today)
    newsroom.restock({Slot(level="easy"): 40})
    newsroom.add(**keys)
    skipped, corrections = [], 0
    for _ in range(14):
        corrections += sum(not each.startswith("delivered") for each in newsroom.deliver())
        assert newsroom.problems() == ""
        horizon = today + timedelta(keys["days_ahead"])
        # After `days_ahead` has shrunk, a later issue is there whole or not yet at all.
        days = [day for (day,) in newsroom.sql("SELECT date FROM issues") if day <= horizon]
        days += {
            date.fromisoformat(x["date"])
            for x in manifest(newsroom.out).values()
            if not x["withdrawn"] and x["date"] > str(horizon)
        }
        coming = printed(newsroom, today, horizon, keys["formats"])
        for day in (day for day in days if day > horizon):
            coming |= printed(newsroom, day, day, keys["formats"])
        months = [delivery.report(newsroom.call, month) for month in ("2027-03", "2027-04")]
        for client, address in zip(
            clients, [str(newsroom.out), *keys["deliver_to"][1:]], strict=True
        ):
            invoiced = [r for m in months for r in m.records if r["destination"] == address]
            standing = {each["file"]: each for each in invoiced if each["stands"]}
            held = client.files()
            checksums = {name: hashlib.sha256(data).hexdigest() for name, data in held.items()}
            assert {name: each["sha256"] for name, each in standing.items()} == checksums
            assert {x: held[x] for x in held if standing[x]["date"] >= today} == coming
        totals = [each for month in months for each in month.totals]
        assert (len({x.destination for x in totals}), sum(x.issues for x in totals)) == (
            3,
            3 * len(days),
        )

        for _ in range(chance.randint(1, 3)):
            action = chance.choice([*choices, "swap", "skip", "undo", "sleep", "sleep"])
            day = today + timedelta(chance.randint(1, keys["days_ahead"]))
            with suppress(RequestError):  # The day may have no issue.
                if action == "swap":
                    newsroom.swap(day)
                elif action == "skip":
                    newsroom.skip(day)
                    skipped.append(day)
                elif action == "undo" and skipped and skipped[-1] > today:
                    newsroom.skip(skipped.pop(), undo=True)
            if action == "sleep":
                newsroom.set_today(today := today + timedelta(1))
            elif action in choices:
                keys[action] = chance.choice([x for x in choices[action] if x != keys[action]])
                newsroom.update(**keys)
    assert corrections > 10
