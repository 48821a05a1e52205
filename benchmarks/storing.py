"""What storing costs for each puzzle, and from that the cores that a batch and a database can feed.

python -m benchmarks.storing [--slots 200]

With `--slots 0`, only the serial step is measured.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import psutil

import gridpress
from app.processes.servers import Home, attach
from benchmarks.commands import cpu_of, fresh_home
from benchmarks.replaying import Record, replay
from gridpress.generating.generate import prepare
from gridpress.generating.reach import budget_for
from gridpress.generating.request import Request
from models import tables
from models.database import open_engine
from models.pipeline import jobs, storing
from models.pipeline.batches import submit
from models.pipeline.leases import Lease
from models.pipeline.presence import live_workers
from models.schema import migrate
from tests.deployment import Deployment, eventually

HARD = Request.parse(level="hard", style="plain")
QUOTA = budget_for(HARD).job_quota
JOBS_TIMED = 60
SLOTS_OF_A_WORKER = 50
_FIELDS = ("kind", "puzzle", "solution", "clues", "symmetry", "level", "rating", "rating_exact",
           "minutes", "techniques", "fingerprint")  # fmt: skip


class Fleet(NamedTuple):
    """Two cores cannot take 200 slots' puzzles at their true pace, so one of the two is cut."""

    label: str
    quota: int
    seconds: float
    rounds: int
    late_seconds: float


FLEETS = (
    Fleet("small jobs, one of them late", quota=10, seconds=5, rounds=12, late_seconds=20),
    Fleet("whole jobs, slowly", quota=QUOTA, seconds=50, rounds=3, late_seconds=50),
)


def make_sample() -> tuple[list[Record], float]:
    """A job's worth of puzzles, and the engine's CPU-seconds for each."""
    prepare(HARD)
    started = time.process_time()
    made = list(gridpress.generate("hard", 5 * QUOTA, seed=1, style="plain"))
    seconds = (time.process_time() - started) / len(made)
    return [{name: getattr(each, name) for name in _FIELDS} for each in made[:QUOTA]], seconds


def new_database(servers: Home, name: str) -> str:
    engine = open_engine(servers.postgres.url)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return servers.postgres.url.replace("@/postgres?", f"@/{name}?")


class Meter:
    """The CPU time of this process and of its session in Postgres."""

    def __init__(self, session_pid: int) -> None:
        self._session = Path(f"/proc/{session_pid}/schedstat")
        self.serial = 0.0

    def read(self) -> float:
        return time.process_time() + int(self._session.read_text().split()[0]) / 1e9

    def around(self, step: Callable[..., Any], *, ends: bool) -> Callable[..., Any]:
        def metered(*arguments: Any) -> Any:
            self.serial -= self.read()
            result = step(*arguments)
            if ends:
                self.serial += self.read()
            return result

        return metered


def serial_cost(url: str, sample: list[Record]) -> float:
    """CPU-seconds a puzzle that the next job must wait for: taking a job, and the commit."""
    costs = []
    with open_engine(url).connect() as connection:
        migrate(connection)
        meter = Meter(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar_one())
        batch = submit(connection, HARD, 10**8)
        take = meter.around(storing._take, ends=True)
        advance = meter.around(storing._advance, ends=False)
        for number in range(JOBS_TIMED):
            found = [gridpress.Puzzle(**record) for record in replay(sample, number, QUOTA)]
            jobs.add_jobs(connection, [(batch.id, number)])
            (job_id,) = jobs.mark_sent(connection)
            lease = Lease(tables.jobs, job_id, "benchmark", 60)
            connection.commit()
            started, meter.serial = meter.read(), 0
            with connection.begin():
                jobs.claim_job(connection, lease)
            with connection.begin():
                jobs.hand_in(connection, lease, found)
            with patch.multiple(storing, _take=take, _advance=advance), connection.begin():
                assert storing.store_next(connection, batch.id)
            costs.append((meter.serial + meter.read(), meter.read() - started))
    serial, whole = (statistics.median(each) / QUOTA for each in zip(*costs, strict=True))
    print(f"serial step {serial * 1e6:.1f} µs a puzzle, of {whole * 1e6:.1f} in all")
    return serial


