"""Fonts, logos and pictures that come from the web. Their names are labels, and never opened."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import PureWindowsPath

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError
from models.tasks import read_upload, store_upload

Upload = dict[str, str]
"""Its `name`, and its id as `upload`. It stands in place of a file's name."""


def label_of(name: str) -> str:
    return "".join(filter(str.isprintable, PureWindowsPath(name).name))[-100:] or "upload"


@action(Permission.CHANGE_PAPERS)
def keep_upload(
    call: Call, name: str, content: bytes, check: Callable[[bytes], object] | None = None
) -> Upload:
    """Until a paper or a book names it."""
    try:
        if check:
            checked(check, content)
    except RequestError as error:
        raise RequestError("{name}: {cause}", name=name, cause=error.problem) from None
    with call.engine.begin() as connection:
        return {"name": label_of(name), "upload": store_upload(connection, content)}


def uploaded(connection: Connection, given: dict[str, object]) -> tuple[str, bytes]:
    """Its name and its content."""
    name, upload_id = given.get("name"), given.get("upload")
    if len(given) != 2 or not isinstance(name, str) or not isinstance(upload_id, str):
        raise RequestError("an upload is a table of name and upload, as it was given out")
    return label_of(name), read_upload(connection, upload_id)


def not_uploaded(name: str) -> RequestError:
    return RequestError(f"{label_of(name)} has not been uploaded; send the file itself")


@lru_cache(maxsize=6)
def checked(check: Callable[[bytes], bytes], content: bytes) -> bytes:
    """Kept, as a preview needs the same files again after every few keys."""
    return check(content)
