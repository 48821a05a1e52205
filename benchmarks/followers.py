"""Does a paper stay quick beside many followers? Loads the feed and runs `status`.

python -m benchmarks.followers [--followers 50] [--years 10] [--seconds 5]

The feed is measured with one public paper, and again with its followers, asking for each in turn.
"""

import argparse
import asyncio
import itertools
import re
import resource
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psutil
from sqlalchemy import Connection

from benchmarks.commands import running_service, seconds_of
from publishing.calendar.store import assign
from publishing.papers import add_publication
from publishing.settings.file import read_publication
from tests.deployment import Deployment
from tests.newsroom import SIX_DAYS, Newsroom, write_publication

CONNECTIONS = 16
PUBLIC = {"public": True, "timezone": "UTC"}


async def fetch_feeds(port: int, slugs: list[str], seconds: float) -> int:
    """How many were served. An HTTP library would cost more than the server does."""
    deadline, turns = time.monotonic() + seconds, itertools.cycle(slugs)

    async def fetch() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        served = 0
        while time.monotonic() < deadline:
            writer.write(f"GET /p/{next(turns)}/today.json HTTP/1.1\r\nHost: a\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), head
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            served += 1
        writer.close()
        return served

    return sum(await asyncio.gather(*(fetch() for _ in range(CONNECTIONS))))


def feed_rates(site: Deployment, slugs: list[str], seconds: float) -> tuple[float, float]:
    """Requests a second, and requests for each CPU-second of the service and of Postgres."""
    port = int(re.findall(r"http://[\d.]+:(\d+)", site.logs.read_text())[0])
    roots = psutil.Process(site.processes[0].pid), site.servers.postgres.process()

    def spent() -> float:
        seconds = 0.0
        for process in {each for root in roots for each in (root, *root.children(recursive=True))}:
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
        return seconds

    time.sleep(1)  # Until the server has seen the new papers.
    asyncio.run(fetch_feeds(port, slugs, 2))
    before = spent()
    served = asyncio.run(fetch_feeds(port, slugs, seconds))
    return served / seconds, served / (spent() - before)


def cpu_of_status() -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        seconds_of("status")
        return float(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)

    return min(once() for _ in range(3))


def add_with_issues(connection: Connection, path: Path, through: date) -> None:
    """In one transaction, or the scheduler would find years of issues missing."""
    file = read_publication(path)
    add_publication(connection, file)
    assign(connection, file.publication.slug, through, confirmed=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--followers", type=int, default=50)
    parser.add_argument("--years", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=5)
    options, today = parser.parse_args(), datetime.now(UTC).date()
    start, through = today - timedelta(days=365 * options.years), today + timedelta(days=14)
    slugs = ["gazette", *(f"follower-{n}" for n in range(options.followers))]
    with running_service(workers=1) as site:
        newsroom, start_up = Newsroom(site.engine, site.logs.parent), cpu_of_status()

        def publish(slug: str, **keys: object) -> None:
            path = write_publication(newsroom.folder, slug, start=start, **keys, **PUBLIC)
            newsroom.do(add_with_issues, path, through)

        publish("gazette", week=dict.fromkeys([*SIX_DAYS, "sun"], "beginner"))
        alone = feed_rates(site, slugs[:1], options.seconds)
        for slug in slugs[1:]:
            publish(slug, follows="gazette")
        together = feed_rates(site, slugs, options.seconds)
        for unit, one, many in zip(("second", "CPU-second"), alone, together, strict=True):
            print(f"feed requests a {unit}: {one:,.0f} alone, then {many:,.0f} ({many / one:.0%})")
        print(f"status: {cpu_of_status() - start_up:.2f} CPU-s beyond {start_up:.2f} with no paper")


if __name__ == "__main__":
    main()
