"""Puzzles that bring cages or marks."""

import csv
import io
import json
from dataclasses import replace

import pytest

from gridpress.errors import RequestError
from tests.gridpress.formats.examples import A_SOLVED, A, B, Reading, matrix, puzzles_in, refusal_of
from tests.gridpress.formats.test_documents import ipuz, workbook
from tests.gridpress.formats.test_kinds import SOLO_IDS, example, facts, written

EMPTY = "." * 81
CAGE = {"sum": 9, "cells": [0, 9]}
OWN = {"killer": "cages", "odd-even": "marks", "greater-than": "marks", "kropki": "marks"}


def table(record, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([record, texts(record)])
    return out.getvalue()


def texts(record):
    return [each if isinstance(each, str) else json.dumps(each) for each in record.values()]


FILES = {
    "line": json.dumps,
    "document": lambda record: json.dumps({"all": [record]}, indent=1),
    "csv": table,
    "semicolons": lambda record: "Sunday\n\n" + table(record, ";"),
    "xlsx": lambda record: workbook(S=[[*record], texts(record)]),
}


@pytest.mark.parametrize("file", FILES.values(), ids=FILES)
@pytest.mark.parametrize(("kind", "field"), OWN.items())
def test_a_record_needs_neither_its_kind_nor_a_puzzle(kind, field, file):
    puzzle = example(kind)
    own = getattr(puzzle, field)
    for record, clues in [
        ({"puzzle": puzzle.puzzle, field: own}, puzzle.puzzle),
        ({"Type": f"{kind} sudoku".title(), field.title(): own, "grid": A}, A),
        ({"id": "7", field: own}, EMPTY),
        ({"puzzle": "", field: own, "solution": puzzle.solution}, EMPTY),
    ]:
        reading = Reading(file(record))
        assert (facts(reading.entries), reading.refusals) == ([(kind, clues, own)], [])
        assert reading.answers == [record.get("solution")]


@pytest.mark.parametrize("file", FILES.values(), ids=FILES)
@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"cages": [CAGE, {"sum": 9, "cells": [1, 9]}]}, "cage 2, at r1c2, has r2c1 as cage 1"),
        ({"cages": [CAGE | {"sum": 18}]}, "cannot have the sum 18"),
        ({"cages": [CAGE | {"cells": [80, 81]}]}, "cage 1 has the cell 81"),
        ({"cages": [CAGE | {"op": "*"}]}, "only sums"),
        ({"cages": [[0, 9]]}, 'cage 1 must have "sum" and "cells"'),
        ({"cages": json.dumps([CAGE])[:-3]}, "cut short"),
        ({"marks": [{"mark": "greater", "cells": [8, 9]}]}, "r1c9 and r2c1, which are not neigh"),
        ({"marks": [{"type": "odd", "cells": [8]}]}, "do not show the kind"),
        ({"kind": "kropki", "marks": [{"mark": "odd", "cells": [8]}]}, "only white and black"),
        ({"kind": "kropki"}, "needs its marks"),
        ({"kind": "x", "cages": [CAGE]}, "has no cages"),
        ({"kind": "killer", "marks": [{"mark": "odd", "cells": [8]}]}, "has no marks"),
        ({"cages": [CAGE], "puzzle": A[1:]}, "80 cells"),
        ({"cages": [CAGE], "puzzle": "see below"}, "puzzle"),
    ],
)
def test_bad_rules_are_refused_with_the_place_and_the_cause(record, cause, file):
    refusal = refusal_of(file({"puzzle": A} | record))
    assert cause in refusal
    assert refusal.startswith(("f, line ", "f, sheet S, row 2"))


def test_other_fields_of_such_names_are_no_rules():
    for more in (
        {"marks": [[1, 2], [], [3]]},
        {"marks": [{"cell": 2, "digits": [5, 7]}]},
        {"marks": "10/10", "cage_count": 0},
        {"cages": [], "marks": [], "kind": "classic"},
        {"cages": None},
    ):
        assert facts(Reading(json.dumps({"puzzle": A} | more)).entries) == [("classic", A, None)]
    record = {"cage_colours": ["red"], "cages": [CAGE], "counts": {"cage-sum": 1}}
    assert facts(Reading(json.dumps(record)).entries) == [("killer", EMPTY, [CAGE])]


