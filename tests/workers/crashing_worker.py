"""The `gridpress` command, with an engine that dies on seed 1 and raises on seed 2."""

import os
import signal

from app.cli.main import main
from workers import runner

find_puzzles = runner.find_puzzles


def find_or_crash(job):
    if job.batch.seed == 1:
        os.kill(os.getpid(), signal.SIGKILL)
    if job.batch.seed == 2:
        raise ZeroDivisionError("no dice")
    return find_puzzles(job)


if __name__ == "__main__":
    runner.find_puzzles = find_or_crash
    main()
