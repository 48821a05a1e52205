"""The files of forms that are not saved yet, and the tests of destinations."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    now = sa.func.now()
    op.create_table(
        "uploads",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False, server_default=now),
        sa.PrimaryKeyConstraint("id", name="uploads_pkey"),
    )
    op.create_table(
        "destination_tests",
        sa.Column("id", sa.Integer, sa.Identity(), nullable=False),
        sa.Column("destination", sa.JSON, nullable=False),
        sa.Column("status", sa.Text, nullable=False, server_default="asked"),
        sa.Column("problem", sa.Text),
        sa.Column("asked_at", sa.DateTime(timezone=True), nullable=False, server_default=now),
        sa.PrimaryKeyConstraint("id", name="destination_tests_pkey"),
    )
