import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from sqlalchemy.exc import IntegrityError

from gridpress.errors import RequestError
from models.publishing.editions import Appearance, appearances
from publishing.delivery.folder import FolderConflictError
from publishing.pages.checking import UnfitForPrintError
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


def test_two_papers_get_a_year_each_at_the_same_moment(desk):
    weeks = {"gazette": SIX_DAYS, "herald": SIX_DAYS | {"sun": "easy"}}
    for slug, week in weeks.items():
        desk.add(slug, week=week, skip=[date(2027, 12, 25)])
    with ThreadPoolExecutor() as pool:
        slugs = ["gazette", "herald", "gazette"]
        gazette, herald, again = pool.map(lambda s: desk.daily(MONDAY, "2028-02-29", s), slugs)
    assert again == gazette
    assert (len(gazette), len(herald), len(manifest(desk.out))) == (313, 365, 678)
    assert len({record["fingerprint"] for record in gazette + herald}) == 678 == desk.used()
    for records, week in zip((gazette, herald), weeks.values(), strict=True):
        assert_continuous(records)
        for record in records:
            assert record["level"] == week[f"{date.fromisoformat(record['date']):%a}".lower()]


def test_exporting_again_gives_the_same_bytes_and_a_true_manifest(desk):
    desk.add(width="2in")
    desk.daily(MONDAY, march(2), formats=FORMATS)
    first = contents(desk.out)
    desk.daily(march(2), formats=FORMATS, out=desk.folder / "again")
    desk.daily(MONDAY, formats=FORMATS, out=desk.folder / "again")
    assert contents(desk.folder / "again") == first
    del first["manifest.json"]
    assert {
        name: (each["sha256"], each["revision"]) for name, each in manifest(desk.out).items()
    } == {name: (hashlib.sha256(data).hexdigest(), 1) for name, data in first.items()}


def test_a_later_date_assigns_all_before_it(desk):
    desk.add()
    (tuesday,) = desk.daily(march(9))
    assert (tuesday["number"], desk.used()) == (8, 8)
    assert_continuous(desk.daily(MONDAY, march(9)))


def test_the_first_slot_carries_answers_whose_slot_does_not_run(desk):
    week = {"mon": ["easy", "easy"], "fri": "easy", "sat": ["hard", "easy", "beginner"]}
    desk.add(week=week, first_number=50, previous=[OLD_PUZZLE])
    records = desk.daily(MONDAY, march(8))
    assert_continuous(records, 50, [OLD_ANSWER])
    assert [[answer["slot"] for answer in each["answers"]] for each in records[-2:]] == [
        [1, 3],
        [2],
    ]
    assert "gazette-2027-03-06-3.json" in contents(desk.out)


def test_slots_choose_by_symmetry_and_minutes(desk):
    desk.add(week={"mon": ["easy", {"level": "easy", "symmetry": "rot90"}]})
    desk.add("herald", week={"mon": {"level": "medium", "minutes": "6-9"}})
    assert [each["symmetry"] for each in desk.daily(MONDAY)] == ["rot180", "rot90"]
    assert all(6 <= each["minutes"] <= 9 for each in desk.daily(MONDAY, march(31), "herald"))


def test_the_last_answer_is_a_file_of_its_own_and_followers_go_on(desk):
    desk.add(end=march(7))
    desk.add(
        "echo", follows="gazette", start=march(5), skip=[march(6)], first_number=9, previous=[]
    )
    echo = desk.daily(march(5), march(9), "echo")
    gazette = desk.daily(MONDAY, march(31))
    assert [each["date"][-2:] for each in echo] == ["05", "08", "09"]
    assert_continuous(echo, 9)
    assert (len(gazette), gazette[4]["puzzle"]) == (6, echo[0]["puzzle"])
    last = json.loads((desk.out / "gazette-2027-03-06-last-answer.json").read_text())
    assert [each["solution"] for each in last["answers"]] == [gazette[-1]["solution"]]


def test_a_follower_prints_on_its_leaders_holiday(desk):
    desk.add(skip=[march(2)])
    desk.add("echo", follows="gazette")
    gazette, echo = desk.daily(MONDAY, march(3)), desk.daily(MONDAY, march(3), "echo")
    assert [each["id"] for each in gazette] == [echo[0]["id"], echo[2]["id"]]
    assert_continuous(gazette)
    assert_continuous(echo)
    desk.set_today(march(2))
    assert desk.do(appearances, [each["id"] for each in echo[1:]], desk.now) == {
        echo[1]["id"]: [Appearance("echo", march(2), 1, future=False)],
        echo[2]["id"]: [Appearance(slug, march(3), 1, future=True) for slug in ("gazette", "echo")],
    }


