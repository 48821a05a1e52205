"""Runs `gridpress` commands in a home of their own, and measures them."""

import os
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from app.processes.servers import Home, attach
from tests.deployment import GRIDPRESS, Deployment, eventually


@contextmanager
def fresh_home() -> Iterator[Path]:
    for name in ("GRIDPRESS_DATABASE_URL", "GRIDPRESS_BROKER_URL"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory(prefix="gridpress-benchmark-") as folder:
        os.environ["GRIDPRESS_HOME"] = folder
        yield Path(folder)


def seconds_of(*arguments: object) -> float:
    started = time.perf_counter()
    done = subprocess.run([GRIDPRESS, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    return time.perf_counter() - started


@contextmanager
def running_service(workers: int) -> Iterator[Deployment]:
    """`gridpress up` in a fresh home, ready for work."""
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        seconds_of("migrate")
        with closing(Deployment(servers, home / "log")) as site:
            site.environment = {}
            service = site.start("up", "--port", "0", "--workers", str(workers))
            eventually(lambda: "worker ready" in site.logs.read_text())
            try:
                yield site
            finally:
                service.terminate()
                service.wait()


def cpu_of(*processes: psutil.Process) -> float:
    """With that of their children which have ended."""
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def cpu_by_role(command: psutil.Process, servers: Home) -> Counter[str]:
    """The CPU-seconds so far of a command, of each role that it has started, and of the servers."""
    roles = {"postgres": servers.postgres.process(), "redis": servers.redis.process()}
    for child in command.children():
        if "--supervised" in (words := child.cmdline()):
            roles[words[words.index("app") + 1]] = child
    spent = {role: cpu_of(top, *top.children(True)) for role, top in roles.items() if top}
    return Counter({"command": cpu_of(command)} | spent)


def memory_of(
    arguments: Sequence[object], postgres: psutil.Process
) -> tuple[float, dict[str, list[float]]]:
    """Run a command. Return its seconds, and by role the largest resident megabytes, over time."""
    started = time.perf_counter()
    command = psutil.Popen([GRIDPRESS, *map(str, arguments)], stdout=subprocess.DEVNULL)
    samples: dict[str, list[float]] = defaultdict(list)
    while command.poll() is None:
        with suppress(psutil.Error):
            roles: dict[str, list[psutil.Process]] = {
                "command": [command],
                "worker": command.children(recursive=True),
                "postgres": postgres.children(),
            }
            for role, processes in roles.items():
                if processes:
                    samples[role].append(max(each.memory_info().rss for each in processes) / 1e6)
        with suppress(psutil.TimeoutExpired):
            command.wait(0.5)
    if command.returncode:
        raise SystemExit(f"gridpress {arguments[0]} failed")
    return time.perf_counter() - started, samples
