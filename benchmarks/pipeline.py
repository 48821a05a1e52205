"""Plain hard puzzles through Celery into Postgres, beside the engine; and a small batch's wait.

python -m benchmarks.pipeline [--count 50000]
"""

import argparse
import time

import gridpress
from benchmarks.commands import fresh_home, running_service, seconds_of
from gridpress.generating.generate import prepare
from gridpress.generating.request import Request


def engine_rate(count: int) -> float:
    prepare(Request.parse(level="hard", style="plain"))
    started = time.process_time()
    made = sum(1 for _ in gridpress.generate(level="hard", count=count, seed=1, style="plain"))
    return made / (time.process_time() - started)


def order(count: int) -> tuple[object, ...]:
    return ("generate", "--level", "hard", "--style", "plain", "--count", count, "--seed", 1)


def service_rate(workers: int, count: int) -> float:
    """From the batch's submission to its last commit, with the service already up."""
    with running_service(workers) as site:
        seconds_of(*order(count))
        batch = site.batch(1)
    seconds: float = (batch.finished_at - batch.created_at).total_seconds()
    return count / seconds


def command_rate(workers: int, count: int) -> float:
    """The whole command, which starts and stops the servers and the workers."""
    with fresh_home():
        seconds_of("migrate")
        return count / seconds_of(*order(count), "--workers", workers)


def overtaking() -> tuple[float, float]:
    with running_service(2) as site:
        submitting = seconds_of("generate", "--level", "hard", "--count", 10_000_000, "--no-wait")
        while not site.batch(1).stored:
            time.sleep(0.2)
        return submitting, seconds_of("generate", "--level", "hard", "--count", 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=50_000)
    count = parser.parse_args().count
    engine = engine_rate(count // 2)
    print(f"engine alone: {engine:,.0f} a CPU-second")
    for label, rate in (("service up", service_rate), ("whole command", command_rate)):
        one, two = rate(1, count), rate(2, count)
        print(
            f"{label}: one worker {one:,.0f} a second; two {two:,.0f}, which is {two / one:.2f} "
            f"times one and {two / (2 * engine):.0%} of twice the engine"
        )
    submitting, small = overtaking()
    print(f"submitting 10,000,000: {submitting:.2f} s; then 100 behind them: {small:.1f} s")


if __name__ == "__main__":
    main()
