"""Files that a destination refuses, an editor's word to overwrite, and files written by hand."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0018"
down_revision = "0017"

# Only a folder can have been written to by `daily`, and only for a data merge does it get grids.
MARK_EXTRAS = """
UPDATE deliveries SET extra = true
FROM destinations JOIN publications ON publications.id = destinations.publication_id
WHERE destinations.id = destination_id AND address LIKE '/%' AND (
    role = 'grid'
    OR role = 'answer' AND settings -> 'answer_file' IS DISTINCT FROM 'true'
    OR NOT settings -> 'formats' ? substring(file FROM '[^.]*$'))
"""


def upgrade() -> None:
    for table, name in (
        ("destinations", "in_conflict"),
        ("destinations", "overwrite"),
        ("deliveries", "extra"),
    ):
        op.add_column(table, sa.Column(name, sa.Boolean(), server_default="false", nullable=False))
    refused = sa.Column("refused", postgresql.JSONB(), server_default="{}", nullable=False)
    op.add_column("destinations", refused)
    op.add_column("publications", sa.Column("forgotten_through", sa.Date()))
    op.execute(MARK_EXTRAS)
    # So that every destination is tried at once, and its problem is worded afresh.
    op.execute("UPDATE destinations SET tried_for = NULL")
