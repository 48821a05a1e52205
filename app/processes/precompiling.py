"""Compiles the generator in a process of its own, while a first run creates its database.

It begins with what a worker compiles last, so that the two then share the work between two cores.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.processes.children import end_with_parent
from gridpress import compiling
from gridpress.generating.request import Request
from models.settings import Settings


@contextmanager
def compiling_ahead(requests: Sequence[Request]) -> Iterator[None]:
    # With the user's own servers, the workers may well be on other machines.
    if not requests or compiling.has_generated_before() or Settings.load().database_url:
        yield
        return
    orders = (json.dumps(request.options()) for request in requests)
    # Should it fail, the worker compiles the same, and says what is wrong.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *orders],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as helper:
        try:
            compiling.announce()
            yield
        finally:
            helper.kill()


def _compile(orders: Sequence[str]) -> None:
    from gridpress.engine.solver import load_kernels
    from gridpress.generating.generator import main_kernel

    for order in orders:
        main_kernel(Request.parse(**json.loads(order))).load()
    load_kernels()


if __name__ == "__main__":
    end_with_parent()
    _compile(sys.argv[1:])
