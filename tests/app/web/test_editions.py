"""Publications and their editions, through the API and the desk's forms."""

import html
import io
import re
import zipfile
from datetime import timedelta

import pytest

import gridpress
from models.publishing.changes import ChangeKind, record_change
from publishing.settings.values import FORMATS
from tests.newsroom import MONDAY, contents, march
from tests.web import refusal

EDITIONS = "/publications/gazette/editions"


def test_every_format_is_the_very_file_that_daily_writes(web):
    web.newsroom.add(answer_file=True, week={"mon": "easy", "tue": ["easy", "hard"]})
    web.newsroom.daily(MONDAY, march(2), formats=FORMATS)
    written = contents(web.newsroom.out)
    for extension in FORMATS:
        for query, ending in (("", ""), ("slot=2", "-2"), ("role=answer", "-answer")):
            name = f"gazette-2027-03-02{ending}.{extension}"
            response = web.api.get(f"{EDITIONS}/2027-03-02.{extension}?{query}")
            assert response.content == written[name], name
            assert response.headers["content-disposition"] == f'attachment; filename="{name}"'
    month = web.editor().get("/desk/publications/gazette/months/2027-03/files?format=eps")
    with zipfile.ZipFile(io.BytesIO(month.content)) as archive:
        zipped = {name: archive.read(name) for name in archive.namelist()}
    assert zipped == {name: data for name, data in written.items() if name.endswith(".eps")}
    assert "pdf, eps" in refusal(web.api.get(f"{EDITIONS}/2027-03-02.docx"), 422)
    assert "slot 3" in refusal(web.api.get(f"{EDITIONS}/2027-03-02.pdf?slot=3"), 404)


def test_records_are_those_of_the_commands(web, cli):
    records = web.publish()
    listed = web.api.get(EDITIONS, params={"from": "2027-03-01", "to": "2027-03-31"}).json()
    assert [edition | {"files": None} for edition in listed["editions"]] == [
        record | {"files": None} for record in records.values()
    ]
    assert [each["number"] for each in web.api.get(EDITIONS).json()["editions"]] == [3]
    shown = cli("edition", "show", "gazette", 2, "--json").records
    assert web.api.get(f"{EDITIONS}/2").json()["editions"] == shown
    papers = cli("publication", "list", "--json").records
    assert web.api.get("/publications").json()["publications"] == papers
    assert web.api.get("/publications/gazette").json() == papers[0]
    assert "herald" in refusal(web.api.get("/publications/herald"), 404)


def test_no_get_assigns_or_orders_anything(web):
    web.publish(through=2)
    editor = web.client(Authorization=f"Bearer {web.token}")
    for method, _, address in web.routes(date="2027-03-20", month="2027-04"):
        if method == "GET":
            assert editor.get(address).status_code < 500, address
    assert web.newsroom.used() == 2 and web.newsroom.sql("SELECT count(*) FROM batches") == [(0,)]


def test_assigning_has_the_workers_make_what_is_missing(web, workers):
    web.newsroom.add()
    week = {"from": "2027-03-01", "to": "2027-03-07"}
    first = web.api.post(EDITIONS, json=week).json()
    assert [each["number"] for each in first["editions"]] == [1, 2, 3, 4, 5, 6]
    assert web.api.post(EDITIONS, json=week).json() == first and web.newsroom.used() == 6
    assert '"yes": true' in refusal(web.api.post(EDITIONS, json={"from": "2030-03-01"}), 409)
    assert "366 days" in refusal(web.api.post(EDITIONS, json=week | {"to": "2028-03-01"}), 422)


def test_without_workers_an_empty_stock_is_ordered_once_and_nothing_changes(web):
    records = web.publish()
    for _ in range(2):
        assert "wait for the service" in refusal(
            web.api.post(f"{EDITIONS}/2027-03-05/swap"), 409, "short_stock"
        )
    assert web.newsroom.sql("SELECT requested FROM batches") == [(1,)]
    assert web.api.get(f"{EDITIONS}/5").json()["editions"][0]["id"] == records[5]["id"]


def test_a_swap_needs_force_from_today_back_and_is_safe_to_repeat(web):
    records = web.publish()
    web.stock("easy", 3)
    swap, options = f"{EDITIONS}/today/swap", {"puzzle_id": records[3]["id"], "force": True}
    assert '"force": true' in refusal(web.api.post(swap), 409, "unconfirmed")
    resend = web.api.post(swap, json=options).json()["resend"]
    assert [(each["date"], each["reason"]) for each in resend] == [
        ("2027-03-03", "new puzzle"),
        ("2027-03-04", "new answer"),
    ]
    refusal(web.api.post(swap, json=options), 409, "conflict")
    (change,) = web.api.get("/publications/gazette/changes").json()["changes"]
    assert (change["action"], change["date"], change["resend"]) == ("swap", "2027-03-03", resend)
    (edition,) = web.api.get(f"{EDITIONS}/today").json()["editions"]
    assert [each["id"] for each in edition["swaps"]] == [records[3]["id"]]
    assert (
        web.reader.get("/p/gazette/today.json").json()["puzzles"][0]["puzzle"]
        == (edition["puzzle"])
    )


