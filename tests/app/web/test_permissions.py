"""What each role and each sort of token may do. A route that is not named here is an editor's."""

import inspect
import pkgutil
import re
from dataclasses import replace
from importlib import import_module

import pytest

import app.actions
from app.actions.call import Permission
from app.actions.signing_in import caller_with
from models.log import is_logged_table
from models.refusals import ForbiddenError, NotFoundError
from models.tables import metadata
from tests.app.web.test_access import OPEN_TO_ALL
from tests.newsroom import EASY_WEEK, march
from tests.test_docs import ROOT
from tests.web import refusal

API, DESK = "/api/v1/publications", "/desk/publications"
READING_A_PAPER = {
    f"GET {API}/{{slug}}/deliveries",
    *(f"GET {top}/{{slug}}/readers" for top in (API, DESK)),
    *(f"GET {API}{rest}" for rest in ("", "/{slug}", "/{slug}/changes", "/{slug}/editions")),
    *(f"GET {API}/{{slug}}/editions/{{date}}{rest}" for rest in ("", ".{format}")),
    *(f"GET {DESK}{rest}" for rest in ("", "/{slug}", "/{slug}/{date}", "/{slug}/{date}.{format}")),
    *(f"GET {DESK}/{{slug}}/months/{{month}}/{rest}" for rest in ("files", "proof")),
    *(f"GET {DESK}/{{slug}}/outstanding{rest}" for rest in ("", "/files")),
    *("GET /desk/", "GET /desk/log", "GET /api/v1/log"),
}
CHANGING_A_PAPER = {
    *(f"POST {API}/{{slug}}/editions{rest}" for rest in ("", "/{date}/swap", "/{date}/skip")),
    *(f"{method} {DESK}/{{slug}}/{{date}}/{{action}}" for method in ("GET", "POST")),
    *(f"{method} {DESK}/{{slug}}/months/{{month}}/assign" for method in ("GET", "POST")),
}
READING_THE_REST = {
    *("GET /api/v1/kinds", "GET /api/v1/books", "GET /api/v1/book"),
    *("GET /metrics", "GET /api/v1/stock", "GET /api/v1/claims", "GET /api/v1/report"),
    *("GET /desk/stock", "GET /api/v1/hold", "GET /api/v1/kinds", "GET /desk/hold"),
    *("GET /desk/report", "GET /desk/report/{month}.{format}"),
    *(f"POST /api/v1/{verb}" for verb in ("solve", "count", "grade", "hint")),
    *(f"GET {top}/batches{rest}" for top in ("/api/v1", "/desk") for rest in ("", "/{batch_id}")),
    *(f"GET {top}/puzzles{rest}" for top in ("/api/v1", "/desk") for rest in ("", "/{puzzle_id}")),
    *(f"GET /desk/puzzles/{{puzzle_id}}/{rest}" for rest in ("play", "steps.json")),
    *(f"GET /desk/practice{rest}" for rest in ("", "/{kind}/{level}/{code}")),
    "POST /desk/practice/{kind}/{level}/{code}/{aid}",
    "POST /desk/puzzles/{puzzle_id}/play/{aid}",
    *("GET /desk/trace", "POST /api/v1/puzzles/trace"),
}
MANAGING_PEOPLE = {
    *(f"{m} /desk/people{x}" for m in ("GET", "POST") for x in ("", "/{email}", "/{email}/remove")),
    *("GET /api/v1/users", "POST /api/v1/users", "POST /api/v1/users/{email}/link"),
    *("PUT /api/v1/users/{email}", "DELETE /api/v1/users/{email}"),
}
ADMINISTERING = {
    *(f"{m} /desk/tokens{x}" for m in ("GET", "POST") for x in ("", "/{token_id}/revoke")),
    *("POST /api/v1/resume", "POST /desk/hold"),
    *("GET /api/v1/backups", "GET /api/v1/backups/latest", "POST /api/v1/alerts/test"),
    *("GET /desk/service", "POST /desk/service", "GET /desk/service/backup"),
}
OF_ONESELF = {"GET /desk", "GET /desk/password", "POST /desk/password", "POST /desk/sign-out"}
"""These alone need no permission."""
ROUTES = {
    "read_papers": READING_A_PAPER | OF_ONESELF,
    "change_issues": CHANGING_A_PAPER,
    "approve": {f"POST {top}/{{slug}}/approve" for top in (API, DESK)},
    "read_stock": READING_THE_REST,
    "manage_people": MANAGING_PEOPLE,
    "administer": ADMINISTERING,
}
EVERYTHING, READING = set(Permission), {"read_papers", "read_log"}
ALLOWED = {
    ("admin", None): EVERYTHING,
    ("editor", None): EVERYTHING - {"manage_people", "administer"},
    ("viewer", None): READING | {"read_stock"},
    ("admin", "gazette"): READING | {"change_issues", "approve", "manage_people"},
    ("editor", "gazette"): READING | {"change_issues", "approve"},
    ("viewer", "gazette"): READING,
}
"""By role and limit. No token is an editor of everything, or an admin of one paper."""
TOKENS = ALLOWED.keys() - {("editor", None), ("admin", "gazette")}
RIGHTS = {"role": "viewer", "publications": ["gazette"]}
DESTINATION = {"destination": "out", "seen": "0"}
SENT = {
    "POST /api/v1/users": RIGHTS | {"email": "new@example.com"},
    "PUT /api/v1/users/{email}": RIGHTS,
    "POST /api/v1/books": {"keys": {}},
    "POST /api/v1/claims": {"name": "march", "limit": 1},
    "PUT /api/v1/stock/{kind}/{level}": {"target": 1},
    "POST /api/v1/destinations/test": {"url": "out"},
    f"POST {API}/{{slug}}/deliveries": {"remedy": "retry"},
    f"POST {API}/{{slug}}/editions/{{date}}/set": {"puzzle": 1},
    "POST /desk/stock": {"level": "easy", "target": 1},
    "POST /api/v1/puzzles/trace": {"asked": "1"},
    "POST /api/v1/puzzles/retire": {"ids": [1]},
    "POST /api/v1/exports": {"format": "csv"},
    "POST /api/v1/imports": {"text": "", "published": True},
    f"POST {DESK}/{{slug}}/approve": {"from": "today", "to": "today"},
    "POST /desk/batches": {"count": 1},
    "POST /desk/hold": {"lost": "work"},
    "POST /desk/deliveries/{slug}/{remedy}": DESTINATION,
    f"POST {DESK}/{{slug}}/outstanding": {"change": 1},
}
"""What a route must be sent before it comes to its action."""
QUERIES = {"/api/v1/report": "?month=2027-03", "/api/v1/uploads": "?name=logo.svg"}
OTHERS = re.compile("flagship|rival", re.IGNORECASE)


