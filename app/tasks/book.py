"""A book and its cover."""

import re
from dataclasses import asdict
from datetime import datetime
from typing import Any

from app.actions.books import read_order
from app.tasks.task import Task
from publishing.book.building import make_book

PARTS_OF_A_BOOK = ("interior", "cover")


def run(task: Task) -> dict[str, Any]:
    with task.engine.connect() as connection:
        order = read_order(connection, task.options["keys"], replace=task.options["replace"])
    # When it was asked for, so that a reprint ends on the day that the editor was told.
    now = datetime.fromisoformat(task.options["now"])
    book, *pdfs = make_book(task.engine, order, now, task.restock, task.report)
    stem = "-".join(re.findall(r"\w+", book.name))[:60] or "book"
    names = f"{stem}.pdf", f"{stem}-cover.pdf"
    for name, pdf in zip(names, pdfs, strict=True):
        task.keep(name, pdf or b"")
    return asdict(book) | {"files": dict(zip(PARTS_OF_A_BOOK, names, strict=True))}
