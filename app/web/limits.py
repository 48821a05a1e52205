"""Bounds on what a request may cost."""

import asyncio
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv6Address, ip_address, ip_network
from pathlib import PurePosixPath
from typing import TypeVar

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

T = TypeVar("T")

LARGEST_BODY = 64 * 1024
LARGEST_ARCHIVE = 50_000_000
LARGEST_SETTINGS = 1_000_000
LARGEST_FILE = 70_000_000
"""For the fonts, logos and pictures that one request brings."""
LARGEST_UPLOADS = {
    "/desk/imports": LARGEST_ARCHIVE,
    "/desk/new-publication": LARGEST_FILE + LARGEST_SETTINGS,
    "/desk/publications/*/settings": LARGEST_FILE + LARGEST_SETTINGS,
    "/desk/book": LARGEST_FILE + LARGEST_SETTINGS,
    "/api/v1/uploads": LARGEST_FILE,
    "/api/v1/publications": LARGEST_SETTINGS,
    "/api/v1/publications/*": LARGEST_SETTINGS,
}
"""The bytes of files that a path takes besides. `*` stands for any one part of a path."""
MOVES_AT_ONCE = 60
MOVES_PER_SECOND = 1.0
_MOST_ADDRESSES = 50_000
_OF_PROXIES = ("x-forwarded-for", "x-real-ip", "forwarded", "via")


def largest_body(path: str) -> int:
    files = (size for each, size in LARGEST_UPLOADS.items() if PurePosixPath(path).match(each))
    return LARGEST_BODY + next(files, 0)


def within_limit(receive: Receive, largest: int = LARGEST_BODY) -> Receive:
    """Starlette's own limit would not say what it is."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check_body(received, largest)
        return message

    return receive_within_limit


def check_body(size: int, largest: int) -> None:
    if size > largest:
        raise HTTPException(413, f"the body is too large; the limit is {largest:,} bytes")


def _too_many(reason: str, seconds: int) -> HTTPException:
    return HTTPException(429, f"{reason}; try again in {seconds} s", {"Retry-After": str(seconds)})


class Lane:
    """A few threads with a short queue, so that one sort of work cannot crowd out the others."""

    def __init__(self, threads: int, places: int) -> None:
        self._pool = ThreadPoolExecutor(threads)
        self._places = threading.Semaphore(places)

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        if not self._places.acquire(blocking=False):
            raise _too_many("the service is busy", 2)
        running = self._pool.submit(work)
        running.add_done_callback(lambda _: self._places.release())
        return asyncio.wrap_future(running)


class Allowance:
    """Each address has `MOVES_AT_ONCE` moves in hand, and regains `MOVES_PER_SECOND`."""

    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        *,
        moves: str = "checks, hints and new games",
    ) -> None:
        self._clock, self._moves = clock, moves
        self._whole_again_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, address: str) -> None:
        now, reader = self._clock(), subscriber_at(address)
        whole_again_at = max(now, self._whole_again_at.get(reader, now)) + 1 / MOVES_PER_SECOND
        if (wait := whole_again_at - now - MOVES_AT_ONCE / MOVES_PER_SECOND) > 1e-6:
            raise _too_many(f"too many {self._moves}", math.ceil(wait))
        self._whole_again_at[reader] = whole_again_at
        self._whole_again_at.move_to_end(reader)
        if len(self._whole_again_at) > _MOST_ADDRESSES:
            self._whole_again_at.popitem(last=False)


def subscriber_at(address: str, prefix: int = 64) -> str:
    """One IPv6 subscriber has a whole /64 to choose from, and some have up to a /48."""
    if ":" not in address:
        return address[:64]
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address[:64]
    return str(parsed.ipv4_mapped or ip_network((int(parsed), prefix), strict=False))


def seems_a_proxy(address: str, headers: Headers) -> bool:
    """Whether the address is that of a proxy which is not believed, or which names nobody."""
    if address in ",".join(headers.getlist("x-forwarded-for")):
        return False
    return any(name in headers for name in _OF_PROXIES) or not ip_address(address).is_global