def syndicate(web):
    """The gazette and a rival follow a flagship, which has had a swap and a skip."""
    newsroom = web.newsroom
    web.stock("easy", 30)
    newsroom.add("flagship", name="The Flagship", week=EASY_WEEK)
    for slug in ("gazette", "rival"):
        newsroom.add(slug, name=slug.title(), follows="flagship")
        newsroom.daily(march(1), march(6), slug)
    newsroom.swap(march(2), "flagship")
    newsroom.skip(march(4), "flagship", followers=True)


def bearer(web, token):
    return web.client(Authorization=f"Bearer {token}")


def send(client, method, pattern, address):
    body = {"data" if pattern.startswith("/desk") else "json": SENT.get(f"{method} {pattern}", {})}
    return client.request(
        method, address + QUERIES.get(pattern, ""), **body if method != "GET" else {}
    )


def stored(web):
    """How many entries the log has, and all that it is about."""
    tables = sorted(filter(is_logged_table, metadata.tables.keys() - {"log", "tokens"}))
    rows = " UNION ALL ".join(f"SELECT t::text FROM {name} t" for name in tables)
    digest = f"SELECT md5(string_agg(t, '' ORDER BY t)) FROM ({rows}) rows (t)"
    return web.newsroom.sql(f"SELECT (SELECT count(*) FROM log), ({digest})")[0]


def everybody(web):
    """A client for each role with each limit, and for each sort of token."""
    for number, ((role, slug), allowed) in enumerate(ALLOWED.items()):
        slugs = [slug] if slug else []
        yield web.person(f"user{number}@example.com", role, *slugs), slug, allowed
        if (role, slug) in TOKENS:
            token = web.new_token(str(number), *slugs, read_only=role == "viewer")
            yield bearer(web, token), slug, allowed - {"approve"} if slug else allowed


