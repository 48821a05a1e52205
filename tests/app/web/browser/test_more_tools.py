"""The tools for keen solvers: by touch on the phone, and by the keyboard alone on the desktop."""

import re
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader

pytestmark = pytest.mark.long


class Solver(Reader):
    """At a killer with no clue, so that any cell will do."""

    def press(self, target):
        expect(target).to_be_enabled()
        target.tap() if self.touch else target.press("Space")

    def switch(self, words):
        self.press(self.page.get_by_label(words))

    def choose(self, cell):
        if self.touch:
            return self.cells.nth(cell).tap()
        at = self.cells.evaluate_all("cells => cells.findIndex((cell) => cell.tabIndex === 0)")
        for key in ["ArrowRight"] * ((cell - at) % 9) + ["ArrowDown"] * ((cell // 9 - at // 9) % 9):
            self.page.keyboard.press(key)
        return self.cells.nth(cell).press("Enter")

    def hears(self, cell, words):
        expect(self.cells.nth(cell)).to_have_accessible_name(re.compile(f": {words};"))


@pytest.fixture
def solver(page, web, screen):
    record = web.publish(week={"mon": {"level": "easy", "kind": "killer"}}, today=1, through=1)[1]
    page.goto("/p/gazette/")
    solver = Solver(page, record, touch=screen == "phone")
    solver.cages = record["cages"]
    expect(page.get_by_role("button", name="Redo")).to_be_hidden()
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    solver.press(page.get_by_text("More tools"))
    return solver


def test_several_cells_take_marks_and_colours_in_one_move_and_show_their_sum(solver):
    page, selected = solver.page, solver.page.locator("[aria-selected=true]")
    cage = solver.cages[0]
    ways = (x for x in combinations(range(1, 10), len(cage["cells"])) if sum(x) == cage["sum"])
    solver.choose(cage["cells"][0])
    spelled = ", ".join("+".join(map(str, each)) for each in ways)
    expect(page.locator(".sums")).to_have_text(f"Ways to make {cage['sum']}: {spelled}")
    solver.choose(0)
    if solver.touch:
        solver.use("Several cells")
        for cell in (0, 1, 5, 2, 5):
            solver.choose(cell)
    else:
        for _ in range(2):
            page.keyboard.press("Shift+ArrowRight")
    expect(selected).to_have_count(3)
    for name in ("Pencil", "1", "Centre marks", "2", "3", "Green"):
        solver.use(name)
    for cell in range(3):
        solver.hears(cell, "empty, Pencil 1, Centre marks 2 3, Green")
    assert Axe().run(page).response["violations"] == []
    solver.use("Erase")
    solver.hears(1, "empty, Green")
    solver.use("Undo")
    solver.use("Undo")
    page.reload()
    solver.hears(2, "empty, Pencil 1, Centre marks 2 3")
    solver.use("Redo")
    solver.choose(0)
    solver.use("2")
    solver.hears(0, "2, Green")
    solver.hears(1, "empty, Pencil 1, Centre marks 3, Green")
    solver.use("Erase")
    solver.hears(1, "empty, Pencil 1, Centre marks 2 3, Green")

    solver.cells.nth(cage["cells"][0]).click()
    for cell in cage["cells"][1:]:
        solver.cells.nth(cell).click(modifiers=["Shift"])
    expect(page.locator(".sums")).to_contain_text(f"Sum of the selection: {cage['sum']}\n")

    solver.use("Several cells")
    page.evaluate("scrollTo(0, 0)")
    boxes = (solver.cells.nth(cell).bounding_box() for cell in (10, 20, 30, 40))
    path = [{"x": x["x"] + x["width"] / 2, "y": x["y"] + x["height"] / 2} for x in boxes]
    if solver.touch:
        finger = page.context.new_cdp_session(page)
        for kind, points in (("Start", path[:1]), *(("Move", [x]) for x in path[1:]), ("End", [])):
            finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    else:
        page.mouse.move(**path[0])
        page.mouse.down()
        page.mouse.move(**path[-1], steps=15)
        page.mouse.up()
    expect(selected).to_have_count(4)


def test_a_digit_is_chosen_first_and_every_switch_is_remembered(solver):
    page, five = solver.page, solver.page.get_by_role("button", name="5", exact=True)
    for words in ("Choose a digit first", "Count what is left"):
        solver.switch(words)
    solver.use("5")
    solver.sees({})
    for cell in (0, 1, 2, 2):
        solver.choose(cell)
    solver.sees({0: "5", 1: "5"})
    expect(five).to_have_accessible_description("7 left")
    assert page.locator(".conflict").count() == 2 and page.locator(".peer").count() >= 20
    for words in ("Show the clock", "Highlight related", "Mark digits"):
        solver.switch(words)
    for _ in range(2):
        expect(page.get_by_role("timer")).to_be_hidden()
        expect(page.locator(".conflict, .peer, .same")).to_have_count(0)
        expect(five).to_have_attribute("data-left", "7")
        page.reload()
