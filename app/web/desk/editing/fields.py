"""The parts of a long form. Each fills itself from a file's keys, and is read back into them."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from app.web.desk.forms import FieldError, Form
from gridpress.errors import Problem
from gridpress.generating.ranges import spelled_range

Keys = dict[str, Any]
Sort = Literal[
    "text", "lines", "date", "number", "range", "list", "json", "choice", "tick", "ticks", "file"
]


@dataclass(frozen=True, slots=True)
class Field:
    key: str
    """With dots, as in `show.stars`. It is the field's name too, after that of its row."""
    label: str
    sort: Sort = "text"
    options: Mapping[Any, str] | Sequence[Any] = ()
    """What a choice offers, what a text suggests, or the endings of a file."""
    hint: str = ""
    blank: str = ""
    """What an empty field stands for, or an example."""
    usual: object = None
    """What it is filled with when the keys do not have it."""
    check: Callable[[bytes], object] | None = None
    """For a file: refuses one that is not fit."""
    megabytes: int = 64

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
            value = (", " if self.sort == "list" else " ").join(value)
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
            raise FieldError({name: f"write it as in {self.blank}"}) from None

    def in_words(self, form: Form, name: str) -> str:
        if self.sort == "tick":
            return "yes" if form.ticked(name) else "no"
        words = (
            {str(k): v for k, v in self.options.items()}
            if isinstance(self.options, Mapping)
            else {}
        )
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

    def read(self, form: Form, name: str) -> list[Keys]:
        return [read(self.every_field, form, f"{row}.") for row in self.rows(form)]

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
    id: str
    title: str
    parts: Sequence[Part]
    hint: str = ""
    folded: bool = False

    def is_in_use(self, form: Form) -> bool:
        """Whether any part differs from an untouched form."""
        return in_words(self.parts, form) != in_words(self.parts, fill(self.parts, Form(), {}))


def parts_of(groups: Sequence[Group]) -> list[Part]:
    return [part for group in groups for part in group.parts]


def named_fields(parts: Sequence[Part], form: Form) -> Iterator[tuple[str, Field]]:
    """Every field that the form has now, those of its rows too."""
    for part in parts:
        if isinstance(part, Field):
            yield part.key, part
        else:
            yield from ((f"{row}.{x.key}", x) for row in part.rows(form) for x in part.every_field)


def in_words(parts: Sequence[Part], form: Form) -> dict[str, str]:
    return {part.key: part.in_words(form, part.key) for part in parts}


def value_at(keys: Mapping[str, Any], key: str) -> Any:
    table, _, last = key.rpartition(".")
    return (keys.get(table) or {} if table else keys).get(last)


def fill(parts: Sequence[Part], form: Form, keys: Mapping[str, Any]) -> Form:
    for part in parts:
        part.fill(form, value_at(keys, part.key), part.key)
    return form


def read(parts: Sequence[Part], form: Form, row: str = "", stored: Keys | None = None) -> Keys:
    """A field cannot say "no text at all", so an empty one keeps that where it is `stored`."""
    keys: Keys = {}
    problems: list[Problem] = []
    for part in parts:
        try:
            value = part.read(form, row + part.key)
        except FieldError as error:
            problems += error.problems
            continue
        if value is None and value_at(stored or {}, part.key) == "":
            value = ""
        if value is not None:
            table, _, last = part.key.rpartition(".")
            (keys.setdefault(table, {}) if table else keys)[last] = value
    if problems:
        raise FieldError.of(*problems)
    return keys
