"""Every book has settings, which say what it holds and how it looks, and a version."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"

LEVELS = ["beginner", "easy", "medium", "hard", "expert", "diabolical", "extreme"]

BOOKS = """
    SELECT name, recipe, look, pages, (SELECT count(*) FROM book_puzzles WHERE book = name)
    FROM books WHERE NOT has_file
"""
# What a task that changes a book was reviewed against is unknown, so it needs a new review.
TASKS = """
    UPDATE tasks SET options = jsonb_strip_nulls(jsonb_build_object(
        'now', given -> 'now',
        'version', CASE WHEN (given ->> 'replace')::boolean THEN 'unknown' ELSE '' END,
        'keys', (given -> 'keys') - 'from' - 'to'
            || jsonb_build_object('start', given #> '{keys,from}', 'end', given #> '{keys,to}')
    ))
    FROM (SELECT id AS task, options::jsonb AS given FROM tasks WHERE action = 'book') AS asked
    WHERE id = task
"""


def given(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if value is not None}


def settings_of(name: str, recipe: Any, look: Any, pages: int, puzzles: int) -> dict[str, Any]:
    """Its last look has the defaults filled in. One with no look gets that of plain flags."""
    settings: dict[str, Any] = {"name": name, "minutes": True} | given(look or {})
    settings["cover"] = given(settings.get("cover", {}))
    # Unless it is asked for, 2 to a page gives way to a large grid. Only the length tells which.
    usual = 1 if settings.get("large_print") else 2
    if settings.get("per_page") == usual and pages >= puzzles + puzzles // 12 + 8:
        del settings["per_page"]
    if "reprint" in recipe:
        dates = {"start": recipe["first"], "end": recipe["last"]}
        return settings | {"reprint": recipe["reprint"]} | dates
    parts = sorted(recipe["mix"], key=lambda part: LEVELS.index(part["level"]))
    return settings | {"section": [given(part) for part in parts]}


def upgrade() -> None:
    connection = op.get_bind()
    op.execute(
        "ALTER TABLE books ADD has_file bool, ADD version text, ADD title text, ADD trim text"
    )
    op.execute("""
        UPDATE books SET has_file = settings IS NOT NULL, version = left(md5(name), 16),
                         title = look ->> 'title', trim = look ->> 'trim'
    """)
    for name, *rest in connection.execute(sa.text(BOOKS)).all():
        fill = sa.text("UPDATE books SET settings = CAST(:settings AS jsonb) WHERE name = :name")
        connection.execute(fill, {"name": name, "settings": json.dumps(settings_of(name, *rest))})
    op.execute("""
        ALTER TABLE books DROP recipe, DROP look, ALTER settings SET NOT NULL,
                          ALTER has_file SET NOT NULL, ALTER version SET NOT NULL
    """)
    op.execute(TASKS)
