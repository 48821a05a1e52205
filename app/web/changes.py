"""Changes to editions that a request waits for, with the stock filled by the running service."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, Engine

from app.actions.restocking import restock
from app.web.site import Site
from models.pipeline.batches import Batch, get_batches
from models.pipeline.presence import jobs_are_served
from publishing.stock.taking import with_stock

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 20
_POLL_SECONDS = 0.2


def change_editions(site: Site, work: Callable[[Connection], T]) -> T:
    """Do `work` whole or not at all, and let readers see the result at once."""
    wait = partial(_wait, site.engine, time.monotonic() + LONGEST_WAIT_SECONDS)
    result = with_stock(site.engine, work, partial(restock, site.engine, wait))
    site.newsstand.forget()
    return result


def _wait(engine: Engine, deadline: float, batches: list[Batch]) -> str | None:
    while time.monotonic() < deadline:
        with engine.connect() as connection:
            batches = get_batches(connection, (batch.id for batch in batches))
            if all(batch.finished_at for batch in batches):
                short = (each for each in batches if each.status != "done")
                return next(map(_ending, short), None)
            if not jobs_are_served(connection):
                return "more are ordered, and wait for the service to be started"
        time.sleep(_POLL_SECONDS)
    return "more are being made, so try again soon"


def _ending(batch: Batch) -> str:
    advice = f": {batch.reason}" if batch.status == "exhausted" and batch.reason else ""
    return f"batch {batch.id} ended as {batch.status}{advice}"
