"""Reads a book's TOML file, and the fonts, pictures and PDFs that it names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gridpress.errors import RequestError, within
from publishing.book.settings import BookSettings, file_keys, place_in
from publishing.settings.file import read_named, read_toml
from publishing.settings.keys import located

MOST_MEGABYTES = 100
"""Of all a book's files together, which are stored with it."""

Files = Mapping[str, bytes]
"""Fonts, pictures and PDFs, by the names that the keys give them. A name is never opened."""


class BookFile(NamedTuple):
    """A book's keys, and the files that they name."""

    settings: BookSettings
    files: Files


def read_book(path: Path) -> BookFile:
    with located(str(path)):
        settings = BookSettings.of(read_toml(path, "book"))
        return BookFile(settings, read_files(settings.written(), path.absolute().parent))


def read_files(keys: Mapping[str, Any], folder: Path) -> Files:
    files: dict[str, bytes] = {}
    for path, table in file_keys(keys):
        name = table[path[-1]]
        with within(*path, place=place_in(keys, path)):
            files[name] = read_named(folder, name, MOST_MEGABYTES)
            check_size(files)
    return files


def check_size(files: Files) -> None:
    if sum(map(len, files.values())) > MOST_MEGABYTES * 2**20:
        raise RequestError(f"with this, the book's files have more than {MOST_MEGABYTES} MB")
