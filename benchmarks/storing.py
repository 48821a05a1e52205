"""What storing costs for each puzzle, and from that the cores that a batch and a database can feed.

python -m benchmarks.storing [--against CHECKOUT_OF_1.0.0] [--slots 200]

The checkout needs a `.venv` of its own. With `--slots 0`, only the serial step is measured.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import psutil

import gridpress
from app.processes.servers import Home, attach
from benchmarks.commands import cpu_of, fresh_home
from benchmarks.replaying import Record, replay
from gridpress.generating.generate import prepare
from gridpress.generating.reach import budget_for
from gridpress.generating.request import Request
from models.database import open_engine
from models.pipeline.batches import submit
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


def serial_costs(servers: Home, sample: list[Record], checkouts: dict[str, Path]) -> list[float]:
    """The checkouts take turns job by job, so that the machine's moods touch them alike."""
    costs: dict[str, list[list[float]]] = {label: [] for label in checkouts}
    with ExitStack() as stack:
        steps = [
            stack.enter_context(_start_step(checkout, new_database(servers, f"serial_{place}")))
            for place, checkout in enumerate(checkouts.values())
        ]
        for number in range(JOBS_TIMED):
            for label, step in zip(checkouts, steps, strict=True):
                assert step.stdin and step.stdout
                print(json.dumps(replay(sample, number, QUOTA)), file=step.stdin, flush=True)
                costs[label].append([float(each) for each in step.stdout.readline().split()])
    serials = []
    for label, jobs in costs.items():
        serial, whole = (statistics.median(each) / QUOTA for each in zip(*jobs, strict=True))
        print(f"{label}: serial step {serial * 1e6:.1f} µs a puzzle, of {whole * 1e6:.1f} in all")
        serials.append(serial)
    return serials


def _start_step(checkout: Path, url: str) -> "subprocess.Popen[str]":
    python = sys.executable if checkout == Path.cwd() else checkout / ".venv" / "bin" / "python"
    return subprocess.Popen(
        [python, "-P", Path(__file__).with_name("serial_step.py"), url],
        env=os.environ | {"PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def run_fleet(servers: Home, sample: list[Record], fleet: Fleet, slots: int) -> dict[str, float]:
    """Run a batch on real workers and a real scheduler. Return CPU-seconds for a job, by part."""
    name, jobs = f"fleet_{fleet.quota}", slots * fleet.rounds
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
            submit(connection, HARD, jobs * fleet.quota)
            connection.exec_driver_sql(f"UPDATE batches SET job_quota = {fleet.quota}")
        busy = _watch(site, slots, jobs)
        costs = {part: (seconds - before[part]) / jobs for part, seconds in spent().items()}
        batch, ((rows, again),) = site.batch(1), site.rows(_OUTCOME)
    assert rows == batch.stored == batch.requested, site.logs
    pace = jobs / (batch.finished_at - batch.created_at).total_seconds()
    print(f"{slots} slots, {fleet.label}: {jobs:,} jobs of {fleet.quota:,}, {pace:.0f} a second")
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


def _watch(site: Deployment, slots: int, jobs: int) -> float:
    """Wait for the batch. Return the share of slots at work, leaving out its start and its end."""
    shares = []
    while not site.batch(1).finished_at:
        ((running, planned),) = site.rows(_BUSY)
        if 2 * slots < planned < jobs:
            shares.append(running / slots)
        time.sleep(0.5)
    return statistics.mean(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", type=Path)
    parser.add_argument("--slots", type=int, default=200)
    options = parser.parse_args()
    checkouts = {"this code": Path.cwd()}
    if options.against:
        checkouts["1.0.0"] = options.against.resolve()
    sample, engine = make_sample()
    print(f"the engine: {engine * 1e6:.0f} µs for a plain hard puzzle")
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        servers.start(servers.postgres)
        servers.start(servers.redis)
        serial, *earlier = serial_costs(servers, sample, checkouts)
        for each in earlier:
            print(f"the serial step costs {serial / each:.1%} of that in 1.0.0")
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
