"""A puzzle's life, on the desk alone."""

from datetime import date

import pytest
from playwright.sync_api import expect

import gridpress
from tests.app.web.browser.editor import KeyboardEditor
from tests.app.web.test_life import archive, disguised
from tests.newsroom import EASY_WEEK, OLD_PUZZLE, march

pytestmark = pytest.mark.long


@pytest.fixture
def screen():
    return "phone"


@pytest.fixture
def desk(editor):
    class Desk(KeyboardEditor):
        def click(self, name):
            self._named(name).click()

        def fill(self, label, text):
            editor.get_by_label(label, exact=True).fill(str(text))

    return Desk(editor)


def test_second_rights_are_sold_a_month_is_approved_and_a_complaint_is_traced(desk, web):
    first = web.publish(week=EASY_WEEK, today=1)[2]
    web.stock("easy", 20)
    page = desk.page
    page.goto("/desk/publications/gazette/settings")
    page.locator("summary", has_text="Followers").click()
    desk.click("Add a follower")
    desk.fill("Name", "Late Post")
    desk.fill("Days later", 14)
    desk.fill("First issue", "2027-03-15")
    page.get_by_label("An editor approves each issue").check()
    desk.click("Review the paper")
    desk.click("Add the paper")
    desk.click("Assign 15 issues")
    desk.click("Assign them")
    desk.sees("To approve")
    with page.expect_download():
        desk.click("Download the proof")
    desk.click("Approve 15 issues")
    expect(page.get_by_role("button", name="Download the month")).to_be_visible()

    page.goto("/desk/puzzles")
    desk.fill("Trace or paste a puzzle", disguised(first["puzzle"]))
    desk.click("Find it")
    desk.sees("gazette, No. 2, 2 March 2027")
    desk.click("late-post, No. 2, 16 March 2027")
    desk.sees(f"Puzzle {first['id']}")


def test_a_setters_puzzle_is_pasted_and_printed_with_a_byline_and_dull_ones_retired(desk, web):
    web.publish(week=EASY_WEEK)
    dull, page = web.stock("hard", 3), desk.page
    (own,) = gridpress.generate("easy", seed=77)
    page.goto("/desk/puzzles")
    for each in dull[:2]:
        page.get_by_label(f"Retire {each.id}").check()
    desk.sees("Retire those ticked")
    desk.click("Retire those ticked")
    desk.sees("Retire 2 puzzles?")
    desk.click("Retire them")
    expect(page.locator(".gallery li")).to_have_count(1)

    desk.fill("Trace or paste a puzzle", "." * 27 + OLD_PUZZLE[27:])
    desk.click("Find it")
    desk.sees("several solutions")
    expect(page.locator(".picture")).to_have_count(2)
    page.locator("#asked").fill(own.puzzle)
    desk.click("Find it")
    desk.sees("This puzzle is new")
    desk.fill("Author", "Ada Quill")
    desk.fill("Title", "Spring Tide")
    desk.click("Reserve it")
    desk.click("Put it on a date")
    desk.fill("Date", march(5))
    desk.click("Put it there")
    desk.sees("The puzzle is swapped")
    with page.expect_download() as coming:
        page.get_by_role("link", name="TXT", exact=True).click()
    assert "Spring Tide, by Ada Quill" in coming.value.path().read_text()


def test_a_paper_is_taken_over_with_a_year_of_history(desk, web, tmp_path):
    old, page = list(gridpress.generate("easy", 365, seed=5)), desk.page
    web.newsroom.add(week=EASY_WEEK)
    web.stock("easy", 27)
    page.goto("/desk/imports")
    page.get_by_label("File", exact=True).set_input_files(
        archive(tmp_path / "year.csv", old, date(2027, 2, 28))
    )
    page.get_by_label("Yes: never use them again").check()
    page.get_by_label("They are the past issues of").select_option("gazette")
    for button, words in (("Try it", "365 issues to go"), ("Import it", "365 issues went")):
        desk.go(button)
        web.run_tasks()
        desk.sees(words)
    desk.click("gazette")
    desk.click("Assign 27 issues")
    desk.click("Assign them")
    desk.sees("No. 1204")
    desk.click("February 2027")
    desk.sees("No. 1203")
