"""Finding selected puzzles among millions, by the index that suits the selection.

A shelf is the puzzles of one kind and level, used or unused. It can be searched in two ways:

- A *walk* reads it in the order of ids. That is quick if matches are common.
- A *look-up* asks the search indexes for all its matches, in no order. That is quick if they are
  rare.

The planner cannot tell which holds, as techniques and minutes depend on the level. So both are
tried in turn, with three times the allowance in each round, until one of them has the answer. A
look-up is left out while the walk meets so many matches that it would have to read far more.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    and_,
    bindparam,
    false,
    func,
    literal,
    select,
    text,
    true,
    tuple_,
)

from gridpress.generating.options import EDITED
from models.database import planned
from models.stock import traits
from models.stock.selection import Selection, by_traits, conditions_of, in_detail, on_shelves
from models.tables import puzzles, stock_counts

_FIRST_WALK = 500
_READ_FOR_A_MATCH = 2
"""How many rows one index may offer for each match that is wanted, before others are tried."""

# The planner's estimates are far out here, so it is left only the plan that is meant.
_ONE_INDEX = {
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "enable_sort": "off",
    "enable_indexonlyscan": "off",
    "max_parallel_workers_per_gather": "0",
    "plan_cache_mode": "force_custom_plan",
}
_ALL_INDEXES = {
    "enable_indexscan": "off",
    "enable_bitmapscan": "on",
    "cpu_tuple_cost": "1000",
    "work_mem": "64MB",
}


class _Shelf(NamedTuple):
    kind: str
    used: bool
    level: str


@dataclass(frozen=True, slots=True)
class _Way:
    """Toward higher ids, or lower ones."""

    backward: bool

    def order(self, *columns: Any) -> list[Any]:
        return [each.desc() if self.backward else each for each in columns]

    def sort(self, ids: list[int]) -> list[int]:
        return sorted(ids, reverse=self.backward)

    def is_past(self, one: Any, other: Any) -> Any:
        return one < other if self.backward else one > other

    def along(self, column: Any, value: Any, after: Any) -> ColumnElement[bool]:
        """`column = value`, and an id past `after`, in a form that only the right index serves.

        Given the plain form, the planner walks the primary key and hopes. Order by both columns.
        """
        onward = self.is_past(tuple_(column, puzzles.c.id), tuple_(value, after))
        return and_(onward, ~self.is_past(column, value))


def page_of_ids(
    connection: Connection, selection: Selection, size: int, after: int = 0, backward: bool = False
) -> list[int]:
    """The first `size` selected ids above `after`; or `backward`, the nearest below it."""
    c, way = puzzles.c, _Way(backward)
    if selection.fingerprint:
        query = select(c.id).where(*conditions_of(selection), way.is_past(c.id, after))
    elif selection.batch is not None:
        query = (
            select(c.id)
            .where(way.along(c.batch_id, literal(selection.batch), literal(after, BigInteger)))
            .where(*conditions_of(replace(selection, batch=None)))
            .order_by(*way.order(c.batch_id, c.id))
        )
        with planned(connection, _ONE_INDEX):
            return list(connection.scalars(query.limit(size)))
    elif in_detail(selection):
        with planned(connection, _ONE_INDEX):
            return _Finder(connection, selection, way).page(size, after)
    else:
        shelf = _shelves(selection).subquery()
        front = _along_shelf(shelf.c, way, literal(after, BigInteger)).limit(size).lateral()
        query = select(front.c.id).select_from(shelf.join(front, true()))
        query = query.order_by(*way.order(front.c.id))
    return list(connection.scalars(query.limit(size)))


def some_ids(connection: Connection, selection: Selection, most: int) -> list[int]:
    """All the selected ids in order, or else any `most` of them."""
    if selection.fingerprint or selection.batch is not None or not in_detail(selection):
        return page_of_ids(connection, selection, most)
    finder, ids = _Finder(connection, selection, _Way(backward=False)), list[int]()
    with planned(connection, _ONE_INDEX):
        for shelf in finder.shelves():
            if len(ids) < most:
                ids += finder.look_up(shelf, most - len(ids))
    return sorted(ids)


def _shelves(selection: Selection) -> Select[str, bool, str]:
    shelf = (stock_counts.c.kind, stock_counts.c.used, stock_counts.c.level)
    return select(*shelf).where(*on_shelves(stock_counts, selection)).group_by(*shelf)


def _along_shelf(shelf: Any, way: _Way, after: Any) -> Select[int]:
    c = puzzles.c
    query = select(c.id).where(c.kind == shelf.kind, c.used == shelf.used)
    return query.where(way.along(c.level, shelf.level, after)).order_by(*way.order(c.level, c.id))


class _Finder:
    def __init__(self, connection: Connection, selection: Selection, way: _Way) -> None:
        self._connection, self._selection, self._way = connection, selection, way
        self._look_ups: dict[bool, tuple[list[Select[Any]], Select[int]]] = {}

    @cached_property
    def _sizes(self) -> dict[_Shelf, int]:
        sized = _shelves(self._selection).add_columns(func.sum(stock_counts.c.puzzles))
        return {_Shelf(*shelf): int(size) for *shelf, size in self._connection.execute(sized)}

    def shelves(self) -> Iterator[_Shelf]:
        """Those on which a match can be."""
        for shelf in self._sizes:
            wanted = {self._selection.needs, self._selection.hardest}
            if shelf.level in traits.ADVANCED_LEVELS or wanted.isdisjoint(traits.ADVANCED):
                yield shelf

    def page(self, size: int, after: int) -> list[int]:
        ids: list[int] = []
        for shelf in self.shelves():
            needless_from = ids[-1] if len(ids) == size else None
            ids = self._way.sort(ids + self._front_of(shelf, size, after, needless_from))[:size]
        return ids

    def _front_of(self, shelf: _Shelf, size: int, after: int, until: int | None) -> list[int]:
        """At least the shelf's first `size` matches between `after` and `until`, if it has them."""
        ids, rows, is_past = list[int](), _FIRST_WALK + size, self._way.is_past
        while True:
            values = shelf._asdict() | {"after": after, "rows": rows, "most": size - len(ids)}
            found, stopped_at = self._sift(self._walk, values)
            ids += found
            if stopped_at is None or (until and is_past(stopped_at, until)):
                return ids
            after = stopped_at
            expected = len(found) * self._sizes[shelf] // rows
            most = max(rows, 3 * expected)
            if expected < 2 * rows and len(matches := self.look_up(shelf, most)) < most:
                return ids + [each for each in matches if is_past(each, after)]
            rows *= 3

    def look_up(self, shelf: _Shelf, most: int) -> list[int]:
        """All the shelf's matches, or any `most` of them.

        One index is enough if it offers few rows, or mostly matches. Else several are intersected.
        """
        advanced = shelf.level in traits.ADVANCED_LEVELS
        if advanced not in self._look_ups:
            self._look_ups[advanced] = self._look_ups_for(advanced)
        singly, together = self._look_ups[advanced]
        values = shelf._asdict() | {"most": most}
        rows = _READ_FOR_A_MATCH * most if len(singly) > 1 else None
        for query in singly:
            found, stopped_at = self._sift(query, values | {"rows": rows})
            if stopped_at is None:
                return found
        with planned(self._connection, _ALL_INDEXES):
            return list(self._connection.scalars(together, values))

    def _sift(self, sieve: Select[Any], values: dict[str, Any]) -> tuple[list[int], int | None]:
        """The matches, and the last id that was read if the allowance of rows ran out first."""
        rows = self._connection.execute(sieve, values).all()
        found = [row.id for row in rows if row.fits]
        ran_out = rows and rows[-1].place == values["rows"] and len(found) < values["most"]
        return found, rows[-1].id if ran_out else None

    @cached_property
    def _walk(self) -> Select[Any]:
        c, way = puzzles.c, self._way
        shelf = _Shelf._make(bindparam(name, type_=c[name].type) for name in _Shelf._fields)
        stretch = _along_shelf(shelf, way, bindparam("after", type_=BigInteger))
        if self._selection.style == EDITED:
            stretch = stretch.where(c.edited)
        return _sieve(stretch, in_detail(self._selection), way.order(c.level, c.id))

    def _look_ups_for(self, advanced: bool) -> tuple[list[Select[Any]], Select[int]]:
        helpful = by_traits(self._selection, advanced) or {"grades": []}
        by_index = [[_on_the_shelf(index), *conditions] for index, conditions in helpful.items()]
        ids = select(puzzles.c.id)
        exact = [puzzles.c[name] == bindparam(name) for name in _Shelf._fields]
        exact += in_detail(self._selection)
        # As one opaque test, or the planner would expect so few rows that one index would do.
        together = ids.where(*chain(*by_index), func.coalesce(and_(*exact), false()))
        singly = [_sieve(ids.where(*conditions), exact) for conditions in by_index]
        return singly, together.limit(bindparam("most"))


def _on_the_shelf(index: str) -> Any:
    wanted = traits.shelf_in(index, ":kind", ":level", ":used")
    covered = f" AND {traits.IS_ADVANCED}" if index == "advanced" else ""
    return text(f"{traits.shelf_in(index)} = {wanted}{covered}")


def _sieve(
    ids: Select[int], conditions: list[ColumnElement[bool]], order: list[Any] | None = None
) -> Select[Any]:
    """Of the first `rows` puzzles, the first `most` that fit. The last comes in any case."""
    rows = bindparam("rows", type_=BigInteger)
    place = func.row_number().over(order_by=order, rows=(None, 0)).label("place")
    read = ids.add_columns(and_(*conditions).label("fits"), place).limit(rows).subquery()
    return select(read).where(read.c.fits | (read.c.place == rows)).limit(bindparam("most"))
