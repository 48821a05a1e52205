"""The key with which the service signs what it hands out and must know again."""

from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.execute("CREATE TABLE signing_keys (id integer PRIMARY KEY, secret text NOT NULL)")
