"""Random faults over one large batch, with default settings and workers on two test networks.

    python -m benchmarks.soak [--count 200000] [--faults 100] [--needs xyz-wing] [--seed 1]

It needs root and iproute2. Everything runs in three network namespaces of its own: one for the
servers and schedulers, and one for each worker. The machine's own network is not touched. The same
seed runs undisturbed in another home, and the two must give the same puzzles in the same order.
"""

import argparse
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Row

from app.processes.embedded.home import Home, attach
from gridpress.generating.request import Request
from models.pipeline.batches import submit
from models.schema import migrate
from tests.deployment import GRIDPRESS, Deployment, eventually

SIDES = (1, 2)
LIMIT_SECONDS = 30
PAST_THE_LEASE = 18
CUT_SECONDS = 45


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def networks(prefix: str) -> Iterator[None]:
    """Namespace 0 is joined to each of the others by a link of its own."""
    with ExitStack() as made:
        for side in (0, *SIDES):
            ip(f"netns add {prefix}{side}")
            made.callback(ip, f"netns delete {prefix}{side}")
        for side in SIDES:
            ip(f"-n {prefix}0 link add side{side} type veth peer name hub netns {prefix}{side}")
            for space, link, host in ((0, f"side{side}", 1), (side, "hub", 2)):
                ip(f"-n {prefix}{space} address add 10.0.{side}.{host}/24 dev {link}")
                ip(f"-n {prefix}{space} link set {link} up")
        yield


def listen_on_the_links(servers: Home) -> None:
    addresses = [f"10.0.{side}.1" for side in SIDES]
    servers.start(servers.postgres)
    servers.postgres.stop()
    with (servers.postgres.data / "pg_hba.conf").open("a") as rules:
        rules.write("host all all 10.0.0.0/16 trust\n")
    servers.postgres.options |= {"listen_addresses": ",".join(addresses)}
    servers.redis.options |= {"port": "6379", "protected-mode": "no"}
    servers.start(servers.postgres)
    servers.start(servers.redis)


class Soak:
    """Each `fault_` method is a context manager, within which the work must resume."""

    def __init__(self, site: Deployment, prefix: str, rng: random.Random) -> None:
        self.site, self.prefix, self.rng = site, prefix, rng
        self.struck = 0.0
        self.returns: list[float] = []
        self.workers = {side: self.start_worker(side) for side in SIDES}
        for _ in range(2):
            site.start("scheduler")

    def start_worker(self, side: int) -> subprocess.Popen[bytes]:
        worker: subprocess.Popen[bytes] = self.site.start(
            *("worker", "--workers", "1"),
            program=("ip", "netns", "exec", f"{self.prefix}{side}", GRIDPRESS),
            GRIDPRESS_DATABASE_URL=f"postgresql://gridpress@10.0.{side}.1/postgres",
            GRIDPRESS_BROKER_URL=f"redis://10.0.{side}.1",
        )
        return worker

    def busy_worker(self) -> tuple[int, dict[int, int]]:
        side = self.rng.choice(SIDES)
        jobs = eventually(lambda: self.site.running_jobs(self.workers[side]))
        self.struck = time.monotonic()
        return side, jobs

    def leader(self) -> subprocess.Popen[bytes]:
        leaders: list[subprocess.Popen[bytes]] = eventually(lambda: self.site.in_role("scheduler"))
        return leaders[0]

    @contextmanager
    def fault_kill_pool_child(self) -> Iterator[None]:
        _, jobs = self.busy_worker()
        with suppress(ProcessLookupError):
            os.kill(next(iter(jobs)), signal.SIGKILL)
        yield

    @contextmanager
    def fault_kill_worker(self) -> Iterator[None]:
        side, _ = self.busy_worker()
        self.site.kill(self.workers[side])
        self.workers[side] = self.start_worker(side)
        yield

    @contextmanager
    def fault_freeze_worker(self) -> Iterator[None]:
        side, _ = self.busy_worker()
        with self.site.frozen(self.workers[side]), at_least(PAST_THE_LEASE):
            yield

    @contextmanager
    def fault_cut_network(self) -> Iterator[None]:
        side, _ = self.busy_worker()
        ip(f"link set side{side} down")
        with at_least(CUT_SECONDS):
            yield
        ip(f"link set side{side} up")
        mended = time.monotonic()
        eventually(lambda: self.site.running_jobs(self.workers[side]))
        self.returns.append(time.monotonic() - mended)

    @contextmanager
    def fault_kill_scheduler(self) -> Iterator[None]:
        self.site.kill(self.leader())
        self.site.start("scheduler")
        yield

    @contextmanager
    def fault_freeze_scheduler(self) -> Iterator[None]:
        with self.site.frozen(self.leader()):
            yield

    @contextmanager
    def fault_flush_redis(self) -> Iterator[None]:
        self.site.flush_redis()
        yield

    @contextmanager
    def fault_kill_redis(self) -> Iterator[None]:
        self.site.restart(self.site.servers.redis, crash=True, after=self.rng.uniform(0, 3))
        yield

    @contextmanager
    def fault_restart_postgres(self) -> Iterator[None]:
        self.site.restart(self.site.servers.postgres, crash=False, after=self.rng.uniform(0, 3))
        yield

    @contextmanager
    def fault_kill_postgres(self) -> Iterator[None]:
        self.site.restart(self.site.servers.postgres, crash=True, after=self.rng.uniform(0, 3))
        yield

    @contextmanager
    def fault_deliver_twice(self) -> Iterator[None]:
        self.site.deliver_again()
        yield


