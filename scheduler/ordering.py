"""Ordering the puzzles that an edition is waiting for."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import Engine

from models.database import take_turns
from models.pipeline.batches import URGENT, Batch, batches_fallen_short, submit, urgent_in_flight
from publishing.settings.schedule import Slot

PAUSE_AFTER_A_SHORT_BATCH = timedelta(minutes=30)


def order_urgently(engine: Engine, missing: Mapping[Slot, int]) -> list[Batch]:
    """The batches that will make these puzzles ahead of other work. Some may be under way."""
    awaited = []
    with engine.begin() as connection:
        take_turns(connection, "ordering")
        for slot, count in missing.items():
            awaited += (under_way := urgent_in_flight(connection, slot.request()))
            if (needed := count - sum(each.requested - each.stored for each in under_way)) > 0:
                awaited.append(submit(connection, slot.request(), needed, priority=URGENT))
    return awaited


def order_missing(engine: Engine, missing: Mapping[Slot, int]) -> str | None:
    """With nobody there to ask again, pause after a batch that fell short, and give the reason."""
    with engine.connect() as connection:
        recent = batches_fallen_short(connection, datetime.now(UTC) - PAUSE_AFTER_A_SHORT_BATCH)
    short = {s: b for s in missing for b in recent if b.request == s.request().options()}
    order_urgently(engine, {slot: count for slot, count in missing.items() if slot not in short})
    ends = (f"batch {b.id} for {slot.describe()} ended as {b.status}" for slot, b in short.items())
    return next(ends, None)
