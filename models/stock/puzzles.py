"""Stored puzzles: storing them, reading them by id or a page at a time, and checking them again."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Engine,
    Row,
    any_,
    bindparam,
    func,
    literal,
    select,
    text,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY

from gridpress.formats.entries import Details
from gridpress.puzzle.record import GRADER_VERSION, Puzzle, in_pieces
from models.refusals import NotFoundError
from models.stock.selection import (
    Selection,
    conditions_of,
    in_detail,
    in_groups,
    page_of_ids,
    some_ids,
)
from models.tables import puzzles, stock_counts

LARGEST_ID = 2**53
MOST_COUNTED = 1000
MOST_READ = 25_000
"""How many puzzles one page looks through within a batch, which the search indexes do not know."""
_ROWS_PER_FETCH = 2000
_as_json = json.JSONEncoder(separators=(",", ":")).encode


@dataclass(frozen=True, slots=True)
class StoredPuzzle(Puzzle):
    id: int
    author: str | None = field(default=None, kw_only=True)
    title: str | None = field(default=None, kw_only=True)

    def as_dict(self) -> dict[str, Any]:
        """Only a setter's puzzle has an author or a title."""
        record = ({"id": self.id} | Puzzle.as_dict(self)).items()
        return {key: value for key, value in record if value or key not in ("author", "title")}


_FIELDS = tuple(each.name for each in fields(StoredPuzzle) if each.name != "effort")
_COLUMNS = tuple(
    func.encode(puzzles.c.fingerprint, "hex").label("fingerprint")
    if name == "fingerprint"
    else puzzles.c[name]
    for name in _FIELDS
)
"""The columns to select for `_stored`. Others may follow them."""


def _stored(row: Row[*tuple[Any, ...]]) -> StoredPuzzle:
    return StoredPuzzle(**dict(zip(_FIELDS, row, strict=False)))


# Ids are given in the order of the list, from those drawn beforehand if there are any.
_INSERT = """
    INSERT INTO puzzles (id, batch_id, grader_version, kind, puzzle, solution, clues, symmetry,
                         level, rating, rating_exact, minutes, techniques, fingerprint, regions,
                         cages, marks, source, edited, in_pieces)
    SELECT id, CAST(:batch AS integer), :grader, kind, puzzle, solution, clues::smallint, symmetry,
           level, rating::float8, rating_exact::boolean, minutes::float8, techniques::json,
           decode(fingerprint, 'hex'), regions, cages::json, marks::json,
           (CAST(:sources AS text[]))[place], edited::boolean, in_pieces::boolean
    FROM (
        SELECT coalesce((CAST(:ids AS bigint[]))[place], nextval('puzzles_id_seq')) AS id, *
        FROM (
            SELECT place, f[1] AS kind, f[2] AS puzzle, f[3] AS solution, f[4] AS clues,
                   f[5] AS symmetry, f[6] AS level, f[7] AS rating, f[8] AS rating_exact,
                   f[9] AS minutes, f[10] AS techniques, f[11] AS fingerprint, f[12] AS regions,
                   f[13] AS cages, f[14] AS marks, f[15] AS edited, f[16] AS in_pieces
            FROM (SELECT place, string_to_array(line, E'\\t', '') AS f
                  FROM string_to_table({records}, E'\\n') WITH ORDINALITY AS lines (line, place)
                  OFFSET 0) AS split
        ) AS new
        {choice}
    ) AS numbered
    ORDER BY {order}
    ON CONFLICT DO NOTHING
"""
_BY_FINGERPRINT = 'fingerprint COLLATE "C", id'
"""Two inserts that overlap cannot deadlock in this order."""
# Scalar subqueries, as the planner may turn NOT EXISTS into a join that shuffles the list.
_FIRST_NEW = """
    WHERE (SELECT id FROM puzzles WHERE fingerprint = decode(new.fingerprint, 'hex')) IS NULL
      AND (SELECT id FROM puzzles WHERE batch_id IS NOT NULL AND kind <> '4x4'
           AND hashtextextended(kind || solution, 0)
               = hashtextextended(new.kind || new.solution, 0)) IS NULL
    LIMIT :most
"""
_DEFAULTS: dict[str, Any] = {"ids": None, "batch": None, "sources": None, "grader": GRADER_VERSION}
_FOUND_BY_JOB = "(SELECT found FROM jobs WHERE id = :job)"


def pack_puzzles(found: Iterable[Puzzle]) -> str:
    """The form in which puzzles travel to the database: a line each, with tabs between fields.

    An empty field is null. Both ends handle this much faster than JSON.
    """
    return "\n".join(map(_line, found))


