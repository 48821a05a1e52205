"""Unfinished batches go on with engine 3.

From the same seed it draws the same puzzles as engine 2, and only passes over some: those with an
idle rule, and those whose effort is out of their level's band.
"""

from alembic import op

revision = "0036"
down_revision = "0035"


def upgrade() -> None:
    op.execute("""
        UPDATE batches SET engine_version = 3
        WHERE engine_version = 2 AND status <> 'done' AND continued_as IS NULL
    """)
    # Each engine has queues of its own, so the messages of waiting jobs are sent again.
    op.execute("UPDATE jobs SET sent_at = NULL WHERE status = 'queued'")
