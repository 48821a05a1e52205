"""The run: bursts of faults, a check after each that work resumes, and the comparison."""

import random
import statistics
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from benchmarks.soak import batches, papers
from benchmarks.soak.faults import FAULTS, Fault, Hit, Storm
from benchmarks.soak.hosts import make_hosts
from benchmarks.soak.service import SCHEDULERS, WORKERS, Service, open_service
from tests.deployment import eventually

BURST, AT_ONCE = 20, 4
LIMIT_SECONDS = 120
"""For work to resume. A destination that has failed four times in a row is left for 40."""
ROLES = ("postgres", "redis", "client", *SCHEDULERS, *WORKERS)
CALM_ROLES = ("postgres", "redis", "client", SCHEDULERS[0], WORKERS[0])

# By slug, as a crash of Postgres leaves a gap in the ids. A correction that a late file may have
# overtaken goes once more, so each file's versions are counted, and not its revisions.
_LEDGER = """
    SELECT slug, substring(address FROM '[^-]+$'), file, withdrawn, sha256, sent_at IS NULL,
        row_number() OVER (PARTITION BY destination_id, file ORDER BY revision)
    FROM (SELECT *, lag((withdrawn, sha256)) OVER (PARTITION BY destination_id, file
        ORDER BY revision) AS before FROM deliveries) AS revisions
    JOIN destinations ON destinations.id = destination_id
    JOIN publications ON publications.id = publication_id
    WHERE before IS DISTINCT FROM (withdrawn, sha256)
"""


def tell(words: str) -> None:
    print(f"{time.strftime('%T')} {words}", file=sys.stderr)


@contextmanager
def repeating(work: Callable[[], object], pause: float) -> Iterator[None]:
    """In a thread, for as long as the block lasts. What it raises is raised at the end."""
    stopping = threading.Event()

    def repeat() -> None:
        while not stopping.wait(pause):
            work()

    with ThreadPoolExecutor() as pool:
        repeated = pool.submit(repeat)
        try:
            yield
        finally:
            stopping.set()
            repeated.result()


