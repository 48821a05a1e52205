"""Keys as a person would write them in a file: no defaults, and the short form of each."""

from datetime import date
from typing import Any

from publishing.settings.keys import Keys
from publishing.settings.publication import Publication


def written_keys(keys: Keys) -> dict[str, Any]:
    """Ready for JSON, and in a form that validates again."""
    written = keys.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
    if isinstance(keys, Publication):
        # These two must be given then, even as their defaults.
        written |= {"timezone": keys.timezone} if keys.public else {}
        written |= {"previous": written.get("previous", [])} if keys.first_number > 1 else {}
    return written


def as_toml(keys: Keys) -> bytes:
    import tomli_w  # Only a download needs it.

    written = written_keys(keys)
    if isinstance(keys, Publication):
        dates: dict[str, date | list[date] | None] = {
            "start": keys.start,
            "end": keys.end,
            "skip": list(keys.skip),
        }
        written |= {key: value for key, value in dates.items() if value}
        for table in written.keys() & {"week", "month", "dates"}:
            written[table] = {day: _short(slots) for day, slots in written[table].items()}
    return tomli_w.dumps(written, multiline_strings=True).encode()


def _short(slots: list[dict[str, Any]]) -> object:
    each = [slot["level"] if slot.keys() == {"level"} else slot for slot in slots]
    return each[0] if len(each) == 1 and isinstance(each[0], str) else each
