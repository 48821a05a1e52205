"""Limits, markup, and requests that no sensible client would send."""

import asyncio
import threading
from contextlib import suppress

import httpx
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from hypothesis.errors import Unsatisfiable
from schemathesis import checks
from schemathesis.specs.openapi import checks as openapi_checks

from app.web.limits import LARGEST_BODY, MOVES_AT_ONCE, Allowance
from tests.web import EXAMPLES, position, refusal

MARKUP = "<img src=x>'\"</script>{{7*7}}"
ODDITIES = [
    "0",
    "-1",
    "9" * 30,
    "%00",
    "%ff",
    "é",
    "0001-01-01",
    "9999-12-31",
    "9999-12",
    "a" * 3000,
]


@pytest.mark.long
def test_schemathesis_finds_no_500_and_no_answer_that_breaks_the_schema(web):
    web.publish()
    web.stock("easy", 20)
    schema = schemathesis.openapi.from_dict(web.reader.get("/openapi.json").json())
    session = {"base_url": web.url, "headers": {"Authorization": f"Bearer {web.token}"}}
    wanted = [
        checks.not_a_server_error,
        openapi_checks.status_code_conformance,
        openapi_checks.content_type_conformance,
        openapi_checks.response_schema_conformance,
    ]
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) >= 24
    for operation in operations:
        for mode in schemathesis.GenerationMode:
            _fuzz(operation.as_strategy(generation_mode=mode), wanted, session)


def _fuzz(cases, wanted, session):
    @settings(
        max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
    )
    @given(cases, strategies.booleans())
    def call(case, existing):
        if existing and case.path_parameters:
            case.path_parameters = {name: EXAMPLES[name] for name in case.path_parameters}
        case.call_and_validate(checks=wanted, **session)

    # An operation that takes no input has no wrong one.
    with suppress(Unsatisfiable):
        call()


@pytest.mark.long
def test_no_odd_value_in_any_address_query_or_form_is_a_fault(web):
    web.publish()
    web.api.post("/batches", json={})
    client = web.client(Authorization=f"Bearer {web.token}")
    fields = ("month", "slot", "cursor", "level", "kind", "batch", "rating", "minutes", "code")
    forms = ("count", "seed", "clues", "needs", "target", "slot", "puzzle_id", "token", "next")
    forms += ("email", "code")
    usual = {address for _, _, address in web.routes()}
    for odd in ODDITIES:
        web.site.allowance = Allowance()
        requests = [
            (method, address, None)
            for name in EXAMPLES
            for method, _, address in web.routes(**{name: odd})
            if address not in usual and method != "HEAD"
        ]
        for method, _, address in web.routes(date="2027-03-05"):
            if method == "GET" and address.endswith(("puzzles", "gazette", "archive", "/", "ice")):
                requests += [(method, f"{address}?{field}={odd}", None) for field in fields]
            elif method == "POST" and address.endswith(
                ("batches", "/desk/stock", "swap", "sign-in")
            ):
                requests += [(method, address, f"level=easy&{field}={odd}") for field in forms]
        for method, address, form in requests:
            headers = {"Content-Type": "application/x-www-form-urlencoded"} if form else {}
            response = client.request(method, address, content=form, headers=headers)
            assert response.status_code < 500, (method, address, form)


def test_names_with_markup_stay_text_on_every_page(web):
    names = {"name": MARKUP, "title": MARKUP, "credit": MARKUP, "rules": MARKUP}
    week = {"mon": "easy", "tue": {"level": "easy", "symbols": "<>&'\"/=ab"}, "wed": "easy"}
    web.publish(**names, week=week, level_names={"easy": MARKUP}, width="8in")
    web.publish("echo", follows="gazette", **names, width="8in")
    (claimed,) = web.stock("easy", 1)
    web.api.post("/claims", json={"name": MARKUP, "limit": 1})
    editor = web.editor(web.new_token(MARKUP))
    addresses = [address for method, _, address in web.routes() if method == "GET"]
    addresses += [f"/desk/puzzles/{claimed.id}", "/desk/publications/gazette/2027-03-02/skip"]
    responses = [editor.get(address, follow_redirects=True) for address in addresses]
    responses += [editor.get("/desk/puzzles", params={"rating": MARKUP})]
    responses += [editor.post("/desk/batches", data={"clues": MARKUP})]
    responses += [web.reader.post("/desk/sign-in", data={"next": MARKUP})]
    responses += [web.reader.get("/p/gazette/practice", params={"level": MARKUP})]
    pages = [r for r in responses if r.headers["content-type"].startswith(("text/html", "image"))]
    assert sum("&lt;img src=x&gt;" in page.text for page in pages) >= 20
    for page in pages:
        assert "<img src=x" not in page.text and "'\"</script>" not in page.text, page.url
        assert "script-src 'self';" in page.headers["content-security-policy"]
    assert web.reader.get("/p/gazette/today.json").json()["name"] == MARKUP


