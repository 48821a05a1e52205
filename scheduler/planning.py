"""Which jobs to add next. This decides who is served when, but never what a batch holds."""

import heapq
import math
from collections.abc import Iterator, Sequence

from models.pipeline.dispatch import Backlog

WINDOW_PER_SLOT = 20
"""How far a batch may run ahead of a job that is late. It covers about one lease."""


def plan_jobs(backlogs: Sequence[Backlog], slots: int) -> list[tuple[int, int]]:
    """The batch id and number of each job to add.

    The queue is kept just long enough that no worker goes idle, so a new batch waits for little.
    Higher priority goes first; then the batch with the fewest jobs under way, or the longest wait.
    """
    queued = sum(each.queued for each in backlogs)
    running = sum(each.running for each in backlogs)
    room = slots + max(slots - running, 0) - queued
    numbers = {each.id: _wanted_numbers(each, slots) for each in backlogs}
    turns = [
        (-each.priority, each.queued + each.running, each.last_job_id, each.id) for each in backlogs
    ]
    heapq.heapify(turns)
    planned: list[tuple[int, int]] = []
    while turns and len(planned) < room:
        rank, under_way, last_job_id, batch_id = heapq.heappop(turns)
        if (number := next(numbers[batch_id], None)) is not None:
            planned.append((batch_id, number))
            heapq.heappush(turns, (rank, under_way + 1, last_job_id, batch_id))
    return planned


def _wanted_numbers(backlog: Backlog, slots: int) -> Iterator[int]:
    """The jobs that the batch will probably need, judging by its yield so far, and lacks."""
    ahead = WINDOW_PER_SLOT * slots
    per_job = backlog.stored / backlog.jobs_done if backlog.jobs_done else backlog.job_quota
    if per_job:
        ahead = min(ahead, math.ceil((backlog.requested - backlog.stored) / per_job))
    existing = set(backlog.open_numbers)
    return (n for n in range(backlog.jobs_done, backlog.jobs_done + ahead) if n not in existing)
