"""The ledger calls the id of files that were sent together what a mail calls it."""

from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    op.alter_column("deliveries", "parcel", new_column_name="message_id")
