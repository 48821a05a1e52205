"""An editor's work, in Chromium."""

import json

import pytest
from playwright.sync_api import expect

import gridpress
from tests.newsroom import march


def test_an_editor_starts_a_batch_and_sees_it_finish(editor, request):
    editor.goto("/desk/stock")
    editor.get_by_role("link", name="Start a batch").first.click()
    editor.get_by_label("Level", exact=True).select_option("hard")
    editor.get_by_label("Count").fill("120")
    editor.get_by_role("button", name="Start batch").click()
    expect(editor.get_by_text("No workers are running")).to_be_visible()
    editor.evaluate("window.neverReloaded = true")
    workers = request.getfixturevalue("workers")
    expect(editor.get_by_role("status")).to_have_text("Batch 1 is done.")
    expect(editor.locator(".count")).to_have_text("120 of 120 puzzles")
    assert editor.evaluate("window.neverReloaded") and len(workers.puzzles(1)) == 120
    editor.get_by_role("link", name="Browse its puzzles").click()
    editor.get_by_role("link", name="Next page").click()
    expect(editor.locator(".gallery li").first).to_contain_text("Puzzle 25")
    editor.get_by_role("link", name="Stock").click()
    expect(editor.get_by_role("img", name="120 unused")).to_be_visible()


def test_an_editor_swaps_a_day_and_downloads_it(editor, web):
    def download(name):
        with editor.expect_download() as coming:
            editor.get_by_role("link", name=name, exact=True).click()
        return coming.value.suggested_filename, coming.value.path().read_bytes()

    old = web.publish()[5]
    (spare,) = web.stock("medium", 1)
    editor.get_by_role("link", name="Publications").click()
    editor.get_by_role("link", name="Harbour Gazette").click()
    editor.wait_for_function("() => document.querySelector('.preview img')?.naturalWidth > 0")
    _, before = download("PDF of 5 March 2027")
    editor.get_by_role("link", name="Swap 5 March 2027").click()
    editor.get_by_role("button", name="Swap it").click()
    expect(editor.get_by_role("heading", name="The puzzle is swapped")).to_be_visible()
    editor.reload()
    expect(editor.get_by_role("row", name="gazette-2027-03-06.pdf")).to_contain_text("new answer")
    name, after = download("gazette-2027-03-05.pdf")
    web.newsroom.daily(march(5), formats=["pdf"])
    assert before != after == (web.newsroom.out / name).read_bytes()
    assert json.loads(download("JSON")[1])["puzzle"] == spare.puzzle != old["puzzle"]


def test_skipping_today_must_be_confirmed(editor, web):
    web.publish()
    editor.goto("/desk/publications/gazette")
    editor.get_by_role("link", name="Skip 3 March 2027").click()
    editor.get_by_role("button", name="Skip it").click()
    assert web.api.get("/publications/gazette").json()["skipped"] == []
    editor.get_by_label("It is not in print").check()
    editor.get_by_role("button", name="Skip it").click()
    expect(editor.get_by_role("heading", name="The issue is skipped")).to_be_visible()
    assert web.reader.get("/p/gazette/today.json").json()["date"] == "2027-03-02"


@pytest.mark.parametrize("screen", ["desktop"])
def test_no_control_of_the_stepper_is_live_before_the_solve(editor, web, held_back):
    (puzzle,) = web.stock("hard", 1)
    for late in ("**/stepper.js", "**/steps.json"):
        with held_back(late):
            editor.goto(f"/desk/puzzles/{puzzle.id}", wait_until="commit")
            expect(editor.get_by_text("Working out the solve")).to_be_visible()
            expect(editor.locator(".solve :enabled")).to_have_count(0)
        editor.get_by_role("button", name="Next step").click()
        expect(editor.get_by_role("status")).to_contain_text("Step 1 of")
        expect(editor.locator(".stepper :disabled")).to_have_count(0)


def test_the_solve_is_stepped_through_to_the_solution(editor, web):
    (puzzle,) = web.stock("hard", 1)
    steps = gridpress.explain(puzzle.puzzle)
    hardest = max(steps, key=lambda step: step.rating)
    editor.goto(f"/desk/puzzles/{puzzle.id}")
    editor.get_by_role("button", name="Next step").click()
    expect(editor.locator(".step p")).to_have_text(steps[0].text)
    editor.get_by_role("button", name="Hardest step").click()
    expect(editor.locator(".step p")).to_have_text(hardest.text)
    expect(editor.locator(".candidate.struck")).to_have_count(len(hardest.removals))
    editor.get_by_role("slider").press("End")
    expect(editor.locator(".symbol")).to_have_text(list(puzzle.solution))
    editor.get_by_role("link", name="Play it").click()
    editor.get_by_role("button", name="Hint").click()
    expect(editor.get_by_role("status")).to_contain_text("Look in")
