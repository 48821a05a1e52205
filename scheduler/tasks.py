"""The leading scheduler's round of the desk's tasks."""

import logging

from sqlalchemy import Connection

from models.pipeline.presence import live_workers
from models.tasks import leases
from scheduler.rounds import UNCLAIMED_FOR
from workers.broker import Broker

log = logging.getLogger(__name__)


def send_tasks(connection: Connection, broker: Broker) -> None:
    """A task holds a worker's slot for long, so one slot is left to batches if there are two."""
    with connection.begin():
        leases.prune_tasks(connection)
        if not leases.any_unfinished(connection):
            return
    in_broker = broker.tasks_waiting()
    with connection.begin():
        for task_id in leases.end_expired_leases(connection):
            log.warning("lease ran out", extra={"task": task_id})
        if not in_broker:
            leases.forget_messages(connection, UNCLAIMED_FOR)
        slots = sum(worker.slots for worker in live_workers(connection) if not worker.temporary)
        due = leases.mark_sent(connection, max(1, slots - 1) if slots else 0)
    for task_id in due:
        broker.send_task(task_id)
