"""A reader's game, in Chromium: by keyboard and mouse on the desktop, by touch on the phone."""

import html
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from gridpress.puzzle.kinds import KINDS

STANDARD = "123456789ABCDEFG"
on_the_desktop = pytest.mark.parametrize("screen", ["desktop"])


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


@pytest.fixture
def reader(page, web, screen):
    record = web.publish(today=1, through=2)[1]
    page.goto("/p/gazette/")
    return Reader(page, record, touch=screen == "phone")


def test_a_puzzle_is_played_through_a_wrong_entry_check_clear_and_the_win(reader):
    (right, wrong, *_), clue = reader.blanks, reader.clues.index(max(reader.clues))
    entries = {right: reader.solution[right], wrong: reader.wrong_for(wrong)}
    for cell, symbol in (entries | {clue: reader.wrong_for(clue)}).items():
        reader.enter(cell, symbol)
    reader.sees(entries)
    assert reader.colour_of(clue) == [0, 0, 0] != reader.colour_of(right) == reader.colour_of(wrong)

    reader.use("Check")
    expect(reader.message).to_contain_text("One entry is wrong")
    expect(reader.page.locator("[aria-invalid=true]")).to_have_accessible_name(re.compile("wrong$"))
    red, green, blue = reader.colour_of(wrong)
    assert red > 180 and green + blue < 60 and reader.colour_of(right)[0] < 100
    stroke = "cell => getComputedStyle(cell, '::after').backgroundImage"
    assert reader.cells.nth(wrong).evaluate(stroke) != reader.cells.nth(right).evaluate(stroke)

    reader.use("Clear")
    reader.sees({})
    expect(reader.page.locator(".wrong")).to_have_count(0)

    *others, last = reader.blanks
    for cell in others:
        reader.enter(cell, reader.solution[cell])
    reader.enter(last, reader.wrong_for(last))
    expect(reader.message).to_contain_text("not right yet")
    reader.enter(last, reader.solution[last])
    expect(reader.message).to_contain_text("Congratulations")
    won = reader.message.inner_text()
    reader.page.reload()
    reader.use("Clear")
    reader.use("Undo")
    expect(reader.message).to_have_text(won)


def test_entries_marks_undo_and_the_clock_outlast_a_reload(reader):
    first, second, *_ = reader.blanks
    reader.enter(first, "5")
    reader.use("Pencil")
    for mark in "1323":
        reader.enter(second, mark)
    timer = reader.page.get_by_role("timer")
    expect(timer).not_to_have_text(re.compile("0:0[01]"))
    reader.page.reload()
    reader.sees({first: "5"})
    assert timer.inner_text() not in ("0:00", "0:01")
    expect(reader.cells.nth(second)).to_have_text("12")
    reader.use("Undo")
    expect(reader.cells.nth(second)).to_have_text("123")
    reader.use("Erase")
    expect(reader.cells.nth(second)).to_have_text("")


def test_no_control_is_live_before_the_script(page, web, held_back):
    web.publish(today=1, through=1)
    with held_back("**/game.js"):
        page.goto("/p/gazette/", wait_until="commit")
        expect(page.get_by_role("button", name="New game")).to_be_enabled()
        expect(page.get_by_role("button", disabled=False)).to_have_count(1)
        expect(page.get_by_role("button", name="Hint")).to_be_disabled()
        expect(page.get_by_role("gridcell", disabled=True)).to_have_count(81)
        expect(page.get_by_role("gridcell").first).to_have_css("cursor", "default")
    page.get_by_role("button", name="Hint").click()
    expect(page.get_by_role("status")).to_contain_text("goes in")
    expect(page.locator(":disabled, [aria-disabled]")).to_have_count(0)


@on_the_desktop
def test_the_keyboard_alone_will_do(reader):
    cell, keyboard = reader.blanks[0], reader.page.keyboard
    for key in ("Space", "4", "Space"):
        keyboard.press(key)
    expect(reader.cells.nth(cell).locator(".marks")).to_have_text("4")
    for empties in ("0", "Delete", "Backspace", "Control+z"):
        keyboard.press("7")
        reader.sees({cell: "7"})
        keyboard.press(empties)
        reader.sees({})
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowLeft"):
        keyboard.press(key)
    expect(reader.cells.nth(cell + 9)).to_be_focused()


@on_the_desktop
def test_a_hint_points_at_a_mistake_first_and_then_explains_a_true_step(reader):
    cell = reader.blanks[-1]
    reader.enter(cell, reader.wrong_for(cell))
    reader.use("Hint")
    expect(reader.message).to_contain_text(f"row {cell // 9 + 1}, column {cell % 9 + 1}: that")
    reader.use("Erase")
    reader.use("Hint")
    expect(reader.message).to_contain_text("The highlighted area")
    symbol, row, column = re.search(
        r"So (\d) goes in row (\d), column (\d)", reader.message.inner_text()
    ).groups()
    assert reader.solution[9 * int(row) + int(column) - 10] == symbol
    expect(reader.page.locator(".area")).to_have_count(9)


