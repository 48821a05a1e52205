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
    op.execute("""
        UPDATE jobs SET found_count = json_array_length(CAST(found AS json)) WHERE status = 'found'
    """)
    op.drop_constraint("puzzles_batch_id_fkey", "puzzles")
