"""Options that several commands share, those of `generate` among them."""

import inspect
import os.path
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from gridpress.errors import RequestError, within
from gridpress.generating.options import OPTIONS
from gridpress.puzzle.patterns import LONGEST_DRAWING, named_patterns, read_pattern

MOST_WORKERS = 128

Slug = Annotated[str, typer.Argument(metavar="SLUG", help="The publication.")]
Yes = Annotated[bool, typer.Option("--yes", help="Allow more than 400 issues to be assigned.")]


def option(metavar: str, text: str, *names: str, **limits: Any) -> Any:
    """The text names the default, where one is worth naming."""
    return typer.Option(*names, metavar=metavar, help=text, show_default=False, **limits)


def check_pdf_name(path: Path | None) -> Path | None:
    """A name may have no ending, as a pipe's has none, but not that of another format."""
    if path and re.fullmatch(r"\.(?!pdf$)[a-z][a-z0-9]{1,4}", path.suffix.lower()):
        raise typer.BadParameter(f"this is written as a PDF, so end it in .pdf, not {path.suffix}")
    return path


PdfFile = Annotated[Path, option("FILE", "The PDF file to write.", callback=check_pdf_name)]

_OWN = "Workers to start for this command. Default: one a core, unless some are running."

Kind = Annotated[
    str | None, option("KIND", "A shape and rules, as in 6x6+killer. Default: classic.", "--kind")
]
OwnWorkers = Annotated[int | None, option("N", _OWN, "--workers", min=0, max=MOST_WORKERS)]
Workers = Annotated[
    int | None,
    option("N", "Jobs to run at once. Default: one a core.", "--workers", min=1, max=MOST_WORKERS),
]
NoWait = Annotated[
    bool, typer.Option("--no-wait", help="Return at once, and leave the work queued.")
]

Given = dict[str, Any]
"""The options that were given, as keywords for `Options.parse`."""

Command = Callable[..., None]


def with_options(*, defaults: bool = False) -> Callable[[Command], Command]:
    """Puts a flag for each option in the place of a command's parameter `options: Given`.

    With `defaults`, the help says what `generate` does without each.
    """

    def extend(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            flags = {name: arguments.pop(name) for name in OPTIONS}
            given = {name: value for name, value in flags.items() if value is not None}
            if "pattern" in given:
                given["pattern"] = _pattern_in(given["pattern"])
            if "without" in given:
                given["without"] = ",".join(given["without"])
            command(options=given, **arguments)

        parameters: list[inspect.Parameter] = []
        for each in inspect.signature(command).parameters.values():
            each = each.replace(kind=each.KEYWORD_ONLY)
            flags = (_flag(each, name, defaults) for name in OPTIONS)
            parameters += flags if each.name == "options" else [each]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        vars(run)["__signature__"] = inspect.Signature(parameters)
        return run

    return extend


def _flag(place: inspect.Parameter, name: str, defaults: bool) -> inspect.Parameter:
    about = OPTIONS[name]
    listed = about.example if about.takes == "TECHNIQUE" else ", ".join(about.choices)
    text = f"{about.help} {'One of' if ', ' in listed else 'As in'} {listed or about.example}"
    text += ", or a file that holds a mask." if about.takes == "PATTERN" else "."
    text += f" Default: {about.default}." if defaults and about.default else ""
    flag = option(about.takes, text, f"--{name}")
    taken: Any = list[str] if about.takes == "TECHNIQUES" else str
    return place.replace(name=name, default=None, annotation=Annotated[taken | None, flag])


def _pattern_in(given: str) -> str:
    """Only here may a pattern name a file: what comes from the web must not reach one."""
    is_file = os.path.isfile(given)  # noqa: PTH113 - a Path raises for a mask too long to be a name
    if not is_file and re.search(r"\.(txt|csv|tsv)$", given, re.IGNORECASE):
        raise RequestError(f"there is no pattern file {given}")
    if given.strip().lower() in named_patterns() or not is_file:
        return given
    from gridpress.formats.decoding import text_of, tidy

    with Path(given).open("rb") as file:
        saved = file.read(4 * LONGEST_DRAWING + 8)
    with within("pattern", place=given):
        return read_pattern(tidy(text_of(saved).read()))
