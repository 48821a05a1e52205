"""Idempotency keys: a submission that is sent again gives the batches that it gave at first."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Connection, insert, select

from models.access.tables import submissions
from models.database import take_turns
from models.pipeline.batches import Batch, get_batches
from models.refusals import NameTakenError


def submit_once(
    connection: Connection,
    token_id: int,
    key: str,
    options: dict[str, Any],
    submit: Callable[[], list[Batch]],
) -> tuple[list[Batch], bool]:
    """The key's batches, and whether they were made just now. Each token has keys of its own."""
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
        return get_batches(connection, batch_ids), False
    batches = submit()
    record = {"token_id": token_id, "key": key, "options": options}
    connection.execute(insert(submissions).values(**record, batch_ids=[b.id for b in batches]))
    return batches, True
