"""What was written against a release, or stored with it, still works."""

import json
import shutil

import pytest

from tests.release import ISSUES, RELEASES, public_names

pytestmark = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda p: p.name)


def test_no_public_name_has_gone(release):
    assert set((release / "names.txt").read_text().splitlines()) - public_names() == set()


def test_its_backup_file_and_folder_give_the_same_issues(release, engine, cli, tmp_path):
    (restored,) = cli("restore", release / "backup.zip", "--json").records
    (verified,) = cli("verify", "--workers", 1, "--json").records
    assert (verified["checked"], verified["problem_count"]) == (restored["puzzles"], 0)
    (update,) = cli("publication", "update", release / "gazette.toml", "--json").records
    assert update["changed"] == update["resend"] == []
    folder = shutil.copytree(release / "delivered", tmp_path / "delivered")
    cli("daily", *ISSUES, "--out", folder)
    pages = sorted((release / "delivered").glob("gazette-*"))
    assert len(pages) == 4
    for page in pages:
        then, now = (json.loads(each.read_text()) for each in (page, folder / page.name))
        assert then.items() <= now.items()
