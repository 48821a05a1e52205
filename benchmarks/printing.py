"""How long a year of PDFs and a 200-puzzle book take from stock, start-up aside.

Each command runs as a process of its own against a scratch database. Start-up is the time of the
same command for one puzzle, and is shown beside the total.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gridpress
from app.processes.servers import attach
from models.database import open_engine
from models.schema import migrate
from models.stock.puzzles import store_puzzles

ROUNDS = 3
PAPER = """
slug = "{slug}"
name = "Harbour Gazette"
start = 2026-01-01
credit = "© Harbour Gazette"
week = {{ mon = "easy", tue = "easy", wed = "easy", thu = "medium", fri = "medium", \
sat = "hard", sun = "hard" }}
"""


def seconds(*arguments: object) -> float:
    command = [str(Path(sys.executable).with_name("gridpress")), *map(str, arguments)]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def fill_stock(url: str) -> None:
    engine = open_engine(url)
    with engine.begin() as connection:
        migrate(connection)
        for level in ("easy", "medium", "hard"):
            store_puzzles(connection, list(gridpress.generate(level, 300 * ROUNDS, seed=1)))
    engine.dispose()


def one_round(folder: Path, name: str) -> dict[str, tuple[float, float]]:
    """The time for one puzzle and for all, by job."""
    file = folder / f"{name}.toml"
    file.write_text(PAPER.format(slug=name), encoding="utf-8")
    seconds("publication", "add", file)
    daily = "daily", name, "--from", "2026-01-01", "--out"
    book = "--out", folder / "book.pdf", "--mix"
    return {
        "a year of PDFs": (
            seconds(*daily, folder / f"{name}-day"),
            seconds(*daily, folder / f"{name}-year", "--to", "2026-12-31"),
        ),
        "a 200-puzzle book": (
            seconds("book", f"{name}-small", *book, "easy=1"),
            seconds("book", name, *book, "easy=100,hard=100"),
        ),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, attach(Path(scratch), print) as servers:
        servers.start(servers.postgres)
        os.environ["GRIDPRESS_DATABASE_URL"] = servers.postgres.url
        fill_stock(servers.postgres.url)
        rounds = [one_round(Path(scratch), f"round{number}") for number in range(ROUNDS)]
    print(f"{f'median of {ROUNDS}, seconds':22} {'total':>6} {'start-up':>9} {'the rest':>9}")
    for job in rounds[0]:
        start_up, total = map(statistics.median, zip(*(each[job] for each in rounds), strict=True))
        print(f"{job:22} {total:6.1f} {start_up:9.1f} {total - start_up:9.1f}")


if __name__ == "__main__":
    main()
