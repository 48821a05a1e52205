"""Which of a paper's files were downloaded, and which changes an editor has sent on."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "downloads",
        sa.Column("publication_id", sa.Integer, nullable=False),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("slot", sa.SmallInteger, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column(
            "first_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()
        ),
        sa.PrimaryKeyConstraint(
            "publication_id", "date", "slot", "role", "format", name="downloads_pkey"
        ),
        sa.ForeignKeyConstraint(
            ["publication_id"], ["publications.id"], "downloads_publication_id_fkey"
        ),
    )
    op.create_table(
        "resendings",
        sa.Column("publication_id", sa.Integer, nullable=False),
        sa.Column("change_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("publication_id", "change_id", name="resendings_pkey"),
        sa.ForeignKeyConstraint(
            ["publication_id"], ["publications.id"], "resendings_publication_id_fkey"
        ),
        sa.ForeignKeyConstraint(["change_id"], ["changes.id"], "resendings_change_id_fkey"),
    )
