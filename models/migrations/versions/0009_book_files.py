"""A book's file, its last look, and the numbers of its puzzles."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0009"
down_revision = "0008"

# Release 1.0.0 stored no numbers, but sorted the puzzles in this way at each build.
NUMBER_AS_RELEASED = """
UPDATE book_puzzles AS entry
SET number = sorted.number, section = sorted.section
FROM (
    SELECT book, puzzle_id,
           row_number() OVER (PARTITION BY book ORDER BY
               level_place, kind_place, coalesce(minutes, 0), rating, clues DESC, id) AS number,
           dense_rank() OVER (PARTITION BY book ORDER BY level_place) - 1 AS section
    FROM book_puzzles JOIN puzzles ON id = puzzle_id,
         array_position(ARRAY['beginner', 'easy', 'medium', 'hard', 'expert', 'diabolical',
                              'extreme'], wanted ->> 'level') AS level_place,
         array_position(ARRAY['classic', '4x4', '6x6', '12x12', '16x16', 'x', 'hyper', 'jigsaw'],
                        kind) AS kind_place
) AS sorted
WHERE (entry.book, entry.puzzle_id) = (sorted.book, sorted.puzzle_id)
"""


def upgrade() -> None:
    op.add_column("books", sa.Column("settings", postgresql.JSONB()))
    op.add_column("books", sa.Column("look", postgresql.JSONB()))
    op.add_column("books", sa.Column("pages", sa.Integer()))
    op.create_table(
        "book_files",
        sa.Column("book", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["book"], ["books.name"]),
        sa.PrimaryKeyConstraint("book", "name"),
    )
    op.add_column("book_puzzles", sa.Column("number", sa.Integer()))
    op.add_column("book_puzzles", sa.Column("section", sa.SmallInteger()))
    op.execute(NUMBER_AS_RELEASED)
    op.alter_column("book_puzzles", "number", nullable=False)
    op.alter_column("book_puzzles", "section", nullable=False)
