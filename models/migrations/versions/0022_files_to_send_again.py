"""A change records which of its files were downloaded, who skipped, and whether it was undone."""

import json
from datetime import date

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE changes
            ADD COLUMN with_leader boolean NOT NULL DEFAULT false,
            ADD COLUMN state_before text,
            ADD COLUMN undone boolean NOT NULL DEFAULT false,
            DROP CONSTRAINT changes_action_check,
            ADD CONSTRAINT changes_action_check CHECK (action IN
                ('swap', 'skip', 'unskip', 'reassign', 'correction', 'update', 'redraw'))
    """)
    # A skip in several papers left a row for each, with the same files, at nearly the same time.
    op.execute("""
        UPDATE changes AS own SET with_leader = true
        FROM publications AS follower, changes AS led
        WHERE follower.id = own.publication_id AND led.publication_id = follower.leader_id
            AND own.action = 'skip' AND led.action = 'skip'
            AND own.date = led.date AND own.resend = led.resend
            AND own.made_at BETWEEN led.made_at AND led.made_at + interval '2 seconds'
    """)
    _complete_files(op.get_bind())
    # When a file was last downloaded is unknown, so it counts as now.
    op.execute("""
        ALTER TABLE downloads
            DROP COLUMN first_at,
            ADD COLUMN last_at timestamptz NOT NULL DEFAULT now()
    """)


def _complete_files(connection: sa.Connection) -> None:
    formats: dict[tuple[object, ...], list[tuple[str, object]]] = {}
    for slug, day, slot, role, extension, at in connection.exec_driver_sql(
        "SELECT slug, date, slot, role, format, first_at FROM downloads "
        "JOIN publications ON id = publication_id"
    ):
        for key in ((slug, day, slot, role), (slug, day.year, day.month)):
            formats.setdefault(key, []).append((extension, at))
    changes = connection.exec_driver_sql("SELECT id, made_at, resend FROM changes").all()
    for change_id, made_at, resend in changes:
        for each in resend:
            day, stem = date.fromisoformat(each["date"]), each["files"][0].rpartition(".")[0]
            is_added = each["reason"] == "newly printed"
            place = (day.year, day.month) if is_added else (day, each["slot"], each["role"])
            taken = formats.get((each["publication"], *place), ())
            each["downloaded"] = sorted({f"{stem}.{ext}" for ext, at in taken if at <= made_at})
        connection.execute(
            sa.text("UPDATE changes SET resend = CAST(:resend AS jsonb) WHERE id = :id"),
            {"resend": json.dumps(resend), "id": change_id},
        )
