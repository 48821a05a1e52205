"""A browser's storage, after a reader has used the player's tools on a paper's puzzle."""

import json
import shutil

from playwright.sync_api import expect, sync_playwright

from tests.tools import system_tool

_PATH = "/p/variety/2024-03-06"
_MOVES = {
    "marked": ("Pencil", "1", "Centre marks", "2", "3", "Green", "Centre marks"),
    "entered": ("5",),
    "undone": ("7", "Undo"),
}
"""The buttons that are pressed in each of three blanks."""


def record_games(file, web):
    program = shutil.which("chromium-headless-shell") or system_tool("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(90_000)
        page.goto(str(web.base_url.join(_PATH)))
        expect(page.locator("[aria-disabled]")).to_have_count(0, timeout=90_000)
        shown = page.locator(".cell .symbol").all_text_contents()
        cells = dict(zip(_MOVES, (at for at, each in enumerate(shown) if not each), strict=False))
        page.get_by_text("More tools").click()
        page.get_by_label("Show the clock").uncheck()
        for move, cell in cells.items():
            page.get_by_role("gridcell").nth(cell).click()
            for name in _MOVES[move]:
                page.get_by_role("button", name=name, exact=True).click()
        storage = page.evaluate("({ ...localStorage })")
    game = {"path": _PATH} | cells
    file.write_text(json.dumps({"games": [game], "storage": storage}, indent=1) + "\n")
