"""Storing puzzles and finding them again."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import zip_longest
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Select,
    any_,
    func,
    literal,
    select,
    text,
    true,
    tuple_,
)
from sqlalchemy.dialects.postgresql import ARRAY

from gridpress.puzzle.record import Puzzle, in_pieces
from gridpress.versions import GRADER_VERSION
from models.refusals import NotFoundError
from models.stock.selection import Selection as Selection
from models.stock.selection import conditions_of, in_detail, on_shelves
from models.tables import puzzles, stock_counts

LARGEST_ID = 2**53
_ROWS_PER_FETCH = 2000


@dataclass(frozen=True, slots=True)
class StoredPuzzle(Puzzle):
    id: int

    def as_dict(self) -> dict[str, Any]:
        return {"id": self.id} | Puzzle.as_dict(self)


_FIELDS = tuple(field.name for field in fields(StoredPuzzle) if field.name != "effort")
PUZZLE_COLUMNS = tuple(
    func.encode(puzzles.c.fingerprint, "hex").label("fingerprint")
    if name == "fingerprint"
    else puzzles.c[name]
    for name in _FIELDS
)
"""The columns to select for `stored_puzzle`. Others may follow them."""


def stored_puzzle(row: Row[*tuple[Any, ...]]) -> StoredPuzzle:
    return StoredPuzzle(**dict(zip(_FIELDS, row, strict=False)))


# Ids are given in the order of the list, from those drawn beforehand if there are any. Rows go in
# by fingerprint, so that two inserts that overlap cannot deadlock on it.
_INSERT = """
    INSERT INTO puzzles (id, batch_id, grader_version, kind, puzzle, solution, clues, symmetry,
                         level, rating, rating_exact, minutes, techniques, fingerprint, regions,
                         cages, marks, source, edited, in_pieces)
    SELECT id, CAST(:batch AS integer), :grader, kind, puzzle, solution, clues, symmetry,
           level, rating, rating_exact, minutes, techniques, decode(fingerprint, 'hex'), regions,
           cages, marks, source, edited, in_pieces
    FROM (
        SELECT coalesce((CAST(:ids AS bigint[]))[ordinality], nextval('puzzles_id_seq')) AS id, *
        FROM ROWS FROM (json_to_recordset(CAST({records} AS json)) AS (
            kind text, puzzle text, solution text, clues smallint, symmetry text, level text,
            rating float8, rating_exact boolean, minutes float8, techniques json, fingerprint text,
            regions text, cages json, marks json, source text, edited boolean, in_pieces boolean
        )) WITH ORDINALITY AS new
        {choice}
    ) AS numbered
    ORDER BY fingerprint COLLATE "C", id
    ON CONFLICT DO NOTHING
"""
# Scalar subqueries, as the planner may turn NOT EXISTS into a join that shuffles the list.
_FIRST_NEW = """
    WHERE (SELECT id FROM puzzles WHERE fingerprint = decode(new.fingerprint, 'hex')) IS NULL
      AND (SELECT id FROM puzzles WHERE batch_id IS NOT NULL AND kind <> '4x4'
           AND hashtextextended(kind || solution, 0)
               = hashtextextended(new.kind || new.solution, 0)) IS NULL
    LIMIT :most