def test_today_is_the_papers_own(desk):
    desk.add(timezone="Pacific/Auckland")
    desk.set_today(march(2), hour=20)
    assert [each["date"] for each in desk.daily(None)] == ["2027-03-03"]
    assert [each["date"] for each in desk.daily(None, "tomorrow")] == ["2027-03-03", "2027-03-04"]


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("2027-02-28", None, "before the start of gazette, 2027-03-01"),
        (None, None, "2027-02-20 is before the start"),
        (MONDAY, "2032-02-21", "over five years ahead"),
        (march(5), march(4), "is before the first"),
        ("1 March", None, "is not a date.*today or tomorrow"),
        ("2029-03-01", None, "would assign 628 issues.*--yes"),
    ],
)
def test_a_wrong_date_uses_nothing(desk, first, last, message):
    desk.add()
    with pytest.raises(RequestError, match=message):
        desk.daily(first, last)
    assert (desk.sql("SELECT * FROM puzzles"), desk.out.exists()) == ([], False)


def test_more_than_400_issues_need_consent(desk):
    desk.add(week=dict.fromkeys([*SIX_DAYS, "sun"], "easy"))
    with pytest.raises(RequestError, match="401 issues"):
        desk.daily("2028-04-04")
    assert desk.daily("2028-04-04", confirmed=True)[0]["number"] == 401


@pytest.mark.parametrize(
    "damage", ["puzzle = repeat('.', 80) || right(solution, 1)", "solution = reverse(solution)"]
)
@pytest.mark.parametrize("day", [MONDAY, march(2)], ids=["as the puzzle", "as the answer"])
def test_a_damaged_puzzle_is_never_written(desk, damage, day):
    desk.add()
    (monday,) = desk.daily(MONDAY, out=desk.folder / "earlier")
    desk.sql(f"UPDATE puzzles SET {damage} WHERE id = {monday['id']}")
    with pytest.raises(UnfitForPrintError, match=f"gazette-{day}"):
        desk.daily(day, formats=["pdf"])
    assert contents(desk.out) == {}


def test_an_edition_keeps_the_level_it_was_printed_with(desk):
    desk.add()
    desk.daily(MONDAY, formats=["pdf"])
    before = contents(desk.out)
    desk.sql("UPDATE puzzles SET level = 'hard'")
    assert desk.daily(MONDAY, formats=["pdf"])[0]["level"] == "beginner"
    assert contents(desk.out) == before


def test_the_database_refuses_a_second_edition_of_a_puzzle(desk):
    desk.add()
    desk.daily(MONDAY)
    with pytest.raises(IntegrityError):
        desk.sql(
            "INSERT INTO editions SELECT puzzle_id, leader_id, date + 1, 1, wanted FROM editions"
        )


def test_a_swap_during_the_export_leaves_no_old_puzzle_behind(desk):
    desk.add()
    (old,) = desk.daily(MONDAY, out=desk.folder / "earlier")
    pending = [MONDAY]
    records = desk.daily(
        MONDAY, march(2), on_progress=lambda *_: pending and desk.swap(pending.pop())
    )
    on_disk = [json.loads(path.read_text()) for path in sorted(desk.out.glob("gazette*"))]
    assert on_disk[0]["id"] == records[0]["id"] != old["id"]
    assert_continuous(on_disk)


def test_an_interrupted_export_leaves_whole_files_and_goes_on(desk):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    desk.add()
    with pytest.raises(KeyboardInterrupt):
        desk.daily(MONDAY, march(6), on_progress=interrupt)
    assert set(contents(desk.out)) == {"manifest.json", *manifest(desk.out)}
    assert len(manifest(desk.out)) == 2
    assert_continuous(desk.daily(MONDAY, march(6)))


def test_nothing_outside_the_folder_is_touched(desk):
    desk.add()
    desk.daily(MONDAY)
    outside = desk.folder / "outside.json"
    outside.write_text("mine")
    (desk.out / "gazette-2027-03-02.json").symlink_to(outside)
    desk.daily(march(2))
    path = desk.out / "manifest.json"
    path.write_text(path.read_text().replace("gazette-2027-03-01", "../outside"))
    with pytest.raises(FolderConflictError, match=r"manifest\.json is damaged"):
        desk.daily(MONDAY)
    desk.daily(MONDAY, overwrite=True)
    assert outside.read_text() == "mine"
