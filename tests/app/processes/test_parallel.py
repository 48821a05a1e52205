import os
import subprocess
import sys
import time
from itertools import count, islice

import psutil
import pytest

from app.processes import parallel
from app.processes.parallel import map_in_order
from gridpress.errors import GridpressError


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_ALONE", 0)


def test_little_work_starts_no_process():
    assert list(map_in_order(lambda _: os.getpid(), range(3), workers=2)) == [os.getpid()] * 3


def test_endless_work_comes_in_order(at_once):
    results = map_in_order(str, count(), workers=2)
    assert list(islice(results, 100)) == [str(number) for number in range(100)]
    results.close()


def test_a_dead_worker_is_an_error_and_no_hang(at_once):
    with pytest.raises(GridpressError, match="died"):
        list(map_in_order(eval, ["1", "__import__('os')._exit(1)"], workers=2))


def test_workers_end_when_their_owner_is_killed():
    program = (
        "import time, app.processes.parallel as p; p.SECONDS_ALONE = 0\n"
        "for _ in p.map_in_order(time.sleep, [0, 0, 600, 600], 2): print(flush=True)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as owner:
        assert owner.stdout.readline() and owner.stdout.readline()
        children = psutil.Process(owner.pid).children()
        owner.kill()

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert children
    assert not any(map(alive, children))
