"""A folder's `manifest.json`, and what it shows that the folder holds of a paper.

A folder may have been moved, copied or emptied, so its manifest is believed before the ledger.
If it tells of puzzles or changes that the database does not know, readers may have seen what the
database would contradict, and nothing is written.
"""

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator
from sqlalchemy import Connection

from gridpress.errors import GridpressError
from models.publishing.deliveries import Delivery
from models.publishing.editions import ever_assigned
from publishing.calendar.files import Role
from publishing.delivery.destinations import Ask
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.plan import Plan
from publishing.settings.values import FORMATS, Slug

MANIFEST = "manifest.json"

_version = operator.attrgetter("file", "sha256", "revision", "withdrawn", "design")
"""If these are the same, so is all else about a file. Years of entries need not be made again."""


class UnexplainedError(GridpressError):
    """A destination holds something that the database cannot explain."""


class ManifestEntry(BaseModel, use_enum_values=True):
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
        own = {"publication": slug, "fingerprint": next(iter(delivery.fingerprints), None)}
        return cls.model_validate(delivery._asdict() | own)

    def as_delivery(self) -> Delivery:
        fields = dict(vars(self))
        _, only = fields.pop("publication"), fields.pop("fingerprint")
        fields["fingerprints"] = self.fingerprints or ([only] if only else [])
        return Delivery(**fields)


class FolderManifest(BaseModel):
    version: Literal[1]
    changes: dict[str, datetime] = {}
    """For each publication, the latest swap, skip or reassignment that its files take in."""
    files: list[ManifestEntry]

    def files_of(self, slug: str) -> list[Delivery]:
        return [each.as_delivery() for each in self.files if each.publication == slug]


def parse_manifest(data: bytes) -> FolderManifest | None:
    """None if it is no manifest of ours."""
    with suppress(ValidationError):
        return FolderManifest.model_validate_json(data)
    return None


class FolderContents:
    """One paper's part of a folder. Read it before the database, which then has the later facts."""

    def __init__(
        self, folder: Folder, slug: str, history: Sequence[Delivery], ask: Ask = operator.call
    ) -> None:
        self._folder, self._slug, self._ask = folder, slug, ask
        data = ask(folder.read, MANIFEST)
        found = parse_manifest(data or b"")
        self._is_damaged = data is not None and found is None
        self._manifest = manifest = found or FolderManifest(version=1, files=[])
        self.latest_change = manifest.changes.get(slug)
        self.held = held = {each.file: each for each in manifest.files_of(slug)}
        # A kill may have kept these out of the manifest.
        later = [x for x in history if x.file not in held or x.revision > held[x.file].revision]
        for each in later:
            # A folder that was emptied starts afresh, with no word of old withdrawals.
            forgotten = each.withdrawn and each.sent_at and each.file not in held
            if not forgotten and ask(folder.checksum, each.file) == each.leaves:
                held[each.file] = each

    def check(self, connection: Connection, plan: Plan) -> None:
        """Raises if the folder contradicts the database."""
        if reason := self._contradiction(connection, plan):
            raise UnexplainedError(
                f"nothing was written to {self._folder.path}: {reason}. An old backup may have "
                "been restored, so compare the folder with what was printed"
            )

    def save(self, held: Mapping[str, Delivery], latest_change: datetime | None) -> None:
        """Write the manifest, if the paper's part of it is new."""
        old, slug = self._manifest, self._slug
        files = {entry.file: entry for entry in old.files if entry.publication != slug}
        listed = {_version(entry): entry for entry in old.files if entry.publication == slug}
        files |= {n: listed.get(_version(x)) or ManifestEntry.of(slug, x) for n, x in held.items()}
        changes = {x: at for x, at in sorted((old.changes | {slug: latest_change}).items()) if at}
        new = FolderManifest(version=1, changes=changes, files=[files[n] for n in sorted(files)])
        if new != old:
            self._ask(self._folder.put, MANIFEST, f"{new.model_dump_json(indent=1)}\n".encode())

    def _contradiction(self, connection: Connection, plan: Plan) -> str | None:
        if self._is_damaged:
            return f"{MANIFEST} is damaged, or was not written by Gridpress"
        nothing_explains = "and no swap, skip or reassignment explains it"
        if outdated := list(filter(plan.is_outdated, self.held.values())):
            assigned = ever_assigned(connection, plan.paper.id)
            known = {(day, plan.fingerprints.get(puzzle_id)) for day, puzzle_id in assigned}
            for each in outdated:
                if not known.issuperset((each.date, one) for one in each.fingerprints):
                    other = f"another puzzle than the database has for {each.date}"
                    return f"{each.file} holds {other}, {nothing_explains}"
        seen, times = self.latest_change, [change.made_at for change in plan.changes]
        if seen and seen not in times:
            return (
                f"its files follow a swap, skip or reassignment of {seen:%Y-%m-%d %H:%M} UTC that "
                "the database does not know"
            )
        unseen = plan.changes[times.index(seen) + 1 :] if seen else plan.changes
        changed_from = min((change.date for change in unseen), default=date.max)
        for each in outdated:
            # A last answer also goes when `end` is moved, which changes no assignment.
            if each.date < changed_from and each.role != Role.LAST_ANSWER:
                differs = "differs from the database in its puzzle, answers or number"
                return f"{each.file} {differs}, {nothing_explains}"
        return None
