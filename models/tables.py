"""The tables of the pipeline, the stock and tasks. Triggers and functions are in the migrations."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from models import traits
from models.names import name_columns

metadata = sa.MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_N_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        "ck": "%(table_name)s_%(constraint_name)s_check",
    }
)


def _now(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now())


def _tally(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.Integer, nullable=False, server_default="0")


def leased(*later_states: str) -> list[sa.schema.SchemaItem]:
    """What a row needs to be run under a lease."""
    states = ("queued", "running", *later_states)
    return [
        sa.Column("status", sa.Text, nullable=False, server_default="queued"),
        sa.Column("sent_at", sa.DateTime(timezone=True)),
        sa.Column("lease", sa.Text),
        sa.Column("lease_until", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.CheckConstraint(f"status IN {states}", "status"),
        sa.CheckConstraint("(status = 'running') = (lease_until IS NOT NULL)", "lease"),
    ]


def _search_index(name: str, columns: Iterable[str], **options: Any) -> sa.Index:
    expressions = map(sa.text, (traits.group_in(name), *columns))
    return sa.Index(f"puzzles_{name}_idx", *expressions, **options)


batches = sa.Table(
    "batches",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("request", JSONB, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    # Null when the ratings asked for span several levels.
    sa.Column("level", sa.Text),
    sa.Column("seed", sa.BigInteger, nullable=False),
    # How many earlier batches have this request and seed. Each goes on to new puzzles.
    sa.Column("repeat", sa.Integer, nullable=False),
    sa.Column("priority", sa.SmallInteger, nullable=False),
    sa.Column("requested", sa.Integer, nullable=False),
    _tally("stored"),
    sa.Column("status", sa.Text, nullable=False, server_default="queued"),
    sa.Column("reason", sa.Text),
    sa.Column("engine_version", sa.SmallInteger, nullable=False),
    # The batch that makes the rest, when this one was retried on another engine version.
    sa.Column("continued_as", sa.ForeignKey("batches.id")),
    sa.Column("job_quota", sa.Integer, nullable=False),
    sa.Column("job_attempts", sa.Integer, nullable=False),
    sa.Column("patience", sa.Integer, nullable=False),
    # Jobs are stored in order, so this is also the number of the next one to store.
    _tally("jobs_done"),
    # Attempts since a job last gave a new puzzle.
    _tally("fruitless"),
    # The highest id that was drawn for a stored job. The next job's ids must be higher.
    sa.Column("last_id", sa.BigInteger, nullable=False, server_default="0"),
    _now("created_at"),
    sa.Column("finished_at", sa.DateTime(timezone=True)),
    # Ordered by a stock target, and so of no use once that has changed.
    sa.Column("is_refill", sa.Boolean, nullable=False, server_default="false"),
    sa.CheckConstraint(
        "status IN ('queued', 'running', 'done', 'exhausted', 'cancelled', 'failed')", "status"
    ),
    sa.CheckConstraint("stored BETWEEN 0 AND requested", "stored"),
    sa.CheckConstraint("(status = 'done') = (stored = requested)", "done"),
    sa.CheckConstraint("(status IN ('queued', 'running')) = (finished_at IS NULL)", "finished"),
    sa.UniqueConstraint("seed", "request", "repeat"),
    sa.Index("batches_unfinished_idx", "id", postgresql_where=sa.text("finished_at IS NULL")),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("batch_id", sa.ForeignKey("batches.id"), nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    *leased("found", "done"),
    _tally("tries"),
    # The process that claimed it.
    sa.Column("worker", sa.Text),
    # The packed puzzles, from when they are found until it is their turn to be stored.
    sa.Column("found", sa.Text),
    _tally("found_count"),
    sa.Column("stored", sa.Integer),
    sa.Column("error", sa.Text),
    sa.CheckConstraint("(status = 'found') = (found IS NOT NULL)", "found"),
    sa.UniqueConstraint("batch_id", "number"),
    sa.Index("jobs_open_idx", "batch_id", postgresql_where=sa.text("status <> 'done'")),
    sa.Index(None, "finished_at", postgresql_where=sa.text("finished_at IS NOT NULL")),
)

puzzles = sa.Table(
    "puzzles",
    metadata,
    # The widest fixed-size columns come first, so that no row needs padding.
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    _now("created_at"),
    sa.Column("rating", sa.Double, nullable=False),
    sa.Column("minutes", sa.Double),
    # Null for an imported puzzle. No foreign key, which would lock the batch once for every row.
    sa.Column("batch_id", sa.Integer),
    sa.Column("clues", sa.SmallInteger, nullable=False),
    sa.Column("grader_version", sa.SmallInteger, nullable=False),
    sa.Column("rating_exact", sa.Boolean, nullable=False),
    # Whether the puzzle has a row in `uses`. A trigger copies that here, for the index.
    sa.Column("used", sa.Boolean, nullable=False, server_default="false"),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("level", sa.Text, nullable=False),
    sa.Column("symmetry", sa.Text, nullable=False),
    sa.Column("fingerprint", sa.LargeBinary, nullable=False, unique=True),
    sa.Column("puzzle", sa.Text, nullable=False),
    sa.Column("solution", sa.Text, nullable=False),
    # Not JSONB, which would lose the order from easiest to hardest.
    sa.Column("techniques", sa.JSON, nullable=False),
    # The rules of its own, as in its record, if its kind has any.
    sa.Column("regions", sa.Text),
    sa.Column("cages", sa.JSON(none_as_null=True)),
    sa.Column("marks", sa.JSON(none_as_null=True)),
    # The file and line that an imported puzzle came from.
    sa.Column("source", sa.Text),
    # Whether it keeps the editorial rules. Null if it was stored before there were any.
    # Null, if it was never judged, counts as false. To fill that in would rewrite a whole stock.
    sa.Column("edited", sa.Boolean),
    # True for an imported killer with a cage in pieces, which cannot be drawn. Else null.
    sa.Column("in_pieces", sa.Boolean),
    # As a setter's file gave them.
    sa.Column("author", sa.Text),
    sa.Column("title", sa.Text),
    sa.CheckConstraint("octet_length(fingerprint) = 16", "fingerprint"),
    sa.CheckConstraint("octet_length(puzzle) = octet_length(solution)", "cells"),
    sa.CheckConstraint("octet_length(regions) = octet_length(puzzle)", "regions"),
    # One generated puzzle per kind and solution grid. A hash keeps the index small; should two
    # grids ever share one, the batch only passes over a good puzzle. A 4x4 has too few grids.
    sa.Index(
        "puzzles_solution_key",
        sa.text("hashtextextended(kind || solution, 0)"),
        unique=True,
        postgresql_where=sa.text("batch_id IS NOT NULL AND kind <> '4x4'"),
    ),
    sa.Index("puzzles_shelf_idx", "kind", "used", "level", "id", "symmetry", "minutes"),
    sa.Index(
        "puzzles_edited_idx", "kind", "used", "level", "id", postgresql_where=sa.text("edited")
    ),
    _search_index(
        "grades",
        [traits.TENTHS, traits.OWN_STEPS, "clues", traits.WHOLE_MINUTES, "edited", "symmetry"],
    ),
    _search_index("outline", [traits.outline_of()]),
    _search_index("everyday", map(traits.use_of, traits.EVERYDAY)),
    _search_index(
        "advanced",
        map(traits.use_of, traits.ADVANCED),
        postgresql_where=sa.text(traits.IS_ADVANCED),
    ),
    sa.Index(None, "batch_id", "id"),
)

uses = sa.Table(
    "uses",
    metadata,
    # The key makes a second use impossible, and a trigger refuses to delete the first.
    sa.Column("puzzle_id", sa.ForeignKey("puzzles.id"), primary_key=True),
    sa.Column("purpose", sa.Text, nullable=False),
    # The publication, book, claim or file that used the puzzle.
    sa.Column("name", sa.Text, nullable=False),
    _now("used_at"),
    # Why an editor retired it.
    sa.Column("reason", sa.Text),
    sa.CheckConstraint(
        "purpose IN ('edition', 'book', 'claim', 'published', 'reserved', 'retired')", "purpose"
    ),
    sa.Index(None, "purpose", "name", "puzzle_id"),
)

claims = sa.Table(
    "claims",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("options", JSONB, nullable=False),
    # How many it holds, so that a list of claims counts no uses.
    _tally("puzzles"),
    _now("created_at"),
    *name_columns(),
)

# Triggers on `puzzles` keep these counts. A count may be the sum of several rows, so that
# writers never wait for each other.
stock_counts = sa.Table(
    "stock_counts",
    metadata,
    sa.Column("id", sa.BigInteger, sa.Identity(), primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("level", sa.Text, nullable=False),
    sa.Column("used", sa.Boolean, nullable=False),
    sa.Column("puzzles", sa.BigInteger, nullable=False),
    info={"backed_up": False},
)

targets = sa.Table(
    "targets",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("level", sa.Text, primary_key=True),
    sa.Column("keep", sa.Integer, nullable=False),
    # The latest refill, and how many before it fell short in a row.
    sa.Column("batch_id", sa.ForeignKey("batches.id")),
    _tally("setbacks"),
    sa.CheckConstraint("keep > 0", "keep"),
)

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    # Which work it is, and what that is told.
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    *leased("done", "cancelled", "stopped", "failed"),
    _tally("done"),
    sa.Column("total", sa.Integer),
    # The batches that it ordered, as the stock was short. It is queued until they have ended.
    sa.Column("awaited", ARRAY(sa.Integer), nullable=False, server_default="{}"),
    # How often its worker stopped or died in the middle of it.
    _tally("interruptions"),
    # Whether it has committed any change. If so, it can no longer be cancelled, but only stopped.
    sa.Column("took_effect", sa.Boolean, nullable=False, server_default="false"),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("reason", sa.Text),
    _now("created_at"),
    sa.Column("started_by", sa.Text, nullable=False, server_default="service"),
    sa.CheckConstraint("(status IN ('queued', 'running')) = (finished_at IS NULL)", "finished"),
    info={"backed_up": False},
)

task_files = sa.Table(
    "task_files",
    metadata,
    sa.Column("task_id", sa.ForeignKey("tasks.id", ondelete="CASCADE"), primary_key=True),
    # Whether the task made it. Otherwise it was uploaded.
    sa.Column("made", sa.Boolean, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    info={"backed_up": False},
)

# The fonts, logos and pictures of a form that is not saved yet.
uploads = sa.Table(
    "uploads",
    metadata,
    # The SHA-256 of its content.
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    _now("sent_at"),
    info={"backed_up": False},
)

# Where readers were turned away who seem to be behind a proxy, and so to share one limit.
unknown_proxies = sa.Table(
    "unknown_proxies",
    metadata,
    sa.Column("address", sa.Text, primary_key=True),
    _now("seen_at"),
    info={"backed_up": False},
)
