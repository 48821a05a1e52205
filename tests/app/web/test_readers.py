"""What readers may see, and when."""

import re
from datetime import UTC, datetime, timedelta

import pytest

import gridpress
from app.actions.playing import PRACTICE_LEVELS, Practice
from app.web.limits import MOVES_AT_ONCE, Allowance
from models.refusals import ConflictError, NotFoundError
from publishing.languages.captions import LANGUAGES, captions_for
from tests.deployment import eventually
from tests.newsroom import march
from tests.web import EXAMPLES, PUBLIC, position, refusal


def feed(web, day="today", slug="gazette"):
    return web.reader.get(f"/p/{slug}/{day}.json")


def answer(web, day, slug="gazette"):
    return feed(web, march(day), slug).json()["puzzles"][0]["solution"]


def everything_public(web, day, slug="gazette"):
    """Each route under /p/, and what it gives a reader who asks about a day."""
    answers = {}
    for method, pattern, address in web.routes(slug=slug, date=march(day)):
        if "{slug}" in pattern and pattern.startswith("/p/") and method != "HEAD":
            body = {"puzzle": "", "entries": []} if method == "POST" else None
            body = {"event": "start"} if pattern.endswith("plays") else body
            response = web.reader.request(method, address, json=body)
            answers[pattern] = response.status_code, response.text
    return answers


@pytest.mark.parametrize(
    ("timezone", "midnight"),
    [
        ("Pacific/Kiritimati", datetime(2027, 3, 3, 10, tzinfo=UTC)),
        ("Pacific/Pago_Pago", datetime(2027, 3, 4, 11, tzinfo=UTC)),
    ],
)
def test_an_issue_and_the_last_answer_appear_at_the_papers_own_midnight(web, timezone, midnight):
    records = web.publish(timezone=timezone)
    web.newsroom.now = midnight - timedelta(seconds=5)
    before = feed(web)
    assert (before.json()["date"], before.json()["next_date"]) == ("2027-03-03", None)
    assert before.headers["cache-control"] == "public, max-age=5"
    assert (answer(web, 2), answer(web, 3)) == (records[2]["solution"], None)
    assert 'class="solution"' not in web.reader.get("/p/gazette/").text
    for pattern, (status, text) in everything_public(web, 4).items():
        assert status == 404 or "{date}" not in pattern
        for secret in ("2027-03-04", records[4]["puzzle"], records[3]["solution"]):
            assert secret not in text, pattern
    web.newsroom.now = midnight
    assert feed(web).json()["puzzles"][0]["puzzle"] == records[4]["puzzle"]
    assert (answer(web, 3), answer(web, 4)) == (records[3]["solution"], None)


def test_a_private_paper_looks_just_like_one_that_does_not_exist(web):
    web.publish(public=False)
    web.publish("open")
    private = everything_public(web, 2)
    assert {status for status, _ in private.values()} == {404}
    assert private == everything_public(web, 2, "unknown")
    assert feed(web, slug="open").status_code == 200
    web.newsroom.update("open", timezone="UTC", public=False)
    assert eventually(lambda: feed(web, slug="open").status_code == 404)


def test_an_answer_waits_for_the_next_issue_over_days_without_one(web):
    records = web.publish(today=7, through=9)
    assert (feed(web).json()["date"], answer(web, 6)) == ("2027-03-06", None)
    web.newsroom.skip(march(8))
    web.site.cache.forget()
    web.newsroom.set_today(march(8))
    assert (feed(web, march(8)).status_code, answer(web, 6)) == (404, None)
    web.newsroom.set_today(march(9))
    assert answer(web, 6) == records[6]["solution"]


def test_the_last_answer_comes_the_day_after_the_end(web):
    records = web.publish(end=march(3), through=3)
    assert answer(web, 3) is None
    web.newsroom.set_today(march(4))
    assert answer(web, 3) == records[3]["solution"]


def test_an_end_that_is_moved_back_does_not_give_todays_answer(web):
    web.publish(through=3)
    web.newsroom.update(**PUBLIC, end=march(3))
    web.site.cache.forget()
    assert answer(web, 3) is None


def test_a_follower_shows_its_own_dates_and_nothing_of_a_private_leader(web):
    records = web.publish(public=False, embargo=False, name="Secret Syndicate")
    web.publish("echo", follows="gazette", name="Echo", start=march(1), skip=[march(2)])
    issue = feed(web, slug="echo").json()
    assert (issue["number"], issue["puzzles"][0]["puzzle"]) == (2, records[3]["puzzle"])
    assert feed(web, march(2), "echo").status_code == 404
    for _, text in everything_public(web, 1, "echo").values():
        assert "gazette" not in text and "Syndicate" not in text


