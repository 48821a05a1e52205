"""A folder as a witness against the database.

If its manifest tells of puzzles or changes that the database does not know, as after an old backup
is restored, then readers may have seen what the database would contradict, and nothing is written.
"""

from collections.abc import Iterable
from datetime import date, datetime

from sqlalchemy import Engine

from gridpress.errors import GridpressError
from models.publishing.deliveries import Delivery
from models.publishing.editions import editions_of
from publishing.calendar.files import Role
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.plan import Plan


class FolderConflictError(GridpressError):
    """The folder holds something that the database cannot explain."""

    def __init__(self, folder: Folder, reason: str) -> None:
        super().__init__(
            f"nothing was written to {folder.path}: {reason}. An old backup may have been "
            "restored, so compare the folder with what was printed. If the database is right, "
            "write the dates concerned to it again, with `overwrite`"
        )


def unexplained(
    engine: Engine, plan: Plan, held: Iterable[Delivery], seen: datetime | None
) -> str | None:
    """What the database cannot explain. `seen` is the latest change that the files take in."""
    if outdated := list(filter(plan.is_outdated, held)):
        with engine.connect() as connection:
            editions = editions_of(connection, plan.calendar.leader.id, {e.date for e in outdated})
        ever_assigned = {(each.date, plan.fingerprints.get(each.puzzle_id)) for each in editions}
        for each in outdated:
            if not ever_assigned.issuperset((each.date, one) for one in each.fingerprints):
                return (
                    f"{each.file} holds another puzzle than the database has for {each.date}, "
                    "and no swap, skip or reassignment explains it"
                )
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
            return (
                f"{each.file} differs from the database in its puzzle, answers or number, "
                "and no swap, skip or reassignment explains it"
            )
    return None
