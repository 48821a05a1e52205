"""Gridpress as its user has it: the installed command, a home, and HTTP."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psycopg

GRIDPRESS = str(Path(sys.executable).with_name("gridpress"))
PATIENCE = 300
"""Seconds. Enough for a busy machine that has yet to compile the engine."""


def records(outcome):
    return [json.loads(line) for line in outcome.stdout.splitlines()]


def wait_for(probe):
    deadline = time.monotonic() + PATIENCE
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {PATIENCE} s in vain")
        time.sleep(0.05)
    return result


class Installation:
    """A working folder, with a home for the embedded servers in it."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("GRIDPRESS_") or name == "GRIDPRESS_CACHE"
        }
        self._place = {"cwd": folder, "env": inherited | {"GRIDPRESS_HOME": str(self.home)}}

    def run(self, *arguments, status=0):
        """As the `cli` fixture, but in a process of its own."""
        words = [GRIDPRESS, *map(str, arguments)]
        done = subprocess.run(
            words, capture_output=True, text=True, timeout=PATIENCE, **self._place
        )
        assert status in (None, done.returncode), done
        return done

    def ask(self, *arguments):
        return records(self.run(*arguments, "--json"))

    @contextmanager
    def running(self, *arguments):
        """Run a service. Yield a function that waits for a pattern in what it prints."""
        with tempfile.NamedTemporaryFile() as log:
            process = subprocess.Popen(
                [GRIDPRESS, *arguments], stdout=log, stderr=log, **self._place
            )

            def search(pattern):
                printed = Path(log.name).read_text(errors="replace")
                assert process.poll() is None, printed
                return re.search(pattern, printed)

            try:
                yield lambda pattern: wait_for(lambda: search(pattern))
            finally:
                process.terminate()
                process.wait(PATIENCE)

    @contextmanager
    def serving(self, *arguments):
        """Run `up` or `web`, and yield a client for it."""
        with self.running(*arguments, "--port", "0") as printed:
            url = printed(r"(http://127\.0\.0\.1:\d+)/desk/")[1]
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                client.get("/healthz").raise_for_status()
                yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def connect(status, **options):
    """To the database that a record of `status` names, as with psql."""
    return psycopg.connect(status["database"], autocommit=True, **options)
