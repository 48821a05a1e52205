"""Which stored puzzles are wanted, and finding them among millions by the index that suits.

A group is the puzzles of one kind and level, used or unused. It can be searched in two ways:

- A *walk* reads it in the order of ids. That is quick if matches are common.
- A *look-up* asks the search indexes for all its matches, in no order. That is quick if they are
  rare.

The planner cannot tell which holds, as techniques and minutes depend on the level. So both are
tried in turn, with three times the allowance in each round, until one of them has the answer. A
look-up is left out while the walk meets so many matches that it would have to read far more.
"""

import math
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
    Text,
    and_,
    bindparam,
    cast,
    false,
    func,
    literal,
    literal_column,
    select,
    text,
    true,
    tuple_,
)

from gridpress.generating.options import EDITED, Options
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.patterns import mask_of
from gridpress.puzzle.ratings import Technique
from models import traits
from models.database import planned
from models.tables import puzzles, stock_counts

_MOST_MINUTES = 2**31 - 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Selection(Options):
    """The options of `generate`, where None means any, and those that only stored puzzles have."""

    batch: int | None = None
    fingerprint: str | None = None
    include_used: bool = False
    to_draw: bool = False
    """Leaves out a killer with a cage in pieces."""


def conditions_of(selection: Selection) -> list[ColumnElement[bool]]:
    return in_groups(puzzles, selection) + in_detail(selection)


def in_groups(table: Any, selection: Selection) -> list[ColumnElement[bool]]:
    conditions = [] if selection.include_used else [~table.c.used]
    if selection.kind is not None:
        conditions.append(table.c.kind == selection.kind)
    if selection.level is not None:
        conditions.append(table.c.level == selection.level)
    return conditions


def in_detail(selection: Selection) -> list[ColumnElement[bool]]:
    """Those that the counts of the groups cannot answer."""
    c = puzzles.c
    equal = (
        (c.batch_id, selection.batch),
        (c.fingerprint, selection.fingerprint and bytes.fromhex(selection.fingerprint)),
    )
    ranges = ((c.minutes, selection.minutes), (c.rating, selection.rating))
    # With as many clues as the pattern, a puzzle that has its blanks has no others.
    blanks = selection.pattern and mask_of(selection.pattern).replace("x", "_")
    return [
        *(column == value for column, value in equal if value is not None),
        *(column.between(*ends) for column, ends in ranges if ends is not None),
        *([c.puzzle.like(blanks)] if blanks else []),
        *([c.in_pieces.is_(None)] if selection.to_draw and _may_have_cages(selection) else []),
        *_of_the_solve(selection),
        *_indexed_exactly(selection),
    ]


def _indexed_exactly(selection: Selection) -> Iterator[ColumnElement[bool]]:
    c = puzzles.c
    if selection.symmetry is not None:
        yield c.symmetry == selection.symmetry
    if selection.clues is not None:
        yield c.clues.between(*selection.clues)
    if selection.pattern:
        yield c.clues == mask_of(selection.pattern).count("x")
    if selection.style == EDITED:
        yield c.edited
    if selection.steps and selection.steps > 1:
        yield literal_column(traits.OWN_STEPS) >= selection.steps


def _may_have_cages(selection: Selection) -> bool:
    """The other kinds are chosen from the index alone."""
    return selection.kind is None or kind_named(selection.kind).has_cages


def _of_the_solve(selection: Selection) -> Iterator[ColumnElement[bool]]:
    if selection.hardest:
        hardest = technique_named(selection.hardest)
        yield puzzles.c.rating.between(hardest.lowest / 10, hardest.highest / 10)
    for technique, is_used in _techniques(selection):
        # Much quicker than having the JSON parsed.
        named = cast(puzzles.c.techniques, Text).contains(f'"{technique}"', autoescape=True)
        yield named if is_used else ~named


