"""The forms that the desk was sent lately, and where each led."""

from datetime import timedelta

from sqlalchemy import Connection, case, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from models.access.tables import sent_forms

REMEMBERED_FOR = timedelta(days=1)
_ABANDONED_AFTER = timedelta(seconds=60)
"""No request works for so long, so the process that took the form up has gone."""

_c = sent_forms.c


def take_up(connection: Connection, form: bytes, typed: bytes) -> bool:
    """Whether the form is the caller's to work on: it is new, or now says something else."""
    connection.execute(delete(sent_forms).where(_c.sent_at < func.now() - REMEMBERED_FOR))
    is_free = case(
        (_c.address.is_(None), _c.sent_at < func.now() - _ABANDONED_AFTER), else_=_c.typed != typed
    )
    anew = {"typed": typed, "address": None, "sent_at": func.now()}
    taking = insert(sent_forms).values(form=form, **anew)
    taking = taking.on_conflict_do_update(index_elements=[_c.form], set_=anew, where=is_free)
    return connection.scalar(taking.returning(_c.form)) is not None


def led_to(connection: Connection, form: bytes, typed: bytes) -> str | None:
    """None while it is being worked on."""
    address: str | None = connection.scalar(
        select(_c.address).where(_c.form == form, _c.typed == typed)
    )
    return address


def finish(connection: Connection, form: bytes, address: str) -> None:
    connection.execute(update(sent_forms).where(_c.form == form).values(address=address))


def forget(connection: Connection, form: bytes) -> None:
    connection.execute(delete(sent_forms).where(_c.form == form))