def permission_for(route):
    return next((name for name, routes in ROUTES.items() if route in routes), "change_papers")


def test_each_caller_may_use_just_the_routes_that_it_has_permission_for(web):
    """A route that asks for none would let a viewer in. `test_access.py` walks them as nobody."""
    syndicate(web)
    web.newsroom.sql("UPDATE publications SET delivery_problem = 'flagship is short'")
    routes = [each for each in web.routes() if each[1] not in OPEN_TO_ALL]
    routes.sort(key=lambda each: each[1] == "/desk/sign-out")
    assert {f"{method} {pattern}" for method, pattern, _ in routes} > set().union(*ROUTES.values())
    # The least trusted go first, while the papers are still as they were set up.
    for client, limit, allowed in reversed(list(everybody(web))):
        web.api.post("/users", json=RIGHTS | {"email": "sam@example.com"})
        entries, rows = stored(web)
        for method, pattern, address in routes:
            route = f"{method} {pattern}"
            reply = send(client, method, pattern, address.replace("02/skip", "05/skip"))
            if "Cookie" in client.headers and not pattern.startswith("/desk"):
                assert reply.status_code == 401, route
                continue
            if permission_for(route) not in allowed:
                assert reply.status_code == 403, (route, allowed)
            elif limit and route.startswith("POST") and route.endswith(("/swap", "/{action}")):
                assert "ther papers print" in reply.text
            else:
                assert reply.status_code in (200, 201, 204, 303, 404, 409, 422), (route, allowed)
            assert not (limit and OTHERS.search(reply.text + str(reply.headers))), route
            if method != "GET":
                (before, was), (entries, rows) = (entries, rows), stored(web)
                assert rows == was or entries > before, f"{route} is not logged"
                assert rows == was or (reply.status_code < 400 and "change_issues" in allowed), (
                    route
                )


def test_to_a_limited_caller_every_other_paper_is_as_one_that_does_not_exist(web):
    syndicate(web)
    client, before = bearer(web, web.new_token("client", "gazette")), stored(web)
    for method, pattern, address in web.routes(slug="SLUG"):
        if "{slug}" in pattern and pattern not in OPEN_TO_ALL:
            slugs = ("flagship", "rival", "rivals", "Gazette", "gazette%20")
            replies = [send(client, method, pattern, address.replace("SLUG", x)) for x in slugs]
            assert len({(each.status_code, each.text) for each in replies}) == 1, pattern
            is_open = permission_for(f"{method} {pattern}") in ALLOWED["editor", "gazette"] - {
                "approve"
            }
            assert replies[0].status_code == (404 if is_open else 403), pattern
    assert stored(web) == before


def test_every_action_asks_for_a_permission_before_it_does_anything(web):
    found = pkgutil.iter_modules(app.actions.__path__, "app.actions.")
    modules = [import_module(each.name) for each in found if not each.name.endswith("signing_in")]
    ways_in = (x for part in ("web", "cli") for x in (ROOT / "app" / part).rglob("*.py"))
    called = {word for file in ways_in for word in re.findall(r"\w+", file.read_text())}
    actions = {
        each
        for module in modules
        for name, each in inspect.getmembers(module, inspect.isfunction)
        if each.__module__ == module.__name__ and name[0] != "_" and name in called
        if [*inspect.signature(each).parameters][:1] == ["call"]
    }
    assert len(actions) > 70 and [x for x in actions if not hasattr(x, "permission")] == []
    for client, limit, allowed in everybody(web):
        token = client.headers.get("Authorization", " ").split(" ")[1]
        session = client.headers.get("Cookie", "").partition("=")[2]
        caller = caller_with(web.newsroom.engine, token=token, session=session)
        assert set(filter(caller.may, Permission)) == allowed
        call = replace(web.newsroom.call, caller=caller, engine=None)
        for each in actions:
            _, *rest = inspect.signature(each).parameters.values()
            wanted = (x for x in rest if x.kind not in (x.VAR_KEYWORD, x.VAR_POSITIONAL))
            given = {x.name: "rival" for x in wanted}
            if each.permission not in allowed or (limit and "slug" in given):
                with pytest.raises(NotFoundError if each.permission in allowed else ForbiddenError):
                    each(call, **given)


