"""What `gridpress up` costs while it has nothing to do, and how soon it then follows a swap.

python -m benchmarks.idle [--papers 10] [--seconds 60]

Each paper is public and delivers to a folder. The stock has a target, and alerts have a recipient.
"""

import argparse
import os
import random
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psutil

from app.actions.call import Call, Caller
from app.actions.issues import swap
from benchmarks.commands import cpu_by_role, running_service, seconds_of
from models.settings import Settings
from publishing.papers import add_publication
from publishing.settings.file import PublicationFile
from publishing.settings.publication import Publication
from tests.deployment import Deployment, eventually, free_port

WEEK = dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "easy")
SWAPS = 5
SETTLING_SECONDS = 15


def add_papers(site: Deployment, slugs: list[str], today: date) -> None:
    seconds_of("generate", "--level", "easy", "--count", 50 * len(slugs))
    seconds_of("stock", "keep", "easy", 10)
    with site.engine.begin() as connection:
        for slug in slugs:
            keys = {"slug": slug, "name": slug, "start": today, "week": WEEK, "public": True}
            keys |= {"timezone": "UTC", "deliver_to": str(site.logs.parent / slug)}
            add_publication(connection, PublicationFile(Publication.read(keys)))
    served = "SELECT count(*) FROM destinations WHERE retry_at IS NULL AND delivered_at IS NOT NULL"
    eventually(lambda: site.rows(served)[0][0] == len(slugs))
    eventually(lambda: "web ready" in site.logs.read_text())


def swap_seconds(site: Deployment, slug: str, day: date) -> float:
    """From the commit until the folder has the new page."""
    file = Path(site.logs.parent, slug, f"{slug}-{day}.pdf")
    before = file.stat().st_ino
    swap(Call(Caller(), site.engine, Settings(), lambda _: None), slug, day)
    started = time.monotonic()
    eventually(lambda: file.stat().st_ino != before)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--papers", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    slugs = [f"paper{number:02}" for number in range(options.papers)]
    today = datetime.now(UTC).date()
    os.environ["GRIDPRESS_ALERT_TO"] = f"hook=https://127.0.0.1:{free_port()}/alerts"
    os.environ["GRIDPRESS_SECRET_HOOK"] = "nothing is sent"
    with running_service(2) as site:
        add_papers(site, slugs, today)
        time.sleep(SETTLING_SECONDS)
        service = psutil.Process(site.processes[0].pid)
        before = cpu_by_role(service, site.servers)
        time.sleep(options.seconds)
        spent = cpu_by_role(service, site.servers)
        spent.subtract(before)
        print(f"idle with {len(slugs)} papers, as a share of one core over {options.seconds:g} s:")
        for role, seconds in [*spent.items(), ("in all", spent.total())]:
            print(f"  {role:10} {seconds / options.seconds:6.2%}")
        waits = []
        for slug in slugs[:SWAPS]:
            time.sleep(random.uniform(1, 3))
            waits.append(swap_seconds(site, slug, today + timedelta(2)))
        print(f"a swap reaches its folder in {min(waits):.2f} to {max(waits):.2f} s")


if __name__ == "__main__":
    main()
