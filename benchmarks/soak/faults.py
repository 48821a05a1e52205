"""The faults. Each waits for work to hit, and counts only if it did hit some."""

import os
import random
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from benchmarks.soak.hosts import Host, Packets, delayed, dropping
from benchmarks.soak.service import LEASE_SECONDS, Service

AIM_SECONDS = 4
LOSS_PERCENT = 25
LONG_SECONDS = 15
"""Longer than a client waits for Postgres or Redis, so that connections are left half open."""


class Fault(NamedTuple):
    name: str
    share: int
    """Out of 100. Those after which a process must start again are fewer, as they cost more."""
    aim: Callable[["Storm"], Iterable[str]]
    """Gives the roles that have work in hand."""
    strike: Callable[["Storm", str], object]
    """Gives False if it turns out to have touched nothing."""


class Hit(NamedTuple):
    role: str
    others: int
    """How many other faults were in force as it began."""
    in_delivery: bool
    """Whether a destination was being visited as it began."""


class Storm:
    """Many threads may call `inflict`. A role suffers one fault at a time."""

    def __init__(self, service: Service, rng: random.Random) -> None:
        self.service, self.rng = service, rng
        self.struck: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._in_force: set[str] = set()

    def inflict(self, fault: Fault) -> Hit | None:
        with self._aimed(fault) as hit:
            return hit if hit and fault.strike(self, hit.role) is not False else None

    @contextmanager
    def _aimed(self, fault: Fault) -> Iterator[Hit | None]:
        deadline = time.monotonic() + AIM_SECONDS
        while time.monotonic() < deadline:
            roles, in_delivery = [], False
            with suppress(DBAPIError):
                in_delivery = bool(self.service.delivering())
                roles = list(fault.aim(self))
            for role in self.rng.sample(roles, len(roles)):
                if self.struck[role].acquire(blocking=False):
                    self._in_force.add(role)
                    try:
                        yield Hit(role, len(self._in_force) - 1, in_delivery)
                    finally:
                        self._in_force.remove(role)
                        self.struck[role].release()
                    return
            time.sleep(0.15)
        yield None

    # What to aim at.

    def workers(self) -> list[str]:
        return list(self.service.busy_workers())

    def schedulers(self) -> list[str]:
        """One that is delivering, or else the leader."""
        return self.service.delivering() or self.service.schedulers("scheduler")

    def postgres(self) -> list[str]:
        return ["postgres"] if self.workers() or self.service.delivering() else []

    def redis(self) -> list[str]:
        sent = "SELECT 1 FROM jobs WHERE status = 'queued' AND sent_at IS NOT NULL"
        return ["redis"] if self.service.rows(sent) else []

    def client(self) -> list[str]:
        return ["client"] if self.service.delivering() else []

    def callers(self) -> list[str]:
        return self.workers() + self.schedulers()

    def hosts(self) -> list[str]:
        return self.callers() + self.postgres() + self.redis() + self.client()

    # How to strike.

    def kill(self, role: str) -> None:
        os.killpg(self.service.running[role].pid, signal.SIGKILL)
        time.sleep(LEASE_SECONDS)  # Until then, the dead may seem to have work in hand.

    def kill_child(self, role: str) -> bool:
        with suppress(DBAPIError, KeyError, ProcessLookupError):
            os.kill(self.service.busy_workers()[role], signal.SIGKILL)
            return True
        return False

    def freeze(self, role: str) -> None:
        with self.service.frozen(self.service.running[role]):
            self._hold()

    def suspend(self, role: str) -> None:
        """As a laptop's lid does: it wakes in the middle of work that others have taken over."""
        with self.service.frozen(self.service.running[role]):
            self.end_sessions(role)
            self._hold()

    def restart(self, role: str, *, crash: bool = False) -> None:
        with self.service.hosts[role].entered():
            server = getattr(self.service.servers, role)
            self.service.restart(server, crash=crash, after=self.rng.uniform(0, 1))

    def crash(self, role: str) -> None:
        self.restart(role, crash=True)

    def end_sessions(self, role: str) -> bool:
        ending = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE host(client_addr) = :address"""
        with suppress(DBAPIError):
            return bool(self.service.rows(ending, address=self.service.hosts[role].address))
        return False

    def flush(self, _: str) -> None:
        self.service.flush_redis()

    def send_twice(self, _: str) -> bool:
        with suppress(DBAPIError):
            return bool(self.service.deliver_again())
        return False

    def delay(self, role: str) -> bool:
        return self._disturb(delayed(self.service.hosts[role]))

    def lose(self, role: str, percent: int = LOSS_PERCENT) -> bool:
        host = self.service.hosts[role]
        return self._disturb(dropping([(host, None), (None, host)], percent))

    def cut_off(self, role: str) -> bool:
        return self.lose(role, 100)

    def part(self, role: str) -> bool:
        host, server = self.service.hosts[role], self._a_server()
        return self._disturb(dropping([(host, server), (server, host)], 100))

    def lose_replies(self, role: str) -> bool:
        return self._disturb(dropping([(self._a_server(), self.service.hosts[role])], 100))

    def _a_server(self) -> Host:
        return self.service.hosts[self.rng.choice(["postgres", "redis"])]

    def _disturb(self, network: AbstractContextManager[Packets]) -> bool:
        with network as packets:
            self._hold()
            return packets() > 0

    def _hold(self) -> None:
        """Some faults end within the lease, and some after it."""
        is_long = self.rng.random() < 0.02
        time.sleep(LONG_SECONDS if is_long else self.rng.uniform(0.5, LEASE_SECONDS + 2))


FAULTS = (
    Fault("a host's packets are delayed", 14, Storm.hosts, Storm.delay),
    Fault("a host loses a quarter of its packets", 14, Storm.hosts, Storm.lose),
    Fault("a host is cut off", 9, Storm.hosts, Storm.cut_off),
    Fault("a host is parted from one server", 9, Storm.callers, Storm.part),
    Fault("a server's replies to a host are lost", 7, Storm.callers, Storm.lose_replies),
    Fault("a host's database sessions are ended", 6, Storm.callers, Storm.end_sessions),
    Fault("a pool child is killed", 6, Storm.workers, Storm.kill_child),
    Fault("a worker is killed", 3, Storm.workers, Storm.kill),
    Fault("a worker is frozen", 4, Storm.workers, Storm.freeze),
    Fault("a scheduler is killed", 3, Storm.schedulers, Storm.kill),
    Fault("a scheduler is frozen", 4, Storm.schedulers, Storm.freeze),
    Fault("a process is frozen, and loses its sessions", 6, Storm.callers, Storm.suspend),
    Fault("Redis is flushed", 4, Storm.redis, Storm.flush),
    Fault("Redis is killed", 3, Storm.redis, Storm.crash),
    Fault("jobs are sent twice", 4, Storm.redis, Storm.send_twice),
    Fault("Postgres is restarted", 2, Storm.postgres, Storm.restart),
    Fault("Postgres is killed", 2, Storm.postgres, Storm.crash),
)
