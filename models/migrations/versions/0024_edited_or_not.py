"""A puzzle that was never judged by the editorial rules counts as plain, until it is regraded."""

from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.execute("UPDATE puzzles SET edited = false WHERE edited IS NULL")
