"""Fills a database of the oldest schema with millions of puzzles, in minutes.

They are a sample of real puzzles, each many times over with its digits relabelled. So they have
one solution and true grades, but their fingerprints are made up.
"""

import itertools
import json
import math

from sqlalchemy import Connection, text

import gridpress
from gridpress.generating.request import Request
from models.schema import migrate

SHARES = {
    ("classic", "beginner"): 10,
    ("classic", "easy"): 25,
    ("classic", "medium"): 25,
    ("classic", "hard"): 20,
    ("classic", "expert"): 10,
    ("classic", "diabolical"): 6,
    ("classic", "extreme"): 1,
    ("x", "easy"): 2,
    ("x", "hard"): 1,
}
"""Of every hundred batches."""
BATCHES = 200
_SAMPLES_PER_SHARE = 200
_DIGITS = "123456789"

_BATCH = text("""
    INSERT INTO batches (request, kind, level, seed, repeat, priority, requested, stored, status,
                         engine_version, job_quota, job_attempts, patience, finished_at)
    VALUES (:request, :kind, :level, :number, 0, 0, :size, :size, 'done', 1, 1, 1, 1, now())
    RETURNING id
""")
_SAMPLE = text("""
    CREATE TEMPORARY TABLE sample ON COMMIT DROP AS
    SELECT * FROM json_to_recordset(CAST(:records AS json)) AS given (
        kind text, puzzle text, solution text, clues smallint, symmetry text, level text,
        rating float8, rating_exact boolean, minutes float8, techniques json)
""")
# The oldest fifth is used, as years of publishing would leave it.
_PUZZLES = text(f"""
    INSERT INTO puzzles (batch_id, grader_version, kind, puzzle, solution, clues, symmetry, level,
                         rating, rating_exact, minutes, techniques, fingerprint, used)
    SELECT :batch, 1, kind, translate(puzzle, '{_DIGITS}', digits),
           translate(solution, '{_DIGITS}', digits), clues, symmetry, level, rating, rating_exact,
           minutes, techniques, decode(md5(puzzle || digits), 'hex'), :batch <= {BATCHES // 5}
    FROM unnest(CAST(:labels AS text[])) AS digits,
         LATERAL (SELECT * FROM sample WHERE (kind, level) = (:kind, :level) AND digits <> ''
                  OFFSET 0) AS copied
    LIMIT :size
""")
_USES = text("""
    INSERT INTO uses (puzzle_id, purpose, name)
    SELECT id, CASE WHEN batch_id % 10 = 0 THEN 'published' ELSE 'claim' END, 'app ' || batch_id
    FROM puzzles WHERE used
""")
_CLAIMS = text("""
    INSERT INTO claims (name, options) SELECT DISTINCT name, CAST('{}' AS jsonb)
    FROM uses WHERE purpose = 'claim'
""")
_INDEXES = text("""
    SELECT indexname, indexdef FROM pg_indexes
    WHERE tablename = 'puzzles' AND indexname NOT IN (SELECT conname FROM pg_constraint)
""")
_FINGERPRINT_KEY = "CONSTRAINT puzzles_fingerprint_key"


def fill(connection: Connection, count: int) -> None:
    """Give an empty database the first schema and `count` puzzles, in batches of equal size."""
    migrate(connection, "0001")
    run = connection.exec_driver_sql
    run("SET LOCAL maintenance_work_mem = '256MB'")
    # Indexes are built much faster at the end than row by row.
    indexes = connection.execute(_INDEXES).all()
    for name, _ in indexes:
        run(f"DROP INDEX {name}")
    run(f"ALTER TABLE puzzles DROP {_FINGERPRINT_KEY}")
    _add_puzzles(connection, count // BATCHES)
    run("ALTER TABLE uses DISABLE TRIGGER flag_used")
    connection.execute(_USES)
    connection.execute(_CLAIMS)
    run("ALTER TABLE uses ENABLE TRIGGER flag_used")
    run(f"ALTER TABLE puzzles ADD {_FINGERPRINT_KEY} UNIQUE (fingerprint)")
    for _, definition in indexes:
        run(definition)


def _add_puzzles(connection: Connection, size: int) -> None:
    records = [
        puzzle.as_dict()
        for (kind, level), share in SHARES.items()
        for puzzle in gridpress.generate(
            kind=kind, level=level, count=share * _SAMPLES_PER_SHARE, seed=1, style="plain"
        )
    ]
    connection.execute(_SAMPLE, {"records": json.dumps(records)})
    connection.exec_driver_sql("CREATE INDEX ON sample (kind, level)")
    labels = map("".join, itertools.permutations(_DIGITS))
    shelves = [shelf for shelf, share in SHARES.items() for _ in range(share)]
    for number in range(BATCHES):
        # A stride that is prime to their number takes each once, well mixed.
        kind, level = shelves[number * 37 % len(shelves)]
        values = {"kind": kind, "level": level, "size": size}
        request = json.dumps(Request.parse(kind=kind, level=level, style="plain").options())
        batch = connection.scalar(_BATCH, values | {"request": request, "number": number})
        copies = math.ceil(size / (SHARES[kind, level] * _SAMPLES_PER_SHARE))
        fresh = list(itertools.islice(labels, copies))
        connection.execute(_PUZZLES, values | {"batch": batch, "labels": fresh})
