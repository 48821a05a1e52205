"""The fields that a book has in common with a paper."""

from dataclasses import replace

from app.web.desk.editing.fields import Field, Group, field_for, parts_for, rows_for
from publishing.languages.captions import language_names
from publishing.settings.publication import FONT, Publication
from publishing.settings.schedule import Slot


def level(blank: str) -> Field:
    return replace(field_for(Slot, "level"), blank=blank)


def font(key: str, label: str, hint: str) -> Field:
    return Field(key, label, "file", hint=hint, file=FONT)


LANGUAGE_NAMES = language_names()
KIND = field_for(Slot, "kind")
SYMBOLS = field_for(Slot, "symbols")
SLOT_OPTIONS = rows_for(Publication, "week", Slot).more
LEVEL_NAMES = Group(
    next(topic for topic in Publication.topics() if topic.id == "level-names"),
    parts_for(Publication, "level_names"),
)
