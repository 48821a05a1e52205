"""An idempotency key is also stored without its quotes. Two spellings of one keep their batches."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
QUOTED_KEYS = """SELECT DISTINCT key FROM submissions WHERE key LIKE '"%"'"""
UNQUOTE = "UPDATE submissions SET bare_key = :bare WHERE key = :key"


def upgrade() -> None:
    connection = op.get_bind()
    op.execute("ALTER TABLE submissions ADD bare_key text")
    op.execute("UPDATE submissions SET bare_key = key")
    for key in connection.scalars(sa.text(QUOTED_KEYS)).all():
        if quoted := QUOTED.fullmatch(key):
            bare = re.sub(r"\\(.)", r"\1", quoted[1])
            connection.execute(sa.text(UNQUOTE), {"key": key, "bare": bare})
    op.alter_column("submissions", "bare_key", nullable=False)
    op.create_index("submissions_token_id_bare_key_idx", "submissions", ["token_id", "bare_key"])