def test_the_archive_lists_only_what_is_out(web):
    web.publish(through=31)
    listed = re.findall(r'/p/gazette/2027-03-(\d\d)"', web.reader.get("/p/gazette/archive").text)
    assert listed == ["03", "02", "01"]
    assert web.reader.get("/p/gazette/archive?month=2027-04").status_code == 404
    web.newsroom.set_today(march(1) - timedelta(days=1))
    assert "No puzzle is out yet" in web.reader.get("/p/gazette/").text
    refusal(feed(web), 404)


def test_the_feed_can_be_cached_and_fetched_from_any_site(web):
    web.publish()
    first = feed(web)
    assert first.headers["cache-control"] == "public, max-age=60"
    assert first.headers["access-control-allow-origin"] == "*"
    held = {"If-None-Match": f'"other", W/{first.headers["etag"]}'}
    again = web.reader.get("/p/gazette/today.json", headers=held)
    assert (again.status_code, again.content) == (304, b"")
    assert web.reader.head("/p/gazette/today.json").headers["etag"] == first.headers["etag"]
    web.newsroom.set_today(march(4))
    assert web.reader.get("/p/gazette/today.json", headers=held).status_code == 200


def test_a_preflight_is_answered_for_readers_only(web):
    asking = {"Origin": "https://example.com", "Access-Control-Request-Method": "GET"}
    answer = web.reader.options("/p/gazette/today.json", headers=asking)
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (204, "*")
    assert "If-None-Match" in answer.headers["access-control-allow-headers"]
    closed = web.reader.options("/api/v1/stock", headers=asking)
    assert closed.status_code == 401 and "access-control-allow-origin" not in closed.headers


def test_check_names_the_wrong_entries_and_a_hint_is_the_next_step(web):
    record = web.publish()[3]
    first, second, third = [cell for cell, c in enumerate(record["puzzle"]) if c == "."][:3]
    right = {cell: int(record["solution"][cell]) for cell in (first, second, third)}
    entries = {f"c{c}": d if c == second else d % 9 + 1 for c, d in right.items()}

    def ask(aid, body):
        return web.reader.post(f"/p/gazette/2027-03-03/1/{aid}", json=body)

    assert ask("check", position(record, **entries)).json() == {"wrong": [first, third]}
    assert ask("hint", position(record, **entries)).json() == {"wrong": [first], "hint": None}
    hint = ask("hint", position(record)).json()["hint"]
    assert hint["text"] == gridpress.hint(record["puzzle"], record["puzzle"]).text
    assert "81 numbers" in refusal(ask("check", position(record, c0=10)), 422)
    assert "replaced" in refusal(ask("check", position({"puzzle": "." * 81})), 409)


@pytest.mark.parametrize(
    ("key", "off", "on"), [("check", "check", "hint"), ("hints", "hint", "check")]
)
def test_what_a_paper_turns_off_is_off_in_the_server_too(web, key, off, on):
    body = position(web.publish(player={key: False})[2])
    page = web.reader.get("/p/gazette/2027-03-02").text
    assert f'data-tool="{on}"' in page and f'data-tool="{off}"' not in page
    assert web.reader.post(f"/p/gazette/2027-03-02/1/{on}", json=body).status_code == 200
    assert "off" in refusal(web.reader.post(f"/p/gazette/2027-03-02/1/{off}", json=body), 403)


def test_a_new_game_has_the_chosen_level_and_stores_nothing(web):
    web.publish()
    names = {name: name for name in PRACTICE_LEVELS} | {
        "intermediate": "medium",
        "advanced": "hard",
    }
    for name, level in names.items():
        page = web.reader.get("/p/gazette/practice", params={"level": name}, follow_redirects=True)
        assert gridpress.grade(re.search(r'"puzzle": "([.\d]{81})"', page.text)[1]).level == level
    for query in ("kind=4x4", "kind=4x4&level=hard"):
        assert (
            "/4x4/beginner/" in web.reader.get(f"/p/gazette/practice?{query}").headers["location"]
        )
    assert web.reader.get("/p/gazette/practice?level=expert").status_code == 422
    assert web.newsroom.sql("SELECT count(*) FROM puzzles") == [(6,)]


@pytest.mark.parametrize("kind", ["classic", "4x4"])
def test_practice_never_serves_a_stored_puzzle(engine, store, kind):
    practice, seen = Practice.parse(kind, "beginner", EXAMPLES["code"]), set()
    for _ in range(3):
        puzzle = practice.puzzle(engine)
        assert practice.puzzle(engine) == puzzle and puzzle.fingerprint not in seen
        seen.add(puzzle.fingerprint)
        store([puzzle])


