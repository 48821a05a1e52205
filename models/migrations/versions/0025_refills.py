"""A batch knows that a stock target ordered it, even when the target is gone."""

from alembic import op

revision = "0025"
down_revision = "0023"


def upgrade() -> None:
    op.execute("ALTER TABLE batches ADD is_refill boolean NOT NULL DEFAULT false")
    op.execute("""
        UPDATE batches SET is_refill = true
        WHERE id IN (SELECT batch_id FROM targets) OR reason = 'its stock target was lowered'
    """)
