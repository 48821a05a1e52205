"""The queries behind `gridpress verify`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, Engine, select, text, update

from gridpress.puzzle.record import Puzzle
from gridpress.versions import GRADER_VERSION
from models.stock.puzzles import PUZZLE_COLUMNS, StoredPuzzle, has_id_among, stored_puzzle
from models.tables import puzzles

GRADES = ("level", "rating", "rating_exact", "minutes", "techniques")
_PAGE = 2000


@dataclass(frozen=True, slots=True)
class Record:
    puzzle: StoredPuzzle
    grader_version: int


def every_record(engine: Engine) -> Iterator[Record]:
    """A page at a time, so that a long check holds no transaction open."""
    query = select(*PUZZLE_COLUMNS, puzzles.c.grader_version).order_by(puzzles.c.id).limit(_PAGE)
    after = 0
    while True:
        with engine.connect() as connection:
            rows = connection.execute(query.where(puzzles.c.id > after)).all()
        if not rows:
            return
        yield from (Record(stored_puzzle(row), row.grader_version) for row in rows)
        after = rows[-1].id


def regrade(connection: Connection, puzzle_id: int, graded: Puzzle) -> bool:
    """Give a puzzle this grader's grades, unless it is used and must keep its own."""
    grades = {name: getattr(graded, name) for name in GRADES}
    unused = update(puzzles).where(puzzles.c.id == puzzle_id, ~puzzles.c.used)
    regraded = unused.values(**grades, edited=graded.edited, grader_version=GRADER_VERSION)
    return connection.execute(regraded).rowcount == 1


def record_edited(connection: Connection, verdicts: Mapping[int, bool]) -> None:
    """For puzzles that were stored before there were editorial rules, by id."""
    edited = has_id_among(puzzle_id for puzzle_id, keeps in verdicts.items() if keeps)
    connection.execute(update(puzzles).where(has_id_among(verdicts)).values(edited=edited))


_MISCOUNTED = text("""
    SELECT kind, level FROM (
        SELECT kind, level, used, puzzles FROM stock_counts
        UNION ALL
        SELECT kind, level, puzzle_id IS NOT NULL, -count(*)
        FROM puzzles LEFT JOIN uses ON puzzle_id = id GROUP BY 1, 2, 3
    ) AS both_ways
    GROUP BY kind, level, used HAVING sum(puzzles) <> 0
""")


def miscounted_shelves(connection: Connection) -> list[tuple[str, str]]:
    """The kinds and levels whose running counts differ from a full count of puzzles and uses."""
    return sorted({(kind, level) for kind, level in connection.execute(_MISCOUNTED)})
