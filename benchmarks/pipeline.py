"""The whole `generate` command beside two bare engines; and a small order behind a huge one.

python -m benchmarks.pipeline [--count 100000] [--workers 2 1]

The puzzles are hard, and of the default style. It needs Linux.
"""

import argparse
import ctypes
import os
import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress

import gridpress
from app.processes.servers import attach
from benchmarks.commands import fresh_home, running_service, seconds_of
from tests.deployment import Deployment, eventually

ENGINES = 2
SMALL_ORDERS = 7
_PR_SET_CHILD_SUBREAPER = 36


def order(count: int) -> tuple[object, ...]:
    return ("generate", "--level", "hard", "--count", count, "--seed", 1)


def run_engine(count: int, seed: int) -> tuple[float, float]:
    """Its seconds and its CPU-seconds."""
    started, spent = time.perf_counter(), time.process_time()
    assert sum(1 for _ in gridpress.generate(level="hard", count=count, seed=seed)) == count
    return time.perf_counter() - started, time.process_time() - spent


def engines_rate(count: int) -> float:
    """The sum of their rates, side by side and with no start-up."""
    run_engine(1, 0)
    each = count // ENGINES
    with ProcessPoolExecutor(ENGINES) as pool:
        seconds, spent = zip(*pool.map(run_engine, [each] * ENGINES, range(ENGINES)), strict=True)
    rate = sum(each / one for one in seconds)
    print(f"{ENGINES} engines side by side: {rate:,.0f} a second, in {sum(spent):.1f} CPU-s")
    return float(rate)


def reaped_cpu() -> float:
    return sum(os.times()[2:4])


def time_command(workers: int, count: int, engines: float) -> None:
    """It starts and stops the servers and the workers."""
    with fresh_home() as home:
        seconds_of("migrate")
        # The pool's processes are killed with their parent, and so fall to this one to count.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
        started, before = time.time(), reaped_cpu()
        seconds = seconds_of(*order(count), "--workers", workers)
        others = reaped_cpu() - before
        with suppress(ChildProcessError):
            while True:
                os.wait()
        pool = reaped_cpu() - before - others
        with attach(home, lambda message: None) as servers:
            servers.start(servers.postgres)
            with closing(Deployment(servers, home / "log")) as site:
                ((first, last),) = site.rows("SELECT min(sent_at), max(finished_at) FROM jobs")
    print(
        f"generate with {workers}: {count / seconds:,.0f} a second, which is "
        f"{count / seconds / engines:.0%} of the engines\n"
        f"  {seconds:.1f} s, of which {first.timestamp() - started:.2f} before the first job and "
        f"{started + seconds - last.timestamp():.2f} from the storing of the last\n"
        f"  {pool:.1f} CPU-s in the processes that run jobs, and {others:.1f} in all others"
    )


def time_overtaking() -> None:
    with running_service(2) as site:
        eventually(lambda: "web ready" in site.logs.read_text())
        alone = statistics.median(seconds_of(*order(100)) for _ in range(3))
        submitting = seconds_of(*order(10_000_000), "--no-wait")
        eventually(lambda: site.batch(4).stored)
        waits = []
        for _ in range(SMALL_ORDERS):
            time.sleep(random.random())
            waits.append(seconds_of(*order(100)))
        ((longest,),) = site.rows("SELECT max(finished_at - created_at) FROM batches WHERE id > 4")
    print(
        f"submitting 10,000,000: {submitting:.2f} s\n"
        f"generate of 100 behind them: {statistics.median(waits):.2f} s, at worst {max(waits):.2f}"
        f" and {longest.total_seconds():.2f} of that in the service; {alone:.2f} s on an idle one"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--workers", type=int, nargs="+", default=[2, 1])
    options = parser.parse_args()
    engines = engines_rate(options.count)
    for workers in options.workers:
        time_command(workers, options.count, engines)
    time_overtaking()


if __name__ == "__main__":
    main()
