import pytest
from sqlalchemy import text

from gridpress.generating.request import Request
from models.pipeline.batches import end_batch, latest_batches, submit
from models.pipeline.targets import set_target
from models.stock.selection import Selection
from models.stock.uses import Purpose, take_unused
from scheduler.ordering import refill_stock

HARD = Request.parse(level="hard")


@pytest.fixture
def refill(engine, connection):
    """Run the chore, and return the size and status of every batch."""

    def run():
        connection.commit()
        refill_stock(engine)
        return [(batch.requested, batch.status) for batch in latest_batches(connection, 99)]

    return run


def test_a_refill_counts_the_stock_and_the_work_in_flight(connection, store, placeholders, refill):
    store(placeholders(3, "hard") + placeholders(9, "easy"))
    submit(connection, HARD, 2)
    set_target(connection, HARD, 10)
    assert refill() == [(2, "queued"), (5, "queued")]


def test_a_full_shelf_is_left_alone_and_refills_never_pile_up(
    connection, store, placeholders, refill
):
    store(placeholders(5, "hard"))
    set_target(connection, HARD, 5)
    assert refill() == []
    for _ in range(3):
        take_unused(connection, Selection(), 1, Purpose.BOOK, "book")
        assert refill() == [(1, "queued")]


def test_a_target_that_cannot_be_met_waits_twice_as_long_each_time(connection, refill):
    def age(batch_id, seconds):
        query = "UPDATE batches SET finished_at = now() - :s * interval '1s' WHERE id = :id"
        connection.execute(text(query), {"id": batch_id, "s": seconds})

    set_target(connection, HARD, 5)
    refill()
    for batch_id, pause in enumerate([60, 120, 240], start=1):
        end_batch(connection, batch_id, "exhausted", "none left")
        age(batch_id, pause - 30)
        assert len(refill()) == batch_id
        age(batch_id, pause + 1)
        assert len(refill()) == batch_id + 1


def test_a_refill_that_an_upgrade_ended_is_replaced_at_once(connection, refill):
    set_target(connection, HARD, 5)
    refill()
    connection.execute(text("UPDATE batches SET engine_version = 0"))
    end_batch(connection, 1, "failed", "upgraded")
    assert refill() == [(5, "failed"), (5, "queued")]


def test_lowering_or_removing_a_target_cancels_its_refill(connection, refill):
    set_target(connection, HARD, 5_000_000)
    refill()
    set_target(connection, HARD, 50)
    assert refill() == [(5_000_000, "cancelled"), (50, "queued")]
    set_target(connection, HARD, 0)
    assert refill() == [(5_000_000, "cancelled"), (50, "cancelled")]
