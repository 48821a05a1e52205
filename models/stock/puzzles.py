"""Storing puzzles and finding them again."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import zip_longest
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, any_, func, literal, select, text
from sqlalchemy.dialects.postgresql import ARRAY

from gridpress.puzzle.record import Puzzle, in_pieces
from gridpress.versions import GRADER_VERSION
from models.refusals import NotFoundError
from models.stock.finding import some_ids
from models.stock.selection import Selection as Selection
from models.stock.selection import conditions_of, in_detail, on_shelves
from models.tables import puzzles, stock_counts

LARGEST_ID = 2**53
MOST_COUNTED = 1000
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
    if (count := count_quickly(connection, selection)) is None:
        query = select(func.count()).select_from(puzzles).where(*conditions_of(selection))
        count = connection.execute(query).scalar_one()
    return count


def count_quickly(connection: Connection, selection: Selection) -> int | None:
    """None if it is more than `MOST_COUNTED`, and each of them would have to be read."""
    if in_detail(selection):
        count = len(some_ids(connection, selection, MOST_COUNTED + 1))
        return count if count <= MOST_COUNTED else None
    query = select(func.sum(stock_counts.c.puzzles)).where(*on_shelves(stock_counts, selection))
    return int(connection.scalar(query) or 0)
