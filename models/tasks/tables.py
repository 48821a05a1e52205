"""The tables of tasks, uploads and tests. None is backed up, as all are kept only for days."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from models.tables import metadata

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    # The module of `app/tasks/` that does it, and what that is told.
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("options", sa.JSON, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, server_default="queued"),
    sa.Column("done", sa.Integer, nullable=False, server_default="0"),
    sa.Column("total", sa.Integer),
    # The batches that make what the stock lacked. It stays queued until they have ended.
    sa.Column("awaited", ARRAY(sa.Integer), nullable=False, server_default="{}"),
    # How often its worker stopped or died in the middle of it.
    sa.Column("interruptions", sa.Integer, nullable=False, server_default="0"),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("reason", sa.Text),
    sa.Column(
        "created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()
    ),
    sa.Column("finished_at", sa.DateTime(timezone=True)),
    sa.Column("sent_at", sa.DateTime(timezone=True)),
    sa.Column("lease", sa.Text),
    sa.Column("lease_until", sa.DateTime(timezone=True)),
    sa.CheckConstraint("status IN ('queued', 'running', 'done', 'cancelled', 'failed')", "status"),
    sa.CheckConstraint("(status = 'running') = (lease_until IS NOT NULL)", "lease"),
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
    sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    info={"backed_up": False},
)

# An editor's question to the scheduler: does this destination work?
destination_tests = sa.Table(
    "destination_tests",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    # An entry of `deliver_to`.
    sa.Column("destination", sa.JSON, nullable=False),
    sa.Column("status", sa.Text, nullable=False, server_default="asked"),
    sa.Column("problem", sa.Text),
    sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()),
    info={"backed_up": False},
)
