"""The parts of a long form, as they follow from the keys of a file.

Each part fills itself from the keys, and is read back into them.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from app.web.desk.forms import Form
from gridpress.errors import GridpressError, KeyPath, Problem, RequestError
from gridpress.generating.options import spelled_range
from publishing.settings.keys import Choices, FileType, Keys, Sort, Topic, types_in

Table = dict[str, Any]
"""Keys as a file has them, before they are checked."""


class Row(Table):
    """A table that was read from a row of the form, so that its problems can be put there."""

    name = ""


@dataclass(frozen=True, slots=True)
class Field:
    key: str
    """With dots, as in `show.stars`. It is the field's name too, after that of its row."""
    label: str
    sort: Sort = "text"
    options: Choices = ()
    """What a choice offers, or what a text suggests."""
    hint: str = ""
    blank: str = ""
    """What an empty field stands for, or an example."""
    usual: object = None
    """What it is filled with when the keys do not have it."""
    file: FileType | None = None

    def fill(self, form: Form, value: Any, name: str) -> None:
        value = self.usual if value is None else value
        if self.sort == "file":
            upload = value if isinstance(value, dict) else {"name": value, "upload": None}
            form.put(f"{name}.upload", upload["upload"])
            value = upload["name"]
        elif value is not None and self.sort == "json":
            value = json.dumps(value)
        elif isinstance(value, list) and self.sort == "range":
            value = spelled_range((value[0], value[1]), ".10g")
        elif isinstance(value, list) and self.sort != "ticks":
            value = (", " if self.sort == "list" else " ").join(map(str, value))
        form.put(name, None if value is False else value)

    def read(self, form: Form, name: str) -> Any:
        """None if it is empty."""
        if self.sort == "tick":
            return form.ticked(name)
        if self.sort == "ticks":
            return form.chosen(name)
        if not (text := form.text(name)):
            return None
        if self.sort == "number":
            return form.number(name)
        if self.sort == "list":
            return [each.strip() for each in re.split(r"[,;\n]", text) if each.strip()]
        if self.sort == "file" and (upload := form.text(f"{name}.upload")):
            return {"name": text, "upload": upload}
        try:
            return json.loads(text) if self.sort == "json" else text
        except (ValueError, RecursionError):
            raise RequestError(f"write it as in {self.blank}", at=name) from None

    def in_words(self, form: Form, name: str) -> str:
        if self.sort == "tick":
            return "yes" if form.ticked(name) else "no"
        named = self.options.items() if isinstance(self.options, Mapping) else ()
        words = {str(value): name for value, name in named}
        typed = ", ".join(words.get(each, each.strip()) for each in form.chosen(name))
        return typed + (" (new file)" if form.typed(f"{name}.upload") else "")


@dataclass(frozen=True, slots=True)
class Rows:
    """A list of tables. The form has each row's id under `key`, and `key.ID.` before its fields."""

    key: str
    label: str
    noun: str
    fields: Sequence[Field]
    more: Sequence[Field] = ()
    """Those that are folded away until they are wanted."""
    always_one: bool = False
    hint: str = ""
    added: Mapping[str, Any] = field(default_factory=dict)
    """What a row begins with when the editor adds it."""

    @property
    def every_field(self) -> list[Field]:
        return [*self.fields, *self.more]

    def rows(self, form: Form) -> list[str]:
        """What the names of each row's fields begin with."""
        ids = (each for each in form.chosen(self.key) if re.fullmatch("[0-9]{1,6}", each))
        return [f"{self.key}.{each}" for each in dict.fromkeys(ids)]

    def more_names(self, row: str) -> list[str]:
        return [f"{row}.{each.key}" for each in self.more]

    def add(self, form: Form, table: Mapping[str, Any]) -> str:
        ids = [int(row.rpartition(".")[2]) for row in self.rows(form)]
        form.put(self.key, [*ids, new := max(ids, default=0) + 1])
        for each in self.every_field:
            each.fill(form, table.get(each.key), f"{self.key}.{new}.{each.key}")
        return f"{self.key}.{new}"

    def fill(self, form: Form, value: Any, name: str) -> None:
        form.put(name, None)
        for table in value or [{}] * self.always_one:
            self.add(form, table)

    def read(self, form: Form, name: str) -> list[Row]:
        tables = []
        for row in self.rows(form):
            tables.append(Row(read(self.every_field, form, f"{row}.")))
            tables[-1].name = row
        return tables

    def in_words(self, form: Form, name: str) -> str:
        def words(row: str) -> Iterator[str]:
            for each in self.every_field:
                if form.typed(name := f"{row}.{each.key}"):
                    said = each.in_words(form, name)
                    is_plain = each in self.fields and each.sort != "number"
                    yield said if is_plain else f"{each.label.lower()} {said}"

        return "; ".join(filter(None, (", ".join(words(row)) for row in self.rows(form))))


Part = Field | Rows


@dataclass(frozen=True, slots=True)
class Group:
    topic: Topic
    parts: Sequence[Part]

    def is_in_use(self, form: Form) -> bool:
        """Whether any part differs from an untouched form."""
        return in_words(self.parts, form) != in_words(self.parts, fill(self.parts, Form(), {}))


