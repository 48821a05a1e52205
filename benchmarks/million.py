"""Upgrades ten million puzzles from the oldest schema, and times everything at that size.

python -m benchmarks.million [--count 10000000] [--home FOLDER] [--parts pages,takes,...]

It needs 25 GB of disk. With `--home` the stock is kept there, and a second run uses it again.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path

import httpx
import psutil

import gridpress
from app.actions.issues import set_puzzle
from app.actions.tracing import reserve, trace
from app.processes.servers import attach
from benchmarks.commands import cpu_of, fresh_home, memory_of, seconds_of
from benchmarks.filling import BATCHES, fill
from gridpress.formats.entries import ReadOptions
from models.database import database_size
from models.schema import current_revision, migrate
from models.stock.selection import Selection
from models.stock.uses import Purpose, take_unused
from models.tokens import create_token
from publishing.calendar.store import assign
from tests.deployment import Deployment, eventually, free_port
from tests.newsroom import SIX_DAYS, Newsroom, write_publication

REPEATS = 7
YEARS_OF_ISSUES = 5
GAZETTE = "/desk/publications/gazette"
SEARCHES = (
    "", "level=hard", "kind=x&all=true", "style=edited", "symmetry=flip", "clues=17", "clues=24",
    "needs=pointing", "needs=x-wing", "needs=swordfish", "needs=hidden-triple", "needs=jellyfish",
    "needs=hidden-quad&all=true", "needs=direct-claiming", "needs=jellyfish&clues=17",
    "hardest=x-wing", "hardest=naked-quad", "hardest=nishio", "without=pointing",
    "without=hidden-single-box", "level=hard&without=pointing,claiming,naked-pair",
    "level=hard&steps=3", "level=hard&steps=12", "steps=90", "minutes=10-12", "minutes=40-41",
    "minutes=500-600", "level=easy&minutes=30-40", "rating=3.8", "rating=5.4", "rating=9-12",
    "level=hard&needs=x-wing&minutes=8-9&clues=28", "batch=60", "batch=60&needs=jellyfish",
    "needs=pointing&minutes=10-12", "needs=swordfish&clues=30", "style=edited&needs=x-wing",
    f"fingerprint={'0' * 32}", "pattern=heart",
)  # fmt: skip


def upgrade(site: Deployment, count: int) -> None:
    with site.engine.begin() as connection:
        fill(connection, count)
    with site.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM ANALYZE")
    started = time.perf_counter()
    # The command would refuse, as this process has the home open.
    with site.engine.begin() as connection:
        migrate(connection)
    print(f"the migration from the oldest schema: {time.perf_counter() - started:.0f} s")


def add_paper(folder: Path, today: date) -> None:
    start, week = today - timedelta(days=365 * YEARS_OF_ISSUES), SIX_DAYS | {"sun": "expert"}
    paper = write_publication(folder, start=start, week=week, public=True, timezone="UTC")
    seconds_of("publication", "add", paper)
    ahead = today + timedelta(days=31)
    seconds = seconds_of("daily", "gazette", "--from", ahead, "--yes", "--out", folder / "out")
    print(f"assigning {YEARS_OF_ISSUES} years of a daily paper: {seconds:.1f} s")


def report_size(site: Deployment) -> None:
    ((rows, table, indexes),) = site.rows(
        "SELECT CAST(sum(puzzles) AS bigint), pg_table_size('puzzles'), pg_indexes_size('puzzles') "
        "FROM stock_counts"
    )
    with site.engine.connect() as connection:
        whole = database_size(connection) / 1e6
    print(f"{rows:,} rows of {table / rows:.0f} bytes, and {indexes / rows:.0f} in indexes", end="")
    print(f"; {whole:,.0f} MB in all")


def report_times(site: Deployment, label: str, work: Callable[[], object]) -> None:
    """The CPU time is that of Postgres, the site's processes and this one. Load hardly moves it."""

    def spent() -> float:
        ours = (psutil.Process(each.pid) for each in site.processes)
        return time.process_time() + cpu_of(postgres, *sessions, *ours)

    work()
    postgres = site.servers.postgres.process()
    sessions, times = postgres.children(), []
    before = spent()
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - started))
    median, cpu = statistics.median(times), 1000 * (spent() - before) / REPEATS
    print(f"  {label:68} median {median:4.0f} ms, worst {max(times):4.0f}; CPU {cpu:4.0f}")


def desk_pages(count: int, today: date, searches: Iterable[str]) -> list[str]:
    return [
        *(
            f"/desk/{page}"
            for page in ("", "stock", "log", "batches", "batches/1", "publications", "books")
        ),
        *(f"/desk/puzzles?{search}" for search in searches),
        f"/desk/puzzles?all=true&cursor={count * 9 // 10}",
        f"/desk/puzzles?needs=x-wing&cursor={count * 9 // 10}",
        *(f"/desk/puzzles/{count // 2}{ending}" for ending in ("", "/play")),
        *(f"/desk/exports{search}" for search in ("", "?needs=pointing", "?needs=jellyfish")),
        GAZETTE,
        *(f"{GAZETTE}/{today}{ending}" for ending in ("", "/swap", ".svg")),
    ]


def api_pages(count: int, today: date) -> list[str]:
    paper = "publications/gazette"
    routes = (
        "stock", "batches", f"batches/{BATCHES}", f"puzzles/{count // 2}", "publications", paper,
        f"{paper}/editions?from={today}&to={today + timedelta(days=30)}", f"{paper}/changes",
        f"{paper}/editions/{today}", *(f"puzzles?{search}" for search in SEARCHES),
    )  # fmt: skip
    return [*(f"/api/v1/{route}" for route in routes), "/metrics", "/p/gazette/today.json"]


