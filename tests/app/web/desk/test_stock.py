"""Searching, batches and targets on the desk."""

import re

import pytest

from models.stock import puzzles as search
from scheduler.ordering import refill_stock
from tests.web import problems, words_on


def link(page, words):
    found = re.search(rf'href="([^"]*)">{words}<', page.text)
    return found and found[1].replace("&amp;", "&")


def cards(page):
    return [int(each) for each in re.findall(r"<strong>Puzzle (\d+)", page.text)]


def typed(page):
    entered = re.findall(r'name="(\w+)" value="([^"]+)" placeholder', page.text)
    lists = re.findall(r'<select id="(\w+)"(.*?)</select>', page.text, re.DOTALL)
    chosen = ((name, re.search(r'value="([^"]+)" selected', options)) for name, options in lists)
    return dict(entered) | {name: found[1] for name, found in chosen if found}


@pytest.mark.parametrize(
    ("most", "headline"),
    [(62, "62 puzzles , of which these are 49 to 62"), (61, "Over 1,000 puzzles Export")],
)
def test_a_search_reads_to_the_end_counts_and_pages_both_ways(web, monkeypatch, most, headline):
    monkeypatch.setattr(search, "MOST_COUNTED", most)
    web.stock("easy", 72)
    web.newsroom.sql("UPDATE puzzles SET clues = CASE WHEN id > 10 THEN 50 ELSE 30 END")
    editor = web.editor()
    pages = [editor.get("/desk/puzzles?clues=50")]
    while onward := link(pages[-1], "Next page"):
        pages.append(editor.get(onward))
    assert [each for page in pages for each in cards(page)] == list(range(11, 73))
    assert headline in words_on(pages[2])
    back = [cards(editor.get(link(page, "Previous page"))) for page in pages[1:]]
    assert back == [cards(page) for page in pages[:2]] and not link(pages[0], "Previous page")
    assert "No puzzle matches." in editor.get("/desk/puzzles?clues=17").text


def test_minutes_find_every_card_that_shows_them(web):
    times = [0.2, 1.4, 7.4, 7.5, 8, 12.4, 12.5]
    web.stock("easy", len(times))
    web.newsroom.sql(f"UPDATE puzzles SET minutes = (ARRAY{times})[id]")
    editor = web.editor()

    def shown(minutes=""):
        page = editor.get("/desk/puzzles", params={"minutes": minutes})
        return [int(each) for each in re.findall(r"· (\d+) min", page.text)]

    for low, high in ((8, 12), (12, 12), (1, 1), (1, 7), (0, 7), (13, 20)):
        assert shown(f"{low}-{high}") == [each for each in shown() if low <= each <= high] != []


def test_a_batch_needs_a_count_but_no_level(web):
    editor = web.editor()
    assert typed(editor.get("/desk/batches")) == {"count": "100"}
    assert problems(editor.post("/desk/batches", data={"count": ""})) == {"count": "Fill this in."}
    order = {"count": 1, "level": "", "needs": "x-wing"}
    assert problems(editor.post("/desk/batches", data=order | {"level": "easy"})).keys() == {
        "needs"
    }
    for options in ({}, {"needs": "", "rating": "4.2-4.4"}):
        assert editor.post("/desk/batches", data=order | options).status_code == 303
    assert web.newsroom.sql("SELECT level FROM batches ORDER BY id") == [("hard",), ("expert",)]


def test_a_batch_waits_while_the_service_is_down_and_an_exhausted_one_can_be_changed(web):
    editor = web.editor()
    order = {"level": "hard", "kind": "classic", "clues": "24-25", "without": "x-wing, swordfish"}
    editor.post("/desk/batches", data=order | {"count": 10})
    web.newsroom.sql("UPDATE batches SET status = 'running', stored = 3")
    for address in ("/desk/stock", "/desk/batches", "/desk/batches/1"):
        text = editor.get(address).text
        assert 'class="status waiting">waiting' in text and "status running" not in text
    web.newsroom.sql("UPDATE batches SET status = 'exhausted', finished_at = now()")
    assert editor.post("/desk/batches/1/cancel").status_code == 303
    again = editor.get(link(editor.get("/desk/batches/1"), "Change the order"))
    assert typed(again) == order | {"count": "7"}


