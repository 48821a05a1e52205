import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from sqlalchemy.exc import IntegrityError

from gridpress.errors import RequestError
from models.publishing.editions import Appearance, appearances
from publishing.delivery.manifest import UnexplainedError
from publishing.pages.artwork import UnfitForPrintError
from publishing.settings.values import FORMATS
from tests.newsroom import (
    MONDAY,
    OLD_ANSWER,
    OLD_PUZZLE,
    SIX_DAYS,
    assert_continuous,
    contents,
    manifest,
    march,
)


def test_two_papers_get_a_year_each_at_the_same_moment(newsroom):
    weeks = {"gazette": SIX_DAYS, "herald": SIX_DAYS | {"sun": "easy"}}
    for slug, week in weeks.items():
        newsroom.add(slug, week=week, skip=[date(2027, 12, 25)])
    with ThreadPoolExecutor() as pool:
        slugs = ["gazette", "herald", "gazette"]
        gazette, herald, again = pool.map(lambda s: newsroom.daily(MONDAY, "2028-02-29", s), slugs)
    assert again == gazette
    assert (len(gazette), len(herald), len(manifest(newsroom.out))) == (313, 365, 678)
    assert len({record["fingerprint"] for record in gazette + herald}) == 678 == newsroom.used()
    for records, week in zip((gazette, herald), weeks.values(), strict=True):
        assert_continuous(records)
        for record in records:
            assert record["level"] == week[f"{date.fromisoformat(record['date']):%a}".lower()]


def test_exporting_again_gives_the_same_bytes_and_a_true_manifest(newsroom):
    newsroom.add(width="2in")
    newsroom.daily(MONDAY, march(2), formats=FORMATS)
    first = contents(newsroom.out)
    newsroom.daily(march(2), formats=FORMATS, out=newsroom.folder / "again")
    newsroom.daily(MONDAY, formats=FORMATS, out=newsroom.folder / "again")
    assert contents(newsroom.folder / "again") == first
    del first["manifest.json"]
    assert {
        name: (each["sha256"], each["revision"]) for name, each in manifest(newsroom.out).items()
    } == {name: (hashlib.sha256(data).hexdigest(), 1) for name, data in first.items()}


def test_a_later_date_assigns_all_before_it(newsroom):
    newsroom.add()
    (tuesday,) = newsroom.daily(march(9))
    assert (tuesday["number"], newsroom.used()) == (8, 8)
    assert_continuous(newsroom.daily(MONDAY, march(9)))


def test_the_first_slot_carries_answers_whose_slot_does_not_run(newsroom):
    week = {"mon": ["easy", "easy"], "fri": "easy", "sat": ["hard", "easy", "beginner"]}
    newsroom.add(week=week, first_number=50, previous=[OLD_PUZZLE])
    records = newsroom.daily(MONDAY, march(8))
    assert_continuous(records, 50, [OLD_ANSWER])
    assert [[answer["slot"] for answer in each["answers"]] for each in records[-2:]] == [
        [1, 3],
        [2],
    ]
    assert "gazette-2027-03-06-3.json" in contents(newsroom.out)


def test_slots_choose_by_symmetry_and_minutes(newsroom):
    newsroom.add(week={"mon": ["easy", {"level": "easy", "symmetry": "rot90"}]})
    newsroom.add("herald", week={"mon": {"level": "medium", "minutes": "6-9"}})
    assert [each["symmetry"] for each in newsroom.daily(MONDAY)] == ["rot180", "rot90"]
    assert all(6 <= each["minutes"] <= 9 for each in newsroom.daily(MONDAY, march(31), "herald"))


def test_the_last_answer_is_a_file_of_its_own_and_followers_go_on(newsroom):
    newsroom.add(end=march(7))
    newsroom.add(
        "echo", follows="gazette", start=march(5), skip=[march(6)], first_number=9, previous=[]
    )
    echo = newsroom.daily(march(5), march(9), "echo")
    gazette = newsroom.daily(MONDAY, march(31))
    assert [each["date"][-2:] for each in echo] == ["05", "08", "09"]
    assert_continuous(echo, 9)
    assert (len(gazette), gazette[4]["puzzle"]) == (6, echo[0]["puzzle"])
    last = json.loads((newsroom.out / "gazette-2027-03-06-last-answer.json").read_text())
    assert [each["solution"] for each in last["answers"]] == [gazette[-1]["solution"]]


def test_a_follower_prints_on_its_leaders_holiday(newsroom):
    newsroom.add(skip=[march(2)])
    newsroom.add("echo", follows="gazette")
    gazette, echo = newsroom.daily(MONDAY, march(3)), newsroom.daily(MONDAY, march(3), "echo")
    assert [each["id"] for each in gazette] == [echo[0]["id"], echo[2]["id"]]
    assert_continuous(gazette)
    assert_continuous(echo)
    newsroom.set_today(march(2))
    assert newsroom.do(appearances, [each["id"] for each in echo[1:]], newsroom.now) == {
        echo[1]["id"]: [Appearance("echo", march(2), 1, future=False)],
        echo[2]["id"]: [Appearance(slug, march(3), 1, future=True) for slug in ("gazette", "echo")],
    }


