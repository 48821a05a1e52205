"""Adding and changing publications over the API, and what the web may not reach by it."""

import tomllib
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from importlib.resources import files

import pytest

from models.settings import Settings
from publishing.settings.publication import Publication
from tests.app.web.desk.test_editing import SETTINGS, save
from tests.newsroom import EASY_WEEK, SIX_DAYS, march, write_publication
from tests.pictures import RED_FLAG
from tests.web import position, refusal

PAPERS, GAZETTE = "/publications", "/publications/gazette"
KEYS = {"slug": "gazette", "name": "Harbour Gazette", "start": "2027-03-01", "week": SIX_DAYS}
FONT = files("font_source_sans_pro") / "files/SourceSansPro-It.ttf"
DROP = {"url": "sftp://gazette@drop.example.com/in", "secret": "gazette"}


def names(listed, action="send"):
    return [name for each in listed if each["action"] == action for name in each["files"]]


def test_a_paper_is_added_read_and_sent_back_and_a_stale_tag_changes_nothing(web):
    added = web.api.post(PAPERS, json=KEYS)
    assert (added.status_code, added.headers["location"]) == (201, f"/api/v1{GAZETTE}")
    assert web.api.post(PAPERS, json=KEYS).status_code == 200
    refusal(web.api.post(PAPERS, json=KEYS | {"name": "Other"}), 409, "name_taken")
    assert "week.mon.level: unknown level" in refusal(
        web.api.post(PAPERS, json=KEYS | {"week": {"mon": "odd"}}), 422
    )

    web.newsroom.daily(march(1))
    read = web.api.get(GAZETTE)
    tag = {"If-Match": read.headers["etag"]}
    assert read.headers["etag"] == added.headers["etag"]
    same = web.api.put(GAZETTE, json=read.json(), headers=tag)
    assert (same.json()["changed"], same.headers["etag"]) == ([], read.headers["etag"])

    def put(credit):
        return web.api.put(GAZETTE, json=same.json() | {"credit": credit}, headers=tag)

    with ThreadPoolExecutor() as pool:
        won, *lost = sorted(pool.map(put, "abcd"), key=lambda each: each.status_code)
    assert won.json()["changed"] == ["credit"]
    assert all(refusal(each, 412, "stale") for each in lost)
    assert web.api.get(GAZETTE).json()["credit"] == won.json()["credit"]
    for fitting in ({}, {"If-Match": "*"}, {"If-Match": f'"x", W/{won.headers["etag"]}'}):
        assert web.api.put(GAZETTE, json=won.json(), headers=fitting).status_code == 200
    refusal(web.api.put("/publications/none", json=KEYS), 404)
    assert "must stay gazette" in refusal(web.api.put(GAZETTE, json=KEYS | {"slug": "x"}), 422)


def test_a_dry_run_names_exactly_the_files_that_delivery_then_sends(web):
    newsroom = web.newsroom
    web.stock("easy", 20)
    week = {"mon": "easy", "tue": "easy", "wed": "easy", "thu": ["easy", "easy"]}
    newsroom.add(week=week, deliver_to="out", days_ahead=3, formats=["svg", "json"])
    newsroom.set_today(march(1))
    newsroom.deliver()
    for change, query in (
        ({"player": {"hints": False}, "rules": {"classic": "Fill it in."}}, {}),
        ({"public": True}, {}),
        ({"file_name": "SU{number:03}", "answer_file": True}, {}),
        ({"week": week | {"wed": "beginner"}, "name": "Gazette"}, {"reassign_from": "2027-03-03"}),
    ):
        keys = web.api.get(GAZETTE).json() | change
        told = web.api.put(GAZETTE, json=keys, params=query | {"dry_run": True}).json()
        assert told["changed"] and newsroom.deliver() == []
        web.stock("beginner", 1)
        assert web.api.put(GAZETTE, json=keys, params=query).status_code == 200
        listed, done = told["resend"] + told["redrawn"], [x.split() for x in newsroom.deliver()]
        assert sorted(names(listed)) == sorted(name for how, name in done if how != "withdrawn")
        assert sorted(names(listed, "withdraw")) == sorted(
            n for how, n in done if how == "withdrawn"
        )
    refusal(web.api.put(GAZETTE, json=keys, params={"reassign_from": "today"}), 409, "unconfirmed")


