"""Loads the count of plays beside /healthz, and times pages without plays and with a million.

python -m benchmarks.plays [--seconds 10]

It needs wrk, which shares the machine with the service.
"""

import argparse
import random
import re
import shutil
import time
from datetime import UTC, date, datetime, timedelta

import httpx
import psutil

from benchmarks.commands import cpu_of, running_service, seconds_of
from benchmarks.million import GAZETTE, report_pages, report_times, sign_in
from benchmarks.web import start_load
from models.publishing.plays import Played, Tally, add_plays
from tests.deployment import Deployment
from tests.newsroom import write_publication

DAYS = 365
MILLION = 1_000_000
ROUNDS = 3
PLAYS = """
local n = FIRST
function request()
  n = n + 1
  local address = string.format("11.%d.%d.%d", n / 65536 % 256, n / 256 % 256, n % 256)
  local solve = '{"event": "solve", "grid": "SOLUTION", "seconds": ' .. 60 + n % 900 .. '}'
  local headers = {["Content-Type"] = "application/json", ["X-Forwarded-For"] = address}
  return wrk.format("POST", nil, headers, n % 2 == 0 and solve or '{"event": "start"}')
end
"""
"""For wrk: starts and solves in turn, each from another reader."""


def store_a_million(site: Deployment, today: date) -> None:
    """Evenly over the issues before today, as the web process would have added them."""
    chance, tallies = random.Random(1), {}
    for issue in site.rows("SELECT leader_id, date, puzzle_id FROM editions"):
        if (played := Played(*issue)).date < today:
            tallies[played] = tally = Tally(*[MILLION // DAYS // 2 + 1] * 2)
            for _ in range(tally.solves):
                tally.add_time(round(600 * chance.lognormvariate(0, 0.5)))
    with site.engine.begin() as connection:
        add_plays(connection, tallies)


def time_pages(site: Deployment, editor: httpx.Client, today: date) -> None:
    desk = [GAZETTE, f"{GAZETTE}/{today}", f"{GAZETTE}/readers"]
    report_pages(site, editor, ["/p/gazette/", "/p/gazette/archive", *desk])
    # Another each time, as the last is kept in memory.
    earlier = (f"/p/gazette/{today - timedelta(days=back)}" for back in range(1, DAYS))
    report_times(site, "an earlier issue", lambda: editor.get(next(earlier)).raise_for_status())


def report_rates(site: Deployment, editor: httpx.Client, seconds: int, today: date) -> None:
    """In turns, as the machine's speed varies. The CPU time is the service's and Postgres's."""
    url, script = str(editor.base_url), site.logs.parent / "plays.lua"
    solution = editor.get(f"/api/v1/publications/gazette/editions/{today}.json").json()["solution"]
    roots = psutil.Process(site.processes[0].pid), site.servers.postgres.process()
    loads = {"/healthz": (), f"/p/gazette/{today}/plays": ("-s", script)}
    requests, cpu = dict.fromkeys(loads, 0), dict.fromkeys(loads, 0.0)

    def spent() -> float:
        return cpu_of(*roots, *(x for each in roots for x in each.children(recursive=True)))

    for turn in range(ROUNDS):
        script.write_text(PLAYS.replace("SOLUTION", solution).replace("FIRST", str(turn * MILLION)))
        for path, options in loads.items():
            before = spent()
            output = start_load(url + path, seconds, *options).communicate()[0]
            cpu[path] += spent() - before
            assert "Non-2xx" not in output, output
            requests[path] += int(re.findall(r"(\d+) requests in", output)[0])
    for path, count in requests.items():
        rates = f"{count / ROUNDS / seconds:6,.0f} a second, {count / cpu[path]:6,.0f} a CPU-second"
        print(f"{path:24} {rates}, {count:,} in all")
    time.sleep(2)
    ((stored,),) = site.rows(f"SELECT starts + solves FROM plays WHERE date = '{today}'")
    print(f"{stored:,} plays are stored, with those that wrk left unanswered")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=10)
    options, today = parser.parse_args(), datetime.now(UTC).date()
    if not shutil.which("wrk"):
        raise SystemExit("This needs wrk, which is not installed.")
    with running_service(workers=1) as site:
        folder, start = site.logs.parent, today - timedelta(days=DAYS)
        week = dict.fromkeys(("mon", "tue", "wed", "thu", "fri", "sat", "sun"), "easy")
        paper = write_publication(folder, start=start, week=week, public=True, timezone="UTC")
        seconds_of("generate", "--level", "easy", "--count", 2 * DAYS, "--seed", 1)
        seconds_of("publication", "add", paper)
        seconds_of("daily", "gazette", "--from", today, "--yes", "--out", folder / "out")
        editor = sign_in(site, re.findall(r"http://[\d.:]+", site.logs.read_text())[0])
        print("with no plays:")
        time_pages(site, editor, today)
        store_a_million(site, today)
        print(f"with {site.rows('SELECT sum(starts + solves) FROM plays')[0][0]:,}:")
        time_pages(site, editor, today)
        report_rates(site, editor, options.seconds, today)


if __name__ == "__main__":
    main()