def test_today_is_the_papers_own(newsroom):
    newsroom.add(timezone="Pacific/Auckland")
    newsroom.set_today(march(2), hour=20)
    assert [each["date"] for each in newsroom.daily(None)] == ["2027-03-03"]
    assert [each["date"] for each in newsroom.daily(None, "tomorrow")] == [
        "2027-03-03",
        "2027-03-04",
    ]


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("2027-02-28", None, "before the start of gazette, 2027-03-01"),
        (None, None, "2027-02-20 is before the start"),
        (MONDAY, "2032-02-21", "over five years ahead"),
        (march(5), march(4), "is before the first"),
        ("1 March", None, "is not a date.*today or tomorrow"),
        ("2029-03-01", None, "would assign 628 issues.*`yes`"),
    ],
)
def test_a_wrong_date_uses_nothing(newsroom, first, last, message):
    newsroom.add()
    with pytest.raises(RequestError, match=message):
        newsroom.daily(first, last)
    assert (newsroom.sql("SELECT * FROM puzzles"), newsroom.out.exists()) == ([], False)


def test_more_than_400_issues_need_consent(newsroom):
    newsroom.add(week=dict.fromkeys([*SIX_DAYS, "sun"], "easy"))
    with pytest.raises(RequestError, match="401 issues"):
        newsroom.daily("2028-04-04")
    assert newsroom.daily("2028-04-04", confirmed=True)[0]["number"] == 401


@pytest.mark.parametrize(
    "damage", ["puzzle = repeat('.', 80) || right(solution, 1)", "solution = reverse(solution)"]
)
@pytest.mark.parametrize("day", [MONDAY, march(2)], ids=["as the puzzle", "as the answer"])
def test_a_damaged_puzzle_is_never_written(newsroom, damage, day):
    newsroom.add()
    (monday,) = newsroom.daily(MONDAY, out=newsroom.folder / "earlier")
    newsroom.sql(f"UPDATE puzzles SET {damage} WHERE id = {monday['id']}")
    with pytest.raises(UnfitForPrintError, match=f"gazette-{day}"):
        newsroom.daily(day, formats=["pdf"])
    assert contents(newsroom.out) == {}


def test_an_edition_keeps_the_level_it_was_printed_with(newsroom):
    newsroom.add()
    newsroom.daily(MONDAY, formats=["pdf"])
    before = contents(newsroom.out)
    newsroom.sql("UPDATE puzzles SET level = 'hard'")
    assert newsroom.daily(MONDAY, formats=["pdf"])[0]["level"] == "beginner"
    assert contents(newsroom.out) == before


def test_the_database_refuses_a_second_edition_of_a_puzzle(newsroom):
    newsroom.add()
    newsroom.daily(MONDAY)
    with pytest.raises(IntegrityError):
        newsroom.sql(
            "INSERT INTO editions SELECT puzzle_id, leader_id, date + 1, 1, wanted FROM editions"
        )


def test_a_swap_during_the_export_leaves_no_old_puzzle_behind(newsroom):
    newsroom.add()
    (old,) = newsroom.daily(MONDAY, out=newsroom.folder / "earlier")
    pending = [MONDAY]
    records = newsroom.daily(
        MONDAY, march(2), on_progress=lambda *_: pending and newsroom.swap(pending.pop())
    )
    on_disk = [json.loads(path.read_text()) for path in sorted(newsroom.out.glob("gazette*"))]
    assert on_disk[0]["id"] == records[0]["id"] != old["id"]
    assert_continuous(on_disk)


def test_an_interrupted_export_leaves_whole_files_and_goes_on(newsroom):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    newsroom.add()
    with pytest.raises(KeyboardInterrupt):
        newsroom.daily(MONDAY, march(6), on_progress=interrupt)
    assert set(contents(newsroom.out)) == {"manifest.json", *manifest(newsroom.out)}
    assert len(manifest(newsroom.out)) == 2
    assert_continuous(newsroom.daily(MONDAY, march(6)))


def test_nothing_outside_the_folder_is_touched(newsroom):
    newsroom.add()
    newsroom.daily(MONDAY)
    outside = newsroom.folder / "outside.json"
    outside.write_text("mine")
    (newsroom.out / "gazette-2027-03-02.json").symlink_to(outside)
    newsroom.daily(march(2))
    path = newsroom.out / "manifest.json"
    path.write_text(path.read_text().replace("gazette-2027-03-01", "../outside"))
    with pytest.raises(UnexplainedError, match=r"manifest\.json is damaged"):
        newsroom.daily(MONDAY)
    newsroom.daily(MONDAY, overwrite=True)
    assert outside.read_text() == "mine"