@on_the_desktop
def test_two_windows_share_one_game_and_one_clock(reader):
    other = reader.page.context.new_page()
    other.goto("/p/gazette/")
    cell = reader.blanks[0]
    reader.enter(cell, "5")
    expect(other.get_by_role("gridcell").nth(cell)).to_have_text("5")
    module = other.locator("script").get_attribute("src").replace("player.js", "game.js")
    counting = """async (module) => {
      const game = new (await import(module)).Game({ clues: [0], digits: [1] });
      for (const now of [1000, 1500, 2000, 2500]) game.countSecond(now);
      return game.seconds;
    }"""
    assert other.evaluate(counting, module) == 2


@on_the_desktop
def test_the_clock_of_a_window_that_is_behind_takes_no_move_back(reader):
    first, second, *_ = reader.blanks
    reader.enter(first, "5")
    other = reader.page.context.new_page()
    other.goto("/p/gazette/archive")
    behind = reader.page.evaluate("({ ...localStorage })")
    reader.enter(second, "6")
    reader.page.evaluate("addEventListener('storage', () => (window.heard = true))")
    other.evaluate("behind => void Object.assign(localStorage, behind)", behind)
    reader.page.wait_for_function("() => window.heard")
    reader.sees({first: "5", second: "6"})


@on_the_desktop
def test_every_kind_is_played_to_the_win(page, web):
    # The two keys of a 12 count as one symbol, however long a busy machine takes between them.
    page.add_init_script("Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    symbols = {"16x16": "1-16", "hyper": "letters", "4x4": "0123"}
    slots = [
        {"level": "beginner", "kind": kind}
        | ({"symbols": symbols[kind]} if kind in symbols else {})
        for kind in KINDS
    ]
    web.publish(week={"mon": slots}, today=1, through=1)
    for record in web.api.get("/publications/gazette/editions/1").json()["editions"]:
        page.goto(f"/p/gazette/?slot={record['slot']}")
        reader = Reader(page, record)
        reader.use("Hint")
        expect(reader.message).to_contain_text("goes in")
        box, size = page.get_by_role("grid").bounding_box(), round(len(reader.clues) ** 0.5)
        for cell in reader.blanks:
            down, across = ((place + 0.5) * box["width"] / size for place in divmod(cell, size))
            page.mouse.click(box["x"] + across, box["y"] + down)
            page.keyboard.type(reader.solution[cell].lower())
        expect(reader.message).to_contain_text("Congratulations")


def test_a_new_game_is_practice_and_can_be_taken_up_again(reader):
    page = reader.page
    page.get_by_label("Practice level").select_option("hard")
    reader.use("New game")
    expect(page.locator(".level")).to_have_text("Hard")
    reader.press(page.locator(".cell:not(.clue)").first)
    reader.use("5")
    grid = page.locator(".cell .symbol").all_inner_texts()
    page.get_by_role("link", name="Today").click()
    reader.sees({})
    page.get_by_role("link", name="Go on with your last").click()
    expect(page.locator(".cell .symbol")).to_have_text(grid)


@pytest.fixture
def papers_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@on_the_desktop
def test_the_desks_one_line_embeds_the_player_at_any_width(page, web, papers_site, tmp_path):
    record = web.publish(today=1, through=1)[1]
    calendar = web.editor().get("/desk/publications/gazette").text
    (tmp_path / "index.html").write_text(html.unescape(re.search("&lt;iframe.*&gt;", calendar)[0]))
    page.goto(papers_site)
    reader = Reader(page.frame_locator("iframe"), record, touch=False)
    reader.use("Hint")
    expect(reader.message).to_contain_text("goes in")
    for width in (340, 480, 600, 700, 760, 1000):
        page.set_viewport_size({"width": width, "height": 1000})
        expect(reader.message).to_be_in_viewport(ratio=1)
    reader.use("5")
    page.reload()
    expect(reader.page.locator(".cell:not(.clue)", has_text="5")).to_have_count(1)


@on_the_desktop
def test_a_frame_that_may_store_nothing_is_playable_and_says_so(page, web, papers_site, tmp_path):
    record = web.publish(today=1, through=1)[1]
    (tmp_path / "index.html").write_text(
        f'<iframe sandbox="allow-scripts" width="900" height="860" src="{web.url}/p/gazette/">'
    )
    page.goto(papers_site)
    reader = Reader(page.frame_locator("iframe"), record)
    expect(reader.page.get_by_role("link", name="a tab of its own")).to_be_visible()
    reader.use("5")
    reader.sees({reader.blanks[0]: "5"})
