"""A paper's keys: its schedule, its look and its delivery, as the editor wrote them."""

import calendar
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal, NoReturn, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt, model_validator

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import LEVELS
from publishing.drawing.logo import MOST_MEGABYTES, logo_from
from publishing.drawing.pdf import checked_font
from publishing.languages.captions import Captions, captions_for, language_names
from publishing.settings import values
from publishing.settings.addresses import Address, Written, addresses_of, parse_deliver_to
from publishing.settings.keys import FileType, Keys, Topic, key
from publishing.settings.previous import Previous
from publishing.settings.schedule import (
    MOST_SLOTS,
    WEEKDAYS,
    Dates,
    Days,
    Month,
    Slot,
    Week,
    names_in_month,
    names_of,
    with_words_in_turn,
)
from publishing.settings.values import Date, KindName, LevelName, Name, Slug, Words, listed

FONT = FileType([".ttf"], checked_font)
LOGO = FileType([".svg", ".png", ".jpg", ".jpeg"], logo_from, MOST_MEGABYTES)
ISSUES = "issues"
"""The one series of numbers in a paper that does not number by kind."""
DAY_NAMES = dict(zip(WEEKDAYS, calendar.day_name, strict=True))


def _language(value: str) -> str:
    return str(captions_for(value).locale).replace("_", "-")


def _as_typed(parse: Callable[[object], float]) -> BeforeValidator:
    """A length keeps its unit."""
    return BeforeValidator(lambda value: parse(value) and str(value))


def _by_kind(value: object) -> object:
    return {"classic": value} if isinstance(value, str) else value


def level_names_key() -> Any:
    """A book has it too."""
    return key(
        "Word for {}",
        more='A table, as in `{ expert = "Fiendish" }`.',
        default={},
        choices=[each.name for each in LEVELS],
        blank="by language",
        topic=Topic("level-names", "Your own words for the levels", folded=True),
    )


class Show(Keys):
    """The parts of the artwork, each of which can be switched off."""

    name: StrictBool = key("Show the name", default=True)
    title: StrictBool = key("Show the title", default=True)
    number: StrictBool = key("Show the number", default=True)
    date: StrictBool = key("Show the date", default=True)
    level: StrictBool = key("Show the level", default=True)
    stars: StrictBool = key("Show the stars", default=True)
    grid: StrictBool = key("Show the grid", default=True)
    byline: StrictBool = key("Show a setter's name and title", default=True)
    rules: StrictBool = key(
        "Show the rules", "A rule with no figure is always shown.", default=True
    )
    tips: StrictBool = key("Show the tips", default=True)
    notes: StrictBool = key("Show the notes", default=True)
    credit: StrictBool = key("Show the credit", default=True)
    answer: StrictBool = key("Show the answer", default=True)


class Player(Keys):
    """The help that the player on the web gives readers, and its colour."""

    check: StrictBool = key("Readers may check their entries", default=True)
    hints: StrictBool = key("Readers may ask for hints", default=True)
    prize: StrictBool = key(
        "Prize puzzle: no checks and no hints until its answer is out",
        "Either would give the answer away, so it is on whenever one of them is off. It holds in "
        "every paper that prints the puzzle.",
        default=False,
    )
    count: StrictBool = key(
        "Count readers' starts and solves", "No cookie, address or id is stored.", default=True
    )
    color: Annotated[str, BeforeValidator(values.parse_color)] | None = key(
        "Colour of the player", default=None, example="#b00020"
    )

    @model_validator(mode="before")
    @classmethod
    def _either_makes_a_prize(cls, given: object) -> object:
        if isinstance(given, dict) and False in (given.get("check"), given.get("hints")):
            return given | {"prize": True}
        return given


