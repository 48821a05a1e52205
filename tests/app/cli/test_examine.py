import json

import pytest

import gridpress
from gridpress.engine.solver import Solver
from gridpress.puzzle.grid import to_values
from gridpress.puzzle.kinds import KINDS
from tests.gridpress.formats.examples import (
    A_SOLVED,
    B_SOLVED,
    C_SOLVED,
    SAMPLES,
    A,
    B,
    C,
    Reading,
    block,
)
from tests.gridpress.formats.test_kinds import example, facts, written

CLASH = "5...5" + "." * 76
NO_SOLUTION = A[:2] + "2" + A[3:]
SEVERAL = "." + A[1:-9] + "." * 9


def test_solve_takes_a_puzzle_a_file_or_standard_input(cli, home):
    assert cli("solve", A).stdout == f"{A_SOLVED}\n"
    assert cli("solve", block(A, " ", "0")).stdout == f"{A_SOLVED}\n"
    assert cli("solve", "-", stdin=block(A).encode("utf-16")).stdout == f"{A_SOLVED}\n"
    outcome = cli("solve", SAMPLES / "lines-crlf.sdm", SAMPLES / "one.ipuz")
    assert outcome.stdout.split() == [A_SOLVED, B_SOLVED, C_SOLVED, A_SOLVED]
    assert not home.exists()


def test_solve_reports_every_puzzle_and_then_fails(cli):
    text = "\n".join([CLASH, NO_SOLUTION, SEVERAL, A[:80], f"{B},{C_SOLVED}", C])
    outcome = cli("solve", "-", "--json", stdin=text, status=1)
    assert outcome.records == [
        {"puzzle": CLASH, "kind": "classic", "status": "none", "solution": None},
        {"puzzle": NO_SOLUTION, "kind": "classic", "status": "none", "solution": None},
        {"puzzle": SEVERAL, "kind": "classic", "status": "multiple", "solution": None},
        {"puzzle": B, "kind": "classic", "status": "unique", "solution": B_SOLVED},
        {"puzzle": C, "kind": "classic", "status": "unique", "solution": C_SOLVED},
    ]
    causes = ["r1c1 and r1c5", "no solution", "several solutions: r8c2", "80 cells", "r1c1 is 6"]
    messages = outcome.stderr.splitlines()[-5:]
    for number, (message, cause) in enumerate(zip(messages, causes, strict=True), 1):
        assert message.startswith(f"standard input, line {number}: ")
        assert cause in message


@pytest.mark.parametrize("command", ["solve", "count", "grade"])
def test_a_long_list_gives_what_its_parts_give(cli, command):
    lines = [A, CLASH, B, NO_SOLUTION, SEVERAL, A[:80], f"{B},{C_SOLVED}", C]
    few, many = (cli(command, "-", "--json", stdin="\n".join(lines * n), status=1) for n in (1, 40))
    assert many.records == 40 * few.records
    assert many.stderr.count("standard input") == 40 * few.stderr.count("standard input")


def test_count(cli):
    assert cli("count", A, CLASH, A_SOLVED).stdout.split() == ["1", "0", "1"]
    assert cli("count", "." * 81).stdout == "10000 or more\n"
    assert cli("count", A, SEVERAL, "--limit", 2, "--json").records == [
        {"puzzle": A, "kind": "classic", "solutions": 1, "exact": True},
        {"puzzle": SEVERAL, "kind": "classic", "solutions": 2, "exact": False},
    ]
    assert "r1c1 and r1c5" in cli("count", CLASH).stderr


def test_grade(cli):
    puzzle = gridpress.grade(A)
    assert cli("grade", A, "--json").records == [puzzle.as_dict()]
    assert cli("grade", A).stdout.startswith(
        f"{A}  {puzzle.level}, rating {puzzle.rating}, 28 clues"
    )
    assert cli("grade", SEVERAL, A, "--json", status=1).records == [puzzle.as_dict()]


def test_grade_explains_in_words_and_as_data(cli):
    steps = gridpress.explain(A)
    (record,) = cli("grade", A, "--explain", "--json").records
    assert record["steps"] == json.loads(json.dumps([step.as_dict() for step in steps]))
    lines = cli("grade", A, "--explain").stdout.strip().splitlines()[-len(steps) :]
    assert all(line.endswith(step.text) for line, step in zip(lines, steps, strict=True))
    first, *_ = gridpress.explain(A, language="it")
    shown = cli("grade", A, "--explain", "--language", "it").stdout
    assert f"1. {first.name} ({first.rating}): {first.text}\n" in shown
    assert "unknown language 'sv'" in cli("grade", A, "--language", "sv", status=2).stderr


