import csv
import hashlib
import io
import json
from contextlib import nullcontext
from datetime import UTC, date, datetime

import openpyxl
import pytest

from app.cli.publishing import delivery
from models import schema
from models.database import open_engine
from publishing.settings.file import read_publication
from publishing.settings.schedule import Slot
from tests.newsroom import EASY_WEEK, MONDAY, march, write_publication

KEYS = {"week": EASY_WEEK, "days_ahead": 2, "formats": ["json"]}


@pytest.fixture
def newsroom(newsroom, monkeypatch):
    newsroom.set_today(MONDAY)
    monkeypatch.setattr(delivery, "calling", lambda: nullcontext(newsroom.call))
    newsroom.restock({Slot(level="easy"): 8})
    newsroom.add(**KEYS, deliver_to="out")
    return newsroom


def test_deliver_makes_one_pass_and_fails_for_a_paper_that_is_behind(newsroom, cli):
    newsroom.add("echo", follows="gazette", days_ahead=1, deliver_to="mailto:desk@example.com")
    first = {"publication": "gazette", "destination": str(newsroom.out), "action": "delivered"}
    records = cli("deliver", "gazette", "--json").records
    assert records == [first | {"file": f"gazette-2027-03-0{day}.json"} for day in (1, 2, 3)]
    newsroom.skip(march(3))
    done = cli("deliver", status=1)
    assert done.stdout.split() == ["withdrawn", "gazette-2027-03-03.json", str(newsroom.out)]
    assert "delivery of echo: mail is not set up; set GRIDPRESS_SMTP_URL" in done.stderr
    assert "choose from echo, gazette" in cli("deliver", "gazete", status=2).stderr


def test_deliver_overwrites_only_when_it_is_told_to(newsroom, cli):
    newsroom.out.mkdir()
    (newsroom.out / "gazette-2027-03-02.json").write_text("another puzzle")
    assert "deliver SLUG --overwrite" in cli("deliver", status=1).stderr
    assert "needs the slug" in cli("deliver", "--overwrite", status=2).stderr
    records = cli("deliver", "gazette", "--overwrite", "--json").records
    assert [each["action"] for each in records] == ["delivered", "replaced", "delivered"]


def test_the_report_lists_each_revision_that_a_client_was_sent(newsroom, cli, tmp_path):
    cli("deliver")
    newsroom.swap(march(2))
    cli("deliver")
    checksum = hashlib.sha256((newsroom.out / "gazette-2027-03-02.json").read_bytes()).hexdigest()
    newsroom.skip(march(3))
    cli("deliver")
    newsroom.daily(MONDAY, out=tmp_path / "a look of our own")
    report = "report", "--month", "2027-03"
    records = cli(*report, "--json").records
    assert [(r["number"], r["revision"], bool(r["withdrawn_at"])) for r in records] == [
        *[(1, 1, False), (2, 1, False), (2, 2, False)],
        *[(3, 1, False), (3, 2, True)],
    ]
    assert datetime.fromisoformat(records[2].pop("sent_at")) <= datetime.now(UTC)
    assert records[2] == {
        "publication": "gazette",
        "date": "2027-03-02",
        "number": 2,
        "file": "gazette-2027-03-02.json",
        "destination": str(newsroom.out),
        "revision": 2,
        "sha256": checksum,
        "withdrawn_at": None,
        "stands": True,
    }
    assert cli(*report).stdout.split()[-4:] == ["2", "2", "2", "1"]
    lines = list(csv.reader(io.StringIO(cli(*report, "--format", "csv").stdout)))
    assert [line[6] for line in lines] == ["sha256", *(each["sha256"] for each in records)]
    cli(*report, "--publication", "gazette", "--out", tmp_path / "march.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "march.xlsx").active.values)
    assert [["" if cell is None else str(cell) for cell in row] for row in rows] == lines
    assert cli("report", "--month", "2027-04", "--json").records == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--month", "March"), "is not a month"),
        (("--month", "2027-03", "--publication", "gazete"), "choose from gazette"),
        (("--month", "2027-03", "--out", "march.pdf"), "choose from csv, xlsx"),
    ],
)
def test_a_wrong_report_is_refused(newsroom, cli, arguments, message):
    assert message in cli("report", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("sftp:/user:hun:ter/2@x@host/in", "sftp:/user:***@host/in"),
        ("s3:/bucket/prefix", "s3:/bucket/prefix"),
        ("mailto:desk@example.com", "mailto:desk@example.com"),
    ],
)
def test_a_url_that_the_first_release_took_for_a_folder_stops_delivery(
    new_database, monkeypatch, cli, tmp_path, then, now
):
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url := new_database(empty=True))
    settings = read_publication(
        write_publication(tmp_path, start=date(2999, 1, 1))
    ).publication.as_dict()
    del settings["file_name"]
    with (engine := open_engine(url)).begin() as connection:
        schema.migrate(connection, "0001")
        folder = f"{tmp_path}/{then}"
        connection.exec_driver_sql(
            "INSERT INTO publications (slug, settings, delivery_problem) VALUES (%s, %s, %s)",
            ("gazette", json.dumps(settings | {"deliver_to": folder}), f"{folder}: disk full"),
        )
    engine.dispose()
    cli("migrate")
    assert cli("publication", "list", "--json").records[0]["deliver_to"] == f"{tmp_path}/{now}"
    assert "has a URL inside its path" in cli("deliver", status=1).stderr
    status = cli("status", status=1).stdout
    assert "has a URL inside its path" in status and "ter/2" not in status
    assert [path.name for path in tmp_path.iterdir()] == ["publication.toml"]
