"""What a folder holds of a paper, and keeping its manifest while the reconciler works on it.

A folder may have been moved, copied, emptied or filled by release 1.0.0, so its manifest comes
before the ledger. The ledger adds the files that a kill kept out of the manifest.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import Engine

from models.database import snapshot
from models.publishing.deliveries import Delivery, StoredDestination
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.ledger import Begin, Ledger
from publishing.delivery.manifest import EMPTY, MANIFEST, Manifest, parse_manifest
from publishing.delivery.plan import Plan
from publishing.delivery.reconciling import Reconciler
from publishing.delivery.watch import Watch
from publishing.delivery.witness import FolderConflictError, unexplained


@dataclass(frozen=True, slots=True)
class Survey:
    plan: Plan
    manifest: Manifest
    held: dict[str, Delivery]
    """By name."""


def survey(
    engine: Engine,
    slug: str,
    folder: Folder,
    history: Sequence[Delivery],
    watch: Watch,
    *,
    overwrite: bool = False,
) -> Survey:
    """Changes nothing. Without `overwrite`, it raises if the folder contradicts the database."""
    # The folder is read before the database, which therefore has the later facts.
    data = folder.read(MANIFEST)
    with watch.own_work():
        manifest = parse_manifest(data)
        if manifest is None and not overwrite:
            damage = f"{MANIFEST} is damaged, or was not written by Gridpress"
            raise FolderConflictError(folder, damage)
        manifest = manifest or EMPTY
        held = {e.file: e.as_delivery() for e in manifest.files if e.publication == slug}
        later = [e for e in history if e.file not in held or e.revision > held[e.file].revision]
    for each in later:
        if _has_arrived(folder, each, is_listed=each.file in held):
            held[each.file] = each
        watch.note_progress()
    with watch.own_work():
        with snapshot(engine) as connection:
            plan = Plan(connection, slug)
        seen = manifest.changes.get(slug)
        if not overwrite and (reason := unexplained(engine, plan, held.values(), seen)):
            raise FolderConflictError(folder, reason)
    return Survey(plan, manifest, held)


def _has_arrived(folder: Folder, delivery: Delivery, *, is_listed: bool) -> bool:
    if delivery.withdrawn:
        # A folder that was emptied starts afresh, with no word of old withdrawals.
        return (is_listed or not delivery.sent_at) and folder.checksum(delivery.file) is None
    return folder.checksum(delivery.file) == delivery.sha256


@contextmanager
def folder_reconciler(
    engine: Engine,
    begin: Begin,
    slug: str,
    stored: StoredDestination,
    folder: Folder,
    watch: Watch,
    *,
    overwrite: bool = False,
) -> Iterator[Reconciler]:
    """The folder must be locked. Its manifest is written at the end, also after a failure."""
    with watch.own_work():
        ledger = Ledger(begin, stored)
    found = survey(engine, slug, folder, ledger.history, watch, overwrite=overwrite)
    held, lost = _settle(ledger, found.held, folder, watch)
    reconciler = Reconciler(engine, found.plan, ledger, folder, watch)
    reconciler.held, reconciler.unfinished = held, lost
    seen = found.manifest.changes.get(slug)
    try:
        yield reconciler
        seen = found.plan.changes[-1].made_at if found.plan.changes else None
    finally:
        with watch.own_work():
            manifest = found.manifest.with_files(slug, reconciler.held.values(), seen)
            data = manifest != found.manifest and manifest.as_bytes()
        if data:
            folder.put(MANIFEST, data)


def _settle(
    ledger: Ledger, found: dict[str, Delivery], folder: Folder, watch: Watch
) -> tuple[dict[str, Delivery], list[Delivery]]:
    """Enter in the ledger what is there. Give that, and the intents that never arrived."""
    rows = {(each.file, each.revision): each for each in ledger.history}
    held, unrecorded = {}, []
    with watch.own_work():
        for name, each in found.items():
            row = rows.pop((name, each.revision), None)
            if row and row.sent_at and (row.sha256, row.withdrawn) == (each.sha256, each.withdrawn):
                held[name] = each._replace(parcel=row.parcel, sent_at=row.sent_at)
            else:
                unrecorded.append(each)
    for each in unrecorded:
        held[each.file] = each._replace(sent_at=folder.written_at(each.file))
        watch.note_progress()
    lost = [each for each in rows.values() if not each.sent_at]
    with watch.own_work():
        ledger.disregard(lost)
        ledger.record([held[each.file] for each in unrecorded])
    return held, lost
