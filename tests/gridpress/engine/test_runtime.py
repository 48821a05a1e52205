import os
import shutil
import subprocess
import sys
from pathlib import Path

import gridpress
from gridpress.engine.runtime.cache import source_hash

CALL_A_SMALL_KERNEL = """
from gridpress.compiling import on_compile
from gridpress.engine.classic import backtracking
from gridpress.engine.runtime.structs import allocate

on_compile(lambda: print("compiling"))
solver = allocate(backtracking.Backtracker)
solver.solutions[1].bands[0][6] = 1
backtracking.read_solution(solver, {which})
print(solver.values[0])
"""


def run(cache, which=1, first="", **environment):
    return subprocess.run(
        [sys.executable, "-c", first + CALL_A_SMALL_KERNEL.format(which=which)],
        env=os.environ | {"GRIDPRESS_CACHE": str(cache)} | environment,
        capture_output=True,
        text=True,
    )


def test_a_kernel_is_compiled_once_and_again_if_its_file_is_damaged(tmp_path):
    assert run(tmp_path).stdout == "compiling\n7\n"
    assert run(tmp_path).stdout == "7\n"
    for file in tmp_path.glob("kernels/*.nb?"):
        file.write_bytes(file.read_bytes()[:50])
    assert run(tmp_path).stdout == "compiling\n7\n"
    assert run(tmp_path).stdout == "7\n"


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path / "file").stdout == "compiling\n7\n"


def test_an_upgrade_under_a_running_process_leaves_no_stale_kernel(tmp_path):
    shutil.copytree(Path(gridpress.__file__).parent, tmp_path / "gridpress")
    upgrade = (
        "import pathlib, gridpress.engine.classic.backtracking as module;"
        "file = pathlib.Path(module.__file__);"
        "file.write_text(file.read_text().replace('= digit + 1', '= digit + 101'))"
    )
    in_copy = {"PYTHONPATH": str(tmp_path), "PYTHONSAFEPATH": "1"}
    assert run(tmp_path, first=upgrade, **in_copy).stdout == "compiling\n7\n"
    assert run(tmp_path, **in_copy).stdout == "compiling\n107\n"


def test_bounds_can_be_checked(tmp_path):
    assert "IndexError" in run(tmp_path, which=2, NUMBA_BOUNDSCHECK="1").stderr


def test_the_cache_key_follows_imports_and_nothing_else(tmp_path):
    def key(root, **changes):
        sources = {
            "top": "from gridpress.middle import f",
            "middle": "def f():\n    from gridpress import (\n        leaf,\n    )",
            "leaf": "g = 1",
            "unrelated": "h = 1",
        }
        (tmp_path / root / "gridpress").mkdir(parents=True)
        for name, text in (sources | changes).items():
            (tmp_path / root / "gridpress" / f"{name}.py").write_text(text)
        return source_hash("gridpress.top", tmp_path / root)

    assert key("a") == key("b", unrelated="h = 2") != key("c", leaf="g = 2")


def test_importing_the_package_does_not_import_numba():
    code = "import sys, gridpress, gridpress.generating.request; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_an_edit_outside_the_engine_compiles_nothing_again(tmp_path):
    package = Path(gridpress.__file__).parent
    edited = shutil.copytree(package, tmp_path / "gridpress")
    for file in edited.rglob("*.py"):
        if not file.is_relative_to(edited / "engine") and file.stem not in ("ratings", "compiling"):
            file.write_text(file.read_text() + "# Edited.\n")
    kernels = [
        ".".join(file.relative_to(package.parent).with_suffix("").parts)
        for file in package.rglob("*.py")
        if "\n@entry" in file.read_text()
    ]
    assert len(kernels) > 20
    assert [each for each in kernels if source_hash(each) != source_hash(each, tmp_path)] == []
