"""A folder's `manifest.json`, and what it shows that the folder holds of a paper.

A folder may have been moved, copied or emptied, so its manifest is believed before the ledger.
If it tells of puzzles or changes that the database does not know, readers may have seen what the
database would contradict, and nothing is written.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from operator import attrgetter
from typing import Literal, Self

from pydantic import BaseModel, Field, ValidationError, field_validator
from sqlalchemy import Connection, Engine

from models.database import snapshot
from models.publishing.deliveries import Delivery
from models.publishing.editions import editions_of
from publishing.calendar.files import Role
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.ledger import Stopwatch, UnexplainedError
from publishing.delivery.plan import Plan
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


class FolderManifest(BaseModel):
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


EMPTY = FolderManifest(version=1, files=[])


def parse_manifest(data: bytes | None) -> FolderManifest | None:
    """None if there is a file of that name, but it is no manifest of ours."""
    try:
        return EMPTY if data is None else FolderManifest.model_validate_json(data)
    except ValidationError:
        return None


@dataclass(frozen=True, slots=True)
class Survey:
    plan: Plan
    manifest: FolderManifest
    held: dict[str, Delivery]
    """The paper's files, by name."""


def survey(
    engine: Engine,
    slug: str,
    folder: Folder,
    history: Sequence[Delivery],
    watch: Stopwatch,
    *,
    overwrite: bool = False,
) -> Survey:
    """Changes nothing. Without `overwrite`, it raises if the folder contradicts the database."""
    # The folder is read before the database, which therefore has the later facts.
    data = watch.ask(folder.read, MANIFEST)
    with watch.own_work():
        manifest = parse_manifest(data)
        if manifest is None and not overwrite:
            raise _conflict(folder, f"{MANIFEST} is damaged, or was not written by Gridpress")
        manifest = manifest or EMPTY
        held = {e.file: e.as_delivery() for e in manifest.files if e.publication == slug}
        # A kill may have kept these out of the manifest.
        later = [e for e in history if e.file not in held or e.revision > held[e.file].revision]
    for each in later:
        # A folder that was emptied starts afresh, with no word of old withdrawals.
        forgotten = each.withdrawn and each.sent_at and each.file not in held
        if not forgotten and watch.ask(folder.checksum, each.file) == each.leaves:
            held[each.file] = each
    with watch.own_work(), snapshot(engine) as connection:
        plan, seen = Plan(connection, slug), manifest.changes.get(slug)
        if not overwrite and (reason := _unexplained(connection, plan, held.values(), seen)):
            raise _conflict(folder, reason)
    return Survey(plan, manifest, held)


def _unexplained(
    connection: Connection, plan: Plan, held: Iterable[Delivery], seen: datetime | None
) -> str | None:
    """`seen` is the latest change that the files take in."""
    nothing_explains = "and no swap, skip or reassignment explains it"
    if outdated := list(filter(plan.is_outdated, held)):
        editions = editions_of(connection, plan.calendar.leader.id, {e.date for e in outdated})
        ever_assigned = {(each.date, plan.fingerprints.get(each.puzzle_id)) for each in editions}
        for each in outdated:
            if not ever_assigned.issuperset((each.date, one) for one in each.fingerprints):
                other = f"another puzzle than the database has for {each.date}"
                return f"{each.file} holds {other}, {nothing_explains}"
    times = [change.made_at for change in plan.changes]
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


def _conflict(folder: Folder, reason: str) -> UnexplainedError:
    return UnexplainedError(
        f"nothing was written to {folder.path}: {reason}. An old backup may have been restored, "
        "so compare the folder with what was printed"
    )
