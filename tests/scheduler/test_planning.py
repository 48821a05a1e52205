from collections import Counter
from dataclasses import replace

import pytest

from models.pipeline.batches import quota_of
from models.pipeline.jobs import Backlog
from scheduler.dispatcher import WINDOW_PER_SLOT, plan_jobs


def backlog(batch_id, **changes):
    return replace(Backlog(batch_id, 0, 10_000_000, 0, 100, 0, [], 0, 0, 0), **changes)


def test_a_huge_batch_gets_only_enough_jobs_to_keep_the_workers_busy():
    assert plan_jobs([backlog(1)], slots=2) == [(1, 0), (1, 1), (1, 2), (1, 3)]
    assert plan_jobs([backlog(1, open_numbers=[0, 1, 2, 3], queued=2, running=2)], slots=2) == []
    assert plan_jobs([backlog(1)], slots=0) == []


def test_a_small_batch_is_served_next_behind_a_huge_one():
    huge = backlog(1, open_numbers=[0, 1, 2], queued=1, running=2, last_job_id=3)
    assert plan_jobs([huge, backlog(2, requested=100)], slots=2) == [(2, 0)]


def test_one_small_batch_at_a_time_passes_a_full_queue():
    huge = backlog(1, open_numbers=[0, 1, 2, 3], queued=2, running=2)
    small, urgent = backlog(2, requested=100), backlog(3, requested=1, priority=10)
    assert plan_jobs([huge, small, urgent], slots=2) == [(3, 0)]
    assert plan_jobs([huge, small, replace(urgent, open_numbers=[0], queued=1)], slots=2) == []
    assert plan_jobs([huge, backlog(2, requested=101)], slots=2) == []
    assert plan_jobs([small], slots=0) == []


@pytest.mark.parametrize(
    ("requested", "quotas"),
    [
        (30, [30]),
        (730, [100] * 7 + [30]),
        (800, [100] * 7 + [25] * 4),
        (930, [100] * 8 + [25] * 5 + [5]),
    ],
)
def test_a_long_batch_ends_in_short_jobs_and_gets_no_job_too_many(requested, quotas):
    assert [quota_of(n, requested, 100) for n in range(len(quotas) + 1)] == [*quotas, 100]
    for done in range(len(quotas)):
        rest = backlog(1, requested=requested, stored=sum(quotas[:done]), jobs_done=done)
        assert plan_jobs([rest], slots=50) == [(1, n) for n in range(done, len(quotas))]


def test_batches_of_one_priority_share_equally():
    planned = plan_jobs([backlog(1), backlog(2), backlog(3)], slots=6)
    assert Counter(batch_id for batch_id, _ in planned) == {1: 4, 2: 4, 3: 4}


def test_with_more_batches_than_slots_the_longest_wait_goes_first():
    waiting = [backlog(1, last_job_id=9), backlog(2, last_job_id=7), backlog(3, last_job_id=8)]
    assert plan_jobs(waiting, slots=1) == [(2, 0), (3, 0)]


def test_higher_priority_takes_all_it_can_use_and_leaves_the_rest():
    planned = plan_jobs([backlog(1), backlog(2, priority=5, requested=300)], slots=2)
    assert planned == [(2, 0), (2, 1), (2, 2), (1, 0)]


def test_a_poor_yield_opens_more_jobs():
    rare = backlog(1, requested=40, stored=10, jobs_done=1)
    assert plan_jobs([rare], slots=8) == [(1, 1), (1, 2), (1, 3)]


def test_a_gap_is_filled_and_a_late_job_bounds_the_lead():
    ahead = list(range(1, WINDOW_PER_SLOT))
    assert plan_jobs([backlog(1, open_numbers=ahead)], slots=1) == [(1, 0)]
