"""One whole service on its hosts, with a client's servers, and ways to see what it is doing.

The run watches through Unix sockets, which no fault of the network touches.
"""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from app.processes.servers import Home, attach
from benchmarks.soak.client import Client
from benchmarks.soak.hosts import Host
from gridpress.whole_files import whole_file
from models.schema import migrate
from publishing.settings.addresses import address_of
from tests.deployment import GRIDPRESS, Deployment

LEASE_SECONDS = 3
WORKERS = ("worker1", "worker2", "worker3")
SCHEDULERS = ("scheduler1", "scheduler2")


class Service(Deployment):
    """`hosts` gives the host of `postgres`, `redis`, `client`, and each worker and scheduler."""

    def __init__(self, servers: Home, hosts: Mapping[str, Host]) -> None:
        self.hosts, self.folder = hosts, servers.path
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self.client = Client(hosts["client"], self.folder)
        self._start_servers(servers)
        super().__init__(
            servers,
            self.folder / "log",
            GRIDPRESS_DATABASE_URL=f"postgresql://gridpress@{hosts['postgres'].address}/postgres",
            GRIDPRESS_BROKER_URL=f"redis://{hosts['redis'].address}",
            GRIDPRESS_LEASE_SECONDS=str(LEASE_SECONDS),
            SOAK_PACE=str(self.folder / "pace"),
            **self.client.environment,
        )
        with self.engine.begin() as connection:
            migrate(connection)
        self.client.start(self.start)
        self.set_pace(0)

    def _start_servers(self, servers: Home) -> None:
        servers.start(servers.postgres)
        servers.postgres.stop()
        with (servers.postgres.data / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        servers.postgres.options = servers.postgres.options | {"listen_addresses": "*"}
        servers.redis.options = servers.redis.options | {"port": "6379", "protected-mode": "no"}
        for role in ("postgres", "redis"):
            with self.hosts[role].entered():
                servers.start(getattr(servers, role))

    def keep_alive(self) -> None:
        """Start each worker and scheduler that is not running, as a host's init would."""
        for role in self.hosts.keys() & {*WORKERS, *SCHEDULERS}:
            if role in self.running and self.running[role].poll() is None:
                continue
            # As a temporary worker, it loads only the kernels that the batches need.
            worker = [sys.executable, "-m", "benchmarks.soak.paced", "worker", "--temporary"]
            command = [*worker, "--workers", "1"] if role in WORKERS else [GRIDPRESS, "scheduler"]
            self.logs = self.folder / f"{role}.log"
            with self.hosts[role].entered():
                self.running[role] = self.start(program=command)

    def set_pace(self, seconds_per_job: float) -> None:
        with whole_file(self.folder / "pace") as pace:
            pace.write(str(seconds_per_job).encode())

    def busy_workers(self) -> dict[str, int]:
        """The pool child of each worker that has a job under a good lease."""
        rows = self.rows("SELECT worker FROM jobs WHERE status = 'running' AND lease_until > now()")
        roles = {process.pid: role for role, process in self.running.items()}
        busy = {}
        for child in (int(row.worker.partition("@")[0]) for row in rows):
            with suppress(ProcessLookupError, KeyError):
                busy[roles[os.getpgid(child)]] = child
        return busy

    def schedulers(self, duty: str) -> list[str]:
        """Those that are the `scheduler`, or the `standby`."""
        processes = self.in_role(duty)
        return [role for role in SCHEDULERS if self.running[role] in processes]

    def delivering(self) -> list[str]:
        """The schedulers that have the turn at some destination."""
        known = self.rows("SELECT address, publication_id FROM destinations")
        turns = [f"{address_of(url).place} for {paper}" for url, paper in known]
        topics = [f"gridpress delivery to {each}" for each in (*turns, *(url for url, _ in known))]
        query = """
            SELECT host(client_addr) FROM pg_locks JOIN pg_stat_activity USING (pid)
            WHERE locktype = 'advisory' AND classid::bigint << 32 | objid::bigint
                IN (SELECT hashtextextended(unnest(CAST(:topics AS text[])), 0))
        """
        rows = self.rows(query, topics=topics)
        return [role for role in SCHEDULERS if (self.hosts[role].address,) in rows]


@contextmanager
def open_service(folder: Path, hosts: Mapping[str, Host]) -> Iterator[Service]:
    with attach(folder, lambda _: None) as servers, closing(Service(servers, hosts)) as service:
        yield service
