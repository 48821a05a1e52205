"""Second rights, approval, a paper's past, setters, and the rules on where a puzzle may appear."""

from alembic import op

revision = "0034"
down_revision = "0033"

TABLES = """
ALTER TABLE publications
    ADD approvals integer NOT NULL DEFAULT 0,
    ADD put_away boolean NOT NULL DEFAULT false;
ALTER TABLE issues ADD approved boolean NOT NULL DEFAULT false;
ALTER TABLE puzzles ADD author text, ADD title text;
ALTER TABLE book_puzzles ADD page integer;
CREATE INDEX book_puzzles_puzzle_id_idx ON book_puzzles (puzzle_id);
ALTER TABLE uses
    ADD reason text,
    DROP CONSTRAINT uses_purpose_check,
    ADD CONSTRAINT uses_purpose_check CHECK (purpose IN
        ('edition', 'book', 'claim', 'published', 'reserved', 'retired'));
CREATE TABLE past_puzzles (
    publication_id integer REFERENCES publications,
    date date,
    slot smallint,
    number integer NOT NULL,
    puzzle_id bigint NOT NULL REFERENCES uses,
    wanted jsonb NOT NULL,
    PRIMARY KEY (publication_id, date, slot));
CREATE INDEX past_puzzles_puzzle_id_idx ON past_puzzles (puzzle_id)
"""
# A first use is exclusive, by the key of `uses`. These refuse every second one but a reprint.
# A follower needs no row: it prints its leader's editions, each on one date.
CHECK_EDITIONS = """
CREATE OR REPLACE FUNCTION check_editions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM new_rows JOIN uses USING (puzzle_id)
               WHERE retired_by IS NULL AND purpose <> 'edition') THEN
        RAISE restrict_violation USING MESSAGE = 'that puzzle has another use';
    END IF;
    RETURN NULL;
END $$
"""
CHECK_BOOK_PUZZLES = """
CREATE OR REPLACE FUNCTION check_book_puzzles() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM new_rows JOIN uses USING (puzzle_id) JOIN books ON books.name = book
               WHERE settings ->> 'reprint' IS NULL AND (purpose, uses.name) <> ('book', book)) THEN
        RAISE restrict_violation USING MESSAGE = 'that puzzle has another use';
    END IF;
    RETURN NULL;
END $$
"""
KEEP_LEADER = """
CREATE OR REPLACE FUNCTION keep_leader() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = 'a paper with issues keeps its leader and its delay';
END $$
"""
TRIGGERS = (
    """check_editions AFTER INSERT ON editions REFERENCING NEW TABLE AS new_rows
       EXECUTE FUNCTION check_editions()""",
    """check_book_puzzles AFTER INSERT ON book_puzzles REFERENCING NEW TABLE AS new_rows
       EXECUTE FUNCTION check_book_puzzles()""",
    """keep_leader BEFORE UPDATE ON publications FOR EACH ROW
       WHEN (OLD.assigned_through IS NOT NULL
             AND (OLD.leader_id, coalesce(OLD.settings ->> 'delay', '0'))
                 IS DISTINCT FROM (NEW.leader_id, coalesce(NEW.settings ->> 'delay', '0')))
       EXECUTE FUNCTION keep_leader()""",
)


def upgrade() -> None:
    for statement in (*TABLES.split(";"), CHECK_EDITIONS, CHECK_BOOK_PUZZLES, KEEP_LEADER):
        op.execute(statement)
    for trigger in TRIGGERS:
        op.execute(f"CREATE TRIGGER {trigger}")
