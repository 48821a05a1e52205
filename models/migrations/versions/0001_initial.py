"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

# Each change folds in the rows that nobody else holds, so the table stays tiny and nobody waits.
ADD_TO_STOCK_COUNTS = """
CREATE OR REPLACE FUNCTION add_to_stock_counts(kind text, level text, used boolean, change bigint)
RETURNS void LANGUAGE sql AS $$
    WITH folded AS (
        DELETE FROM stock_counts WHERE id = ANY (ARRAY (
            SELECT id FROM stock_counts AS old
            WHERE (old.kind, old.level, old.used) = ($1, $2, $3) FOR UPDATE SKIP LOCKED))
        RETURNING puzzles)
    INSERT INTO stock_counts (kind, level, used, puzzles)
    SELECT $1, $2, $3, $4 + coalesce(sum(puzzles), 0) FROM folded
$$
"""
COUNT_STOCK = """
CREATE OR REPLACE FUNCTION count_stock() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP IN ('INSERT', 'UPDATE') THEN
        PERFORM add_to_stock_counts(kind, level, used, count(*))
        FROM new_rows GROUP BY kind, level, used;
    END IF;
    IF TG_OP IN ('UPDATE', 'DELETE') THEN
        PERFORM add_to_stock_counts(kind, level, used, -count(*))
        FROM old_rows GROUP BY kind, level, used;
    END IF;
    RETURN NULL;
END $$
"""
FLAG_USED = """
CREATE OR REPLACE FUNCTION flag_used() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE puzzles SET used = true
    WHERE id = ANY (ARRAY (SELECT puzzle_id FROM new_rows)) AND used IS DISTINCT FROM true;
    RETURN NULL;
END $$
"""
KEEP_USES = """
CREATE OR REPLACE FUNCTION keep_uses() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = 'a use is never taken back';
END $$
"""
TRIGGERS = (
    """count_inserts AFTER INSERT ON puzzles REFERENCING NEW TABLE AS new_rows
       EXECUTE FUNCTION count_stock()""",
    """count_updates AFTER UPDATE ON puzzles REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
       EXECUTE FUNCTION count_stock()""",
    """count_deletes AFTER DELETE ON puzzles REFERENCING OLD TABLE AS old_rows
       EXECUTE FUNCTION count_stock()""",
    """flag_used AFTER INSERT ON uses REFERENCING NEW TABLE AS new_rows
       EXECUTE FUNCTION flag_used()""",
    """keep_uses BEFORE DELETE OR TRUNCATE OR UPDATE OF puzzle_id ON uses
       EXECUTE FUNCTION keep_uses()""",
)


def upgrade() -> None:
    create_stock_tables()
    create_desk_tables()
    create_access_tables()
    # The puzzles that a job found wait only for a moment, so compressing them would be wasted.
    op.execute("ALTER TABLE jobs ALTER COLUMN found SET STORAGE EXTERNAL")
    for function in (ADD_TO_STOCK_COUNTS, COUNT_STOCK, FLAG_USED, KEEP_USES):
        op.execute(function)
    for trigger in TRIGGERS:
        op.execute(f"CREATE TRIGGER {trigger}")


