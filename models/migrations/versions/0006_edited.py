"""Whether a puzzle keeps the editorial rules, 4x4 grids that serve again, and engine 2."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("puzzles", sa.Column("edited", sa.Boolean))
    op.drop_index("puzzles_solution_key")
    op.create_index(
        "puzzles_solution_key",
        "puzzles",
        [sa.text("hashtextextended(kind || solution, 0)")],
        unique=True,
        postgresql_where=sa.text("batch_id IS NOT NULL AND kind <> '4x4'"),
    )
    # Engine 2 reads a request without a style as engine 1 did, so its batches go on.
    op.execute("""
        UPDATE batches SET engine_version = 2
        WHERE engine_version = 1 AND status <> 'done' AND continued_as IS NULL
    """)
    # Each engine has queues of its own, so the messages of waiting jobs are sent again.
    op.execute("UPDATE jobs SET sent_at = NULL WHERE status = 'queued'")
