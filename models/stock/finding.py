"""Finding selected puzzles among millions, by the index that suits the selection.

A shelf is the puzzles of one kind and level, used or unused. It can be searched in two ways:

- A *walk* reads it in the order of ids. That is quick if matches are common.
- A *look-up* asks the search indexes for all its matches, in no order. That is quick if they are
  rare.

The planner cannot tell which holds, as techniques and minutes depend on the level. So both are
tried in turn, with four times the allowance in each round, until one of them has the answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Text,
    and_,
    bindparam,
    func,
    literal,
    literal_column,
    select,
    text,
    true,
    tuple_,
)

from gridpress.generating.options import EDITED
from models.stock import traits
from models.stock.selection import Selection, by_traits, conditions_of, in_detail, on_shelves
from models.tables import puzzles, stock_counts

_FIRST_WALK = 500
_WALKED_FOR_A_LOOK_UP = 3
"""A walk reads so many rows in the time that a look-up fetches one."""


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
    elif in_detail(selection):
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
    for shelf in finder.shelves():
        if len(ids) < most:
            ids += finder.look_up(shelf, most - len(ids))
    return sorted(ids)


def _shelves(selection: Selection) -> Select[str, bool, str]:
    shelf = (stock_counts.c.kind, stock_counts.c.used, stock_counts.c.level)
    return select(*shelf).where(*on_shelves(stock_counts, selection)).distinct()


def _along_shelf(shelf: Any, way: _Way, after: Any) -> Select[int]:
    c = puzzles.c
    query = select(c.id).where(c.kind == shelf.kind, c.used == shelf.used)
    return query.where(way.along(c.level, shelf.level, after)).order_by(*way.order(c.level, c.id))


class _Finder:
    def __init__(self, connection: Connection, selection: Selection, way: _Way) -> None:
        self._connection, self._selection, self._way = connection, selection, way
        self._look_ups: dict[bool, Select[int]] = {}

    def shelves(self) -> Iterator[_Shelf]:
        """Those on which a match can be."""
        for shelf in map(_Shelf._make, self._connection.execute(_shelves(self._selection)).all()):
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
            walked = self._connection.execute(self._walk, values).all()
            ids += [row.id for row in walked if row.fits]
            if len(ids) == size or not walked or walked[-1].place < rows:
                return ids
            after = walked[-1].id
            if until and is_past(after, until):
                return ids
            most = rows // _WALKED_FOR_A_LOOK_UP
            if len(matches := self.look_up(shelf, most)) < most:
                return ids + [each for each in matches if is_past(each, after)]
            rows *= 4

    @cached_property
    def _walk(self) -> Select[Any]:
        """Of the next `rows` puzzles those that fit, and the last one in any case."""
        c, way, rows = puzzles.c, self._way, bindparam("rows", type_=BigInteger)
        shelf = _Shelf._make(bindparam(name, type_=c[name].type) for name in _Shelf._fields)
        stretch = _along_shelf(shelf, way, bindparam("after", type_=BigInteger)).add_columns(
            and_(*in_detail(self._selection)).label("fits"),
            func.row_number()
            .over(order_by=way.order(c.level, c.id), rows=(None, 0))
            .label("place"),
        )
        if self._selection.style == EDITED:
            stretch = stretch.where(c.edited)
        read = stretch.limit(rows).subquery()
        return select(read).where(read.c.fits | (read.c.place == rows)).limit(bindparam("most"))

    def look_up(self, shelf: _Shelf, most: int) -> list[int]:
        advanced = shelf.level in traits.ADVANCED_LEVELS
        if advanced not in self._look_ups:
            name = bindparam("shelf", type_=Text)
            self._look_ups[advanced] = (
                select(puzzles.c.id)
                .where(literal_column(traits.SHELF) == func.hashtext(name))
                .where(puzzles.c.kind + puzzles.c.level == name)
                .where(puzzles.c.used == bindparam("used"))
                .where(text(traits.IS_ADVANCED) if advanced else true())
                .where(*by_traits(self._selection, advanced), *in_detail(self._selection))
                .limit(bindparam("most"))
            )
        values = {"shelf": shelf.kind + shelf.level, "used": shelf.used, "most": most}
        # With a limit, the planner would read the table from its start in the hope of early luck.
        self._connection.execute(text("SET LOCAL enable_seqscan = off"))
        ids = list(self._connection.scalars(self._look_ups[advanced], values))
        self._connection.execute(text("SET LOCAL enable_seqscan TO DEFAULT"))
        return ids
