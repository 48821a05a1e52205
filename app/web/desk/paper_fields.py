"""The fields of a paper's form. They follow from the keys, but for a few in another shape."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from app.web.desk.fields import (
    Field,
    Rows,
    Table,
    field_for,
    groups_of,
    parts_of,
    placing,
    read,
    rows_for,
)
from app.web.desk.forms import Form
from gridpress.errors import GridpressError, KeyPath, RequestError
from gridpress.puzzle.kinds import KINDS
from publishing.settings.publication import DAY_NAMES, Publication
from publishing.settings.schedule import OF_A_MONTH, WEEKDAYS, Slot

_SCHEDULE = ("week", "every", "month", "dates")
_OWN_WORDS = {
    "no_schedule": "choose a level for at least one day",
    "needs_week": "this counts weeks, so choose a level for a day of the week",
    "needs_previous": "add the former supplier's last puzzle, or tick this",
    "follows_fixed": "this cannot change, as the paper has issues or followers; give it a last "
    "issue, and add a new paper that takes over from it",
    "slug_taken": "another paper has the slug {slug}; give this one its own",
    "no_url": "fill this in",
    "password_in_url": "leave the password out, as it is never stored; whoever runs Gridpress "
    "keeps it under a name, for the next field",
    "bad_secret": "give the name under which whoever runs Gridpress keeps the password, in "
    "letters, digits, - and _",
}
_OWN_FIELDS: dict[KeyPath, KeyPath] = {("days",): ("month_days",), ("previous",): ("nothing_owed",)}
"""Where the problems of a key that has several fields belong."""


def _day_of_month(name: str) -> str:
    nth, _, weekday = name.partition("-")
    return f"day {name}" if name.isdigit() else f"{nth} {DAY_NAMES.get(weekday, 'day')}"


def _slots(name: str, *first: Field) -> Rows:
    rows = rows_for(Publication, name, Slot)
    level, *others = rows.fields
    return replace(rows, fields=[*first, replace(level, blank="no issue"), *others])


def _rows(name: str, fields: list[Field], more: list[Field]) -> Rows:
    about = Publication.about(name)
    return Rows(name, about.label, about.noun, fields, more, hint=about.help)


WEEK = [
    replace(
        _slots("week"),
        key=f"week.{day}",
        label=name,
        noun="puzzle",
        always_one=True,
        added={"level": "medium"},
    )
    for day, name in DAY_NAMES.items()
]
MONTH = _slots(
    "month",
    Field("day", "Day", "choice", {x: _day_of_month(x) for x in OF_A_MONTH}, blank="choose"),
)
DATES = _slots("dates", Field("day", "Date", "date"))
PREVIOUS = _rows(
    "previous",
    [Field("puzzle", "Puzzle", "lines", hint="Row by row, with a full stop or 0 for a blank.")],
    [
        Field("kind", "Kind", "choice", list(KINDS), blank="by its size"),
        field_for(Slot, "symbols"),
        Field("regions", "Regions of a jigsaw", "lines", hint="One character for each cell."),
        Field("cages", "Cages", "json", blank='[{"sum": 11, "cells": [0, 9]}]'),
        Field("marks", "Marks", "json", blank='[{"mark": "odd", "cells": [4]}]'),
    ],
)
DESTINATIONS = _rows(
    "deliver_to",
    [
        Field("url", "Folder or address", blank="mailto:desk@example.com"),
        Field(
            "secret",
            "Name of its password",
            blank="none",
            hint="Or of its key, for a webhook. Never the password itself.",
        ),
    ],
    [],
)
GROUPS = groups_of(
    Publication,
    week=WEEK,
    month=[replace(MONTH, hint=f"{MONTH.hint} List a day twice for two puzzles.")],
    dates=[DATES],
    days=[
        field_for(Publication, "days"),
        Field("month_days", "Days of a month", "list", blank="1, first-sat, last"),
    ],
    deliver_to=[DESTINATIONS],
    previous=[Field("nothing_owed", "No earlier answer is owed", "tick"), PREVIOUS],
)
PARTS = parts_of(GROUPS)


def shaped(publication: Publication) -> Table:
    """Its keys as the form's parts take them."""
    keys = publication.written()
    for table in ("month", "dates"):
        days = keys.get(table, {}).items()
        keys[table] = [{"day": day} | slot for day, slots in days for slot in slots or [{}]]
    given = keys.get("deliver_to", [])
    listed = given if isinstance(given, list) else [given]
    keys["deliver_to"] = [{"url": each} if isinstance(each, str) else each for each in listed]
    if isinstance(numbers := publication.first_number, dict):
        keys["first_number"] = ", ".join(f"{kind}={number}" for kind, number in numbers.items())
    keys["days"] = [day for day in publication.days or () if day in WEEKDAYS]
    keys["month_days"] = [day for day in publication.days or () if day not in WEEKDAYS]
    return keys | {"nothing_owed": keys.get("previous") == []}


def paper_keys(form: Form, stored: Publication | None) -> Table:
    """The keys of the file that the form stands for. A row that was left empty is none."""
    keys = read(PARTS, form, stored=stored.written() if stored else None)
    week = {day: [x for x in slots if "level" in x] for day, slots in keys.pop("week").items()}
    if any(week.values()):
        keys["week"] = {day: slots for day, slots in week.items() if slots}
    for rows in (MONTH, DATES):
        table: dict[str, list[Table]] = {}
        for slot in keys[rows.key]:
            if slot and "day" not in slot:
                raise RequestError("choose the day", at=f"{slot.name}.day")
            if slot:
                table.setdefault(slot.pop("day"), []).extend([slot] if "level" in slot else [])
        keys[rows.key] = table
    days = keys.pop("days") + keys.pop("month_days", [])
    if "follows" in keys:
        keys = {key: keys[key] for key in keys if key not in _SCHEDULE} | {"days": days or None}
    else:
        keys.pop("delay", None)
    keys["previous"] = list(filter(None, keys["previous"]))
    if not (keys.pop("nothing_owed") or keys["previous"]):
        del keys["previous"]
    listed = list(filter(None, keys["deliver_to"]))
    is_list = len(listed) != 1 or (stored and isinstance(stored.deliver_to, tuple))
    keys["deliver_to"] = listed if is_list else listed[0]
    slug = stored.slug if stored else keys.get("slug") or _slug_for(keys.get("name", ""))
    return keys | {"slug": slug}


def _slug_for(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain))[:60] or "paper"


@contextmanager
def placing_paper_reasons(form: Form) -> Iterator[None]:
    """A problem with a key goes beside that key's field."""
    with placing(PARTS, form, paper_keys(form, None), _OWN_WORDS):
        try:
            yield
        except GridpressError as error:
            moved = (replace(x, path=_OWN_FIELDS.get(x.path, x.path)) for x in error.problems)
            error.problems = tuple(moved)
            raise
