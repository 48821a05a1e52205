"""People: their links, passwords and sessions, and the limits on guessing."""

import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import argon2
import pytest

from app.actions import signing_in
from models.logins import first_link
from models.settings import Settings
from tests import clients
from tests.deployment import eventually
from tests.web import PASSWORD, hidden_fields, problems, refusal, set_up, words_on

ANNA, BEN = "anna@example.com", "ben@example.com"


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """The same algorithm at its least cost. The tests of `gridpress up` pay the full one."""
    quick = partial(argon2.PasswordHasher, time_cost=1, memory_cost=8, parallelism=1)
    monkeypatch.setattr(argon2, "PasswordHasher", quick)


def invite(web, email, role="admin", *slugs):
    body = {"email": email, "role": role, "publications": list(slugs)}
    return web.api.post("/users", json=body).raise_for_status().json()["link"]


def join(web, email, role="admin", *slugs):
    browser = web.client()
    assert set_up(browser, invite(web, email, role, *slugs)).status_code == 303
    return web.with_form_token(browser)


def sign_in(web, email, password=PASSWORD, **headers):
    return web.client(**headers).post("/desk/sign-in", data={"email": email, "password": password})


def is_in(browser):
    return browser.get("/desk/password").status_code == 200


def link_on(page):
    return re.search(r"http://\S+code=\w+", page.text)[0]


def test_the_first_link_comes_at_each_start_until_it_has_made_an_admin(web, cli):
    cli("user", "add", BEN, "--role", "editor")
    stale, link = (f"/desk/sign-in?code={web.newsroom.do(first_link)}" for _ in range(2))
    browser = web.client()
    assert "used or too old" in words_on(set_up(browser, stale))
    assert "You are its first admin" in words_on(browser.get(link)) and not is_in(browser)
    assert not is_in(web.client(Cookie=f"gridpress_session={link.partition('=')[2]}"))
    assert problems(set_up(browser, link, "anna")).keys() == {"email"}
    for weak in ("short", "a" * 20, ANNA, "ab cd" * 200):
        refused = set_up(browser, link, password=weak)
        assert problems(refused).keys() == {"password"} and f'value="{ANNA}"' in refused.text
    assert set_up(browser, link, " Anna@Example.com ").status_code == 303
    assert browser.get("/desk/people").status_code == 200
    assert set_up(web.client(), link, "eve@example.com").status_code == 422
    assert web.newsroom.do(first_link) is None
    assert sign_in(web, "ANNA@example.com").headers["location"] == "/desk/"


def test_the_first_link_ends_when_a_command_adds_an_admin(web, cli):
    code = web.newsroom.do(first_link, web.url)
    link = cli("user", "add", ANNA, "--role", "Admin").stdout.strip()
    assert set_up(web.client(), f"/desk/sign-in?code={code}", "eve@example.com").status_code == 422
    assert link.startswith(web.url) and set_up(web.client(), link, "eve@x.org").status_code == 303
    assert [(x["email"], x["role"]) for x in cli("user", "list", "--json").records] == [
        (ANNA, "admin")
    ]


def test_the_commands_add_change_and_remove_people_but_keep_the_last_admin(web, cli):
    web.newsroom.add()
    join(web, ANNA)
    for words, mistake in (
        ("mail address", ("anna", "--role", "admin")),
        ("choose from admin, editor, viewer", (BEN, "--role", "boss")),
        ("choose from gazette", (BEN, "--role", "editor", "--publication", "gazete")),
        ("has a login already", (ANNA.upper(), "--role", "viewer")),
    ):
        assert words in cli("user", "add", *mistake, status=2).stderr
    assert "no login" in cli("user", "link", BEN, status=2).stderr
    cli("user", "add", BEN, "--role", "viewer", "--publication", "gazette")
    assert "admin of gazette" in cli("user", "change", BEN, "--role", "admin").stdout
    cli("user", "change", BEN, "--role", "admin", "--all-publications")
    assert "has no password" in cli("user", "list").stdout
    assert "last admin" in cli("user", "remove", ANNA, status=1).stderr
    assert "last admin" in cli("user", "change", ANNA, "--role", "editor", status=1).stderr
    web.newsroom.do(first_link, web.url)
    set_up(web.client(), cli("user", "link", BEN, "--json").records[0]["link"])
    cli("user", "remove", ANNA)
    assert "last admin" in refusal(web.api.delete(f"/users/{BEN}"), 409)
    assert [each["email"] for each in web.api.get("/users").json()["users"]] == [BEN]


