"""What holds for every format: samples, encodings, limits, memory, and no foreign errors."""

import gzip
import io
import json
import random
import tracemalloc
import zipfile
from itertools import product
from math import isqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridpress
from gridpress.formats import json_syntax
from gridpress.formats.entries import LINE_LENGTH, Entry, ReadOptions
from gridpress.formats.reading import read_inputs, read_puzzles
from tests import reference
from tests.gridpress.formats.examples import (
    A_SOLVED,
    SAMPLES,
    A,
    B,
    Reading,
    block,
    matrix,
    puzzles_in,
    refusal_of,
)
from tests.gridpress.formats.test_documents import opensudoku, workbook

EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
GOOD = [name for name, puzzles in EXPECTED.items() if isinstance(puzzles, list)]
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def text_of(name):
    encoding = {"notepad-utf16.txt": "utf-16", "archive-semicolons.csv": "cp1252"}
    return (SAMPLES / name).read_text(encoding.get(name, "utf-8-sig"))


@pytest.mark.parametrize("name", GOOD)
def test_a_sample_gives_its_puzzles_however_it_is_saved(name):
    assert puzzles_in((SAMPLES / name).read_bytes()) == EXPECTED[name]
    for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252"):
        for line_end in ("\n", "\r\n", "\r", " \n"):
            text = f"\n{text_of(name)}\n\n".replace("\n", line_end)
            assert puzzles_in(text.encode(encoding)) == EXPECTED[name], (encoding, line_end)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("shift", range(4))
def test_the_head_may_end_inside_a_character(encoding, shift):
    wide = "".join(chr(ord(cell) + 0xFEE0) for cell in A)
    text = "# " + "x" * shift + "\N{GRINNING FACE}" * 20_000 + f"\n{wide}\n"
    assert puzzles_in(text.encode(encoding)) == [A]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("gap", ["", " ", ",", ";", "|", " | "])
def test_punctuation_does_not_hide_the_encoding(encoding, gap):
    for puzzle in (A, "." + A[1:]):
        text = gap.join(puzzle.replace(".", "\N{MIDDLE DOT}"))
        assert puzzles_in(text.encode(encoding)) == [puzzle]


def test_files_that_were_joined():
    names = [name for name in GOOD if not name.endswith(".opensudoku")]
    text = "\n\ufeff# next\n".join(map(text_of, names))
    assert puzzles_in(text) == [puzzle for name in names for puzzle in EXPECTED[name]]


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", A)
    return data.getvalue()


REFUSED_WHOLE = {
    "empty": (b"", "the file is empty"),
    "white space": (b"\xef\xbb\xbf \r\n", "the file is empty"),
    "prose": ("Dear editor,\nnothing today.", "no puzzle found"),
    "random": (random.Random(1).randbytes(5000), "a binary file"),
    "zeros": (bytes(5000), "a binary file"),
    "no byte-order mark": (A.encode("utf-16-le"), "save it as UTF-8"),
    "pdf": (b"%PDF-1.7\n", "a PDF"),
    "gzip": (gzip.compress(A.encode(), mtime=0), "unpack it"),
    "zip": (zipped(), "unpack"),
    "long line": ("1" * (LINE_LENGTH + 1), "more than 1,000,000 characters"),
    "many arrays": ("[" + "[]," * 1_000_000 + "[]]", "more than 1,000,000 arrays and objects"),
    "many values": ("[" + "0," * 8_000_000 + "0]", "more than 8,000,000 values"),
    "many texts": ("[" + '"ab",' * 3_000_000 + '"ab"]', "more than 3,000,000 names, texts"),
    "many numbers": ("[" + "12," * 3_000_000 + "1.5]", "more than 3,000,000 names, texts"),
    "cells in vain": ("[" + "1," * 60_000 + "1]", "no puzzle in 50,000 JSON values"),
    "names in vain": ("{" + '"a":1,' * 60_000 + '"a":1}', "no puzzle in 50,000 JSON values"),
    "arrays in vain": (json.dumps([[None] * 1200] * 50), "no puzzle in 50,000 JSON values"),
    "deep arrays": ("[" * 100_000, "nested more than 32"),
    "deep objects": ('{"a":' * 40 + "1" + "}" * 40, "nested more than 32"),
    "deep xml": ("<opensudoku>" + "<a>" * 100, "nested more than 32"),
    "long element": (opensudoku("1" * 2 * LINE_LENGTH), "more than 1,000,000 characters"),
    "entity": ('<!DOCTYPE a [<!ENTITY b "c">]><opensudoku>&b;</opensudoku>', "entities"),
    "other xml": ('<?xml version="1.0"?><svg/>', "not OpenSudoku"),
}


@pytest.mark.parametrize(("content", "cause"), REFUSED_WHOLE.values(), ids=REFUSED_WHOLE)
def test_files_that_are_refused_whole(content, cause):
    assert cause in refusal_of(content)


def test_the_limits_of_json_spare_a_long_list_of_puzzles(monkeypatch):
    monkeypatch.setattr(json_syntax, "VALUES_WITHOUT_PUZZLE", 20)
    monkeypatch.setattr(json_syntax, "DOCUMENT_WORDS", 200)
    records = [{"tags": ["a"] * 3, "grid": list(A)}, {"grid": [*map(int, B.replace(".", "0"))]}]
    assert Reading(json.dumps(records * 15)).puzzles == [A, B] * 15
    assert Reading(json.dumps({f"{day}": A for day in range(30)})).puzzles == [A] * 30


