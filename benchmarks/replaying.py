"""The `gridpress` command, with an engine that sleeps and then replays ready-made puzzles."""

import hashlib
import itertools
import json
import os
import random
import time
from pathlib import Path
from typing import Any

from app.cli.main import main
from gridpress.puzzle.record import Puzzle
from models.pipeline.jobs import Job
from workers import runner, worker

Record = dict[str, Any]
_DIGITS = "123456789"


def replay(sample: list[Record], number: int, count: int) -> list[Record]:
    """The puzzles of a job: the sample relabelled in a way of its own, with new fingerprints."""
    labels = next(itertools.islice(itertools.permutations(_DIGITS), number, None))
    relabel = str.maketrans(_DIGITS, "".join(labels))
    return [
        record
        | {name: record[name].translate(relabel) for name in ("puzzle", "solution")}
        | {"fingerprint": hashlib.md5(f"{number} {place}".encode()).hexdigest()}
        for place, record in enumerate(sample[:count])
    ]


def _run(plan: dict[str, Any]) -> None:
    def find_puzzles(job: Job) -> list[Puzzle]:
        usual = plan["seconds"] * random.uniform(0.5, 1.5)
        time.sleep(plan["late_seconds"] if job.number == plan["late_job"] else usual)
        records = replay(plan["sample"], job.number, job.batch.quota_of(job.number))
        return [Puzzle(**record) for record in records]

    runner.find_puzzles = find_puzzles
    worker._prepare = lambda expected: None
    main()


if __name__ == "__main__":
    _run(json.loads(Path(os.environ["REPLAY_PLAN"]).read_text()))