@pytest.mark.parametrize("kind", ["classic", "jigsaw", "killer"])
def test_a_new_practice_game_is_edited_and_its_address_holds_its_puzzle(engine, store, kind):
    practice = Practice.parse(kind, "easy").dealt(engine)
    puzzle = Practice.parse(kind, "easy", practice.code).puzzle(engine)
    assert (puzzle.kind, puzzle.level, puzzle.edited) == (kind, "easy", True)
    packed, _, signature = practice.code.partition(".")
    other = Practice.parse(kind, "easy").dealt(engine).code.partition(".")[0]
    for level, code in (
        ("easy", f"{other}.{signature}"),
        ("easy", packed),
        ("hard", practice.code),
    ):
        with pytest.raises(NotFoundError):
            Practice.parse(kind, level, code).puzzle(engine)
    store([puzzle])
    with pytest.raises(ConflictError):
        practice.puzzle(engine)


def test_a_trailing_slash_leads_to_the_page_that_was_meant(web):
    web.publish()
    for meant in ("archive?month=2027-03", "2027-03-02?slot=1", "today.json", "practice?kind=x"):
        path, mark, query = meant.partition("?")
        response = web.reader.get(f"/p/gazette/{path}/{mark}{query}")
        assert (response.status_code, response.headers["location"]) == (303, f"/p/gazette/{meant}")
    assert web.reader.get("/p/gazette//").headers["location"] == "/p/gazette/"


def test_a_readers_error_pages_are_wholly_in_the_papers_language(web, administer):
    def shown(address, status, method="GET"):
        response = web.reader.request(method, f"/p/gazette/{address}")
        assert response.status_code == status and re.findall('lang="(.*?)"', response.text) == [
            "de"
        ]
        return re.sub("<[^>]*>", "\n", response.text.partition("<body>")[2]).split()

    def page_with(phrase):
        name, today = "Harbour Gazette", words["today"]
        return f"{name} {today} {words['archive']} {words[phrase]} {today}".split()

    web.publish(language="de")
    words = captions_for("de").player
    for address in ("2027-03-09", "no/page", "?slot=2", "practice/x/easy/0"):
        assert shown(address, 404) == page_with("not_out")
    for address in ("?slot=x", "archive?month=x", "practice?level=expert", "practice?kind=x9"):
        assert shown(address, 422) == page_with("bad_address")
    assert shown("archive", 405, "POST") == page_with("bad_address")
    web.site.allowance = Allowance(clock=lambda: 0)
    for _ in range(MOVES_AT_ONCE):
        web.site.allowance.spend("127.0.0.1")
    assert shown(f"practice/x/easy/{EXAMPLES['code']}", 429) == page_with("too_many")
    ((database,),) = web.newsroom.sql("SELECT current_database()")
    administer(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
    web.site.engine.dispose()
    web.site.cache.forget()
    assert shown("", 503) == page_with("unavailable")


def test_no_page_of_a_kind_without_clues_holds_more_than_its_rules(web):
    week = {"mon": [{"level": "hard", "kind": kind} for kind in ("killer", "kropki")]}
    web.publish(week=week, today=1, through=1)
    for record in web.api.get("/publications/gazette/editions/1").json()["editions"]:
        page = web.reader.get(f"/p/gazette/?slot={record['slot']}").text
        assert record["solution"] not in re.sub(r"\D", "", page + feed(web).text)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_the_players_words_with_the_same_blanks(language):
    def blanks(words):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in words.items()}

    own, english = captions_for(language), captions_for("en")
    assert (blanks(own.player), blanks(own.book)) == (blanks(english.player), blanks(english.book))


@pytest.mark.parametrize(
    "player", [{"prize": True}, {"check": False}, {"hints": False, "prize": False}]
)
def test_one_switch_keeps_a_prize_puzzles_answer_in_its_followers_too(web, player):
    """The desk's form and a record from the API say `prize = false` even if nobody chose that."""
    records = web.publish(player=player)
    web.publish("echo", follows="gazette")
    for slug in ("gazette", "echo"):
        assert not re.search('data-tool="(check|hint)"', web.reader.get(f"/p/{slug}/").text)
        for aid in ("check", "hint"):
            refusal(web.reader.post(f"/p/{slug}/today/1/{aid}", json=position(records[3])), 403)
    aid = "hint" if "check" in player else "check"
    answered = web.reader.post(f"/p/gazette/2027-03-02/1/{aid}", json=position(records[2]))
    assert answered.status_code == 200


