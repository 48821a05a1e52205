"""The tables of the pipeline and the stock. Their triggers are in the migrations."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        "ck": "%(table_name)s_%(constraint_name)s_check",
    }
)


def _now(name: str) -> Column[Any]:
    return Column(name, DateTime(timezone=True), nullable=False, server_default=func.now())


def _tally(name: str) -> Column[Any]:
    return Column(name, Integer, nullable=False, server_default="0")


batches = Table(
    "batches",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("request", JSONB, nullable=False),
    Column("kind", Text, nullable=False),
    # Null when the ratings asked for span several levels.
    Column("level", Text),
    Column("seed", BigInteger, nullable=False),
    # How many earlier batches have this request and seed. Each goes on to new puzzles.
    Column("repeat", Integer, nullable=False),
    Column("priority", SmallInteger, nullable=False),
    Column("requested", Integer, nullable=False),
    _tally("stored"),
    Column("status", Text, nullable=False, server_default="queued"),
    Column("reason", Text),
    Column("engine_version", SmallInteger, nullable=False),
    # The batch that makes the rest, when this one was retried on another engine version.
    Column("continued_as", ForeignKey("batches.id")),
    Column("job_quota", Integer, nullable=False),
    Column("job_attempts", Integer, nullable=False),
    Column("patience", Integer, nullable=False),
    # Jobs are stored in order, so this is also the number of the next one to store.
    _tally("jobs_done"),
    # Attempts since a job last gave a new puzzle.
    _tally("fruitless"),
    _now("created_at"),
    Column("finished_at", DateTime(timezone=True)),
    CheckConstraint(
        "status IN ('queued', 'running', 'done', 'exhausted', 'cancelled', 'failed')", "status"
    ),
    CheckConstraint("stored BETWEEN 0 AND requested", "stored"),
    CheckConstraint("(status = 'done') = (stored = requested)", "done"),
    CheckConstraint("(status IN ('queued', 'running')) = (finished_at IS NULL)", "finished"),
    UniqueConstraint("seed", "request", "repeat"),
    Index("batches_unfinished_idx", "id", postgresql_where=text("finished_at IS NULL")),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("batch_id", ForeignKey("batches.id"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("status", Text, nullable=False, server_default="queued"),
    _tally("tries"),
    Column("sent_at", DateTime(timezone=True)),
    # The message under which the job was claimed, and the process that claimed it.
    Column("lease", Text),
    Column("worker", Text),
    Column("lease_until", DateTime(timezone=True)),
    # The puzzles as JSON, from when they are found until it is their turn to be stored.
    Column("found", Text),
    Column("stored", Integer),
    Column("error", Text),
    Column("finished_at", DateTime(timezone=True)),
    CheckConstraint("status IN ('queued', 'running', 'found', 'done')", "status"),
    CheckConstraint("(status = 'running') = (lease_until IS NOT NULL)", "lease"),
    CheckConstraint("(status = 'found') = (found IS NOT NULL)", "found"),
    UniqueConstraint("batch_id", "number"),
    Index("jobs_open_idx", "batch_id", postgresql_where=text("status <> 'done'")),
    Index(None, "finished_at", postgresql_where=text("finished_at IS NOT NULL")),
)

puzzles = Table(
    "puzzles",
    metadata,
    # The widest fixed-size columns come first, so that no row needs padding.
    Column("id", BigInteger, Identity(), primary_key=True),
    _now("created_at"),
    Column("rating", Double, nullable=False),
    Column("minutes", Double),
    # Null for an imported puzzle.
    Column("batch_id", ForeignKey("batches.id")),
    Column("clues", SmallInteger, nullable=False),
    Column("grader_version", SmallInteger, nullable=False),
    Column("rating_exact", Boolean, nullable=False),
    # Whether the puzzle has a row in `uses`. A trigger copies that here, for the index.
    Column("used", Boolean, nullable=False, server_default="false"),
    Column("kind", Text, nullable=False),
    Column("level", Text, nullable=False),
    Column("symmetry", Text, nullable=False),
    Column("fingerprint", LargeBinary, nullable=False, unique=True),
    Column("puzzle", Text, nullable=False),
    Column("solution", Text, nullable=False),
    # Not JSONB, which would lose the order from easiest to hardest.
    Column("techniques", JSON, nullable=False),
    # For a jigsaw, the region of each cell.
    Column("regions", Text),
    # The file and line that an imported puzzle came from.
    Column("source", Text),
    CheckConstraint("octet_length(fingerprint) = 16", "fingerprint"),
    CheckConstraint("octet_length(puzzle) = octet_length(solution)", "cells"),
    CheckConstraint("octet_length(regions) = octet_length(puzzle)", "regions"),
    # One generated puzzle per kind and solution grid. A hash keeps the index small; should two
    # grids ever share one, the batch only passes over a good puzzle.
    Index(
        "puzzles_solution_key",
        text("hashtextextended(kind || solution, 0)"),
        unique=True,
        postgresql_where=text("batch_id IS NOT NULL"),
    ),
    Index("puzzles_shelf_idx", "kind", "used", "level", "id", "symmetry", "minutes"),
    Index(None, "batch_id", "id"),
)

uses = Table(
    "uses",
    metadata,
    # The key makes a second use impossible, and a trigger refuses to delete the first.
    Column("puzzle_id", ForeignKey("puzzles.id"), primary_key=True),
    Column("purpose", Text, nullable=False),
    # The publication, book, claim or file that used the puzzle.
    Column("name", Text, nullable=False),
    _now("used_at"),
    CheckConstraint("purpose IN ('edition', 'book', 'claim', 'published', 'retired')", "purpose"),
    Index(None, "purpose", "name", "puzzle_id"),
)

claims = Table(
    "claims",
    metadata,
    Column("name", Text, primary_key=True),
    Column("options", JSONB, nullable=False),
    _now("created_at"),
)

# Triggers on `puzzles` keep these counts. A shelf may have several rows, to be summed, so that
# writers never wait for each other.
stock_counts = Table(
    "stock_counts",
    metadata,
    Column("id", BigInteger, Identity(), primary_key=True),
    Column("kind", Text, nullable=False),
    Column("level", Text, nullable=False),
    Column("used", Boolean, nullable=False),
    Column("puzzles", BigInteger, nullable=False),
    info={"backed_up": False},
)

targets = Table(
    "targets",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("level", Text, primary_key=True),
    Column("keep", Integer, nullable=False),
    # The latest refill, and how many before it fell short in a row.
    Column("batch_id", ForeignKey("batches.id")),
    _tally("setbacks"),
    CheckConstraint("keep > 0", "keep"),
)