def test_a_target_shows_at_once_and_says_when_it_is_paused(web):
    editor = web.editor()
    target = {"level": "hard", "kind": "x", "target": "1 500"}
    page = editor.post("/desk/stock", data=target, follow_redirects=True)
    assert "Keeping 1,500 unused x hard puzzles in stock." in page.text
    assert typed(page) == {"level": "hard", "kind": "x"} and 'data-live="2"' in page.text
    assert problems(editor.post("/desk/stock", data=target | {"target": -1})).keys() == {"target"}

    refill_stock(web.newsroom.engine)
    assert "If you cancel it, the target orders" in editor.get("/desk/batches/1").text
    assert "is paused" not in editor.get("/desk/stock").text
    cancelled = editor.post("/desk/batches/1/cancel", follow_redirects=True)
    assert "The target orders what it lacks again from" in cancelled.text
    assert "The target for x hard is paused until" in editor.get("/desk/stock").text
    removal = typed(editor.get(link(cancelled, "remove the target")))
    page = editor.post("/desk/stock", data=removal, follow_redirects=True)
    assert "There is no target for x hard now" in page.text and "is paused" not in page.text


def test_a_refill_whose_target_is_gone_cannot_be_retried(web, cli):
    editor, target = web.editor(), {"level": "hard", "kind": "classic"}
    editor.post("/desk/stock", data=target | {"target": 500})
    refill_stock(web.newsroom.engine)
    assert 'id="retry"' in editor.post("/desk/batches/1/cancel", follow_redirects=True).text
    editor.post("/desk/stock", data=target | {"target": 0})
    assert 'id="retry"' not in editor.get("/desk/batches/1").text
    editor.post("/desk/batches/1/retry")
    assert web.api.post("/batches/1/retry").status_code == 409
    assert "stock target" in cli("batch", "retry", 1, "--no-wait", status=1).stderr
    assert web.newsroom.sql("SELECT status FROM batches") == [("cancelled",)]


def test_an_order_out_of_reach_is_refused_in_each_ways_own_words(web, cli):
    order = {"level": "beginner", "count": 1}
    for name, value, words in (("minutes", 500, "500 minutes"), ("clues", 17, "17 clues")):
        refused = problems(web.editor().post("/desk/batches", data=order | {name: value}))
        assert refused.keys() == {name} and f"No search would find {words}: " in refused[name]
        said = cli("generate", "--level", "beginner", f"--{name}", value, status=2).stderr
        assert f"no search would find {words}: " in said
        (problem,) = web.api.post("/batches", json=order | {name: value}).json()["problems"]
        assert (problem["code"], problem["path"]) == ("out_of_reach", [name])


def test_an_exhausted_batch_names_what_to_widen_in_each_ways_own_words(web, cli):
    web.api.post("/batches", json={"hardest": "swordfish", "steps": 2})
    web.newsroom.sql("UPDATE batches SET status = 'exhausted', reason = 'no', finished_at = now()")
    on_the_desk = words_on(web.editor().get("/desk/batches/1"))
    assert "lower “Steps of its level”, or leave out “Hardest step”" in on_the_desk
    assert "lower --steps, or leave out --hardest" in cli("batch", "show", 1).stdout


def test_a_mix_is_started_with_a_priority(web):
    editor, order = web.editor(), {"mix": "easy=2,hard=1", "priority": "-5"}
    refused = problems(editor.post("/desk/batches", data=order | {"count": 100}))
    assert refused == {"mix": "“Mix” names the levels and their counts; leave out “Count”."}
    editor.post("/desk/batches", data=order)
    made = web.newsroom.sql("SELECT level, requested, priority FROM batches ORDER BY id")
    assert made == [("easy", 2, -5), ("hard", 1, -5)]
