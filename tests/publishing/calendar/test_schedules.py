"""Months, special dates, every second week, and followers that take only some days."""

import random
from datetime import date, timedelta

import pytest
from dateutil import rrule

from gridpress.errors import RequestError
from publishing.calendar.issues import Calendar, Paper
from publishing.settings.file import read_publication
from publishing.settings.publication import Publication
from tests.newsroom import EASY_WEEK, MONDAY, assert_continuous, files_of, march, write_publication

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
NTH = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
MONTHLY = {"week": None, "month": {"1": "easy"}}


def paper(start=MONDAY, **keys):
    return Paper(0, Publication.read({"slug": "a", "name": "A", "start": start} | keys))


def levels(through, **keys):
    (calendar := Calendar([paper(**keys)])).assign(calendar.leader, through)
    return {day: [each.wanted.level for each in slots] for day, slots in calendar.days.items()}


def test_every_kind_of_day_falls_where_dateutil_puts_it():
    chance = random.Random(1)
    cases = [({"month": {str(n): "easy"}}, {"bymonthday": n}) for n in (1, 15, 28, 29, 30, 31)]
    cases += [({"month": {"last": "easy"}}, {"bymonthday": -1})]
    for name, weekday in zip(WEEKDAYS, rrule.weekdays, strict=True):
        for word, nth in NTH.items():
            cases += [({"month": {f"{word}-{name}": "easy"}}, {"byweekday": weekday(nth)})]
        for every in (1, 2, 3):
            rule = {"freq": rrule.WEEKLY, "interval": every, "byweekday": weekday, "wkst": rrule.MO}
            cases += [({"week": {name: "easy"}, "every": every}, rule)]
    for keys, rule in cases:
        start, last = date(2026, 12, 1) + timedelta(chance.randrange(40)), date(2028, 4, 1)
        expected = rrule.rrule(**{"freq": rrule.MONTHLY} | rule, dtstart=start, until=last)
        assert list(levels(last, start=start, **keys)) == [each.date() for each in expected], keys


def test_a_date_wins_over_the_month_and_the_month_over_the_week():
    month = {"last-sun": "hard", "fourth-sun": "expert", "last": "medium", "Second Sunday": []}
    month |= {"31st": "beginner", "07": "medium"}
    dates = {"2027-03-07": ["hard", "hard"], "2027-03-09": "easy", "2027-04-04": []}
    assert levels(date(2027, 5, 30), week={"sun": "easy"}, every=2, month=month, dates=dates) == {
        march(7): ["hard", "hard"],
        march(9): ["easy"],
        march(21): ["easy"],
        march(28): ["expert"],
        march(31): ["beginner"],
        date(2027, 4, 7): ["medium"],
        date(2027, 4, 18): ["easy"],
        date(2027, 4, 25): ["expert"],
        date(2027, 4, 30): ["medium"],
        date(2027, 5, 2): ["easy"],
        date(2027, 5, 7): ["medium"],
        date(2027, 5, 16): ["easy"],
        date(2027, 5, 23): ["expert"],
        date(2027, 5, 30): ["hard"],
    }


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"month": {"32": "easy"}}, "month.32: is no day of a month; write 1 to 31, last"),
        ({"month": {"0": "easy"}}, "month.0: is no day of a month"),
        ({"month": {"fifth-mon": "easy"}}, "month.fifth-mon: is no day of a month"),
        ({"month": {"Monday": "easy"}}, r"month.Monday: is a day of the week; put it in \[week\]"),
        ({"month": {"1": "easy", "01": "hard"}}, "month: 1 and 01 are the same day"),
        ({"month": {"1": "hrad"}}, "month.1.level: unknown level"),
        ({"month": {"1": {"level": "easy", "x": 1}}}, "month.1.x: .*allowed are level, kind"),
        ({"month": {"1": "easy", "every": 2}}, "month.every: .*move it above the first"),
        ({"month": "easy"}, "month: must be a table"),
        ({"week": None, "month": {"1": []}}, "week: is missing"),
        ({"dates": {"2027-02-30": "easy"}}, "dates.2027-02-30: .*is not a date"),
        ({"dates": {str(MONDAY + timedelta(n)): [] for n in range(1001)}}, "at most 1,000"),
        ({"every": 0}, "every: must be at least 1"),
        ({"every": "2"}, "every: must be a whole number"),
        (MONTHLY | {"every": 2}, r"every: counts the weeks in which \[week\] holds"),
        ({"days": ["thu"]}, "days: chooses among a leader's days, so it needs `follows`"),
        ({"follows": "b", "days": ["thu", "thor"]}, "days: 'thor' is no day; write mon to sun"),
        ({"follows": "b", "days": []}, "days: is empty"),
        ({"follows": "b"} | MONTHLY, r"follows: stands in place of \[month\]"),
    ],
)
def test_a_wrong_schedule_names_its_key(tmp_path, keys, message):
    with pytest.raises(RequestError, match=message):
        read_publication(write_publication(tmp_path, **keys))


