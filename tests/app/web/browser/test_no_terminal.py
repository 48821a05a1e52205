"""The desk's jobs from an empty home, at 360 px and by keyboard. All share one service."""

import io
import json
import tomllib
import zipfile
from datetime import UTC, datetime, timedelta
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from publishing.settings.schedule import WEEKDAYS
from tests.app.web.browser.editor import KeyboardEditor, new_service
from tests.deployment import eventually
from tests.newsroom import OLD_PUZZLE
from tests.pictures import RED_FLAG
from tests.web import PASSWORD

pytestmark = pytest.mark.long

FONT = files("font_source_sans_pro") / "files/SourceSansPro-It.ttf"


def sign_in(editor, email="anna@example.com", button="Sign in"):
    editor.type("Mail address", email)
    editor.type("Password", PASSWORD)
    editor.go(button)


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
        editor.sees("You are its first admin")
        sign_in(editor, button="Set up")
        yield editor
    assert faults == []


def add_paper(desk, folder, slug, start, more=""):
    """From a TOML file, which is the shortest way through the form."""
    week = ", ".join(f'{day} = "easy"' for day in WEEKDAYS)
    (file := folder / f"{slug}.toml").write_text(
        f'slug = "{slug}"\nname = "{slug.title()}"\nstart = {start}\n'
        f'formats = ["txt"]\nweek = {{ {week} }}\n{more}'
    )
    desk.page.goto("/desk/new-publication")
    desk.page.get_by_label("Fill the form from a file").set_input_files(file)
    expect(desk.page.get_by_label("Slug")).to_have_value(slug)
    desk.page.get_by_role("button", name="Review the paper").click()
    desk.go("Add the paper")


def test_a_first_visit_leads_to_a_paper_with_its_own_look_and_a_tested_destination(desk, tmp_path):
    def redrawn():
        expect(picture).not_to_have_attribute("src", drawn[-1])
        drawn.append(picture.get_attribute("src"))

    (tmp_path / "flag.svg").write_text(RED_FLAG)
    picture, drawn = desk.page.locator("#preview img"), [""]
    desk.go("Set up your first paper")
    redrawn()
    desk.type("Name", "Süd Herald")
    redrawn()
    desk.type("First issue", f"0104{datetime.now(UTC).year + 2}")
    desk.type("Width", "wide")
    desk.page.keyboard.press("Enter")
    expect(desk.page.get_by_label("Width")).to_have_attribute("aria-invalid", "true")
    expect(desk.page.get_by_label("Width")).to_be_focused()
    desk.type("Width", "4in")
    desk.upload("Logo", tmp_path / "flag.svg")
    expect(desk.page.get_by_text("In use: flag.svg")).to_be_visible()
    desk.unfold("Your own fonts")
    desk.upload("Font", str(FONT))
    expect(desk.page.get_by_text(f"In use: {FONT.name}")).to_be_visible()
    desk.tick("Open the player")
    desk.press("Add a destination")
    desk.type("Folder or address", "../herald")
    desk.press("Test destination 1")
    expect(desk.page.get_by_role("alert")).to_contain_text("A folder must lie within")
    desk.type("Folder or address", "herald")
    desk.press("Test destination 1")
    expect(desk.page.get_by_text("It works")).to_be_visible()
    desk.press("Review the paper")
    desk.sees("Its first issue is on")
    desk.go("Add the paper")
    desk.sees("This line embeds the player")

    desk.go("Settings")
    desk.unfold("As a TOML file")
    keys = tomllib.loads(desk.download("Download what is saved")[1].decode())
    assert [keys[key] for key in ("slug", "width", "logo", "font")] == [
        *("sud-herald", "4in", "flag.svg", FONT.name)
    ]
    assert keys["deliver_to"].endswith("/out/herald")
    desk.unfold("Followers")
    desk.go("Add a follower")
    desk.type("Name", "Weekly")
    desk.tick("Thursday")
    desk.page.keyboard.press("Enter")
    expect(desk.page.locator("#review")).to_contain_text("first issue is on Thursday")
    desk.go("Add the paper")


def test_a_book_is_previewed_and_made_with_its_cover(desk):
    desk.page.goto("/desk/books")
    desk.go("Make a book")
    desk.press("Remove Section 3")
    desk.press("Remove Section 2")
    desk.type("Puzzles", "2")
    desk.page.keyboard.press("Enter")
    expect(desk.page.get_by_label("Name")).to_be_focused()
    desk.type("Name", "Volume 1")
    desk.unfold("Preview")
    expect(desk.page.get_by_role("img", name="Preview of the cover")).to_be_visible()
    desk.page.get_by_label("Name").press("Enter")
    desk.sees("It takes 2 puzzles from the stock for good")
    desk.go("Make the book and its cover")
    desk.sees("The cover, and the first pages")
    for name in ("Volume-1.pdf", "Volume-1-cover.pdf"):
        assert desk.download(f"Download {name}")[1].startswith(b"%PDF")
    desk.go("All books")
    desk.sees("2 puzzles on 24 pages")
    desk.go("Builds and puzzles of Volume 1")
    desk.go("Swap number 2")
    desk.go("Swap it")
    desk.sees("The cover, and the first pages")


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
    desk.sees("this claim takes all that match, for good")
    desk.type("Limit", "2")
    desk.go("Export")
    desk.sees("now holds 2 puzzles")
    lines = desk.download("Download sudoku")[1].splitlines()
    assert [json.loads(line)["level"] for line in lines] == ["hard", "hard"]