def test_a_font_or_logo_is_an_upload_and_never_a_path(web, tmp_path):
    (logo := tmp_path / "logo.svg").write_text(RED_FLAG)
    for key, path in (("logo", logo), ("font", FONT)):
        there, absent = (
            refusal(web.api.post(PAPERS, json=KEYS | {key: str(each)}), 422)
            for each in (path, f"/none/{path.name}")
        )
        assert there == absent == f"{key}: {path.name} has not been uploaded; send the file itself"
    upload = web.api.post("/uploads?name=../art/logo.svg", content=RED_FLAG).json()
    assert "font: " in refusal(web.api.post(PAPERS, json=KEYS | {"font": upload}), 422)
    for wrong in ({"name": "a"}, upload | {"upload": str(logo)}, upload | {"name": 1}):
        assert "logo: an upload" in refusal(web.api.post(PAPERS, json=KEYS | {"logo": wrong}), 422)
    assert web.api.post(PAPERS, json=KEYS | {"logo": upload}).json()["logo"] == "logo.svg"
    web.newsroom.add("twin", logo="logo.svg")
    assert (
        len(set(map(bytes, web.newsroom.sql("SELECT array_agg(logo) FROM publications")[0][0])))
        == 1
    )


def test_a_paper_from_a_file_keeps_its_font_logo_and_destinations(web):
    newsroom = web.newsroom
    (newsroom.folder / "logo.svg").write_text(RED_FLAG)
    newsroom.add(font=str(FONT), logo="logo.svg", deliver_to=["out", DROP])
    files_now = "SELECT font, logo, settings -> 'deliver_to' FROM publications"
    before = newsroom.sql(files_now)
    (newsroom.folder / "logo.svg").unlink()
    file = web.api.get(f"{GAZETTE}/settings.toml")
    record = web.api.get(GAZETTE).json()
    assert record | Publication.read(tomllib.loads(file.text)).as_dict() == record | {"credit": ""}
    assert web.api.put(GAZETTE, json=record | {"credit": "New"}).json()["changed"] == ["credit"]
    assert newsroom.sql(files_now) == before
    for key in ("font", "logo", "deliver_to"):
        assert f"{key}: " in refusal(
            web.api.post(PAPERS, json=KEYS | {"slug": "b", key: record[key]}), 422
        )


def test_a_folder_must_lie_under_the_root(web, tmp_path):
    def add(folder):
        return web.api.post(PAPERS, json=KEYS | {"deliver_to": folder})

    assert "GRIDPRESS_DELIVERY_ROOT" in refusal(add("out"), 422)
    (root := tmp_path / "root").mkdir()
    (root / "link").symlink_to(tmp_path)
    web.site.settings = Settings(delivery_root=root)
    outside = ["..", "a/../../x", str(tmp_path), f"{root}-2", "~", "~/x", "link/x", "a\0b", "a\nb"]
    for folder in outside:
        assert f"must lie within {root}" in refusal(add(["fine", folder]), 422), folder
        assert "must lie" in refusal(web.api.post("/destinations/test", json={"url": folder}), 422)
    assert add(["a/b", f"{root}/c"]).json()["deliver_to"] == [f"{root}/a/b", f"{root}/c"]


@pytest.mark.parametrize("by_setting", [False, True])
def test_a_password_or_key_goes_only_to_a_login_that_was_opened(web, by_setting):
    """Nothing delivers here, so no server is called."""

    def status(url, secret="gazette"):
        keys = KEYS | {"deliver_to": {"url": url, "secret": secret}}
        return web.api.put(GAZETTE, json=keys, params={"dry_run": True}).status_code

    web.newsroom.add()
    assert status(DROP["url"]) == 422
    if by_setting:
        web.site.settings = Settings(delivery_servers=f"ftps://a@b.example, gazette={DROP['url']}")
    else:
        web.newsroom.add("herald", deliver_to=DROP)
    assert status(DROP["url"]) == status("sftp://gazette@DROP.example.com:22/in/sudoku") == 200
    for old, new in (
        ("drop.", "other."),
        (".com", ".com:2222"),
        ("gazette@", "root@"),
        ("sftp", "ftps"),
        ("/in", "/"),
        ("/in", "/inner"),
        ("/in", "/in/../etc"),
        ("/in", "/in/%2e%2e"),
        ("/in", "/~/in"),
    ):
        assert status(DROP["url"].replace(old, new)) == 422, new
    assert {status(DROP["url"], secret) for secret in ("herald", "../DATABASE_URL", None)} == {422}
    web.site.settings = Settings(ssh_known_hosts=web.newsroom.folder / "known_hosts")
    assert (status("sftp://a@b.example", None), status("sftp://a@b.example")) == (200, 422)