def test_a_follower_of_some_days_answers_its_own_last_puzzle(newsroom):
    newsroom.add(week=EASY_WEEK)
    newsroom.add("weekly", follows="gazette", days="Thursday", formats=["json"])
    newsroom.add("monthly", follows="gazette", days=["last-thu", 1], formats=["json"])
    weekly = newsroom.daily(MONDAY, march(31), "weekly")
    monthly = newsroom.daily(MONDAY, march(31), "monthly")
    daily = {each["date"]: each["id"] for each in newsroom.daily(MONDAY, march(25))}
    for records, days in ((weekly, [4, 11, 18, 25]), (monthly, [1, 25])):
        assert [each["id"] for each in records] == [daily[str(march(day))] for day in days]
        assert_continuous(records)

    def others(outcome):
        return [name for name in files_of(outcome) if not name.startswith("gazette")]

    assert others(newsroom.swap(march(10))) == []
    assert others(newsroom.swap(march(11))) == ["weekly-2027-03-11.json", "weekly-2027-03-18.json"]
    assert others(newsroom.skip(march(17), followers=True)) == []
    newsroom.skip(march(18), "weekly")
    assert_continuous(newsroom.daily(MONDAY, march(31), "weekly"))
    with pytest.raises(RequestError, match="weekly has no issue on 2027-03-05, a Friday"):
        newsroom.skip(march(5), "weekly")
    with pytest.raises(RequestError, match="no issue on 2027-03-26; its next is on 2027-04-01"):
        newsroom.skip(march(26), "monthly")


def test_a_follower_needs_room_only_for_the_days_that_it_takes(newsroom):
    large = {"level": "easy", "kind": "16x16"}
    newsroom.add(week={"thu": "easy", "sun": large})
    narrow = {"follows": "gazette", "width": "1.5in"}
    newsroom.add("weekly", **narrow, days=["thu"])
    with pytest.raises(RequestError, match="16x16"):
        newsroom.add("other", **narrow, days=["thu", "31"])
    for more in ({"month": {"29": large}}, {"dates": {"2031-12-25": large}}):
        with pytest.raises(RequestError, match=r"weekly: width: .*16x16"):
            newsroom.update(week={"thu": "easy"}, **more)


def test_a_name_needs_only_as_much_of_the_date_as_tells_the_issues_apart(newsroom):
    by_month = {"file_name": "{slug}_{date:%Y-%m}"}
    newsroom.add(**MONTHLY, **by_month)
    newsroom.add("echo", follows="gazette", **by_month)
    assert newsroom.daily(MONDAY)[0]["files"][0].endswith("gazette_2027-03.json")
    with pytest.raises(
        RequestError, match=r"echo: file_name: .*2027-04-01 and 2027-04-09 the same"
    ):
        newsroom.update(**MONTHLY, dates={"2027-04-09": "easy"})
    with pytest.raises(RequestError, match="2027-03-01 and 2027-03-15 the same"):
        newsroom.update(week=None, month={"15": "easy"}, **by_month)
    for pattern in ("{slug}", "{date:%d%m}", "{date:%a%d%m}", "{date:%-d%-m%y}"):
        with pytest.raises(RequestError, match=r"file_name: would give .* the same name"):
            newsroom.add("daily", file_name=pattern)


LONDON, PUBLIC = {"timezone": "Europe/London"}, {"public": True}


@pytest.mark.parametrize(
    ("leader", "follower", "note"),
    [
        (LONDON, LONDON | PUBLIC, "echo shows readers none of the puzzles of gazette"),
        (LONDON | {"embargo": False}, LONDON | PUBLIC, None),
        (LONDON | PUBLIC, {"timezone": "America/New_York"} | PUBLIC, None),
        (LONDON | PUBLIC, LONDON | PUBLIC, None),
        (LONDON, {"timezone": "Asia/Tokyo"}, None),
        (LONDON | {"end": march(5)}, LONDON | PUBLIC | {"start": march(6)}, None),
        ({}, {"days": ["sat", "sun"]}, "gazette has no puzzle on sun, so echo gets no issue"),
        ({}, {"days": "sun", "height": "5in", "rules": "Go."}, "gazette has no puzzle on sun"),
    ],
)
def test_a_doubtful_follower_is_pointed_out_whichever_paper_is_stored(
    newsroom, cli, leader, follower, note
):
    newsroom.add(**leader)
    follower = follower | {"follows": "gazette"}
    added = cli("publication", "add", write_publication(newsroom.folder, "echo", **follower))
    updates = newsroom.update("echo", **follower), newsroom.update(**leader)
    for told in (added.stderr, *("".join(map(str, each.notes)) for each in updates)):
        assert note in told if note else told == ""


def test_the_commands_show_a_schedule_and_keep_it_as_it_is(newsroom, cli):
    keys = {"every": 2, "month": {"last-sun": "hard", "2": []}, "dates": {"2027-02-14": "easy"}}
    file = write_publication(newsroom.folder, **keys)
    assert "dates: 2027-02-14 gets no issue" in cli("publication", "add", file).stderr
    assert "no keys" in cli("publication", "update", file).stdout
    shown = " ".join(cli("publication", "show", "gazette").stdout.split())
    assert '[month] 2 = [] last-sun = "hard" [dates] 2027-02-14 = "easy"' in shown
