"""Changes to editions that a request waits for, with the stock filled by the running service."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from sqlalchemy import Connection, Engine

from app.web.site import Site
from models.pipeline.batches import in_flight
from models.pipeline.presence import jobs_are_served
from models.refusals import ShortStockError
from models.stock.puzzles import count_puzzles
from publishing.settings.schedule import Slot
from publishing.stock.taking import ShortfallError, selection_for, with_stock
from scheduler.ordering import order_missing

T = TypeVar("T")

LONGEST_WAIT_SECONDS = 20
_POLL_SECONDS = 0.2


def change_editions(site: Site, work: Callable[[Connection], T]) -> T:
    """Do `work` whole or not at all, and let readers see the result at once."""
    restock = partial(_restock, site.engine, time.monotonic() + LONGEST_WAIT_SECONDS)
    result = with_stock(site.engine, work, restock)
    site.newsstand.forget()
    return result


def _restock(engine: Engine, deadline: float, missing: Mapping[Slot, int]) -> None:
    def refusal(sequel: str) -> ShortStockError:
        return ShortStockError(f"{ShortfallError(missing)}, so nothing was changed; {sequel}")

    with engine.connect() as connection:
        enough = {slot: _unused(connection, slot) + count for slot, count in missing.items()}
    if problem := order_missing(engine, missing):
        raise refusal(problem)
    while time.monotonic() < deadline:
        with engine.connect() as connection:
            if not any(_is_awaited(connection, slot, count) for slot, count in enough.items()):
                return
            if not jobs_are_served(connection):
                raise refusal("more are ordered, and wait for `gridpress up`")
        time.sleep(_POLL_SECONDS)
    raise refusal("more are being made, so try again soon")


def _unused(connection: Connection, slot: Slot) -> int:
    return count_puzzles(connection, selection_for(slot))


def _is_awaited(connection: Connection, slot: Slot, enough: int) -> bool:
    return in_flight(connection, slot.request()) > 0 and _unused(connection, slot) < enough
