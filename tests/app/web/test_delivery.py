from prometheus_client.parser import text_string_to_metric_families

from tests.newsroom import EASY_WEEK, MONDAY, march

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
