"""Publications, editions and books."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "publications",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("leader_id", sa.Integer(), nullable=True),
        sa.Column("settings", postgresql.JSONB(), nullable=False),
        sa.Column("font", sa.LargeBinary(), nullable=True),
        sa.Column("bold_font", sa.LargeBinary(), nullable=True),
        sa.Column("assigned_through", sa.Date(), nullable=True),
        sa.Column("delivery_problem", sa.Text(), nullable=True),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.CheckConstraint("leader_id <> id", name=op.f("publications_leader_check")),
        sa.ForeignKeyConstraint(
            ["leader_id"], ["publications.id"], name=op.f("publications_leader_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("publications_pkey")),
        sa.UniqueConstraint("slug", name=op.f("publications_slug_key")),
    )
    op.create_table(
        "issues",
        sa.Column("publication_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(
            ["publication_id"], ["publications.id"], name=op.f("issues_publication_id_fkey")
        ),
        sa.PrimaryKeyConstraint("publication_id", "date", name=op.f("issues_pkey")),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("publication_id", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column(
            "made_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("clock_timestamp()"),
            nullable=False,
        ),
        sa.CheckConstraint(
            "action IN ('swap', 'skip', 'unskip', 'reassign', 'correction')",
            name=op.f("changes_action_check"),
        ),
        sa.ForeignKeyConstraint(
            ["publication_id"], ["publications.id"], name=op.f("changes_publication_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("changes_pkey")),
    )
    op.create_index(op.f("changes_publication_id_idx"), "changes", ["publication_id"])
    op.create_table(
        "editions",
        sa.Column("puzzle_id", sa.BigInteger(), nullable=False),
        sa.Column("leader_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("slot", sa.SmallInteger(), nullable=False),
        sa.Column("wanted", postgresql.JSONB(), nullable=False),
        sa.Column("retired_by", sa.Integer(), nullable=True),
        sa.CheckConstraint("slot >= 1", name=op.f("editions_slot_check")),
        sa.ForeignKeyConstraint(
            ["leader_id"], ["publications.id"], name=op.f("editions_leader_id_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["puzzle_id"], ["uses.puzzle_id"], name=op.f("editions_puzzle_id_fkey")
        ),
        sa.ForeignKeyConstraint(
            ["retired_by"], ["changes.id"], name=op.f("editions_retired_by_fkey")
        ),
        sa.PrimaryKeyConstraint("puzzle_id", name=op.f("editions_pkey")),
    )
    op.create_index(
        "editions_current_key",
        "editions",
        ["leader_id", "date", "slot"],
        unique=True,
        postgresql_where=sa.text("retired_by IS NULL"),
    )
    op.create_index(op.f("editions_leader_id_idx"), "editions", ["leader_id"])
    op.create_table(
        "books",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("recipe", postgresql.JSONB(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("books_pkey")),
    )
    op.create_table(
        "book_puzzles",
        sa.Column("book", sa.Text(), nullable=False),
        sa.Column("puzzle_id", sa.BigInteger(), nullable=False),
        sa.Column("wanted", postgresql.JSONB(), nullable=False),
        sa.ForeignKeyConstraint(["book"], ["books.name"], name=op.f("book_puzzles_book_fkey")),
        sa.ForeignKeyConstraint(
            ["puzzle_id"], ["uses.puzzle_id"], name=op.f("book_puzzles_puzzle_id_fkey")
        ),
        sa.PrimaryKeyConstraint("book", "puzzle_id", name=op.f("book_puzzles_pkey")),
    )