def test_two_admins_cannot_remove_each_other_at_once(web):
    anna, ben = join(web, ANNA), join(web, BEN)
    with ThreadPoolExecutor() as pool:
        for browser, other in ((anna, BEN), (ben, ANNA)):
            pool.submit(browser.post, f"/desk/people/{other}/remove")
    assert len(web.api.get("/users").json()["users"]) == 1


def test_an_invitation_is_shown_once_and_works_once_within_a_week(web):
    anna = join(web, ANNA)
    sent = hidden_fields(anna.get("/desk/people"), "/desk/people") | {
        "email": BEN,
        "role": "viewer",
    }
    (led_to,) = {anna.post("/desk/people", data=sent).headers["location"] for _ in range(2)}
    kept = str(web.newsroom.sql("SELECT encode(sealed, 'escape') FROM sessions"))
    first = link_on(anna.get(led_to))
    assert "code=" not in anna.get(led_to).text and first[-48:] not in kept
    link = link_on(anna.post(f"/desk/people/{BEN}", data={"do": "link"}, follow_redirects=True))
    assert set_up(web.client(), first).status_code == 422
    assert BEN in words_on(web.reader.get(link))
    assert [set_up(web.client(), link).status_code for _ in range(2)] == [303, 422]
    late = invite(web, "late@example.com")
    web.newsroom.sql("UPDATE links SET expires_at = expires_at - interval '7 days'")
    assert "used or too old" in words_on(web.reader.get(late))


def test_sessions_end_with_a_new_password_and_with_the_login(web):
    anna, ben, phone = join(web, ANNA), join(web, BEN), web.client()
    phone.post("/desk/sign-in", data={"email": BEN, "password": PASSWORD})
    new = {"current": PASSWORD, "password": "caf\u00e9 au lait, twice"}
    wrong = ben.post("/desk/password", data=new | {"current": "a guess"})
    assert problems(wrong).keys() == {"current"} and "lait" not in wrong.text and is_in(phone)
    assert "It is changed" in ben.post("/desk/password", data=new, follow_redirects=True).text
    assert is_in(ben) and not is_in(phone) and sign_in(web, BEN).status_code == 401
    assert sign_in(web, BEN, "cafe\u0301 au lait, twice").status_code == 303

    link = web.api.post(f"/users/{BEN}/link").json()["link"]
    assert is_in(ben) and set_up(phone, link).status_code == 303 and not is_in(ben)

    web.with_form_token(phone)
    way_back = link_on(
        phone.post(f"/desk/people/{ANNA}", data={"do": "link"}, follow_redirects=True)
    )
    anna.post(f"/desk/people/{BEN}/remove")
    assert not is_in(phone) and sign_in(web, BEN).status_code == 401
    assert set_up(web.client(), way_back).status_code == 422


def test_a_new_role_holds_from_the_next_request(web):
    ben = join(web, BEN, "editor")
    assert ben.get("/desk/books").status_code == 200
    web.api.put(f"/users/{BEN}", json={"role": "viewer"})
    assert "This login is read-only" in words_on(ben.get("/desk/books"))


def test_a_limited_admin_reaches_only_the_people_of_its_papers(web):
    web.newsroom.add()
    web.newsroom.add("rival")
    invite(web, ANNA)
    invite(web, "both@example.com", "editor", "gazette", "rival")
    ben = join(web, BEN, "admin", "gazette")
    assert re.findall(r"\S+@example.com", words_on(ben.get("/desk/people"))) == [BEN]
    for other in (ANNA, "both@example.com"):
        assert ben.post(f"/desk/people/{other}", data={"do": "link"}).status_code == 404
        assert ben.post(f"/desk/people/{other}/remove").status_code == 404
    for address in ("/desk/people", f"/desk/people/{BEN}"):
        for slugs in ([], ["rival"], ["gazette", "unknown"]):
            more = {"email": "new@example.com", "role": "admin", "publications": slugs}
            assert "your own" in problems(ben.post(address, data=more))["publications"]
    invited = more | {"publications": "gazette"}
    link = link_on(ben.post("/desk/people", data=invited, follow_redirects=True))
    web.api.put("/users/new@example.com", json={"role": "editor"})
    assert web.reader.get(link).status_code == 200
    web.api.put("/users/new@example.com", json={"role": "admin", "publications": []})
    assert "used or too old" in words_on(web.reader.get(link))


