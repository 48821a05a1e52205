"""Files that a late sender may have spoilt at a destination."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("ALTER TABLE destinations ADD COLUMN in_doubt text[] NOT NULL DEFAULT '{}'")