def groups_of(model: type[Keys], **own: Sequence[Part]) -> list[Group]:
    """The form of a file. `own` has the parts of any key that the form holds in another shape."""
    return [
        Group(topic, [part for x in names for part in own.get(x) or parts_for(model, x)])
        for topic, names in model.topics().items()
    ]


def parts_for(model: type[Keys], name: str, above: str = "") -> list[Part]:
    """One field, or one for each key of a table, or the rows of a list of tables."""
    about, definition, key = model.about(name), model.model_fields[name], above + name
    types, table = types_in(definition.annotation), model.table_of(name)
    if table and tuple in types:
        return [rows_for(model, name, table, key)]
    if table:
        return [part for each in table.model_fields for part in parts_for(table, each, f"{key}.")]
    if dict in types and not about.sort:
        assert not callable(about.choices)
        return [Field(f"{key}.{each}", about.label.format(each)) for each in about.choices]
    return [replace(field_for(model, name), key=key)]


def rows_for(model: type[Keys], name: str, table: type[Keys], key: str = "") -> Rows:
    about = model.about(name)
    fields = {each: field_for(table, each) for each in table.model_fields}
    more = [fields.pop(each) for each in list(fields) if table.about(each).advanced]
    return Rows(key or name, about.label, about.noun, list(fields.values()), more, hint=about.help)


def field_for(model: type[Keys], name: str) -> Field:
    about, definition = model.about(name), model.model_fields[name]
    types, usual = types_in(definition.annotation), definition.default
    usual = None if definition.is_required() or not usual or usual == about.blank else usual
    choices = about.choices() if callable(about.choices) else about.choices
    sorts: dict[Sort, object] = {
        "file": about.file,
        "ticks": tuple in types and choices,
        "list": tuple in types,
        "tick": bool in types,
        "number": int in types,
        "date": date in types,
        "choice": choices,
    }
    sort = about.sort or next((sort for sort, fits in sorts.items() if fits), "text")
    usual = list(usual) if isinstance(usual, tuple) else usual
    blank = about.blank or about.example
    return Field(name, about.label, sort, choices, about.help, blank, usual, about.file)


def parts_of(groups: Sequence[Group]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def named_fields(parts: Sequence[Part], form: Form) -> dict[str, Field]:
    """Every field that the form has now, those of its rows too."""
    fields = {}
    for part in parts:
        if isinstance(part, Field):
            fields[part.key] = part
        else:
            fields |= {f"{row}.{x.key}": x for row in part.rows(form) for x in part.every_field}
    return fields


def in_words(parts: Sequence[Part], form: Form) -> dict[str, str]:
    return {part.key: part.in_words(form, part.key) for part in parts}


def value_at(keys: Mapping[str, Any], key: str) -> Any:
    table, _, last = key.rpartition(".")
    return (keys.get(table) or {} if table else keys).get(last)


def fill(parts: Sequence[Part], form: Form, keys: Mapping[str, Any]) -> Form:
    for part in parts:
        part.fill(form, value_at(keys, part.key), part.key)
    return form


def read(parts: Sequence[Part], form: Form, row: str = "", stored: Table | None = None) -> Table:
    """A field cannot say "no text at all", so an empty one keeps that where it is `stored`."""
    keys: Table = {}
    problems: list[Problem] = []
    for part in parts:
        try:
            value = part.read(form, row + part.key)
        except RequestError as error:
            problems += error.problems
            continue
        if value is None and value_at(stored or {}, part.key) == "":
            value = ""
        if value is not None:
            table, _, last = part.key.rpartition(".")
            (keys.setdefault(table, {}) if table else keys)[last] = value
    if problems:
        raise RequestError.of(*problems)
    return keys


@contextmanager
def placing(
    parts: Sequence[Part], form: Form, keys: Table, own_words: Mapping[str, str] | None = None
) -> Iterator[None]:
    """A problem with one of `keys`, which were read from the form, goes beside that key's field.

    `own_words` has, by code, the form's words for those that speak of how a file is written.
    """
    try:
        yield
    except GridpressError as error:
        fields, placed = named_fields(parts, form), []
        for problem in error.problems:
            if words := (own_words or {}).get(problem.code):
                problem = replace(problem, words=words, advice="")
            if name := _field_at(problem.path, keys, fields):
                name += ".file" if fields[name].sort == "file" else ""
                problem = replace(problem, path=(name,))
            placed.append(problem)
        error.problems = tuple(placed)
        raise


def _field_at(path: KeyPath, keys: Table, fields: Mapping[str, Field]) -> str | None:
    """The field that the path names, or else the first in the row or table that it names."""
    value: Any = keys
    names: list[str] = []
    for part in (*path, 0):
        if isinstance(value, list) and isinstance(part, int) and part < len(value):
            value = value[part]
        elif isinstance(part, str):
            value = value.get(part) if isinstance(value, dict) else None
            names.append(part)
        if isinstance(value, Row):
            names = [value.name]
    for end in range(len(names), 0, -1):
        where = ".".join(names[:end])
        if found := [each for each in fields if f"{each}.".startswith(f"{where}.")]:
            return found[0]
    return None
