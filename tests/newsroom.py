"""A newsroom for tests: a real database, real puzzles, and a clock that can be set."""

import itertools
import json
from datetime import UTC, date, datetime

import gridpress
from app.actions import delivery, issues
from app.actions.call import Call, Caller
from models.settings import Settings
from models.stock.puzzles import store_puzzles
from publishing.delivery.status import delivery_status
from publishing.papers import add_publication, update_publication
from publishing.settings.file import read_publication
from publishing.stock import with_stock

MONDAY = date(2027, 3, 1)
SIX_DAYS = {
    "mon": "beginner",
    "tue": "easy",
    "wed": "easy",
    "thu": "medium",
    "fri": "medium",
    "sat": "hard",
}
EASY_WEEK = dict.fromkeys(SIX_DAYS, "easy")
OLD_PUZZLE = ".....342.98.627.532.3.54.7.5.1.7.36.6..9.5..4.98.3.5.7.4.58.6.285.369.41.167....."
OLD_ANSWER = "175893426984627153263154978521478369637915284498236517749581632852369741316742895"
OLD_JIGSAW = {
    "puzzle": "8.739.41.....4176........8.......87....8.9....81.......3........9872.....15.386.7",
    "regions": "112233333411222333411122223441555666441555666447555686477799986777799888799998888",
}


def march(day):
    return date(2027, 3, day)


def toml_value(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False)


def write_publication(folder, slug="gazette", **keys):
    """A key that is None is left out."""
    week = {} if keys.get("follows") else {"week": SIX_DAYS}
    keys = {"slug": slug, "name": "Harbour Gazette", "start": MONDAY} | week | keys
    lines = (f"{key} = {toml_value(value)}\n" for key, value in keys.items() if value is not None)
    path = folder / "publication.toml"
    path.write_text("".join(lines), encoding="utf-8")
    return path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def manifest(folder):
    return {
        each["file"]: each for each in json.loads((folder / "manifest.json").read_text())["files"]
    }


def assert_continuous(records, first_number=1, previous=()):
    """In one paper's puzzles from its start, numbers have no gaps and answers are in place."""
    ordered = sorted(records, key=lambda record: (record["date"], record["slot"]))
    by_date = (
        list(group) for _, group in itertools.groupby(ordered, lambda record: record["date"])
    )
    owed = list(previous)
    for number, issue in enumerate(by_date, first_number):
        assert [(each["number"], each["slot"]) for each in issue] == [
            (number, slot) for slot in range(1, len(issue) + 1)
        ]
        for slot, record in enumerate(issue):
            expected = owed[slot : slot + 1] + (owed[len(issue) :] if slot == 0 else [])
            assert [answer["solution"] for answer in record["answers"]] == expected, record["date"]
            assert all((answer["number"] or 0) == number - 1 for answer in record["answers"])
        owed = [record["solution"] for record in issue]


class Newsroom:
    def __init__(self, engine, folder):
        self.engine, self.folder = engine, folder
        self.out = folder / "out"
        self.now = datetime(2027, 2, 20, 12, tzinfo=UTC)
        self._seeds = itertools.count()

    @property
    def call(self):
        return Call(Caller(), self.engine, Settings(), self.restock, lambda: self.now)

    def set_today(self, day, hour=12):
        self.now = datetime(day.year, day.month, day.day, hour, tzinfo=UTC)

    def restock(self, missing):
        for slot, count in missing.items():
            new = gridpress.generate(count=count, seed=next(self._seeds), **slot.options().given())
            with self.engine.begin() as connection:
                store_puzzles(connection, list(new))

    def do(self, function, *arguments, **options):
        return with_stock(self.engine, lambda c: function(c, *arguments, **options), self.restock)

    def add(self, slug="gazette", **keys):
        file = read_publication(write_publication(self.folder, slug, **keys))
        return self.do(add_publication, file, self.now)

    def update(self, slug="gazette", *, options=None, **keys):
        file = read_publication(write_publication(self.folder, slug, **keys))
        return self.do(update_publication, file, self.now, **options or {})

    def daily(self, first, last=None, slug="gazette", *, out=None, formats=("json",), **options):
        out = out or self.out
        options |= {"first": first, "last": last, "formats": formats}
        return delivery.write_issues(self.call, slug, out, **options).editions

    def swap(self, day, slug="gazette", **options):
        return issues.swap(self.call, slug, day, **options)

    def skip(self, day, slug="gazette", **options):
        return issues.skip(self.call, slug, day, **options)

    def deliver(self, *slugs, remedy=None):
        """One pass, as the command makes it. Gives what was done, as "replaced NAME"."""
        done = []

        def on_sent(slug, address, sent):
            done.append(f"{sent.action} {sent.file}")

        if remedy:
            delivery.mend(self.call, "gazette", remedy)
        delivery.deliver(self.call, slugs, on_sent)
        return done

    def problems(self):
        """As `status` has them."""
        found = delivery_status(self.engine, self.now, see_folders=True)
        return "\n".join(str(each.as_problem()) for each in found if each.problem)

    def sql(self, statement):
        with self.engine.begin() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def used(self):
        return self.sql("SELECT count(*) FROM uses")[0][0]


def files_of(outcome, action="send"):
    return [file for each in outcome.resend if each.action == action for file in each.files]
