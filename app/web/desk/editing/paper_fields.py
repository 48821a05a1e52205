"""Where each key of a publication's file stands in its form."""

import calendar
from zoneinfo import available_timezones

from app.web.desk.editing.fields import Field, Group, Rows, parts_of
from app.web.desk.editing.shared_fields import (
    KIND,
    LANGUAGE_NAMES,
    LEVEL_NAMES,
    SLOT_OPTIONS,
    SYMBOLS,
    font,
    level,
)
from gridpress.puzzle.kinds import KINDS
from publishing.drawing.logo import MOST_MEGABYTES, logo_from
from publishing.settings.publication import Show
from publishing.settings.special_days import OF_A_MONTH, WEEKDAYS
from publishing.settings.values import FORMATS

_WEEKDAYS = dict(zip(WEEKDAYS, calendar.day_name, strict=True))
_ZONES = ["UTC", *sorted(zone for zone in available_timezones() if "/" in zone)]
_SLOT = [level("no issue"), KIND]
_ADDED = {"level": "medium"}


def _day_of_month(name: str) -> str:
    nth, _, weekday = name.partition("-")
    return f"day {name}" if name.isdigit() else f"{nth} {_WEEKDAYS.get(weekday, 'day')}"


WEEK = [
    Rows(f"week.{day}", name, "puzzle", _SLOT, SLOT_OPTIONS, always_one=True, added=_ADDED)
    for day, name in _WEEKDAYS.items()
]
MONTH = Rows(
    "month",
    "Days of the month",
    "day of the month",
    [
        Field("day", "Day", "choice", {x: _day_of_month(x) for x in OF_A_MONTH}, blank="choose"),
        *_SLOT,
    ],
    SLOT_OPTIONS,
    hint="Each takes the place of that day of the week. List a day twice for two puzzles.",
)
DATES = Rows(
    "dates",
    "Special dates",
    "special date",
    [Field("day", "Date", "date"), *_SLOT],
    SLOT_OPTIONS,
    hint="These win over both. With no issue here, the paper's followers have none either.",
)
PREVIOUS = Rows(
    "previous",
    "The former supplier's last puzzles",
    "last puzzle",
    [Field("puzzle", "Puzzle", "lines", hint="Row by row, with a full stop or 0 for a blank.")],
    [
        Field("kind", "Kind", "choice", list(KINDS), blank="by its size"),
        SYMBOLS,
        Field("regions", "Regions of a jigsaw", "lines", hint="One character for each cell."),
        Field("cages", "Cages", "json", blank='[{"sum": 11, "cells": [0, 9]}]'),
        Field("marks", "Marks", "json", blank='[{"mark": "odd", "cells": [4]}]'),
    ],
    hint="The first issue prints their answers.",
)
DESTINATIONS = Rows(
    "deliver_to",
    "Destinations",
    "destination",
    [
        Field("url", "Folder or address", blank="mailto:desk@example.com"),
        Field("secret", "Name of its password", blank="none", hint="Never the password itself."),
    ],
    hint="Each is an address that begins with sftp://, ftps://, s3:// or mailto:, or a folder.",
)

GROUPS = [
    Group(
        "paper",
        "The paper",
        [
            Field("name", "Name", blank="Harbour Gazette"),
            Field(
                "slug",
                "Slug",
                hint="Begins each file's name, and never changes.",
                blank="from the name",
            ),
            Field("timezone", "Time zone", options=_ZONES, usual="UTC"),
            Field("start", "First issue", "date"),
            Field("end", "Last issue", "date", hint="Empty if it goes on."),
            Field("follows", "Puzzles", "choice", blank="its own"),
        ],
    ),
    Group(
        "week",
        "The week",
        [
            *WEEK,
            Field("every", "Every how many weeks", "number", usual=1, hint="2 for a fortnightly."),
        ],
    ),
    Group("special", "Days of the month, and special dates", [MONTH, DATES], folded=True),
    Group(
        "follower",
        "Which of its leader's days",
        [
            Field("days", "Days of the week", "ticks", _WEEKDAYS),
            Field("month_days", "Days of a month", "list", blank="1, first-sat, last"),
        ],
        hint="With none chosen, it takes them all.",
    ),
    Group(
        "skip",
        "Holidays",
        [Field("skip", "Dates without an issue", "list", blank="2027-12-25, 2028-01-01")],
        folded=True,
    ),
    Group(
        "look",
        "The page",
        [
            Field("width", "Width", usual="3.25in", hint="Or 82mm, 234pt, 19p6."),
            Field("height", "Height", blank="as needed", hint="Puts each issue on one page."),
            Field("language", "Language", "choice", LANGUAGE_NAMES, usual="en"),
            Field("title", "Title", blank="by kind"),
            Field("credit", "Credit", blank="none", hint="The line at the foot."),
            Field(
                "logo",
                "Logo",
                "file",
                [".svg", ".png"],
                "SVG or PNG.",
                check=logo_from,
                megabytes=MOST_MEGABYTES,
            ),
        ],
    ),
    Group(
        "show",
        "Parts of the page",
        [
            Field(f"show.{part}", f"Show the {part}", "tick", usual=True)
            for part in Show.model_fields
        ],
        folded=True,
    ),
    Group(
        "fonts",
        "Your own fonts",
        [
            font("font", "Font", "TrueType, in place of Source Sans Pro."),
            font("bold_font", "Bold font", "TrueType, for headings."),
        ],
        folded=True,
    ),
    LEVEL_NAMES,
    Group(
        "rules",
        "Your own line of rules",
        [Field(f"rules.{kind}", f"Rules for {kind}") for kind in KINDS],
        hint="{symbols} becomes “the digits 1 to 9”, or the puzzle's own symbols.",
        folded=True,
    ),
    Group(
        "player",
        "On the web",
        [
            Field("public", "Open the player and the feed to readers", "tick"),
            Field("player.check", "Readers may check their entries", "tick", usual=True),
            Field("player.hints", "Readers may ask for hints", "tick", usual=True),
            Field("player.color", "Colour of the player", blank="#b00020"),
        ],
    ),
    Group(
        "delivery",
        "Files and delivery",
        [
            Field("formats", "Formats", "ticks", {x: x.upper() for x in FORMATS}, usual=["pdf"]),
            Field("answer_file", "Answers as a file of their own too", "tick"),
            Field(
                "file_name",
                "File name",
                blank="{slug}-{date}",
                hint="Also {date:%d%m%y}, {number:04}.",
            ),
            Field(
                "days_ahead", "Days ahead", "number", usual=7, hint="How early an issue is sent."
            ),
            Field(
                "printing_condition",
                "Printing condition",
                blank="by time zone",
                hint="Ask your printer.",
            ),
            DESTINATIONS,
        ],
    ),
    Group(
        "takeover",
        "Taking over from another supplier",
        [
            Field("first_number", "Number of the first issue", "number", usual=1),
            Field("nothing_owed", "No earlier answer is owed", "tick"),
            PREVIOUS,
        ],
        folded=True,
    ),
]
PARTS = parts_of(GROUPS)
