"""Every kind through the pipeline."""

import re

import pytest
from sqlalchemy import text

from app.processes.servers import open_servers
from gridpress.puzzle.kinds import KINDS
from models.stock.puzzles import stream_puzzles
from models.stock.selection import Selection


def test_every_kind_is_stored_whole_and_verifies(cli, connection):
    for kind, levels, _ in (each.values() for each in cli("kinds", "--json").records):
        cli("generate", "--kind", kind, "--level", levels[0], "--count", 3, "--no-wait")
    shown = cli("batch", "wait", *range(1, len(KINDS) + 1)).stdout
    assert shown.count("done: 3 of 3") == len(KINDS)
    shelves = {each["kind"]: each["unused"] for each in cli("stock", "--json").records}
    assert shelves == dict.fromkeys(KINDS, 3)
    for puzzle in stream_puzzles(connection, Selection()):
        assert len(puzzle.puzzle) == KINDS[puzzle.kind].cell_count
        assert (puzzle.regions is not None) == KINDS[puzzle.kind].has_regions
    assert "0 problems" in cli("verify", "--workers", 1).stdout
    assert "the falling diagonal" in cli("batch", "wait", list(KINDS).index("x") + 1).stdout


@pytest.mark.long
def test_the_smallest_kind_runs_out_at_the_same_puzzles_with_any_workers(
    cli, engine, new_database, monkeypatch
):
    def exhaust(workers):
        order = (
            "--kind",
            "4x4",
            "--symmetry",
            "rot180",
            "--count",
            1000,
            "--seed",
            1,
            "--no-wait",
            "--json",
        )
        (batch,) = cli("generate", *order).records
        with open_servers(print) as servers, servers.engine.begin() as here:
            here.execute(text("UPDATE batches SET job_attempts = 300, patience = 3000"))
        (ended,) = cli(
            "batch", "wait", batch["id"], "--workers", workers, "--json", status=1
        ).records
        assert ended["status"] == "exhausted"
        with open_servers(print) as servers, servers.engine.connect() as here:
            return [each.puzzle for each in stream_puzzles(here, Selection(batch=batch["id"]))]

    alone = exhaust(workers=1)
    assert 0 < len(alone) <= 289
    monkeypatch.setenv("GRIDPRESS_DATABASE_URL", new_database())
    assert exhaust(workers=3) == alone


@pytest.mark.long
def test_small_grids_serve_again_and_go_on_without_symmetry(cli, connection):
    for count in (100, 4900):
        cli("generate", "--kind", "4x4", "--count", count, "--workers", 1)
    stored = list(stream_puzzles(connection, Selection()))
    assert len({each.fingerprint for each in stored}) == 5000
    assert {each.symmetry for each in stored[:50]} == {"rot180"}


def test_the_kinds_are_listed_and_any_other_is_refused_with_the_nearest(cli, home):
    assert re.search(r"\n6x6\+thermo +2-8 +0-6 +0-6\n", cli("kinds").stdout)
    refusal = cli("generate", "--kind", "thermo 8x8", status=2).stderr
    assert "8x8+thermo puzzles can be solved" in refusal and "that can is thermo" in refusal
    assert not home.exists()


def test_a_level_that_a_kind_cannot_make_is_refused_at_once(cli, home):
    for call in ("generate --kind 4x4 --mix beginner=1,hard=1", "stock keep hard 5 --kind 4x4"):
        assert "cannot be made at the level hard" in cli(*call.split(), status=2).stderr
    assert not home.exists()
