"""Exports and claims of a search, and the month's report."""

import io
import re
import zipfile

import openpyxl

from app.actions import exports
from app.actions.exports import FORMATS
from tests.newsroom import EASY_WEEK, MONDAY, march
from tests.web import problems, words_on

EXPORTS = "/desk/exports"


def exported(web, editor, form=EXPORTS, **fields):
    """The task's page, and its file."""
    address = editor.post(form, data={"format": "txt"} | fields).headers["location"]
    web.run_tasks()
    page = editor.get(address)
    return words_on(page), editor.get(page.text.partition('"button" href="')[2].partition('"')[0])


def test_a_search_is_exported_in_every_format_as_the_command_would(web, cli):
    web.stock("beginner", 1)
    web.stock("easy", 3)
    editor = web.editor()
    files = {name: exported(web, editor, format=name, level="easy", limit=2)[1] for name in FORMATS}
    assert all(file.status_code == 200 and file.content for file in files.values())
    same = cli("export", "--format", "jsonl", "--level", "easy", "--limit", 2).stdout
    assert files["jsonl"].text == same and web.newsroom.used() == 0
    with zipfile.ZipFile(io.BytesIO(files["svg"].content)) as archive:
        assert archive.namelist() == ["sudoku-000002.svg", "sudoku-000003.svg"]


def test_a_claim_says_how_many_and_its_name_gives_them_again(web, monkeypatch):
    web.stock("easy", 3)
    editor, claim = web.editor(), {"format": "txt", "level": "easy", "claim": "../app"}
    words, file = exported(web, editor, **claim, limit=2)
    assert "now holds 2 puzzles" in words and len(file.text.splitlines()) == 2
    words, again = exported(web, editor, "/desk/claim?name=../APP")
    assert "already holds 2" in words and again.text == file.text
    monkeypatch.setattr(exports, "MOST_IN_A_TASK", 10)
    for fields, field, words in (
        ({"limit": 2}, "claim", "There is a claim '../app' already"),
        ({"claim": "new"}, "yes", "for good: 1 puzzle."),
        ({"all": "true"}, "claim", "cannot go with “Used ones too”."),
        ({"claim": "new", "limit": 2}, "limit", "from 1 to 1."),
        ({"limit": 0}, "limit", "1 or more"),
        ({"hints": "true", "claim": ""}, "hints", "go with json"),
        ({"title": "Fun"}, "title", "goes with pdf"),
        ({"mix": "easy=1"}, "mix", "leave out “Level”"),
        ({"mix": "easy=11", "level": "", "claim": ""}, "mix", "at most 10"),
        ({"format": "../x"}, "format", "Unknown format"),
    ):
        assert words in problems(editor.post(EXPORTS, data=claim | fields))[field], fields
    assert "nothing to export" in editor.post(EXPORTS, data={"format": "txt", "level": "hard"}).text
    assert web.newsroom.used() == 2 and web.newsroom.sql("SELECT count(*) FROM claims") == [(1,)]


def test_a_claims_page_gives_its_own_puzzles_whatever_is_sent(web):
    own, *_ = web.stock("easy", 3)
    web.api.post("/claims", json={"name": "March pack", "limit": 1})
    editor = web.editor()
    address = re.search(r'href="([^"]*)">March pack<', editor.get(EXPORTS).text)[1]
    page = editor.get(address)
    assert "The 1 puzzle of the claim “March pack”" in words_on(page)
    assert not re.search('name="(claim|limit|mix)"', page.text)
    for fields in ({"claim": ""}, {"claim": "April", "limit": 2}):
        assert exported(web, editor, address, **fields)[1].text.split() == [own.puzzle]
    assert web.newsroom.used() == 1
    assert editor.get("/desk/claim?name=April").status_code == 404


def test_a_claim_of_all_takes_no_more_than_was_agreed_to(web, store, placeholders):
    store(placeholders(2))
    sent = {"format": "jsonl", "claim": "all", "yes": "true"}
    address = web.editor().post(EXPORTS, data=sent).headers["location"]
    web.stock("easy", 1)
    web.run_tasks()
    assert "now holds 2 puzzles" in words_on(web.editor().get(address))


def test_a_task_gives_up_its_worker_while_the_stock_is_made(web):
    editor = web.editor()
    address = editor.post(EXPORTS, data={"format": "txt", "mix": "easy=2"}).headers["location"]
    for ending, words in (("cancelled", "as batch 1 ended as cancelled"), ("done", "Exported 2")):
        web.run_tasks()
        web.run_tasks()
        assert "The stock was short, so it waits" in editor.get(address).text
        stored = len(web.stock("easy", 2)) if ending == "done" else 0
        ended = f"status = '{ending}', stored = {stored}, finished_at = now()"
        web.newsroom.sql(f"UPDATE batches SET {ended} WHERE finished_at IS NULL")
        web.run_tasks()
        assert words in editor.get(address).text
        editor.post(f"{address}/retry")


def test_the_months_report_is_read_and_downloaded(web, cli):
    newsroom, editor = web.newsroom, web.editor()
    newsroom.set_today(MONDAY)
    assert "No files were sent" in editor.get("/desk/report").text
    newsroom.add(week=EASY_WEEK, days_ahead=2, formats=["json"], deliver_to="out", timezone="CET")
    newsroom.deliver()
    newsroom.skip(march(3))
    newsroom.deliver()
    words = words_on(editor.get("/desk/report?publication=gazette"))
    assert f"Harbour Gazette {newsroom.out} 2 2 0 1" in words and "CET withdrawn" in words
    csv, xlsx = (editor.get(f"/desk/report/2027-03.{each}") for each in ("csv", "xlsx"))
    written = cli("report", "--month", "2027-03", "--format", "csv").stdout
    assert csv.text.splitlines() == written.splitlines()
    assert openpyxl.load_workbook(io.BytesIO(xlsx.content)).active.max_row == 4
    for query, field in (("month=March", "month"), ("publication=herald", "publication")):
        assert problems(editor.get(f"/desk/report?{query}")).keys() == {field}
