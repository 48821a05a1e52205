"""A disk that fills up, on a small file system of the test's own."""

import os
import subprocess
from contextlib import suppress

import pytest

from tests.deployment import processes_of
from tests.tools import cannot_run

pytestmark = pytest.mark.long

MEGABYTE = 1 << 20


@pytest.fixture
def disk(tmp_path, monkeypatch):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
    if os.geteuid() != 0 or subprocess.run(mount, capture_output=True).returncode:
        cannot_run("needs the right to mount a small file system")
    monkeypatch.setenv("GRIDPRESS_HOME", str(folder / "home"))
    yield folder
    left = processes_of(folder / "home")
    subprocess.run(["umount", "--lazy", folder], check=True)
    assert not left


def fill(disk, leaving):
    ballast = disk / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(MEGABYTE))
    os.truncate(ballast, ballast.stat().st_size - leaving)
    return ballast


def complaint(outcome):
    (line,) = [line for line in outcome.stderr.splitlines() if line.startswith("gridpress: ")]
    return line


def test_a_disk_that_fills_during_a_batch_harms_nothing(disk, cli, cli_process):
    cli("generate", "--level", "beginner", "--count", 100)
    ballast = fill(disk, leaving=4 * MEGABYTE)
    stopped = cli("generate", "--level", "beginner", "--count", 12_000, status=1)
    assert "is full" in complaint(stopped)
    assert "space" in complaint(cli("backup", disk / "backup.zip", status=1))
    assert not (disk / "backup.zip").exists()
    ballast.unlink()
    assert cli("batch", "retry", 2, "--json").records[0]["stored"] == 12_000
    assert "Checked 12,100 puzzles: 0 problems" in cli_process("verify", "--workers", 1).stdout


@pytest.mark.parametrize("created", [False, True])
def test_a_disk_that_is_full_from_the_start(disk, cli, created):
    if created:
        cli("migrate")
    ballast = fill(disk, leaving=0 if created else 5 * MEGABYTE)
    assert "space" in complaint(cli("generate", status=1))
    ballast.unlink()
    assert "The stock is empty" in cli("stock").stderr
