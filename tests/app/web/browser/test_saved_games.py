"""Games that the player of release 1.0.0 left in a browser's storage."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader, on_the_desktop

SAVED = Path(__file__).parents[3] / "data/releases/1.0.0/saved-games.json"


@on_the_desktop
def test_games_that_were_begun_won_and_cleared_resume(page, web):
    saved = json.loads(SAVED.read_text())
    begun, won, cleared = ({"printed_symbols": None} | game for game in saved["games"])
    web.publish(today=1, through=1)
    page.goto("/p/gazette/archive")
    page.evaluate("saved => void Object.assign(localStorage, saved)", saved["storage"])
    page.reload()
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
    expect(reader.message).to_contain_text("solved it in 0:42")
