"""Reads text a line at a time: lists, tables, drawn grids, SadMan's .sdk, and JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from gridpress.errors import Problem, RequestError
from gridpress.formats.entries import Choices, FormatError, Place, Refusal, Skipped
from gridpress.formats.findings import Finding, LooseText, Sighting, under
from gridpress.formats.guessing.blocks import Blocks
from gridpress.formats.guessing.json_values import OBJECT, read_json_line
from gridpress.formats.guessing.lines import find_grids
from gridpress.formats.guessing.names import DECLARATION, FieldRole, declared_rules, heading_role
from gridpress.formats.guessing.records import SAVED_GAME
from gridpress.formats.guessing.rows import GridLine, miscounted, read_row, with_blanks
from gridpress.formats.guessing.tables import TableReader, join_quoted
from gridpress.formats.unread import foreign

# `#12` numbers a puzzle, `#,puzzle` heads a table, and `######1..` is a row of a samurai.
_COMMENT = re.compile(r"\s*(?:#(?![\d,;\t]|(?: ?#){5} ?[^#\s]|N/A|[A-Z/0]+[!?])|//|%)")
_SECTION = re.compile(r"\s*\[([A-Za-z ]{1,40})\]\s*")
_SEPARATOR_HINT = re.compile(r"sep=.")


def read_text(lines: Iterable[tuple[Place, str]], choices: Choices) -> Iterator[Finding]:
    reader = _Reader(choices)
    try:
        for place, text in join_quoted(lines):
            yield from reader.read(place, with_blanks(text))
    except FormatError:
        yield from reader.end()
        raise
    yield from reader.end()


class _Reader:
    def __init__(self, choices: Choices) -> None:
        self._options = choices.rules
        self._choices = choices
        """With the rules that the lines above have declared."""
        self._declared: dict[str, str] = {}
        self._objection: Problem | None = None
        self._table = TableReader(choices)
        self._blocks = Blocks(choices, self._table.has_row)
        self._in_saved_game = False

    def read(self, place: Place, text: str) -> list[Finding]:
        declaration = DECLARATION.fullmatch(text)
        if declaration and not any(grid.unfinished for grid in find_grids(text)):
            findings = self.end()
            self._declare(name := declaration[1].lower(), declaration[2].strip())
            return findings + [LooseText(place, text, expected=True)] * (
                name in ("kind", "variant")
            )
        if (apart := self._apart_from_grids(place, text)) is not None:
            return self.end() + self._ruled(apart)
        if row := read_row(place, text, self._choices.rules):
            return self._resolved(self._blocks.add(row))
        return self.end() + self._ruled(self._line(place, text))

    def end(self) -> list[Finding]:
        return self._resolved(self._blocks.end())

    def _declare(self, name: str, value: str) -> None:
        """A line like `# kind: x` holds for all the puzzles below it."""
        if name in ("kind", "variant"):
            self._declared = {key: old for key, old in self._declared.items() if key == "symbols"}
        self._declared[name] = value
        try:
            rules, self._objection = declared_rules(self._declared.items(), self._options), None
        except RequestError as error:
            rules, self._objection = self._options, error.problem
        self._choices = replace(self._choices, rules=rules)
        self._blocks = Blocks(self._choices, self._table.has_row)

    def _resolved(self, items: Iterable[Finding | GridLine]) -> list[Finding]:
        findings: list[Finding] = []
        for item in items:
            findings += self._line(item.place, item.text) if isinstance(item, GridLine) else [item]
        return self._ruled(findings)

    def _ruled(self, findings: list[Finding]) -> list[Finding]:
        if cause := self._objection:
            return [Refusal(f.place, cause) if isinstance(f, Sighting) else f for f in findings]
        return under(self._choices.rules, findings) if self._declared else findings

    def _apart_from_grids(self, place: Place, text: str) -> list[Finding] | None:
        if (section := _SECTION.fullmatch(text)) and (role := heading_role(section[1])):
            self._in_saved_game = role is FieldRole.OTHER and not self._choices.every_grid
            if self._in_saved_game:
                return [Skipped(place, SAVED_GAME)]
            return [LooseText(place, text, expected=True)]
        if _COMMENT.match(text) or _SEPARATOR_HINT.fullmatch(text):
            self._in_saved_game = False
            if find_grids(text, self._choices.rules):
                return [Skipped(place, "grids in comments")]
            return [LooseText(place, text, expected=True)]
        if self._in_saved_game:
            return [Skipped(place, SAVED_GAME)] if text.strip() else []
        if OBJECT.match(text):
            return read_json_line(place, text, self._choices)
        return foreign(place, text)

    def _line(self, place: Place, text: str) -> list[Finding]:
        """One that is no part of a grid in rows."""
        if findings := self._table.read_row(place, text, self._choices.rules):
            return findings
        if damaged := miscounted(place, text):
            return [damaged]
        if self._table.read_header(text):
            return [LooseText(place, self._table.title, expected=True)]
        if self._table.lacks_puzzle(text):
            return [Refusal(place, "this row has no puzzle")]
        return [LooseText(place, text)]
