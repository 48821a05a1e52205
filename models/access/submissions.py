"""Idempotency keys: a submission that is sent again gives the batches that it gave at first."""

import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, insert, select

from models.access.tables import submissions
from models.database import take_turns
from models.pipeline.batches import Batch, get_batches
from models.refusals import NameTakenError

# A string as HTTP's structured fields write it (RFC 8941): a backslash escapes a quote or itself.
_QUOTED = re.compile(r'"((?:[^"\\]|\\["\\])+)"')


def submit_once(
    connection: Connection,
    token_id: int,
    key: str,
    options: dict[str, Any],
    submit: Callable[[], list[Batch]],
) -> tuple[list[Batch], bool]:
    """The key's batches, and whether they were made just now. Each token has keys of its own."""
    take_turns(connection, f"submission {token_id} {_meaning(key)}")
    c = submissions.c
    known = select(c.batch_ids, c.options == options).where(c.token_id == token_id)
    # Release 1.0.0 may have stored both spellings, each with batches of its own.
    known = known.where(c.key.in_(_spellings(key))).order_by(c.key != key)
    if earlier := connection.execute(known).first():
        batch_ids, same = earlier
        if not same:
            raise NameTakenError(
                f"the key {key!r} submitted batch {batch_ids[0]} with other options; "
                "a new request needs a new key"
            )
        return get_batches(connection, batch_ids), False
    batches = submit()
    record = {"token_id": token_id, "key": key, "options": options}
    connection.execute(insert(submissions).values(**record, batch_ids=[b.id for b in batches]))
    return batches, True


def _meaning(key: str) -> str:
    quoted = _QUOTED.fullmatch(key)
    return re.sub(r"\\(.)", r"\1", quoted[1]) if quoted else key


def _spellings(key: str) -> list[str]:
    """Clients send one key either bare or in quotes."""
    bare = _meaning(key)
    escaped = re.sub(r'["\\]', r"\\\g<0>", bare)
    return [each for each in (bare, f'"{escaped}"') if _meaning(each) == bare]
