"""Writes reference.md from the one definition of each option and key: python -m docs.reference"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from gridpress.generating.options import OPTIONS
from publishing.book.settings import BookSettings
from publishing.settings.keys import Keys
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot, Week

PAGE = Path(__file__).with_suffix(".md")
_MOST_CHOICES = 9

_OPENING = """\
# Options and keys

<!-- Written by `make docs` from the definitions in the code. -->

Words in italics are the names of the fields on the desk.

## Options of generate

These say which puzzles are meant. `generate` makes puzzles by them, and searches, exports and
claims choose by them. Each is a flag, as in `--level hard`, and a field of the API.
"""
_SLOTS = """\
## Slots

A *slot* is the place for one puzzle in a paper. It is a level, or a table of the options above, as
in `{ hardest = "x-wing" }`. A `pattern` is then a name or a mask, not a file. It also takes:
"""


def page() -> str:
    options = (
        (
            name,
            x.default,
            _sentences(x.help, x.more, _choices(x.choices) or f"As in `{x.example}`."),
        )
        for name, x in OPTIONS.items()
    )
    parts = [
        _OPENING,
        _table("option | default of `generate` | meaning", options),
        _SLOTS,
        _keys(Slot),
        "## A paper's keys\n\nPaths start from the folder of [the paper's file](newspapers.md).\n",
        _keys(Publication),
        "## A book's keys\n\nPaths start from the folder of [the book's file](books.md).\n",
        _keys(BookSettings),
    ]
    return "\n".join(parts)


def _keys(model: type[Keys]) -> str:
    names = (name for names in model.topics().values() for name in names)
    return _table("key | default | meaning", (row for x in names for row in _rows(model, x)))


def _rows(model: type[Keys], name: str, above: str = "") -> Iterator[tuple[str, str, str]]:
    """The key's own, and those of the keys in its table."""
    about, field, table = model.about(name), model.model_fields[name], model.table_of(name)
    if issubclass(model, Slot) and name in OPTIONS:
        return
    if table and all(each.default is True for each in table.model_fields.values()):
        yield name, "all `true`", f"{about.label} to switch off: {_listed(table.model_fields)}."
        return
    usual = field.get_default(call_default_factory=True)
    if field.is_required():
        default = "required"
    elif usual in (None, "", (), {}) or isinstance(usual, Keys):
        default = about.blank
    else:
        default = f"`{json.dumps(usual)}`"
    label = f"*{about.label.replace('{}', 'each')}*"
    choices = () if callable(about.choices) or about.more else about.choices
    if not isinstance(usual, Keys):
        yield above + name, default, _sentences(label, about.help, about.more, _choices(choices))
    if table and table not in (Slot, Week) and all(x.title for x in table.model_fields.values()):
        for each in table.model_fields:
            yield from _rows(table, each, f"{name}.")


def _choices(choices: Iterable[object]) -> str:
    listed = list(choices)
    return _listed(listed) if len(listed) <= _MOST_CHOICES else ""


def _listed(names: Iterable[object]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _sentences(*parts: str) -> str:
    return " ".join(f"{part.rstrip('.')}." for part in parts if part)


def _table(headings: str, rows: Iterable[tuple[str, str, str]]) -> str:
    lines = (f"| `{name}` | {second} | {meaning} |\n" for name, second, meaning in rows)
    return f"| {headings} |\n| --- | --- | --- |\n{''.join(lines)}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