def test_a_day_is_skipped_in_the_api_and_brought_back_on_the_desk(web):
    web.publish()
    skipped = web.api.post(f"{EDITIONS}/2027-03-05/skip").json()["resend"]
    assert [each["action"] for each in skipped] == ["withdraw", "send"]
    assert web.api.get("/publications/gazette").json()["skipped"] == ["2027-03-05"]
    refusal(web.api.get(f"{EDITIONS}/2027-03-05.pdf"), 404)
    refusal(web.api.post(f"{EDITIONS}/2027-03-05/skip"), 409, "conflict")
    editor = web.editor()
    assert "Bring back 5 March" in editor.get("/desk/publications/gazette").text
    back = editor.post("/desk/publications/gazette/2027-03-05/unskip", follow_redirects=True)
    assert "is back" in back.text and "No file is out of date" in back.text
    assert web.api.get(f"{EDITIONS}/2027-03-06").json()["editions"][0]["number"] == 6
    asked = editor.post("/desk/publications/gazette/2027-03-02/skip")
    assert asked.status_code == 409 and 'name="force"' in asked.text


def test_a_follower_learns_of_the_files_that_its_leaders_swap_changed(web):
    web.publish()
    web.publish("echo", follows="gazette")
    web.newsroom.skip(march(4))
    web.newsroom.swap(march(5))
    (change,) = web.api.get("/publications/echo/changes").json()["changes"]
    assert (change["publication"], change["action"]) == ("gazette", "swap")
    assert "echo-2027-03-06.pdf" in web.editor().get("/desk/publications/echo/2027-03-05").text


@pytest.mark.parametrize("busy", [False, True])
def test_every_link_on_the_desk_leads_to_a_page(web, busy):
    if busy:
        week = {"mon": ["easy", {"level": "easy", "kind": "6x6"}], "thu": "easy", "fri": "easy"}
        web.publish(week=week, skip=[march(12)], end=march(19), answer_file=True)
        web.publish("echo", follows="gazette", public=False)
        web.newsroom.skip(march(4))
        web.newsroom.skip(march(15))
        web.newsroom.swap(march(5))
        web.api.post("/batches", json={"mix": "easy=1,hard=1"})
        web.api.post("/batches/1/cancel")
    editor, seen, waiting = web.editor(), set(), {"/desk/"}
    while waiting:
        seen.add(address := waiting.pop())
        response = editor.get(address, follow_redirects=True)
        assert response.status_code == 200, address
        if "html" in response.headers["content-type"] and "month=2027-04" not in address:
            links = re.findall(r'(?:href|src)="(/[^"]*)"', response.text)
            waiting |= {html.unescape(link) for link in links if ".tiff" not in link} - seen
    assert len(seen) > (100 if busy else 10)


def test_changes_come_in_pages_only_on_request(web, connection):
    def changes(**query):
        return web.api.get("/publications/gazette/changes", params=query).raise_for_status().json()

    web.publish()
    for days in range(120):
        record_change(connection, 1, ChangeKind.SKIP, MONDAY + timedelta(days), [])
    connection.commit()
    whole = changes()
    assert (len(whole["changes"]), whole["next_cursor"]) == (120, None)
    first = changes(limit=10)
    second = changes(cursor=first["next_cursor"])
    last = changes(cursor=second["next_cursor"], limit=10)
    assert first["changes"] + second["changes"] + last["changes"] == whole["changes"]
    assert (len(second["changes"]), last["next_cursor"]) == (100, None)
    assert changes(cursor="9" * 15, limit=1000) == whole
    assert changes(cursor=0) == {"changes": [], "next_cursor": None}
    assert "limit" in refusal(web.api.get("/publications/gazette/changes?limit=0"), 422)


def test_a_chosen_puzzle_is_set_by_the_api_and_on_the_desk_and_readers_see_it(web, store):
    web.publish()
    first, second = store(gridpress.generate("easy", 2, seed=77))
    web.reader.get("/p/gazette/today.json")
    answer = web.api.post(f"{EDITIONS}/today/set", json={"puzzle": first.id, "force": True})
    assert [each["reason"] for each in answer.json()["resend"]] == ["new puzzle", "new answer"]
    assert web.reader.get("/p/gazette/today.json").json()["puzzles"][0]["puzzle"] == first.puzzle
    editor, swap = web.editor(), "/desk/publications/gazette/2027-03-05/swap"
    assert 'name="chosen"' in editor.get(swap).text
    for wrong, words in ((first.id, "is used already"), (99999, "no puzzle 99999"), ("a", "whole")):
        response = editor.post(swap, data={"chosen": wrong})
        assert (response.status_code, words in response.text) == (422, True)
    assert editor.post(swap, data={"chosen": second.id}).status_code == 303
    assert web.api.get(f"{EDITIONS}/2027-03-05").json()["editions"][0]["id"] == second.id
