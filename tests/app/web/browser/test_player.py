"""A reader's game, in Chromium."""

import re

from playwright.sync_api import expect

from tests.app.web.browser.reader import on_the_desktop, on_the_phone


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
    reader.hurry({cell: reader.solution[cell] for cell in others})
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
    expect(page.get_by_role("status")).to_contain_text("Look in")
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
def test_two_windows_share_one_game_and_one_clock(reader):
    other = reader.page.context.new_page()
    other.goto("/p/gazette/")
    cell = reader.blanks[0]
    reader.enter(cell, "5")
    expect(other.get_by_role("gridcell").nth(cell)).to_have_text("5")
    module = other.locator("script").get_attribute("src").replace("player.js", "player/game.js")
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


@on_the_phone
def test_a_phone_on_its_side_shows_the_grid_and_the_keys_at_once(page, web, papers_page):
    week = {"mon": ["easy", {"level": "easy", "kind": "12x12"}]}
    web.publish(week=week, today=1, through=1)
    page.set_viewport_size({"width": 640, "height": 340})
    for address in ("/p/gazette/", "/p/gazette/?slot=2", papers_page()):
        page.goto(address)
        for part in (".sheet", ".keypad", ".tools.main"):
            expect(page.frames[-1].locator(part).first).to_be_in_viewport(ratio=0.99)


@on_the_phone
def test_the_solution_comes_before_practice_and_german_tools_fit_their_buttons(page, web):
    web.publish(language="de", today=2, through=2)
    page.goto("/p/gazette/2027-03-01")
    solution, practice = (page.locator(x).bounding_box() for x in (".solution", ".new-game"))
    assert solution["y"] < practice["y"]
    undo = page.get_by_role("button", name="Rückgängig")
    assert undo.evaluate("button => button.scrollWidth <= button.clientWidth")


@on_the_desktop
def test_a_tab_that_has_heard_nothing_overwrites_no_move(reader):
    first, second, *_ = reader.blanks
    other = reader.page.context.new_page()
    other.add_init_script(
        "addEventListener('storage', (event) => event.stopImmediatePropagation())"
    )
    other.goto("/p/gazette/")
    reader.enter(first, "5")
    other.wait_for_function("""() => Object.keys(localStorage).join().includes("diary")""")
    other.get_by_role("gridcell").nth(second).click()
    other.keyboard.type("6")
    reader.sees({first: "5", second: "6"})


def test_a_link_carries_a_game_to_another_device(reader, browser):
    page, (first, second, *_) = reader.page, reader.blanks
    reader.enter(first, "5")
    reader.use("Pencil")
    reader.enter(second, "7")
    reader.press(page.get_by_text("More tools"))
    reader.use("Go on with this game on another device")
    link = page.locator(".to-copy").text_content().split()[-1]
    with browser.new_context() as device:
        other = device.new_page()
        cells = other.get_by_role("gridcell")
        for wrong in (link[:-9], link.replace("game=", "game=x")):
            other.goto(wrong)
            expect(other.get_by_role("status")).to_contain_text("cut short")
        other.get_by_role("button", name="9").click()
        other.goto(link)
        expect(cells.nth(first)).to_have_text("5")
        expect(cells.nth(second)).to_have_text("7")
        other.get_by_role("button", name="Undo").click()
        other.reload()
        expect(cells.nth(first)).to_have_text("9")
