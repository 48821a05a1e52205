"""A task that is cancelled after it took effect is stopped. Tests of destinations are tasks."""

import sqlalchemy as sa
from alembic import op

revision = "0026"
down_revision = "0025"


def upgrade() -> None:
    op.drop_table("destination_tests")
    op.add_column(
        "tasks", sa.Column("took_effect", sa.Boolean, nullable=False, server_default="false")
    )
    op.execute("""
        ALTER TABLE tasks DROP CONSTRAINT tasks_status_check, ADD CONSTRAINT tasks_status_check
            CHECK (status IN ('queued', 'running', 'done', 'cancelled', 'stopped', 'failed'))
    """)
    # Nothing recorded whether these had stored anything, so they are taken to have.
    op.execute("UPDATE tasks SET took_effect = true WHERE lease IS NOT NULL")
    op.execute("UPDATE tasks SET status = 'stopped' WHERE status = 'cancelled' AND took_effect")