def test_a_followers_prize_closes_the_aids_in_its_leader_and_its_siblings(web):
    body = position(web.publish()[3])
    web.publish("post", follows="gazette")
    assert web.reader.post("/p/post/today/1/hint", json=body).status_code == 200
    web.publish("echo", follows="gazette", player={"prize": True}, days=["wed"])
    for slug in ("gazette", "post"):
        refusal(web.reader.post(f"/p/{slug}/today/1/hint", json=body), 403)


def ways_to_the_answer(web, slug, day, record):
    """Those of the solution, Check, Hint and a counted solve that tell a reader something of it."""
    address, wrong = f"/p/{slug}/{march(day)}", record["solution"][1:] + record["solution"][0]
    solves = [
        web.reader.post(f"{address}/plays", json={"event": "solve", "seconds": 99, "grid": grid})
        for grid in (record["solution"], wrong)
    ]
    ways = {
        aid: web.reader.post(f"{address}/1/{aid}", json=position(record)).status_code != 403
        for aid in ("check", "hint")
    }
    ways |= {"solution": answer(web, day, slug), "solve": solves[0].text != solves[1].text}
    return {way for way, is_open in ways.items() if is_open}


EVERY_WAY = {"solution", "check", "hint", "solve"}


def test_a_later_followers_prize_is_kept_in_its_leader_and_its_siblings_while_it_is_open(web):
    records = web.publish(through=10)
    web.publish("post", follows="gazette", through=10)
    keys = {"delay": 7, "start": march(8), "timezone": "America/New_York", "public": False}
    web.newsroom.add("late", follows="gazette", player={"prize": True}, **keys)
    web.site.cache.forget()
    assert ways_to_the_answer(web, "gazette", 3, records[3]) == EVERY_WAY - {"solution"}
    # Its 8 March, which has the puzzle of the 1st, runs from 5:00 to 5:00 by the leader's clock.
    for day, hour, ways in ((8, 4, EVERY_WAY), (8, 5, set()), (9, 4, set()), (9, 5, EVERY_WAY)):
        web.newsroom.set_today(march(day), hour=hour)
        for slug in ("gazette", "post"):
            assert ways_to_the_answer(web, slug, 1, records[1]) == ways, (slug, day, hour)


@pytest.mark.parametrize("with_a_prize", ["gazette", "late", "post"])
def test_a_weekly_prize_is_kept_in_the_papers_that_print_it_a_day_apart(web, with_a_prize):
    player = {with_a_prize: {"prize": True}}
    record = web.publish(week={"mon": "easy"}, through=8, player=player.get("gazette", {}))[1]
    for slug, delay in (("post", 0), ("late", 1)):
        keys = {"delay": delay, "player": player.get(slug, {}), "through": 9}
        web.publish(slug, follows="gazette", **keys)
    for slug, day in (("gazette", 1), ("post", 1), ("late", 2)):
        assert ways_to_the_answer(web, slug, day, record) == set(), slug
    web.newsroom.set_today(march(9))
    assert ways_to_the_answer(web, "gazette", 1, record) == EVERY_WAY


def test_a_follower_shows_nothing_before_its_leader_unless_that_lifts_its_embargo(web):
    records = web.publish(timezone="America/New_York")
    web.publish("echo", follows="gazette", timezone="Asia/Tokyo")

    def shown(**leaders_keys):
        web.newsroom.update(**PUBLIC | {"timezone": "America/New_York"} | leaders_keys)
        web.site.cache.forget()
        issues = [feed(web, march(day), "echo").json() for day in (3, 4)]
        return [bool(each["puzzles"][0]["solution"]) for each in issues if "puzzles" in each]

    web.newsroom.set_today(march(4), hour=4)  # It is still the 3rd in New York.
    assert shown() == [False]
    assert shown(embargo=False) == shown(public=False, embargo=False) == [True, False]
    assert shown(public=False) == []
    assert "has not lifted its embargo" in web.editor().get("/desk/publications/echo").text
    assert records[3]["puzzle"] not in str(everything_public(web, 3, "echo"))
    assert shown() == [False]
    web.newsroom.set_today(march(4), hour=5)
    assert feed(web, slug="echo").json()["date"] == "2027-03-04"
    assert answer(web, 3, "echo") == records[3]["solution"]
    web.newsroom.skip(march(4), force=True)  # So the leader answers the 3rd only on the 5th.
    assert shown() == [False, False]
