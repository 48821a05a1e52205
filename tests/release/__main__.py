"""Record a release. The usual folder is named for the version in pyproject.toml."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.release import ISSUES, RELEASES, ROOT
from tests.release.answers import answered_names, without_repeats
from tests.release.installation import Installation
from tests.release.names import public_names
from tests.release.papers import JIGSAW
from tests.release.service import forget_folders, record_service


def _record_names(folder, site):
    declared, answered = public_names(), answered_names(site, site.run)
    asked = {name.partition(" .")[0] for name in answered}
    missed = {name for name in declared if name.endswith(" --json")} - asked
    assert not missed, f"add these to the tour in answers.py: {missed}"
    for file, names in (("names.txt", declared), ("answers.txt", without_repeats(answered))):
        (folder / file).write_text("".join(f"{name}\n" for name in sorted(names)))


def _record_example(folder, site):
    paper = shutil.copy(ROOT / "examples/gazette.toml", folder)
    (site.folder / "old.txt").write_text("puzzle,regions\n" + ",".join(JIGSAW.values()))
    for command in [
        ("generate", "--mix", "beginner=3,easy=9,medium=6,hard=3,expert=2", "--seed", 1),
        ("import", "old.txt", "--published"),
        ("export", "--format", "txt", "--claim", "acme", "--limit", 1, "--level", "easy"),
        ("book", "A Book", "--mix", "easy=2", "--out", "book.pdf"),
        ("stock", "keep", "hard", 1),
        ("token", "create", "cms"),
        ("token", "revoke", "cms"),
        ("publication", "add", paper),
        ("daily", *ISSUES, "--out", folder / "delivered"),
        ("edition", "swap", "gazette", "2027-03-05", "--force"),
        ("edition", "skip", "gazette", "2027-03-08", "--force"),
        ("daily", *ISSUES, "--out", folder / "delivered"),
    ]:
        site.run(*command)
    with site.serving("web"):
        forget_folders(site, folder)
        site.run("backup", folder / "backup.zip")


def _record(destination, again):
    if destination.exists() and not (again and (destination / "names.txt").exists()):
        sys.exit(f"{destination} exists; only a release that is not yet out is recorded --again")
    with tempfile.TemporaryDirectory() as scratch:
        (draft := Path(scratch, "release")).mkdir()
        with ThreadPoolExecutor() as pool:
            service = pool.submit(record_service, draft)
            for step in (_record_names, _record_example):
                step(draft, Installation(Path(tempfile.mkdtemp(dir=scratch))))
            service.result()
        shutil.rmtree(destination, ignore_errors=True)
        shutil.copytree(draft, destination)


if __name__ == "__main__":
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    parser = argparse.ArgumentParser("python -m tests.release", description=__doc__)
    parser.add_argument("destination", nargs="?", type=Path, default=RELEASES / version)
    parser.add_argument("--again", action="store_true", help="replace an earlier recording")
    _record(**vars(parser.parse_args()))
