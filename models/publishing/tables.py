"""The tables of publications, editions, deliveries and books."""

from sqlalchemy import (
    BigInteger,
    Boolean,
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
    UniqueConstraint,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from models.names import name_columns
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
    # Always a PNG.
    Column("logo", LargeBinary),
    # Issues are assigned after this date only, even if the one on it was withdrawn since.
    Column("assigned_through", Date),
    # Why the issues that are due cannot be assigned, if they cannot.
    Column("delivery_problem", Text),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    # How often its settings were stored again.
    Column("updates", Integer, nullable=False, server_default="0"),
    # The state of its calendar when all that was due was last found assigned.
    Column("assigned_for", Text),
    # Issues up to this date may have been sent, though a restored ledger does not know of it.
    Column("forgotten_through", Date),
    # How often some of its issues were approved.
    Column("approvals", Integer, nullable=False, server_default="0"),
    # Whether lists leave it out, once it has ended.
    Column("put_away", Boolean, nullable=False, server_default="false"),
    CheckConstraint("leader_id <> id", "leader"),
)

# An issue's number is its place among these rows, so numbers can have no gaps.
issues = Table(
    "issues",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("date", Date, primary_key=True),
    # It counts only in a paper with `approval`.
    Column("approved", Boolean, nullable=False, server_default="false"),
)

# What a paper printed before its `start`, from its archive. Each date is among its issues too.
past_puzzles = Table(
    "past_puzzles",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("date", Date, primary_key=True),
    Column("slot", SmallInteger, primary_key=True),
    Column("number", Integer, nullable=False),
    Column("puzzle_id", BigInteger, ForeignKey("uses.puzzle_id"), nullable=False, index=True),
    Column("wanted", JSONB, nullable=False),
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
    # For a follower's skip: whether it was made in the leader, and so may be undone there.
    Column("with_leader", Boolean, nullable=False, server_default="false"),
    # Stands for the calendar as it was, if a later change can lead back to that.
    Column("state_before", Text),
    # Whether one has, before any file left by hand.
    Column("undone", Boolean, nullable=False, server_default="false"),
    CheckConstraint(
        "action IN ('swap', 'skip', 'unskip', 'reassign', 'correction', 'update', 'redraw')",
        "action",
    ),
)

# A leader's puzzles by date, which its followers print too. Replaced ones stay, as history.
# A follower with a `delay` has rows of its own for the puzzles that it swapped. As a puzzle has one
# date, and a trigger keeps a running paper's leader and delay, no paper can print it twice.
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

# Every place that a paper's files have gone to, and how the latest try went.
destinations = Table(
    "destinations",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("publication_id", ForeignKey("publications.id"), nullable=False),
    # A folder's absolute path, or a URL. It never holds a password.
    Column("address", Text, nullable=False),
    # Whether it is or was in `deliver_to`. The others are folders that were exported to by hand.
    Column("is_client", Boolean, nullable=False, server_default="false"),
    # The day on which unattended delivery began. Null once it has left `deliver_to`.
    Column("since", Date),
    # The state of the paper's calendar when the latest try began.
    Column("tried_for", Text),
    # For a folder: the size, time and inode of the files that must stay in it, by name.
    Column("left_as", JSONB, nullable=False, server_default="{}"),
    Column("problem", Text),
    # In a row.
    Column("failures", Integer, nullable=False, server_default="0"),
    # When to go there again though the paper has not changed. Null while all is settled.
    Column("retry_at", DateTime(timezone=True)),
    # When it last took a file.
    Column("delivered_at", DateTime(timezone=True)),
    # Coming files that a sender left unconfirmed, and that may yet land on top of a correction.
    Column("in_doubt", ARRAY(Text), nullable=False, server_default="{}"),
    # By name, the files that it will not take or give up: a `RefusedFile` each.
    Column("refused", JSONB, nullable=False, server_default="{}"),
    # Whether the problem is that it holds something which the database cannot explain.
    Column("in_conflict", Boolean, nullable=False, server_default="false"),
    # Somebody's word that the database is right. It lasts until a try succeeds.
    Column("overwrite", Boolean, nullable=False, server_default="false"),
    UniqueConstraint("publication_id", "address"),
    info={"logged": False},
)

