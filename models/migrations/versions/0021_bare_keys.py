"""An idempotency key is stored without the quotes that it may have been sent in."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"

QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')
# The shortest first, as a key in two pairs of quotes takes the place of the key in one.
KEYS = """SELECT token_id, key FROM submissions WHERE key LIKE '"%"' ORDER BY length(key)"""
RENAME = """
    UPDATE submissions SET key = :bare WHERE (token_id, key) = (:token, :key)
    AND NOT EXISTS (SELECT FROM submissions WHERE (token_id, key) = (:token, :bare))
"""
DROP = "DELETE FROM submissions WHERE (token_id, key) = (:token, :key)"


def upgrade() -> None:
    connection = op.get_bind()
    for token, key in connection.execute(sa.text(KEYS)).all():
        if quoted := QUOTED.fullmatch(key):
            values = {"token": token, "key": key, "bare": re.sub(r"\\(.)", r"\1", quoted[1])}
            connection.execute(sa.text(RENAME), values)
            connection.execute(sa.text(DROP), values)
