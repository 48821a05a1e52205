"""A task changes the very book that was reviewed, or nothing."""

import re
from pathlib import Path

import pytest
from sqlalchemy import event

from tests.app.web.desk.test_editing import BOOK, press, save
from tests.books import book_file, build
from tests.web import problems, words_on

PDFS = Path(__file__).parents[3] / "data" / "pdfs"


class Desk:
    """An editor, with a book of two puzzles."""

    def __init__(self, web):
        self.web, self.editor = web, web.editor()
        web.stock("easy", 6)
        page = press(self.editor, self.editor.get(BOOK), "remove section.2")
        page = press(self.editor, page, "remove section.3")
        self.first = self.ask({"name": "B", "title": "First", "section.1.count": "2"}, page)
        web.run_tasks()

    def form(self):
        return self.editor.get(BOOK, params={"name": "B"})

    def ask(self, typed, page=None):
        return save(self.editor, page or self.form(), typed).headers["location"]

    def status(self, task):
        query = f"SELECT status FROM tasks WHERE id = {task.rpartition('/')[2]}"
        return self.web.newsroom.sql(query)[0][0]

    def press(self, task, button):
        press_on = self.editor.get(task)
        fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', press_on.text))
        assert self.editor.post(f"{task}/{button}", data=fields).status_code == 303

    def book(self):
        """Its title, its number of puzzles, and how many have left the stock."""
        listed = words_on(self.editor.get("/desk/books"))
        title, count = re.search(r"Title (\w+) Holds (\d+)", listed).groups()
        return title, int(count), self.web.newsroom.used()

    def latest_files(self):
        found = re.search(r'href="([^"]+)"[^>]*>Latest files', self.editor.get("/desk/books").text)
        return found and found[1]


@pytest.fixture
def desk(web):
    return Desk(web)


def test_a_cancelled_task_that_is_tried_again_leaves_a_newer_book_alone(desk):
    stale = desk.ask({"title": "Stale", "section.1.count": "1"})
    desk.press(stale, "cancel")
    desk.ask({"title": "Newer", "section.1.count": "4"})
    desk.web.run_tasks()
    desk.press(stale, "retry")
    desk.web.run_tasks()
    assert desk.book() == ("Newer", 4, 4)
    assert "has changed since this form was opened" in words_on(desk.editor.get(stale))


def test_a_task_that_waits_for_stock_does_not_undo_one_that_overtakes_it(desk):
    slow = desk.ask({"title": "Slow", "section.1.level": "beginner"})
    desk.web.run_tasks()
    desk.ask({"title": "Quick"})
    desk.web.run_tasks()
    desk.web.stock("beginner", 2)
    desk.web.newsroom.sql(
        "UPDATE batches SET status = 'done', finished_at = now(), stored = requested"
    )
    desk.web.run_tasks()
    assert (desk.book(), desk.status(slow)) == (("Quick", 2, 2), "failed")


def test_a_task_that_is_cancelled_as_it_stores_the_book_changes_nothing(desk):
    task, engine = desk.ask({"title": "Late", "section.1.count": "3"}), desk.web.newsroom.engine

    def cancel(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO books"):
            desk.press(task, "cancel")

    event.listen(engine, "before_cursor_execute", cancel)
    try:
        desk.web.run_tasks()
    finally:
        event.remove(engine, "before_cursor_execute", cancel)
    assert (desk.status(task), desk.book()) == ("cancelled", ("First", 2, 2))


def test_the_second_of_two_editors_does_not_erase_the_firsts_change(desk):
    opened = desk.form()
    reviewed = press(desk.editor, desk.form(), "review", {"author": "Second"})
    desk.ask({"isbn": "978-0-306-40615-7"})
    desk.web.run_tasks()
    for page, do in ((opened, "review"), (reviewed, "save")):
        refused = press(desk.editor, page, do)
        assert refused.status_code == 422 and "has changed since" in words_on(refused)
    assert "978-0-306-40615-7" in desk.form().text


def test_the_latest_files_are_those_of_the_book_as_it_is(desk):
    desk.press(desk.ask({"title": "Never"}), "cancel")
    assert desk.latest_files() == desk.first

    build(desk.web.newsroom, book_file({"level": "easy", "count": 2}, name="B", title="By hand"))
    assert desk.latest_files() is None


def test_a_cancelled_book_ends_the_batch_that_it_ordered(desk):
    task = desk.ask({"section.1.level": "hard"})
    desk.web.run_tasks()
    running = "SELECT count(*) FROM batches WHERE finished_at IS NULL"
    assert desk.web.newsroom.sql(running) == [(1,)]
    desk.press(task, "cancel")
    assert desk.web.newsroom.sql(running) == [(0,)]


def test_a_puzzle_is_swapped_once_and_the_builds_say_so(desk):
    page = desk.editor.get(f"{BOOK}/builds", params={"name": "B", "swap": 2})
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    assert desk.editor.post(page.url, data=fields).status_code == 303
    desk.web.run_tasks()
    assert desk.book() == ("First", 2, 3)
    again = desk.editor.post(page.url, data=fields | {"form_key": "another-key-of-a-second-tab"})
    assert "has changed since" in words_on(again)
    listed = words_on(desk.editor.get(f"{BOOK}/builds", params={"name": "B"}))
    assert re.search("Swapped number 2; Took 1 puzzle and dropped 1.*First made", listed)


def test_the_next_volume_has_new_puzzles_and_no_isbn(desk):
    desk.ask({"series": "Lantern", "isbn": "978-0-306-40615-7"})
    desk.web.run_tasks()
    address = re.search(r'href="([^"]+)"[^>]*>Next volume', desk.editor.get("/desk/books").text)[1]
    page = desk.editor.get(address.replace("&amp;", "&"))
    assert "2 puzzles on 24 pages" in words_on(press(desk.editor, page, "review"))
    desk.ask({}, page)
    desk.web.run_tasks()
    keys = desk.web.api.get("/book", params={"name": "Lantern 2"}).json()["keys"]
    assert (keys["volume"], "isbn" in keys, desk.web.newsroom.used()) == (2, False, 4)


def test_the_api_plans_and_makes_a_book(web):
    web.stock("easy", 2)
    keys = {"name": "B", "printer": "ingram", "section": [{"level": "easy", "count": 2}]}
    plan = web.api.post("/books", json={"keys": keys, "dry_run": True}).json()
    assert (plan["pages"], plan["taken"], plan["task"], web.newsroom.used()) == (18, 2, None, 0)
    for wrong in ({"page": 3}, {"cover": "x"}, {"font": {}}, {"name": None}):
        assert web.api.post("/books", json={"keys": keys | wrong}).status_code == 422
    task = f"/tasks/{web.api.post('/books', json={'keys': keys}).json()['task']}"
    web.run_tasks()
    files = web.api.get(task).json()["result"]["files"]
    assert files == {"interior": "B.pdf", "screen": "B-screen.pdf"}
    assert web.api.get(f"{task}/files/B.pdf").content.startswith(b"%PDF")
    assert [each["pages"] for each in web.api.get("/books").json()["books"]] == [18]
    assert web.api.post("/books", json={"keys": keys}).status_code == 409


def test_a_pdf_that_cannot_be_drawn_is_refused_beside_its_field(web):
    editor = web.editor()
    page = press(editor, editor.get(BOOK), "add page")
    pdf = "a.pdf", (PDFS / "crop-outside.pdf").read_bytes()
    refused = press(editor, page, "keep", **{"page.1.pdf": pdf})
    assert "cropped to nothing" in problems(refused).get("page.1.pdf.file", "")
