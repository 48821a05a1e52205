"""A hint in the player, and the same figure in the desk's stepper."""

import re

from playwright.sync_api import expect

import gridpress
from tests.app.web.browser.reader import Reader, on_the_desktop, on_the_phone

SMALL = {"width": 360, "height": 640}
DRAWN = "marks => marks.map(({ dataset }) => [Number(dataset.cell), Number(dataset.candidate)])"


def drawn(page, role):
    return sorted(map(tuple, page.locator(f".candidate.{role}").evaluate_all(DRAWN)))


@on_the_phone
def test_a_hint_points_at_a_mistake_first_and_then_unfolds_above_the_fold(reader):
    page, cell = reader.page, reader.blanks[-1]
    page.set_viewport_size(SMALL)

    def answers(button, words):
        page.evaluate("scrollTo(0, 0)")
        reader.use(button)
        expect(reader.message).to_contain_text(words)
        for part in (".answer", ".board"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)

    answers("Check", "No mistakes")
    reader.enter(cell, reader.wrong_for(cell))
    answers("Hint", f"row {cell // 9 + 1}, column {cell % 9 + 1}: that")
    reader.use("Erase")
    hint = gridpress.hint("".join(clue or "." for clue in reader.clues))
    (step,), (cell, digit) = hint.steps, hint.steps[0].picture.placed
    answers("Hint", hint.look)
    expect(page.locator(".area")).to_have_count(9)
    expect(page.locator(".highlighted, .figure-of-step > *")).to_have_count(0)
    answers("Why?", step.caption)
    expect(reader.cells.nth(cell)).to_have_class(re.compile("highlighted"))
    expect(reader.message).to_contain_text(f"Highlighted: row {cell // 9 + 1}, column")
    expect(page.locator(".ring")).to_have_count(len(step.picture.circled))
    expect(page.locator(".figure-of-step text")).to_have_count(0)
    answers("Back", hint.look)
    answers("Hint", step.caption)
    answers("Show the answer", f"So the framed cell is {digit}.")
    expect(page.locator(".figure-of-step text")).to_have_text(str(digit))
    reader.sees({})
    reader.use("Write it in")
    reader.sees({cell: reader.solution[cell]})
    expect(page.locator(".area, .figure-of-step > *")).to_have_count(0)


@on_the_desktop
def test_a_chain_is_drawn_in_the_readers_language_and_stays_up_while_marks_change(page, web):
    record = web.publish(week={"mon": "diabolical"}, language="de", today=1, through=1)[1]
    grid, entries = list(record["puzzle"]), {}
    while hint := gridpress.hint(record["puzzle"], "".join(grid), language="de"):
        if any(step.picture.chains for step in hint.steps):
            break
        cell, digit = hint.steps[-1].picture.placed
        grid[cell] = entries[cell] = str(digit)
    page.goto("/p/gazette/")
    reader = Reader(page, record)
    reader.hurry(entries)
    for button in ("Alle Notizen eintragen", "Notizen", "Tipp"):
        reader.use(button)
    expect(reader.message).to_contain_text(hint.look)
    struck, built_on = set(), set()
    for number, step in enumerate(hint.steps, 1):
        reader.use("Warum?" if number == 1 else "Nächster Schritt")
        expect(reader.message).to_contain_text(step.caption)
        assert not re.search(r"r\dc\d", reader.message.inner_text())
        assert drawn(page, "struck") == sorted(step.picture.struck)
        built_on.update(drawn(page, "gone"))
        assert built_on <= struck
        struck.update(step.picture.struck)
        order = page.locator(".order").all_text_contents()
        assert order == [str(n + 1) for n in range(page.locator(".arrow").count())]
        assert bool(order) == bool(step.picture.chains)
        for cell, digit in step.picture.struck[:1]:
            reader.enter(cell, str(digit))
            expect(reader.cells.nth(cell)).not_to_contain_text(str(digit))
            expect(reader.message).to_contain_text(step.caption)
            assert (cell, digit) in drawn(page, "struck.erased")
    assert built_on
    page.keyboard.press("Escape")
    expect(reader.message).to_be_empty()


@on_the_desktop
def test_a_slow_hint_shows_that_it_is_on_its_way_and_is_asked_for_once(reader, held_back):
    asked, button = [], reader.page.get_by_role("button", name="Hint")
    reader.page.on(
        "request", lambda request: request.url.endswith("hint") and asked.append(request)
    )
    with held_back("**/hint"):
        button.dblclick()
        expect(button).to_have_attribute("aria-busy", "true")
        expect(reader.message).to_have_text("One moment…")
    expect(reader.message).to_contain_text("Look in")
    expect(button).to_have_attribute("aria-busy", "false")
    assert len(asked) == 1