# Each revision of each file. The row is stored before the file is sent, and confirmed after.
deliveries = Table(
    "deliveries",
    metadata,
    Column("destination_id", ForeignKey("destinations.id"), primary_key=True),
    Column("file", Text, primary_key=True),
    # 1 at first, and one more whenever the file is replaced or withdrawn.
    Column("revision", Integer, primary_key=True),
    # If so, the other columns describe the file that was taken back.
    Column("withdrawn", Boolean, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("date", Date, nullable=False, index=True),
    Column("slot", SmallInteger, nullable=False),
    Column("role", Text, nullable=False),
    Column("number", Integer, nullable=False),
    # Of the puzzles on the page, and of those whose answers are on it.
    Column("fingerprints", ARRAY(Text), nullable=False),
    Column("answer_fingerprints", ARRAY(Text), nullable=False),
    # Stands for the symbols in which they are printed.
    Column("lettering", Text, nullable=False),
    # Stands for all that the file was drawn from.
    Column("design", Text, nullable=False),
    # Shared by files that were sent together, and part of their Message-ID.
    Column("message_id", Text),
    # Null while it is only an intent, which may or may not have arrived.
    Column("sent_at", DateTime(timezone=True)),
    # Whether the paper's settings asked for no such file, as with `daily --format`.
    Column("extra", Boolean, nullable=False, server_default="false"),
    info={"logged": False},
)

# The pages that an editor has downloaded, and so may have been sent on by hand.
downloads = Table(
    "downloads",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("date", Date, primary_key=True),
    Column("slot", SmallInteger, primary_key=True),
    Column("role", Text, primary_key=True),
    Column("format", Text, primary_key=True),
    Column("last_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    info={"logged": False},
)

# An editor's word that the paper's files have gone again, for every change up to this one.
resendings = Table(
    "resendings",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("change_id", ForeignKey("changes.id"), primary_key=True),
)

# What a paper's readers made of each puzzle. It is one row of counts, however many played.
plays = Table(
    "plays",
    metadata,
    Column("publication_id", ForeignKey("publications.id"), primary_key=True),
    Column("date", Date, primary_key=True),
    Column("puzzle_id", BigInteger, ForeignKey("puzzles.id"), primary_key=True),
    Column("starts", Integer, nullable=False),
    Column("solves", Integer, nullable=False),
    # How many solves fell in each band of time: see `Tally`.
    Column("times", ARRAY(Integer), nullable=False),
    info={"logged": False},
)

books = Table(
    "books",
    metadata,
    Column("name", Text, primary_key=True),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    # Its keys, however they were given.
    Column("settings", JSONB, nullable=False),
    # If so, flags change its look for one build only, as it is the file that says what it is.
    Column("has_file", Boolean, nullable=False),
    # Another whenever its keys, files or puzzles change.
    Column("version", Text, nullable=False),
    # These three are of the last build, where that is known.
    Column("title", Text),
    Column("trim", Text),
    Column("pages", Integer),
    # Its puzzles were chosen before pages were planned ahead. While it keeps them, its lessons take
    # the pages that they need, and its cover is `tiles` by default, as both may be in print.
    Column("early_layout", Boolean, nullable=False, server_default="false"),
    *name_columns(),
)

book_files = Table(
    "book_files",
    metadata,
    Column("book", ForeignKey("books.name"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

book_puzzles = Table(
    "book_puzzles",
    metadata,
    Column("book", ForeignKey("books.name"), primary_key=True),
    Column("puzzle_id", BigInteger, ForeignKey("uses.puzzle_id"), primary_key=True),
    Column("wanted", JSONB, nullable=False),
    # The number that it is printed with, and its section, counted from 0.
    Column("number", Integer, nullable=False),
    Column("section", SmallInteger, nullable=False),
    # In the last build, where that is known.
    Column("page", Integer),
    Index(None, "puzzle_id"),
)

book_builds = Table(
    "book_builds",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("book", ForeignKey("books.name"), nullable=False, index=True),
    Column("built_at", DateTime(timezone=True), nullable=False),
    Column("version", Text, nullable=False),
    Column("pages", Integer, nullable=False),
    # The keys as they were printed, and in words how they and the puzzles differ from the last.
    Column("settings", JSONB, nullable=False),
    Column("changes", ARRAY(Text), nullable=False),
    # The task that has its PDFs, for as long as tasks are kept.
    Column("task_id", Integer),
)
