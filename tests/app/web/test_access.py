"""Tokens, sessions, and the guards against other sites."""

import zipfile

import pytest
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from tests.deployment import eventually
from tests.web import refusal

OPEN_TO_ALL = {
    "/",
    "/healthz",
    "/openapi.json",
    "/desk/sign-in",
    "/desk/forgotten",
    "/p/_assets/embed.js",
    "/p/_assets/{digest}/{name}",
    "/p/{slug}",
    "/p/{slug}/",
    "/p/{slug}/archive",
    "/p/{slug}/look/{name}",
    "/p/{slug}/today.json",
    "/p/{slug}/{date}",
    "/p/{slug}/{date}.json",
    "/p/{slug}/{date}/plays",
    "/p/{slug}/{date}/{slot}/card.png",
    "/p/{slug}/{date}/{slot}/{aid}",
    "/p/{slug}/practice",
    "/p/{slug}/practice/{kind}/{level}/{code}",
    "/p/{slug}/practice/{kind}/{level}/{code}/{aid}",
}


def test_every_route_not_listed_as_public_refuses_a_missing_wrong_or_revoked_token(web, cli):
    web.publish()
    revoked = web.new_token("gone")
    outsiders = {
        "missing": web.reader,
        "empty": web.client(Authorization="Bearer"),
        "wrong": web.client(Authorization=f"Bearer {web.token[:-1]}x"),
        "other scheme": web.client(Authorization=f"Basic {web.token}"),
        "revoked": web.client(Authorization=f"Bearer {revoked}"),
        "session of the revoked": web.editor(revoked),
        "token as a cookie": web.client(Cookie=f"gridpress_session={web.token}"),
    }
    cli("token", "revoke", "gone")
    insider = web.client(Authorization=f"Bearer {web.token}")
    routes = list(web.routes())
    assert {pattern for _, pattern, _ in routes} > OPEN_TO_ALL and len(routes) > 60
    for method, pattern, address in routes:
        if pattern in OPEN_TO_ALL:
            if method == "GET":
                assert web.reader.get(address).status_code in (200, 303), address
            continue
        for who, client in outsiders.items():
            assert client.request(method, address).status_code == 401, (who, method, address)
        assert insider.request(method, address).status_code in (200, 201, 303, 404, 409, 422)


def test_a_detour_through_a_public_address_leads_nowhere(web):
    for address in ("/p/%2e%2e/api/v1/stock", "/p/..%2fmetrics", "/p/_assets/0/..%2fpages.py"):
        assert web.reader.get(address).status_code in (404, 405)
    assert web.reader.get("/no/such/route").status_code == 401


