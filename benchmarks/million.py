"""Stores a million puzzles in one run, then times the database at that size.

python -m benchmarks.million [--count 1000000]
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection, Engine, text

import gridpress
from app.processes.embedded.home import attach
from benchmarks.commands import fresh_home, memory_of, seconds_of
from gridpress.generating.budget import budget_for
from gridpress.generating.request import Request
from gridpress.grading.levels import LEVELS
from models.database import database_size, open_engine
from models.pipeline import dispatch
from models.pipeline.batches import submit
from models.pipeline.jobs import claim_job, hand_in
from models.pipeline.storing import store_next
from models.stock.finding import page_of_ids
from models.stock.puzzles import Selection, get_puzzles
from models.stock.shelves import shelves
from models.stock.uses import Purpose, take_unused

MIXED = [level.name for level in LEVELS[:6]]
JOBS_TIMED = 20
HARD = Selection(kind="classic", level="hard")

Query = Callable[[Connection], object]


def even_mix(count: int) -> str:
    return ",".join(f"{name}={(count + n) // len(MIXED)}" for n, name in enumerate(MIXED))


def report_memory(label: str, seconds: float, samples: dict[str, list[float]]) -> None:
    print(f"{label}: {seconds:.1f} s; peak MB of one process in each quarter of the run:")
    for role, sizes in samples.items():
        quarters = [sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4] for n in range(4)]
        print(f"  {role:9}", *(f"{max(quarter, default=0):5.0f}" for quarter in quarters))


def report_size(connection: Connection) -> None:
    sizes = "SELECT count(*), pg_table_size('puzzles'), pg_indexes_size('puzzles') FROM puzzles"
    rows, table, indexes = connection.execute(text(sizes)).one()
    print(f"{rows:,} rows: {table / rows:.0f} bytes a row, and {indexes / rows:.0f} in indexes")
    print(f"the whole database: {database_size(connection) / 1e6:,.0f} MB")


def report_inserts(engine: Engine) -> None:
    """A worker's whole path into the database, with every constraint, trigger and commit."""
    request = Request.parse(level="easy")
    total = JOBS_TIMED * budget_for(request).job_quota
    with engine.begin() as connection:
        batch = submit(connection, request, total)
        dispatch.add_jobs(connection, [(batch.id, number) for number in range(JOBS_TIMED)])
        job_ids = dispatch.mark_sent(connection)
    seconds = 0.0
    for job_id in job_ids:
        found = list(gridpress.generate(level="easy", count=budget_for(request).job_quota))
        started = time.perf_counter()
        with engine.begin() as connection:
            job = claim_job(connection, job_id, "benchmark", 60)
        assert job
        with engine.begin() as connection:
            hand_in(connection, job, found)
        with engine.begin() as connection:
            assert store_next(connection, batch.id)
        seconds += time.perf_counter() - started
    print(f"inserts on one connection: {total / seconds:,.0f} rows a second")


def page(selection: Selection, after: int = 0) -> Query:
    return lambda c: get_puzzles(c, page_of_ids(c, selection, 100, after))


def take(selection: Selection) -> Query:
    return lambda c: take_unused(c, selection, 1, Purpose.EDITION, "benchmark")


def report_queries(engine: Engine, count: int) -> None:
    # Years of use leave the oldest puzzles used, and a search must not wade through them.
    with engine.begin() as connection:
        take_unused(connection, HARD, count // 12, Purpose.BOOK, "benchmark")
    queries: dict[str, Query] = {
        "stock": shelves,
        "take one for an edition": take(HARD),
        "take one by minutes": take(replace(HARD, minutes=(15, 16))),
        "take one, when none fits": take(replace(HARD, symmetry="flip")),
        "page of 100, one level": page(HARD),
        "page of 100, far in": page(Selection(include_used=True), after=count * 9 // 10),
        "page of 100, one batch": page(Selection(batch=6)),
    }
    for label, query in queries.items():
        times = []
        for _ in range(20):
            started = time.perf_counter()
            with engine.begin() as connection:
                query(connection)
            times.append(1000 * (time.perf_counter() - started))
        print(f"{label:26} median {statistics.median(times):5.1f} ms, worst {max(times):5.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1_000_000)
    count = parser.parse_args().count
    mix = even_mix(count)
    with fresh_home() as home, attach(home, lambda message: None) as servers:
        engine = open_engine(servers.start(servers.postgres))
        postgres = servers.postgres.process()
        assert postgres
        report_memory("generate", *memory_of(["generate", "--mix", mix, "--seed", 1], postgres))
        with engine.connect() as connection:
            report_size(connection)
        report_inserts(engine)
        report_queries(engine, count)
        engine.dispose()
        everything = ["export", "--format", "jsonl", "--all", "--out", os.devnull]
        report_memory("export", *memory_of(everything, postgres))
        archive = home / "backup.zip"
        print(
            f"backup: {seconds_of('backup', archive):.1f} s, {archive.stat().st_size / 1e6:.0f} MB"
        )
        with fresh_home():
            print(f"restore: {seconds_of('restore', archive):.1f} s")


if __name__ == "__main__":
    main()
