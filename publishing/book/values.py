"""The kinds of value in a book's file. Each error says what is allowed."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import BeforeValidator, Field, StrictInt

from gridpress.errors import RequestError
from publishing.book.design import ANSWERS_TO_A_PAGE, PUZZLES_TO_A_PAGE
from publishing.languages.captions import captions_for
from publishing.settings.values import clean_text

LONGEST_PROSE = 20_000


def one_of(what: str, names: Collection[str], **others: str) -> BeforeValidator:
    spellings = {name.lower(): name for name in names} | others

    def named(given: object) -> str:
        text = "".join(str(given).lower().split()).replace("\N{MULTIPLICATION SIGN}", "x")
        if name := spellings.get(text) or spellings.get(text.removesuffix("in")):
            return name
        raise RequestError.unknown(what, given, names)

    return BeforeValidator(named)


def _to_a_page(what: str, counts: Collection[int]) -> BeforeValidator:
    def checked(given: object) -> object:
        if isinstance(given, int) and given not in counts:
            *fewer, most = map(str, counts)
            raise RequestError(f"a page holds {', '.join(fewer)} or {most} {what}, not {given}")
        return given

    return BeforeValidator(checked)


def _prose(given: object) -> str:
    """Text that keeps its line breaks."""
    if not isinstance(given, str):
        return clean_text(given)
    if len(given) > LONGEST_PROSE:
        raise RequestError(f"has {len(given):,} characters; at most {LONGEST_PROSE:,} are allowed")
    lines = (" ".join(map(clean_text, filter(None, x.split(" ")))) for x in given.splitlines())
    return "\n".join(lines).strip()


def parse_isbn(given: object) -> str:
    text = re.sub("[\u2010-\u2015]", "-", clean_text(str(given))).upper()
    text = re.sub(r"^ISBN(-1[03]\b)?:? *", "", text)
    digits = re.sub("[ -]", "", text)
    if not re.fullmatch("97[89][0-9]{10}", digits):
        raise RequestError(f"{given!r} is not an ISBN, which has 13 digits and begins 978 or 979")
    if sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10:
        raise RequestError(f"{given!r} has a wrong digit, as its check digit does not fit")
    return text


def parse_language(given: object) -> str:
    captions_for(language := clean_text(given))
    return language


def parse_page_range(given: object) -> tuple[int, int]:
    text = "-".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    found = re.fullmatch(r" *([1-9]\d{0,4}) *(?:[-\u2013] *([1-9]\d{0,4}) *)?", text)
    if not found or int(found[1]) > int(found[2] or found[1]):
        raise RequestError(f'{given!r} is not a page or a range of pages, such as 3 or "3-4"')
    return int(found[1]), int(found[2] or found[1])


Prose = Annotated[str, BeforeValidator(_prose)]
FileName = Annotated[str, Field(min_length=1)]
PerPage = Annotated[StrictInt, _to_a_page("puzzles", PUZZLES_TO_A_PAGE)]
AnswersPerPage = Annotated[StrictInt, _to_a_page("answers", ANSWERS_TO_A_PAGE)]
