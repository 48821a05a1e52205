"""A paper with a `height`, from its file to its folder."""

import json
import re
import zipfile
from datetime import date
from io import BytesIO

import pypdfium2
import pytest

from app.actions.downloads import download_month, download_page, download_proof
from app.actions.issues import look_up_issue
from gridpress.errors import RequestError
from publishing.calendar.files import Role, pages_of
from publishing.calendar.store import read_calendar
from publishing.delivery.manifest import UnexplainedError
from publishing.pages.artwork import artwork_for
from tests.marks import BESIDE_A_HEADING, assert_printable, box, is_frame, largest_blank
from tests.newsroom import MONDAY, assert_continuous, contents, files_of, manifest, march
from tests.pictures import RED_FLAG, pdf_text

WEEKEND = [{"level": "beginner", "kind": kind} for kind in ("classic", "killer", "samurai")]
PAIRS = {"week": {day: ["easy", "beginner"] for day in ("mon", "tue", "wed")}}
PAGE = {"width": "6in", "height": "5in"}


def names(newsroom):
    return sorted(name.removeprefix("gazette-2027-03-") for name in contents(newsroom.out))[:-1]


def test_a_year_of_a_weekend_page(newsroom):
    (newsroom.folder / "logo.svg").write_text(RED_FLAG)
    size = {"width": "8in", "height": "10.5in"}
    newsroom.add(week={"sat": WEEKEND}, **size, logo="logo.svg", credit="Ours")
    records = newsroom.daily(MONDAY, date(2028, 2, 29))
    assert len(records) == 3 * 52
    assert_continuous(records)
    with newsroom.engine.connect() as connection:
        calendar = read_calendar(connection, "gazette")
        sheets = list(pages_of(calendar, calendar.leader))
        artwork = artwork_for(connection, calendar.leader, sheets)
    arrangements = set()
    for week, sheet in enumerate(sheets):
        assert_printable(page := artwork.drawing(sheet))
        arrangements.add(tuple(map(box, filter(is_frame, page.marks))))
        assert (page.width, page.height) == (576, 756)
        assert week > 1 or largest_blank(page) <= BESIDE_A_HEADING
        text = "".join(getattr(mark, "text", "") for mark in page.marks)
        for record in records[3 * week : 3 * week + 3]:
            assert record["files"] == [str(newsroom.out / f"gazette-{sheet.date}.json")]
            assert record["puzzle"].replace(".", "") in text
            assert all(answer["solution"] in text for answer in record["answers"])
    with pypdfium2.PdfDocument(artwork.file(sheets[-1], "pdf")) as document:
        assert [each.get_size() for each in document] == [(576, 756)]
    assert len(arrangements) == 2, "the first issue has no answers, and the others are alike"


def test_a_page_too_small_is_refused_with_the_least_that_would_do(newsroom):
    keys = {"week": {"sat": WEEKEND}, "width": "6in", "height": "6in"}
    with pytest.raises(
        RequestError, match=r"height: 6in by 6in .* classic, killer, sam"
    ) as refusal:
        newsroom.add(**keys)
    ways = re.findall(r"a (height|width) of at least ([\d.]+)in", str(refusal.value))
    assert [side for side, _ in ways] == ["height", "width"]
    for side, inches in ways:
        with pytest.raises(RequestError, match="too small"):
            newsroom.add(side, **keys | {side: f"{float(inches) - 0.01:.2f}in"})
        newsroom.add(side, **keys | {side: f"{inches}in"})
        assert len(newsroom.daily(march(6), march(13), side, formats=["svg"])) == 6
    with pytest.raises(RequestError, match=r"a width of at least 2.69in .*, and then a height"):
        newsroom.add(**keys | {"width": "2in", "height": "2in"})


@pytest.mark.parametrize(
    "more",
    [
        {"month": {"last-sun": WEEKEND}},
        {"dates": {"2029-12-25": WEEKEND}},
        {"previous": ["1234341221434..."] * 12},
    ],
)
def test_every_day_that_a_schedule_can_give_must_fit(newsroom, more):
    with pytest.raises(RequestError, match="gazette: height: "):
        newsroom.add(width="3.25in", height="5in", **more)


def test_a_leader_cannot_outgrow_its_followers_page(newsroom):
    newsroom.add()
    newsroom.add("small", follows="gazette", height="5in")
    with pytest.raises(RequestError, match="small: height: "):
        newsroom.update(week={"sat": WEEKEND})


