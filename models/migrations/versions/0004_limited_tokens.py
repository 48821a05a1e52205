"""Tokens that are limited to some publications, or to reading. Those that exist are neither."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("tokens", sa.Column("publications", ARRAY(sa.Text)))
    op.add_column(
        "tokens", sa.Column("read_only", sa.Boolean, nullable=False, server_default="false")
    )
