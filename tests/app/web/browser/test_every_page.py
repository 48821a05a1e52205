"""Every template, in each state that looks different."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.newsroom import march

pytestmark = pytest.mark.long

GAZETTE = "/desk/publications/gazette"
ADDRESSES = [
    "/desk/",
    "/desk/stock",
    "/desk/log?service=1",
    "/desk/forgotten",
    "/desk/sign-in?code=spent",
    "/desk/batches",
    "/desk/batches/1",
    "/desk/batches/2",
    "/desk/puzzles?all=true",
    "/desk/puzzles?rating=high",
    "/desk/puzzles/1/play",
    "/desk/puzzles/999",
    "/desk/publications",
    GAZETTE,
    f"{GAZETTE}/readers",
    f"{GAZETTE}/2027-03-03",
    f"{GAZETTE}/2027-03-03/swap",
    f"{GAZETTE}/2027-03-05",
    f"{GAZETTE}/2027-03-05/unskip",
    "/p/gazette/2027-03-01",
    "/p/gazette/archive",
    "/p/gazette/practice?kind=jigsaw",
    "/p/gazette/2027-03-09",
    "/p/unknown/",
]


def test_axe_finds_no_serious_fault_and_nothing_is_wider_than_the_screen(editor, web):
    def inspect():
        violations = Axe().run(editor).response["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        faults.extend((editor.url, each["id"], each["nodes"][0]["html"]) for each in serious)
        if editor.evaluate("document.documentElement.scrollWidth") > editor.viewport_size["width"]:
            faults.append((editor.url, "too wide"))

    faults = []
    week = {"mon": "easy", "wed": ["hard", {"level": "easy", "kind": "x"}], "fri": "expert"}
    web.publish(week=week, name="Donaudampfschifffahrtsgesellschaftsanzeiger", credit="© DDSG")
    web.newsroom.skip(march(5))
    web.api.post("/batches", json={"mix": "diabolical=100000000,medium=1"})
    web.api.post("/batches/2/cancel")
    web.api.put("/stock/classic/beginner", json={"target": 5000})
    for address in ADDRESSES:
        editor.goto(address)
        inspect()

    editor.goto("/desk/publications/gazette?month=2030-03")
    editor.get_by_role("link", name="Assign").click()
    expect(editor.get_by_role("heading", name="issues?")).to_be_visible()
    inspect()

    editor.goto("/desk/puzzles/2")
    editor.get_by_role("button", name="Hardest step").click()
    inspect()

    editor.goto("/p/gazette/?slot=2")
    for blank in range(6):
        editor.locator(".cell:not(.clue)").nth(blank).click()
        editor.keyboard.type("5" if blank else " 12 ")
    for tool, words in (("Check", "are wrong"), ("Clear", "cleared"), ("Hint", "Look in")):
        editor.get_by_role("button", name=tool).click()
        expect(editor.get_by_role("status")).to_contain_text(words)
        inspect()
    assert faults == []
