"""How often readers began and solved each puzzle, and how long they took."""

from alembic import op

revision = "0037"
down_revision = "0036"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE plays (
            publication_id integer REFERENCES publications,
            date date,
            puzzle_id bigint REFERENCES puzzles,
            starts integer NOT NULL,
            solves integer NOT NULL,
            times integer[] NOT NULL,
            PRIMARY KEY (publication_id, date, puzzle_id))
    """)