def test_letter_case_and_further_fields_make_no_difference():
    marks = [{"Mark": " Odd", "Cells": [2], "id": 1}]
    text = json.dumps({"puzzle": A, "marks": marks}) + json.dumps({"cages": [CAGE | {"hue": 3}]})
    expected = [("odd-even", A, [{"mark": "odd", "cells": [2]}]), ("killer", EMPTY, [CAGE])]
    assert facts(Reading(text).entries) == expected


def test_a_kropki_may_have_no_dot():
    (entry,) = Reading(json.dumps({"puzzle": A, "marks": []}), kind="kropki").entries
    assert (entry.grid.kind, entry.grid.constraints.marks) == ("kropki", ())


def test_a_line_of_text_may_give_the_cages():
    text = f"# cages: {json.dumps([CAGE])}\n{A}\n# kind: classic\n{B}\nMarks: 10/10\n"
    assert facts(Reading(text).entries) == [("killer", A, [CAGE]), ("classic", B, None)]


def test_ipuz_counts_from_either_origin():
    killer = example("killer")
    document = json.loads(written("ipuz", [killer]))
    assert document["kind"][1] == "http://ipuz.org/sudoku/killersudoku#1"
    assert (document["cageborder"], document["showoperators"]) == ("dashed", False)
    for cage in document["cages"]:
        cage["cells"] = [[column - 1, row - 1] for column, row in cage["cells"]]
    assert facts(Reading(json.dumps(document)).entries) == facts([killer])
    del document["puzzle"]
    assert puzzles_in(json.dumps(document)) == [EMPTY]


@pytest.mark.parametrize("origin", [0, 1])
def test_only_the_solution_shows_the_origin_of_cages_away_from_the_edge(origin):
    cages = [{"rect": [2 + origin, 1 + origin, 3 + origin, 1 + origin], "value": 9 + 4}]
    (entry,) = Reading(ipuz(cages=cages, solution=matrix(A_SOLVED))).entries
    assert entry.grid.constraints.cages == (((11, 12), 13),)
    assert "from 0 or from 1" in refusal_of(ipuz(cages=cages))


@pytest.mark.parametrize(
    ("cage", "cause"),
    [
        ({"cells": [[0, 0], [0, 1]], "value": 6, "operator": "*"}, "no other operator"),
        ({"cells": [[0, 0], [9, 1]], "value": 6}, "beyond the grid"),
        ({"cells": [[0, 0], [0, 1]]}, "cannot have the sum None"),
        ({"cells": [0, 9], "value": 6}, "not lists of cells"),
    ],
)
def test_bad_ipuz_cages(cage, cause):
    assert cause in refusal_of(ipuz(cages=[cage]))


def test_damaged_solo_killers():
    game = SOLO_IDS["killer"]
    assert "sums are cut short" in refusal_of(game[:-5])
    assert "sums are cut short" in refusal_of(game.rpartition(",")[0])
    assert "walls are cut short" in refusal_of(game.replace("aaa_a____", "", 1))
    assert "r1c1 has 2 sums" in refusal_of(game.replace(",7a7a", ",7_3_7a"))
    assert "type 3x5k" in refusal_of(game.replace("3x3k", "3x5k"))


def test_solo_is_given_no_killer_that_it_would_refuse_or_misread():
    killer = example("killer")
    rows = [[*range(start, start + 9)] for start in range(0, 81, 9)]
    for cages, cause in [
        (rows[1:], "cells in no cage"),
        ([[0], rows[0][1:], *rows[1:]], "a cage of one cell"),
        ([[0, 8], rows[0][1:8], *rows[1:]], "a cage in pieces"),
    ]:
        with pytest.raises(RequestError, match=cause):
            written("solo", [replace(killer, cages=[{"sum": 9, "cells": c} for c in cages])])


@pytest.mark.parametrize("symbols", [None, "letters"])
def test_the_columns_of_release_1_0_0_keep_their_places(symbols):
    header, row = csv.reader(written("csv", [example("killer")], symbols).splitlines())
    old = (
        "id,kind,puzzle,solution,clues,symmetry,level,rating,rating_exact,minutes,techniques,"
        "fingerprint,regions" + (",symbols" if symbols else "")
    )
    assert ",".join(header) == f"{old},cages,marks,effort"
    assert json.loads(row[-3]) == example("killer").cages
