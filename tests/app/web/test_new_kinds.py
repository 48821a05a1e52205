"""Kinds of each sort, from a Celery worker's batch to a paper, a book and the player."""

import pytest

from tests.books import assert_interior_within_limits, book_file, build
from tests.deployment import eventually
from tests.newsroom import march
from tests.pictures import pdf_text

RULES = {
    "anti-knight": "chess knight",
    "sandwich": "number outside",
    "xv-pairs": "Not every X",
    "arrow+thermo": "thermometer",
    "twodoku": "two overlapping",
}


def words_of(file):
    return " ".join(pdf_text(file))


@pytest.mark.long
def test_a_workers_puzzles_are_stocked_printed_bound_and_played(web, workers, newsroom):
    slots = [{"level": "easy", "kind": kind} for kind in RULES]
    for slot in slots:
        web.api.post("/batches", json=slot | {"count": 2}).raise_for_status()
    eventually(lambda: len(web.api.get("/puzzles").json()["puzzles"]) == 2 * len(slots))
    stocked = {each["puzzle"] for each in web.api.get("/puzzles").json()["puzzles"]}

    web.publish(week={"mon": slots}, today=1, through=1)
    records = newsroom.daily(march(1), formats=["pdf", "json"])
    assert [record["kind"] for record in records] == list(RULES)
    pages = sorted(newsroom.out.glob("*.pdf"))
    assert all(any(rule in words_of(page) for page in pages) for rule in RULES.values())

    book = build(newsroom, book_file(*(slot | {"count": 1} for slot in slots)))
    assert_interior_within_limits(book, smallest=5)
    assert all(rule in words_of(book.file) for rule in RULES.values())
    assert web.api.get("/puzzles").json()["puzzles"] == []
    assert len(web.api.get("/puzzles?all=true").json()["puzzles"]) == 2 * len(slots)

    for record, rule in zip(records, RULES.values(), strict=True):
        assert record["puzzle"] in stocked
        page = web.reader.get(f"/p/gazette/2027-03-01?slot={record['slot']}").text
        assert rule in page and record["solution"] not in page
