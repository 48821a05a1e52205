"""What some tests need of the machine, such as the programs that they use as judges."""

import os
import shutil

import pytest


def cannot_run(reason):
    """Skip the test, except in CI, where it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def system_tool(name):
    """The program's path. Without it the test cannot run."""
    return shutil.which(name) or cannot_run(f"needs {name}, which is not installed")


def each_seed(count):
    """Run a property test with so many seeds. All but the first are among the long tests."""
    later = (pytest.param(seed, marks=pytest.mark.long) for seed in range(1, count))
    return pytest.mark.parametrize("seed", [0, *later])
