"""The fields that a publication and a book both have."""

from babel import Locale
from babel.localedata import locale_identifiers

from app.web.desk.editing.fields import Field, Group, Sort
from gridpress.generating.options import OPTIONS
from gridpress.grading.levels import LEVELS
from publishing.drawing.embedding import checked_font
from publishing.languages.captions import LANGUAGES

_SORTS: dict[str, Sort] = {"RANGE": "range", "TECHNIQUES": "list", "N": "number", "PATTERN": "text"}
_LABELS = {"hardest": "Hardest step", "steps": "Steps of its level"}


def _languages() -> dict[str, str]:
    english = Locale("en")
    regional = {}
    for language, _, region in (each.partition("_") for each in locale_identifiers()):
        if language in LANGUAGES and region in english.territories:
            name = f"{english.languages[language]} ({english.territories[region]})"
            regional[name] = f"{language}-{region}"
    plain = {each: english.languages[each] for each in LANGUAGES}
    return plain | {regional[name]: name for name in sorted(regional)}


def _option(name: str) -> Field:
    option, label = OPTIONS[name], _LABELS.get(name, name.capitalize())
    sort = _SORTS.get(option.takes, "choice")
    return Field(
        name, label, sort, option.choices, blank="any" if sort == "choice" else option.example
    )


def level(blank: str) -> Field:
    return Field("level", "Level", "choice", OPTIONS["level"].choices, blank=blank)


def font(key: str, label: str, hint: str) -> Field:
    return Field(key, label, "file", [".ttf"], hint, check=checked_font)


LANGUAGE_NAMES = _languages()
KIND = Field(
    "kind",
    "Kind",
    "choice",
    [k for k in OPTIONS["kind"].choices if k != "classic"],
    blank="classic",
)
SYMBOLS = Field("symbols", "Symbols", options=["letters", "hex", "shapes", "1-16"], blank="digits")
SLOT_OPTIONS = [*(_option(name) for name in OPTIONS if name not in ("level", "kind")), SYMBOLS]
LEVEL_NAMES = Group(
    "level-names",
    "Your own words for the levels",
    [Field(f"level_names.{each.name}", f"Word for {each.name}") for each in LEVELS],
    folded=True,
)