class Run:
    def __init__(self, calm: Service, stormy: Service, seed: int) -> None:
        self.calm, self.stormy = calm, stormy
        self.storm = Storm(stormy, random.Random(seed))
        self.editor = papers.Editor((calm, stormy), random.Random(seed))
        self.hits: list[tuple[Fault, Hit]] = []
        self.misses = self.edits_delivered = 0
        self.resumed: dict[str, list[float]] = defaultdict(list)
        self.overtaken: set[str] = set()

    def edit_if_delivered(self) -> None:
        """No edit is made while a file differs, as it might cover that up. So the run would end.

        A sender that was frozen may put a file on top of its correction, but not for long.
        """
        delivered = False
        with suppress(DBAPIError):
            delivered = papers.is_delivered(self.stormy) and papers.is_delivered(self.calm)
        if not delivered:
            return
        # An edit must not be lost to a crash, or the two services would be given different work.
        with self.storm.struck["postgres"]:
            differing = papers.differing_files(self.calm, self.stormy)
            if differing := {name for name in differing if not name.endswith(".part")}:
                for name in differing - self.overtaken:
                    tell(f"{name} differs from the calm run's")
                self.overtaken |= differing
                return
            self.edits_delivered += 1
            self.editor.edit()

    def burst(self, size: int) -> None:
        def inflict(fault: Fault) -> None:
            if hit := self.storm.inflict(fault):
                self.hits.append((fault, hit))
                tell(f"{len(self.hits):5} {fault.name} ({hit.role})")
            else:
                self.misses += 1

        batches.keep_pace(self.stormy, len(self.hits))
        chosen = self.storm.rng.choices(FAULTS, [fault.share for fault in FAULTS], k=size)
        with ThreadPoolExecutor(AT_ONCE) as pool:
            list(pool.map(inflict, chosen))

    def await_recovery(self) -> dict[str, float]:
        """How long each part takes to be at work again. The run ends if one does not."""
        service, started = self.stormy, time.monotonic()
        numbers, edits = batches.next_numbers(service), self.edits_delivered
        idle = set(WORKERS)

        def workers_are_back() -> bool:
            idle.difference_update(service.busy_workers())
            return not idle

        awaited = {
            "each batch stores a new job": lambda: batches.have_stored(service, numbers),
            "each worker has a job": workers_are_back,
            "one scheduler leads and one stands by": lambda: all(
                map(service.schedulers, ("scheduler", "standby"))
            ),
            "the edit in hand is delivered": lambda: self.edits_delivered > edits,
        }
        seconds: dict[str, float] = {}
        while missing := awaited.keys() - seconds.keys():
            if (waited := time.monotonic() - started) > LIMIT_SECONDS:
                raise SystemExit(f"waited {LIMIT_SECONDS} s in vain until {' and '.join(missing)}")
            seconds |= {name: waited for name in missing if awaited[name]()}
            batches.keep_pace(service, len(self.hits))
            time.sleep(0.2)
        return {name: seconds[name] for name in awaited}

    def weather(self, faults: int) -> None:
        self.editor.edit()
        eventually(lambda: len(self.stormy.busy_workers()) == len(WORKERS), 900)
        with repeating(self.edit_if_delivered, 0.5):
            while len(self.hits) < faults:
                self.burst(min(BURST, faults - len(self.hits)))
                seconds = self.await_recovery()
                tell(f"resumed after {', '.join(f'{each:.1f}' for each in seconds.values())} s")
                for name, each in seconds.items():
                    self.resumed[name].append(each)
        self.stormy.set_pace(0)
        for service in (self.calm, self.stormy):
            eventually(lambda s=service: batches.have_ended(s) and papers.is_delivered(s), 3600)

    def report(self) -> None:
        counts = Counter(fault.name for fault, _ in self.hits)
        for fault in FAULTS:
            print(f"{fault.name:42} {counts[fault.name]:6}")
        print(f"{len(self.hits):,} faults hit running work, and {self.misses:,} more found none")
        print(f"{sum(hit.others > 0 for _, hit in self.hits):,} began during another, and", end=" ")
        print(f"{sum(hit.in_delivery for _, hit in self.hits):,} during a delivery")
        print(f"\n{'seconds after a burst, until':42} median  worst")
        for name, seconds in self.resumed.items():
            print(f"{name:42} {statistics.median(seconds):6.1f} {max(seconds):6.1f}")

    def compare(self) -> bool:
        calm, stormy = self.calm, self.stormy
        puzzles, ledger = batches.stored_puzzles(stormy), stormy.rows(_LEDGER)
        files, differing = stormy.client.files(), papers.differing_files(calm, stormy)
        differing_rows = set(ledger) ^ set(calm.rows(_LEDGER))
        invoice = papers.invoice(stormy)
        ways = Counter(name.partition("/")[0].rpartition("-")[2] for name in files)
        ends = stormy.rows("SELECT status, stored FROM batches")
        verdicts = {
            f"batches of {ends[0].stored:,} done": all(each.status == "done" for each in ends),
            f"{len(puzzles):,} puzzles the same": puzzles == batches.stored_puzzles(calm),
            f"{len(files):,} files the same": not differing,
            f"{len(invoice):,} lines of the invoice the same": invoice == papers.invoice(calm),
            f"{len(ledger):,} rows of the ledger the same": not differing_rows,
        }
        print(*sorted(differing), *sorted(differing_rows), sep="\n")
        print(", ".join(f"{count:,} files by {way}" for way, count in sorted(ways.items())))
        print(f"all were the same before each of {self.edits_delivered:,} edits;", end=" ")
        print(f"{len(self.overtaken):,} had differed for a while, and were mended")
        ((revisions,),) = stormy.rows("SELECT count(*) FROM deliveries")
        print(f"{revisions - len(ledger):,} corrections went twice, because of a late sender")
        for claim, holds in verdicts.items():
            print(f"{claim:42} {'yes' if holds else 'NO':>6}")
        return all(verdicts.values())


def soak(folder: Path, faults: int, seed: int) -> bool:
    started = time.monotonic()
    hosts = make_hosts([*ROLES, "calm"], folder)
    with (
        open_service(folder / "calm", dict.fromkeys(CALM_ROLES, hosts.pop("calm"))) as calm,
        open_service(folder / "stormy", hosts) as stormy,
    ):
        run = Run(calm, stormy, seed)
        run.editor.fill_stock(200 + faults)
        for service in (calm, stormy):
            batches.submit_batches(service, faults, seed)
            service.keep_alive()
        batches.keep_pace(stormy, 0)
        with repeating(stormy.keep_alive, 0.5):
            run.weather(faults)
        run.report()
        print(f"\nthe run took {(time.monotonic() - started) / 60:.0f} minutes")
        return run.compare()
