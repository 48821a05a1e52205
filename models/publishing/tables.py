"""The tables of publications, editions and books."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    Date,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    SmallInteger,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

from models.tables import metadata

publications = Table(
    "publications",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("slug", Text, nullable=False, unique=True),
    # The publication that this one follows.
    Column("leader_id", ForeignKey("publications.id")),
    Column("settings", JSONB, nullable=False),
    Column("font", LargeBinary),
    Column("bold_font", LargeBinary),
    # Issues are assigned after this date only, even if the one on it was withdrawn since.
    Column("assigned_through", Date),
    # Why the latest delivery stopped, if it did.
    Column("delivery_problem", Text),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    CheckConstraint("leader_id <> id", "leader"),
)

# An issue's number is its place among these rows, so numbers can have no gaps.
issues = Table(
    "issues",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("date", Date, primary_key=True),
)

# Every deliberate change to what was assigned. It is what allows delivery to replace a file.
changes = Table(
    "changes",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("publication_id", ForeignKey("publications.id"), nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("date", Date, nullable=False),
    Column(
        "made_at", DateTime(timezone=True), nullable=False, server_default=func.clock_timestamp()
    ),
    Column("resend", JSONB, nullable=False),
    CheckConstraint("action IN ('swap', 'skip', 'unskip', 'reassign', 'correction')", "action"),
)

# A leader's puzzles by date, which its followers print too. Replaced ones stay, as history.
editions = Table(
    "editions",
    metadata,
    Column("puzzle_id", BigInteger, ForeignKey("uses.puzzle_id"), primary_key=True),
    Column("leader_id", ForeignKey("publications.id"), nullable=False, index=True),
    Column("date", Date, nullable=False),
    Column("slot", SmallInteger, nullable=False),
    # The slot of the week as it was then, with the level and the symbols that were printed.
    Column("wanted", JSONB, nullable=False),
    Column("retired_by", ForeignKey("changes.id")),
    CheckConstraint("slot >= 1", "slot"),
    Index(
        "editions_current_key",
        "leader_id",
        "date",
        "slot",
        unique=True,
        postgresql_where=text("retired_by IS NULL"),
    ),
)

books = Table(
    "books",
    metadata,
    Column("name", Text, primary_key=True),
    # The mix, or the issues that are reprinted.
    Column("recipe", JSONB, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
)

book_puzzles = Table(
    "book_puzzles",
    metadata,
    Column("book", ForeignKey("books.name"), primary_key=True),
    Column("puzzle_id", BigInteger, ForeignKey("uses.puzzle_id"), primary_key=True),
    Column("wanted", JSONB, nullable=False),
)
