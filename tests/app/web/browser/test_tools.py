"""What a reader can do beside writing digits: marks, the clock, printing and sharing."""

import re

import pypdfium2
from playwright.sync_api import expect

import gridpress
from tests.app.web.browser.reader import on_the_desktop, pass_seconds


@on_the_desktop
def test_marks_are_filled_in_and_come_back_when_a_mistyped_digit_goes(reader):
    clues = "".join(clue or "." for clue in reader.clues)
    candidates = gridpress.explain(clues)[0].picture.candidates
    full = [
        clue or "".join(map(str, each)) for clue, each in zip(reader.clues, candidates, strict=True)
    ]
    cell = max(reader.blanks, key=lambda each: len(full[each]))
    first, second, *_ = full[cell]
    reader.use("Fill in all marks")
    expect(reader.cells).to_have_text(full)
    reader.type_in({cell: first})
    assert sum(a != b for a, b in zip(reader.cells.all_text_contents(), full, strict=True)) > 1
    reader.type_in({cell: second})
    only_the_second = reader.cells.all_text_contents()
    reader.page.reload()
    reader.type_in({cell: "0"})
    expect(reader.cells).to_have_text(full)
    reader.type_in({cell: second})
    expect(reader.cells).to_have_text(only_the_second)
    reader.type_in({cell: f"0 {first}"})
    reader.use("Fill in all marks")
    expect(reader.cells.nth(cell)).to_have_text(full[cell][1:])


@on_the_desktop
def test_a_pause_hides_the_grid_and_nothing_after_a_win_changes_its_time(reader):
    page = reader.page
    page.clock.install()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.reload()
    reader.use("Pause")
    page.reload()
    expect(reader.cells).to_have_count(0)
    page.keyboard.type("5")
    assert pass_seconds(page, 5) == 0
    reader.use("Go on")
    reader.sees({})
    expect(page.locator(".sheet")).to_be_in_viewport()
    assert pass_seconds(page, 70) > 60

    reader.solve()
    won = reader.message.inner_text()
    time = re.search(r"1:\d\d", won)[0]
    for detour in (["Undo"], ["Undo", "Clear", "Undo"]):
        for tool in detour:
            reader.use(tool)
        assert pass_seconds(page, 5) == 0
        reader.solve()
        expect(reader.message).to_have_text(won)
    reader.use("Share your time")
    expect(reader.message).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == (
        f"Harbour Gazette, Sudoku No. 1, Beginner: solved in {time} {page.url}2027-03-01"
    )
    reader.use("Clear")
    assert pass_seconds(page, 5) >= 4
    expect(page.get_by_role("timer")).to_contain_text("0:")


@on_the_desktop
def test_print_gives_one_page_with_the_puzzle_as_it_was_set(reader):
    page = reader.page
    reader.type_in({reader.blanks[0]: reader.solution[reader.blanks[0]]})
    for tool in ("Fill in all marks", "Hint", "Why?"):
        reader.use(tool)
    (sheet,) = pypdfium2.PdfDocument(page.pdf(format="A4"))
    text = sheet.get_textpage().get_text_bounded()
    before, _, after = text.partition("Beginner")
    grid, _, rules = after.partition("Fill the grid")
    assert "No. 1" in before and rules.strip().endswith("1 to 9.")
    assert sorted(re.findall(r"\S", grid)) == sorted("".join(reader.clues))
    page.evaluate("addEventListener('beforeprint', () => (window.printed = true))")
    reader.use("Print")
    page.wait_for_function("() => window.printed")


RANDOM_PLAY = """async (script) => {
  const { Game } = await import(script.replace("player.js", "player/game.js"));
  const { Board } = await import(script.replace("player.js", "board/board.js"));
  const board = new Board(document.querySelector(".board"));
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  let game = new Game(board);
  const [faults, before] = [[], []];
  for (let turn = 0; turn < 280; turn++) {
    const [cell, digit, state] = [below(81), below(9) + 1, game.squares.join(";")];
    if (!game.digitAt(cell) && board.rules.candidates(game.values, cell).includes(digit)) {
      const trial = new Game(board, JSON.parse(JSON.stringify(game)));
      const marks = (each) => board.cells.map((_, n) => each.marksAt(n)).join(";");
      trial.enter(cell, digit);
      trial.erase([cell]);
      const isTidy = board.cells.every((_, n) =>
        game.marksAt(n).every((mark) => board.rules.candidates(game.values, n).includes(mark)));
      if (isTidy && marks(trial) !== marks(game)) faults.push(`erase at turn ${turn}`);
    }
    const moves = ["enterAll", "enterAll", "erase", "erase", "toggleMark", "fillMarks"];
    const cells = [...new Set([cell, below(3) ? cell : below(81)])];
    game[turn % 70 === 69 ? "clear" : moves[below(6)]](cells, digit, 100 * below(2));
    if (game.history.length > before.length) before.push(state);
    game = new Game(board, JSON.parse(JSON.stringify(game)));
  }
  const [moves, last] = [before.length, game.squares.join(";")];
  while (before.length) {
    game.undo();
    if (game.squares.join(";") !== before.pop()) faults.push(`undo to move ${before.length}`);
  }
  while (game.future.length) game.redo();
  if (game.squares.join(";") !== last) faults.push("redo");
  return { moves, faults };
}"""


@on_the_desktop
def test_in_random_play_erasing_restores_the_marks_and_undo_every_earlier_state(reader):
    played = reader.page.evaluate(RANDOM_PLAY, reader.page.locator("script").get_attribute("src"))
    assert played["moves"] > 80 and played["faults"] == []
