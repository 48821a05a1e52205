"""Says where in a book's keys a mistake lies, when it shows only as the book is made."""

from collections.abc import Iterator
from contextlib import contextmanager

from gridpress.errors import RequestError
from publishing.drawing.fonts import FontError


def table_name(table: str, number: int, title: object) -> str:
    """How a message names a section or a page: `section 2 (The X-Wing)`."""
    return f"{table} {number}" + (f" ({title[:60]})" if title and isinstance(title, str) else "")


@contextmanager
def blaming(*place: str) -> Iterator[None]:
    try:
        yield
    except (RequestError, FontError) as error:
        lines = (": ".join(filter(None, (*place, line))) for line in str(error).splitlines())
        raise RequestError("\n".join(lines)) from None
