"""`gridpress` on a slow machine: each job takes as long as the file `SOAK_PACE` says, or longer.

So every worker has a job in hand at nearly all times, and yet the processors are mostly idle.
"""

import os
import random
import time
from pathlib import Path

from app.__main__ import run
from workers import runner as running

find_puzzles = running.find_puzzles


def find_slowly(*arguments: object) -> object:
    time.sleep(random.uniform(0.5, 1.5) * float(Path(os.environ["SOAK_PACE"]).read_text()))
    return find_puzzles(*arguments)


if __name__ == "__main__":
    running.find_puzzles = find_slowly
    run()
