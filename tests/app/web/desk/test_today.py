"""The desk's first page."""

from app.web.desk import today
from tests.newsroom import EASY_WEEK, march
from tests.web import words_on


def test_it_says_what_needs_doing_to_each_of_their_own_papers_or_that_all_is_well(web, monkeypatch):
    def said(browser):
        return words_on(browser.get("/desk/")).removeprefix("Today ")

    newsroom, editor = web.newsroom, web.editor()
    assert "Set up your first paper" in said(editor) and "No workers are running" in said(editor)
    monkeypatch.setattr(today, "is_served", lambda call: True)
    newsroom.add(week=EASY_WEEK, days_ahead=2)
    client = web.person("ben@example.com", "editor", "gazette")
    assert said(editor) == said(client) == "All is well: nothing needs doing today."

    newsroom.daily(march(1), march(3))
    newsroom.swap(march(2))
    newsroom.set_today(march(2))
    own = (
        "Harbour Gazette has 2 files to send again or withdraw. "
        "Harbour Gazette has no puzzles from Thursday 4 March 2027 on."
    )
    assert said(editor) == own
    scarce = {"fri": {"level": "hard", "clues": 17}}
    newsroom.add("rival", name="Rival", week=scarce, deliver_to="out")
    assert "runs out for the issue of 2027-03-05 of rival" in said(editor)
    newsroom.sql("UPDATE publications SET delivery_problem = 'it is short' WHERE slug = 'rival'")
    newsroom.add("post", name="Post", week=EASY_WEEK, approval=True)
    web.stock("easy", 3)
    web.api.post("/publications/post/editions", json={"from": "2027-03-03"})
    assert "Post has 3 issues waiting for approval, from Monday 1 March" in said(editor)
    assert "Delivery of Rival" in said(editor) and said(client) == own
