"""A folder of one paper's files, brought in line with the database.

The manifest is also a witness. If it tells of puzzles or changes that the database does not know,
as after an old backup is restored, then readers may have seen what the database would contradict,
and nothing is written.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from sqlalchemy import Connection

from gridpress.errors import GridpressError
from gridpress.whole_files import whole_file
from models.publishing.editions import changes_of, editions_of, fingerprints_of
from publishing.calendar.loading import read_series
from publishing.calendar.series import Edition
from publishing.calendar.sheets import Role, Sheet, possible_sheets, stem_of
from publishing.delivery.manifest import (
    MANIFEST,
    Manifest,
    ManifestEntry,
    read_manifest,
    write_manifest,
)
from publishing.pages.artwork import Artwork
from publishing.settings.previous import Previous

Job = tuple[Sheet, str]
"""A sheet and a file extension."""


class FolderConflictError(GridpressError):
    """The folder holds something that the database cannot explain."""


@dataclass(slots=True)
class Written:
    new: list[Path] = field(default_factory=list)
    replaced: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)


class Folder:
    """The folder and the database at one moment. To write, make it within `locked_folder`."""

    def __init__(
        self, connection: Connection, slug: str, path: Path, *, overwrite: bool = False
    ) -> None:
        self.path = path
        self.series = read_series(connection, slug)
        self.paper = self.series.paper(slug)
        leader_id = self.series.leader.id
        self.changes = changes_of(connection, leader_id)
        self._fingerprints = fingerprints_of(connection, leader_id)
        self._ever_assigned = {
            (each.date, self._fingerprints[each.puzzle_id])
            for each in editions_of(connection, leader_id)
        }
        self._sheets = {sheet.stem: sheet for sheet in possible_sheets(self.series, self.paper)}
        manifest = read_manifest(path)
        if manifest is None and not overwrite:
            raise self._conflict(f"{MANIFEST} is damaged, or was not written by Gridpress")
        self._manifest = manifest or Manifest(version=1, files=[])
        self.entries = {e.file: e for e in self._manifest.files if e.publication == slug}
        self._outdated = [entry for entry in self.entries.values() if self._is_outdated(entry)]
        if not overwrite:
            self._demand_explanation()

    def with_outdated(self, jobs: Iterable[Job]) -> list[Job]:
        """The jobs, and one for every other file whose puzzle, answers or number have changed."""
        stale = [(entry.stem, entry.extension) for entry in self._outdated]
        if self.paper.publication.answer_file:
            # A page that had no answer before may have one now.
            stale += [
                (stem_of(entry.publication, entry.date, entry.slot, Role.ANSWER), entry.extension)
                for entry in self._outdated
                if entry.role is Role.PUZZLE
            ]
        again = [(self._sheets[stem], ending) for stem, ending in stale if stem in self._sheets]
        return sorted(dict.fromkeys([*jobs, *again]), key=lambda job: job[0].date)

    def is_current(self, artwork: Artwork, job: Job) -> bool:
        name = _name(job)
        entry = self.entries.get(name)
        if entry is None or entry.withdrawn or entry.design != artwork.design(job[0]):
            return False
        return not self._is_outdated(entry) and self._checksum(name) == entry.sha256

    def refuse_strangers(self, artwork: Artwork, jobs: Iterable[Job]) -> None:
        """Stop if a file is in the way that is neither as it was left nor as it should be."""
        for job in jobs:
            if self._is_stranger(name := _name(job)):
                expected = hashlib.sha256(artwork.file(*job)).hexdigest()
                if self._checksum(name) != expected:
                    raise self._in_the_way(name)
        for entry in self._withdrawals():
            if self._is_stranger(entry.file):
                raise self._in_the_way(entry.file)

    def write(self, artwork: Artwork, jobs: Iterable[Job], written: Written) -> None:
        """Remove withdrawn files and write the jobs, which must come from `with_outdated`."""
        before = self._manifest.model_copy(deep=True)
        try:
            for entry in self._withdrawals():
                (self.path / entry.file).unlink(missing_ok=True)
                update = {"withdrawn": True, "revision": entry.revision + 1}
                self.entries[entry.file] = entry.model_copy(update=update)
                written.removed.append(self.path / entry.file)
            for job in jobs:
                self._write_one(artwork, job, written)
            self._manifest.changes.pop(self.paper.slug, None)
            if self.changes:
                self._manifest.changes[self.paper.slug] = self.changes[-1].made_at
        finally:
            others = [e for e in self._manifest.files if e.publication != self.paper.slug]
            self._manifest.files = sorted([*others, *self.entries.values()], key=lambda e: e.file)
            if self._manifest != before:
                write_manifest(self.path, self._manifest)

    def _write_one(self, artwork: Artwork, job: Job, written: Written) -> None:
        sheet, name = job[0], _name(job)
        data = artwork.file(*job)
        checksum = hashlib.sha256(data).hexdigest()
        path, earlier = self.path / name, self.entries.get(name)
        if (found := self._checksum(name)) != checksum:
            if path.is_symlink():
                # Writing through it would reach outside the folder.
                path.unlink()
            with whole_file(path) as stream:
                stream.write(data)
            (written.replaced if found else written.new).append(path)
        same = earlier is not None and earlier.sha256 == checksum and not earlier.withdrawn
        number, fingerprint, answers = self._facts(sheet)
        self.entries[name] = ManifestEntry(
            file=name,
            sha256=checksum,
            revision=(earlier.revision if earlier else 0) + (not same),
            publication=sheet.slug,
            date=sheet.date,
            slot=sheet.slot,
            role=sheet.role,
            number=number,
            fingerprint=fingerprint,
            answer_fingerprints=answers,
            lettering=_lettering(sheet),
            design=artwork.design(sheet),
        )

    def _demand_explanation(self) -> None:
        for entry in self._outdated:
            if entry.fingerprint and (entry.date, entry.fingerprint) not in self._ever_assigned:
                raise self._conflict(
                    f"{entry.file} holds another puzzle than the database has for {entry.date}, "
                    "and no swap, skip or reassignment explains it"
                )
        times = [change.made_at for change in self.changes]
        seen = self._manifest.changes.get(self.paper.slug)
        if seen and seen not in times:
            raise self._conflict(
                f"its files follow a swap, skip or reassignment of {seen:%Y-%m-%d %H:%M} UTC that "
                "the database does not know"
            )
        unseen = self.changes[times.index(seen) + 1 :] if seen else self.changes
        changed_from = min((change.date for change in unseen), default=date.max)
        for entry in self._outdated:
            # A last answer also goes when `end` is moved, which changes no assignment.
            if entry.date < changed_from and entry.role is not Role.LAST_ANSWER:
                raise self._conflict(
                    f"{entry.file} differs from the database in its puzzle, answers or number, "
                    "and no swap, skip or reassignment explains it"
                )

    def _conflict(self, reason: str) -> FolderConflictError:
        return FolderConflictError(
            f"nothing was written to {self.path}: {reason}. An old backup may have been restored, "
            "so compare the folder with what was printed. If the database is right, write "
            "the dates concerned to it again, with `overwrite`"
        )

    def _in_the_way(self, name: str) -> FolderConflictError:
        return FolderConflictError(
            f"nothing was written to {self.path}: {name} is not the file that was written there. "
            "Move it away, or write its date again with `overwrite`"
        )

    def _is_outdated(self, entry: ManifestEntry) -> bool:
        if entry.withdrawn:
            return False
        sheet = self._sheets.get(entry.stem)
        if sheet is None or _lettering(sheet) != entry.lettering:
            return True
        return self._facts(sheet) != (entry.number, entry.fingerprint, entry.answer_fingerprints)

    def _withdrawals(self) -> Iterator[ManifestEntry]:
        return (entry for entry in self._outdated if entry.stem not in self._sheets)

    def _facts(self, sheet: Sheet) -> tuple[int, str | None, tuple[str, ...]]:
        answers = tuple(self._fingerprint(answer.source) for answer in sheet.answers)
        return sheet.number, self._fingerprint(sheet.edition) if sheet.edition else None, answers

    def _fingerprint(self, source: Edition | Previous) -> str:
        if isinstance(source, Previous):
            return source.graded().fingerprint
        assert source.puzzle_id is not None, "only saved editions are written"
        return self._fingerprints[source.puzzle_id]

    def _is_stranger(self, name: str) -> bool:
        entry = self.entries.get(name)
        return self._checksum(name) not in (None, entry.sha256 if entry else None)

    def _checksum(self, name: str) -> str | None:
        try:
            return hashlib.sha256((self.path / name).read_bytes()).hexdigest()
        except FileNotFoundError:
            return None


def _lettering(sheet: Sheet) -> str:
    """Stands for what a fingerprint ignores: an answer in other symbols is a wrong answer."""
    sources = filter(None, (sheet.edition, *(answer.source for answer in sheet.answers)))
    written = [s.as_dict() if isinstance(s, Previous) else s.wanted.symbols for s in sources]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def _name(job: Job) -> str:
    return f"{job[0].stem}.{job[1]}"