@contextmanager
def at_least(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    yield
    time.sleep(max(0, end - time.monotonic()))


# Out of 100. Those that take a whole lease are fewer, or the batch would end before the faults.
SHARES = {
    "cut_network": 2,
    "freeze_worker": 4,
    "freeze_scheduler": 3,
    "kill_worker": 7,
    "kill_pool_child": 14,
    "kill_scheduler": 14,
    "flush_redis": 14,
    "kill_redis": 12,
    "restart_postgres": 10,
    "kill_postgres": 10,
    "deliver_twice": 10,
}


def inflict(soak: Soak, name: str) -> float:
    """The seconds from the fault until the work has resumed.

    That is when the scheduler has made a new job, and every job that was open after the fault has
    been finished or taken up afresh.
    """
    site = soak.site

    def open_jobs() -> set[tuple[int, int]]:
        return set(site.rows("SELECT id, tries FROM jobs WHERE status IN ('queued', 'running')"))

    def newest() -> int:
        return int(site.rows("SELECT max(id) FROM jobs")[0][0])

    eventually(lambda: len(site.in_role("worker")) == 2 and site.in_role("standby"))
    soak.struck = time.monotonic()
    with getattr(soak, f"fault_{name}")():
        stranded, last = eventually(lambda: (open_jobs(), newest()))
        eventually(lambda: newest() > last and not stranded & open_jobs())
        return time.monotonic() - soak.struck


def run_faults(soak: Soak, batch_id: int, count: int) -> dict[str, list[float]]:
    deck = [name for name, share in SHARES.items() for _ in range(share)]
    delays: dict[str, list[float]] = defaultdict(list)
    eventually(lambda: soak.site.batch(batch_id).stored)
    for number in range(count):
        if number % len(deck) == 0:
            soak.rng.shuffle(deck)
        name = deck[number % len(deck)]
        delay = inflict(soak, name)
        batch = soak.site.batch(batch_id)
        if batch.finished_at:
            sys.exit(f"the batch was {batch.status} after {number} faults: {batch.reason}")
        delays[name].append(delay)
        print(f"{number + 1:4} {name:18} {delay:5.1f} s {batch.stored:10,}", file=sys.stderr)
    return delays


def report(
    delays: dict[str, list[float]], returns: list[float], batch: Row[Any], same: bool
) -> bool:
    print(f"{'fault':18} {'times':>5} {'median s':>9} {'worst s':>8}")
    for name, seconds in sorted(delays.items()):
        print(f"{name:18} {len(seconds):5} {statistics.median(seconds):9.1f} {max(seconds):8.1f}")
    if returns:
        print(f"a worker that was cut off took jobs again within {max(returns):.1f} s")
    print(f"batch {batch.status}: {batch.stored:,} of {batch.requested:,}")
    print(f"the same puzzles as the undisturbed run: {same}")
    worst = max([*returns, *(max(seconds) for seconds in delays.values())])
    return batch.status == "done" and same and worst <= LIMIT_SECONDS


def submit_to(site: Deployment, options: argparse.Namespace) -> int:
    with site.engine.begin() as connection:
        migrate(connection)
        request = Request.parse(needs=options.needs)
        return submit(connection, request, options.count, seed=options.seed).id


def soak_inside(options: argparse.Namespace, folder: Path) -> bool:
    with ExitStack() as stack:
        calm, stormy = (stack.enter_context(attach(folder / name, print)) for name in "ab")
        calm.start(calm.postgres)
        calm.start(calm.redis)
        listen_on_the_links(stormy)
        reference = stack.enter_context(closing(Deployment(calm, folder / "undisturbed.log")))
        site = stack.enter_context(closing(Deployment(stormy, folder / "soak.log")))
        reference_id, batch_id = submit_to(reference, options), submit_to(site, options)
        reference.start("scheduler")
        reference.start("worker", program=("nice", GRIDPRESS))
        soak = Soak(site, options.inside, random.Random(options.seed))
        delays = run_faults(soak, batch_id, options.faults)
        batch = site.ended(batch_id, seconds=2 * 3600)
        reference.ended(reference_id, seconds=2 * 3600)
        same = site.puzzles(batch_id) == reference.puzzles(reference_id)
        return report(delays, soak.returns, batch, same)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=200_000)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--needs", default="xyz-wing", help="rare enough to outlast the faults")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        folder = Path(tempfile.mkdtemp(prefix="gridpress-soak-"))
        print(f"Logs are in {folder}, which stays if the run fails.", file=sys.stderr)
        if not soak_inside(options, folder):
            sys.exit(1)
        shutil.rmtree(folder)
        return
    if os.geteuid() != 0 or not shutil.which("ip"):
        sys.exit("the soak run makes network namespaces, so it needs root and iproute2")
    prefix = f"gridpress-{os.getpid()}-"
    again = [sys.executable, "-m", "benchmarks.soak", *sys.argv[1:], "--inside", prefix]
    # Ctrl-C reaches the inner run, which cleans up before the namespaces go.
    signal.signal(signal.SIGINT, lambda *_: None)
    with networks(prefix):
        sys.exit(subprocess.run(["ip", "netns", "exec", f"{prefix}0", *again]).returncode)


if __name__ == "__main__":
    main()
