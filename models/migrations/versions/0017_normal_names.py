"""One normal form for the names of books, claims and tokens. Rows that share one all stay."""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2012\u2013\u2014", "''\"\"----")


def normal_name(name: str) -> str:
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(x for x in BLANK.sub("", plain) if unicodedata.category(x) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).translate(AS_TYPED).split())


def upgrade() -> None:
    connection = op.get_bind()
    for table, live in (("books", "true"), ("claims", "true"), ("tokens", "revoked_at IS NULL")):
        op.execute(f"ALTER TABLE {table} ADD name_key text, ADD namesake int NOT NULL DEFAULT 0")
        names = connection.scalars(sa.text(f"SELECT DISTINCT name FROM {table}")).all()
        fill = f"""
            UPDATE {table} SET name_key = given.key
            FROM unnest(CAST(:names AS text[]), CAST(:keys AS text[])) AS given (name, key)
            WHERE {table}.name = given.name"""
        connection.execute(sa.text(fill), {"names": names, "keys": list(map(normal_name, names))})
        op.execute(f"""
            UPDATE {table} SET namesake = ranked.place - 1
            FROM (SELECT name, row_number()
                         OVER (PARTITION BY name_key ORDER BY created_at, name) AS place
                  FROM {table} WHERE {live}) AS ranked
            WHERE {table}.name = ranked.name AND {live}""")
        op.alter_column(table, "name_key", nullable=False)
        op.execute(f"""
            CREATE UNIQUE INDEX {table}_name_key_namesake_idx ON {table} (name_key, namesake)
            WHERE {live}""")
