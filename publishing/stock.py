"""The order in which papers and books take from the stock, and what happens when it is short."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import Connection, Engine

from gridpress.generating.options import EDITED, OPTIONS, PLAIN
from models.hold import refuse_on_hold
from models.refusals import ConflictError
from models.stock.selection import Selection
from publishing.settings.schedule import Slot

T = TypeVar("T")

Restock = Callable[[Mapping[Slot, int]], None]
"""Generates so many puzzles for each slot, and returns when they are stored."""

_MOST_ROUNDS = 20
"""Others who are short at the same moment may take the new puzzles first."""


class ShortfallError(ConflictError):
    def __init__(self, missing: Mapping[Slot, int]) -> None:
        self.missing = missing
        super().__init__(f"the stock is short of {in_words(missing)}")


def in_words(missing: Mapping[Slot, int]) -> str:
    counts: Counter[str] = Counter()
    for slot, count in missing.items():
        counts[slot.describe()] += count
    return ", ".join(f"{count:,} {words}" for words, count in counts.items())


def best_first(slot: Slot) -> list[Selection]:
    """Edited puzzles go first, unless the slot insists on them or does not care."""
    selection = Selection(**slot.options().given(), to_draw=True)
    if slot.style in (EDITED, PLAIN):
        return [selection]
    return [replace(selection, style=EDITED), selection]


def choosiest_first(slot: Slot) -> tuple[int, float]:
    """Sorts slots into the order in which they take from the stock.

    In any other, a slot that many puzzles suit could take the only one that suits its neighbour.
    So more demands go before fewer, and among as many, narrow ones go before wide ones.
    """
    demands = slot.options().given()
    if slot.style != EDITED:
        demands.pop("style", None)  # The other styles take any puzzle.
    ranges = (ends for name, ends in demands.items() if OPTIONS[name].takes == "RANGE")
    width = sum(high - low for low, high in ranges) - len(slot.without or ()) - (slot.steps or 0)
    return -len(demands), width


def with_stock(engine: Engine, work: Callable[[Connection], T], restock: Restock) -> T:
    """Do `work` in one transaction. While the stock is short: undo it, restock, and try again."""
    for _ in range(_MOST_ROUNDS):
        try:
            with engine.begin() as connection:
                return work(connection)
        except ShortfallError as shortfall:
            with engine.begin() as connection:
                refuse_on_hold(connection)  # No puzzle is made that could not be used.
            restock(shortfall.missing)
    with engine.begin() as connection:
        return work(connection)