def _techniques(selection: Selection) -> list[tuple[str, bool]]:
    """Those that a match must use, or must not."""
    wanted = [(each, True) for each in (selection.needs, selection.hardest) if each]
    barred = [*(selection.without or ())]
    if selection.hardest:  # A harder technique can give the same rating.
        hardest = technique_named(selection.hardest)
        barred += (x.label for x in Technique if x > hardest and x.lowest <= hardest.highest)
    return wanted + [(each, False) for each in barred]


def _by_traits(selection: Selection, advanced: bool) -> dict[str, list[ColumnElement[bool]]]:
    """By the search indexes that can help, what every match has. `in_detail` is more exact.

    `advanced` says whether the index of advanced techniques covers the group.
    """

    def among(indexed: tuple[str, ...]) -> list[ColumnElement[bool]]:
        named = ((each, used) for each, used in _techniques(selection) if each in indexed)
        return [literal_column(traits.use_of(each)) == int(used) for each, used in named]

    by_index = {
        "outline": [_has_outline_of(selection.pattern)] if selection.pattern else [],
        "advanced": among(traits.ADVANCED) if advanced else [],
        "grades": [*_by_grades(selection)],
        "everyday": among(traits.EVERYDAY),
    }
    return {index: conditions for index, conditions in by_index.items() if conditions}


def _has_outline_of(pattern: str) -> ColumnElement[bool]:
    wanted = text(traits.outline_of(":mask")).bindparams(mask=mask_of(pattern))
    return literal_column(traits.outline_of()) == wanted


def _by_grades(selection: Selection) -> Iterator[ColumnElement[bool]]:
    yield from _indexed_exactly(replace(selection, style=None))
    if selection.style == EDITED:
        # Given plain `edited`, the planner may read all of the index of edited puzzles instead.
        yield literal_column("edited >= true")
    if selection.hardest:
        hardest = technique_named(selection.hardest)
        yield literal_column(traits.TENTHS).between(hardest.lowest, hardest.highest)
    if selection.rating:
        low, high = (round(10 * end) for end in selection.rating)
        yield literal_column(traits.TENTHS).between(low, high)
    if selection.minutes:
        low, high = (math.floor(min(end, _MOST_MINUTES)) for end in selection.minutes)
        yield literal_column(traits.WHOLE_MINUTES).between(low, high)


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


class _Group(NamedTuple):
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
        group = _groups(selection).subquery()
        front = _along_group(group.c, way, literal(after, BigInteger)).limit(size).lateral()
        query = select(front.c.id).select_from(group.join(front, true()))
        query = query.order_by(*way.order(front.c.id))
    return list(connection.scalars(query.limit(size)))


def some_ids(connection: Connection, selection: Selection, most: int) -> list[int]:
    """All the selected ids in order, or else any `most` of them."""
    if selection.fingerprint or selection.batch is not None or not in_detail(selection):
        return page_of_ids(connection, selection, most)
    finder, ids = _Finder(connection, selection, _Way(backward=False)), list[int]()
    with planned(connection, _ONE_INDEX):
        for group in finder.groups():
            if len(ids) < most:
                ids += finder.look_up(group, most - len(ids))
    return sorted(ids)


def stored_kinds(connection: Connection) -> list[str]:
    """An imported puzzle may be of a kind that cannot be generated."""
    names = set(connection.scalars(select(stock_counts.c.kind).distinct()))
    return [name for name in KINDS if name in names] + sorted(names - KINDS.keys())


def _groups(selection: Selection) -> Select[str, bool, str]:
    group = (stock_counts.c.kind, stock_counts.c.used, stock_counts.c.level)
    return select(*group).where(*in_groups(stock_counts, selection)).group_by(*group)


def _along_group(group: Any, way: _Way, after: Any) -> Select[int]:
    c = puzzles.c
    query = select(c.id).where(c.kind == group.kind, c.used == group.used)
    return query.where(way.along(c.level, group.level, after)).order_by(*way.order(c.level, c.id))


