"""The forms that the desk was sent lately, so that one sent twice is worked on once."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "sent_forms",
        sa.Column("form", sa.LargeBinary, nullable=False),
        sa.Column("typed", sa.LargeBinary, nullable=False),
        sa.Column("address", sa.Text),
        sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("form", name="sent_forms_pkey"),
    )
