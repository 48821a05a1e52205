"""How many jobs a worker runs at once."""

from celery.utils.sysinfo import cpu_budget

MOST_BY_DEFAULT = 64
"""Each takes a connection, and a stock Postgres allows a hundred."""


def default_slots() -> int:
    """One for each core that this process may use."""
    return min(int(cpu_budget(use_cgroup_quota=True).count), MOST_BY_DEFAULT)
