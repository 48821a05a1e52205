"""`gridpress book`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from app.cli.database import database
from app.cli.options import option
from app.cli.output import JsonFlag, counted, show, show_json, tell
from app.cli.publishing.common import now, restock_from


def book(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The same name gives the same puzzles.")
    ],
    out: Annotated[Path, option("FILE", "The PDF file to write.")],
    mix: Annotated[str | None, option("L=N,L=N", "Puzzles by level: easy=100,hard=100.")] = None,
    kind: Annotated[str | None, option("K", "The kind of puzzle; default: classic.")] = None,
    symmetry: Annotated[str | None, option("S", "Take only puzzles of this symmetry.")] = None,
    reprint: Annotated[str | None, option("SLUG", "Collect a paper's past issues.")] = None,
    first: Annotated[str | None, option("DATE", "The first issue to reprint.", "--from")] = None,
    last: Annotated[str | None, option("DATE", "The last issue to reprint.", "--to")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Change what the book holds.")] = False,
    trim: Annotated[str, option("SIZE", "8.5x11, 8x10, 6x9, 5.5x8.5, A4 or A5.")] = "6x9",
    per_page: Annotated[int | None, option("N", "1, 2 (default), 4 or 6 puzzles a page.")] = None,
    large_print: Annotated[
        bool, typer.Option("--large-print", help="No type under 16 pt; by default one a page.")
    ] = False,
    title: Annotated[str | None, option("TEXT", "Default: the name.")] = None,
    subtitle: Annotated[str | None, option("TEXT", "Default: the number of puzzles.")] = None,
    author: Annotated[str, option("TEXT", "For the title and copyright pages.")] = "",
    notice: Annotated[str | None, option("TEXT", "The copyright line.", "--copyright")] = None,
    language: Annotated[str | None, option("L", "en (default), de, es, fr, it, nl or pt.")] = None,
    font: Annotated[Path | None, option("FILE.ttf", "A TrueType font of your own.")] = None,
    symbols: Annotated[
        str | None, option("S", "In place of digits: letters, hex, 1-16, or the characters.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write the interior of a puzzle book, ready for Amazon KDP."""
    from app.actions.submitting import parse_mix
    from publishing.book.building import Look, build_book
    from publishing.book.contents import read_source
    from publishing.drawing.embedding import read_font

    counts = None if mix is None else parse_mix(mix)
    source = read_source(counts, kind, symmetry, reprint, first, last)
    look = Look(
        title=title,
        subtitle=subtitle,
        author=author,
        copyright=notice,
        trim=trim,
        per_page=per_page,
        large_print=large_print,
        language=language,
        font=read_font(font) if font else None,
        symbols=symbols,
    )
    with database() as servers:
        restock = restock_from(servers)
        made = build_book(servers.engine, name, source, look, out, now(), restock, replace=replace)
    if as_json:
        show_json(asdict(made))
    else:
        show(f"Wrote {out}: {counted(made.puzzles, 'puzzle')}, {made.pages} pages, {made.trim}.")
    if made.note_pages > 1:
        tell(f"The last {made.note_pages} pages are ruled for notes, as KDP needs at least 24.")
