"""The errors that Gridpress expects, as data: what is wrong, where, and with which values.

Most need only a sentence, and take the code of their class:

    raise NotFoundError(f"there is no book {name!r}")

One that names an option, or that a caller must tell from others, has a code of its own. Its
sentence is then a template and never an f-string. `{limit}` is a value, and `{@limit}` is an
option, which each way in names for its own user: as a flag, as a key, or by a field's label.

    raise RequestError(
        "only {found:,} match", code="too_few", at="limit", advice="lower {@limit}", found=found
    )

Nothing reads a sentence back. Code that must know what went wrong looks at `code` or `path`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from string import Formatter
from typing import Any, ClassVar, Self

KeyPath = tuple[str | int, ...]
NameOption = Callable[[str], str | None]
"""An option's name as one way in shows it, or None if it has no such option."""


def as_key(option: str) -> str:
    return f"`{option}`"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """`1 puzzle`, `2,000 puzzles`."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    words: str
    """A template."""
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """One may be another problem, as the cause of this one."""
    path: KeyPath = ()
    """The option or key that it is about, as in `("week", "monday", 0, "level")`."""
    place: str = ""
    """Where that is, in words, for those who see no form: "gazette.toml: week.monday"."""
    advice: str = ""
    """What to do next, as a template. It is left out where an option that it names is lacking."""

    def say(self, name_option: NameOption = as_key) -> str:
        """Without its place."""
        words = self._fill(self.words, name_option)
        if self.advice and all(map(name_option, _options_in(self.advice))):
            return f"{words}; {self._fill(self.advice, name_option)}"
        return words

    def line(self, name_option: NameOption = as_key) -> str:
        return ": ".join(filter(None, (self.place, self.say(name_option))))

    def __str__(self) -> str:
        return self.line()

    def _fill(self, template: str, name_option: NameOption) -> str:
        values = {
            name: value.line(name_option) if isinstance(value, Problem) else value
            for name, value in self.values.items()
        }
        options = {f"@{name}": name_option(name) or as_key(name) for name in _options_in(template)}
        return template.format_map(values | options)


def _options_in(template: str) -> list[str]:
    names = (name or "" for _, name, _, _ in Formatter().parse(template))
    return [name[1:] for name in names if name.startswith("@")]


class GridpressError(Exception):
    """The work could not be done, for the reasons in `problems`. Most errors have one."""

    family: ClassVar[str] = "failed"
    """The code of those that have none of their own."""

    def __init__(
        self,
        words: str,
        /,
        *,
        code: str | None = None,
        at: str | KeyPath = (),
        advice: str = "",
        **values: Any,
    ) -> None:
        super().__init__(words)
        if code is None and not values:
            words = words.replace("{", "{{").replace("}", "}}")
        path = (at,) if isinstance(at, str) else at
        self.problems: tuple[Problem, ...] = (
            Problem(code or self.family, words, values, path, advice=advice),
        )

    @classmethod
    def of(cls, *problems: Problem) -> Self:
        error = cls.__new__(cls)
        error.problems = problems
        return error

    @property
    def problem(self) -> Problem:
        return self.problems[0]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))

    def __reduce__(self) -> tuple[Any, ...]:
        """A subclass may take other arguments, so a copy in another process is made without any."""
        return Exception.__new__, (type(self),), vars(self)


@contextmanager
def within(*path: str | int, place: str | None = None) -> Iterator[None]:
    """An error in the block is about `path`, or about something inside it.

    Its line begins with `place`, which by default is the path with dots.
    """
    try:
        yield
    except GridpressError as error:
        words = ".".join(map(str, path)) if place is None else place
        error.problems = tuple(
            replace(x, path=(*path, *x.path), place=": ".join(filter(None, (words, x.place))))
            for x in error.problems
        )
        raise


class RequestError(GridpressError, ValueError):
    """An option is wrong, or the options ask for something that cannot exist."""

    family = "invalid"

    @classmethod
    def unknown(cls, what: str, given: object, known: Iterable[str]) -> Self:
        words = "unknown {what} {given!r}; choose from {known}"
        return cls(words, code="unknown", what=what, given=given, known=", ".join(known))


class PuzzleError(GridpressError, ValueError):
    """The input is not a proper puzzle."""

    family = "invalid"


class NoSolutionError(PuzzleError):
    """No grid fits the clues."""


class MultipleSolutionsError(PuzzleError):
    """More than one grid fits the clues. `solutions` has two of them."""

    def __init__(self, message: str, solutions: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.solutions = solutions


class SearchLimitError(PuzzleError):
    """The solver reached its limit of work before it could tell how many solutions there are."""


class ExhaustedError(GridpressError):
    """The search used up its attempts before it found every puzzle asked for."""