"""
_FOUND_BY_JOB = "(SELECT found FROM jobs WHERE id = :job)"


def _row(puzzle: Puzzle) -> dict[str, Any]:
    return puzzle.as_dict() | {"edited": puzzle.edited}


def pack_puzzles(found: Iterable[Puzzle]) -> str:
    """The form in which puzzles travel to the database."""
    return json.dumps([_row(puzzle) for puzzle in found], separators=(",", ":"))


def store_puzzles(
    connection: Connection, new: Sequence[Puzzle], sources: Sequence[str] = ()
) -> dict[str, int]:
    """Store puzzles that belong to no batch, and return the ids of those added, by fingerprint.

    A puzzle whose fingerprint is stored already, or comes earlier in the list, is passed over.
    `sources` says, for each puzzle in turn, where it came from.
    """
    records = [
        _row(each) | {"source": source, "in_pieces": in_pieces(each) or None}
        for each, source in zip_longest(new, sources)
    ]
    insert = _INSERT.format(records=":puzzles", choice="")
    added = connection.execute(
        text(f"{insert} RETURNING encode(fingerprint, 'hex') AS fingerprint, id"),
        {"puzzles": json.dumps(records), "ids": None, "batch": None, "grader": GRADER_VERSION},
    )
    return {row.fingerprint: row.id for row in added}


def store_found(connection: Connection, job_id: int, batch_id: int, ids: str) -> int:
    """Store the new puzzles that a job found, under an array of ids. Return how many."""
    insert = text(_INSERT.format(records=_FOUND_BY_JOB, choice=""))
    values = {"job": job_id, "ids": ids, "batch": batch_id, "grader": GRADER_VERSION}
    return connection.execute(insert, values).rowcount


def store_first_found(connection: Connection, job_id: int, batch_id: int, most: int) -> int:
    """Store the first `most` new puzzles that a job found. Return how many."""
    insert = text(_INSERT.format(records=_FOUND_BY_JOB, choice=_FIRST_NEW))
    values = {"job": job_id, "ids": None, "batch": batch_id, "grader": GRADER_VERSION}
    stored = 0
    # Twins within the list leave a pass short; the next pass sees them as stored.
    while stored < most:
        added = connection.execute(insert, values | {"most": most - stored}).rowcount
        if not added:
            break
        stored += added
    return stored


def ids_by_fingerprint(connection: Connection, fingerprints: Iterable[str]) -> dict[str, int]:
    wanted = literal(
        [bytes.fromhex(each) for each in fingerprints], ARRAY(puzzles.c.fingerprint.type)
    )
    query = select(puzzles.c.fingerprint, puzzles.c.id).where(puzzles.c.fingerprint == any_(wanted))
    return {found.hex(): puzzle_id for found, puzzle_id in connection.execute(query)}


def has_id_among(ids: Iterable[int]) -> ColumnElement[bool]:
    return puzzles.c.id == any_(literal(list(ids), ARRAY(puzzles.c.id.type)))


def get_puzzles(connection: Connection, ids: Iterable[int]) -> list[StoredPuzzle]:
    """The puzzles with these ids, oldest first."""
    query = select(*PUZZLE_COLUMNS).where(has_id_among(ids)).order_by(puzzles.c.id)
    return [stored_puzzle(row) for row in connection.execute(query)]


def get_puzzle(connection: Connection, puzzle_id: int) -> StoredPuzzle:
    if 0 < puzzle_id <= LARGEST_ID and (found := get_puzzles(connection, [puzzle_id])):
        return found[0]
    raise NotFoundError(f"there is no puzzle {puzzle_id}")


def stream_puzzles(
    connection: Connection, selection: Selection, limit: int | None = None
) -> Iterator[StoredPuzzle]:
    """The selected puzzles, oldest first, from one snapshot and in constant memory."""
    query = select(*PUZZLE_COLUMNS).where(*conditions_of(selection))
    return map(stored_puzzle, stream_rows(connection, query.order_by(puzzles.c.id).limit(limit)))


def stream_rows(connection: Connection, query: Select[Any]) -> Iterator[Row[*tuple[Any, ...]]]:
    with connection.execute(query.execution_options(yield_per=_ROWS_PER_FETCH)) as rows:
        yield from rows


def count_puzzles(connection: Connection, selection: Selection) -> int:
    """How many puzzles are selected. By kind and level alone, this reads no puzzle."""
    if in_detail(selection):
        query = select(func.count()).select_from(puzzles).where(*conditions_of(selection))
    else:
        query = select(func.sum(stock_counts.c.puzzles)).where(*on_shelves(stock_counts, selection))
    return int(connection.scalar(query) or 0)


def page_of_ids(
    connection: Connection, selection: Selection, size: int, after: int = 0
) -> list[int]:
    """The first `size` selected ids above `after`, found by index however large the table.

    The ranges and orders below say `level = x` and `batch_id = x` in a way that only the right
    index can serve. Given the plain form, the planner walks the primary key and hopes.
    """
    c = puzzles.c
    if selection.batch is not None:
        others = conditions_of(replace(selection, batch=None))
        in_batch = tuple_(c.batch_id, c.id) > tuple_(literal(selection.batch), literal(after))
        query = select(c.id).where(in_batch, c.batch_id <= selection.batch, *others)
        return list(connection.scalars(query.order_by(c.batch_id, c.id).limit(size)))
    shelf = (
        select(stock_counts.c.kind, stock_counts.c.used, stock_counts.c.level)
        .where(*on_shelves(stock_counts, selection))
        .distinct()
        .subquery()
    )
    front = (
        select(c.id)
        .where(c.kind == shelf.c.kind, c.used == shelf.c.used, *in_detail(selection))
        .where(tuple_(c.level, c.id) > tuple_(shelf.c.level, literal(after)))
        .where(c.level <= shelf.c.level)
        .order_by(c.level, c.id)
        .limit(size)
        .lateral()
    )
    merged = select(front.c.id).select_from(shelf.join(front, true()))
    return list(connection.scalars(merged.order_by(front.c.id).limit(size)))
