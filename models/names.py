"""The names that people give to books, claims and tokens.

"March pack" and "march  pack" are one name, and so are two that differ by a no-break space. A row
keeps its name as it was first typed, which is what is shown and what other rows refer to.
"""

import re
import unicodedata
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultExecutionContext

from gridpress.errors import RequestError

# Invisible, though not in Unicode's category of format characters: fillers and variation selectors.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# What a word processor puts in place of typed quotes and hyphens.
_AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2012\u2013\u2014", "''\"\"----")
# Controls, line breaks, halves of a character, and characters that Unicode has yet to define.
_UNPRINTABLE = {"Cc", "Zl", "Zp", "Cs", "Cn"}


def normal_name(name: str) -> str:
    """What all spellings of a name share. It is stored, so a change here needs a migration."""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    visible = "".join(x for x in _BLANK.sub("", plain) if unicodedata.category(x) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).translate(_AS_TYPED).split())


def check_name(name: str, of: str, longest: int, *, at: str = "name") -> None:
    """Refuse what a new book, claim or token cannot be called."""
    printable = _UNPRINTABLE.isdisjoint(map(unicodedata.category, name))
    if len(name) > longest or not printable or not normal_name(name):
        words = "a {of}'s name must be 1 to {longest} printable characters"
        raise RequestError(words, code="bad_name", at=at, of=of, longest=longest)


def stored_name(
    connection: sa.Connection, table: sa.Table, typed: str, *among: sa.ColumnElement[bool]
) -> str | None:
    """The name of the row that `typed` means, if there is one. An exact spelling wins."""
    key = normal_name(typed)
    if "\0" in key or key != key.encode(errors="replace").decode():
        return None  # Postgres can hold neither.
    query = sa.select(table.c.name).where(table.c.name_key == key, *among).distinct()
    names = connection.scalars(query.order_by(table.c.name)).all()
    if typed in names:
        return typed
    if len(names) > 1:
        words = "{typed!r} may mean {names}; type one of them exactly"
        choices = " or ".join(map(repr, names))
        raise RequestError(words, code="ambiguous_name", typed=typed, names=choices)
    return names[0] if names else None


def name_columns(**index_options: Any) -> tuple[sa.Column[str], sa.Column[int], sa.Index]:
    """For a table with a `name`, so that it refuses a second spelling. An insert fills them in."""
    return (
        sa.Column("name_key", sa.Text, nullable=False, default=_key_of_new_row),
        # Above 0 only in a migrated row whose name is a second spelling of an older row's.
        sa.Column("namesake", sa.Integer, nullable=False, server_default="0"),
        sa.Index(None, "name_key", "namesake", unique=True, **index_options),
    )


def _key_of_new_row(context: DefaultExecutionContext) -> str:
    return normal_name(context.get_current_parameters()["name"])  # type: ignore[no-untyped-call]
