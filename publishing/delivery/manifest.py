"""A folder's `manifest.json`: each file's checksum and revision, and what it holds."""

from collections.abc import Iterable
from datetime import date, datetime
from operator import attrgetter
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator

from models.publishing.deliveries import Delivery
from publishing.calendar.files import Role
from publishing.settings.values import FORMATS, Slug

MANIFEST = "manifest.json"

_AS_IN_THE_LEDGER = (
    *("file", "sha256", "revision", "withdrawn", "date", "slot", "number"),
    *("answer_fingerprints", "lettering", "design"),
)
_version = attrgetter("file", "sha256", "revision", "withdrawn", "design")
"""If these are the same, so is all else about a file. Years of entries need not be made again."""


class ManifestEntry(BaseModel):
    """The ledger's table says what the fields mean."""

    file: str
    sha256: str
    revision: int
    withdrawn: bool = False
    publication: Slug
    date: date
    slot: int
    role: Role
    number: int
    fingerprint: str | None
    """None for a file of answers alone."""
    fingerprints: list[str] = Field(default_factory=list, exclude_if=lambda each: len(each) < 2)
    """Only for a page of several puzzles."""
    answer_fingerprints: list[str]
    lettering: str
    design: str

    @field_validator("file")
    @classmethod
    def _stays_in_the_folder(cls, file: str) -> str:
        plain = file.isprintable() and "/" not in file and file != MANIFEST
        if not plain or file.rpartition(".")[2] not in FORMATS:
            raise ValueError("not the name of an edition's file")
        return file

    @classmethod
    def of(cls, slug: str, delivery: Delivery) -> Self:
        return cls(
            publication=slug,
            role=Role(delivery.role),
            fingerprint=next(iter(delivery.fingerprints), None),
            fingerprints=delivery.fingerprints if len(delivery.fingerprints) > 1 else [],
            **{name: getattr(delivery, name) for name in _AS_IN_THE_LEDGER},
        )

    def as_delivery(self) -> Delivery:
        fingerprints = self.fingerprints or ([self.fingerprint] if self.fingerprint else [])
        return Delivery(
            self.file, self.revision, self.withdrawn, self.sha256, self.date, self.slot,
            self.role.value, self.number, fingerprints, self.answer_fingerprints, self.lettering,
            self.design,
        )  # fmt: skip


class Manifest(BaseModel):
    version: Literal[1]
    changes: dict[str, datetime] = {}
    """For each publication, the latest swap, skip or reassignment that its files take in."""
    files: list[ManifestEntry]

    def with_files(self, slug: str, held: Iterable[Delivery], change: datetime | None) -> Self:
        """A copy in which one paper's part is new."""
        files = {entry.file: entry for entry in self.files if entry.publication != slug}
        listed = {_version(entry): entry for entry in self.files if entry.publication == slug}
        files |= {
            each.file: listed.get(_version(each)) or ManifestEntry.of(slug, each) for each in held
        }
        changes = {each: at for each, at in sorted((self.changes | {slug: change}).items()) if at}
        update = {"files": [files[name] for name in sorted(files)], "changes": changes}
        return self.model_copy(update=update)

    def as_bytes(self) -> bytes:
        return f"{self.model_dump_json(indent=1)}\n".encode()


EMPTY = Manifest(version=1, files=[])


def parse_manifest(data: bytes | None) -> Manifest | None:
    """None if there is a file of that name, but it is no manifest of ours."""
    try:
        return EMPTY if data is None else Manifest.model_validate_json(data)
    except ValidationError:
        return None
