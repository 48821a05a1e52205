"""What makes a request safe to send twice: the API's idempotency keys, and the desk's forms."""

import re
from collections.abc import Callable
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, case, delete, func, select, update
from sqlalchemy.dialects.postgresql import ARRAY, JSONB, insert

from models.database import take_turns
from models.refusals import NameTakenError
from models.tables import metadata

FORMS_REMEMBERED_FOR = timedelta(days=1)
_FORM_ABANDONED_AFTER = timedelta(seconds=60)
"""No request works for so long, so the process that took the form up has gone."""
# A string as HTTP's structured fields write it (RFC 8941): a backslash escapes a quote or itself.
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')

submissions = sa.Table(
    "submissions",
    metadata,
    sa.Column("token_id", sa.ForeignKey("tokens.id"), primary_key=True),
    # Without the quotes that it may have been sent in.
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("options", JSONB, nullable=False),
    sa.Column("batch_ids", ARRAY(sa.Integer), nullable=False),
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


def submit_once(
    connection: Connection,
    token_id: int,
    key: str,
    options: dict[str, Any],
    submit: Callable[[], list[int]],
) -> tuple[list[int], bool]:
    """The ids of the key's batches, and whether they are new. Each token has keys of its own."""
    if quoted := _QUOTED.fullmatch(key):
        key = re.sub(r"\\(.)", r"\1", quoted[1])
    take_turns(connection, f"submission {token_id} {key}")
    c = submissions.c
    known = select(c.batch_ids, c.options == options).where(c.token_id == token_id, c.key == key)
    if earlier := connection.execute(known).first():
        batch_ids, same = earlier
        if not same:
            raise NameTakenError(
                f"the key {key!r} submitted batch {batch_ids[0]} with other options; "
                "a new request needs a new key"
            )
        return batch_ids, False
    record = {"token_id": token_id, "key": key, "options": options}
    connection.execute(insert(submissions).values(**record, batch_ids=(batch_ids := submit())))
    return batch_ids, True


def take_up_form(connection: Connection, form: bytes, typed: bytes) -> bool:
    """Whether the form is the caller's to work on: it is new, or now says something else."""
    connection.execute(delete(sent_forms).where(_c.sent_at < func.now() - FORMS_REMEMBERED_FOR))
    is_abandoned = _c.sent_at < func.now() - _FORM_ABANDONED_AFTER
    is_free = case((_c.address.is_(None), is_abandoned), else_=_c.typed != typed)
    anew = {"typed": typed, "address": None, "sent_at": func.now()}
    taking = insert(sent_forms).values(form=form, **anew)
    taking = taking.on_conflict_do_update(index_elements=[_c.form], set_=anew, where=is_free)
    return connection.scalar(taking.returning(_c.form)) is not None


def form_led_to(connection: Connection, form: bytes, typed: bytes) -> str | None:
    """None while it is being worked on."""
    address: str | None = connection.scalar(
        select(_c.address).where(_c.form == form, _c.typed == typed)
    )
    return address


def finish_form(connection: Connection, form: bytes, address: str) -> None:
    connection.execute(update(sent_forms).where(_c.form == form).values(address=address))


def forget_form(connection: Connection, form: bytes) -> None:
    connection.execute(delete(sent_forms).where(_c.form == form))
