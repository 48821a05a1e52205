from dataclasses import replace

import pytest

import gridpress
from app.actions.issues import set_puzzle
from publishing.pages.artwork import UnfitForPrintError
from tests.books import book_file, build
from tests.gridpress.formats.test_kinds import example
from tests.newsroom import MONDAY


def test_a_killer_with_a_cage_in_pieces_is_never_chosen_for_print(newsroom, store, cli, tmp_path):
    sound = example("killer", 99)
    apart = next(cell for cell in range(60, 81) if sound.solution[cell] != sound.solution[0])
    cage = {"sum": int(sound.solution[0]) + int(sound.solution[apart]), "cells": [0, apart]}
    odd_one = gridpress.grade("." + sound.solution[1:], cages=[cage])
    (stored,) = store([replace(odd_one, edited=True)])
    slot = {"level": odd_one.level, "kind": "killer"}

    newsroom.add(week={"mon": slot})
    assert newsroom.daily(MONDAY, formats=("svg",))
    assert stored.id not in build(newsroom, book_file(slot | {"count": 1})).ids
    store([sound])
    cli("export", "--kind", "killer", "--limit", 1, "--out", tmp_path / "class.pdf")
    with pytest.raises(UnfitForPrintError, match="in pieces"):
        set_puzzle(newsroom.call, "gazette", MONDAY, puzzle=stored.id)
    data = cli("export", "--kind", "killer", "--format", "jsonl", "--limit", 1).records
    assert [each["id"] for each in data] == [stored.id]
    claim = ("export", "--kind", "killer", "--limit", 1, "--claim", "acme", "--out")
    cli(*claim, tmp_path / "data.jsonl")
    assert "in pieces" in cli(*claim, tmp_path / "claimed.pdf", status=2).stderr
