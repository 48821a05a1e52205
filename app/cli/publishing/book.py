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
from app.cli.options import check_pdf_name, option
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
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The same name gives the same book.")
    ] = None,
    file: Annotated[
        Path | None, option("FILE.toml", "The book's file, which has its name.")
    ] = None,
    out: Annotated[
        Path | None, option("FILE", "The PDF to write.", callback=check_pdf_name)
    ] = None,
    screen: Annotated[
        Path | None,
        option("FILE", "Write a copy with bookmarks and links too.", callback=check_pdf_name),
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
    swap: Annotated[
        list[int] | None, option("N", "Retire the puzzle with this number, and take another.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell its pages and puzzles; take nothing.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a puzzle book or magazine and its cover, ready for KDP, IngramSpark or Lulu."""
    from app.actions.batches import parse_mix
    from app.actions.books import sections_for, write_book
    from publishing.book.file import read_book

    look = ctx.meta.get("look", {})
    clashes = {
        "give only one of {@file}, {@mix} and {@reprint}": (file, mix, reprint).count(None) < 2,
        "{@from} and {@to} go with {@reprint}": (first or last) and not reprint,
        "{@kind} and {@symmetry} go with {@mix}": (kind or symmetry) and not mix,
        "{@design}, {@scheme}, {@blurb} and {@picture} go with {@cover}": "cover" in look
        and not cover,
        "give the book's name, or {@file}": name is None and file is None,
        "give {@out}, or {@dry_run}": not (out or dry_run),
    }
    if clash := next(filter(clashes.get, clashes), None):
        raise RequestError(clash, code="wrong_flags")
    source: Any = None if reprint is None else {"reprint": reprint, "start": first, "end": last}
    if mix is not None:
        source = {"section": sections_for(parse_mix(mix), kind=kind, symmetry=symmetry)}
    flagged = {*look, *look.get("cover", ()), *(source or ()), "swap"}
    if file is not None:
        source = read_book(file)
    paths = {k: v for k, v in {"interior": out, "cover": cover, "screen": screen}.items() if v}
    with _naming_flags(flagged), calling() as call:
        name = source.settings.name if name is None else name
        rules: dict[str, Any] = {"replace": replace, "swap": swap or (), "dry_run": dry_run}
        made = write_book(call, name, source, look, paths, **rules)
    size = f"{counted(made['puzzles'], 'puzzle')}, {made['pages']} pages, {made['trim']}"
    spine = made["spine"] and f"a spine of {made['spine']:.3f} in, for {made['paper']} paper"
    if as_json:
        written = {"file": out, "cover": cover, "screen": screen}
        show_json(
            made
            | (dict.fromkeys(written) if dry_run else written)
            | {"dry_run": dry_run, "warnings": []}
        )
    elif dry_run:
        show(f"{made['name']} would have {', '.join(filter(None, (size, spine)))}.")
        show(f"Its sections would have {', '.join(map(str, made['sections']))} puzzles.")
        show(f"It would take {made['taken']:,} from the stock, and drop {made['dropped']:,}.")
    else:
        about = {"interior": size, "cover": spine, "screen": "with bookmarks and links"}
        for part, path in paths.items():
            show(f"Wrote {path}: {about[part]}.")
    if made["note_pages"] > 1:
        tell(f"The last {made['note_pages']} pages are ruled for notes, to make {made['pages']}.")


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


def books(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="List its builds.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the books, with the size of each one's last build."""
    from app.actions.books import list_books, show_book

    with calling() as call:
        listed = list_books(call) if name is None else show_book(call, name)["builds"]
    if as_json:
        for each in listed:
            show_json(each)
    elif name is not None:
        facts = ((f"{x['built_at']:%Y-%m-%d %H:%M}", x["printer"], x["pages"]) for x in listed)
        changes = ("; ".join(each["changes"]) or "Nothing" for each in listed)
        builds = [(*each, words) for each, words in zip(facts, changes, strict=True)]
        show_table(("built", "printer", "pages", "changed"), builds)
    elif listed:
        keys = "name", "puzzles", "pages", "trim", "source"
        rows = [(*map(each.get, keys), each["created_at"].date()) for each in listed]
        show_table((*keys[:-1], "from", "first built"), rows)
    else:
        tell("There are no books yet; `gridpress book` makes one.")
