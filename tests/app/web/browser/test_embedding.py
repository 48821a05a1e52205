"""The player in a frame on a paper's own site."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader, on_the_desktop, on_the_phone, pass_seconds
from tests.newsroom import march

pytestmark = pytest.mark.long

FITS = """() => {
  const page = document.documentElement;
  const spare = innerHeight - page.getBoundingClientRect().height;
  return page.scrollHeight <= innerHeight && page.scrollWidth <= innerWidth && spare < 2;
}"""


def sandboxed(line):
    """Such a frame may store nothing."""
    return line.replace("<iframe", '<iframe sandbox="allow-scripts"')


def test_no_screen_scrolls_inside_the_frame_of_the_desks_line(page, web, screen, papers_page):
    """At 360 and 1280 pixels. Nor is the frame left taller than what it shows."""
    week = {"mon": ["easy", {"level": "easy", "kind": "samurai"}]} | dict.fromkeys(
        ("tue", "wed", "thu", "fri", "sat"), "beginner"
    )
    record = web.publish(week=week, today=20, through=20, width="7in", credit="© Gazette")[1]
    page.goto(papers_page())
    frame = page.frames[1]
    reader = Reader(frame, record, touch=screen == "phone")

    def fits(selector):
        expect(frame.locator(selector).first).to_be_visible()
        frame.wait_for_function(FITS)

    fits(".game")
    frame.get_by_role("link", name="Archive").click()
    fits(".back-issues")
    expect(frame.locator("[data-slot='2']").first).to_have_text("Samurai Sudoku · Easy")
    frame.locator(f"[href$='{march(1)}']").click()
    expect(frame.get_by_role("heading", name="No. 1")).to_be_in_viewport()
    fits(".game")
    frame.get_by_text("Solution", exact=True).click()
    fits(".solution .picture")
    for button in ("Hint", "Why?", "Show the answer"):
        reader.use(button)
        fits(".turning")
        expect(frame.locator(".answer")).to_be_in_viewport(ratio=0.99)
    reader.use("Pause")
    fits(".cover")
    reader.use("Go on")
    reader.solve()
    reader.use("Share your time")
    fits(".to-copy")
    frame.get_by_role("link", name="Samurai Sudoku · Easy").click()
    fits(".zoom")
    reader.use("Middle")
    fits(".zoomed")
    reader.use("New game")
    frame.wait_for_url("**/practice/samurai/**")
    fits("text=Practice")
    fits(".zoom")
    frame.goto(f"{web.url}/p/gazette/{march(30)}")
    fits("text=There is no puzzle here")


@on_the_desktop
def test_a_plain_frame_shows_a_hint_at_any_width(page, web, papers_page):
    record = web.publish(today=1, through=1)[1]
    page.goto(papers_page(lambda line: re.sub("<script.*", "", line)))
    reader = Reader(page.frame_locator("iframe"), record, touch=False)
    reader.use("Hint")
    expect(reader.message).to_contain_text("Look in")
    for width in (340, 480, 600, 700, 760, 1000):
        page.set_viewport_size({"width": width, "height": 1000})
        expect(reader.message).to_be_in_viewport(ratio=1)
    assert page.locator("iframe").bounding_box()["height"] == 860
    reader.use("5")
    page.reload()
    expect(reader.page.locator(".cell:not(.clue)", has_text="5")).to_have_count(1)


@on_the_phone
def test_the_clock_runs_only_once_the_frame_is_touched_and_while_it_is_on_the_screen(
    page, web, papers_page
):
    record = web.publish(today=1, through=1)[1]
    page.clock.install()
    page.goto(papers_page(lambda line: f"{line}<p style='height: 300vh'>"))
    frame = page.frames[1]
    reader = Reader(frame, record, touch=True)

    def scroll_to(top):
        page.evaluate("top => scrollTo(0, top)", top)
        sheet = expect(frame.locator(".sheet"))
        (sheet.not_to_be_in_viewport if top else sheet.to_be_in_viewport)()

    scroll_to(0)
    assert pass_seconds(frame, 5) == 0
    reader.press(reader.cells.first)
    assert pass_seconds(frame, 5) >= 4
    scroll_to(2000)
    assert pass_seconds(frame, 5) == 0
    scroll_to(0)
    assert pass_seconds(frame, 5) >= 4


@on_the_desktop
def test_a_frame_that_may_store_nothing_is_playable_and_says_so(page, web, papers_page):
    record = web.publish(today=1, through=1)[1]
    page.goto(papers_page(lambda line: re.sub("<script.*", "", sandboxed(line))))
    reader = Reader(page.frame_locator("iframe"), record)
    expect(reader.page.get_by_role("link", name="a tab of its own")).to_be_visible()
    reader.use("5")
    reader.sees({reader.blanks[0]: "5"})


@on_the_desktop
@pytest.mark.parametrize("edit", [str, sandboxed])
def test_the_page_around_keeps_what_the_frame_forgets(page, web, papers_page, held_back, edit):
    record = web.publish(today=1, through=1)[1]
    address = papers_page(edit)
    page.goto(address)
    reader = Reader(page.frame_locator("iframe"), record)
    entries = {cell: reader.solution[cell] for cell in reader.blanks[:3]}
    reader.hurry(entries)
    page.wait_for_function(
        """() => Object.keys(localStorage).some((key) => key.includes("diary"))"""
    )
    page.goto(f"{web.url}/p/gazette/archive")
    page.evaluate("localStorage.clear()")
    with held_back("**/embed.js"):
        page.goto(address, wait_until="commit")
        reader.use("Pencil")
        reader.sees({})
    reader.sees(entries)
    expect(reader.page.locator(".not-kept")).to_be_hidden()
    reader.page.get_by_role("link", name="Archive").click()
    expect(reader.page.locator("[data-slot]")).to_contain_text("begun")
