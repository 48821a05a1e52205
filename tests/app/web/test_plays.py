"""Readers' plays: how they are counted, and what the editor is shown."""

import asyncio
import io
import random
import re
from statistics import median

import pypdfium2
import pytest
from PIL import Image

from app.web.counting import MOST_FROM_ONE_ADDRESS, Play
from app.web.limits import MOVES_AT_ONCE, Allowance
from models.publishing.plays import FEWEST_READERS
from tests.deployment import eventually
from tests.newsroom import march
from tests.web import refusal, words_on

EVERY_DAY = dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat", "sun"), "easy")


def play(web, day, reader=1, **body):
    sent = {"slot": 1, "event": "solve" if body else "start"} | body
    address = {"X-Forwarded-For": f"2001:db8:{reader}::1"}
    return web.reader.post(f"/p/gazette/{march(day)}/plays", json=sent, headers=address)


def figures(web, day):
    return web.api.get("/publications/gazette/readers").json()["puzzles"][day - 1]


def test_plays_are_counted_with_nothing_of_the_reader_and_no_entry_in_the_log(web, cli):
    grid = web.publish()[2]["solution"]
    entries = web.newsroom.sql("SELECT count(*) FROM log")
    for reader in range(1, 2 * FEWEST_READERS + 1):
        assert "set-cookie" not in play(web, 2, reader).raise_for_status().headers
    for reader in range(1, FEWEST_READERS):
        assert play(web, 2, reader, seconds=100 * reader, grid=grid).json()["faster_than"] is None
    assert play(web, 2, 50, seconds=60, hints=1, grid=grid).json()["median_seconds"] is None
    assert figures(web, 2)["median_seconds"] is None and figures(web, 1)["finished"] is None
    standing = play(web, 2, 51, seconds=250, grid=grid).json()
    assert standing == {"faster_than": 70, "median_seconds": pytest.approx(410, abs=20)}

    (shown,) = cli("readers", "gazette", "--month", "2027-03", "--json").records
    assert shown == figures(web, 2) and shown["date"] == "2027-03-02"
    assert [shown[key] for key in ("slot", "starts", "solves", "finished")] == [1, 20, 11, 0.55]
    ((row,),) = web.newsroom.sql("SELECT p::text FROM plays p")
    assert "db8" not in row and web.newsroom.sql("SELECT count(*) FROM log") == entries

    web.newsroom.swap(march(2), force=True)
    assert figures(web, 2)["solves"] == 0


def test_what_is_no_play_is_refused(web):
    records = web.publish()
    assert "not the solution" in refusal(play(web, 2, seconds=9, grid=records[1]["solution"]), 422)
    assert "needs seconds and grid" in refusal(play(web, 2, seconds=9), 422)
    refusal(play(web, 2, seconds=-1, grid=records[2]["solution"]), 422)
    assert play(web, 4).status_code == play(web, 2, event="start", slot=2).status_code == 404
    assert web.newsroom.sql("SELECT * FROM plays") == []
    refusal(web.api.get("/publications/gazette/readers?month=March"), 422)


def test_a_paper_that_counts_nothing_takes_nothing(web):
    web.publish(player={"count": False})
    refusal(play(web, 2), 403)
    assert "not being counted" in words_on(web.editor().get("/desk/publications/gazette/readers"))


def test_a_prize_puzzles_answer_cannot_be_tested(web):
    records = web.publish(player={"prize": True})
    right, wrong = records[3]["solution"], records[2]["solution"]
    for reader in range(FEWEST_READERS):
        play(web, 3, reader, seconds=300, grid=right)
    one, other = (play(web, 3, 99, seconds=300, grid=grid) for grid in (wrong, right))
    assert (one.status_code, one.text) == (other.status_code, other.text)
    assert figures(web, 3)["solves"] == FEWEST_READERS + 1
    refusal(play(web, 2, seconds=300, grid=right), 422)


