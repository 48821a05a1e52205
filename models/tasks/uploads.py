"""Files that wait for the form or the call that names them."""

import hashlib
import re
from datetime import timedelta

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from gridpress.errors import RequestError
from models.database import take_turns
from models.tasks.tables import uploads

KEPT_FOR = timedelta(days=7)
MOST_BYTES = 10**9
"""Of all together. The oldest make room."""

_c = uploads.c


def store_upload(connection: Connection, content: bytes) -> str:
    """Gives its id, which is the same whenever the same file is sent."""
    take_turns(connection, "uploads")
    upload_id = hashlib.sha256(content).hexdigest()
    new = insert(uploads).values(id=upload_id, content=content)
    connection.execute(
        new.on_conflict_do_update(index_elements=["id"], set_={"sent_at": func.now()})
    )
    size = func.sum(func.octet_length(_c.content)).over(order_by=_c.sent_at.desc())
    newest_first = select(_c.id, size.label("size")).subquery()
    surplus = select(newest_first.c.id).where(newest_first.c.size > MOST_BYTES)
    connection.execute(
        delete(uploads).where(_c.id.in_(surplus) | (_c.sent_at < func.now() - KEPT_FOR))
    )
    return upload_id


def read_upload(connection: Connection, upload_id: str) -> bytes:
    content: bytes | None = None
    if re.fullmatch("[0-9a-f]{64}", upload_id):
        content = connection.scalar(select(_c.content).where(_c.id == upload_id))
    if content is None:
        raise RequestError(
            f"an upload is kept for {KEPT_FOR.days} days at most; send the file again"
        )
    return content
