"""What several workers need to store the jobs of one batch at once."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column(
        "batches", sa.Column("last_id", sa.BigInteger, nullable=False, server_default="0")
    )
    op.add_column("jobs", sa.Column("found_count", sa.Integer, nullable=False, server_default="0"))
    # What jobs found is packed in another way. They run again, and find the same.
    op.execute("""
        UPDATE jobs SET status = 'queued', found = NULL, sent_at = NULL, tries = tries - 1
        WHERE status = 'found'
    """)
    op.drop_constraint("puzzles_batch_id_fkey", "puzzles")