@pytest.mark.parametrize("by_setting", [False, True])
def test_files_go_only_to_a_bucket_or_a_mailbox_that_was_opened(web, by_setting):
    """Nothing delivers here, so no server is called."""

    def status(url):
        keys = KEYS | {"deliver_to": url}
        return web.api.put(GAZETTE, json=keys, params={"dry_run": True}).status_code

    web.newsroom.add()
    opened = ["s3://bucket/in", "s3://whole", "mailto:desk@example.com"]
    assert set(map(status, opened)) == {422}
    if by_setting:
        web.site.settings = Settings(delivery_servers=",".join(opened))
    else:
        web.newsroom.add("herald", deliver_to=opened)
    inside = ["s3://bucket/in/a", "s3://whole/a", "mailto:Desk@example.com"]
    outside = ["s3://bucket", "s3://bucket/inner", "s3://other/in", "mailto:me@example.com"]
    assert set(map(status, opened + inside)) == {200}
    for url in outside:
        assert status(url) == 422
        told = refusal(web.api.post("/destinations/test", json={"url": url}), 422)
        assert f"add {url} to GRIDPRESS_DELIVERY_SERVERS" in told


def test_another_machines_address_is_not_made_as_a_folder(web, tmp_path):
    web.site.settings = Settings(delivery_root=(root := tmp_path / "root"))
    for url, cause in ("ftp.example.com/in", "looks like an address"), (r"C:\Out", "Windows"):
        assert cause in refusal(web.api.post("/destinations/test", json={"url": url}), 422)
        assert cause in refusal(web.api.post(PAPERS, json=KEYS | {"deliver_to": url}), 422)
    assert not root.exists()


def test_a_dry_runs_plan_lets_through_only_the_same_change(web, cli):
    newsroom = web.newsroom
    newsroom.add(start=(start := date.today() + timedelta(2)), week=EASY_WEEK)
    end = start + timedelta(2)
    keys = web.api.get(GAZETTE).json() | {"end": str(end)}
    file = write_publication(newsroom.folder, start=start, week=EASY_WEEK, end=end)
    newsroom.set_today(date.today())
    plan = web.api.put(GAZETTE, json=keys, params={"dry_run": True}).json()["plan"]
    assert f"--plan {plan}" in cli("publication", "update", file, "--dry-run").stderr
    newsroom.daily(start + timedelta(4))
    refusal(web.api.put(GAZETTE, json=keys, params={"plan": plan}), 412, "stale")
    assert "nothing was done" in cli("publication", "update", file, "--plan", plan, status=1).stderr
    (told,) = cli("publication", "update", file, "--dry-run", "--json").records
    done = web.api.put(GAZETTE, json=keys, params={"plan": told["plan"]}).json()
    assert done["end"] == str(end) and done["resend"] == told["resend"] != []


def test_the_schema_has_every_key_of_a_paper_with_its_label(web):
    document = web.reader.get("/openapi.json").json()
    adding = document["paths"]["/api/v1/publications"]["post"]
    for body in (adding["requestBody"], adding["responses"]["201"]):
        name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
        keys = document["components"]["schemas"][name]["properties"]
        assert keys.keys() >= Publication.model_fields.keys()
        assert keys["start"]["title"] == "First issue"


def test_switching_off_only_check_keeps_the_answer_from_hints_too(web):
    record, editor = web.publish()[3], web.editor()

    def hint():
        return web.reader.post("/p/gazette/2027-03-03/1/hint", json=position(record)).status_code

    keys = web.api.get("/publications/gazette").json()
    assert hint() == 200
    web.api.put("/publications/gazette", json=keys | {"player": keys["player"] | {"check": False}})
    assert hint() == 403
    web.api.put("/publications/gazette", json=keys)
    assert hint() == 200
    assert save(editor, editor.get(SETTINGS), {"player.check": ""}).status_code == 303
    assert hint() == 403
