"""Servers of the kind that users bring along, each started for a test on a free loopback port."""

import os
import socket
import subprocess
from contextlib import contextmanager

from app.processes.embedded import installed_redis
from tests.deployment import eventually, free_port
from tests.tools import cannot_run


@contextmanager
def listening(command, port, **options):
    def answers():
        assert server.poll() is None, server.stdout.read()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(list(map(os.fspath, command)), **pipes, **options) as server:
        try:
            eventually(answers)
            yield
        finally:
            server.kill()


@contextmanager
def own_redis(folder, *, tls=False, **options):
    """Yield its port. The bundled server will not do, as it was built without TLS."""
    program = installed_redis() or cannot_run("needs redis-server, which is not installed")
    port = free_port()
    ports = {"port": 0, "tls_port": port} if tls else {"port": port}
    options = {"bind": "127.0.0.1", "save": "", "loglevel": "warning"} | ports | options
    words = [w for name, value in options.items() for w in (f"--{name}".replace("_", "-"), value)]
    with listening([program, *map(str, words)], port, cwd=folder):
        yield port
