"""Which puzzles a paper takes: edited first, rising through the week, and varied."""

from dataclasses import replace
from datetime import timedelta
from itertools import groupby, pairwise

import pytest

import gridpress
from models.pipeline.batches import unfinished_batches
from models.pipeline.presence import report_in
from publishing.book.choosing import take_spread
from publishing.calendar.choosing import minutes_by_day
from publishing.calendar.store import assign
from publishing.settings.schedule import Slot
from scheduler.ordering import order_urgently
from tests.newsroom import MONDAY, march

RISING = {"mon": "easy", "wed": "medium", "thu": "medium", "fri": "hard", "sat": "expert"}


def printed(newsroom):
    return newsroom.sql("""
        SELECT date, id, level, minutes, techniques, edited
        FROM editions JOIN puzzles ON id = puzzle_id WHERE retired_by IS NULL ORDER BY date
    """)


def assert_paced(rows):
    for _, week in groupby(rows, lambda row: row.date.isocalendar().week):
        minutes = [row.minutes for row in week]
        assert minutes == sorted(minutes)
    for level in ("medium", "hard", "expert"):
        hardest = [list(row.techniques)[-1] for row in rows if row.level == level]
        assert max(len(list(run)) for _, run in groupby(hardest)) <= 2


@pytest.mark.parametrize(("days", "at_a_time"), [(140, 140), (28, 2)])
def test_from_an_empty_stock_weeks_rise_and_techniques_vary(newsroom, days, at_a_time):
    newsroom.add(week=RISING)
    for ahead in range(at_a_time, days + 1, at_a_time):
        newsroom.do(assign, "gazette", MONDAY + timedelta(ahead - 1))
    assert_paced(rows := printed(newsroom))
    assert all(row.edited for row in rows)
    assert newsroom.sql("SELECT count(*) FROM puzzles") == [(len(rows),)] == [(days // 7 * 5,)]


def test_a_stock_is_chosen_from_in_the_same_way_also_for_a_swap(newsroom, store):
    for level in set(RISING.values()):
        store(gridpress.generate(level, 60, seed=1))
    newsroom.add(week=RISING)
    newsroom.restock = None
    newsroom.do(assign, "gazette", march(27))
    for day in (11, 12, 17):
        newsroom.swap(march(day))
    assert_paced(printed(newsroom))


def test_a_stock_that_fits_is_never_waited_for_and_a_service_makes_better(
    newsroom, engine, store, placeholders
):
    store(placeholders(3, "easy", minutes=9.0) + placeholders(3, "medium", minutes=7.0))
    newsroom.add(week={"mon": "easy", "tue": "medium"})
    newsroom.restock = None
    newsroom.do(assign, "gazette", march(9))
    assert newsroom.do(unfinished_batches) == []
    with engine.connect() as worker, engine.connect() as scheduler:
        for process, role in ((worker, "worker"), (scheduler, "scheduler")):
            report_in(process, role, temporary=False)
        newsroom.do(assign, "gazette", march(16))
    assert len(printed(newsroom)) == 6
    ordered = {each.level: each.request["minutes"] for each in newsroom.do(unfinished_batches)}
    assert (ordered["easy"][1], ordered["medium"][0]) == (8.0, 8.1)


def test_papers_and_books_take_edited_puzzles_first_and_then_old_stock(newsroom, store):
    made = gridpress.generate("easy", 6, seed=1)
    store(replace(p, edited=e) for p, e in zip(made, [False, False, True] * 2, strict=True))
    newsroom.restock = None
    newsroom.add(week={"mon": "easy"})
    newsroom.do(assign, "gazette", MONDAY)
    easy = Slot(level="easy")
    assert newsroom.do(take_spread, {easy: 2}, "b", spares=False) == {easy: [6, 1]}
    newsroom.do(assign, "gazette", march(8))
    assert [row.id for row in printed(newsroom)] == [3, 2]


@pytest.mark.parametrize(
    ("easygoing", "choosy"),
    [({"style": "plain"}, {"style": "edited"}), ({"minutes": "1-90"}, {"minutes": "5-7"})],
)
@pytest.mark.parametrize("taker", ["paper", "book"])
def test_the_choosier_slot_gets_the_only_puzzle_that_suits_it(
    newsroom, store, taker, easygoing, choosy
):
    first, second = gridpress.generate("easy", 2, seed=1)
    store([replace(first, minutes=6.0), replace(second, minutes=9.0, edited=False)])
    newsroom.restock = None
    slots = [{"level": "easy"} | each for each in (easygoing, choosy)]
    if taker == "paper":
        newsroom.add(week={"mon": slots})
        newsroom.do(assign, "gazette", MONDAY)
        ids = [row[0] for row in newsroom.sql("SELECT puzzle_id FROM editions ORDER BY slot")]
    else:
        needs = {Slot(**each): 1 for each in slots}
        taken = newsroom.do(take_spread, needs, "b", spares=False)
        ids = [taken[slot][0] for slot in needs]
    assert ids == [2, 1]


def test_a_slot_takes_any_option_and_may_leave_out_its_level(newsroom):
    week = {"mon": {"hardest": "X-Wing"}, "tue": {"level": "easy", "pattern": "heart", "steps": 3}}
    newsroom.add(week=week)
    monday, tuesday = newsroom.daily(MONDAY, march(2))
    assert (monday["level"], monday["rating"], tuesday["clues"]) == ("hard", 3.2, 32)
    assert tuesday["techniques"]["hidden-single-line"] >= 3


def test_an_order_for_a_slot_that_only_imports_can_fill_ends_at_once(engine):
    (batch,) = order_urgently(engine, {Slot(level="beginner", clues=17): 1})
    assert batch.status == "exhausted"
    assert "have had 22 to 80" in batch.reason


@pytest.mark.parametrize("levels", [["easy", "medium", "medium", "hard"], ["easy"] + 6 * ["hard"]])
def test_no_puzzle_suits_the_minutes_of_two_days(levels):
    week = {MONDAY + timedelta(days=n): Slot(level=level) for n, level in enumerate(levels)}
    bands = list(minutes_by_day(week).values())
    assert all(low <= high for low, high in bands)
    assert {round(later[0] - band[1], 1) for band, later in pairwise(bands)} == {0.1}
