"""Grids on the desk's pages."""

import gridpress
from tests.newsroom import OLD_ANSWER, OLD_PUZZLE


def test_a_cage_in_pieces_costs_only_its_own_picture(web, store):
    cage = {"sum": int(OLD_ANSWER[0]) + int(OLD_ANSWER[2]), "cells": [0, 2]}
    (apart,) = store([gridpress.grade(OLD_PUZZLE, cages=[cage])])
    (whole,) = web.stock("easy", 1, kind="killer")
    editor = web.editor()
    cards = editor.get("/desk/puzzles").raise_for_status().text
    assert cards.count('class="sum"') == len(whole.cages) and "is in pieces" in cards
    about = editor.get(f"/desk/puzzles/{apart.id}").raise_for_status().text
    assert "r1c3 is cut off" in about and apart.fingerprint in about
    assert editor.get(f"/desk/puzzles/{apart.id}/play").status_code == 422


def test_readers_get_no_aid_and_no_word_until_the_answer_is_out(web):
    slot = {"level": "easy", "word": "TRIANGLES", "prize": 3}
    web.publish(week={"mon": slot, "tue": slot}, today=2, through=2)
    for day, is_open in ((1, True), (2, False)):
        page = web.reader.get(f"/p/gazette/2027-03-0{day}").text
        feed = web.reader.get(f"/p/gazette/2027-03-0{day}.json")
        assert ('data-tool="hint"' in page) == is_open
        assert "TRIANGLES" not in page + feed.text
        (puzzle,) = feed.json()["puzzles"]
        assert (len(puzzle["prize_cells"]), "".join(puzzle["printed_symbols"])) == (3, "AEGILNRST")
