"""The tables of tokens, of the desk's sessions, and of what each token has submitted."""

from sqlalchemy import (
    Column,
    DateTime,
    ForeignKey,
    Identity,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    func,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from models.tables import metadata

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, Identity(), primary_key=True),
    Column("name", Text, nullable=False),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("created_at", DateTime(timezone=True), nullable=False, server_default=func.now()),
    Column("last_used_at", DateTime(timezone=True)),
    Column("revoked_at", DateTime(timezone=True)),
    Index("tokens_name_key", "name", unique=True, postgresql_where=text("revoked_at IS NULL")),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    # Null for a sign-in link, which is good for opening one session and for nothing else.
    Column("token_id", ForeignKey("tokens.id")),
    Column("expires_at", DateTime(timezone=True), nullable=False),
    info={"backed_up": False},
)

submissions = Table(
    "submissions",
    metadata,
    Column("token_id", ForeignKey("tokens.id"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("options", JSONB, nullable=False),
    Column("batch_ids", ARRAY(Integer), nullable=False),
)
