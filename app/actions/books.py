"""A book whose keys come from the web, and not from a file."""

import copy
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from app.actions.uploading import not_uploaded, uploaded
from gridpress.errors import RequestError
from models.publishing.books import entries_of, files_of, find_book
from models.refusals import NotFoundError
from models.tasks import add_task
from publishing.book.building import Order, make_book
from publishing.book.contents import Reprint, sections_of
from publishing.book.file import MOST_MEGABYTES
from publishing.book.mistakes import blaming
from publishing.book.settings import BookFile, Look
from publishing.book.validation import validate_book, validate_look
from publishing.settings.schedule import Slot
from workers.runner import Task

PARTS_OF_A_BOOK = ("interior", "cover")


def stored_keys(connection: Connection, name: str) -> dict[str, Any]:
    """Those of its file, or if it has none, its name and its last look."""
    if not (book := find_book(connection, name)):
        raise NotFoundError(f"there is no book {name!r}")
    if book.settings:
        return validate_book(book.settings).written()
    return {"name": name, "minutes": True} | Look.model_validate(book.look or {}).written()


def read_order(connection: Connection, given: Mapping[str, Any], *, replace: bool = False) -> Order:
    """From the keys of a file, or a look with `reprint`, `from` and `to`, or a stored book's look.

    A font or a picture is an upload, or else the name under which the book has it already.
    """
    keys = copy.deepcopy(dict(given))
    files = _take_files(connection, keys)
    if "section" in keys:
        look: Look
        look = settings = validate_book(keys)
        order = Order(settings.name, BookFile(settings, files), replace=replace, cover=True)
    else:
        name, slug, first, last = (keys.pop(x, None) for x in ("name", "reprint", "from", "to"))
        look = validate_look(**keys)
        order = Order(name, slug and Reprint(slug, first, last), look, files, cover=True)
    for key, name in look.file_names():
        with blaming(key):
            if name not in files:
                raise not_uploaded(name)
    return order


def new_puzzles(connection: Connection, order: Order) -> tuple[int, int]:
    """How many it would take from the stock, and how many that it has now it would drop."""
    if not isinstance(order.source, BookFile):
        return 0, 0
    wanted = sum(map(Counter, sections_of(order.source)), Counter[Slot]())
    held = Counter(Slot.model_validate(each.wanted) for each in entries_of(connection, order.name))
    return (wanted - held).total(), (held - wanted).total()


def _take_files(connection: Connection, keys: dict[str, Any]) -> dict[str, bytes]:
    """Each upload in the keys gives way to a name that no other file has."""
    places = [(keys, "font"), (keys.get("cover", {}), "picture")]
    places += [(page, key) for page in keys.get("page", ()) for key in ("picture", "pdf")]
    named = [table[key] for table, key in places if isinstance(table.get(key), str)]
    stored = files_of(connection, keys["name"]) if named else {}
    files = {name: stored[name] for name in named if name in stored}
    for number, (table, key) in enumerate(places):
        if isinstance(table.get(key), dict):
            name, content = uploaded(connection, table[key])
            if files.get(name, content) != content:
                name = PurePosixPath(name).with_stem(f"{PurePosixPath(name).stem}-{number}").name
            table[key], files[name] = name, content
            if sum(map(len, files.values())) > MOST_MEGABYTES * 2**20:
                raise RequestError(
                    f"with {name}, the book's files have more than {MOST_MEGABYTES} MB"
                )
    return files


@action(Permission.MAKE_BOOKS)
def start_book(call: Call, title: str, options: Mapping[str, Any]) -> int:
    return call.change(lambda connection: add_task(connection, "book", title, options))


@action(Permission.MAKE_BOOKS)
def run_book(call: Call, task: Task) -> dict[str, Any]:
    with call.engine.connect() as connection:
        order = read_order(connection, task.options["keys"], replace=task.options["replace"])
    # When it was asked for, so that a reprint ends on the day that the editor was told.
    now = datetime.fromisoformat(task.options["now"])
    book, *pdfs = make_book(call.engine, order, now, call.restock, task.report)
    stem = "-".join(re.findall(r"\w+", book.name))[:60] or "book"
    names = f"{stem}.pdf", f"{stem}-cover.pdf"
    for name, pdf in zip(names, pdfs, strict=True):
        task.keep(name, pdf or b"")
    return asdict(book) | {"files": dict(zip(PARTS_OF_A_BOOK, names, strict=True))}
