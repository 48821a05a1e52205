"""A folder's `manifest.json`: each file's checksum and revision, and what it holds."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from gridpress.errors import GridpressError
from gridpress.whole_files import whole_file
from publishing.calendar.sheets import Role, stem_of
from publishing.settings.keys import Slug
from publishing.settings.values import FORMATS

MANIFEST = "manifest.json"


class ManifestEntry(BaseModel):
    file: str
    sha256: str
    revision: int
    """1 at first, and one more whenever the file is replaced or withdrawn."""
    withdrawn: bool = False
    publication: Slug
    date: date
    slot: int
    role: Role
    number: int
    fingerprint: str | None
    """None for a file of answers alone."""
    answer_fingerprints: tuple[str, ...]
    lettering: str
    """Stands for the symbols in which its puzzle and answers are printed."""
    design: str
    """Stands for all that the file was drawn from."""

    @model_validator(mode="after")
    def _stays_in_the_folder(self) -> Self:
        if self.file != f"{self.stem}.{self.extension}" or self.extension not in FORMATS:
            raise ValueError("not the name of an edition's file")
        return self

    @property
    def stem(self) -> str:
        return stem_of(self.publication, self.date, self.slot, self.role)

    @property
    def extension(self) -> str:
        return self.file.rpartition(".")[2]


class Manifest(BaseModel):
    version: Literal[1]
    changes: dict[str, datetime] = {}
    """For each publication, the latest swap, skip or reassignment that its files take in."""
    files: list[ManifestEntry]


def read_manifest(folder: Path) -> Manifest | None:
    """None if there is a file of that name, but it is no manifest of ours."""
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        return Manifest(version=1, files=[])
    except ValidationError:
        return None


def write_manifest(folder: Path, manifest: Manifest) -> None:
    manifest.changes = dict(sorted(manifest.changes.items()))
    with whole_file(folder / MANIFEST) as stream:
        stream.write(f"{manifest.model_dump_json(indent=1)}\n".encode())


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Make the folder, and take turns with others who write editions to it."""
    if folder.exists() and not folder.is_dir():
        raise GridpressError(f"{folder} is a file; a folder is needed")
    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)
