"""Ordering the puzzles that an edition is waiting for."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import Engine

from models.database import take_turns
from models.pipeline.batches import URGENT, batches_fallen_short, in_flight, submit
from publishing.settings.schedule import Slot

PAUSE_AFTER_A_SHORT_BATCH = timedelta(minutes=30)


def order_missing(engine: Engine, missing: Mapping[Slot, int]) -> str | None:
    """Submit batches for what is not under way yet. Give the reason if one cannot be had."""
    problem = None
    with engine.begin() as connection:
        take_turns(connection, "ordering")
        recent = batches_fallen_short(connection, datetime.now(UTC) - PAUSE_AFTER_A_SHORT_BATCH)
        for slot, count in missing.items():
            request = slot.request()
            if (needed := count - in_flight(connection, request)) <= 0:
                continue
            if short := [batch for batch in recent if batch.request == request.options()]:
                problem = f"batch {short[0].id} for {slot.describe()} ended as {short[0].status}"
            else:
                submit(connection, request, needed, priority=URGENT)
    return problem
