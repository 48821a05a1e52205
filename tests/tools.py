"""Finds the system programs that some tests use as independent judges."""

import os
import shutil

import pytest


def system_tool(name):
    """The program's path. Without it the test skips, except in CI, where it fails."""
    path = shutil.which(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {name}, which is not installed")
    return path
