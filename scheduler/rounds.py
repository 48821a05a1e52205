"""What the leading scheduler does, round after round. Any step may be cut short and done again."""

import logging
import time
from collections import deque
from datetime import timedelta

from sqlalchemy import Connection

from models.pipeline import dispatch
from models.pipeline.batches import end_batch, outdated_reason
from models.pipeline.jobs import MOST_TRIES
from models.pipeline.presence import live_workers
from models.pipeline.storing import batches_to_store, store_next
from scheduler.planning import plan_jobs
from workers.broker import Broker

log = logging.getLogger(__name__)

UNCLAIMED_FOR = timedelta(seconds=2)
"""How long a job may be out of the broker and not claimed, before its message counts as lost."""
_STORING_SECONDS = 0.4


def send_jobs(connection: Connection, broker: Broker) -> None:
    with connection.begin():
        slots = sum(worker.slots for worker in live_workers(connection))
        if planned := plan_jobs(dispatch.backlogs(connection), slots):
            dispatch.add_jobs(connection, planned)
        tries = dispatch.mark_sent(connection)
    # Only after the commit, or a quick worker would not find the row.
    for job_id, tried in tries.items():
        broker.send(job_id, again=tried > 0)


def reconcile(connection: Connection) -> None:
    """Repair whatever a crash left behind in the database."""
    with connection.begin():
        dispatch.drop_needless_jobs(connection)
        dispatch.prune_done_jobs(connection)
        for batch_id, job_id in dispatch.end_expired_leases(connection):
            log.warning("lease ran out", extra={"batch": batch_id, "job": job_id})
    with connection.begin():
        for batch_id, job_id, error in dispatch.hopeless_jobs(connection):
            _fail(connection, batch_id, f"job {job_id} failed {MOST_TRIES} times: {error}")
        for batch_id, version in dispatch.outdated_batches(connection):
            _fail(connection, batch_id, outdated_reason(version))
        ready = batches_to_store(connection)
    _store_what_is_left(connection, deque(ready))


def _store_what_is_left(connection: Connection, ready: deque[int]) -> None:
    """Workers store after each job, so near a batch's end none may come for what is waiting."""
    until = time.monotonic() + _STORING_SECONDS
    while ready:
        batch_id = ready.popleft()
        with connection.begin():
            stored = store_next(connection, batch_id, at_once=1)
        if stored and time.monotonic() < until:
            ready.append(batch_id)


def _fail(connection: Connection, batch_id: int, reason: str) -> None:
    if end_batch(connection, batch_id, "failed", reason):
        log.error("batch failed", extra={"batch": batch_id, "error": reason})


def find_lost_messages(connection: Connection, broker: Broker) -> None:
    in_broker = broker.waiting()
    with connection.begin():
        for batch_id, job_id in dispatch.forget_lost_messages(connection, in_broker, UNCLAIMED_FOR):
            log.warning("job sent again", extra={"batch": batch_id, "job": job_id})