class _Finder:
    def __init__(self, connection: Connection, selection: Selection, way: _Way) -> None:
        self._connection, self._selection, self._way = connection, selection, way
        self._look_ups: dict[bool, tuple[list[Select[Any]], Select[int]]] = {}

    @cached_property
    def _sizes(self) -> dict[_Group, int]:
        sized = _groups(self._selection).add_columns(func.sum(stock_counts.c.puzzles))
        return {_Group(*group): int(size) for *group, size in self._connection.execute(sized)}

    def groups(self) -> Iterator[_Group]:
        """Those in which a match can be."""
        for group in self._sizes:
            wanted = {self._selection.needs, self._selection.hardest}
            if group.level in traits.ADVANCED_LEVELS or wanted.isdisjoint(traits.ADVANCED):
                yield group

    def page(self, size: int, after: int) -> list[int]:
        ids: list[int] = []
        for group in self.groups():
            needless_from = ids[-1] if len(ids) == size else None
            ids = self._way.sort(ids + self._front_of(group, size, after, needless_from))[:size]
        return ids

    def _front_of(self, group: _Group, size: int, after: int, until: int | None) -> list[int]:
        """At least the group's first `size` matches between `after` and `until`, if it has them."""
        ids, rows, is_past = list[int](), _FIRST_WALK + size, self._way.is_past
        while True:
            values = group._asdict() | {"after": after, "rows": rows, "most": size - len(ids)}
            found, stopped_at = self._sift(self._walk, values)
            ids += found
            if stopped_at is None or (until and is_past(stopped_at, until)):
                return ids
            after = stopped_at
            expected = len(found) * self._sizes[group] // rows
            most = max(rows, 3 * expected)
            if expected < 2 * rows and len(matches := self.look_up(group, most)) < most:
                return ids + [each for each in matches if is_past(each, after)]
            rows *= 3

    def look_up(self, group: _Group, most: int) -> list[int]:
        """All the group's matches, or any `most` of them.

        One index is enough if it offers few rows, or mostly matches. Else several are intersected.
        """
        advanced = group.level in traits.ADVANCED_LEVELS
        if advanced not in self._look_ups:
            self._look_ups[advanced] = self._look_ups_for(advanced)
        singly, together = self._look_ups[advanced]
        values = group._asdict() | {"most": most}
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
        group = _Group._make(bindparam(name, type_=c[name].type) for name in _Group._fields)
        stretch = _along_group(group, way, bindparam("after", type_=BigInteger))
        if self._selection.style == EDITED:
            stretch = stretch.where(c.edited)
        return _sieve(stretch, in_detail(self._selection), way.order(c.level, c.id))

    def _look_ups_for(self, advanced: bool) -> tuple[list[Select[Any]], Select[int]]:
        helpful = _by_traits(self._selection, advanced) or {"grades": []}
        by_index = [[_in_the_group(index), *conditions] for index, conditions in helpful.items()]
        ids = select(puzzles.c.id)
        exact = [puzzles.c[name] == bindparam(name) for name in _Group._fields]
        exact += in_detail(self._selection)
        # As one opaque test, or the planner would expect so few rows that one index would do.
        together = ids.where(*chain(*by_index), func.coalesce(and_(*exact), false()))
        singly = [_sieve(ids.where(*conditions), exact) for conditions in by_index]
        return singly, together.limit(bindparam("most"))


def _in_the_group(index: str) -> Any:
    wanted = traits.group_in(index, ":kind", ":level", ":used")
    covered = f" AND {traits.IS_ADVANCED}" if index == "advanced" else ""
    return text(f"{traits.group_in(index)} = {wanted}{covered}")


def _sieve(
    ids: Select[int], conditions: list[ColumnElement[bool]], order: list[Any] | None = None
) -> Select[Any]:
    """Of the first `rows` puzzles, the first `most` that fit. The last comes in any case."""
    rows = bindparam("rows", type_=BigInteger)
    place = func.row_number().over(order_by=order, rows=(None, 0)).label("place")
    read = ids.add_columns(and_(*conditions).label("fits"), place).limit(rows).subquery()
    return select(read).where(read.c.fits | (read.c.place == rows)).limit(bindparam("most"))
