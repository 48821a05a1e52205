import pytest

from app.actions.publications import show_publication
from gridpress.errors import RequestError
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
    (note,) = map(str, newsroom.update(week=NEW_WEEK).notes)
    assert "3 assigned dates" in note and "set `reassign_from` to 2027-03-02" in note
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
    assert files_of(rehearsal) == expected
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


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"start": march(2)}, "start: .*`reassign_from` to 2027-03-01"),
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
    before = show_publication(newsroom.call, "gazette").record
    with pytest.raises(RequestError, match=message):
        newsroom.update(credit="new", **keys)
    assert (show_publication(newsroom.call, "gazette").record, newsroom.used()) == (before, 3)


def test_a_take_over_can_be_corrected_before_it_starts(newsroom):
    newsroom.add()
    before = newsroom.daily(MONDAY, march(2))
    newsroom.update(first_number=900, previous=[], options={"reassign_from": MONDAY})
    newsroom.daily(MONDAY)
    outcome = newsroom.update(first_number=900, previous=[OLD_PUZZLE])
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
    outcome = newsroom.update(week=NEW_WEEK, options=options)
    assert files_of(outcome) == ["gazette-2027-03-02.pdf", "gazette-2027-03-03.pdf"]
    assert "`force`" in str(outcome.notes[0])


def test_a_new_end_or_skip_holds_for_coming_issues_and_can_be_taken_back(newsroom):
    newsroom.add()
    before = newsroom.daily(MONDAY, march(6))
    newsroom.set_today(march(2))
    for keys in ({"end": MONDAY}, {"skip": [march(2)]}):
        with pytest.raises(RequestError, match=r"2027-03-02 is today or earlier.*`force`"):
            newsroom.update(**keys)
    update = newsroom.update(end=march(4), skip=[march(3)])
    assert files_of(update) == ["gazette-2027-03-04.pdf", "gazette-2027-03-04-last-answer.pdf"]
    assert files_of(update, "withdraw") == [f"gazette-2027-03-0{day}.pdf" for day in (3, 5, 6)]
    shortened = newsroom.daily(MONDAY, march(6))
    assert [each["id"] for each in shortened] == [before[place]["id"] for place in (0, 1, 3)]
    assert_continuous(shortened)
    assert (update.notes, update.retired) == ((), 0)
    newsroom.update()
    assert newsroom.daily(MONDAY, march(6)) == before


def test_a_running_paper_gains_no_issue_in_the_past(newsroom):
    newsroom.add(skip=[march(2)])
    saturday = newsroom.daily(MONDAY, march(6))[-1]
    newsroom.set_today(march(8))
    (note,) = newsroom.update(week=NEW_WEEK).notes
    assert "skips the past dates that this would add: 1, from 2027-03-07" in str(note)
    (monday,) = newsroom.daily(march(7), march(8))
    assert (monday["number"], monday["answers"][0]["solution"]) == (6, saturday["solution"])


def test_previous_cannot_answer_a_puzzle_before_the_paper_that_has_it(newsroom):
    newsroom.add(end=march(8))
    puzzles = {each["date"][-1]: each["puzzle"] for each in newsroom.daily(MONDAY, march(8))}
    newsroom.add("herald")
    newsroom.set_today(march(3))
    for day, start in (("5", 4), ("5", 20), ("3", 3), ("8", 8)):
        refusal = f"previous: is the puzzle of gazette for 2027-03-0{day}"
        for store, slug in ((newsroom.add, "post"), (newsroom.update, "herald")):
            with pytest.raises(RequestError, match=refusal):
                store(slug, start=march(start), previous=[puzzles[day]])
    assert newsroom.add("past", start=march(3), previous=[puzzles["2"]])
    assert newsroom.add("successor", start=march(9), previous=[puzzles["8"]])