def test_a_found_puzzle_is_put_on_a_date_and_the_files_go_again(desk, tmp_path):
    last = (datetime.now(UTC).date() + timedelta(70)).replace(day=1) - timedelta(1)
    day = last - timedelta(1)
    add_paper(desk, tmp_path, "gazette", day - timedelta(1))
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
    with zipfile.ZipFile(io.BytesIO(desk.download("Download them all")[1])) as archive:
        assert archive.namelist() == [f"gazette-{each}.txt" for each in (day, last)]
    desk.go("Mark them as sent")
    desk.sees("No file is out of date")


def test_the_months_report_shows_what_was_delivered(desk, tmp_path):
    def has_files():
        desk.page.wait_for_timeout(1000)
        desk.page.reload()
        return desk.page.get_by_text("Each file").count()

    today = datetime.now(UTC).date()
    desk.page.goto(f"/desk/report?month={today:%Y-%m}")
    desk.sees("No files were sent")
    add_paper(desk, tmp_path, "courier", today, 'deliver_to = "courier"\ndays_ahead = 1')
    desk.page.goto(f"/desk/report?month={today:%Y-%m}")
    eventually(has_files)
    desk.sees(f"courier-{today}.txt")
    assert f"courier-{today}.txt" in desk.download("Download as CSV")[1].decode()
    assert desk.download("Download as Excel")[0] == f"gridpress-report-{today:%Y-%m}.xlsx"


def test_a_form_outlasts_its_session(desk):
    desk.page.goto("/desk/batches")
    desk.type("Count", "1")
    elsewhere = KeyboardEditor(desk.page.context.new_page())
    elsewhere.page.goto("/desk/")
    elsewhere.go("Sign out")
    elsewhere.page.close()
    desk.page.wait_for_event("response", lambda poll: poll.status == 401)
    desk.go("Start batch")
    desk.sees("What you typed is kept")
    sign_in(desk)
    desk.sees("Send the form now?")
    desk.go("Send it")
    desk.sees("of 1 puzzle")


def test_two_editors_keep_each_others_changes_and_a_long_form_outlasts_its_session(desk, tmp_path):
    page = desk.page
    add_paper(desk, tmp_path, "post", datetime.now(UTC).date() + timedelta(400))
    page.goto("/desk/publications/post/settings")
    page.get_by_label("Credit", exact=True).fill("Mine")
    with page.context.new_page() as other:
        other.goto(page.url)
        other.get_by_label("Title", exact=True).fill("Theirs")
        other.keyboard.press("Enter")
        other.get_by_role("button", name="Save the changes").click()
        other.wait_for_url("**saved=1")
        page.context.clear_cookies()
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="Sign in, in another tab")).to_be_visible()
        other.goto("/desk/sign-in")
        sign_in(KeyboardEditor(other))
    page.get_by_role("button", name="Review the changes").click()
    desk.sees("Title is now “Theirs”")
    page.get_by_role("button", name="Review the changes").click()
    expect(page.locator("#review dt")).to_have_text(["Credit"])
    desk.go("Save the changes")
    saved = tomllib.loads(page.request.get("/desk/publications/post/settings.toml").text())
    assert (saved["title"], saved["credit"]) == ("Theirs", "Mine")


def test_a_token_is_shown_once_and_is_revoked(desk):
    desk.go("People")
    desk.go("Tokens for programs")
    desk.type("Name", "content system")
    desk.go("Make the token")
    desk.sees("never shown again")
    secret = desk.page.get_by_label("Copy it now").input_value()
    desk.page.reload()
    assert secret.startswith("gp_") and secret not in desk.page.content()
    desk.go("Revoke content system")
    desk.go("Revoke it")
    desk.sees("revoked")


def test_an_admin_invites_a_colleague_to_one_paper_and_finds_their_swap_in_the_log(
    desk, browser, tmp_path
):
    start = datetime.now(UTC).date() + timedelta(3)
    desk.go("Sign out")
    desk.sees("Sign in to Gridpress")
    sign_in(desk)
    for slug in ("tribune", "observer"):
        add_paper(desk, tmp_path, slug, start, f"end = {start}")
    desk.go("Assign")
    desk.go("Assign it")
    desk.go("Today")
    desk.sees("Tribune has no puzzles from")
    desk.go("People")
    desk.type("Mail address", "Ben@Example.com")
    desk.tick("Observer")
    desk.go("Make their link")
    desk.sees("The link for ben@example.com")
    link = desk.page.get_by_label("Copy it now").input_value()

    with browser.new_context(viewport=desk.page.viewport_size) as context:
        context.set_default_timeout(90_000)
        ben = KeyboardEditor(context.new_page())
        ben.page.goto(link)
        ben.type("Password", PASSWORD)
        ben.go("Set the password")
        ben.sees("All is well")
        ben.go("Publications")
        expect(ben.page.get_by_role("heading", level=2)).to_have_text(["Observer"])
        ben.go("Observer")
        ben.go("Swap")
        ben.go("Swap it")
        ben.sees("Who did what")

        desk.go("Log")
        desk.sees("edition swap")
        latest = desk.page.locator(".log > li").first
        for words in ("ben@example.com", f"edition swap observer {start}", "→ puzzle"):
            expect(latest).to_contain_text(words)
        desk.go("People")
        desk.go("ben@example.com")
        desk.sees("Only for these publications")
        desk.go("Remove")
        desk.go("Remove the login")
        ben.page.reload()
        ben.sees("Sign in to Gridpress")
