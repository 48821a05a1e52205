from datetime import timedelta

import pytest

from app.actions.stock import stock_with_cover
from publishing.calendar.store import assign
from tests.newsroom import EASY_WEEK, MONDAY, march

WEEKLY = {"mon": "easy"}
DAILY = {"week": EASY_WEEK}


def mondays(*weeks):
    return [MONDAY + timedelta(weeks=week) for week in weeks]


@pytest.fixture
def cover(newsroom, store, placeholders):
    """The weekly demand and the days of cover, on the first Monday with 10 unused puzzles."""

    def measure():
        newsroom.set_today(MONDAY)
        store(placeholders(10))
        (shelf,) = newsroom.do(stock_with_cover, newsroom.now)
        assert shelf.unused == 10
        return shelf.per_week, shelf.days_of_cover

    return measure


@pytest.mark.parametrize(
    ("papers", "expected"),
    [
        ([{}], (1, 70)),
        ([{"week": {"mon": ["easy", "easy"], "thu": "easy"}}], (3, 23)),
        ([{"skip": mondays(*range(1, 100, 2))}], (1, 140)),
        ([{"skip": mondays(-1, 40)}], (1, 70)),
        ([{"start": march(29)}], (1, 70)),
        ([{"end": march(8)}], (1, 70)),
        ([{"start": mondays(-9)[0], "end": mondays(-1)[0]}], (0, None)),
        ([{}, {"end": march(8)}], (2, 56)),
        ([{}, {"start": march(29)}], (2, 49)),
        ([{"skip": mondays(1, 2)}, {"follows": "p0", "skip": mondays(2, 3)}], (1, 77)),
        ([{"end": march(8)}, {"follows": "p0", "skip": mondays(1, 2)}], (1, 77)),
        ([{"every": 2}], (0.5, 140)),
        # The eleventh issue is on 1 January, in the week that begins on day 301.
        ([{"week": None, "month": {"1": "easy"}}], (0.23, 301)),
        ([{"month": {"first-mon": []}}], (0.77, 91)),
        ([{"dates": {march(2): ["easy"] * 3}}], (1, 49)),
        ([{"week": None, "dates": {march(16): ["easy"] * 10}}], (0, None)),
        ([{"week": None, "dates": {march(2): ["easy"] * 10, march(15): "easy"}}], (0, 14)),
        ([DAILY, {"follows": "p0", "days": ["thu"]}], (6, 11)),
        ([DAILY | {"end": march(6)}, {"follows": "p0", "days": ["thu"]}], (6, 35)),
    ],
)
def test_cover_follows_the_calendar(newsroom, cover, papers, expected):
    for number, keys in enumerate(papers):
        newsroom.add(f"p{number}", **({} if "follows" in keys else {"week": WEEKLY}) | keys)
    assert cover() == expected


def test_a_withdrawn_date_takes_nothing_until_it_is_brought_back(newsroom, cover):
    newsroom.add(week=WEEKLY)
    for day in mondays(1, 2, 3):
        newsroom.skip(day)
    newsroom.skip(march(8), undo=True)
    assert cover() == (1, 84)


def test_assigned_issues_are_not_counted_again(newsroom, cover):
    newsroom.add(week=WEEKLY, skip=mondays(1, 5))
    newsroom.add("echo", follows="gazette", skip=mondays(1, 5))
    newsroom.add("other", week=WEEKLY, end=march(15))
    for slug in ("gazette", "other"):
        newsroom.do(assign, slug, march(15))
    assert cover() == (2, 77)