def test_a_json_document_has_a_limit(monkeypatch):
    monkeypatch.setattr(json_syntax, "DOCUMENT_LENGTH", 100)
    assert "use JSON Lines" in refusal_of(json.dumps([A, B]))


@pytest.mark.parametrize("before", [f"{A}\n", block(A), f'{A},"open\n'])
def test_puzzles_before_a_fatal_line_are_kept(before):
    assert "reading stops here" in refusal_of(before + "1" * 2 * LINE_LENGTH, kept=[A])


@pytest.mark.parametrize(
    "piece",
    [
        f"{A}\n",
        f"1,{A},{A_SOLVED}\n",
        block(A),
        json.dumps({"puzzle": A}) + "\n",
        "none is here\nnor here\n",
    ],
)
def test_memory_does_not_grow_with_the_file(piece):
    def peak(size):
        stream = io.BytesIO((piece * (size // len(piece)) + B).encode())
        tracemalloc.start()
        try:
            assert any(
                [isinstance(item, Entry) for item in read_puzzles(stream, "f", ReadOptions())][-2:]
            )
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(70_000) + 100_000 > peak(210_000)  # The first 64 KB are held, to tell the format.


def test_a_list_in_a_file_is_read_as_any_stream_is(tmp_path):
    """A file of nothing but classic puzzles goes round the guessing."""
    samurai = next(gridpress.generate(seed=1, kind="samurai")).puzzle
    parts = ["".join(samurai[cell] for cell in grid) for grid in reference.SAMURAI_GRIDS]
    odd = [A_SOLVED, "." + A_SOLVED[1:], A[1:], A + "1", "", "# kind: x", "1" * 15 + "0" * 66]
    lists = [parts, [*parts, A], [*parts[1:3], A, B, A, B], [A, B], [A, B.replace(".", "0")] * 4]
    lists += [[A, B, A, B, B, A, line, *rest] for line in odd for rest in ([], [B])]
    for lines, end in product(lists, ("\n", "\r\n", "\r")):
        (file := tmp_path / "list").write_bytes(data := end.join(lines).encode())
        expected = [*read_puzzles(io.BytesIO(data), str(file), ReadOptions())]
        assert [*read_inputs([str(file)], ReadOptions())] == expected


def check_entries(data, **choices):
    """`Reading` lets any error through but the reader's own."""
    reading = Reading(data, **choices)
    assert reading.puzzles or reading.refusals
    for cells in reading.puzzles + [answer for answer in reading.answers if answer]:
        assert len(cells) in (16, 36, 81, 144, 153, 256)
        assert set(cells) <= set(".123456789ABCDEFG"[: isqrt(len(cells)) + 1])


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 10])):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 10])
        noise = bytes(chance.choices(b'\n\n,;\t|"[]{}:<>#.-0159xE \0\xff', k=chance.randrange(3)))
        data[start:end] = chance.choice([noise, data[start:end] * 2, chance.randbytes(1)])
    return bytes(data)


@pytest.mark.parametrize("name", [*GOOD, "workbook"])
def test_damaged_files_raise_nothing_foreign(name):
    chance = random.Random(name)
    data = (SAMPLES / name).read_bytes() if name in GOOD else workbook(S=matrix(A, None))
    for _ in range(150):
        check_entries(mutated(data, chance), column=chance.choice([None, None, "2", "puzzle"]))


PIECES = [A, A_SOLVED, A[:9], A[:40], "123456789", "-" * 9, ",,,,,,,,", "1,,3,,,,7,,", "[State]"]
PIECES += ["puzzle", "solution", "3x3:", "1.5E+80", '{"a":', *'\n\n\n,;\t| "[]{}#']


@SEEDED
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60), st.booleans())
def test_any_text_raises_nothing_foreign(pieces, every_grid):
    check_entries("".join(pieces), every_grid=every_grid)


KEYS = st.sampled_from(["puzzle", "solution", "state", "kind", "charset", "empty", "given", "1"])
VALUES = st.recursive(
    st.sampled_from([A, A_SOLVED, matrix(A), None, True, 0, 1.5, "", "x", "\ud800"]),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(KEYS, inner),
    max_leaves=12,
)


@SEEDED
@given(st.dictionaries(KEYS, VALUES, min_size=1))
def test_any_json_raises_nothing_foreign(value):
    check_entries(json.dumps(value))
    ipuz = {"version": "http://ipuz.org/v2", "kind": ["http://ipuz.org/sudoku#1"]}
    check_entries(json.dumps(ipuz | value))


def test_a_deleted_cell_is_never_read_as_another_puzzle():
    for name in GOOD:
        text = text_of(name)
        for position, character in enumerate(text):
            # In a sheet and in a Solo id, what is left is a well-formed puzzle.
            if character in "123456789._" and name not in (
                "sheet-nine-by-nine.csv",
                "solo-game-id.txt",
            ):
                reading = Reading(text[:position] + text[position + 1 :])
                assert set(reading.puzzles) <= set(EXPECTED[name]), (name, position)
                assert reading.refusals or reading.puzzles == EXPECTED[name], (name, position)
