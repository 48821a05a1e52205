"""Loads the feed and times the desk, with a million puzzles stored and a batch running.

python -m benchmarks.web [--count 1000000] [--seconds 30]

It needs wrk, which shares the machine with the service.
"""

import argparse
import re
import shutil
import signal
import subprocess
from datetime import UTC, date, datetime

from benchmarks.commands import running_service, seconds_of
from benchmarks.million import add_paper, desk_pages, report_pages, sign_in
from gridpress.puzzle.ratings import LEVELS
from tests.deployment import Deployment, eventually

CONNECTIONS = 32
MIXED = [level.name for level in LEVELS[:6]]
SEARCHES = ("", "level=hard", "needs=x-wing", "needs=jellyfish&clues=17", "minutes=40-41")


def fill(site: Deployment, count: int, today: date) -> None:
    mix = ",".join(f"{name}={(count + n) // len(MIXED)}" for n, name in enumerate(MIXED))
    seconds_of("generate", "--mix", mix, "--seed", 1, "--style", "plain")
    add_paper(site.logs.parent, today)


def start_load(url: str, seconds: int, *options: object) -> subprocess.Popen[str]:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--latency", *options, url]
    return subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)


def report_load(label: str, wrk: subprocess.Popen[str]) -> None:
    output = wrk.communicate()[0]
    rate, slow = (re.search(rf"{key}\s+(\S+)", output) for key in ("Requests/sec:", " 99%"))
    assert rate and slow, output
    errors = "; ".join(re.findall(r"(?:Socket errors|Non-2xx).*", output)) or "no errors"
    print(f"{label:28} {float(rate[1]):6,.0f} a second, 99% within {slow[1]}, {errors}")


def measure(site: Deployment, count: int, seconds: int, today: date) -> None:
    url = re.findall(r"http://[\d.:]+", site.logs.read_text())[0]
    editor = sign_in(site, url)
    order = {"level": "hard", "count": 10_000_000}
    batch = editor.post("/api/v1/batches", json=order).json()["id"]
    eventually(lambda: site.batch(batch).stored)
    print(f"{site.rows('SELECT count(*) FROM puzzles')[0][0]:,} puzzles, and a batch running")

    feed = f"{url}/p/gazette/today.json"
    held = f"If-None-Match: {editor.get(feed).raise_for_status().headers['etag']}"
    report_load("/healthz, for comparison", start_load(f"{url}/healthz", seconds))
    report_load("today.json", start_load(feed, seconds))
    report_load("today.json, not modified", start_load(feed, seconds, "-H", held))
    report_load("the player's page", start_load(f"{url}/p/gazette/", seconds))

    pages = desk_pages(count, today, SEARCHES)
    print("the desk:")
    report_pages(site, editor, pages)
    pause = site.logs.parent / "pause.lua"
    pause.write_text("function delay() return 30 end")
    readers = start_load(feed, 3600, "-s", pause)
    try:
        print("the desk, while readers fetch the feed:")
        report_pages(site, editor, pages)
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