@on_the_phone
def test_the_stepper_draws_a_step_on_what_it_argues_from_and_keeps_its_place(editor, web):
    placing = "direct-hidden-pair"
    (puzzle,), (chained,) = web.stock("medium", 1, needs=placing), web.stock("diabolical", 1)
    steps = gridpress.explain(puzzle.puzzle)
    number, step = next(e for e in enumerate(steps, 1) if e[1].technique == placing)
    cell, _ = step.picture.placed
    editor.set_viewport_size(SMALL)
    editor.goto(f"/desk/puzzles/{puzzle.id}#step-{number - 1}")
    editor.get_by_role("button", name="Next step").click()
    expect(editor.locator(".step")).to_be_in_viewport(ratio=0.99)
    editor.reload()
    expect(editor.locator(".step p")).to_have_text(step.text)
    expect(editor.locator(".symbol").nth(cell)).to_be_empty()
    assert drawn(editor, "placed") == [step.picture.placed]
    assert drawn(editor, "circled") == sorted(step.picture.circled)
    expect(editor.locator(".line-numbers > *")).to_have_text(2 * list("123456789"))
    expect(editor.locator(".rows .named")).to_contain_text([str(cell // 9 + 1)])
    assert editor.locator(".box-number").all_text_contents() == re.findall(r"box (\d)", step.text)

    editor.goto(f"/desk/puzzles/{chained.id}")
    editor.get_by_role("button", name="Hardest step").click()
    expect(editor.locator(".order").first).to_have_text("1")
    expect(editor.locator(".step")).to_be_in_viewport(ratio=0.99)


@on_the_phone
def test_a_second_tap_changes_nothing_whatever_has_moved_under_the_finger(reader):
    page, cell = reader.page, reader.blanks[0]
    page.set_viewport_size(SMALL)
    reader.enter(cell, reader.solution[cell])
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    under_the_finger = """() => [...document.querySelectorAll("[data-writes]")].filter((each) => {
      const { x, y, width, height } = each.getBoundingClientRect();
      return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }).length"""
    for name in ("Hint", "Why?", "Show the answer", "Close"):
        page.clock.run_for(1000)
        page.locator(".keypad").evaluate("keys => keys.scrollIntoView({ block: 'nearest' })")
        assert page.evaluate(under_the_finger) > 5
        box = page.get_by_role("button", name=name).bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.touchscreen.tap(*middle)
        expect(page.locator(".hinting")).to_have_count(int(name != "Close"))
        expect(page.locator(".settling").first).to_be_attached()
        assert page.evaluate(under_the_finger) == 0, name
        if name == "Show the answer":
            page.touchscreen.tap(*middle)
        reader.sees({cell: reader.solution[cell]})


@on_the_phone
def test_a_hint_on_a_large_grid_keeps_every_circled_digit_in_sight(page, web):
    week = {"mon": {"level": "easy", "kind": "16x16"}}
    reader = Reader(page, web.publish(week=week, today=1, through=1)[1], touch=True)
    page.goto("/p/gazette/")
    in_sight = """rings => rings.map((ring) => {
      const own = ring.getBoundingClientRect();
      const all = ring.closest(".window").getBoundingClientRect();
      const [x, y] = [own.x + own.width / 2, own.y + own.height / 2];
      return all.left < x && x < all.right && all.top < y && y < all.bottom;
    })"""
    rings = []
    while len(rings) < 6:
        for name in ("Hint", "Why?"):
            reader.use(name)
        rings += page.locator(".ring").evaluate_all(in_sight)
        while page.locator(".hinting").count():
            page.locator("[data-tool=more]").dispatch_event("click")
    assert all(rings)


@on_the_desktop
def test_a_request_that_hangs_is_given_up_and_holds_no_other_back(reader):
    page = reader.page
    page.clock.install()
    page.route("**/hint", lambda route: None, times=2)
    reader.use("Hint")
    expect(reader.message).to_have_text("One moment…")
    reader.use("Check")
    expect(reader.message).to_contain_text("No mistakes")
    reader.use("Hint")
    expect(reader.message).to_have_text("One moment…")
    page.clock.run_for(16_000)
    expect(reader.message).to_contain_text("try again")
    reader.use("Hint")
    expect(reader.message).to_contain_text("Look in")
