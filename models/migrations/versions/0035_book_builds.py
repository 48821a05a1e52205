"""A book lists its builds. Those that are stored keep their layout."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.execute("ALTER TABLE books ADD early_layout bool NOT NULL DEFAULT true")
    op.execute("ALTER TABLE books ALTER early_layout SET DEFAULT false")
    op.create_table(
        "book_builds",
        sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
        sa.Column("book", sa.Text, sa.ForeignKey("books.name"), nullable=False),
        sa.Column("built_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("pages", sa.Integer, nullable=False),
        sa.Column("settings", JSONB, nullable=False),
        sa.Column("changes", ARRAY(sa.Text), nullable=False),
        sa.Column("task_id", sa.Integer),
    )
    op.create_index("book_builds_book_idx", "book_builds", ["book"])
