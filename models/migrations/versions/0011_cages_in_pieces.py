"""Whether a killer has a cage in pieces, which keeps it out of print."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("puzzles", sa.Column("in_pieces", sa.Boolean))
