from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text
from sqlalchemy.exc import IntegrityError

from gridpress.errors import RequestError
from models.refusals import ShortStockError
from models.stock.puzzles import count_puzzles
from models.stock.selection import Selection
from models.stock.uses import Purpose, claim, mark_used, retire, stream_used, take_unused, uses_of

EASY = Selection(level="easy")


def test_the_oldest_matching_puzzles_are_taken_first(connection, store, placeholders):
    store(placeholders(2, "hard") + placeholders(3))
    assert take_unused(connection, EASY, 2, Purpose.EDITION, "gazette") == [3, 4]
    assert take_unused(connection, EASY, 2, Purpose.BOOK, "summer") == [5]
    assert take_unused(connection, EASY, 0, Purpose.BOOK, "summer") == []
    assert count_puzzles(connection, Selection()) == 2


def test_takers_at_the_same_time_never_share_a_puzzle(engine, store, placeholders):
    store(placeholders(120))

    def take(number):
        with engine.begin() as connection:
            return take_unused(connection, EASY, 3, Purpose.BOOK, f"book {number}")

    with ThreadPoolExecutor(8) as pool:
        taken = [each for ids in pool.map(take, range(40)) for each in ids]
    assert sorted(taken) == list(range(1, 121))


def test_a_used_puzzle_keeps_its_first_use_until_it_is_retired(connection, store, placeholders):
    store(placeholders(2))
    assert mark_used(connection, [1], Purpose.EDITION, "gazette") == [1]
    assert mark_used(connection, [1, 2], Purpose.PUBLISHED, "old.csv") == [2]
    assert uses_of(connection, [1])[1].purpose is Purpose.EDITION
    retire(connection, [1])
    assert uses_of(connection, [1])[1].purpose is Purpose.RETIRED
    assert count_puzzles(connection, Selection()) == 0


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO uses (puzzle_id, purpose, name) VALUES (1, 'book', 'again')",
        "DELETE FROM uses",
        "TRUNCATE uses CASCADE",
        "UPDATE uses SET puzzle_id = 2",
        "DELETE FROM puzzles",
    ],
)
def test_the_database_itself_refuses_a_second_use(connection, store, placeholders, statement):
    store(placeholders(2))
    mark_used(connection, [1], Purpose.EDITION, "gazette")
    with pytest.raises(IntegrityError):
        connection.execute(text(statement))


def test_a_claim_gives_the_same_puzzles_again(connection, store, placeholders):
    store(placeholders(5))
    selection = Selection(level="easy", minutes=(4, 6))
    assert claim(connection, "acme", selection, 2).new
    assert claim(connection, "other", selection, None).puzzles == 3
    for options in [(selection, 2), (Selection(), None)]:
        again = claim(connection, "acme", *options)
        assert (again.new, again.puzzles) == (False, 2)
    assert [each.id for each in stream_used(connection, Purpose.CLAIM, "acme")] == [1, 2]
    with pytest.raises(RequestError, match="limit 2"):
        claim(connection, "acme", selection, 3)


def test_a_claim_is_whole_or_not_made(connection, store, placeholders):
    store(placeholders(2))
    with pytest.raises(ShortStockError, match="only 2 of the 3"):
        claim(connection, "acme", EASY, 3)
    assert claim(connection, "acme", EASY, 2).new


def test_one_name_claimed_at_the_same_time_is_claimed_once(engine, store, placeholders):
    store(placeholders(20))

    def make(_):
        with engine.begin() as connection:
            return claim(connection, "acme", EASY, 3)

    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(make, range(4)))
    assert sorted((each.new, each.puzzles) for each in made) == [(False, 3)] * 3 + [(True, 3)]
