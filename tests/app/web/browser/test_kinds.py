"""Each kind in the player, with the rules that it adds."""

import re
from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import gridpress
from gridpress.puzzle.grid import SHAPES, Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.rules.conditions import Form
from publishing.drawing.shapes import SHAPE_WIDTH
from tests.app.web.browser.reader import Reader, on_the_desktop, on_the_phone

pytestmark = pytest.mark.long

SHOWN = """cells => cells.flatMap((cell, number) => {
  const { x, y, width } = cell.getBoundingClientRect();
  return document.elementFromPoint(x + width / 2, y + width / 2)?.closest(".cell") === cell
    ? [number] : [];
})"""
MARKS_UNDER_SUMS = """() => {
  scrollTo(0, 0);
  return [...document.querySelectorAll(".sum")].filter((sum) => {
    const foot = sum.getStartPositionOfChar(0).matrixTransform(sum.getScreenCTM());
    const cell = document.elementFromPoint(foot.x, foot.y).closest(".cell");
    return cell.querySelector(".marks").getBoundingClientRect().top < foot.y + 1;
  }).length;
}"""
LEAST_TYPE = "marks => Math.min(...marks.map((m) => parseFloat(getComputedStyle(m).fontSize)))"


def issue_of(web, *slots):
    web.publish(week={"mon": list(slots)}, today=1, through=1, width="7in")
    return web.api.get("/publications/gazette/editions/1").json()["editions"]


def reader_of(page, record):
    page.goto(f"/p/gazette/?slot={record['slot']}")
    expect(page.locator("[aria-disabled]")).to_have_count(0)
    return Reader(page, record)


