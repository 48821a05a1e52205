"""Between a publication's keys and its form, where the two differ in shape."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from app.web.desk.editing import fields
from app.web.desk.editing.drafts import placing_reasons
from app.web.desk.editing.fields import Keys
from app.web.desk.editing.paper_fields import DATES, DESTINATIONS, MONTH, PARTS, PREVIOUS, WEEK
from app.web.desk.forms import FieldError, Form
from publishing.settings.publication import Publication
from publishing.settings.special_days import WEEKDAYS
from publishing.settings.writing import written_keys

_SCHEDULE = ("week", "every", "month", "dates")
_IN_A_TABLE = re.compile(
    r"(?P<table>(?:week|month|dates)\.[^.:(]+?|previous)(?:\.(?P<key>\w+))?"
    r"(?: \(entry (?P<entry>\d+)\))?: (?P<reason>.*)"
)
_OF_A_DESTINATION = re.compile(r"deliver_to: (?:entry (?P<entry>\d+): )?(?P<reason>.*)")
_OWN_WORDS = {
    "week: is missing": "week.mon: choose a level for at least one day",
    "every: counts": "every: this counts weeks, so choose a level for a day of the week",
    "previous: is required": "nothing_owed: add the former supplier's last puzzle, or tick this",
    "formats: unknown format ''": "formats: choose at least one",
    "height: is for a page of grids": "height: this is for a page that shows the grid",
    "follows: cannot change": "follows: this cannot change, as the paper has issues or followers; "
    "give it a last issue, and add a new paper that takes over from it",
    "bold_font: needs font": "bold_font: this needs the regular font too",
}
"""For the messages that speak of how a file is written."""
_OF_A_LOGIN = {
    "url is missing": "url: fill this in",
    "holds a password": "url: leave the password out, as it is never stored; whoever runs "
    "Gridpress keeps it under a name, for the next field",
    "secret is a name": "secret: give the name under which whoever runs Gridpress keeps the "
    "password, in letters, digits, - and _",
    "secret is only": "secret: this is only for sftp:// and ftps://",
}


def shaped(publication: Publication) -> Keys:
    """Its keys as the form's parts take them."""
    keys = written_keys(publication)
    for table in ("month", "dates"):
        days = keys.get(table, {}).items()
        keys[table] = [{"day": day} | slot for day, slots in days for slot in slots or [{}]]
    given = keys.get("deliver_to", [])
    listed = given if isinstance(given, list) else [given]
    keys["deliver_to"] = [{"url": each} if isinstance(each, str) else each for each in listed]
    keys["days"] = [day for day in publication.days or () if day in WEEKDAYS]
    keys["month_days"] = [day for day in publication.days or () if day not in WEEKDAYS]
    return keys | {"nothing_owed": keys.get("previous") == []}


def paper_keys(form: Form, stored: Publication | None) -> Keys:
    """The keys of the file that the form stands for. A row that was left empty is none."""
    keys = fields.read(PARTS, form, stored=written_keys(stored) if stored else None)
    week = {day: [x for x in slots if "level" in x] for day, slots in keys.pop("week").items()}
    if any(week.values()):
        keys["week"] = {day: slots for day, slots in week.items() if slots}
    for rows in (MONTH, DATES):
        table: dict[str, list[Keys]] = {}
        for row, slot in zip(rows.rows(form), keys[rows.key], strict=True):
            if slot and "day" not in slot:
                raise FieldError({f"{row}.day": "choose the day"})
            if slot:
                table.setdefault(slot.pop("day"), []).extend([slot] if "level" in slot else [])
        keys[rows.key] = table
    days = keys.pop("days") + keys.pop("month_days", [])
    if "follows" in keys:
        keys = {key: keys[key] for key in keys if key not in _SCHEDULE} | {"days": days or None}
    keys["previous"] = list(filter(None, keys["previous"]))
    if not (keys.pop("nothing_owed") or keys["previous"]):
        del keys["previous"]
    listed = [x["url"] if x.keys() == {"url"} else x for x in keys.pop("deliver_to") if x]
    is_list = len(listed) != 1 or (stored and isinstance(stored.deliver_to, tuple))
    keys["deliver_to"] = listed if is_list else listed[0]
    slug = stored.slug if stored else keys.get("slug") or _slug_for(keys.get("name", ""))
    return keys | {"slug": slug}


def _slug_for(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain))[:60] or "paper"


def _in_own_words(said: str, words: dict[str, str]) -> str:
    return next((own for start, own in words.items() if said.startswith(start)), said)


@contextmanager
def placing_paper_reasons(form: Form) -> Iterator[None]:
    """A message that names a key goes beside that key's field."""
    tables: dict[str, list[str]] = defaultdict(list)
    for rows in (*WEEK, MONTH, DATES, PREVIOUS, DESTINATIONS):
        for row in rows.rows(form):
            day = f".{form.typed(f'{row}.day').strip()}" if rows in (MONTH, DATES) else ""
            needed = (
                ["level"]
                if rows not in (PREVIOUS, DESTINATIONS)
                else [x.key for x in rows.every_field]
            )
            if any(form.typed(f"{row}.{key}").strip() for key in needed):
                tables[rows.key + day].append(row)

    slug = form.typed("slug").strip() or _slug_for(form.typed("name"))

    def reworded(line: str) -> str:
        line = re.sub(rf"^{re.escape(slug)}: (?=[\w.]+: )", "", line)
        line = _in_own_words(line, _OWN_WORDS)
        line = re.sub("add `reassign_from (.*)`", r"set “Reassign from”, at the foot, to \1", line)
        if found := _IN_A_TABLE.fullmatch(line) or _OF_A_DESTINATION.fullmatch(line):
            said = found.groupdict()
            place = int(said["entry"] or 1)
            said["reason"] = _in_own_words(said["reason"], _OF_A_LOGIN)
            if rows := tables[said.get("table", "deliver_to")][place - 1 : place]:
                return f"{rows[0]}{'.' + said['key'] if said.get('key') else ''}: {said['reason']}"
        return re.sub("^days: ", "month_days: ", re.sub(r"^skip \(entry \d+\)", "skip", line))

    with placing_reasons(PARTS, form, reworded):
        yield
