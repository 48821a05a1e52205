from prometheus_client.parser import text_string_to_metric_families

from tests.newsroom import EASY_WEEK, MONDAY, march
from tests.web import hidden_fields, refusal

KEYS = {"week": EASY_WEEK, "days_ahead": 2, "formats": ["json"]}
PAGES = ["", "/2027-03-02", "/2027-03-02/swap", "/2027-03-02/skip"]


def readings(web):
    text = web.api.get(f"{web.url}/metrics").raise_for_status().text
    return {
        (sample.name.removeprefix("gridpress_delivery_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name.startswith("gridpress_delivery_")
    }


def test_a_destination_that_is_behind_shows_on_its_papers_pages_and_in_the_metrics(web):
    newsroom, editor, out = web.newsroom, web.editor(), str(web.newsroom.folder / "<b>out")
    newsroom.set_today(MONDAY)
    newsroom.add(**KEYS, deliver_to="<b>out")
    newsroom.add("echo", follows="gazette")
    assert "is behind" in editor.get("/desk/publications/gazette").text
    found = readings(web)
    assert (found["stopped", "gazette"], found["behind", out, "gazette"]) == (0, 1)

    newsroom.deliver()
    assert "Delivery of" not in editor.get("/desk/publications/gazette").text
    assert readings(web)["behind", out, "gazette"] == 0

    (newsroom.folder / "<b>out/gazette-2027-03-02.json").write_text("edited")
    newsroom.swap(march(2))
    newsroom.deliver()
    cause = "gazette-2027-03-02.json is not the file that was written there"
    for path in ("", "publications", *(f"publications/gazette{page}" for page in PAGES)):
        text = editor.get(f"/desk/{path}").raise_for_status().text
        assert "&lt;b&gt;out has stopped" in text
        assert cause in text
        assert "Last success: never" not in text
    assert "Delivery of" not in editor.get("/desk/publications/echo").text
    found = readings(web)
    assert (found["stopped", "gazette"], found["stopped", "echo"]) == (1, 0)
    assert [key[1][: len(cause)] for key in found if key[0] == "problem"] == [cause]
    assert found["last_success_timestamp_seconds", out, "gazette"] > 0


def test_a_download_keeps_a_clients_name_in_any_script(web):
    web.publish(file_name="Ω {number}", through=1)
    reply = web.api.get("/publications/gazette/editions/1.txt")
    assert reply.headers["content-disposition"] == "attachment; filename*=UTF-8''%CE%A9%201.txt"


def test_a_conflict_is_mended_on_the_desk_but_not_from_an_old_page(web):
    newsroom, editor, page = web.newsroom, web.editor(), "/desk/publications/gazette"
    newsroom.set_today(MONDAY)
    newsroom.add(**KEYS, deliver_to="out")
    newsroom.out.mkdir()
    (newsroom.out / "manifest.json").write_text("damaged")
    newsroom.deliver()
    old = hidden_fields(editor.get(page), "/desk/deliveries/gazette/retry")
    (newsroom.out / "manifest.json").unlink()
    (newsroom.out / "gazette-2027-03-02.json").write_text("another puzzle")
    newsroom.deliver()
    assert editor.post("/desk/deliveries/gazette/overwrite", data=old).status_code == 409
    assert (
        "<button"
        not in web.editor(web.new_token("r", read_only=True))
        .get(page)
        .text.partition("has stopped")[2]
        .partition("</div>")[0]
    )

    shown = editor.get(page)
    assert 'formaction="/desk/deliveries/gazette/overwrite"' in shown.text
    fields = hidden_fields(shown, "/desk/deliveries/gazette/retry")
    assert editor.post("/desk/deliveries/gazette/overwrite", data=fields).status_code == 303
    assert "replaced gazette-2027-03-02.json" in newsroom.deliver()
    assert "Delivery of" not in editor.get(page).text
    # The word was given once.
    (newsroom.out / "gazette-2027-03-04.json").write_text("another puzzle")
    newsroom.set_today(march(2))
    assert newsroom.deliver() == []

    (status,) = web.api.get(path := "/publications/gazette/deliveries").json()
    assert (status["stopped"], status["in_conflict"]) == (True, True)
    body = {"remedy": "overwrite", "problem_id": status["problem_id"]}
    assert "choose from" in refusal(web.api.post(path, json=body | {"destination": "in"}), 422)
    assert web.api.post(path, json=body).status_code == 204
    assert newsroom.deliver() == ["replaced gazette-2027-03-04.json"]
    report = web.api.get("/report", params={"month": "2027-03"}).json()
    assert (len(report["files"]), report["totals"][0]["issues"]) == (4, 4)


def test_a_folder_that_daily_has_mended_is_not_behind(web, cli):
    newsroom = web.newsroom
    newsroom.set_today(MONDAY)
    newsroom.add(**KEYS, deliver_to="out")
    newsroom.out.mkdir()
    (newsroom.out / "manifest.json").write_text("damaged")
    newsroom.deliver()
    assert "gridpress deliver SLUG --overwrite" in cli("status", status=1).stdout
    newsroom.daily(MONDAY, march(3), overwrite=True)
    assert newsroom.problems() == ""
