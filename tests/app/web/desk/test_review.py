"""A change to a running paper does what its review says, and lists just those files."""

import re

from tests.app.web.desk.test_editing import SETTINGS, press
from tests.app.web.desk.test_papers import GAZETTE, LIST, listed
from tests.newsroom import EASY_WEEK, march
from tests.web import words_on

HARD_FRIDAY = {"week.fri.1.level": "hard"}


def reviewed(page):
    """The names of the paper's files in the review, after the month."""
    return set(re.findall(r"gazette-2027-03-([\w.-]+)", page.text.partition('id="review"')[2]))


def saved(editor, review):
    return editor.get(press(editor, review, "save").headers["location"])


def test_a_new_end_lists_the_last_answer_that_its_review_promised_and_no_other(web):
    web.publish(week=EASY_WEEK, formats=["txt"])
    editor = web.editor()
    for typed, files in (
        ({"end": "2027-03-06"}, {"06-last-answer.txt"}),
        ({"end": ""}, {"06-last-answer.txt"}),
        ({"end": "2027-03-05", "reassign_from": "2027-03-05"}, {"05-last-answer.txt", "06.txt"}),
    ):
        review = press(editor, editor.get(SETTINGS), "review", typed)
        assert reviewed(review) == listed(saved(editor, review)).keys() == files
        editor.post(LIST, data={"change": web.newsroom.sql("SELECT max(id) FROM changes")[0][0]})
    assert "This retires 1 puzzle for good" in words_on(review)


def test_a_schedule_that_was_declined_is_not_applied_with_a_later_change(web):
    before = web.publish(week=EASY_WEEK, through=13)
    editor = web.editor()
    review = press(editor, editor.get(SETTINGS), "review", HARD_FRIDAY)
    assert "Apply it to them" in review.text
    saved(editor, review)
    thursday = press(editor, editor.get(SETTINGS), "review", {"week.thu.1.level": "hard"})
    assert "Apply it to them" not in thursday.text
    assert "and to 2 more that differed before this change" in words_on(thursday)
    review = press(editor, editor.get(SETTINGS), "review", {"end": "2027-03-12"})
    assert "Apply it to them" not in review.text
    assert listed(saved(editor, review)).keys() == {"12-last-answer.pdf", "13.pdf"}
    assert web.newsroom.daily(march(5))[0]["id"] == before[5]["id"]


def test_nothing_is_saved_once_the_review_is_no_longer_true(web):
    web.publish(week=EASY_WEEK)
    web.publish("echo", follows="gazette")
    web.stock("hard", 2)
    editor = web.editor()
    typed = HARD_FRIDAY | {"reassign_from": "2027-03-05"}
    review = press(editor, editor.get(SETTINGS), "review", typed)
    assert reviewed(review) == {"05.pdf", "06.pdf"}
    web.newsroom.daily(march(13))
    again = press(editor, review, "save")
    assert "issues have changed since the review" in words_on(again)
    assert web.newsroom.sql("SELECT count(*) FROM changes") == [(0,)]
    outstanding = saved(editor, again)
    assert reviewed(again) == listed(outstanding).keys() == {"05.pdf", "06.pdf", "12.pdf", "13.pdf"}
    assert 'href="/desk/publications/echo/outstanding"' in outstanding.text


def test_a_new_look_lists_the_files_that_were_sent_by_hand(web):
    web.publish(week=EASY_WEEK, today=4, formats=["json"], deliver_to="out")
    editor = web.editor()
    for file in ("03.svg", "05.svg", "06.json"):
        editor.get(f"{GAZETTE}/2027-03-{file}")
    review = press(editor, editor.get(SETTINGS), "review", {"width": "4in"})
    assert reviewed(review) == listed(saved(editor, review)).keys() == {"05.svg"}
    saved(editor, press(editor, editor.get(SETTINGS), "review", {"width": "3.25in"}))
    assert listed(editor.get(LIST)) == {}
