"""Batches, puzzles, stock, solving and metrics over HTTP."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import gridpress
from gridpress.puzzle.grid import Grid
from models.database import open_engine
from models.repeats import find_submission
from models.schema import migrate
from models.stock import puzzles as search
from tests.gridpress.formats.examples import Reading
from tests.newsroom import OLD_ANSWER, OLD_JIGSAW, OLD_PUZZLE
from tests.web import refusal


def metrics(web):
    text = web.api.get(f"{web.url}/metrics").text
    samples = (each for family in text_string_to_metric_families(text) for each in family.samples)
    return {(s.name.removeprefix("gridpress_"), *s.labels.values()): s.value for s in samples}


def test_a_batch_is_made_by_the_workers_as_the_command_would_have_it(web, workers, cli):
    options = {"level": "advanced", "count": 30, "clues": [26, 30], "symmetry": "mirror", "seed": 4}
    response = web.api.post("/batches", json=options)
    assert (response.status_code, response.headers["location"]) == (201, "/api/v1/batches/1")
    workers.ended(1)
    batch = web.api.get("/batches/1").json()
    assert (batch["status"], batch["stored"], batch["level"]) == ("done", 30, "hard")
    assert cli("batch", "show", 1, "--json").records == [batch]
    found = web.api.get("/puzzles", params={"batch": 1}).json()["puzzles"]
    exported = cli("export", "--format", "jsonl").records
    assert found == [record | {"use": None} for record in exported]
    assert all(each["symmetry"] == "mirror" and 26 <= each["clues"] <= 30 for each in found)
    readings = metrics(web)
    assert readings["puzzles_generated_total",] == readings["puzzles_last_hour",] == 30
    assert (readings["batches", "done"], readings["batches", "failed"]) == (1, 0)
    assert (readings["service_up",], readings["jobs_queued",]) == (1, 0)


def test_a_key_makes_one_batch_however_often_and_at_once_it_is_sent(web):
    def submit(options, client=web.api):
        return client.post("/batches", json=options, headers={"Idempotency-Key": "night's run"})

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(submit, [{"level": "hard", "count": 5}] * 8))
    assert {each.json()["id"] for each in answers} == {1}
    assert [each.headers["idempotent-replayed"] for each in answers].count("false") == 1
    assert submit({"count": 5, "level": "Advanced", "kind": "classic"}).json()["id"] == 1
    assert "other options" in refusal(submit({"level": "hard", "count": 6}), 409, "name_taken")
    other = web.client("/api/v1", Authorization=f"Bearer {web.new_token('other')}")
    assert submit({"level": "hard", "count": 5}, other).json()["id"] == 2


def batch_of_key(web, key):
    return web.api.post("/batches", json={}, headers={"Idempotency-Key": key}).json()["id"]


@pytest.mark.parametrize(
    "spellings",
    [("april", '"april"'), ('"april"', "april"), (r'say "a\b"', r'"say \"a\\b\""'), ('"', r'"\""')],
)
def test_a_key_is_the_same_bare_and_in_quotes(web, spellings):
    assert batch_of_key(web, spellings[0]) == batch_of_key(web, spellings[1]) == 1
    assert [batch_of_key(web, other) for other in ('"april', r'"\"april\""')] == [2, 3]


def test_both_spellings_at_once_make_one_batch(web):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(batch_of_key, [web] * 8, ["may", '"may"'] * 4)) == {1}


def test_two_spellings_that_were_stored_apart_keep_their_own_batches(new_database):
    engine = open_engine(new_database(empty=True))
    order = [[{"kind": "classic", "needs": None, "style": "plain"}, 5]]
    with engine.begin() as connection:
        migrate(connection, "0016")
        connection.exec_driver_sql("INSERT INTO tokens (name, digest) VALUES ('a', 'a')")
        for batch_id, key in enumerate(("april", '"april"', '"may"'), 1):
            values = (key, json.dumps({"order": order, "seed": 7, "priority": 0}), [batch_id])
            connection.exec_driver_sql("INSERT INTO submissions VALUES (1, %s, %s, %s)", values)
        migrate(connection)
        found = [find_submission(connection, 1, key) for key in ("april", '"april"', "may")]
    engine.dispose()
    options = {"style": "plain", "seed": 7, "priority": 0}
    assert found == [(options, [1]), (options, [2]), (options, [3])]


@pytest.mark.parametrize("name", ["Idempotency-Key", "idempotency-key"])
def test_a_key_in_the_query_is_refused(web, name):
    assert "as a header" in refusal(web.api.post(f"/batches?{name}=x", json={}), 422)
    assert web.api.get("/batches").json()["batches"] == []


def test_a_mix_is_listed_cancelled_and_retried(web):
    mix = web.api.post("/batches", json={"mix": {"easy": 5, "hard": 2, "expert": 1}}).json()
    assert [(b["level"], b["requested"]) for b in mix["batches"]][:2] == [("easy", 5), ("hard", 2)]
    first = web.api.get("/batches", params={"limit": 2}).json()
    rest = web.api.get("/batches", params={"cursor": first["next_cursor"]}).json()
    assert [batch["id"] for batch in first["batches"] + rest["batches"]] == [3, 2, 1]
    assert rest["next_cursor"] is None
    assert web.api.post("/batches/2/cancel").json()["status"] == "cancelled"
    assert web.api.post("/batches/2/retry").json()["finished_at"] is None
    assert "no batch 99999999999" in refusal(web.api.post("/batches/99999999999/cancel"), 404)


def test_a_wrong_option_is_named_and_submits_nothing(web):
    for options, words in [
        ({"level": "tough"}, "beginner"),
        ({"levle": "hard"}, "levle: there is no such option"),
        ({"count": "5"}, "count: must be a whole number"),
        ({"count": 0}, "count"),
        ({"count": 10**30}, "100,000,000"),
        ({"seed": -1}, "seed"),
        ({"priority": 101}, "priority"),
        ({"mix": "easy=5", "count": 5}, "leave out `count`"),
        ({"mix": {}}, "mix"),
        ({"mix": {"easy": "x"}}, "mix: must be a whole number"),
        ({"clues": [1]}, "clues: list should have at least 2 items"),
        ({"mix": {"easy": 5, "tough": 1}}, "tough"),
        ({"kind": "4x4", "level": "extreme"}, "4x4"),
        ([], "JSON object"),
    ]:
        assert words in refusal(web.api.post("/batches", json=options), 422), options
    as_json = {"Content-Type": "application/json"}
    for body in (b"{", b'{"level": "\xff"}', b'{"rating": NaN}', b'{"level": "\\ud800"}'):
        assert web.api.post("/batches", content=body, headers=as_json).status_code in (400, 422)
    assert web.api.get("/batches").json()["batches"] == []


def every_page(web, **options):
    pages = [web.api.get("/puzzles", params=options).json()]
    while cursor := pages[-1]["next_cursor"]:
        pages.append(web.api.get("/puzzles", params=options | {"cursor": cursor}).json())
    return [puzzle["id"] for page in pages for puzzle in page["puzzles"]]


@pytest.mark.parametrize("window", [7, search.MOST_READ])
def test_pages_hold_every_match_once(web, store, engine, monkeypatch, window):
    monkeypatch.setattr(search, "MOST_READ", window)
    stored = store(p for level in ("easy", "hard") for p in gridpress.generate(level, 30, 1))
    stored.sort(key=lambda puzzle: puzzle.id)
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE puzzles SET batch_id = 1 + mod(id, 2)")
    for options, matches in [
        ({"batch": 1, "level": "hard"}, lambda p: p.level == "hard" and p.id % 2 == 0),
        ({}, lambda p: True),
        ({"level": "advanced"}, lambda p: p.level == "hard"),
        ({"rating": "2.6-2.8"}, lambda p: 2.6 <= p.rating <= 2.8),
        ({"rating": "2.6"}, lambda p: p.rating == 2.6),
        ({"clues": "27-28", "level": "hard"}, lambda p: p.level == "hard" and 27 <= p.clues <= 28),
        ({"needs": "pointing"}, lambda p: "pointing" in p.techniques),
        ({"symmetry": "rot180", "level": "hard"}, lambda p: p.level == "hard"),
        ({"minutes": "9-12"}, lambda p: 9 <= p.minutes <= 12),
        ({"pattern": stored[17].puzzle}, lambda p: p is stored[17]),
        ({"fingerprint": stored[41].fingerprint}, lambda p: p is stored[41]),
    ]:
        expected = [puzzle.id for puzzle in stored if matches(puzzle)]
        assert expected and every_page(web, limit=4, **options) == expected, options
    assert "no such option" in refusal(web.api.get("/puzzles?levle=hard"), 422)


def test_claims_never_share_a_puzzle_and_are_safe_to_repeat(web, store, placeholders, cli):
    store(placeholders(25))

    def claim(name, limit=10):
        return web.api.post("/claims", json={"name": name, "limit": limit, "level": "easy"})

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(claim, ["march", "april", "march", "april"]))
    assert sorted(each.status_code for each in answers) == [200, 200, 201, 201]
    march, april, again, _ = ([p["id"] for p in each.json()["puzzles"]] for each in answers)
    assert march == again and len({*march, *april}) == 20
    assert "5" in refusal(claim("may"), 409, "short_stock")
    assert "limit 10" in refusal(claim("march", 3), 409, "name_taken")
    for refused in (claim("march", 3), claim("\n")):
        assert [each["path"] for each in refused.json()["problems"]] == [["name"]]
    assert len(every_page(web)) == 5 and len(every_page(web, all=True)) == 25
    assert web.api.get(f"/puzzles/{march[0]}").json()["use"]["name"] == "march"
    same = cli("export", "--format", "jsonl", "--claim", "march", "--limit", 10, "--level", "easy")
    assert [record["id"] for record in same.records] == march


def test_stock_targets_and_cover_agree_everywhere(web, store, placeholders, cli):
    web.newsroom.add()
    web.newsroom.add("follower", follows="gazette")
    store(placeholders(9))
    kept = web.api.put("/stock/classic/advanced", json={"target": 40}).json()
    assert kept == {"kind": "classic", "level": "hard", "target": 40}
    shelves = web.api.get("/stock").json()["stock"]
    assert shelves == cli("stock", "--json").records
    assert [(s["level"], s["per_week"], s["days_of_cover"], s["target"]) for s in shelves] == [
        ("beginner", 1, 0, None),
        ("easy", 2, 31, None),
        ("medium", 2, 0, None),
        ("hard", 1, 0, 40),
    ]
    readings = metrics(web)
    assert readings["stock_unused", "classic", "easy"] == 9
    assert readings["stock_days_of_cover", "classic", "easy"] == 31
    assert cli("stock", "--json", "keep", "hard", 0).records == [kept | {"target": None}]
    assert "target" in refusal(web.api.put("/stock/classic/hard", json={"target": -1}), 422)


def test_solving_and_grading_give_what_the_commands_give(web, cli):
    for puzzle in (OLD_PUZZLE.replace(".", "0"), "." * 81, "2" + OLD_PUZZLE[1:]):
        solved = web.api.post("/solve", json={"puzzle": puzzle}).json()
        (record,) = cli("solve", puzzle, "--json", status=None).records
        assert solved == record
    graded = web.api.post("/grade", json={"puzzle": OLD_PUZZLE, "explain": True}).json()
    assert graded["solution"] == OLD_ANSWER
    assert graded.items() <= cli("grade", OLD_PUZZLE, "--explain", "--json").records[0].items()
    assert web.api.post("/grade", json=OLD_JIGSAW).json()["kind"] == "jigsaw"
    assert "solution" in refusal(web.api.post("/grade", json={"puzzle": "." * 81}), 422)
    assert "80" in refusal(web.api.post("/solve", json={"puzzle": "." * 80}), 422)


@pytest.mark.parametrize("kind", ["killer", "samurai", "kropki"])
def test_a_puzzles_own_rules_go_out_in_every_record_and_come_back_in(web, kind):
    web.publish(week={"mon": {"level": "easy", "kind": kind}}, today=8, through=8)
    first, second = web.api.get(
        "/publications/gazette/editions", params={"from": "2027-03-01", "to": "2027-03-08"}
    ).json()["editions"]
    written = {key: first[key] for key in ("puzzle", "kind", "cages", "marks") if key in first}
    assert len(written) == (2 if kind == "samurai" else 3)
    (fed,) = web.reader.get("/p/gazette/2027-03-01.json").json()["puzzles"]
    for record in (fed, second["answers"][0], web.api.get(f"/puzzles/{first['id']}").json()):
        assert written.items() <= record.items() and record["solution"] == first["solution"]
        assert Reading(json.dumps(record)).entries[0].grid == Grid.read(**written)

    def ask(route, **options):
        return web.api.post(route, json=written | options)

    assert ask("/solve").json()["solution"] == first["solution"]
    assert ask("/count").json() == written | {"solutions": 1, "exact": True}
    assert ask("/grade").json().items() <= first.items()
    rules = {key: value for key, value in written.items() if key != "puzzle"}
    assert ask("/hint").json()["hint"]["text"] == gridpress.hint(first["puzzle"], **rules).text
    french = gridpress.hint(first["puzzle"], **rules, language="fr").as_dict()
    assert ask("/hint", language="fr").json()["hint"] == french
    assert ask("/hint", entries=first["solution"]).json() == {"hint": None}


def test_a_count_stops_at_its_limit_and_bad_rules_are_refused_by_their_place(web):
    def ask(route, **options):
        return web.api.post(route, json={"puzzle": "." * 81} | options)

    assert ask("/count", limit=7).json() == {
        "puzzle": "." * 81,
        "kind": "classic",
        "solutions": 7,
        "exact": False,
    }
    assert "limit" in refusal(ask("/count", limit=10_001), 422)
    assert "cage 1, at r1c1" in refusal(ask("/count", cages=[{"sum": 2, "cells": [0, 1]}]), 422)
    apart = [{"mark": "greater", "cells": [0, 2]}]
    assert "not neighbours" in refusal(ask("/solve", marks=apart), 422)
    wrong = ask("/hint", puzzle=OLD_PUZZLE, entries="7" + OLD_PUZZLE[1:])
    assert "r1c1 is wrong" in refusal(wrong, 422)
    worded = {"puzzle": OLD_PUZZLE, "explain": True}
    assert "Also gehört" in ask("/grade", **worded, language="de").json()["steps"][0]["text"]
    assert "unknown language 'sv'" in refusal(ask("/grade", **worded, language="sv"), 422)


def test_no_route_passes_over_an_option_that_it_does_not_know(web):
    for method, _, address in web.routes():
        if address.startswith("/api/"):
            response = web.api.request(method, f"{web.url}{address}?rol=answer")
            assert refusal(response, 422, "invalid") == "rol: there is no such option", address


def test_a_claim_with_no_limit_needs_a_yes_or_a_mix(web, store, placeholders, cli):
    store(placeholders(3))
    assert "3 puzzles" in refusal(web.api.post("/claims", json={"name": "a"}), 409, "unconfirmed")
    for options, count in (({"name": "a", "mix": {"easy": 1}}, 1), ({"name": "b", "yes": True}, 2)):
        assert len(web.api.post("/claims", json=options).json()["puzzles"]) == count
    assert web.api.get("/claims").json()["claims"] == cli("claims", "--json").records


def test_an_export_is_the_commands_file_and_may_be_a_claims(web, store, cli):
    store(gridpress.generate("easy", 3, 1))

    def export(**options):
        return web.api.post("/exports", json=options)

    assert export(format="jsonl", level="easy").text == cli("export", "--format", "jsonl").stdout
    packed = zipfile.ZipFile(io.BytesIO(export(format="ipuz", claim="a", limit=2).content))
    assert packed.namelist() == ["sudoku-000001.ipuz", "sudoku-000002.ipuz"]
    assert len(export(format="fpuzzles", claim="a").text.split()) == 2
    assert export(format="pdf", title="Club night").content.startswith(b"%PDF")
    assert "takes all" in refusal(export(format="csv", claim="b"), 409, "unconfirmed")
    for options in ({"format": "doc"}, {"format": "csv", "mix": {"easy": 201}}):
        assert export(**options).status_code == 422


def test_the_kinds_that_can_be_generated_are_listed(web):
    listed = {each["kind"]: each for each in web.api.get("/kinds").json()}
    assert listed["arrow+thermo"]["levels"] == ["easy", "medium", "hard"]
    assert listed["classic"]["clues"]["easy"] == [28, 35]
