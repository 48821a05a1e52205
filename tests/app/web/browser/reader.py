"""A reader at the player: by keyboard and mouse on the desktop, by touch on the phone."""

import re

import pytest
from playwright.sync_api import expect

STANDARD = "123456789ABCDEFG"
on_the_desktop = pytest.mark.parametrize("screen", ["desktop"])
on_the_phone = pytest.mark.parametrize("screen", ["phone"])


class Reader:
    def __init__(self, page, record, touch=False):
        self.page, self.touch = page, touch
        self.cells, self.message = page.get_by_role("gridcell"), page.get_by_role("status")
        self.symbols = record["printed_symbols"] or STANDARD
        self.clues, self.solution = (
            ["" if each == "." else self.symbols[STANDARD.index(each)] for each in record[grid]]
            for grid in ("puzzle", "solution")
        )
        self.blanks = [cell for cell, clue in enumerate(self.clues) if not clue]

    def press(self, target):
        target.tap() if self.touch else target.click()

    def use(self, name):
        self.press(self.page.get_by_role("button", name=name, exact=True))

    def enter(self, cell, symbol):
        self.press(self.cells.nth(cell))
        self.use(symbol) if self.touch else self.page.keyboard.type(symbol)

    def wrong_for(self, cell):
        return next(each for each in self.symbols if each != self.solution[cell])

    def sees(self, entries):
        shown = [entries.get(cell, clue) for cell, clue in enumerate(self.clues)]
        expect(self.page.locator(".cell .symbol")).to_have_text(shown)

    def colour_of(self, cell):
        colour = self.cells.nth(cell).evaluate("cell => getComputedStyle(cell).color")
        return [int(part) for part in re.findall(r"\d+", colour)]

    def type_in(self, entries):
        """Quicker than `enter`, as the page itself clicks. The keys are real."""
        for cell, symbol in entries.items():
            self.page.evaluate("n => document.querySelectorAll('.cell')[n].click()", cell)
            self.page.keyboard.type(symbol)

    def hurry(self, entries):
        """For the many cells between those that matter: the page presses its own keypad."""
        presses = """(grid, entries) => {
          const [cells, keys] = [".cell", "[data-digit]"].map((s) => document.querySelectorAll(s));
          for (const [cell, key] of entries) cells[cell].click(), keys[key].click();
        }"""
        keys = [[cell, self.symbols.index(symbol)] for cell, symbol in entries.items()]
        expect(self.page.locator("[aria-disabled]")).to_have_count(0)
        self.page.locator(".board").evaluate(presses, keys)

    def solve(self):
        self.hurry({cell: self.solution[cell] for cell in self.blanks})


def pass_seconds(frame, seconds):
    """How many of them the player's clock counts. The page's clock must be installed."""

    def shown():
        minutes, seconds = frame.locator(".timer").text_content().split(":")
        return 60 * int(minutes) + int(seconds)

    expect(frame.locator("[aria-disabled]")).to_have_count(0)
    before = shown()
    getattr(frame, "page", frame).clock.run_for(1000 * seconds)
    return shown() - before
