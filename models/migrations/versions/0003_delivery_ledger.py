"""The delivery ledger."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0003"
down_revision = "0002"

# Release 1.0.0 took a URL for a folder's name, and stored it with any password that it held.
MASK_PASSWORDS = r"""
UPDATE publications
SET settings = jsonb_set(settings, '{deliver_to}', to_jsonb(
        regexp_replace(settings ->> 'deliver_to', login, '\1***@', 'i'))),
    delivery_problem = NULL
FROM (VALUES ('(/[a-z][a-z0-9+.-]+:/[^/:]*:).*@')) AS pattern (login)
WHERE settings ->> 'deliver_to' ~* login
"""


def upgrade() -> None:
    op.execute(MASK_PASSWORDS)
    op.add_column(
        "publications", sa.Column("updates", sa.Integer(), server_default="0", nullable=False)
    )
    op.add_column("publications", sa.Column("assigned_for", sa.Text()))
    op.create_table(
        "destinations",
        sa.Column("id", sa.Integer(), sa.Identity(), nullable=False),
        sa.Column("publication_id", sa.Integer(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("is_client", sa.Boolean(), server_default="false", nullable=False),
        sa.Column("since", sa.Date()),
        sa.Column("tried_for", sa.Text()),
        sa.Column("left_as", postgresql.JSONB(), server_default="{}", nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("retry_at", sa.DateTime(timezone=True)),
        sa.Column("delivered_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["publication_id"], ["publications.id"], name=op.f("destinations_publication_id_fkey")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("destinations_pkey")),
        sa.UniqueConstraint(
            "publication_id", "address", name=op.f("destinations_publication_id_address_key")
        ),
    )
    op.create_table(
        "deliveries",
        sa.Column("destination_id", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("slot", sa.SmallInteger(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("fingerprints", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("answer_fingerprints", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.Column("lettering", sa.Text(), nullable=False),
        sa.Column("design", sa.Text(), nullable=False),
        sa.Column("parcel", sa.Text()),
        sa.Column("sent_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["destination_id"], ["destinations.id"], name=op.f("deliveries_destination_id_fkey")
        ),
        sa.PrimaryKeyConstraint("destination_id", "file", "revision", name=op.f("deliveries_pkey")),
    )
    op.create_index(op.f("deliveries_date_idx"), "deliveries", ["date"])