def test_removing_an_admin_names_the_tokens_that_they_made(web, cli):
    join(web, ANNA)
    ben = join(web, BEN)
    for name in ("cms", "old"):
        ben.post("/desk/tokens", data={"name": name})
    cli("token", "revoke", "old")
    cli("token", "create", "old")
    assert "go on working: cms. Revoke" in words_on(web.editor().get(f"/desk/people/{BEN}/remove"))
    assert cli("user", "remove", BEN).stderr.endswith(": cms\n")


def test_guesses_are_limited_by_login_and_by_place_and_tell_nothing(web):
    join(web, ANNA)

    def guesses(email, count, place):
        def guess(_):
            return sign_in(web, email, "a wrong guess", **{"X-Forwarded-For": place})

        with ThreadPoolExecutor(4) as pool:
            return sorted((x.status_code, words_on(x)) for x in pool.map(guess, range(count)))

    known = guesses(ANNA, 12, "192.0.2.1")
    assert [status for status, _ in known] == [401] * 10 + [429] * 2
    assert guesses(BEN, 12, "192.0.2.1") == known and sign_in(web, ANNA).status_code == 429
    guesses("carl@example.com", 10, "192.0.2.1")
    assert guesses("dora@example.com", 1, "192.0.2.1")[0][0] == 429
    assert guesses("dora@example.com", 1, "192.0.2.2")[0][0] == 401
    web.newsroom.sql("UPDATE tries SET at = at - interval '15 minutes'")
    assert sign_in(web, ANNA).status_code == 303
    assert web.newsroom.sql("SELECT count(*) FROM tries") == [(0,)]


def test_no_password_or_link_is_stored_logged_or_shown_again(web, cli, tmp_path):
    link = invite(web, BEN)
    anna = join(web, ANNA)
    pages = sign_in(web, ANNA, f"{PASSWORD}!").text + anna.get("/desk/log").text
    signed_out = web.client(Referer=f"{web.url}/desk/password")
    pages += signed_out.post(
        "/desk/password", data={"current": PASSWORD, "password": PASSWORD}
    ).text
    cli("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        stored = b"".join(map(archive.read, archive.namelist())).decode()
    assert "$argon2id$" in stored and "argon2" not in cli("log", "--json").stdout + pages
    stored += str(web.newsroom.sql("SELECT l::text FROM links l"))
    assert PASSWORD not in stored + pages and link[-48:] not in stored + pages


def test_a_forgotten_password_is_mended_by_mail_if_that_is_set_up(web, tmp_path, monkeypatch):
    assert "gridpress user link" in words_on(web.reader.get("/desk/forgotten"))
    with clients.MailServer().running(clients.new_certificate(tmp_path)) as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        web.site.settings, inbox = Settings(), server.inboxes.setdefault(f"mailto:{ANNA}", [])
        anna, stranger = join(web, ANNA), web.client(Host="elsewhere.example")
        replies = [stranger.post("/desk/forgotten", data={"email": x}) for x in (BEN, ANNA)]
        assert replies[0].headers["location"] == replies[1].headers["location"]
        (link,) = re.findall(r"http\S+", eventually(lambda: inbox)[0].get_content())
        assert link.startswith(web.url) and is_in(anna)
        assert set_up(web.client(), link, password="another few words").status_code == 303
        assert not is_in(anna) and sign_in(web, ANNA, "another few words").status_code == 303
        tries = [stranger.post("/desk/forgotten", data={"email": BEN}) for _ in range(3)]
        assert [each.status_code for each in tries] == [303, 303, 429]

        web.newsroom.sql("UPDATE users SET from_backup = true")
        signing_in.mail_link(web.newsroom.engine, web.site.settings, ANNA)
        assert len(inbox) == 1
