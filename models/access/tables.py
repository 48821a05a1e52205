"""The tables of tokens, of the desk's sessions, and of what each token has submitted."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from models.names import name_columns
from models.tables import metadata

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("id", sa.Integer, sa.Identity(), primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.LargeBinary, nullable=False, unique=True),
    sa.Column(
        "created_at", sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now()
    ),
    sa.Column("last_used_at", sa.DateTime(timezone=True)),
    sa.Column("revoked_at", sa.DateTime(timezone=True)),
    # The slugs of the papers that it is limited to. Null if it is not limited.
    sa.Column("publications", ARRAY(sa.Text)),
    sa.Column("read_only", sa.Boolean, nullable=False, server_default="false"),
    sa.Index(
        "tokens_name_key", "name", unique=True, postgresql_where=sa.text("revoked_at IS NULL")
    ),
    *name_columns(postgresql_where=sa.text("revoked_at IS NULL")),
)

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    # Null for a sign-in link, which is good for opening one session and for nothing else.
    sa.Column("token_id", sa.ForeignKey("tokens.id")),
    sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
    info={"backed_up": False},
)

submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("token_id", sa.ForeignKey("tokens.id"), primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("options", JSONB, nullable=False),
    sa.Column("batch_ids", ARRAY(sa.Integer), nullable=False),
)

sent_forms = sa.Table(
    "sent_forms",
    metadata,
    # Digests: of the token, address and key of a form on the desk, and of what was typed into it.
    sa.Column("form", sa.LargeBinary, primary_key=True),
    sa.Column("typed", sa.LargeBinary, nullable=False),
    # The page that it led to. Null while it is being worked on.
    sa.Column("address", sa.Text),
    sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
    info={"backed_up": False},
)

signing_keys = sa.Table(
    "signing_keys",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("secret", sa.Text, nullable=False),
)
