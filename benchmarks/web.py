"""Loads the feed and times the desk, with a million puzzles stored and a batch running.

python -m benchmarks.web [--count 1000000] [--seconds 30]

It needs wrk, which shares the machine with the service.
"""

import argparse
import re
import shutil
import signal
import statistics
import subprocess
import time
from datetime import UTC, date, datetime, timedelta

import httpx

from benchmarks.commands import running_service, seconds_of
from benchmarks.million import even_mix
from models.access.tokens import create_token
from tests.deployment import Deployment, eventually
from tests.newsroom import SIX_DAYS, write_publication

YEARS_OF_ISSUES = 5
CONNECTIONS = 32
REPEATS = 20
GAZETTE = "/desk/publications/gazette"


def fill(site: Deployment, count: int, today: date) -> None:
    seconds_of("generate", "--mix", even_mix(count), "--seed", 1)
    folder, start = site.logs.parent, today - timedelta(days=365 * YEARS_OF_ISSUES)
    week = SIX_DAYS | {"sun": "expert"}
    paper = write_publication(folder, start=start, week=week, public=True, timezone="UTC")
    seconds_of("publication", "add", paper)
    seconds_of("daily", "gazette", "--from", today + timedelta(days=31), "--yes", "--out", folder)


def start_load(url: str, seconds: int, *options: object) -> subprocess.Popen[str]:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--latency", *options, url]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)


def report_load(label: str, wrk: subprocess.Popen[str]) -> None:
    output = wrk.communicate()[0]
    rate, slow = (re.search(rf"{key}\s+(\S+)", output) for key in ("Requests/sec:", " 99%"))
    assert rate and slow, output
    errors = "; ".join(re.findall(r"(?:Socket errors|Non-2xx).*", output)) or "no errors"
    print(f"{label:28} {float(rate[1]):6,.0f} a second, 99% within {slow[1]}, {errors}")


def desk_pages(count: int, batch_id: int, today: date) -> list[str]:
    fruitless = ("needs=jellyfish&clues=17", "minutes=40-41", "symmetry=flip", "batch=6&level=easy")
    searches = ("", "level=hard", "needs=x-wing", *fruitless)
    return [
        "/desk/",
        "/desk/batches",
        f"/desk/batches/{batch_id}",
        *(f"/desk/puzzles?{search}" for search in searches),
        f"/desk/puzzles?all=true&cursor={count * 9 // 10}",
        f"/desk/puzzles/{count // 2}",
        f"/desk/puzzles/{count // 2}/play",
        "/desk/publications",
        GAZETTE,
        *(f"{GAZETTE}/{today}{ending}" for ending in ("", "/swap", ".svg", ".pdf")),
    ]


def report_pages(editor: httpx.Client, pages: list[str]) -> None:
    for page in pages:
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            editor.get(page).raise_for_status()
            times.append(1000 * (time.perf_counter() - started))
        print(f"  {page:48} median {statistics.median(times):4.0f} ms, worst {max(times):4.0f}")


def measure(site: Deployment, count: int, seconds: int, today: date) -> None:
    url = re.findall(r"http://[\d.:]+", site.logs.read_text())[0]
    with site.engine.begin() as connection:
        token = create_token(connection, "benchmark")
    editor = httpx.Client(base_url=url, trust_env=False)
    editor.post("/desk/sign-in", data={"token": token})
    batch = editor.post(
        "/api/v1/batches",
        json={"level": "hard", "count": 10_000_000},
        headers={"Authorization": f"Bearer {token}"},
    ).json()["id"]
    eventually(lambda: site.batch(batch).stored)
    print(f"{site.rows('SELECT count(*) FROM puzzles')[0][0]:,} puzzles, and a batch running")

    feed = f"{url}/p/gazette/today.json"
    held = f"If-None-Match: {editor.get(feed).raise_for_status().headers['etag']}"
    report_load("/healthz, for comparison", start_load(f"{url}/healthz", seconds))
    report_load("today.json", start_load(feed, seconds))
    report_load("today.json, not modified", start_load(feed, seconds, "-H", held))
    report_load("the player's page", start_load(f"{url}/p/gazette/", seconds))

    pages = desk_pages(count, batch, today)
    print("the desk:")
    report_pages(editor, pages)
    pause = site.logs.parent / "pause.lua"
    pause.write_text("function delay() return 30 end")
    readers = start_load(feed, 3600, "-s", pause)
    try:
        print("the desk, while readers fetch the feed:")
        report_pages(editor, pages)
    finally:
        readers.send_signal(signal.SIGINT)
    report_load("those readers", readers)
    print(f"the batch is {site.batch(batch).status}, with {site.batch(batch).stored:,} stored")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=30)
    options, today = parser.parse_args(), datetime.now(UTC).date()
    if not shutil.which("wrk"):
        raise SystemExit("This needs wrk, which is not installed.")
    with running_service(workers=2) as site:
        fill(site, options.count, today)
        measure(site, options.count, options.seconds, today)


if __name__ == "__main__":
    main()