def test_a_body_over_the_limit_is_refused_whether_or_not_it_says_its_length(web):
    web.publish()
    headers = {"Content-Type": "application/json"}
    fitting = b"{}".ljust(LARGEST_BODY)
    assert web.api.post("/batches", content=fitting, headers=headers).status_code == 201
    for client, address in ((web.api, "/batches"), (web.reader, "/p/gazette/today/1/check")):
        for content in (fitting + b" ", iter([fitting, b" "])):
            response = client.post(address, content=content, headers=headers)
            assert "65,536 bytes" in refusal(response, 413)
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    sent = web.reader.post("/desk/sign-in", content=iter([fitting, b" "]), headers=form)
    assert sent.status_code == 413


def test_a_page_holds_a_thousand_at_most(web):
    for address in ("/puzzles", "/batches"):
        assert web.api.get(address, params={"limit": 1000}).status_code == 200
        assert "1000" in refusal(web.api.get(address, params={"limit": 1001}), 422)
    assert "1000" in refusal(web.api.post("/claims", json={"name": "a", "limit": 1001}), 422)


def test_a_reader_has_so_many_moves_and_others_keep_theirs(web):
    body, clock = position(web.publish()[3]), [0.0]
    web.site.allowance = Allowance(lambda: clock[0])

    def check(address):
        headers = {"X-Forwarded-For": address}
        return web.reader.post("/p/gazette/today/1/check", json=body, headers=headers)

    assert {check(f"2001:db8::{n:x}").status_code for n in range(MOVES_AT_ONCE)} == {200}
    refused = check("2001:db8::ffff")
    assert "try again in 1 s" in refusal(refused, 429) and refused.headers["retry-after"] == "1"
    assert check("192.0.2.1").status_code == 200
    clock[0] += 1
    assert [check("2001:db8::1").status_code for _ in range(2)] == [200, 429]


@pytest.mark.parametrize(
    ("proxy", "names_readers", "is_shared"),
    [("10.1.2.3", True, False), ("10.1.2.3", False, True), ("203.0.113.9", True, True)],
)
def test_readers_behind_a_proxy_have_their_own_limits_or_status_says_so(
    web, cli, proxy, names_readers, is_shared
):
    async def check_as_many_readers():
        # In this process, as only so can a test choose the address that a request comes from.
        transport = httpx.ASGITransport(web.server.config.loaded_app, client=(proxy, 1234))
        async with httpx.AsyncClient(transport=transport, base_url=web.url) as client:
            for n in range(MOVES_AT_ONCE + 1):
                headers = {"X-Forwarded-For": f"192.0.2.{n}"} if names_readers else {}
                last = await client.post("/p/gazette/today/1/check", json=body, headers=headers)
        return last.status_code

    body = position(web.publish()[3])
    web.site.allowance = Allowance(lambda: 0)
    answer = asyncio.run_coroutine_threadsafe(check_as_many_readers(), web.loop()).result()
    (status,) = cli("status", "--json", status=None).records
    assert answer == (429 if is_shared else 200)
    assert status["problem_codes"] == ["unknown_proxy"] * is_shared
    assert all(proxy in each for each in status["problems"])


def test_a_crowd_of_players_is_turned_away_while_the_feed_and_the_api_go_on(web):
    record, over = web.publish()[3], threading.Event()

    async def crowd():
        for _ in range(32):
            web.site.playing.run(over.wait)

    try:
        asyncio.run_coroutine_threadsafe(crowd(), web.loop()).result()
        refused = web.reader.post("/p/gazette/today/1/hint", json=position(record))
        assert "busy" in refusal(refused, 429)
        assert web.reader.get("/p/gazette/today.json").status_code == 200
        assert web.api.post("/solve", json={"puzzle": record["puzzle"]}).status_code == 200
    finally:
        over.set()


def test_while_the_database_is_away_readers_learn_only_that(web, administer):
    web.publish()
    ((name,),) = web.newsroom.sql("SELECT current_database()")
    administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    administer(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
    for address in ("/healthz", "/p/gazette/today.json", "/api/v1/stock"):
        response = web.api.get(web.url + address)
        assert refusal(response, 503) == "the service is not available; try again soon"
    administer(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    web.site.cache.forget()
    assert web.reader.get("/healthz").json() == {"status": "ok"}


def test_the_api_gives_each_problem_as_data(web):
    keys = {"slug": "a", "name": "A", "start": "2027-03-01", "week": {"mon": ["easy", "hrad"]}}
    refusal = web.api.post("/publications", json=keys | {"every": 53}).json()
    assert refusal["code"] == "invalid"
    level, every = refusal["problems"]
    assert (level["code"], level["path"]) == ("unknown", ["week", "mon", 1, "level"])
    assert level["values"]["given"] == "hrad"
    assert (every["code"], every["path"], every["values"]) == (
        "less_than_equal",
        ["every"],
        {"le": 52},
    )
