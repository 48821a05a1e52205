"""The desk's jobs from an empty home, at 360 px and by keyboard. All share one service."""

import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.app.web.browser.editor import KeyboardEditor, new_service
from tests.deployment import eventually
from tests.newsroom import OLD_PUZZLE

EVERY_DAY = dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "easy")


@pytest.fixture(scope="module")
def desk(browser, tmp_path_factory):
    faults = []
    with (
        new_service(tmp_path_factory.mktemp("up")) as link,
        browser.new_context(
            base_url=link, viewport={"width": 360, "height": 740}, locale="en-US"
        ) as context,
    ):
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        editor = KeyboardEditor(context.new_page())
        editor.page.goto(link)
        yield editor
    assert faults == []


@pytest.fixture(scope="module")
def token(desk):
    desk.go("Tokens")
    desk.type("Name", "desk")
    desk.go("Make the token")
    desk.sees("A token named 'desk' exists")
    expect(desk.page.get_by_label("Name")).to_be_focused()
    desk.type("Name", "night editor")
    desk.go("Make the token")
    desk.sees("never shown again")
    return desk.page.get_by_label("Copy it now").input_value()


@pytest.fixture(scope="module")
def add_paper(desk, token):
    def add(slug, start, **keys):
        keys |= {"slug": slug, "name": slug.title(), "start": str(start), "week": EVERY_DAY}
        address = httpx.URL(desk.page.url).join("/api/v1/publications")
        headers = {"Authorization": f"Bearer {token}"}
        httpx.post(address, json=keys, headers=headers, trust_env=False).raise_for_status()

    return add


def test_an_archive_is_tried_and_imported_while_its_tab_is_closed(desk, tmp_path):
    (tmp_path / "old.txt").write_text(f"{OLD_PUZZLE}\n11{OLD_PUZZLE[2:]}\n{OLD_PUZZLE}\n")
    desk.go("Tasks")
    desk.sees("A task is work that takes a while")
    desk.go("Import an archive")
    desk.tick("Yes: never use them again")
    desk.go("Try it")
    desk.sees("Choose a file.")
    desk.upload("File", tmp_path / "old.txt")
    desk.go("Try it")
    desk.sees("This was a dry run")
    assert b"old.txt, line 2" in desk.download("Download report.csv")[1]
    desk.go("Import it")
    closed, desk.page = desk.page, desk.page.context.new_page()
    closed.close()
    desk.page.goto("/")
    desk.go("Tasks")
    desk.sees("Import of old.txt")
    desk.go("Import of old.txt")
    desk.sees("Added as published1")


def test_a_target_is_set_and_its_puzzles_are_searched_and_claimed(desk):
    desk.go("Stock")
    desk.type("Level", "hard")
    desk.type("Target", "3")
    desk.go("Set target")
    desk.sees("Keeping 3 unused classic hard puzzles")
    expect(desk.page.get_by_role("columnheader", name="Target")).to_be_visible()
    expect(desk.page.get_by_role("img", name="3 unused")).to_be_visible()
    desk.go("hard")
    desk.sees("3 puzzles")
    desk.go("Export or claim")
    desk.type("Format", "jsonl")
    desk.type("Claim", "app")
    desk.go("Export")
    desk.sees("Say how many to claim for good")
    desk.type("Limit", "2")
    desk.go("Export")
    desk.sees("now holds 2 puzzles")
    lines = desk.download("Download sudoku")[1].splitlines()
    assert [json.loads(line)["level"] for line in lines] == ["hard", "hard"]


def test_a_found_puzzle_is_put_on_a_date_and_the_files_go_again(desk, add_paper):
    last = (datetime.now(UTC).date() + timedelta(70)).replace(day=1) - timedelta(1)
    day = last - timedelta(1)
    add_paper("gazette", day - timedelta(1), formats=["txt"])
    desk.go("Batches")
    desk.type("Level", "easy")
    desk.type("Count", "8")
    desk.go("Start batch")
    desk.sees("8 of 8")
    batch = desk.page.url
    desk.page.goto("/desk/publications/gazette")
    desk.go("Assign 3 issues")
    desk.sees("takes 3 puzzles out of the stock")
    desk.go("Assign them")
    desk.page.goto(batch)
    desk.go("Browse its puzzles")
    desk.go(desk.page.locator(".gallery strong").last.inner_text())
    desk.go("Put it on a date")
    desk.type("Publication", "Gazette")
    desk.type("Date", f"{day:%m%d%Y}")
    desk.sees("retired for good")
    desk.go("Put it there")
    desk.sees("The puzzle is swapped")
    desk.go("Calendar")
    desk.sees("2 files must go again")
    desk.go("Send again")
    desk.sees("new answer")
    with zipfile.ZipFile(io.BytesIO(desk.download("Download them all")[1])) as files:
        assert files.namelist() == [f"gazette-{each}.txt" for each in (day, last)]
    desk.go("Mark them as sent")
    desk.sees("No file is out of date")


def test_the_months_report_shows_what_was_delivered(desk, add_paper):
    def has_files():
        desk.page.wait_for_timeout(1000)
        desk.page.reload()
        return desk.page.get_by_text("Each file").count()

    today = datetime.now(UTC).date()
    desk.page.goto(f"/desk/report?month={today:%Y-%m}")
    desk.sees("No files were sent")
    add_paper("courier", today, formats=["txt"], deliver_to="courier", days_ahead=1)
    eventually(has_files)
    desk.sees(f"courier-{today}.txt")
    assert f"courier-{today}.txt" in desk.download("Download as CSV")[1].decode()
    assert desk.download("Download as Excel")[0] == f"gridpress-report-{today:%Y-%m}.xlsx"


def test_a_form_outlasts_the_revoking_of_its_token(desk, token):
    desk.page.goto("/desk/batches")
    desk.type("Count", "1")
    elsewhere = KeyboardEditor(desk.page.context.new_page())
    elsewhere.page.goto("/desk/tokens")
    elsewhere.go("Revoke desk")
    elsewhere.sees("You are signed in with this one")
    elsewhere.go("Revoke it")
    elsewhere.page.close()
    desk.go("Start batch")
    desk.sees("What you typed is kept")
    desk.type("Token", token)
    desk.go("Sign in")
    desk.sees("Send the form now?")
    desk.go("Send it")
    desk.sees("of 1 puzzle")
