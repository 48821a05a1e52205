"""Ordering the puzzles that a paper, a book or an export is waiting for."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, Engine

from gridpress.generating.reach import OutOfReachError, check_reach
from gridpress.generating.request import Request
from models.database import take_turns
from models.pipeline.batches import (
    URGENT,
    Batch,
    batches_fallen_short,
    end_batch,
    get_batch,
    submit,
    urgent_in_flight,
)
from models.refusals import ShortStockError
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError

PAUSE_AFTER_A_SHORT_BATCH = timedelta(minutes=30)


def order_urgently(engine: Engine, missing: Mapping[Slot, int]) -> list[Batch]:
    """The batches that will make these puzzles ahead of other work. Some may be under way."""
    awaited = []
    with engine.begin() as connection:
        take_turns(connection, "ordering")
        for slot, count in missing.items():
            awaited += (under_way := urgent_in_flight(connection, slot.request()))
            if (needed := count - sum(each.requested - each.stored for each in under_way)) > 0:
                awaited.append(order(connection, slot.request(), needed))
    return awaited


def order(connection: Connection, request: Request, count: int) -> Batch:
    """A slot may ask for what only imported puzzles have. Its batch then ends at once."""
    batch = submit(connection, request, count, priority=URGENT)
    try:
        check_reach(request)
    except OutOfReachError as error:
        end_batch(connection, batch.id, "exhausted", str(error))
    return get_batch(connection, batch.id)


def order_missing(engine: Engine, missing: Mapping[Slot, int]) -> str | None:
    """With nobody there to ask again, pause after a batch that fell short, and give the reason."""
    with engine.connect() as connection:
        recent = batches_fallen_short(connection, datetime.now(UTC) - PAUSE_AFTER_A_SHORT_BATCH)
    short = {s: b for s in missing for b in recent if b.request == s.request().options()}
    order_urgently(engine, {slot: count for slot, count in missing.items() if slot not in short})
    ends = (f"batch {b.id} for {slot.describe()} ended as {b.status}" for slot, b in short.items())
    return next(ends, None)


Wait = Callable[[list[Batch]], str | None]
"""Waits for batches as its user would have it, and says why if they are not all done."""


def restock(engine: Engine, wait: Wait, missing: Mapping[Slot, int]) -> None:
    """Call it outside any transaction. What is on order already is not ordered again."""
    if reason := wait(order_urgently(engine, missing)):
        raise ShortStockError(f"{ShortfallError(missing)}, so nothing was changed; {reason}")
