"""A publication's logo, kept with it as its fonts are."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("publications", sa.Column("logo", sa.LargeBinary))
