"""The tables of tasks and their files. Neither is backed up, as both are kept only for days."""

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
