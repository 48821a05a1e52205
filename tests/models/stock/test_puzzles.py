import random
from dataclasses import replace

import pytest
from sqlalchemy import delete, func, select, update

from models.stock.puzzles import count_puzzles, ids_by_fingerprint, store_puzzles, stream_puzzles
from models.stock.selection import Selection, page_of_ids
from models.stock.uses import Purpose, mark_used
from models.tables import puzzles, stock_counts


def test_a_stored_puzzle_comes_back_the_same(store, placeholders):
    (given,) = placeholders(1, rating=3.4, minutes=None, techniques={"pointing": 2, "x-wing": 1})
    (stored,) = store([given])
    assert stored.as_dict() == {"id": 1} | given.as_dict()
    assert list(stored.techniques) == ["pointing", "x-wing"]


def test_ids_follow_the_order_given(store, placeholders):
    given = placeholders(50)
    assert [each.fingerprint for each in store(given)] == [each.fingerprint for each in given]


def test_a_twin_is_passed_over_and_can_be_named(connection, placeholders):
    first, second = placeholders(2)
    twin = replace(first, puzzle="1" * 81)
    added = store_puzzles(connection, [first, twin])
    assert store_puzzles(connection, [twin, second]).keys() == {second.fingerprint}
    assert ids_by_fingerprint(connection, [twin.fingerprint, "0" * 32]) == added
    assert next(stream_puzzles(connection, Selection())).puzzle == first.puzzle


def test_imports_may_share_a_solution(store, placeholders):
    assert len(store(placeholders(3, solution="1" * 81))) == 3


@pytest.mark.parametrize("seed", range(3))
def test_pages_streams_and_counts_agree_with_a_plain_filter(connection, store, placeholders, seed):
    rng = random.Random(seed)
    choices = {
        "kind": ["classic", "x"],
        "level": ["easy", "hard", "expert"],
        "symmetry": ["rot180", "none"],
    }

    def pick(*extra):
        return {name: rng.choice([*values, *extra]) for name, values in choices.items()}

    stored = store(placeholders(1, minutes=rng.randint(1, 9), **pick())[0] for _ in range(200))
    used = mark_used(connection, rng.sample(range(1, 201), 60), Purpose.BOOK, "b")
    for _ in range(25):
        wanted, minutes, everything = pick(None), rng.choice([None, (3, 6)]), rng.random() < 0.5
        selection = Selection(**wanted, minutes=minutes, include_used=everything)
        expected = [
            each.id
            for each in stored
            if all(value in (None, getattr(each, name)) for name, value in wanted.items())
            and (minutes is None or 3 <= each.minutes <= 6)
            and (everything or each.id not in used)
        ]
        assert [each.id for each in stream_puzzles(connection, selection)] == expected
        assert count_puzzles(connection, selection) == len(expected)
        assert page_of_ids(connection, selection, 7, 90) == [n for n in expected if n > 90][:7]


def test_counts_follow_updates_and_deletes_and_stay_few(connection, placeholders):
    for _ in range(10):
        store_puzzles(connection, placeholders(3))
    connection.execute(update(puzzles).where(puzzles.c.id <= 5).values(level="hard"))
    connection.execute(delete(puzzles).where(puzzles.c.id.in_([1, 30])))
    assert count_puzzles(connection, Selection(level="easy")) == 24
    assert count_puzzles(connection, Selection(level="hard")) == 4
    assert connection.scalar(select(func.count()).select_from(stock_counts)) == 2


def test_writers_to_one_shelf_do_not_wait_for_each_other(engine, store, placeholders):
    store(placeholders(1))
    with engine.begin() as first, engine.begin() as second:
        second.execute(select(func.set_config("lock_timeout", "1s", True)))
        store_puzzles(first, placeholders(2))
        store_puzzles(second, placeholders(4))
    with engine.connect() as connection:
        assert count_puzzles(connection, Selection()) == 7
