"""`gridpress book` and `gridpress books`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli.database import database
from app.cli.options import option
from app.cli.output import JsonFlag, show, show_json, show_table, tell, with_flags
from app.cli.publishing.common import now, restock_from
from gridpress.errors import RequestError, counted


def _switch(names: str, text: str) -> Any:
    return typer.Option(names, help=text, show_default=False)


def book(
    out: Annotated[Path, option("FILE", "The PDF file to write.")],
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The same name gives the same puzzles.")
    ] = None,
    file: Annotated[
        Path | None, option("FILE.toml", "The book's file, which has its name.")
    ] = None,
    cover: Annotated[Path | None, option("FILE", "Write the cover too, to this PDF file.")] = None,
    mix: Annotated[str | None, option("L=N,L=N", "Puzzles by level: easy=100,hard=100.")] = None,
    kind: Annotated[str | None, option("K", "The kind of puzzle; default: classic.")] = None,
    symmetry: Annotated[str | None, option("S", "Take only puzzles of this symmetry.")] = None,
    reprint: Annotated[str | None, option("SLUG", "Collect a paper's past issues.")] = None,
    first: Annotated[str | None, option("DATE", "The first issue to reprint.", "--from")] = None,
    last: Annotated[str | None, option("DATE", "The last issue to reprint.", "--to")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Change what the book holds.")] = False,
    trim: Annotated[
        str | None, option("SIZE", "6x9 (default), 8.5x11, 8x10, 5.5x8.5, A4, A5.")
    ] = None,
    paper: Annotated[str | None, option("P", "white (default) or cream.")] = None,
    per_page: Annotated[
        int | None, option("N", "1, 2 (default), 4, 6 or 9 puzzles a page.")
    ] = None,
    answers_per_page: Annotated[
        int | None, option("N", "1, 2, 4, 6, 9 or 12; default: as many as read well.")
    ] = None,
    large_print: Annotated[
        bool | None,
        _switch("--large-print/--no-large-print", "No type under 16 pt; by default one a page."),
    ] = None,
    minutes: Annotated[
        bool | None,
        _switch("--minutes/--no-minutes", "Print the time to solve; default: only without a file."),
    ] = None,
    title: Annotated[str | None, option("TEXT", "Default: the name.")] = None,
    subtitle: Annotated[str | None, option("TEXT", "Default: the number of puzzles.")] = None,
    author: Annotated[str | None, option("TEXT", "For the title page and the cover.")] = None,
    notice: Annotated[str | None, option("TEXT", "The copyright line.", "--copyright")] = None,
    isbn: Annotated[str | None, option("NUMBER", "For the copyright page.")] = None,
    language: Annotated[str | None, option("L", "en (default), de, es, fr, it, nl or pt.")] = None,
    font: Annotated[Path | None, option("FILE.ttf", "A TrueType font of your own.")] = None,
    symbols: Annotated[
        str | None, option("S", "In place of digits: letters, hex, shapes, 1-16, or your own.")
    ] = None,
    scheme: Annotated[
        str | None, option("NAME", "The cover's: navy (default), forest, berry, sky or sunshine.")
    ] = None,
    blurb: Annotated[str | None, option("TEXT", "For the back of the cover.")] = None,
    picture: Annotated[Path | None, option("FILE", "Your own front, or whole cover.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a puzzle book and its cover, ready for Amazon KDP."""
    from app.actions.batches import parse_mix
    from publishing.book.building import Order, write_book
    from publishing.book.contents import Source, read_source
    from publishing.book.file import read_book, read_files
    from publishing.book.validation import validate_look

    counts = None if mix is None else parse_mix(mix)
    source: Source | None = read_source(counts, kind, symmetry, reprint, first, last)
    if file is not None:
        if source is not None:
            raise RequestError("`file` says what the book holds; leave out `mix` and `reprint`")
        source = read_book(file)
        if name not in (None, source.settings.name):
            raise RequestError(f"{file} is the book {source.settings.name!r}, not {name!r}")
        name = source.settings.name
    if name is None:
        raise RequestError("give the book's name, or `file`")
    if cover is None and (scheme or blurb or picture):
        raise RequestError("`scheme`, `blurb` and `picture` go with `cover`")
    look = validate_look(
        title=title,
        subtitle=subtitle,
        author=author,
        copyright=notice,
        isbn=isbn,
        trim=trim,
        paper=paper,
        per_page=per_page,
        answers_per_page=answers_per_page,
        large_print=large_print,
        minutes=minutes,
        language=language,
        font=font and str(font.absolute()),
        symbols=symbols,
        cover={"scheme": scheme, "blurb": blurb, "picture": picture and str(picture.absolute())},
    )
    order = Order(name, source, look, read_files(look, Path()), replace)
    with database() as servers:
        made = write_book(servers.engine, order, out, cover, now(), restock_from(servers))
    if as_json:
        show_json(asdict(made) | {"file": out, "cover": cover})
    else:
        show(f"Wrote {out}: {counted(made.puzzles, 'puzzle')}, {made.pages} pages, {made.trim}.")
        if cover:
            show(f"Wrote {cover}: a spine of {made.spine:.3f} in, for {made.paper} paper.")
    if made.note_pages > 1:
        tell(f"The last {made.note_pages} pages are ruled for notes, as KDP needs at least 24.")
    for warning in made.warnings:
        tell(f"Warning: {with_flags(warning)}.")


def books(as_json: JsonFlag = False) -> None:
    """List the books, with the size of each one's last build."""
    from publishing.book.listing import list_books

    with database() as servers, servers.engine.connect() as connection:
        listed = list_books(connection)
    if as_json:
        for each in listed:
            show_json(asdict(each))
    elif listed:
        show_table(
            ("name", "puzzles", "pages", "trim", "from", "first built"),
            [(b.name, b.puzzles, b.pages, b.trim, b.source, b.created_at.date()) for b in listed],
        )
    else:
        tell("There are no books yet; `gridpress book` makes one.")
