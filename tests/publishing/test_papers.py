import pytest

from gridpress.errors import RequestError
from publishing.papers import describe_publication
from tests.newsroom import (
    MONDAY,
    OLD_ANSWER,
    OLD_PUZZLE,
    SIX_DAYS,
    assert_continuous,
    files_of,
    march,
)

NEW_WEEK = SIX_DAYS | {"tue": "hard", "sun": "easy"}


def assignment(records):
    return [(each["date"], each["number"], each["id"], each["level"]) for each in records]


def test_adding_again_is_harmless_only_if_nothing_differs(newsroom):
    assert (newsroom.add(), newsroom.add()) == (True, False)
    with pytest.raises(RequestError, match="slug: gazette exists already"):
        newsroom.add(name="Another")


def test_an_edit_to_appearance_redraws_the_same_puzzles(newsroom):
    newsroom.add()
    before = newsroom.daily(MONDAY, march(6))
    update = newsroom.update(width="2in", level_names={"beginner": "Gentle"})
    after = newsroom.daily(MONDAY, march(6))
    assert update.changed == ("width", "level_names")
    assert (assignment(after), after[0]["level_name"]) == (assignment(before), "Gentle")


def test_an_edit_to_the_schedule_leaves_assigned_dates_and_says_so(newsroom):
    newsroom.add()
    before = newsroom.daily(MONDAY, march(9))
    (note,) = newsroom.update(week=NEW_WEEK, skip=[march(3)]).outcome.notes
    assert "4 of them" in note
    assert "`reassign_from 2027-03-02`" in note
    newsroom.add("echo", follows="gazette")
    after, echo = newsroom.daily(MONDAY, march(16)), newsroom.daily(MONDAY, march(16), "echo")
    assert after[:8] == before
    assert [(each["date"][-2:], each["level"]) for each in after[-3:]] == [
        ("14", "easy"),
        ("15", "beginner"),
        ("16", "hard"),
    ]
    assert assignment(echo) == assignment(after)


def test_reassigning_applies_the_schedule_as_the_dry_run_said(newsroom):
    newsroom.add()
    newsroom.add("echo", follows="gazette")
    newsroom.daily(MONDAY, march(16), "echo")
    before = newsroom.daily(MONDAY, march(16))
    options = {"reassign_from": march(8)}
    rehearsal = newsroom.update(week=NEW_WEEK, options=options | {"dry_run": True})
    assert (newsroom.daily(MONDAY, march(16)), len(newsroom.sql("SELECT id FROM puzzles"))) == (
        before,
        14,
    )
    assert newsroom.update(week=NEW_WEEK, options=options) == rehearsal
    days = ["09", "10", "14", "15", "16"]
    expected = [f"{slug}-2027-03-{day}.pdf" for slug in ("echo", "gazette") for day in days]
    assert files_of(rehearsal.outcome) == expected
    after = newsroom.daily(MONDAY, march(16))
    assert_continuous(after)
    assert assignment(newsroom.daily(MONDAY, march(16), "echo")) == assignment(after)
    fresh = [each for each in after if each["id"] not in {old["id"] for old in before}]
    assert [(each["date"][-2:], each["level"]) for each in fresh] == [
        ("09", "hard"),
        ("14", "easy"),
        ("16", "hard"),
    ]


def test_reassigning_keeps_puzzles_that_only_change_slots(newsroom):
    newsroom.add(week={"mon": ["easy", "hard"]})
    easy, hard = newsroom.daily(MONDAY)
    newsroom.update(week={"mon": ["hard", "easy"]}, options={"reassign_from": MONDAY})
    assert [each["id"] for each in newsroom.daily(MONDAY)] == [hard["id"], easy["id"]]


def test_an_earlier_end_withdraws_issues_when_it_is_reassigned(newsroom):
    newsroom.add()
    newsroom.daily(MONDAY, march(4))
    newsroom.set_today(march(2))
    assert "`reassign_from 2027-03-03`" in newsroom.update(end=march(2)).outcome.notes[0]
    outcome = newsroom.update(end=march(2), options={"reassign_from": "tomorrow"}).outcome
    assert files_of(outcome) == ["gazette-2027-03-02-last-answer.pdf"]
    assert "gazette-2027-03-03.pdf" in files_of(outcome, "withdraw")


def test_a_weekday_added_in_the_past_is_pointed_out(newsroom):
    newsroom.add()
    newsroom.daily(march(6))
    newsroom.set_today(march(8))
    assert "2027-03-07 has passed" in newsroom.update(week=NEW_WEEK).outcome.notes[0]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start": march(2)}, "start: .*`reassign_from 2027-03-01`"),
        ({"first_number": 7, "previous": []}, "first_number: .*keep 1"),
        ({"follows": "herald"}, "follows: cannot change"),
        ({"options": {"reassign_from": "today"}}, "today or earlier.*`force`"),
        ({"previous": [OLD_PUZZLE]}, "today or earlier.*`force`"),
        ({"name": "Gazette 数独"}, r"name: .*lacks the character '数' \(U\+6570"),
        ({"week": {"mon": {"level": "easy", "symbols": "☃BCDEFGHI"}}}, "symbols: .*SNOWMAN"),
        ({"slug": "unheard-of"}, "unknown publication"),
    ],
)
def test_a_refused_update_changes_nothing(newsroom, keys, message):
    newsroom.add()
    newsroom.add("herald")
    newsroom.daily(march(3))
    newsroom.set_today(march(2))
    before = newsroom.do(describe_publication, "gazette")
    with pytest.raises(RequestError, match=message):
        newsroom.update(credit="new", **keys)
    assert (newsroom.do(describe_publication, "gazette"), newsroom.used()) == (before, 3)


def test_a_take_over_can_be_corrected_before_it_starts(newsroom):
    newsroom.add()
    before = newsroom.daily(MONDAY, march(2))
    newsroom.update(first_number=900, previous=[], options={"reassign_from": MONDAY})
    newsroom.daily(MONDAY)
    outcome = newsroom.update(first_number=900, previous=[OLD_PUZZLE]).outcome
    assert files_of(outcome) == ["gazette-2027-03-01.pdf"]
    after = newsroom.daily(MONDAY, march(2))
    assert_continuous(after, 900, [OLD_ANSWER])
    assert [each["id"] for each in after] == [each["id"] for each in before]
    published = "SELECT puzzle FROM puzzles JOIN uses ON id = puzzle_id WHERE purpose = 'published'"
    assert newsroom.sql(published) == [(OLD_PUZZLE,)]


def test_a_follower_needs_a_leader_with_a_week(newsroom):
    newsroom.add()
    newsroom.add("herald")
    newsroom.add("echo", follows="herald")
    with pytest.raises(RequestError, match="follows: echo is a follower itself; follow herald"):
        newsroom.add("post", follows="echo")
    with pytest.raises(RequestError, match="follows: unknown publication 'times'"):
        newsroom.add("post", follows="times")
    newsroom.update("echo", follows="gazette")
    assert assignment(newsroom.daily(MONDAY, slug="echo")) == assignment(newsroom.daily(MONDAY))


def test_a_dry_run_tells_that_force_will_be_needed(newsroom):
    newsroom.add()
    newsroom.daily(march(3))
    newsroom.set_today(march(2))
    options = {"reassign_from": "today", "dry_run": True}
    outcome = newsroom.update(week=NEW_WEEK, options=options).outcome
    assert files_of(outcome) == ["gazette-2027-03-02.pdf", "gazette-2027-03-03.pdf"]
    assert "`force`" in outcome.notes[0]
