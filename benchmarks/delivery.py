"""What an idle delivery pass costs, and how long other papers wait while one destination hangs.

Fifty papers have ten years of daily issues each, in the ledger and in a folder's manifest. The past
issues hold placeholders, as nothing draws them again.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import psutil
from sqlalchemy import Engine

import gridpress
from app.actions.call import Call, Caller
from app.actions.issues import swap
from app.processes.servers import attach
from benchmarks.commands import fresh_home
from models.database import snapshot
from models.schema import migrate
from models.settings import Settings
from models.stock.puzzles import store_puzzles
from publishing.calendar.files import pages_of
from publishing.calendar.store import assign
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.manifest import FolderContents
from publishing.delivery.plan import File, Plan
from publishing.papers import add_publication, update_publication
from publishing.settings.addresses import Address
from publishing.settings.file import PublicationFile
from publishing.settings.publication import Publication
from scheduler.delivery import Courier
from tests.clients import HOST, Relay
from tests.deployment import GRIDPRESS, Deployment, eventually

DAYS, AHEAD = 3653, 7
PASSES = 20
WEEK = dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "easy")


def paper(slug: str, today: date, deliver_to: str) -> PublicationFile:
    keys = {"slug": slug, "name": slug, "start": today - timedelta(DAYS), "week": WEEK}
    return PublicationFile(Publication.read(keys | {"deliver_to": deliver_to}))


def fill(engine: Engine, slugs: list[str], home: Path, today: date) -> None:
    real = list(gridpress.generate("easy", len(slugs) * (AHEAD + 3), seed=1))
    for slug in slugs:
        fingerprints = (hashlib.md5(f"{slug} {day}".encode()).hexdigest() for day in range(DAYS))
        with engine.begin() as connection:
            add_publication(connection, paper(slug, today, str(home / slug)))
            store_puzzles(connection, [replace(real[0], fingerprint=f) for f in fingerprints])
            assign(connection, slug, today - timedelta(1), confirmed=True)
        with snapshot(engine) as connection:
            plan = Plan(connection, slug)
        files = [File(page, "pdf") for page in pages_of(plan.calendar, plan.paper)]
        held = {file.name: plan.delivery(file, "0" * 64, "").after(None) for file in files}
        (folder := Folder(Address("folder", str(home / slug)), Settings())).connect()
        FolderContents(folder, slug, ()).save(held, None)
    with engine.begin() as connection:
        store_puzzles(connection, real[1:])
        connection.exec_driver_sql("ANALYZE")


def cpu_seconds(work: Callable[[], object], postgres: psutil.Process) -> tuple[float, float]:
    """Of this process, and of Postgres."""

    def used() -> float:
        total = sum(postgres.cpu_times()[:4])
        for child in postgres.children():
            with suppress(psutil.NoSuchProcess):
                total += sum(child.cpu_times()[:2])
        return total

    ours, theirs = time.process_time(), used()
    work()
    return time.process_time() - ours, used() - theirs


def idle(engine: Engine, slugs: list[str], postgres: psutil.Process) -> None:
    def make_a_pass() -> None:
        # A new courier each time, so that nothing is remembered but what the database has.
        (courier := Courier(engine, Settings())).make_a_pass()
        courier.wait()

    make_a_pass()
    make_a_pass()
    with engine.connect() as connection:
        rows = connection.exec_driver_sql("SELECT count(*) FROM deliveries").scalar()
        stopped = connection.exec_driver_sql("SELECT count(problem) FROM destinations").scalar()
    assert (rows, stopped) == (len(slugs) * (DAYS + AHEAD + 1), 0)
    ours, theirs = zip(*(cpu_seconds(make_a_pass, postgres) for _ in range(PASSES)), strict=True)
    print(f"an idle pass over {len(slugs)} papers and {rows:,} files, mean of {PASSES}:")
    print(f"  {statistics.mean(ours):.3f} CPU-s, and {statistics.mean(theirs):.3f} in Postgres")


def with_one_hung(site: Deployment, slugs: list[str], home: Path, today: date) -> None:
    """The first paper's server takes the call and says nothing. Then every paper has a swap."""
    site.start("scheduler")
    eventually(lambda: site.in_role("scheduler"))
    now, tomorrow = datetime.now(UTC), today + timedelta(1)
    files = [home / slug / f"{slug}-{tomorrow + timedelta(1)}.pdf" for slug in slugs[1:]]
    before = [file.stat().st_ino for file in files]
    with closing(Relay()) as hung:
        with site.engine.begin() as connection:
            url = f"ftps://{HOST}:{hung.port}/in"
            update_publication(connection, paper(slugs[0], today, url), now)
        for slug in slugs:
            swap(Call(Caller(), site.engine, Settings(), lambda _: None), slug, tomorrow)
        scheduler = psutil.Process(site.processes[0].pid)
        started, spent = time.monotonic(), sum(scheduler.cpu_times()[:2])
        while any(f.stat().st_ino == was for f, was in zip(files, before, strict=True)):
            assert time.monotonic() < started + 900, site.logs.read_text()
            time.sleep(0.1)
        print(f"with one destination hung, {len(files)} papers' swaps are delivered in ", end="")
        spent = sum(scheduler.cpu_times()[:2]) - spent
        print(f"{time.monotonic() - started:.1f} s, and {spent:.1f} CPU-s")
        eventually(lambda: "does not answer" in site.logs.read_text())
        started, spent = time.monotonic(), sum(os.times()[2:4])
        command, environment = [GRIDPRESS, "status", "--json"], os.environ | site.environment
        status = subprocess.run(command, env=environment, capture_output=True, text=True)
        spent = sum(os.times()[2:4]) - spent
        print(f"status answers in {time.monotonic() - started:.1f} s, and {spent:.1f} CPU-s:")
        print(*(f"  {problem}" for problem in json.loads(status.stdout)["problems"]), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--papers", type=int, default=50)
    slugs = [f"paper{number:02}" for number in range(parser.parse_args().papers)]
    today = datetime.now(UTC).date()
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        servers.start(servers.postgres)
        servers.start(servers.redis)
        with closing(Deployment(servers, home / "log")) as site:
            with site.engine.begin() as connection:
                migrate(connection)
            fill(site.engine, slugs, home, today)
            idle(site.engine, slugs, servers.postgres.process())
            with_one_hung(site, slugs, home, today)


if __name__ == "__main__":
    main()