def test_one_caller_moves_no_median_and_is_slowed_down_but_keeps_its_hints(web):
    grid = web.publish()[3]["solution"]
    web.site.allowance_of_plays = Allowance(lambda: 0)
    for reader in range(FEWEST_READERS):
        play(web, 3, reader, seconds=300, grid=grid)
    statuses = [play(web, 3, 99, seconds=40, grid=grid).status_code for _ in range(61)]
    assert statuses == [200] * MOVES_AT_ONCE + [429]
    assert figures(web, 3)["solves"] == FEWEST_READERS + MOST_FROM_ONE_ADDRESS
    for subnet in range(1, 12):
        play(web, 3, f"99:{subnet}", seconds=40, grid=grid).raise_for_status()
    shown = figures(web, 3)
    assert shown["timed"] == FEWEST_READERS + 1
    assert shown["median_seconds"] == pytest.approx(300, rel=0.05)
    own = {"X-Forwarded-For": "2001:db8:99::1"}
    assert web.reader.get("/p/gazette/practice", headers=own).status_code == 303


def simulate(web, records, slow_day):
    """Readers who take twice our estimate, 5% of whom lie. Gives each day's true median."""
    chance, true = random.Random(1), {}

    async def crowd(day, times):
        issue = await web.site.cache.issue("gazette", march(day))
        grid = records[day]["solution"]
        plays = [Play(event="solve", seconds=each, grid=grid) for each in times]
        plays += [Play(event="start")] * 200
        take, puzzle = web.site.counter.take, issue.puzzles[0]
        await asyncio.gather(
            *(take(f"10.0.0.{n % 200}", issue, puzzle, x) for n, x in enumerate(plays))
        )

    typical = 2 * 60 * median(each["minutes"] for each in records.values())
    for day in records:
        middle = typical * (2 if day == slow_day else chance.uniform(0.9, 1.1))
        times = [round(middle * chance.lognormvariate(0, 0.5)) for _ in range(150)]
        true[day] = median(times)
        times[:8] = chance.choices((1, 45, 7000, 90_000), k=8)
        asyncio.run_coroutine_threadsafe(crowd(day, times), web.loop()).result()
    eventually(lambda: figures(web, max(records))["starts"] == 200)
    return true


def test_medians_outlast_liars_the_odd_puzzle_is_pointed_out_and_minutes_follow(web, cli):
    records = web.publish(week=EVERY_DAY, today=12, through=13)
    coming = records.pop(13)
    assert (
        web.reader.get("/p/gazette/today.json").json()["puzzles"][0]["minutes"]
        == records[12]["minutes"]
    )
    true = simulate(web, records, slow_day=5)
    found = web.api.get("/publications/gazette/readers?month=2027-03").json()
    medians = [each["median_seconds"] for each in found["puzzles"]]
    assert medians == pytest.approx(list(true.values()), rel=0.1)
    odd = [(each["date"], each["verdict"]) for each in found["puzzles"] if each["verdict"]]
    assert odd == [("2027-03-05", "harder")]
    assert [(x["starts"], x["solves"], x["finished"]) for x in found["levels"]] == [
        (2400, 1800, 0.75)
    ]
    assert found["pace"] == pytest.approx(2, rel=0.2)
    editor = web.editor()
    assert "5 March 2027 , was much harder" in words_on(
        editor.get("/desk/publications/gazette/readers")
    )
    assert re.search(
        "03-05 .* 75% .* much harder", cli("readers", "gazette", "--month", "2027-03").stdout
    )

    web.newsroom.set_today(march(13))
    minutes = web.reader.get("/p/gazette/today.json").json()["puzzles"][0]["minutes"]
    assert minutes == pytest.approx(2 * coming["minutes"], rel=0.2)
    assert "for your readers" in editor.get(f"/desk/publications/gazette/{march(13)}").text
    proof = pypdfium2.PdfDocument(
        editor.get("/desk/publications/gazette/months/2027-03/proof").content
    )
    assert f"{minutes:.0f} min" in "".join(x.get_textpage().get_text_bounded() for x in proof)


def test_a_shared_link_has_a_title_and_a_picture_that_never_shows_the_answer(web):
    web.publish(today=1)
    page = web.reader.get("/p/gazette/").text
    assert 'og:title" content="Sudoku No. 1 · Beginner"' in page
    address = re.search('og:image" content="(http.*?)"', page)[1]
    picture = web.reader.get(address).content
    assert Image.open(io.BytesIO(picture)).size == (1200, 630)
    assert web.reader.get(address.replace("03-01", "03-02")).status_code == 404
    web.newsroom.set_today(march(5))
    assert web.reader.get(address).content == picture
