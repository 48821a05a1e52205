"""Having puzzles made at once, when the stock is too short for a change to a paper or a book."""

from collections.abc import Callable, Mapping

from sqlalchemy import Engine

from models.pipeline.batches import Batch
from models.refusals import ShortStockError
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError
from scheduler.ordering import order_urgently

Wait = Callable[[list[Batch]], str | None]
"""Waits for batches as its user would have it, and says why if they are not all done."""


def restock(engine: Engine, wait: Wait, missing: Mapping[Slot, int]) -> None:
    """Call it outside any transaction. What is on order already is not ordered again."""
    if reason := wait(order_urgently(engine, missing)):
        raise ShortStockError(f"{ShortfallError(missing)}, so nothing was changed; {reason}")
