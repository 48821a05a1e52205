import json
import re

import pytest
from alembic.script import ScriptDirectory
from sqlalchemy import text

from models import schema
from models.database import open_engine
from models.schema import (
    MIGRATIONS,
    SchemaError,
    all_tables,
    known_revisions,
    migrate,
    require_current,
    upgrade,
)

# Alembic's own comparison overlooks checks and partial indexes, so Postgres describes both sides.
CATALOGUE = """
    SELECT table_name::text, concat_ws(' ', column_name, data_type, is_nullable, column_default,
                                       identity_generation)
    FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT conrelid::regclass::text, conname || ' ' || pg_get_constraintdef(oid)
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND contype <> 't'
"""


def catalogue(connection):
    rows = connection.execute(text(CATALOGUE))
    return {tuple(row) for row in rows if row[0] != "gridpress_version"}


def test_the_migrations_equal_the_models(connection, new_database):
    modelled = open_engine(new_database(empty=True))
    with modelled.begin() as other:
        indexed = "SELECT pg_get_functiondef('own_steps'::regproc)"
        other.exec_driver_sql(connection.scalar(text(indexed)))
        all_tables().create_all(other)
        assert catalogue(connection) == catalogue(other)
    modelled.dispose()


def test_file_names_give_the_revisions_in_order():
    chain = [script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()]
    assert known_revisions() == chain[::-1]


@pytest.mark.parametrize("step", [migrate, require_current])
def test_a_newer_schema_is_refused(connection, step):
    connection.execute(text("UPDATE gridpress_version SET version_num = '9999'"))
    with pytest.raises(SchemaError, match=r"9999.*newer.*upgrade Gridpress"):
        step(connection)


def test_a_long_migration_says_how_far_it_is(connection, next_release, monkeypatch):
    next_release()
    # An index that cannot be finished until its progress has been heard of.
    connection.exec_driver_sql("""
        CREATE TABLE slow AS SELECT 1 AS n;
        CREATE FUNCTION held(n integer) RETURNS integer LANGUAGE sql IMMUTABLE
        AS 'SELECT n FROM pg_advisory_xact_lock(1)'""")
    step = schema.MIGRATIONS / "versions" / "9000_next.py"
    head = step.read_text().partition("def upgrade")[0]
    step.write_text(f'{head}def upgrade(): op.execute("CREATE INDEX slow_idx ON slow (held(n))")')
    monkeypatch.setattr(schema, "SECONDS_BETWEEN_REPORTS", 0.01)
    heard = []
    with connection.engine.connect() as holder:
        holder.execute(text("SELECT pg_advisory_xact_lock(1)"))

        def hear(message):
            heard.append(message)
            if "% read" in message:
                holder.rollback()

        upgrade(connection, hear)
    assert heard[0].startswith("Upgrading the database")
    assert any(re.fullmatch(r"Building the index slow_idx: \d+% read", each) for each in heard)


def test_earlier_changes_keep_their_downloads_and_tell_whose_holiday_it_was(new_database):
    def resend(day, reason):
        page = {"publication": "a", "date": f"2027-03-0{day}", "slot": 1, "role": "puzzle"}
        return page | {"action": "send", "reason": reason, "files": [f"a{day}.pdf"]}

    files = json.dumps(
        [resend(1, "new puzzle"), resend(2, "new answer"), resend(3, "newly printed")]
    )
    engine = open_engine(new_database(empty=True))
    with engine.begin() as connection:
        migrate(connection, "0021")
        connection.exec_driver_sql(f"""
            INSERT INTO publications (slug, leader_id, settings)
                VALUES ('a', NULL, '{{}}'), ('b', 1, '{{}}'), ('c', 1, '{{}}');
            INSERT INTO downloads VALUES (1, '2027-03-01', 1, 'puzzle', 'eps', '2027-01-01'),
                (1, '2027-03-02', 1, 'puzzle', 'svg', '2027-03-01');
            INSERT INTO changes (publication_id, action, date, made_at, resend) VALUES
                (3, 'skip', '2027-03-05', '2027-01-15', '[]'),
                (1, 'skip', '2027-03-05', '2027-02-01', '{files}'),
                (2, 'skip', '2027-03-05', '2027-02-01', '{files}')
        """)
        migrate(connection)
        rows = connection.exec_driver_sql(
            "SELECT with_leader, resend FROM changes ORDER BY id"
        ).all()
    engine.dispose()
    assert [row.with_leader for row in rows] == [False, False, True]
    assert [each["downloaded"] for each in rows[1].resend] == [["a1.eps"], [], ["a3.eps"]]
