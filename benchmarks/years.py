"""Run ten papers for two simulated years, and see what grows.

    python -m benchmarks.years [--days 730] [--step 26]

A real worker makes the puzzles. The web and the scheduler's duties are in this process, on a clock
that jumps `step` days at a time. What Postgres times by its own clock is made older by as much.
"""

import argparse
import gc
import os
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial

import psutil
from sqlalchemy import DateTime

from app.actions.status import problems_for_alerts
from app.actions.stock import keep
from app.actions.uploading import keep_upload
from app.processes.servers import attach
from benchmarks.commands import fresh_home
from models.database import snapshot
from models.schema import all_tables, migrate
from models.settings import Settings
from publishing.delivery.status import served_papers
from scheduler.alerts import Alerts
from scheduler.backups import Backups
from scheduler.delivery import Courier
from scheduler.dispatcher import Dispatcher
from scheduler.ordering import refill_stock
from tests.clients import Receiver, new_certificate
from tests.deployment import Deployment, eventually
from tests.newsroom import EASY_WEEK, Newsroom
from tests.web import Web

PAPERS, LEADERS = 10, 3
RECORDS = {"puzzles", "uses", "batches", "issues", "editions", "changes", "deliveries", "log"}
"""The tables that say what was made, printed, sent and done. They are meant to grow."""
ON_THE_SIMULATED_CLOCK = {"backups", "alert_recipients"}


class Years:
    def __init__(self, site: Deployment, newsroom: Newsroom, web: Web, step: int) -> None:
        self.site, self.newsroom, self.web, self.step = site, newsroom, web, timedelta(step)
        settings = Settings()
        self.courier = Courier(site.engine, settings, lambda *_: None)
        find = partial(problems_for_alerts, settings)
        self.duties = Backups(settings), Alerts(settings, lambda e: find(e, newsroom.now))

    def add_papers(self, webhook: object) -> None:
        for number in range(PAPERS):
            source = {"week": EASY_WEEK | {"sun": "easy"}}
            source = source if number < LEADERS else {"follows": f"paper{number % LEADERS}"}
            keys = {"start": self.newsroom.now.date(), "formats": ["json"], "days_ahead": 7}
            deliver_to = f"out{number}" if number else webhook
            self.newsroom.add(f"paper{number}", **keys, **source, deliver_to=deliver_to)
        keep(self.newsroom.call, None, "easy", 100)

    def take_a_step(self) -> None:
        """Time passes, an editor does a little of everything, and the service catches up."""
        newsroom = self.newsroom
        newsroom.now += self.step
        for name, table in all_tables().tables.items():
            is_passing = name == "jobs" or not table.info.get("backed_up", True)
            times = [each.name for each in table.c if isinstance(each.type, DateTime)]
            if is_passing and times and name not in ON_THE_SIMULATED_CLOCK:
                older = ", ".join(f"{each} = {each} - :step" for each in times)
                ended = "WHERE finished_at IS NOT NULL" if "finished_at" in times else ""
                self.site.rows(f"UPDATE {name} SET {older} {ended}", step=self.step)
        self.catch_up()
        newsroom.swap(newsroom.now.date() + timedelta(2), "paper0")
        keep_upload(newsroom.call, "logo.png", str(newsroom.now).encode())
        with closing(self.web.editor()) as editor:
            form = {"format": "csv", "limit": 1, "form_key": str(newsroom.now)}
            assert editor.post("/desk/exports", data=form).is_redirect
            editor.get("/desk/publications/paper1").raise_for_status()
        self.catch_up()
        for duty in self.duties:
            duty.work(self.site.engine, newsroom.now)

    def catch_up(self) -> None:
        def make_a_pass() -> bool:
            refill_stock(self.site.engine)
            self.courier.make_a_pass(self.newsroom.now)
            self.courier.wait()
            with snapshot(self.site.engine) as connection:
                papers = served_papers(connection, self.newsroom.now)
            return all(x.row.assigned_for == x.state and not x.is_due(*x.addresses) for x in papers)

        eventually(make_a_pass, 900)

    def measure(self) -> dict[str, int]:
        gc.collect()
        (worker,) = (psutil.Process(each.pid) for each in self.site.processes)
        rows = {x: self.site.rows(f"SELECT count(*) FROM {x}")[0][0] for x in all_tables().tables}
        return rows | {
            "MB, scheduler and web": psutil.Process().memory_info().rss // 10**6,
            "MB, worker": sum(x.memory_info().rss for x in (worker, *worker.children())) // 10**6,
            "Python's blocks, 1,000s": sys.getallocatedblocks() // 1000,
            "threads": psutil.Process().num_threads(),
            "open files": psutil.Process().num_fds(),
        }


def report(quarters: list[dict[str, int]]) -> bool:
    """Whether all but the records stayed level in the second half."""
    growing = []
    for name in sorted(quarters[0]):
        figures = [each[name] for each in quarters]
        if name not in RECORDS and figures[-1] > 1.05 * figures[1] + 5:
            growing.append(name)
        if any(figures):
            print(f"{name:24}", *(f"{each:9,}" for each in figures), " GROWS" * (name in growing))
    return not growing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--days", type=int, default=730)
    parser.add_argument("--step", type=int, default=26)
    options = parser.parse_args()
    with (
        fresh_home() as home,
        attach(home, lambda message: None) as servers,
        Receiver().running(new_certificate(home)) as receiver,
    ):
        servers.start(servers.postgres)
        servers.start(servers.redis)
        with closing(Deployment(servers, home / "log")) as site:
            with site.engine.begin() as connection:
                migrate(connection)
            os.environ |= site.environment | receiver.environment
            os.environ["GRIDPRESS_BACKUP_TO"] = str(home / "backups")
            os.environ["GRIDPRESS_ALERT_TO"] = f"cms={receiver.new_client().url}"
            site.start("worker", "--workers", "1")
            (dispatcher := Dispatcher(Settings(), temporary=False)).start()
            newsroom = Newsroom(site.engine, home)
            newsroom.now = datetime.now(UTC)
            with closing(Web(newsroom)) as web:
                years, quarters = Years(site, newsroom, web, options.step), []
                years.add_papers(receiver.new_client().entry)
                for _ in range(4):
                    for _ in range(round(options.days / options.step / 4)):
                        years.take_a_step()
                    receiver.mend()  # Its relay keeps every connection until then.
                    quarters.append(years.measure())
            dispatcher.stop()
    print(f"at the end of each quarter of {options.days} days:")
    sys.exit(not report(quarters))


if __name__ == "__main__":
    main()