def _line(p: Puzzle) -> str:
    cages, marks = (None if rules is None else _as_json(rules) for rules in (p.cages, p.marks))
    values = (
        p.kind, p.puzzle, p.solution, p.clues, p.symmetry, p.level, p.rating, p.rating_exact,
        p.minutes, _as_json(p.techniques), p.fingerprint, p.regions, cages, marks, p.edited,
        (cages and in_pieces(p)) or None,
    )  # fmt: skip
    return "\t".join(["" if value is None else str(value) for value in values])


def store_puzzles(
    connection: Connection, new: Sequence[Puzzle], sources: Sequence[str] = ()
) -> dict[str, int]:
    """Store puzzles that belong to no batch, and return the ids of those added, by fingerprint.

    A puzzle whose fingerprint is stored already, or comes earlier in the list, is passed over.
    `sources` says, for each puzzle in turn, where it came from.
    """
    insert = _INSERT.format(records="CAST(:puzzles AS text)", choice="", order=_BY_FINGERPRINT)
    added = connection.execute(
        text(f"{insert} RETURNING encode(fingerprint, 'hex') AS fingerprint, id"),
        _DEFAULTS | {"puzzles": pack_puzzles(new), "sources": list(sources)},
    )
    return {row.fingerprint: row.id for row in added}


def credit_puzzles(connection: Connection, details: Mapping[int, Details]) -> None:
    """Give puzzles, by id, the authors and titles that their files have."""
    credited = {key: each for key, each in details.items() if each.author or each.title}
    rows = [
        {"key": key, "author": each.author or None, "title": each.title or None}
        for key, each in credited.items()
    ]
    if rows:
        connection.execute(update(puzzles).where(puzzles.c.id == bindparam("key")), rows)


def store_found(
    connection: Connection, job_id: int, batch_id: int, ids: str, *, twins_are_rare: bool
) -> int:
    """Store the new puzzles that a job found, under an array of ids. Return how many.

    Rows go in quicker by id, as four indexes then grow only at their ends. But that may deadlock.
    """
    order = "id" if twins_are_rare else _BY_FINGERPRINT
    insert = text(_INSERT.format(records=_FOUND_BY_JOB, choice="", order=order))
    values = _DEFAULTS | {"job": job_id, "ids": ids, "batch": batch_id}
    return connection.execute(insert, values).rowcount


def store_first_found(connection: Connection, job_id: int, batch_id: int, most: int) -> int:
    """Store the first `most` new puzzles that a job found. Return how many."""
    insert = text(_INSERT.format(records=_FOUND_BY_JOB, choice=_FIRST_NEW, order=_BY_FINGERPRINT))
    values = _DEFAULTS | {"job": job_id, "batch": batch_id}
    stored = 0
    # Twins within the list leave a pass short; the next pass sees them as stored.
    while stored < most:
        added = connection.execute(insert, values | {"most": most - stored}).rowcount
        if not added:
            break
        stored += added
    return stored


def ids_by_fingerprint(connection: Connection, fingerprints: Iterable[str]) -> dict[str, int]:
    query = select(puzzles.c.fingerprint, puzzles.c.id).where(has_fingerprint(fingerprints))
    return {found.hex(): puzzle_id for found, puzzle_id in connection.execute(query)}


def has_fingerprint(among: Iterable[str]) -> ColumnElement[bool]:
    column = puzzles.c.fingerprint
    return column == any_(literal([*map(bytes.fromhex, among)], ARRAY(column.type)))


def has_id_among(ids: Iterable[int]) -> ColumnElement[bool]:
    return puzzles.c.id == any_(literal(list(ids), ARRAY(puzzles.c.id.type)))


def get_puzzles(connection: Connection, ids: Iterable[int]) -> list[StoredPuzzle]:
    """The puzzles with these ids, oldest first."""
    query = select(*_COLUMNS).where(has_id_among(ids)).order_by(puzzles.c.id)
    return [_stored(row) for row in connection.execute(query)]


def get_puzzle(connection: Connection, puzzle_id: int) -> StoredPuzzle:
    if 0 < puzzle_id <= LARGEST_ID and (found := get_puzzles(connection, [puzzle_id])):
        return found[0]
    raise NotFoundError(f"there is no puzzle {puzzle_id}")


def stream_puzzles(
    connection: Connection, selection: Selection, limit: int | None = None
) -> Iterator[StoredPuzzle]:
    """The selected puzzles, oldest first, from one snapshot and in constant memory."""
    return stream_where(connection, conditions_of(selection), limit)


def stream_where(
    connection: Connection, conditions: Iterable[ColumnElement[bool]], limit: int | None = None
) -> Iterator[StoredPuzzle]:
    query = select(*_COLUMNS).where(*conditions).order_by(puzzles.c.id).limit(limit)
    with connection.execute(query.execution_options(yield_per=_ROWS_PER_FETCH)) as rows:
        yield from map(_stored, rows)


def count_puzzles(connection: Connection, selection: Selection) -> int:
    """How many puzzles are selected. By kind and level alone, this reads no puzzle."""
    if (count := count_quickly(connection, selection)) is None:
        query = select(func.count()).select_from(puzzles).where(*conditions_of(selection))
        count = connection.execute(query).scalar_one()
    return count