def test_its_files_downloads_and_records(newsroom):
    newsroom.add(**PAIRS, **PAGE, end=march(2), answer_file=True)
    records = newsroom.daily(MONDAY, march(2), formats=["json", "txt"])
    stems = ["01", "02-answer", "02-last-answer", "02"]
    assert names(newsroom) == [f"{stem}.{each}" for stem in stems for each in ("json", "txt")]
    page = json.loads((newsroom.out / "gazette-2027-03-02.json").read_text())
    assert [each["id"] for each in page["puzzles"]] == [each["id"] for each in records[2:]]
    assert [each["solution"] for each in page["answers"]] == [r["solution"] for r in records[:2]]
    text = (newsroom.out / "gazette-2027-03-02.txt").read_bytes()
    assert re.findall(rb"No\. .*", text) == [b"No. 2", b"No. 2 (2)", b"No. 1", b"No. 1 (2)"]
    entry = manifest(newsroom.out)["gazette-2027-03-02.txt"]
    assert entry["fingerprints"] == [each["fingerprint"] for each in records[2:]]
    assert entry["fingerprint"] == records[2]["fingerprint"]

    call = newsroom.call
    download = download_page(call, "gazette", "2", "txt", 2, Role.PUZZLE)
    assert (download.name, download.content) == ("gazette-2027-03-02.txt", text)
    with zipfile.ZipFile(BytesIO(download_month(call, "gazette", "2027-03", "txt").content)) as z:
        assert len(z.namelist()) == 4
    assert "2 (2) classic" in pdf_text(download_proof(call, "gazette", "2027-03").content)[0]
    shown = look_up_issue(newsroom.call, "gazette", "2")
    assert [each["id"] for each in shown] == [each["id"] for each in records[2:]]


def test_a_pages_json_is_read_back_as_its_own_puzzles(newsroom, cli):
    week = {"mon": ["easy", {"level": "beginner", "kind": "x"}], "tue": "easy"}
    newsroom.add(week=week, **PAGE)
    records = newsroom.daily(MONDAY, march(2))
    pages = (newsroom.out / f"gazette-{day}.json" for day in (MONDAY, march(2)))
    read = cli("grade", *pages, "--json").records
    assert [each["fingerprint"] for each in read] == [each["fingerprint"] for each in records]


def test_a_swap_in_a_later_slot_replaces_the_page_and_the_next(newsroom):
    newsroom.add(**PAIRS, **PAGE, deliver_to="out", days_ahead=3, formats=["txt"])
    newsroom.set_today(date(2027, 2, 28))
    newsroom.deliver()
    stale = ["gazette-2027-03-01.txt", "gazette-2027-03-02.txt"]
    assert files_of(newsroom.swap(MONDAY, slot=2)) == stale
    assert "out of date" in newsroom.problems()
    assert newsroom.deliver() == [f"replaced {name}" for name in stale]
    assert (newsroom.deliver(), newsroom.problems()) == ([], "")

    listed = newsroom.out / "manifest.json"
    second = manifest(newsroom.out)[stale[0]]["fingerprints"][1]
    listed.write_text(listed.read_text().replace(second, "0" * len(second)))
    with pytest.raises(UnexplainedError, match="holds another puzzle"):
        newsroom.daily(MONDAY)


def test_a_height_can_come_and_go_while_a_paper_runs(newsroom):
    keys = PAIRS | {"width": "6in", "deliver_to": "out", "days_ahead": 1, "formats": ["txt"]}
    newsroom.add(**keys)
    newsroom.set_today(MONDAY)
    newsroom.deliver()
    assert "fingerprints" not in manifest(newsroom.out)["gazette-2027-03-01.txt"]

    newsroom.set_today(march(2))
    assert newsroom.update(**keys | PAGE).resend == ()
    assert sorted(newsroom.deliver()) == [
        "delivered gazette-2027-03-03.txt",
        "replaced gazette-2027-03-02.txt",
        "withdrawn gazette-2027-03-02-2.txt",
    ]
    assert names(newsroom) == ["01-2.txt", "01.txt", "02.txt", "03.txt"]

    newsroom.set_today(march(3))
    newsroom.update(**keys)
    assert sorted(newsroom.deliver()) == [
        "delivered gazette-2027-03-03-2.txt",
        "replaced gazette-2027-03-03.txt",
    ]
    # Tuesday's page still holds both puzzles, so a swap of one must bring the other's file too.
    newsroom.swap(march(2), slot=2, force=True)
    newsroom.deliver()
    assert names(newsroom) == [f"0{day}{slot}.txt" for day in "123" for slot in ("-2", "")]
    assert (newsroom.deliver(), newsroom.problems()) == ([], "")
