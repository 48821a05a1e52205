"""Reading a reader's address. Whatever is wrong with it, nothing is published there."""

from datetime import date

from gridpress.errors import RequestError
from publishing.calendar.readers import NotPublishedError
from publishing.settings.values import parse_date


def day_in_address(text: str) -> date | None:
    """None for `today`."""
    try:
        return None if text == "today" else parse_date(text)
    except RequestError:
        raise NotPublishedError from None