def count_quickly(connection: Connection, selection: Selection) -> int | None:
    """None if it is more than `MOST_COUNTED`, and each of them would have to be read."""
    if in_detail(selection):
        count = len(some_ids(connection, selection, MOST_COUNTED + 1))
        return count if count <= MOST_COUNTED else None
    query = select(func.sum(stock_counts.c.puzzles)).where(*in_groups(stock_counts, selection))
    return int(connection.scalar(query) or 0)


@dataclass(frozen=True, slots=True)
class PuzzlePage:
    puzzles: list[StoredPuzzle]
    goes_on_after: int | None
    """Where the next page begins, or None at the end. A page may be short before the end."""
    total: int | None = None
    """From `browse_puzzles`, like the next two. None if there are too many to count quickly."""
    passed: int | None = None
    """How many matches come before the page, if that is quickly known."""
    earlier_after: int | None = None
    """Where the page before it begins, or None if it is the first."""


def search_puzzles(
    connection: Connection, selection: Selection, size: int, after: int = 0
) -> PuzzlePage:
    """The matching puzzles with ids above `after`, oldest first, with bounded work for a page."""
    batch, looked_to = Selection(batch=selection.batch, include_used=True), None
    if selection.fingerprint or selection.batch is None or selection == batch:
        ids = page_of_ids(connection, selection, size + 1, after)
    elif ids := page_of_ids(connection, batch, 1, after):
        last = ids[0] + MOST_READ - 1
        query = select(puzzles.c.id).where(puzzles.c.id.between(ids[0], last)).order_by("id")
        ids = list(connection.scalars(query.where(*conditions_of(selection)).limit(size + 1)))
        looked_to = last if page_of_ids(connection, batch, 1, last) else None
    goes_on_after = ids[size - 1] if len(ids) > size else looked_to
    return PuzzlePage(get_puzzles(connection, ids[:size]), goes_on_after)


def browse_puzzles(
    connection: Connection, selection: Selection, size: int, after: int = 0
) -> PuzzlePage:
    """For a person, who would rather wait than be shown a short page before the end."""
    total: int | None
    passed: int | None
    if len(every := some_ids(connection, selection, MOST_COUNTED + 1)) <= MOST_COUNTED:
        total, passed = len(every), bisect_right(every, after)
        earlier, onward = every[:passed][::-1], every[passed:]
    else:
        total = None if in_detail(selection) else count_quickly(connection, selection)
        onward = page_of_ids(connection, selection, size + 1, after)
        earlier = []
        if after:
            earlier = page_of_ids(connection, selection, size + 1, after + 1, backward=True)
        passed = len(earlier) if len(earlier) <= size else None
    earlier_after = earlier[size] if len(earlier) > size else 0 if earlier else None
    goes_on_after = onward[size - 1] if len(onward) > size else None
    shown = get_puzzles(connection, onward[:size])
    return PuzzlePage(shown, goes_on_after, total, passed, earlier_after)


GRADES = ("level", "rating", "rating_exact", "minutes", "techniques")


def every_record(engine: Engine) -> Iterator[tuple[StoredPuzzle, int]]:
    """Each with its grader's version. A page at a time, so that no transaction stays open."""
    query = select(*_COLUMNS, puzzles.c.grader_version).order_by(puzzles.c.id)
    query = query.limit(_ROWS_PER_FETCH)
    after = 0
    while True:
        with engine.connect() as connection:
            rows = connection.execute(query.where(puzzles.c.id > after)).all()
        if not rows:
            return
        yield from ((_stored(row), row.grader_version) for row in rows)
        after = rows[-1].id


def regrade(connection: Connection, puzzle_id: int, graded: Puzzle) -> bool:
    """Give a puzzle this grader's grades, unless it is used and must keep its own."""
    grades = {name: getattr(graded, name) for name in GRADES}
    unused = update(puzzles).where(puzzles.c.id == puzzle_id, ~puzzles.c.used)
    regraded = unused.values(**grades, edited=graded.edited, grader_version=GRADER_VERSION)
    return connection.execute(regraded).rowcount == 1


_MISCOUNTED = text("""
    SELECT kind, level FROM (
        SELECT kind, level, used, puzzles FROM stock_counts
        UNION ALL
        SELECT kind, level, puzzle_id IS NOT NULL, -count(*)
        FROM puzzles LEFT JOIN uses ON puzzle_id = id GROUP BY 1, 2, 3
    ) AS both_ways
    GROUP BY kind, level, used HAVING sum(puzzles) <> 0
""")


def miscounted_levels(connection: Connection) -> list[tuple[str, str]]:
    """The kinds and levels whose running counts differ from a full count of puzzles and uses."""
    return sorted({(kind, level) for kind, level in connection.execute(_MISCOUNTED)})
