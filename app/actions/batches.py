"""Batches: ordering them by the options of `generate`, following, cancelling and retrying them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError, within
from gridpress.generating.options import PLAIN
from gridpress.generating.reach import check_reach
from gridpress.generating.request import Request
from gridpress.puzzle.difficulty import level_named
from models.database import database_time, snapshot
from models.log import differing, record
from models.pipeline import batches
from models.pipeline.batches import Batch
from models.pipeline.presence import jobs_are_served, service_is_running
from models.pipeline.targets import Target, get_targets
from models.refusals import ConflictError, NameTakenError
from models.repeats import find_submission, record_submission
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import Selection, page_of_ids

Requests = dict[Request, int]
"""An order: so many puzzles for each."""


def read_order(count: int | None, mix: str | Mapping[str, int] | None, **options: Any) -> Requests:
    if mix is None:
        return {Request.parse(**options): 1 if count is None else count}
    for name, value in (("level", options.pop("level", None)), ("count", count)):
        if value is not None:
            raise beside_a_mix(name)
    return {Request.parse(level, **options): n for level, n in parse_mix(mix).items()}


def beside_a_mix(option: str) -> RequestError:
    words = "{@mix} names the levels and their counts; leave out {@" + option + "}"
    return RequestError(words, code="contradiction", at="mix")


@within("mix", place="")
def parse_mix(mix: str | Mapping[str, int]) -> dict[str, int]:
    """`easy=500,hard=200`, or the same as a table, as counts by level in the order given."""
    counts: dict[str, int] = {}
    for name, count in (
        map(_level_and_count, mix.split(",")) if isinstance(mix, str) else mix.items()
    ):
        if (level := level_named(name).name) in counts:
            raise RequestError(f"the mix names {level} twice")
        if count < 1:
            raise RequestError(f"the mix needs at least 1 {level} puzzle, not {count:,}")
        counts[level] = count
    if not counts:
        raise RequestError("the mix names no level")
    return counts


def _level_and_count(part: str) -> tuple[str, int]:
    name, _, number = part.partition("=")
    try:
        return name, int(number)
    except ValueError:
        raise RequestError(
            f"cannot read {part.strip()!r} in the mix; write it like easy=1500,hard=200"
        ) from None


def check_order(order: Requests, seed: int | None, priority: int) -> None:
    """What can be refused without the database."""
    for request, count in order.items():
        check_reach(request)
        batches.check_submission(count, seed, priority)


@action(Permission.CHANGE_STOCK)
def submit_order(
    call: Call, order: Requests, seed: int | None = None, priority: int = 0, key: str | None = None
) -> tuple[list[Batch], bool]:
    """A batch for each request, all with one seed, and whether they were made just now.

    A `key` that the caller's token has given before gives the same batches again.
    """
    once = (call.caller.token.id, key) if call.caller.token and key is not None else None
    # The batches hold the rest of the order.
    style = next(filter(None, (request.asked().style for request in order)), None)
    options = {"style": style, "seed": seed, "priority": priority}
    with call.engine.begin() as connection:
        if once and (earlier := find_submission(connection, *once)):
            made = batches.get_batches(connection, earlier.batch_ids)
            before = _apart_from_defaults({Request.parse(**x.request): x.requested for x in made})
            if earlier.options != options or before != _apart_from_defaults(order):
                raise NameTakenError(
                    f"the key {key!r} submitted batch {made[0].id} with other options; "
                    "a new request needs a new key"
                )
            return made, False
        check_order(order, seed, priority)
        seed = batches.random_seed() if seed is None else seed
        made = [batches.submit(connection, *x, seed=seed, priority=priority) for x in order.items()]
        for batch in made:
            ordered = {"request": batch.describe(), "count": batch.requested, "seed": seed}
            record(connection, "generate", f"batch {batch.id}", new=ordered)
        if once:
            record_submission(connection, *once, options, [batch.id for batch in made])
        return made, True


def _apart_from_defaults(order: Requests) -> Requests:
    return {replace(x, style=PLAIN, may_drop_symmetry=False): n for x, n in order.items()}


@action(Permission.READ_STOCK)
def latest_batches(call: Call, limit: int) -> list[Batch]:
    """The last `limit` and every unfinished one, oldest first."""
    with call.engine.connect() as connection:
        return batches.latest_batches(connection, limit)


@action(Permission.READ_STOCK)
def page_of_batches(call: Call, size: int, cursor: str | None) -> tuple[list[Batch], str | None]:
    """Newest first, with the cursor of the next page."""
    with call.engine.connect() as connection:
        found, older = batches.page_of_batches(connection, size, int(cursor) if cursor else None)
    return found, str(older) if older else None


@action(Permission.READ_STOCK)
def is_served(call: Call, *, for_good: bool = False) -> bool:
    """Whether work gets done now. Not `for_good` if only by the workers of a waiting command."""
    with call.engine.connect() as connection:
        return (service_is_running if for_good else jobs_are_served)(connection)


@dataclass(frozen=True, slots=True)
class BatchReport:
    batch: Batch
    seconds: float
    """From its submission to its end, or until now."""
    target: Target | None
    """The one whose latest refill it is."""

    @property
    def is_wanted(self) -> bool:
        return self.target is not None or not self.batch.is_refill


@action(Permission.READ_STOCK)
def report_on(call: Call, batch_id: int) -> BatchReport:
    with snapshot(call.engine) as connection:
        return _report_on(connection, batch_id)


def _report_on(connection: Connection, batch_id: int) -> BatchReport:
    batch = batches.get_batch(connection, batch_id)
    refilled = (x for x in get_targets(connection) if x.refill and x.refill.id == batch_id)
    taken = (batch.finished_at or database_time(connection)) - batch.created_at
    return BatchReport(batch, taken.total_seconds(), next(refilled, None))


@action(Permission.READ_STOCK)
def first_unused(call: Call, batch_id: int) -> StoredPuzzle | None:
    with call.engine.connect() as connection:
        ids = page_of_ids(connection, Selection(batch=batch_id), 1)
        return next(iter(get_puzzles(connection, ids)), None)


@action(Permission.CHANGE_STOCK)
def cancel_batches(call: Call, ids: Collection[int]) -> list[Batch]:
    with call.engine.begin() as connection:
        return [_steer(connection, batches.cancel, batch_id) for batch_id in sorted(set(ids))]


@action(Permission.CHANGE_STOCK)
def retry_batches(call: Call, ids: Collection[int]) -> dict[int, Batch]:
    """By each id, the batch that goes on: itself, or a new one if another engine began it."""
    going_on = {}
    with call.engine.begin() as connection:
        for batch_id in sorted(set(ids)):
            going_on[batch_id] = _steer(connection, batches.retry, batch_id)
            if not _report_on(connection, batch_id).is_wanted:
                raise ConflictError(
                    f"batch {batch_id} refilled a stock target that has since been removed, set "
                    "again or refilled; a target orders what it lacks by itself"
                )
    return going_on


def _steer(connection: Connection, how: Callable[[Connection, int], Batch], batch_id: int) -> Batch:
    old, new = batches.get_batch(connection, batch_id), how(connection, batch_id)
    was, is_now = ({"batch": each.id, "status": each.status} for each in (old, new))
    if was != is_now:
        record(connection, f"batch {how.__name__}", f"batch {batch_id}", **differing(was, is_now))
    return new
