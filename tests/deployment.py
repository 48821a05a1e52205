"""Real Gridpress processes, and the faults that can befall them. The soak run uses it too."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import redis
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from models.database import database_name, open_engine
from models.pipeline.presence import live_processes
from workers.broker import Broker

GRIDPRESS = str(Path(sys.executable).with_name("gridpress"))
PATIENCE = 120
"""Seconds. Enough for a busy machine that has yet to compile the engine."""


def eventually(probe, seconds=PATIENCE):
    """Wait for `probe` to return something true, and return that. The database may be away."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(DBAPIError):
            if result := probe():
                return result
        time.sleep(0.05 if seconds <= PATIENCE else 1)
    raise TimeoutError(f"waited {seconds} s in vain")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def processes_of(home):
    """Every live process that was started for a home: commands, their children and the servers."""
    found = []
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            ours = process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE
            if ours and (
                process.environ().get("GRIDPRESS_HOME") == str(home)
                or any(file.path.startswith(f"{home}/run/") for file in process.open_files())
            ):
                found.append(process)
    return found


class Deployment:
    """Schedulers and workers as separate processes, told of their servers by URL."""

    def __init__(self, servers, logs, database_url=None, **environment):
        self.servers = servers
        self.logs = logs
        url = database_url or servers.postgres.url
        self.engine = open_engine(url)
        self.environment = {
            "GRIDPRESS_DATABASE_URL": url,
            "GRIDPRESS_BROKER_URL": servers.redis.url,
        } | environment
        self.processes = []

    def start(self, *arguments, program=(GRIDPRESS,), **environment):
        with self.logs.open("ab") as log:
            process = subprocess.Popen(
                [*program, *arguments],
                env=os.environ | self.environment | environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def close(self):
        for process in list(self.processes):
            self.kill(process)
        self.engine.dispose()

    def rows(self, query, **values):
        with self.engine.begin() as connection:
            result = connection.execute(text(query), values)
            return result.all() if result.returns_rows else None

    def in_role(self, role):
        """Those of our processes that are at work in a role."""
        with self.engine.connect() as connection:
            alive = [each for each in live_processes(connection) if each.role == role]
        pids = {each.pid for each in alive if role != "worker" or each.slots}
        return [process for process in self.processes if process.pid in pids]

    def batch(self, batch_id):
        return self.rows("SELECT * FROM batches WHERE id = :id", id=batch_id)[0]

    def ended(self, batch_id, seconds=PATIENCE):
        eventually(lambda: self.batch(batch_id).finished_at, seconds)
        return self.batch(batch_id)

    def puzzles(self, batch_id):
        query = "SELECT puzzle FROM puzzles WHERE batch_id = :id ORDER BY id"
        return [row.puzzle for row in self.rows(query, id=batch_id)]

    def running_jobs(self, worker):
        """The id of each job that a worker is running, by the id of the pool child."""
        children = {child.pid for child in psutil.Process(worker.pid).children()}
        # A job whose row is locked may have a commit on its way, even from a frozen worker.
        query = "SELECT id, worker FROM jobs WHERE status = 'running' FOR SHARE SKIP LOCKED"
        running = self.rows(query)
        jobs = {int(job.worker.partition("@")[0]): job.id for job in running}
        return {pid: job_id for pid, job_id in jobs.items() if pid in children}

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    @contextmanager
    def frozen(self, process):
        os.killpg(process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGCONT)

    @contextmanager
    def frozen_at_work(self, worker):
        """Freeze a worker while it holds a lease, and yield its running jobs."""
        for _ in range(100):
            eventually(lambda: self.running_jobs(worker))
            with self.frozen(worker):
                if jobs := self.running_jobs(worker):
                    yield jobs
                    return
        raise TimeoutError("the worker was never caught at work")

    def flush_redis(self):
        with redis.Redis.from_url(self.servers.redis.url.replace("redis+socket", "unix")) as client:
            client.flushall()

    def restart(self, server, *, crash, after=0.5):
        if crash:
            os.killpg(server.process().pid, signal.SIGKILL)
            eventually(lambda: not server.is_running())
        else:
            server.stop()
        time.sleep(after)
        self.servers.start(server)

    def deliver_again(self):
        """Send once more the latest jobs, whatever has become of them. Return how many."""
        ids = [job.id for job in self.rows("SELECT id FROM jobs ORDER BY id DESC LIMIT 10")]
        with self.engine.connect() as connection:
            broker = Broker(self.servers.redis.url, database_name(connection))
        for job_id in ids:
            broker.send(job_id, "again")
        broker.close()
        return len(ids)