def test_a_token_is_shown_once_and_stored_only_as_a_digest(web, cli, tmp_path):
    (made,) = cli("token", "create", "press room", "--json").records
    client = web.client(Authorization=f"Bearer {made['token']}")
    assert made["name"] == "press room" and client.get("/metrics").status_code == 200
    session = web.editor(made["token"]).cookies["gridpress_session"]
    cli("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        stored = b"".join(map(archive.read, archive.namelist())).decode()
    stored += str(web.newsroom.sql("SELECT s::text FROM sessions s")) + cli("token", "list").stdout
    assert "press room" in stored and made["token"][3:] not in stored and session not in stored
    assert cli("token", "list", "--json").records[-1]["last_used_at"]


def test_a_name_is_taken_until_its_token_is_revoked(web, cli):
    assert "exists" in cli("token", "create", "tests", status=2).stderr
    assert "no token 'other'" in cli("token", "revoke", "other", status=2).stderr
    assert "printable" in cli("token", "create", "a\nb", status=2).stderr
    cli("token", "revoke", "tests")
    cli("token", "revoke", "tests")
    again = cli("token", "create", "tests").stdout.strip()
    assert refusal(web.api.get("/stock"), 401) == "the token is wrong or revoked"
    assert web.client(Authorization=f"bearer {again}").get("/metrics").status_code == 200


def test_the_api_heeds_no_cookie(web):
    session = web.editor().cookies["gridpress_session"]
    browser = web.client(Cookie=f"gridpress_session={session}")
    assert browser.get("/desk/").status_code == 200
    assert [browser.get(each).status_code for each in ("/api/v1/stock", "/metrics")] == [401, 401]


def test_every_change_on_the_desk_needs_the_form_token_and_the_desks_own_origin(web):
    web.publish()
    editor, other = web.editor(), web.editor()
    own = editor.headers.pop("X-Form-Token")
    forgeries = [
        {},
        {"X-Form-Token": other.headers["X-Form-Token"]},
        {"X-Form-Token": own, "Origin": "https://elsewhere.example"},
        {"X-Form-Token": own, "Origin": "null"},
        {"X-Form-Token": own, "Sec-Fetch-Site": "cross-site"},
        {"X-Form-Token": own, "Sec-Fetch-Site": "same-site"},
    ]
    changes = [
        address
        for method, _, address in web.routes()
        if method == "POST" and address.startswith("/desk/") and address not in OPEN_TO_ALL
    ]
    assert len(changes) >= 8
    for address in changes:
        for headers in forgeries:
            assert editor.post(address, headers=headers).status_code == 403, (address, headers)
    assert web.reader.post("/desk/sign-in", headers=forgeries[2]).status_code == 403
    assert web.newsroom.sql("SELECT count(*) FROM batches") == [(0,)]
    started = editor.post(
        "/desk/batches", data={"form_token": own, "count": 1}, headers={"Origin": web.url}
    )
    assert started.status_code == 303


def test_the_session_cookie_is_kept_from_scripts_and_from_readers_pages(web):
    def cookie(**headers):
        response = web.client().post("/desk/sign-in", data={"token": web.token}, headers=headers)
        return set(response.headers["set-cookie"].split("; "))

    assert {"HttpOnly", "Path=/desk", "SameSite=lax"} <= cookie() and "Secure" not in cookie()
    assert "Secure" in cookie(**{"X-Forwarded-Proto": "https"})
    page = web.editor().get("/desk/")
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]
    assert page.headers["cache-control"] == "no-store"


def test_a_session_ends_on_signing_out_or_with_age(web):
    leaving, staying = web.editor(), web.editor()
    copy = web.client(Cookie=f"gridpress_session={leaving.cookies['gridpress_session']}")
    leaving.post("/desk/sign-out")
    assert (copy.get("/desk/").status_code, staying.get("/desk/").status_code) == (401, 200)
    web.newsroom.sql("UPDATE sessions SET expires_at = now()")
    assert staying.get("/desk/").status_code == 401


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/desk/puzzles?level=hard", "/desk/puzzles?level=hard"),
        ("https://elsewhere.example/desk/", "/desk/"),
        ("//elsewhere.example", "/desk/"),
        ("/desk/\r\nSet-Cookie: a=b", "/desk/"),
    ],
)
def test_signing_in_leads_only_to_the_desk(web, wanted, reached):
    response = web.reader.post("/desk/sign-in", data={"token": web.token, "next": wanted})
    assert response.headers["location"] == reached


def test_the_log_tells_who_changed_what_and_who_was_refused(web, caplog):
    caplog.set_level("INFO", "app.web.serving")
    web.api.get("/stock")
    for options in ({"level": "tough"}, {"levle": "hard"}, {"level": "hard"}):
        web.api.post("/batches", json=options)
    lines = eventually(lambda: len(caplog.records) == 3 and caplog.records)
    assert sorted(line.message for line in lines) == ["request done", *["request refused"] * 2]
    assert {(line.token, line.path) for line in lines} == {("tests", "/api/v1/batches")}


@pytest.mark.parametrize(("error", "status"), [(KeyError(), 500), (PoolTimeoutError(), 503)])
def test_a_fault_is_logged_once_and_as_no_refusal(web, caplog, error, status):
    def fail():
        raise error

    caplog.set_level("INFO", "app.web")
    web.server.config.app.post("/api/v1/failing")(fail)
    assert web.api.post("/failing").status_code == status
    logged = [(line.message, line.levelname, line.status, line.token) for line in caplog.records]
    assert logged == [("request failed", "ERROR", status, "tests")]