@pytest.mark.parametrize("command", ["solve", "count", "grade"])
def test_bad_input(cli, command, tmp_path):
    assert "no such file" in cli(command, A, tmp_path / "gone.txt", status=2).stderr
    assert "is a folder" in cli(command, tmp_path, status=2).stderr
    assert "classic" in cli(command, A, "--kind", "cubic", status=2).stderr
    assert "80 cells, 81 expected" in cli(command, A[:80], status=1).stderr
    assert "810 cells, 81 expected" in cli(command, A * 10, status=1).stderr
    assert "empty" in cli(command, "-", stdin="", status=1).stderr
    rounded = cli(command, SAMPLES / "bad-spreadsheet-rounded.csv", status=1)
    assert "spreadsheet rounded" in rounded.stderr
    assert rounded.stdout == ""


def test_an_unreadable_file_does_not_stop_the_others(cli, tmp_path):
    (binary := tmp_path / "[red]\x1b.txt").write_bytes(bytes(100))
    outcome = cli("solve", binary, A, status=1)
    assert outcome.stdout == f"{A_SOLVED}\n"
    assert r"[red]\x1b.txt: a binary file" in outcome.stderr


def test_the_options_that_settle_an_ambiguous_file(cli):
    text = f"early,late\n{A},{B}\n"
    assert "--column" in cli("solve", "-", stdin=text, status=1).stderr
    assert cli("solve", "-", "--column", "late", stdin=text).stdout.split() == [B_SOLVED]
    assert cli("solve", "-", "--every-grid", stdin=text).stdout.split() == [A_SOLVED, B_SOLVED]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_solved_counted_and_explained(cli, kind):
    puzzle = example(kind)
    options = [] if KINDS[kind].is_plain or kind in ("killer", "kropki") else ["--kind", kind]
    options += ["--regions", puzzle.regions] if puzzle.regions else []
    own = {name: value for name in ("cages", "marks") if (value := getattr(puzzle, name))}
    given = json.dumps({"puzzle": puzzle.puzzle} | own) if own else puzzle.puzzle
    assert cli("solve", given, *options).stdout == puzzle.solution + "\n"
    assert cli("count", "-", *options, stdin=given).stdout == "1\n"
    assert "  1. " in cli("grade", given, *options, "--explain").stdout
    explained = cli("grade", given, *options, "--explain", "--json").stdout
    assert cli("grade", "-", "--json", stdin=explained).records == [puzzle.as_dict()]


def test_symbols_go_in_and_come_out(cli):
    letters = str.maketrans("123456789", "WORDPLAYS")
    outcome = cli("solve", A.translate(letters).lower(), "--symbols", "WORDPLAYS")
    assert outcome.stdout == A_SOLVED.translate(letters) + "\n"
    outcome = cli("solve", CLASH.translate(letters), "--symbols", "WORDPLAYS", status=1)
    assert "both are P" in outcome.stderr
    assert cli("count", "0" * 16, "." * 16).stdout.split() == ["288", "288"]
    assert cli("count", "0" + "." * 15, "--symbols", "hex").stdout == "72\n"


def test_wrong_rules_are_a_wrong_call(cli):
    assert "81" in cli("solve", A, "--regions", "123", status=2).stderr
    assert "symbols" in cli("solve", A, "--symbols", "ABC", status=2).stderr
    assert "--regions" in cli("solve", A, "--kind", "jigsaw", status=1).stderr


@pytest.mark.parametrize("command", ["solve", "count", "grade"])
def test_the_search_limit_refuses_one_puzzle(cli, monkeypatch, command):
    real = Solver.solve

    def limited(solver, clues, *limits):
        if clues == to_values(A):
            raise gridpress.SearchLimitError("the search reached its limit")
        return real(solver, clues, *limits)

    monkeypatch.setattr(Solver, "solve", limited)
    outcome = cli(command, "-", "--json", stdin=f"{A}\n{B}", status=1)
    assert [record["puzzle"] for record in outcome.records] == [B]
    assert "line 1: the search reached its limit" in outcome.stderr


@pytest.mark.parametrize("command", ["solve", "count", "grade"])
@pytest.mark.parametrize("symbols", [None, "hex"])
def test_a_record_is_read_back_as_the_same_puzzle(cli, command, symbols):
    puzzles = [example(kind) for kind in KINDS]
    records = cli(command, "-", "--json", stdin=written("jsonl", puzzles, symbols).encode()).stdout
    reading = Reading(records)
    assert (facts(reading.entries), reading.refusals) == (facts(puzzles), [])


def test_the_line_of_a_grade_is_never_read_as_another_kind(cli):
    puzzles = [example(kind) for kind in KINDS]
    lines = cli("grade", "-", stdin=written("jsonl", puzzles).encode()).stdout.splitlines()
    for puzzle, line in zip(puzzles, lines, strict=True):
        assert facts(Reading(line).entries) == facts([puzzle]) * KINDS[puzzle.kind].is_plain
