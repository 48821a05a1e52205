"""How many puzzles each claim holds."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("claims", sa.Column("puzzles", sa.Integer, nullable=False, server_default="0"))
    op.execute("""
        UPDATE claims SET puzzles = (
            SELECT count(*) FROM uses WHERE purpose = 'claim' AND uses.name = claims.name)
    """)
