"""Hosts as network namespaces on one bridge, and what can go wrong between them.

    host ── bridge                                 as a rule
    host ── siding ── wirefilter ── bridge         while it is delayed

nftables drops packets on the bridge, so a host learns of a loss as on a real network: by silence.
"""

import ctypes
import itertools
import os
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

DELAY_MS, JITTER_MS = 40, 20
"""Each way."""

Packets = Callable[[], int]
"""Tells how many packets a fault has touched so far."""

_serial = itertools.count(1)


@dataclass(frozen=True)
class Host:
    name: str
    address: str

    @contextmanager
    def entered(self) -> Iterator[None]:
        """What this thread starts meanwhile runs on the host."""
        with Path("/proc/thread-self/ns/net").open() as home:
            with Path("/run/netns", self.name).open() as there:
                _join(there.fileno())
            try:
                yield
            finally:
                _join(home.fileno())


def _join(namespace: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(namespace, 0):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _run(command: str, *lines: str) -> str:
    script = "".join(f"{line}\n" for line in lines)
    return subprocess.check_output(command.split(), input=script, text=True)


def _ip(*lines: str) -> None:
    _run("ip -batch -", *lines)


def make_hosts(names: Sequence[str], folder: Path) -> dict[str, Host]:
    hosts = {name: Host(name, f"10.0.0.{number}") for number, name in enumerate(names, 1)}
    _ip("link add name switch up type bridge")
    for name, host in hosts.items():
        _ip(
            f"netns add {name}",
            f"link add name {name} up master switch type veth peer name eth0 netns {name}",
        )
        with host.entered():
            _ip(f"address add {host.address}/24 dev eth0", "link set eth0 up", "link set lo up")
        _make_siding(name, folder)
    return hosts


def _make_siding(name: str, folder: Path) -> None:
    """Not every kernel has netem, so the delay is made by a program between two tap devices."""
    _ip(
        f"link add name {name}-via up type bridge",
        f"tuntap add {name}-in mode tap",
        f"tuntap add {name}-out mode tap",
        f"link set {name}-in up master {name}-via",
        f"link set {name}-out up",
    )
    plug = folder / f"{name}.vde"
    with (folder / "vde.log").open("ab") as log:
        quiet = {"stdout": log, "stderr": log}
        hub = ["vde_switch", "--daemon", "--hub", "--tap", f"{name}-in", "--sock", plug]
        subprocess.run(hub, stdin=subprocess.DEVNULL, check=True, **quiet)
        wire = f"wirefilter -v {plug}:tap://{name}-out -d {DELAY_MS}+{JITTER_MS}"
        command = ["setsid", "-f", "sh", "-c", f"sleep infinity | {wire}"]
        subprocess.run(command, stdin=subprocess.DEVNULL, check=True, **quiet)


@contextmanager
def delayed(host: Host) -> Iterator[Packets]:
    name = host.name

    def passed() -> int:
        return psutil.net_io_counters(pernic=True)[f"{name}-out"].packets_recv

    before = passed()
    _ip(f"link set {name}-out master switch", f"link set {name} master {name}-via")
    try:
        yield lambda: passed() - before
    finally:
        _ip(f"link set {name}-out nomaster", f"link set {name} master switch")


@contextmanager
def dropping(ways: Sequence[tuple[Host | None, Host | None]], percent: int) -> Iterator[Packets]:
    """Each way is a sender and a receiver, where None stands for any host."""
    table = f"bridge fault{next(_serial)}"
    chance = f"numgen random mod 100 < {percent}" if percent < 100 else ""

    def rule(way: tuple[Host | None, Host | None]) -> str:
        sides = zip(("saddr", "daddr"), way, strict=True)
        ends = " ".join(f"ip {side} {host.address}" for side, host in sides if host)
        return f"add rule {table} lose {ends} {chance} counter drop"

    def dropped() -> int:
        return sum(map(int, re.findall(r"packets (\d+)", _run(f"nft list table {table}"))))

    chain = f"add chain {table} lose {{ type filter hook forward priority 0; }}"
    _run("nft -f -", f"add table {table}", chain, *map(rule, ways))
    try:
        yield dropped
    finally:
        _run(f"nft delete table {table}")