def run_fleet(servers: Home, sample: list[Record], fleet: Fleet, slots: int) -> dict[str, float]:
    """Run a batch on real workers and a real scheduler. Return CPU-seconds for a job, by part."""
    name, count = f"fleet_{fleet.quota}", slots * fleet.rounds
    plan = servers.path / "plan.json"
    plan.write_text(json.dumps(fleet._asdict() | {"sample": sample, "late_job": slots * 3 // 2}))
    with closing(Deployment(servers, servers.path / name, new_database(servers, name))) as site:
        scheduler = _start_fleet(site, slots, plan)
        postgres, redis = servers.postgres.process(), servers.redis.process()
        assert postgres and redis
        (session,) = site.rows("SELECT pid FROM pg_stat_activity WHERE application_name ~ 'sched'")

        def spent() -> dict[str, float]:
            site.rows("CHECKPOINT")
            return {
                "Postgres": cpu_of(postgres, *postgres.children()),
                "scheduler": cpu_of(scheduler),
                "its session": cpu_of(psutil.Process(session.pid)),
                "Redis": cpu_of(redis),
            }

        before = spent()
        with site.engine.begin() as connection:
            submit(connection, HARD, count * fleet.quota)
            connection.exec_driver_sql(f"UPDATE batches SET job_quota = {fleet.quota}")
        busy = _watch(site, slots, count)
        costs = {part: (seconds - before[part]) / count for part, seconds in spent().items()}
        batch, ((rows, again),) = site.batch(1), site.rows(_OUTCOME)
    assert rows == batch.stored == batch.requested, site.logs
    pace = count / (batch.finished_at - batch.created_at).total_seconds()
    print(f"{slots} slots, {fleet.label}: {count:,} jobs of {fleet.quota:,}, {pace:.0f} a second")
    print(
        f"  {busy:.0%} of the slots at work, and {again} jobs run again; CPU-ms for a job:", end=""
    )
    print(*(f" {part} {seconds * 1000:.1f}" for part, seconds in costs.items()), sep=",")
    return costs


_OUTCOME = "SELECT count(*), (SELECT count(*) FROM jobs WHERE tries > 1) FROM puzzles"
_BUSY = "SELECT count(*) FILTER (WHERE status = 'running'), count(*) FROM jobs"


def _start_fleet(site: Deployment, slots: int, plan: Path) -> psutil.Process:
    with site.engine.begin() as connection:
        migrate(connection)
    program = (sys.executable, "-m", "benchmarks.replaying")
    for first in range(0, slots, SLOTS_OF_A_WORKER):
        size = str(min(SLOTS_OF_A_WORKER, slots - first))
        site.start("worker", "--workers", size, program=program, REPLAY_PLAN=str(plan))
    scheduler = site.start("scheduler")

    def is_ready() -> bool:
        with site.engine.connect() as connection:
            return sum(each.slots for each in live_workers(connection)) == slots

    eventually(lambda: is_ready() and site.in_role("scheduler"), 600)
    return psutil.Process(scheduler.pid)


def _watch(site: Deployment, slots: int, count: int) -> float:
    """Wait for the batch. Return the share of slots at work, leaving out its start and its end."""
    shares = []
    while not site.batch(1).finished_at:
        ((running, planned),) = site.rows(_BUSY)
        if 2 * slots < planned < count:
            shares.append(running / slots)
        time.sleep(0.5)
    return statistics.mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--slots", type=int, default=200)
    options = parser.parse_args()
    sample, engine = make_sample()
    print(f"the engine: {engine * 1e6:.0f} µs for a plain hard puzzle")
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        servers.start(servers.postgres)
        servers.start(servers.redis)
        serial = serial_cost(new_database(servers, "serial"), sample)
        print(f"worked out: the serial step of one batch feeds {engine / serial:.0f} cores")
        if not options.slots:
            return
        small, whole = (run_fleet(servers, sample, fleet, options.slots) for fleet in FLEETS)
    postgres = whole["Postgres"] / QUOTA
    scheduler = (small["scheduler"] + small["its session"]) / QUOTA
    print(f"Postgres in all: {postgres * 1e6:.1f} µs a puzzle; scheduler: {scheduler * 1e6:.1f}")
    print(f"worked out: each core of the database feeds {engine / postgres:.0f} cores")
    print(f"worked out: the scheduler feeds {engine / scheduler:.0f} cores")


if __name__ == "__main__":
    main()
