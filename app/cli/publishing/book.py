"""`gridpress book` and `gridpress books`."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from app.cli.database import calling
from app.cli.options import PdfFile, check_pdf_name, option
from app.cli.output import JsonFlag, show, show_json, show_table, tell
from gridpress.errors import GridpressError, Problem, RequestError, counted

if TYPE_CHECKING:
    from publishing.settings.keys import Keys

_FLAGS_OF_CONTENTS = {"section": "--mix", "reprint": "--reprint", "start": "--from", "end": "--to"}


class WithLook(TyperCommand):
    """Has a flag for each key of a book's look. Loading the keys would slow other commands."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._own = vars(self).pop("params")

    @cached_property
    def params(self) -> list[Any]:  # type: ignore[override]
        return [*self._own, *_look_flags()]


def _look_flags() -> list[Any]:
    from publishing.book.settings import BookSettings, Cover

    def note(ctx: typer.Context, param: typer.CallbackParam, value: Any) -> None:
        name = str(param.name)
        if value is not None:
            look = ctx.meta.setdefault("look", {})
            model: type[Keys] = Cover if name in Cover.model_fields else BookSettings
            if value and model.about(name).file:
                value = str(Path(value).absolute())
            (look.setdefault("cover", {}) if model is Cover else look)[name] = value

    def flags() -> None: ...

    tables = {"name", "cover", "page", "level_names", *_FLAGS_OF_CONTENTS}
    keys = [(m, x) for m in (BookSettings, Cover) for x in m.model_fields if x not in tables]
    parameters = [_flag(*each, callback=note, expose_value=False) for each in keys]
    vars(flags)["__signature__"] = Signature(parameters)
    flags.__annotations__ = {each.name: each.annotation for each in parameters}
    (holder := typer.Typer(add_completion=False)).command()(flags)
    return typer.main.get_command(holder).params


def _flag(model: "type[Keys]", name: str, **handling: Any) -> Parameter:
    from publishing.settings.keys import types_in

    about, field = model.about(name), model.model_fields[name]
    takes: Any = next((x for x in (bool, int) if x in types_in(field.annotation)), str)
    listed = about.example if callable(about.choices) else ", ".join(map(str, about.choices))
    usual = field.default or about.blank
    label = f"{about.label}: {listed}" if listed else about.label
    text = " ".join(filter(None, (f"{label}.", about.help, usual and f"Default: {usual}.")))
    flag = name.replace("_", "-")
    names = f"--{flag}/--no-{flag}" if takes is bool else f"--{flag}"
    metavar = "FILE" if about.file else {bool: "", int: "N", str: "TEXT"}[takes]
    annotation = Annotated[takes | None, option(metavar, text, names, **handling)]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def book(
    ctx: typer.Context,
    out: PdfFile,
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The same name gives the same book.")
    ] = None,
    file: Annotated[
        Path | None, option("FILE.toml", "The book's file, which has its name.")
    ] = None,
    cover: Annotated[
        Path | None, option("FILE", "Write the cover too, as a PDF.", callback=check_pdf_name)
    ] = None,
    mix: Annotated[str | None, option("L=N,L=N", "Puzzles by level: easy=100,hard=100.")] = None,
    kind: Annotated[str | None, option("K", "The kind of puzzle; default: classic.")] = None,
    symmetry: Annotated[str | None, option("S", "Take only puzzles of this symmetry.")] = None,
    reprint: Annotated[str | None, option("SLUG", "Collect a paper's past issues.")] = None,
    first: Annotated[str | None, option("DATE", "The first issue to reprint.", "--from")] = None,
    last: Annotated[str | None, option("DATE", "The last issue to reprint.", "--to")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Change what the book holds.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a puzzle book and its cover, ready for Amazon KDP."""
    from app.actions.batches import parse_mix
    from app.actions.books import sections_for, write_book
    from publishing.book.settings import read_book

    look = ctx.meta.get("look", {})
    clashes = {
        "give only one of {@file}, {@mix} and {@reprint}": (file, mix, reprint).count(None) < 2,
        "{@from} and {@to} go with {@reprint}": (first or last) and not reprint,
        "{@kind} and {@symmetry} go with {@mix}": (kind or symmetry) and not mix,
        "{@scheme}, {@blurb} and {@picture} go with {@cover}": "cover" in look and not cover,
        "give the book's name, or {@file}": name is None and file is None,
    }
    if clash := next(filter(clashes.get, clashes), None):
        raise RequestError(clash, code="wrong_flags")
    source: Any = None if reprint is None else {"reprint": reprint, "start": first, "end": last}
    if mix is not None:
        source = {"section": sections_for(parse_mix(mix), kind=kind, symmetry=symmetry)}
    flagged = {*look, *look.get("cover", ()), *(source or ())}
    if file is not None:
        source = read_book(file)
    with _naming_flags(flagged), calling() as call:
        name = source.settings.name if name is None else name
        made = write_book(call, name, source, look, out, cover, replace=replace)
    if as_json:
        show_json(made | {"file": out, "cover": cover, "warnings": []})
    else:
        puzzles = counted(made["puzzles"], "puzzle")
        show(f"Wrote {out}: {puzzles}, {made['pages']} pages, {made['trim']}.")
        if cover:
            show(f"Wrote {cover}: a spine of {made['spine']:.3f} in, for {made['paper']} paper.")
    if made["note_pages"] > 1:
        tell(f"The last {made['note_pages']} pages are ruled for notes, as KDP needs at least 24.")


@contextmanager
def _naming_flags(flagged: Collection[str]) -> Iterator[None]:
    """A problem with a key that a flag gave begins with that flag."""

    def named(problem: Problem) -> Problem:
        match problem.path:
            case ("section", _, "kind" | "symmetry" as key) if "section" in flagged:
                return replace(problem, place=f"--{key}")
            case ("cover", str(key)) | (str(key), *_) if key in flagged:
                flag = _FLAGS_OF_CONTENTS.get(key, f"--{key.replace('_', '-')}")
                return replace(problem, place=flag)
        return problem

    try:
        yield
    except GridpressError as error:
        error.problems = tuple(map(named, error.problems))
        raise


def books(as_json: JsonFlag = False) -> None:
    """List the books, with the size of each one's last build."""
    from app.actions.books import list_books

    with calling() as call:
        listed = list_books(call)
    if as_json:
        for each in listed:
            show_json(each)
    elif listed:
        keys = "name", "puzzles", "pages", "trim", "source"
        rows = [(*map(each.get, keys), each["created_at"].date()) for each in listed]
        show_table((*keys[:-1], "from", "first built"), rows)
    else:
        tell("There are no books yet; `gridpress book` makes one.")
