"""A killer's cages, and the marks of the marked kinds."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Columns that are null everywhere rewrite no row, however many there are.
    op.add_column("puzzles", sa.Column("cages", sa.JSON))
    op.add_column("puzzles", sa.Column("marks", sa.JSON))
