"""The ways from one game to another: practice, yesterday's, and the archive."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader, on_the_desktop, on_the_phone
from tests.newsroom import march


@on_the_phone
def test_practice_is_chosen_by_kind_and_level_and_can_be_taken_up_again(page, web):
    web.publish(week={"mon": "diabolical"}, today=1, through=1)
    page.goto("/p/gazette/")
    kind, level = page.get_by_label("Kind of puzzle"), page.get_by_label("Practice level")
    expect(level).to_have_value("hard")
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    kind.select_option("4x4")
    expect(level.locator(":enabled")).to_have_text("Beginner")
    kind.select_option(label="Killer Sudoku")
    level.select_option("easy")
    page.get_by_role("button", name="New game").click()
    expect(page.get_by_role("heading")).to_have_text("Killer Sudoku")
    expect(page.locator(".level")).to_have_text("Easy")
    expect(kind).to_have_value("killer")
    page.get_by_role("button", name="5").tap()
    for today in (march(1), march(1) - timedelta(days=1)):
        web.newsroom.set_today(today)
        page.goto(f"/p/gazette/?on={today}")
        page.get_by_role("link", name="Go on with Killer Sudoku, Easy").click()
        expect(page.get_by_role("gridcell").first).to_have_text("5")


@on_the_desktop
def test_the_archive_marks_games_and_counts_a_streak_and_a_new_day_points_back(page, web):
    records = web.publish(today=5, through=6)

    def play(day):
        page.goto(f"/p/gazette/{march(day)}")
        return Reader(page, records[day])

    for day in (1, 3, 4):
        play(day).solve()
    play(2)
    reader = play(5)
    reader.use("5")
    page.get_by_role("link", name="Archive").click()
    expect(page.locator(".streak")).to_have_text("Issues solved in a row: 2")
    states = "puzzles => puzzles.map((each) => each.dataset.state)"
    assert page.locator("[data-slot]").evaluate_all(states) == [
        "begun", "solved", "solved", "", "solved",
    ]  # fmt: skip
    expect(page.get_by_role("listitem").filter(has_text="No. 4")).to_contain_text("solved in 0:")

    web.newsroom.set_today(march(6))
    page.goto("/p/gazette/archive?month=2027-03")
    expect(page.get_by_role("listitem").filter(has_text="No. 5")).to_contain_text("begun")
    expect(page.locator(".streak")).to_be_hidden()
    page.get_by_role("link", name="Today").click()
    page.get_by_role("link", name="Go on with No. 5").click()
    reader.sees({reader.blanks[0]: "5"})
    reader.solve()
    page.go_back()
    expect(page.get_by_role("heading", name="No. 6")).to_be_visible()
    expect(page.locator(".unfinished")).to_be_hidden()
    page.go_back()
    expect(page.locator(".streak")).to_have_text("Issues solved in a row: 3")


@on_the_desktop
def test_every_practice_game_in_hand_can_be_reached_in_a_frame(page, web, papers_page):
    web.publish(today=1, through=1)
    page.goto(papers_page())
    frame = page.frames[1]
    for kind, title in (("killer", "Killer Sudoku"), ("6x6", "6")):
        frame.get_by_label("Kind of puzzle").select_option(kind)
        frame.get_by_role("button", name="New game").click()
        expect(frame.get_by_role("heading")).to_contain_text(title)
        frame.get_by_role("button", name="5").click()
    frame.get_by_role("link", name="Go on with Killer Sudoku").click()
    expect(frame.get_by_role("heading")).to_have_text("Killer Sudoku")
    expect(frame.locator(".cell:not(.clue)").first).to_have_text("5")
    expect(frame.locator(".resume a")).to_have_count(1)


@on_the_desktop
def test_the_archive_opens_each_puzzle_and_follows_a_skip_and_a_swap(page, web):
    week = dict.fromkeys(("mon", "tue", "wed"), "beginner") | {"thu": ["beginner", "easy"]}
    records = web.publish(week=week, today=4, through=4)
    for day in (1, 3, 4):
        page.goto(f"/p/gazette/{march(day)}")
        Reader(page, records[day]).solve()
    web.newsroom.skip(march(2), force=True)
    web.newsroom.swap(march(3), force=True)
    web.site.cache.forget()
    page.goto("/p/gazette/archive")
    expect(page.locator(".streak")).to_have_text("Issues solved in a row: 3")
    states = "puzzles => puzzles.map((each) => each.dataset.state)"
    assert page.locator("[data-slot]").evaluate_all(states) == ["solved", "", "", "solved"]
    page.locator("[data-slot='2']").click()
    expect(page.locator(".slots [aria-current]")).to_have_text("Puzzle 2 · Easy")