class Publication(Keys):
    name: Name = key("Name", example="Harbour Gazette", topic=Topic("paper", "The paper"))
    slug: Slug = key(
        "Slug",
        "Begins each file's name, and never changes.",
        more="Lower-case letters, digits, `-` and `_`.",
        example="from the name",
    )
    timezone: Annotated[str, BeforeValidator(values.parse_timezone)] = key(
        "Time zone",
        more="An IANA name, as in `Europe/London`. It decides what today is.",
        default="UTC",
        sort="text",
        choices=values.usual_timezones,
    )
    start: Date = key("First issue")
    end: Date | None = key(
        "Last issue",
        "Empty if it goes on.",
        more="Its answer comes as a file of its own.",
        default=None,
    )
    follows: Slug | None = key(
        "Puzzles",
        more="The slug of the paper whose puzzles it prints, in place of a schedule.",
        default=None,
        sort="choice",
        blank="its own",
    )

    week: Week | None = key(
        "The week",
        more="For each of `mon` to `sun`, a [slot](#slots) or a list of up to 12.",
        default=None,
        topic=Topic("week", "The week"),
    )
    every: Annotated[StrictInt, Field(ge=1, le=52)] = key(
        "Every how many weeks",
        "2 for a fortnightly.",
        more="It counts Monday-to-Sunday weeks from that of `start`, for `week` alone.",
        default=1,
    )
    month: Month = key(
        "Days of the month",
        "Each takes the place of that day of the week.",
        more="Slots for `1` to `31`, `last`, `first-mon` to `fourth-sun`, and `last-mon` to "
        "`last-sun`. Where two meet, the earlier in this list wins.",
        default={},
        noun="day of the month",
        topic=Topic("special", "Days of the month, and special dates", folded=True),
    )
    dates: Dates = key(
        "Special dates",
        "These win over both. With no issue here, the paper's followers have none either.",
        more="Slots for up to 1,000 dates.",
        default={},
        noun="special date",
    )
    days: Days = key(
        "Days of the week",
        more='Also the keys of `month`, as in `["thu", "first-sat"]`.',
        default=None,
        choices=DAY_NAMES,
        blank="all",
        topic=Topic("follower", "Which of its leader's days", "With none chosen, it takes all."),
    )
    delay: Annotated[StrictInt, Field(ge=0, le=3660)] = key(
        "Days later",
        "Second rights: it prints what its leader printed so long before. 364 keeps the weekday.",
        default=0,
        blank="the same day",
    )
    skip: Annotated[tuple[Date, ...], BeforeValidator(listed)] = key(
        "Dates without an issue",
        default=(),
        example="2027-12-25, 2028-01-01",
        topic=Topic("skip", "Holidays", folded=True),
    )

    width: Annotated[str, _as_typed(values.parse_width)] = key(
        "Width",
        "Or 82mm, 234pt, 19p6.",
        more="From 1.25 to 12 inches.",
        default="3.25in",
        topic=Topic("look", "The page"),
    )
    height: Annotated[str, _as_typed(values.parse_height)] | None = key(
        "Height",
        "Puts each issue on one page.",
        more="Up to 24 inches.",
        default=None,
        blank="as needed",
    )
    language: Annotated[str, AfterValidator(_language)] = key(
        "Language",
        more="`en`, `de`, `es`, `fr`, `it`, `nl` or `pt`. A region, as in `en-GB`, changes how "
        "dates read. The translations are model-written.",
        default="en",
        choices=language_names,
    )
    title: Words | None = key("Title", default=None, blank="by kind")
    credit: Words = key("Credit", "The line at the foot.", default="", blank="none")
    logo: str | None = key("Logo", "SVG, PNG or JPEG.", default=None, file=LOGO)
    show: Show = key("Parts", default=Show(), topic=Topic("show", "Parts of the page", folded=True))
    font: str | None = key(
        "Font",
        "TrueType, in place of Source Sans Pro.",
        default=None,
        file=FONT,
        topic=Topic("fonts", "Your own fonts", folded=True),
    )
    bold_font: str | None = key("Bold font", "TrueType, for headings.", default=None, file=FONT)
    level_names: dict[LevelName, Name] = level_names_key()
    rules: Annotated[dict[KindName, Words], BeforeValidator(_by_kind)] = key(
        "Rules for {}",
        more="A line for classic puzzles, or a table of lines by kind.",
        default={},
        choices=list(KINDS),
        blank="by language",
        topic=Topic(
            "rules",
            "Your own line of rules",
            "{symbols} becomes “the digits 1 to 9”, or the puzzle's own symbols.",
            folded=True,
        ),
    )

    public: StrictBool = key(
        "Open the player and the feed to readers",
        more="It needs `timezone`.",
        default=False,
        topic=Topic("player", "On the web"),
    )
    embargo: StrictBool = key(
        "Its followers show readers nothing before this paper does",
        more="So they show nothing while it is private. It is for a leader's file.",
        default=True,
    )
    player: Player = key("The player", default=Player())

    formats: Annotated[tuple[str, ...], BeforeValidator(values.parse_formats)] = key(
        "Formats",
        default=("pdf",),
        choices={each: each.upper() for each in values.FORMATS},
        topic=Topic("delivery", "Files and delivery"),
    )
    approval: StrictBool = key(
        "An editor approves each issue before a client or a reader gets it",
        more="A leader's holds for its followers too.",
        default=False,
    )
    answer_file: StrictBool = key("Answers as a file of their own too", default=False)
    file_name: Annotated[str, BeforeValidator(values.parse_file_name)] | None = key(
        "File name", "Also {date:%d%m%y}, {number:04}.", default=None, blank="{slug}-{date}"
    )
    days_ahead: Annotated[StrictInt, Field(ge=1, le=366)] = key(
        "Days ahead", "How early an issue is assigned and sent.", default=7
    )
    printing_condition: Annotated[str, BeforeValidator(values.parse_condition)] | None = key(
        "Printing condition",
        "Ask your printer.",
        more="What the PDFs say they are made for, by its name in the ICC's registry: "
        "`CGATS TR 002` in an American time zone, and else `IFRA26`.",
        default=None,
        blank="by time zone",
    )
    deliver_to: Annotated[
        Written | tuple[Written, ...] | None, BeforeValidator(parse_deliver_to)
    ] = key(
        "Destinations",
        "Each is a folder, or begins with sftp://, ftps://, s3://, mailto: or https://.",
        more="One, or a list of up to 20. With a password, it is a table of `url` and `secret`.",
        default=None,
        noun="destination",
    )

    numbering: Literal["issue", "kind"] = key(
        "Numbers count",
        more="`issue`, or `kind` to give each kind of puzzle its own series.",
        default="issue",
        choices={"issue": "issues", "kind": "the puzzles of each kind"},
        topic=Topic("takeover", "Numbers, and taking over from another supplier", folded=True),
    )
    first_number: Annotated[int | dict[str, int], BeforeValidator(values.parse_numbers)] = key(
        "Number of the first issue",
        "By kind, as in classic=1204, killer=310.",
        more="Above 1 it needs `previous`, if only as `[]`.",
        default=1,
        sort="text",
    )
    previous: Annotated[
        tuple[Previous, ...], BeforeValidator(listed), Field(max_length=MOST_SLOTS)
    ] = key(
        "The former supplier's last puzzles",
        "The first issue prints their answers.",
        more="Each is a puzzle, or a table of `puzzle`, `kind`, `symbols`, and its `regions`, "
        "`cages` or `marks`.",
        default=(),
        noun="last puzzle",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Keys that are each right, but not together."""

        def refuse(at: str, code: str, words: str, **values: Any) -> NoReturn:
            raise RequestError(words, code=code, at=at, **values)

        tables = " and ".join(f"[{x}]" for x in ("week", "month", "dates") if getattr(self, x))
        if not (self.week or self.follows or any((*self.month.values(), *self.dates.values()))):
            words = "is missing; give a [week] table, a [month] table, or follows = SLUG"
            refuse("week", "no_schedule", words)
        if tables and self.follows:
            words = "stands in place of {tables}; give only one of them"
            refuse("follows", "two_schedules", words, tables=tables)
        if self.every > 1 and not self.week:
            words = "counts the weeks in which [week] holds, so it needs that table"
            refuse("every", "needs_week", words)
        if self.days and not self.follows:
            words = "chooses among a leader's days, so it needs {@follows}; a paper's own days are "
            refuse("days", "needs_leader", words + "those of its [week] and [month]")
        if self.delay and not self.follows:
            refuse("delay", "needs_leader", "counts from a leader's dates, so it needs {@follows}")
        if isinstance(self.first_number, dict) and not self.by_kind:
            refuse("first_number", "needs_kinds", "can name kinds only if {@numbering} is by kind")
        if self.follows and not self.embargo:
            refuse("embargo", "needs_followers", "can be lifted only by the paper's leader")
        if self.follows == self.slug:
            refuse("follows", "follows_itself", "names the publication itself")
        if self.end and self.end < self.start:
            words = "must not be before {@start}, {start}"
            refuse("end", "before_start", words, start=self.start)
        if self.public and "timezone" not in self.model_fields_set:
            words = "is required for a public publication, to decide when a puzzle may be seen"
            refuse("timezone", "needs_timezone", words)
        if self.first_numbers and "previous" not in self.model_fields_set:
            words = "is required when {@first_number} is above 1; list the former supplier's last "
            refuse("previous", "needs_previous", words + "puzzles, or write previous = []")
        if self.height and not self.show.grid:
            refuse("height", "needs_grid", "is for a page that shows the grid")
        if self.bold_font and not self.font:
            refuse("bold_font", "needs_font", "needs {@font} as well")
        return self

    def written(self) -> dict[str, Any]:
        written = super().written()
        # These must be given then, even as their defaults.
        written |= {"timezone": self.timezone} if self.public else {}
        written |= {"previous": written.get("previous", [])} if self.first_numbers else {}
        return written

    def _for_toml(self) -> dict[str, Any]:
        """Dates are TOML's own, and a slot that has only a level is that word."""
        written = self.written()
        dates = {"start": self.start, "end": self.end, "skip": list(self.skip)}
        written |= {name: value for name, value in dates.items() if value}
        for table in written.keys() & {"week", "month", "dates"}:
            for day, slots in written[table].items():
                short = [each["level"] if each.keys() == {"level"} else each for each in slots]
                is_a_word = len(short) == 1 and isinstance(short[0], str)
                written[table][day] = short[0] if is_a_word else short
        return written

    @property
    def captions(self) -> Captions:
        return captions_for(self.language)

    @property
    def addresses(self) -> tuple[Address, ...]:
        return addresses_of(self.deliver_to)

    @property
    def by_kind(self) -> bool:
        return self.numbering == "kind"

    def series_of(self, kind: str) -> str:
        """The name of the series in which such a puzzle is numbered."""
        return kind if self.by_kind else ISSUES

    @property
    def first_numbers(self) -> dict[str, int]:
        """By series, those above 1."""
        given = self.first_number
        numbers = given if isinstance(given, dict) else {self.series_of("classic"): given}
        return {series: number for series, number in numbers.items() if number > 1}

    def label(self, number: int | str, slot: int) -> str:
        """Puzzles that share their issue's number are told apart as their files are."""
        return f"{number} ({slot})" if slot > 1 and not self.by_kind else str(number)

    def slots_on(self, day: date) -> tuple[Slot, ...]:
        """What its own schedule calls for, whether or not the paper appears on that date."""
        if day in self.dates:
            return with_words_in_turn([*self.dates.values()], [*self.dates].index(day), 0)
        return self.usual_slots_on(day)

    def usual_slots_on(self, day: date) -> tuple[Slot, ...]:
        """The same, but for `[dates]`."""
        for name in names_in_month(day) if self.month else ():
            if name in self.month:
                months = 12 * (day.year - self.start.year) + day.month - self.start.month
                return with_words_in_turn([*self.month.values()], [*self.month].index(name), months)
        weeks = ((day - self.start).days + self.start.weekday()) // 7
        if not self.week or weeks % self.every:
            return ()
        if not any(slot.word for slot in self.week.on(day)):
            return self.week.on(day)
        # A round begins on the weekday of the start, so that the first issue has the first word.
        week = [self.week.on(self.start + timedelta(ahead)) for ahead in range(7)]
        rounds, index = divmod((day - self.start).days, 7)
        return with_words_in_turn(week, index, rounds // self.every)

    def takes(self, day: date) -> bool:
        """Whether `days` lets it print its leader's puzzles of this date."""
        return self.days is None or any(name in self.days for name in names_of(day))

    @property
    def goes_by_months(self) -> bool:
        return bool(self.month or set(self.days or ()).difference(WEEKDAYS))

    @property
    def condition(self) -> str:
        """The printing condition that its PDFs name: by default, the newsprint of its continent."""
        in_america = self.timezone.startswith(("America/", "US/", "Canada/"))
        return self.printing_condition or ("CGATS TR 002" if in_america else "IFRA26")

    def level_name(self, level: str) -> str:
        return self.level_names.get(level, self.captions.levels[level])

    def title_for(self, grid: Grid) -> str:
        return self.captions.titles[grid.kind] if self.title is None else self.title

    def rules_for(self, grid: Grid) -> str:
        """An own line is for one kind only, as it would leave out what another kind adds."""
        return self.captions.rules_for(grid, self.rules.get(grid.kind))

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()
