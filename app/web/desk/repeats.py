"""Makes a form safe to send twice, as by a double click or after a lost answer."""

import hashlib
import time
from collections.abc import Callable, Sequence

from fastapi import Request

from models.repeats import finish_form, forget_form, form_led_to, take_up_form

KEY_FIELD = "form_key"
"""Its value is new each time that a page is drawn."""

_POLL_SECONDS = 0.1


def once(
    request: Request, key: str, sent: Sequence[tuple[str, str | bytes]], work: Callable[[], str]
) -> str:
    """The address that `work` gives, or gave when this form was last sent with these values.

    A repeat that arrives while the first is being worked on waits for it.
    """
    if not key:
        return work()
    engine = request.app.state.site.engine
    form = _digest(request.state.caller.token.id, request.scope["path"], key)
    values = _digest(*(part for field in sent for part in field))
    while True:
        with engine.begin() as connection:
            if take_up_form(connection, form, values):
                break
            if address := form_led_to(connection, form, values):
                return address
        time.sleep(_POLL_SECONDS)
    try:
        address = work()
    except Exception:
        with engine.begin() as connection:
            forget_form(connection, form)
        raise
    with engine.begin() as connection:
        finish_form(connection, form, address)
    return address


def _digest(*parts: object) -> bytes:
    each = (part if isinstance(part, bytes) else ascii(part).encode() for part in parts)
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in each)).digest()
