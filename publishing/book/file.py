"""Reading a book's TOML file, and the files that it names."""

from pathlib import Path

from gridpress.errors import RequestError
from publishing.book.mistakes import blaming
from publishing.book.settings import BookFile, Files, Look
from publishing.book.validation import validate_book
from publishing.drawing.pdf import checked_font
from publishing.settings.file import read_toml

MOST_MEGABYTES = 100
"""Of all a book's files together, which are stored with it."""


def read_book(path: Path) -> BookFile:
    with blaming(str(path)):
        settings = validate_book(read_toml(path, "book"))
        return BookFile(settings, read_files(settings, path.absolute().parent))


def read_files(look: Look, folder: Path) -> Files:
    files: dict[str, bytes] = {}
    room = MOST_MEGABYTES * 2**20
    for key, name in look.file_names():
        if name not in files:
            with blaming(key):
                files[name] = _read(folder, name, room, is_font=key == "font")
            room -= len(files[name])
    return files


def _read(folder: Path, name: str, room: int, *, is_font: bool) -> bytes:
    try:
        path = folder / Path(name).expanduser()
        if is_font:
            return checked_font(path.read_bytes())
        with path.open("rb") as file:
            data = file.read(room + 1)
    except RequestError:
        raise
    except OSError as error:
        raise RequestError(f"{path} cannot be read: {error.strerror}") from None
    except (RuntimeError, ValueError) as error:
        raise RequestError(f"{name!r} is not a usable path: {error}") from None
    if len(data) > room:
        raise RequestError(f"with {name}, the book's files have more than {MOST_MEGABYTES} MB")
    return data
