"""Taking puzzles from stock, and having more made when it is short."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from sqlalchemy import Connection, Engine

from gridpress.generating.options import EDITED, PLAIN
from models.refusals import ConflictError
from models.stock.selection import Selection
from models.stock.uses import Purpose, take_unused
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


def selection_for(slot: Slot) -> Selection:
    return Selection(**slot.options().given(), to_draw=True)


def best_first(slot: Slot) -> list[Selection]:
    """Edited puzzles go first, unless the slot insists on them or does not care."""
    selection = selection_for(slot)
    if slot.style in (EDITED, PLAIN):
        return [selection]
    return [replace(selection, style=EDITED), selection]


def choosiness(slot: Slot) -> int:
    """The choosiest go first, or a plain slot could take the only puzzle that suits them."""
    return sum(value != PLAIN for value in slot.options().given().values())


def take(connection: Connection, slots: Sequence[Slot], purpose: Purpose, name: str) -> list[int]:
    """Use one puzzle for each slot. After ShortfallError, the transaction must be rolled back."""
    needs = Counter(slot.without_symbols() for slot in slots)
    taken: dict[Slot, list[int]] = {}
    for slot in sorted(needs, key=lambda slot: -choosiness(slot)):
        taken[slot] = []
        for selection in best_first(slot):
            if lacking := needs[slot] - len(taken[slot]):
                taken[slot] += take_unused(connection, selection, lacking, purpose, name)
    if missing := needs - Counter({slot: len(ids) for slot, ids in taken.items()}):
        raise ShortfallError(missing)
    queues = {slot: iter(ids) for slot, ids in taken.items()}
    return [next(queues[slot.without_symbols()]) for slot in slots]


def with_stock(engine: Engine, work: Callable[[Connection], T], restock: Restock) -> T:
    """Do `work` in one transaction. While the stock is short: undo it, restock, and try again."""
    for _ in range(_MOST_ROUNDS):
        try:
            with engine.begin() as connection:
                return work(connection)
        except ShortfallError as shortfall:
            restock(shortfall.missing)
    with engine.begin() as connection:
        return work(connection)
