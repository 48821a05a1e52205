"""What makes a request safe to send twice: the API's idempotency keys, and the desk's forms."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection, Engine, Executable, case, delete, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, insert

from models.database import take_turns
from models.tables import metadata

FORMS_REMEMBERED_FOR = timedelta(days=1)
_FORM_ABANDONED_AFTER = timedelta(seconds=60)
"""No request works for so long, so the process that took the form up has gone."""
_POLL_SECONDS = 0.1
# A string as HTTP's structured fields write it (RFC 8941): a backslash escapes a quote or itself.
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')

submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("token_id", sa.ForeignKey("tokens.id"), primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("options", JSONB, nullable=False),
    sa.Column("batch_ids", ARRAY(sa.Integer), nullable=False),
    # The key without the quotes that it may have been sent in.
    sa.Column("bare_key", sa.Text, nullable=False),
    sa.Index(None, "token_id", "bare_key"),
)

sent_forms = sa.Table(
    "sent_forms",
    metadata,
    # Digests: of the token, address and key of a form on the desk, and of what was typed into it.
    sa.Column("form", sa.LargeBinary, primary_key=True),
    sa.Column("typed", sa.LargeBinary, nullable=False),
    # The page that it led to. Null while it is being worked on.
    sa.Column("address", sa.Text),
    sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
    info={"backed_up": False},
)
_c = sent_forms.c


class Submission(NamedTuple):
    options: dict[str, Any]
    """Those that its batches do not record."""
    batch_ids: list[int]


def find_submission(connection: Connection, token_id: int, key: str) -> Submission | None:
    """Wait for the sole right to a token's key, bare or in quotes. An exact spelling wins."""
    take_turns(connection, f"submission {token_id} {_bare(key)}")
    c = submissions.c
    known = select(c.options, c.batch_ids).where(c.token_id == token_id, c.bare_key == _bare(key))
    row = connection.execute(known.order_by(c.key != key)).first()
    return Submission(*row) if row else None


def record_submission(
    connection: Connection, token_id: int, key: str, options: dict[str, Any], batch_ids: list[int]
) -> None:
    record = insert(submissions).values(token_id=token_id, key=key, bare_key=_bare(key))
    connection.execute(record.values(options=options, batch_ids=batch_ids))


def _bare(key: str) -> str:
    quoted = _QUOTED.fullmatch(key)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else key


def once(
    engine: Engine, form: Iterable[object], typed: Iterable[object], work: Callable[[], str]
) -> str:
    """The address that `work` gives, or gave when this form was last sent with these values.

    A repeat that arrives while the first is being worked on waits for it.
    """
    which, values = _digest(form), _digest(typed)
    led_to = select(_c.address).where(_c.form == which, _c.typed == values)
    while True:
        with engine.begin() as connection:
            if _take_up(connection, which, values):
                break
            if earlier := connection.scalar(led_to):
                return str(earlier)
        time.sleep(_POLL_SECONDS)
    ending: Executable = delete(sent_forms).where(_c.form == which)
    try:
        address = work()
        ending = update(sent_forms).where(_c.form == which).values(address=address)
        return address
    finally:
        with engine.begin() as connection:
            connection.execute(ending)


def _take_up(connection: Connection, form: bytes, typed: bytes) -> bool:
    """Whether the form is the caller's to work on: it is new, or now says something else."""
    connection.execute(delete(sent_forms).where(_c.sent_at < func.now() - FORMS_REMEMBERED_FOR))
    is_abandoned = _c.sent_at < func.now() - _FORM_ABANDONED_AFTER
    is_free = case((_c.address.is_(None), is_abandoned), else_=_c.typed != typed)
    anew = {"typed": typed, "address": None, "sent_at": func.now()}
    taking = insert(sent_forms).values(form=form, **anew)
    taking = taking.on_conflict_do_update(index_elements=[_c.form], set_=anew, where=is_free)
    return connection.scalar(taking.returning(_c.form)) is not None


def _digest(parts: Iterable[object]) -> bytes:
    each = (part if isinstance(part, bytes) else ascii(part).encode() for part in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in each)).digest()