def create_stock_tables() -> None:
    op.create_table(
        "batches",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("request", postgresql.JSONB(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("level", sa.Text()),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("repeat", sa.Integer(), nullable=False),
        sa.Column("priority", sa.SmallInteger(), nullable=False),
        sa.Column("requested", sa.Integer(), nullable=False),
        sa.Column("stored", sa.Integer(), server_default="0", nullable=False),
        sa.Column("status", sa.Text(), server_default="queued", nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("engine_version", sa.SmallInteger(), nullable=False),
        sa.Column("continued_as", sa.Integer()),
        sa.Column("job_quota", sa.Integer(), nullable=False),
        sa.Column("job_attempts", sa.Integer(), nullable=False),
        sa.Column("patience", sa.Integer(), nullable=False),
        sa.Column("jobs_done", sa.Integer(), server_default="0", nullable=False),
        sa.Column("fruitless", sa.Integer(), server_default="0", nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.CheckConstraint("(status = 'done') = (stored = requested)", name="batches_done_check"),
        sa.CheckConstraint(
            "(status IN ('queued', 'running')) = (finished_at IS NULL)",
            name="batches_finished_check",
        ),
        sa.CheckConstraint(
            "status IN ('queued', 'running', 'done', 'exhausted', 'cancelled', 'failed')",
            name="batches_status_check",
        ),
        sa.CheckConstraint("stored BETWEEN 0 AND requested", name="batches_stored_check"),
        sa.ForeignKeyConstraint(["continued_as"], ["batches.id"], name="batches_continued_as_fkey"),
        sa.PrimaryKeyConstraint("id", name="batches_pkey"),
        sa.UniqueConstraint("seed", "request", "repeat", name="batches_seed_request_repeat_key"),
    )
    op.create_index(
        "batches_unfinished_idx", "batches", ["id"], postgresql_where=sa.text("finished_at IS NULL")
    )
    op.create_table(
        "claims",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("options", postgresql.JSONB(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("name", name="claims_pkey"),
    )
    op.create_table(
        "stock_counts",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("used", sa.Boolean(), nullable=False),
        sa.Column("puzzles", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="stock_counts_pkey"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column("batch_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), server_default="queued", nullable=False),
        sa.Column("tries", sa.Integer(), server_default="0", nullable=False),
        sa.Column("sent_at", sa.DateTime(timezone=True)),
        sa.Column("lease", sa.Text()),
        sa.Column("worker", sa.Text()),
        sa.Column("lease_until", sa.DateTime(timezone=True)),
        sa.Column("found", sa.Text()),
        sa.Column("stored", sa.Integer()),
        sa.Column("error", sa.Text()),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.CheckConstraint("(status = 'found') = (found IS NOT NULL)", name="jobs_found_check"),
        sa.CheckConstraint(
            "(status = 'running') = (lease_until IS NOT NULL)", name="jobs_lease_check"
        ),
        sa.CheckConstraint(
            "status IN ('queued', 'running', 'found', 'done')", name="jobs_status_check"
        ),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="jobs_batch_id_fkey"),
        sa.PrimaryKeyConstraint("id", name="jobs_pkey"),
        sa.UniqueConstraint("batch_id", "number", name="jobs_batch_id_number_key"),
    )
    op.create_index(
        "jobs_finished_at_idx",
        "jobs",
        ["finished_at"],
        postgresql_where=sa.text("finished_at IS NOT NULL"),
    )
    op.create_index(
        "jobs_open_idx", "jobs", ["batch_id"], postgresql_where=sa.text("status <> 'done'")
    )
    op.create_table(
        "puzzles",
        sa.Column("id", sa.BigInteger(), sa.Identity(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("rating", sa.Double(), nullable=False),
        sa.Column("minutes", sa.Double()),
        sa.Column("batch_id", sa.Integer()),
        sa.Column("clues", sa.SmallInteger(), nullable=False),
        sa.Column("grader_version", sa.SmallInteger(), nullable=False),
        sa.Column("rating_exact", sa.Boolean(), nullable=False),
        sa.Column("used", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("symmetry", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("puzzle", sa.Text(), nullable=False),
        sa.Column("solution", sa.Text(), nullable=False),
        sa.Column("techniques", sa.JSON(), nullable=False),
        sa.Column("regions", sa.Text()),
        sa.Column("source", sa.Text()),
        sa.CheckConstraint(
            "octet_length(regions) = octet_length(puzzle)", name="puzzles_regions_check"
        ),
        sa.CheckConstraint("octet_length(fingerprint) = 16", name="puzzles_fingerprint_check"),
        sa.CheckConstraint(
            "octet_length(puzzle) = octet_length(solution)", name="puzzles_cells_check"
        ),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="puzzles_batch_id_fkey"),
        sa.PrimaryKeyConstraint("id", name="puzzles_pkey"),
        sa.UniqueConstraint("fingerprint", name="puzzles_fingerprint_key"),
    )
    op.create_index("puzzles_batch_id_id_idx", "puzzles", ["batch_id", "id"])
    op.create_index(
        "puzzles_shelf_idx", "puzzles", ["kind", "used", "level", "id", "symmetry", "minutes"]
    )
    op.create_index(
        "puzzles_solution_key",
        "puzzles",
        [sa.literal_column("hashtextextended(kind || solution, 0)")],
        unique=True,
        postgresql_where=sa.text("batch_id IS NOT NULL"),
    )
    op.create_table(
        "targets",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.Column("keep", sa.Integer(), nullable=False),
        sa.Column("batch_id", sa.Integer()),
        sa.Column("setbacks", sa.Integer(), server_default="0", nullable=False),
        sa.CheckConstraint("keep > 0", name="targets_keep_check"),
        sa.ForeignKeyConstraint(["batch_id"], ["batches.id"], name="targets_batch_id_fkey"),
        sa.PrimaryKeyConstraint("kind", "level", name="targets_pkey"),
    )
    op.create_table(
        "uses",
        sa.Column("puzzle_id", sa.BigInteger(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column(
            "used_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False
        ),
        sa.CheckConstraint(
            "purpose IN ('edition', 'book', 'claim', 'published', 'retired')",
            name="uses_purpose_check",
        ),
        sa.ForeignKeyConstraint(["puzzle_id"], ["puzzles.id"], name="uses_puzzle_id_fkey"),
        sa.PrimaryKeyConstraint("puzzle_id", name="uses_pkey"),
    )
    op.create_index("uses_purpose_name_puzzle_id_idx", "uses", ["purpose", "name", "puzzle_id"])


def create_desk_tables() -> None:
    op.create_table(
        "publications",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("leader_id", sa.Integer()),
        sa.Column("settings", postgresql.JSONB(), nullable=False),
        sa.Column("font", sa.LargeBinary()),
        sa.Column("bold_font", sa.LargeBinary()),
        sa.Column("assigned_through", sa.Date()),
        sa.Column("delivery_problem", sa.Text()),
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
        sa.Column("resend", postgresql.JSONB(), nullable=False),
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
        sa.Column("retired_by", sa.Integer()),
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


def create_access_tables() -> None:
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column(
            "created_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
        ),
        sa.Column("last_used_at", sa.DateTime(timezone=True)),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("id", name="tokens_pkey"),
        sa.UniqueConstraint("digest", name="tokens_digest_key"),
    )
    op.create_index(
        "tokens_name_key",
        "tokens",
        ["name"],
        unique=True,
        postgresql_where=sa.text("revoked_at IS NULL"),
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("token_id", sa.Integer()),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"], name="sessions_token_id_fkey"),
        sa.PrimaryKeyConstraint("digest", name="sessions_pkey"),
    )
    op.create_table(
        "submissions",
        sa.Column("token_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("options", postgresql.JSONB(), nullable=False),
        sa.Column("batch_ids", postgresql.ARRAY(sa.Integer()), nullable=False),
        sa.ForeignKeyConstraint(["token_id"], ["tokens.id"], name="submissions_token_id_fkey"),
        sa.PrimaryKeyConstraint("token_id", "key", name="submissions_pkey"),
    )
