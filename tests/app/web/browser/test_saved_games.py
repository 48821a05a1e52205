"""Games that the player of each release left in a browser's storage."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader, on_the_desktop
from tests.release import RELEASES


def open_archive_with_games_of(release, page, web, today):
    saved = json.loads((RELEASES / release / "saved-games.json").read_text())
    web.publish(today=today, through=today)
    page.goto("/p/gazette/archive")
    page.evaluate("saved => void Object.assign(localStorage, saved)", saved["storage"])
    page.reload()
    return saved["games"]


@on_the_desktop
def test_games_that_were_begun_won_and_cleared_resume(page, web):
    games = open_archive_with_games_of("1.0.0", page, web, today=1)
    begun, won, cleared = ({"printed_symbols": None} | game for game in games)
    page.get_by_role("link", name="Go on with your last").click()
    reader = Reader(page, begun)
    reader.sees({1: "5"})
    expect(page.get_by_role("timer")).to_contain_text("2:")
    expect(reader.cells.nth(5)).to_have_text("4")
    reader.type_in({1: "0"})
    expect(reader.cells.nth(5)).to_have_text("45")
    reader.solve()
    expect(reader.message).to_contain_text("Congratulations")

    page.goto(f"/p/gazette/{won['path']}")
    expect(reader.message).to_contain_text("solved it in 12:34")
    page.goto(f"/p/gazette/{cleared['path']}")
    Reader(page, cleared).sees({})
    reader.use("Undo")
    expect(reader.message).to_contain_text("Congratulations")


@on_the_desktop
def test_the_diary_and_games_with_cages_and_marks_resume(page, web):
    games = open_archive_with_games_of("1.1.0", page, web, today=3)
    expect(page.locator(".streak")).to_have_text("Issues solved in a row: 2")
    expect(page.get_by_role("listitem").filter(has_text="No. 2")).to_contain_text("solved in 1:23")
    expect(page.get_by_role("listitem").filter(has_text="No. 3")).to_contain_text("begun")
    for game in games:
        page.goto(f"/p/gazette/{game['path']}")
        shown = [each.strip(".") for each in game["shown"]]
        expect(page.locator(".cell .symbol")).to_have_text(shown)


@pytest.fixture(params=sorted(each.name for each in RELEASES.iterdir())[2:])
def saved(request, newsroom, cli):
    """From 2.0.0 on, the games are those of a paper in the release's service."""
    release = RELEASES / request.param
    cli("restore", release / "service/backup.zip", "--nothing-lost")
    return json.loads((release / "saved-games.json").read_text())


@on_the_desktop
def test_marks_colours_switches_and_an_undone_move_resume(saved, page):
    (game,) = saved["games"]
    page.goto("/p/variety/archive")
    page.evaluate("saved => void Object.assign(localStorage, saved)", saved["storage"])
    page.goto(game["path"])
    page.get_by_role("button", name="Redo").click()
    heard = {"marked": "empty, Pencil 1, Centre marks 2 3, Green", "entered": "5", "undone": "7"}
    for move, words in heard.items():
        cell = page.get_by_role("gridcell").nth(game[move])
        expect(cell).to_have_accessible_name(re.compile(f": {words}"))
    expect(page.get_by_label("Show the clock")).not_to_be_checked()
