"""The addresses at which many readers seem to share one reader's limit."""

from alembic import op

revision = "0028"
down_revision = "0027"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE unknown_proxies (
            address text PRIMARY KEY,
            seen_at timestamptz NOT NULL DEFAULT now()
        )
    """)