def test_a_limited_token_changes_only_what_no_other_paper_prints(web):
    syndicate(web)
    client = bearer(web, web.new_token("client", "gazette"))
    lead = bearer(web, web.new_token("lead", "flagship"))
    everyone = bearer(web, web.new_token("all three", "flagship", "gazette", "rival"))

    def change(who, slug, day, action, **options):
        return who.post(f"{API}/{slug}/editions/{march(day)}/{action}", json=options)

    def papers_in(record):
        return {each["publication"] for each in record["resend"]}

    for who, slug in ((client, "gazette"), (lead, "flagship")):
        assert "other papers print" in refusal(change(who, slug, 3, "swap"), 403, "forbidden")
    assert len(papers_in(change(everyone, "flagship", 3, "swap").json())) == 3
    skipped = change(lead, "flagship", 3, "skip", followers=True).json()
    assert (papers_in(skipped), skipped["notes"]) == ({"flagship"}, [])
    refusal(change(client, "gazette", 3, "swap"), 403)
    web.newsroom.skip(march(3), "rival")
    assert papers_in(change(client, "gazette", 3, "swap").json()) == {"gazette"}

    # A follower that has not got so far yet is still going to print the puzzle.
    web.newsroom.daily(march(8), slug="flagship")
    refusal(change(lead, "flagship", 8, "swap"), 403)

    changes = client.get(f"{API}/gazette/changes").json()["changes"]
    swaps = [each["publication"] for each in changes if each["action"] == "swap"]
    assert swaps == ["gazette", None, None]
    assert all(papers_in(each) == {"gazette"} for each in changes)
    assert lead.get(f"{API}/flagship").json()["followers"] == []
    assert everyone.get(f"{API}/gazette").json()["follows"] == "flagship"
    far = client.post(f"{API}/gazette/editions", json={"from": "2029-01-01", "yes": True})
    assert "a year ahead at most" in refusal(far, 403)


def test_the_desk_offers_only_what_a_token_may_do(web):
    syndicate(web)
    web.api.post("/batches", json={"level": "easy"})
    web.newsroom.update(name="Gazette", follows="flagship", deliver_to="out")
    web.newsroom.set_today(march(1))  # So that issues are due.
    web.newsroom.sql("UPDATE publications SET delivery_problem = 'flagship is short'")
    papers = ["", "/gazette", *(f"/gazette/{march(day)}" for day in (2, 4, 8))]
    pages = [*(DESK + each for each in papers), "/desk/", "/desk/log?service=1"]
    visits = [
        (web.new_token("a", "gazette"), [*pages, f"{DESK}/gazette/{march(2)}/swap"]),
        (web.new_token("b", "gazette", read_only=True), pages),
        (web.new_token("c", read_only=True), [*pages, "/desk/stock", "/desk/batches/1"]),
    ]
    for token, addresses in visits:
        editor = web.editor(token)
        texts = [editor.get(each).raise_for_status().text for each in addresses]
        assert "has stopped" in texts[1]
        assert bool(OTHERS.search("".join(texts))) == ("/desk/stock" in addresses)
        links = re.findall(r'href="(/desk/[^"]*)', "".join(texts))
        for link in {
            re.sub(r"\d{4}-\d\d-\d\d|\.\w+\?.*", "", each): each for each in links
        }.values():
            assert editor.get(link.replace("&amp;", "&")).status_code in (200, 303), link
        forms = set(re.findall(r'method="post" action="([^"]*)', "".join(texts)))
        assert (forms == {"/desk/sign-out"}) == ("read-only" in texts[0])


def test_a_token_is_limited_to_papers_that_exist(web, cli):
    web.newsroom.add()
    web.newsroom.add("echo", follows="gazette")
    for slug in ("gazete", ""):
        assert "gazette" in cli("token", "create", "a", "--publication", slug, status=2).stderr
    both = ("--publication", "gazette", "--publication", "echo", "--publication", "echo")
    made = cli("token", "create", "a", *both, "--read-only")
    assert "for reading" in made.stderr
    assert len(bearer(web, made.stdout.strip()).get(API).json()["publications"]) == 2
    limits = [(r["publications"], r["read_only"]) for r in cli("token", "list", "--json").records]
    assert limits == [(None, False), (["echo", "gazette"], True)]
    assert "echo, gazette (read-only)" in cli("token", "list").stdout