@on_the_desktop
@pytest.mark.parametrize("kinds", [list(KINDS)[first::3] for first in range(3)], ids="abc")
def test_every_kind_is_played_to_the_win(page, web, kinds):
    # The two keys of a 12 count as one symbol, however long a busy machine takes between them.
    page.add_init_script("Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    symbols = {"16x16": "1-16", "hyper": "letters", "4x4": "0123"}
    slots = [
        {"level": next(iter(KINDS[kind].clues)), "kind": kind}
        | ({"symbols": symbols[kind]} if kind in symbols else {})
        for kind in kinds
    ]
    for record in issue_of(web, *slots):
        reader, kind = reader_of(page, record), KINDS[record["kind"]]
        reader.use("Hint")
        expect(page.locator(".area").first).to_be_visible()
        page.get_by_role("button", name="Clear").click()
        if kind.side > 9:  # The hint may have zoomed in.
            reader.use("The whole puzzle")
        reader.hurry({cell: reader.solution[cell] for cell in reader.blanks[6:-1]})
        page.get_by_role("grid").evaluate("grid => grid.scrollIntoView()")
        box = page.get_by_role("grid").bounding_box()
        for cell in reader.blanks[:6] + reader.blanks[-1:]:
            down, across = ((place + 0.5) * box["width"] / kind.side for place in kind.cells[cell])
            page.mouse.click(box["x"] + across, box["y"] + down)
            page.keyboard.type(reader.solution[cell].lower())
        expect(reader.message).to_contain_text("Congratulations")


@on_the_phone
def test_shapes_are_our_own_drawings_and_are_tapped_or_typed_by_their_place(page, web):
    (record,) = issue_of(web, {"level": "beginner", "kind": "6x6", "symbols": "shapes"})
    reader = reader_of(page, record)
    typed, tapped = reader.blanks[:2]
    reader.enter(typed, record["solution"][typed])
    reader.cells.nth(tapped).tap()
    reader.use(reader.solution[tapped])
    reader.sees({cell: reader.solution[cell] for cell in (typed, tapped)})
    widths = """shapes => document.fonts.ready.then(() => {
      const pen = document.createElement("canvas").getContext("2d");
      pen.font = `100px ${getComputedStyle(document.querySelector(".symbol")).fontFamily}`;
      return [...shapes].map((shape) => Math.round(pen.measureText(shape).width));
    })"""
    assert page.evaluate(widths, SHAPES) == [100 * SHAPE_WIDTH] * 9
    reader.hurry({cell: reader.solution[cell] for cell in reader.blanks[2:]})
    expect(reader.message).to_contain_text("Congratulations")


@on_the_phone
def test_cages_and_marks_are_heard_show_conflicts_and_stand_between_a_grid_and_the_win(page, web):
    said = {
        "killer": (r"cage \d+, size \d, sum \d+", "does not fit the sum"),
        "odd-even": ("; (odd|even)$", "should be (odd|even)"),
        "greater-than": (r"(greater|less) than row \d, column \d", "goes against a sign"),
        "kropki": (r"dot towards row \d", "does not fit a (white|black) dot|would need a dot"),
        "xv": (r"(X|V) towards row \d", "breaks the rule of XV Sudoku"),
        "anti-knight": ("^row 1, column 1: [^;]*$", "breaks the rule of Anti-Knight Sudoku"),
        "thermo": (r"Thermo Sudoku, line 1, cell 2 of \d", "breaks the rule of Thermo Sudoku"),
        "arrow": (r"Arrow Sudoku, line 1, cell 1 of \d", "breaks the rule of Arrow Sudoku"),
        "sandwich": (r"sandwich sum \d+, from row 1", "breaks the rule of Sandwich Sudoku"),
    }
    for record in issue_of(web, *({"level": "hard", "kind": kind} for kind in said)):
        reader, (drawn, broken) = reader_of(page, record), said[record["kind"]]
        expect(page.get_by_role("gridcell", name=re.compile(drawn)).first).to_be_visible()
        reader.use("Fill in all marks")
        assert page.evaluate(MARKS_UNDER_SUMS) == 0
        assert page.locator(".marks").evaluate_all(LEAST_TYPE) >= 7
        assert page.locator(".marks").all_text_contents() == candidates_of(record)

        # Another solution of the same clues and houses, which only the kind's own rules refuse.
        try:
            others = [gridpress.solve(record["puzzle"])]
        except gridpress.MultipleSolutionsError as error:
            others = error.solutions
        other = next(each for each in others if each != record["solution"])
        reader.hurry({cell: other[cell] for cell in reader.blanks})
        expect(reader.message).to_contain_text("not right yet")
        expect(page.get_by_role("gridcell", name=re.compile(broken)).first).to_have_class(
            re.compile("conflict")
        )
        assert page.locator(".conflict").evaluate_all(
            "cells => cells.map((cell) => [...document.querySelectorAll('.cell')].indexOf(cell))"
        ) == sorted(cells_at_fault(record, other))
        cell = max(cells_at_fault(record, other) & set(reader.blanks))
        reader.type_in({cell: "0" + other[cell]})
        expect(page.locator(".voice")).to_have_text(re.compile(f"^{other[cell]} ({broken})"))


def grid_of(record, cells):
    return Grid.read(
        cells, **{key: record[key] for key in ("kind", "cages", "marks") if key in record}
    )


def candidates_of(record):
    """Each digit that breaks no rule at once, but for sums."""
    grid = grid_of(record, record["puzzle"])
    tested = grid.constraints.conditions_of(Form.CELL, Form.APART, Form.PAIR, Form.LINE)
    groups = [each.cells for each in (*grid.constraints.houses, *grid.constraints.cages)]

    def fits(cell, digit):
        values = bytes([*grid.values[:cell], digit, *grid.values[cell + 1 :]])
        is_seen = any(grid.values[x] == digit for each in groups if cell in each for x in each)
        return not is_seen and not any(each.is_broken(values) for each in tested)

    blanks = (cell for cell, clue in enumerate(grid.values) if not clue)
    return ["".join(str(digit) for digit in range(1, 10) if fits(cell, digit)) for cell in blanks]


def cells_at_fault(record, filled):
    """Of a line, only the steps that are wrong. Of a sandwich, only its ends and its filling."""
    grid, cells = grid_of(record, filled), set()
    values = grid.values
    for each in (each for each in grid.constraints.conditions if each.is_broken(values)):
        if each.meaning.form is Form.LINE:
            cells.update(
                *(x for x in pairwise(each.cells) if each._replace(cells=x).is_broken(values))
            )
        elif each.meaning.form is Form.SANDWICH:
            first, last = (at for at, cell in enumerate(each.cells) if values[cell] in (1, 9))
            cells.update(each.cells[first : last + 1])
        elif each.meaning.form is Form.CAGE and sum(values[x] for x in each.cells) == each.total:
            digits = [values[cell] for cell in each.cells]
            cells.update(cell for cell in each.cells if digits.count(values[cell]) > 1)
        else:
            cells.update(each.cells)
    return cells


@on_the_desktop
def test_two_killers_without_a_clue_are_two_games(page, web):
    first, second = issue_of(web, *2 * [{"level": "easy", "kind": "killer"}])
    assert first["puzzle"] == second["puzzle"] == "." * 81
    reader_of(page, second).type_in({0: second["solution"][0]})
    reader = reader_of(page, first)
    reader.sees({})
    web.newsroom.swap(web.newsroom.now.date(), slot=1, force=True)
    web.site.cache.forget()
    for aid in ("Check", "Hint"):
        reader.use("Clear")
        reader.use(aid)
        expect(reader.message).to_contain_text("has been replaced")
    reader_of(page, second).sees({0: second["solution"][0]})


@on_the_phone
def test_a_phone_zooms_to_one_grid_of_a_samurai_and_arrows_cross_its_gaps(page, web):
    samurai, giant = issue_of(web, *({"level": "easy", "kind": k} for k in ("samurai", "16x16")))
    reader, kind = reader_of(page, samurai), KINDS["samurai"]
    assert len(reader.cells.evaluate_all(SHOWN)) == 369
    reader.use("Top left")
    assert tuple(reader.cells.evaluate_all(SHOWN)) == kind.block(0, 0, 9, 9)
    reader.cells.nth(8).tap()
    page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_accessible_name(re.compile("^row 1, column 13:"))
    assert tuple(reader.cells.evaluate_all(SHOWN)) == kind.block(0, 12, 9, 9)
    for key, place in (("ArrowUp", "row 21, column 13"), ("ArrowLeft", "row 21, column 9")):
        page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_accessible_name(re.compile(f"^{place}:"))
    reader.use("Middle")
    reader.use("5")
    (entered,) = page.locator(".cell:not(.clue)", has_text="5").all()
    assert entered.evaluate(f"cell => ({SHOWN})([cell])") == [0]

    reader = reader_of(page, giant)
    reader.use("Pencil")
    reader.type_in({reader.blanks[0]: "123456789abcdefg"})
    marks = page.locator(".marks")
    expect(marks).to_have_text(re.compile("^12345678.*…$"))
    assert marks.evaluate_all(LEAST_TYPE) >= 7
    reader.use("Top left")
    expect(marks).to_have_text("123456789ABCDEFG")
    assert marks.evaluate_all(LEAST_TYPE) >= 7


def test_axe_finds_nothing_serious_in_any_state_of_the_player(page, web, screen):
    page.emulate_media(color_scheme="dark" if screen == "phone" else "light")

    def inspect(state):
        found = Axe().run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], state

    killer, samurai = issue_of(web, *({"level": "easy", "kind": k} for k in ("killer", "samurai")))
    reader = reader_of(page, samurai)
    reader.use("Middle")
    inspect("zoomed")
    reader = reader_of(page, killer)
    reader.hurry({0: "9", 1: "9"})
    reader.use("Fill in all marks")
    inspect("in conflict")
    for button in ("Clear", "Hint", "Why?"):
        reader.use(button)
    inspect("a hint")
    reader.use("Pause")
    inspect("paused")
    reader.use("Go on")
    reader.solve()
    inspect("won")
    page.get_by_role("link", name="Archive").click()
    expect(page.locator(".streak")).to_be_visible()
    inspect("the archive")
