"""The keys of a paper's or a book's file: how each is defined, and how a file's are checked.

A key is one field of a `Keys` model, made with `key`. The form on the desk, the API's schema and
the manual's reference are all derived from that.
"""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import PydanticUndefined

from gridpress.errors import GridpressError, KeyPath, Problem, RequestError

Sort = Literal[
    "text", "lines", "date", "number", "range", "list", "json", "choice", "tick", "ticks", "file"
]
Choices = Mapping[Any, str] | Sequence[Any]
"""Values, or values with the words for them."""


@dataclass(frozen=True, slots=True)
class Topic:
    """Keys that stand together, in the form and in the reference."""

    id: str
    title: str
    hint: str = ""
    folded: bool = False


@dataclass(frozen=True, slots=True)
class FileType:
    endings: Sequence[str]
    check: Callable[[bytes], Any]
    """Refuses a file that is not fit. Of a font or a logo, it gives what is stored."""
    megabytes: int = 64


@dataclass(frozen=True, slots=True)
class About:
    """What people are told of a key."""

    label: str
    help: str = ""
    """A short sentence, which stands beside its field."""
    more: str = ""
    """What somebody who writes the file needs to know besides."""
    topic: Topic | None = None
    """By default, that of the key before it."""
    sort: Sort | None = None
    """How it is typed. By default that follows from its type."""
    choices: Choices | Callable[[], Choices] = ()
    """What a choice offers, what a text suggests, or the keys that a table may have."""
    blank: str = ""
    """What holds when it is left out, in words."""
    example: str = ""
    file: FileType | None = None
    noun: str = ""
    """For a list of tables: what one of them is called."""
    advanced: bool = False
    """In such a table: whether the form folds it away until it is wanted."""


def key(label: str, help: str = "", *, default: Any = PydanticUndefined, **about: Any) -> Any:
    """The other keywords are those of `About`. A key with no default is required."""
    field: Any = Field(default, title=label, description=help)
    field.metadata.append(About(label, help, **about))
    return field


class Keys(BaseModel):
    """A file, or one of its tables."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def about(cls, name: str) -> About:
        field = cls.model_fields[name]
        found = (each for each in field.metadata if isinstance(each, About))
        return next(found, About(field.title or name.capitalize(), field.description or ""))

    @classmethod
    def topics(cls) -> dict[Topic, list[str]]:
        topics: dict[Topic, list[str]] = {}
        topic = Topic("", "")
        for name in cls.model_fields:
            topic = cls.about(name).topic or topic
            topics.setdefault(topic, []).append(name)
        return topics

    @classmethod
    def table_of(cls, name: str) -> "type[Keys] | None":
        """The model of the table or tables under this key, if it holds any."""
        found = (each for each in types_in(cls.model_fields[name].annotation))
        return next((each for each in found if issubclass(each, Keys)), None)

    @classmethod
    def read(
        cls,
        keys: Mapping[str, Any],
        place: Callable[[KeyPath], str] | None = None,
        context: object = None,
    ) -> Self:
        """Raises RequestError, with a problem for each key that is wrong."""
        try:
            return cls.model_validate(keys, context=context)
        except ValidationError as error:
            with located(place=place or place_of):
                raise RequestError.of(*problems_in(error.errors(), cls)) from None

    def as_dict(self) -> dict[str, Any]:
        """Every key, ready for JSON, in a form that validates again."""
        return self.model_dump(mode="json")

    def written(self) -> dict[str, Any]:
        """The same as a person would write it, with no defaults."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude_none=True)

    def as_toml(self) -> bytes:
        import tomli_w  # Only a download needs it.

        return tomli_w.dumps(self._for_toml(), multiline_strings=True).encode()

    def _for_toml(self) -> dict[str, Any]:
        return self.written()


def types_in(annotation: Any) -> list[type]:
    """The classes that an annotation is made of, outermost first: tuple, then Slot."""
    own = getattr(annotation, "__origin__", annotation)
    inner = [each for argument in get_args(annotation) for each in types_in(argument)]
    return [own, *inner] if isinstance(own, type) else inner


def place_of(path: KeyPath) -> str:
    """As in `week.sat.level (entry 2)`. One value may stand for a list, so entry 1 is unnamed."""
    entries = (f" (entry {part + 1})" for part in path if isinstance(part, int) and part)
    return ".".join(part for part in path if isinstance(part, str)) + "".join(entries)


@contextmanager
def located(origin: str = "", place: Callable[[KeyPath], str] = place_of) -> Iterator[None]:
    """Each problem in the block gets its key before its words, and `origin` before that."""
    try:
        yield
    except GridpressError as error:
        error.problems = tuple(
            replace(x, place=": ".join(filter(None, (origin, x.place or place(x.path)))))
            for x in error.problems
        )
        raise


_MISTAKES = {
    "missing": "is missing, and is required",
    "extra_forbidden": "there is no such option",
    "bool_type": "must be true or false, without quotes",
    "bool_parsing": "must be true or false",
    "int_type": "must be a whole number, without quotes",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
    "int_parsing_size": "too large",
    "float_parsing": "must be a number",
    "string_type": "must be text in quotes",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "tuple_type": "must be a list in square brackets",
    "greater_than": "must be above {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be below {lt}",
    "less_than_equal": "must be at most {le}",
    "string_too_long": "too long; the limit is {max_length:,} characters",
    "string_pattern_mismatch": "is not written in the right form",
    "too_long": "too many entries; the limit is {max_length:,}",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
}
"""By pydantic's name for each, which is the problem's code."""


def problems_in(
    mistakes: Iterable[Mapping[str, Any]], file: type[Keys] | None = None
) -> Iterator[Problem]:
    """Those that pydantic lists. With the model of the `file`, an unknown key gets a hint."""
    for mistake in mistakes:
        code, values = mistake["type"], mistake.get("ctx", {})
        path = tuple(part for part in mistake["loc"] if part != "[key]")
        is_a_name = path != tuple(mistake["loc"])
        if file and (code == "extra_forbidden" or (is_a_name and path[-1] in file.model_fields)):
            yield _unknown_key(path, file)
        elif isinstance(cause := values.get("error"), GridpressError):
            for each in cause.problems:
                inner = each.path[1:] if each.path[:1] == path[-1:] or is_a_name else each.path
                yield replace(each, path=(*path, *inner), place="")
        elif code in _MISTAKES:
            yield Problem(code, _MISTAKES[code], values, path)
        else:
            words = str(cause or mistake["msg"])
            yield Problem(code, "{words}", {"words": words[:1].lower() + words[1:]}, path)


def _unknown_key(path: KeyPath, file: type[Keys]) -> Problem:
    table, name = file, str(path[-1])
    for part in path[:-1]:
        table = (part in table.model_fields and table.table_of(str(part))) or table
    close = "".join(difflib.get_close_matches(name.lower(), table.model_fields, 1))
    words = "unknown key"
    if len(path) > 1 and name in file.model_fields:
        words += " here; move it above the first [table]"
    elif close:
        words += " (did you mean {close}?)"
    values = {"close": close, "allowed": ", ".join(table.model_fields)}
    return Problem("unknown_key", words + "; allowed are {allowed}", values, path)
