"""Limited and read-only tokens. A route that is not named here must refuse them."""

import re

from models.tables import metadata
from tests.app.web.test_access import OPEN_TO_ALL
from tests.newsroom import EASY_WEEK, march
from tests.web import refusal

API, DESK = "/api/v1/publications", "/desk/publications"
READING_A_PAPER = {
    f"GET {API}/{{slug}}/deliveries",
    *(f"GET {API}{rest}" for rest in ("", "/{slug}", "/{slug}/changes", "/{slug}/editions")),
    *(f"GET {API}/{{slug}}/editions/{{date}}{rest}" for rest in ("", ".{format}")),
    *(f"GET {DESK}{rest}" for rest in ("", "/{slug}", "/{slug}/{date}", "/{slug}/{date}.{format}")),
    *(f"GET {DESK}/{{slug}}/months/{{month}}/{rest}" for rest in ("files", "proof")),
    *(f"GET {DESK}/{{slug}}/outstanding{rest}" for rest in ("", "/files")),
    *("GET /desk", "GET /desk/", "POST /desk/sign-out"),
}
CHANGING_A_PAPER = {
    *(f"POST {API}/{{slug}}/editions{rest}" for rest in ("", "/{date}/swap", "/{date}/skip")),
    *(f"{method} {DESK}/{{slug}}/{{date}}/{{action}}" for method in ("GET", "POST")),
    *(f"{method} {DESK}/{{slug}}/months/{{month}}/assign" for method in ("GET", "POST")),
}
READING_THE_REST = {
    *("GET /metrics", "GET /api/v1/stock", "GET /api/v1/claims", "GET /api/v1/report"),
    *("GET /api/v1/hold", "GET /desk/hold"),
    *("GET /desk/report", "GET /desk/report/{month}.{format}"),
    *(f"POST /api/v1/{verb}" for verb in ("solve", "count", "grade", "hint")),
    *(f"GET {top}/batches{rest}" for top in ("/api/v1", "/desk") for rest in ("", "/{batch_id}")),
    *(f"GET {top}/puzzles{rest}" for top in ("/api/v1", "/desk") for rest in ("", "/{puzzle_id}")),
    *(f"GET /desk/puzzles/{{puzzle_id}}/{rest}" for rest in ("play", "steps.json")),
    *(f"GET /desk/practice{rest}" for rest in ("", "/{kind}/{level}/{code}")),
    "POST /desk/practice/{kind}/{level}/{code}/{aid}",
    "POST /desk/puzzles/{puzzle_id}/play/{aid}",
}
DESTINATION = {"destination": "out", "seen": "0"}
SENT = {
    "POST /api/v1/claims": {"name": "march", "limit": 1},
    "PUT /api/v1/stock/{kind}/{level}": {"target": 1},
    "POST /api/v1/destinations/test": {"url": "out"},
    f"POST {API}/{{slug}}/deliveries": {"remedy": "retry"},
    f"POST {API}/{{slug}}/editions/{{date}}/set": {"puzzle": 1},
    "POST /desk/": {"level": "easy", "target": 1},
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
    names = sorted(metadata.tables.keys() - {"tokens", "sessions", "signing_keys"})
    return [sorted(web.newsroom.sql(f"SELECT t::text FROM {name} t")) for name in names]


def test_every_route_is_closed_to_limited_and_read_only_tokens_unless_it_is_listed(web):
    syndicate(web)
    web.newsroom.sql("UPDATE publications SET delivery_problem = 'flagship is short'")
    walks = [
        ((), True, READING_A_PAPER | READING_THE_REST),
        (["gazette"], True, READING_A_PAPER),
        (["gazette"], False, READING_A_PAPER | CHANGING_A_PAPER),
    ]
    for number, (slugs, read_only, listed) in enumerate(walks):
        client = bearer(web, web.new_token(str(number), *slugs, read_only=read_only))
        before, walked = stored(web), set()
        for method, pattern, address in web.routes():
            if pattern in OPEN_TO_ALL:
                continue
            walked.add(route := f"{method} {pattern}")
            reply = send(client, method, pattern, address.replace("02/skip", "05/skip"))
            if route not in listed:
                assert reply.status_code == 403, route
            elif route.startswith("POST") and route.endswith(("/swap", "/{action}")):
                assert "ther papers print" in reply.text
            else:
                assert reply.status_code in (200, 303, 404, 422), route
                assert reply.status_code != 404 or "batch" in route, route
            assert not (slugs and OTHERS.search(reply.text + str(reply.headers))), route
        assert walked > listed
        assert not read_only or stored(web) == before

    before = stored(web)
    for method, pattern, address in web.routes(slug="SLUG"):
        if "{slug}" in pattern and pattern not in OPEN_TO_ALL:
            slugs = ("flagship", "rival", "rivals", "Gazette", "gazette%20")
            replies = [
                send(client, method, pattern, address.replace("SLUG", each)) for each in slugs
            ]
            assert len({(each.status_code, each.text) for each in replies}) == 1, pattern
            assert replies[0].status_code == (404 if f"{method} {pattern}" in listed else 403), (
                pattern
            )
    assert stored(web) == before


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
    pages = [DESK + each for each in papers]
    visits = [
        (web.new_token("a", "gazette"), [*pages, f"{DESK}/gazette/{march(2)}/swap"]),
        (web.new_token("b", "gazette", read_only=True), pages),
        (web.new_token("c", read_only=True), [*pages, "/desk/", "/desk/batches/1"]),
    ]
    for token, addresses in visits:
        editor = web.editor(token)
        texts = [editor.get(each).raise_for_status().text for each in addresses]
        assert "has stopped" in texts[1]
        assert bool(OTHERS.search("".join(texts))) == ("/desk/" in addresses)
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