def report_pages(site: Deployment, client: httpx.Client, pages: Iterable[str]) -> None:
    def fetch(page: str) -> None:
        client.get(page).raise_for_status()

    for page in pages:
        report_times(site, page, partial(fetch, page))


def sign_in(site: Deployment, url: str) -> httpx.Client:
    with site.engine.begin() as connection:
        token = create_token(connection, f"benchmark {time.time():.0f}")
    bearer = {"Authorization": f"Bearer {token}"}
    client = httpx.Client(base_url=url, headers=bearer, trust_env=False, timeout=300)
    client.post("/desk/sign-in", data={"token": token})
    return client


def time_pages(site: Deployment, count: int, today: date) -> None:
    port = free_port()
    web = psutil.Process(site.start("web", "--port", str(port)).pid)
    eventually(lambda: any(each.laddr[1:] == (port,) for each in web.net_connections()))
    client = sign_in(site, f"http://127.0.0.1:{port}")
    for pages in (desk_pages(count, today, SEARCHES), api_pages(count, today)):
        report_pages(site, client, pages)
        print(f"the web process holds {web.memory_info().rss / 1e6:.0f} MB")


def time_tracing(site: Deployment, folder: Path, today: date) -> None:
    """At its worst: one puzzle that all of 50 ten-year papers print, half of them a week later."""
    newsroom, start = Newsroom(site.engine, folder), today - timedelta(days=3650)
    newsroom.now = datetime.now(UTC)
    week = dict.fromkeys([*SIX_DAYS, "sun"], "easy")
    for n in range(50) if not site.rows("SELECT FROM publications WHERE slug = 'p0'") else ():
        keys = {"follows": "p0", "delay": 7 * (n % 2)} if n else {"week": week}
        newsroom.add(f"p{n}", start=start, **keys)
        newsroom.do(assign, f"p{n}", today, confirmed=True)
    with site.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM ANALYZE issues, editions")
    (new,) = gridpress.generate("easy", seed=int(time.time()))
    puzzle_id = reserve(newsroom.call, new.puzzle, ReadOptions(), "", "")
    set_puzzle(newsroom.call, "p0", today - timedelta(days=30), puzzle=puzzle_id, force=True)
    work = partial(trace, newsroom.call, new.puzzle[::-1], ReadOptions())
    report_times(site, f"tracing a turned grid to {len(work()[0].appearances)} pages", work)


def time_takes(site: Deployment) -> None:
    def take(selection: Selection) -> None:
        with site.engine.begin() as connection:
            take_unused(connection, selection, 1, Purpose.BOOK, "benchmark")

    hard = Selection(kind="classic", level="hard")
    for label, selection in {
        "any": hard,
        "edited": replace(hard, style="edited"),
        "by minutes": replace(hard, minutes=(15, 16)),
        "by a rare technique": replace(hard, needs="swordfish"),
        "when none fits": replace(hard, symmetry="flip"),
    }.items():
        report_times(site, f"taking a hard puzzle, {label}", partial(take, selection))


def report_memory(label: str, seconds: float, samples: dict[str, list[float]]) -> None:
    print(f"{label}: {seconds:.1f} s; peak MB of one process in each quarter of the run:")
    for role, sizes in samples.items():
        quarters = [sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4] for n in range(4)]
        print(f"  {role:9}", *(f"{max(quarter, default=0):5.0f}" for quarter in quarters))


def watch_memory(postgres: psutil.Process, count: int) -> None:
    for command in (
        ("generate", "--level", "easy", "--style", "plain", "--count", count // 50),
        ("export", "--format", "jsonl", "--all", "--out", os.devnull),
    ):
        report_memory(command[0], *memory_of(command, postgres))


def time_backup(archive: Path, postgres: psutil.Process) -> None:
    """The backup includes reading it back. The restore is on another home."""

    def measure(command: str, server: psutil.Process) -> None:
        before = sum(os.times()[2:4]), cpu_of(server, *server.children())
        seconds = seconds_of(command, archive)
        ours, theirs = sum(os.times()[2:4]), cpu_of(server, *server.children())
        spent = f"{ours - before[0]:.0f} CPU-s, and {theirs - before[1]:.0f} in Postgres"
        print(f"{command}: {seconds:.0f} s; {spent}; {archive.stat().st_size / 1e6:.0f} MB")

    measure("backup", postgres)
    with fresh_home() as home, attach(home, print) as other:
        other.start(other.postgres)
        measure("restore", other.postgres.process())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=10_000_000)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--parts", default="pages,tracing,takes,memory,backup")
    options, today = parser.parse_args(), datetime.now(UTC).date()
    parts = options.parts.split(",")
    with fresh_home() as scratch, attach(options.home or scratch, print) as servers:
        os.environ["GRIDPRESS_HOME"] = str(servers.path)
        servers.start(servers.postgres)
        with closing(Deployment(servers, scratch / "log")) as site:
            site.environment = {}
            with site.engine.connect() as connection:
                is_new = current_revision(connection) is None
            if is_new:
                upgrade(site, options.count)
            if parts != ["backup"] and not site.rows("SELECT FROM publications"):
                seconds_of("generate", "--mix", "easy=300,medium=300,hard=300", "--style", "edited")
                add_paper(scratch, today)
            report_size(site)
            if "pages" in parts:
                time_pages(site, options.count, today)
            if "tracing" in parts:
                time_tracing(site, scratch, today)
            if "takes" in parts:
                time_takes(site)
            if "memory" in parts:
                watch_memory(servers.postgres.process(), options.count)
        if "backup" in parts:
            time_backup(scratch / "backup.zip", servers.postgres.process())


if __name__ == "__main__":
    main()
