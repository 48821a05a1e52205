"""Every technique, in every language."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product
from string import Formatter

import pytest

import gridpress
from gridpress.engine.solver import solver_for
from gridpress.grading.hints import next_hint
from gridpress.grading.phrases import LANGUAGES, catalogue_for, in_own_words
from gridpress.grading.position import GridState
from gridpress.grading.steps import step_of
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.ratings import WITH_MARKS, WITH_RUNS, WITH_SUMS, Technique
from publishing.book.teaching import family_of
from publishing.languages import captions
from tests import reference
from tests.gridpress.samples import PUZZLE
from tests.hint_judge import rules_of

OTHERS = [language for language in LANGUAGES if language != "en"]
GREEK = "αβγδεζηθικλμνξοπ"
"""Symbols that cannot be taken for a number or a word."""
CELL = r"r\d+c\d+"
NAMES = {"x", "y", "xy", "xyz", "wing", "nishio", "v", "sandwich"}
"""Solvers keep these in every language."""
ALSO_OWN = {
    "de": "also an in so thermometer",
    "es": "a compare diagonal no",
    "fr": "a cage cages case contradiction cycle direct double exclusion on place places "
    "rectangle s solution technique unique",
    "it": "a area consecutive false in no",
    "nl": "direct even in is of over single thermometer",
    "pt": "a as compare diagonal no some",
}
"""Words of each language that are spelt like English ones."""


def words_in(*texts):
    return set(re.findall(r"[^\W\d]+", re.sub(rf"{CELL}|\{{\w+\}}", " ", " ".join(texts)).lower()))


def forms_of(entry):
    return list(entry.values()) if isinstance(entry, dict) else [entry]


def all_text_of(catalogue):
    entries = [*catalogue.text.entries.values(), *catalogue.caption.entries.values()]
    return [*catalogue.names.values(), *(form for entry in entries for form in forms_of(entry))]


@pytest.fixture(scope="module")
def cases(every_technique):
    """A few moves of each technique in each form, sort of house and kind, in Greek letters."""
    seen, kept = Counter(), []
    for grid in map(Grid.of, every_technique):
        rules = grid.constraints
        grid = replace(grid, symbols=tuple(GREEK[: rules.digits]))
        position = GridState.start(rules, grid.values)
        for move in solver_for(rules).moves(grid.values):
            form = (
                move.variant if move.technique not in WITH_SUMS | WITH_MARKS | WITH_RUNS else None
            )
            shapes = {rules.houses[house].type for house in move.houses}
            seen[key := (grid.kind, move.technique, form, *shapes)] += 1
            if seen[key] in (1, 3, 9, 27, 81):
                kept.append((move, position, grid))
            position = position.after(move)
    return kept


@pytest.fixture(scope="module")
def english(cases):
    return [step_of(*case, catalogue_for("en")) for case in cases]


def test_the_languages_are_those_of_the_papers():
    assert LANGUAGES == captions.LANGUAGES == ("de", "en", "es", "fr", "it", "nl", "pt")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_technique_is_worded_with_the_same_facts_and_no_english(language, cases, english):
    catalogue = catalogue_for(language)
    steps = [step_of(*case, catalogue) for case in cases]
    assert {step.technique for step in steps} == {technique.label for technique in Technique}
    said = set()
    for step, model in zip(steps, english, strict=True):
        assert step.picture == model.picture
        for own, original in ((step.text, model.text), (step.caption, model.caption)):
            facts = rf"{CELL}|\d+|[{GREEK}]"
            assert set(re.findall(facts, own)) == set(re.findall(facts, original)), own
        for text in (step.text, step.caption, step.conclusion):
            assert text.endswith(".") and not re.search(r"[{}]|  | [,.]", text), text
            for sentence in text.split(". "):
                assert sentence[0].isupper() or re.match(CELL, sentence), text
            assert not re.search(rf"\b\d+,? ([{GREEK}]|{CELL})", text), text
        assert not re.search(CELL, step.caption + step.conclusion)
        said |= words_in(step.name, step.text, step.caption, step.conclusion)
    if language != "en":
        said |= words_in(*all_text_of(catalogue))
        shared = said & words_in(*all_text_of(catalogue_for("en")))
        assert sorted(shared - NAMES) == ALSO_OWN[language].split()


@pytest.mark.parametrize("language", OTHERS)
def test_a_catalogue_has_every_message_with_the_same_plurals(language):
    own, model = catalogue_for(language), catalogue_for("en")
    assert list(own.names) == [technique.label for technique in Technique]
    assert len(set(own.names.values())) == len(own.names)
    for messages, originals in ((own.text, model.text), (own.caption, model.caption)):
        assert {key for key in messages.entries if "_before_" not in key} == set(originals.entries)
        for key, original in originals.entries.items():
            entry = messages.entries[key]
            assert isinstance(entry, dict) == isinstance(original, dict), key
            assert isinstance(entry, str) or list(entry) == ["one", "other"]
            assert list(map(slots_in, forms_of(entry))) == list(
                map(slots_in, forms_of(original))
            ), key
            assert bool(entry) == bool(original), key


def slots_in(template):
    names = (name for _, name, _, _ in Formatter().parse(template) if name)
    return {name.lower().replace("in_cells", "cells") for name in names}


def test_where_to_look_names_no_digit_and_no_cell(cases):
    looks = {}
    for _, position, grid in cases[::2]:
        hint = next_hint(grid, position.values)
        for first in (step.picture for step in hint.steps[:1]):
            assert set(hint.area) & set(first.highlighted + sum(first.houses, ()))
        looks[re.sub(r"\d+", "", hint.look)] = grid, position.values
    assert len(looks) > 20
    for (grid, values), language in product(looks.values(), LANGUAGES):
        hint = next_hint(grid, values, language)
        assert not re.search(rf"{CELL}|[{GREEK}]", hint.look)
        further = len(hint.steps) - 1
        assert re.findall(r"\d+", hint.look) == [str(further)] * (further > 1)


def test_spanish_says_u_before_eight():
    listed = catalogue_for("es").text.listed
    assert [listed(["7", last], "or") for last in ("8", "8+9", "9")] == [
        "7 u 8",
        "7 u 8+9",
        "7 o 9",
    ]


@pytest.mark.parametrize("language", ["de", "DE", " de-AT", "de_CH"])
def test_a_language_is_taken_as_people_write_it(language):
    text = gridpress.hint(PUZZLE, language=language).text
    assert text == "In Block 2 ist r1c5 der einzige Platz für 2. Also gehört 2 in r1c5."
    assert gridpress.explain(PUZZLE, language=language)[0].text == text


@pytest.mark.parametrize("call", [gridpress.explain, gridpress.hint])
@pytest.mark.parametrize("language", ["sv", "", "Deutsch", "../en", None, 7])
def test_an_unknown_language_is_refused(call, language):
    with pytest.raises(
        gridpress.RequestError, match=r"unknown language .*; choose from de, en, es"
    ):
        call(PUZZLE, language=language)


def test_a_killer_shows_its_sums():
    puzzle = next(gridpress.generate(kind="killer", needs="rule-of-45", seed=1))
    steps = gridpress.explain(puzzle.puzzle, **rules_of(puzzle))
    for step in (step for step in steps if step.technique == "rule-of-45"):
        sums = re.findall(r"(?:up to|makes?|holds|leaves) (\d+)", step.text)
        whole, *parts = map(int, sums)
        assert whole == 45 in (sum(parts), parts[0] - sum(parts[1:]))
        assert parts[-1] == step.placements[0].digit


DIGIT = r"(?i)\b(digit|ziffer|cifr[ae]|chiffre|cijfer|algarismo)"
BOX = r"(?i)\b(box|bl[oö]ck|bloque|bloc|riquadr|blok)"


@pytest.mark.parametrize("language", LANGUAGES)
def test_steps_and_lessons_use_the_puzzles_own_words(language, cases):
    words = captions.captions_for(language)
    for move, position, grid in cases:
        kind = grid.constraints.kind
        step = step_of(move, position, grid, catalogue_for(language, grid))
        said = " ".join((step.name, step.text, step.caption, step.conclusion))
        assert kind.counts_digits or not re.search(DIGIT, said), said
        assert not (kind.has_regions and re.search(BOX, said)), said
        assert kind.digits != 6 or "45" not in said
    jigsaw = Grid.blank("jigsaw").in_symbols("shapes")
    entries = catalogue_for(language, jigsaw).caption.entries
    looks = [form for key in entries if key.startswith("look") for form in forms_of(entries[key])]
    usual = {family_of(each) for each in techniques_for(jigsaw.constraints.kind)}
    for text in (*looks, words.book["candidates"], *map(words.lessons.get, usual)):
        assert not re.search(f"{DIGIT}|{BOX[4:]}", in_own_words(text, language, jigsaw))
    assert {family_of(each) for each in Technique} == set(words.lessons)


@pytest.mark.parametrize(
    ("kind", "word"),
    [("odd-even", "only (odd|even) digits"), ("anti-knight", "knight"), ("anti-king", "king")],
)
def test_a_single_names_a_rule_exactly_when_it_rests_on_it(kind, word):
    named = Counter()
    for puzzle in gridpress.generate("easy", 3, seed=1, kind=kind):
        for step in gridpress.explain(puzzle.puzzle, **rules_of(puzzle)):
            picture = step.picture
            plain = reference.candidates(to_text(bytes(picture.values)))
            digit = str(picture.placed[1])
            rivals = sum(digit in plain.get(cell, ()) for cell in picture.houses[0]) > 1
            for text in (step.text, step.caption):
                assert bool(re.search(word, text)) == rivals, text
            assert ("reaches" in step.text) == (rivals and kind != "odd-even")
            named[rivals] += 1
    assert named[True] and named[False]
