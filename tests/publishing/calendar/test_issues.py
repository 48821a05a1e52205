"""Swaps, skips, edits and followers at random, judged by the files that delivery leaves."""

import json
import os
import random
from datetime import timedelta

from gridpress.errors import RequestError
from models.publishing.deliveries import open_destination
from publishing.calendar.changes import Outcome
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.dispatch import Dispatch
from publishing.settings.addresses import Address
from publishing.settings.schedule import WEEKDAYS
from tests.newsroom import assert_continuous, files_of, manifest, march
from tests.tools import each_seed

# Three weeks that take in the end of a month.
MONDAY = march(22)
DATES = [MONDAY + timedelta(days=ahead) for ahead in range(21)]
OF_A_MONTH = ["last", *map(str, (*range(1, 12), *range(22, 32)))]
OF_A_MONTH += [f"{nth}-{day}" for nth in ("first", "fourth", "last") for day in WEEKDAYS]
SEEDS = int(os.environ.get("CALENDAR_SEEDS", 4))


class Editor:
    def __init__(self, newsroom, seed):
        self.newsroom, self.chance = newsroom, random.Random(seed)
        self.papers = {}
        self.begun = set()
        newsroom.set_today(MONDAY - timedelta(days=1))
        self.add("gazette", **self.schedule(), start=MONDAY)
        self.add("weekly", follows="gazette", start=MONDAY, days=self.chance.sample(WEEKDAYS, 3))
        newsroom.do(assign, "weekly", MONDAY + timedelta(days=9))
        newsroom.do(assign, "gazette", MONDAY + timedelta(days=9))

    def table(self, names, least, most, sizes=(1, 1, 2, 3)):
        days = self.chance.sample(names, self.chance.randint(least, most))
        levels = ["beginner", "easy", "medium"]
        return {day: self.chance.choices(levels, k=self.chance.choice(sizes)) for day in days}

    def schedule(self):
        """A week, every week or every second one, or a month alone; special days beside it."""
        every = self.chance.choice([1, 1, 2, None])
        return {
            "week": every and self.table(WEEKDAYS, 3, 7),
            "every": every,
            "month": self.table(OF_A_MONTH, 0, 4, (0, 1, 2))
            if every
            else self.table(OF_A_MONTH, 8, 12),
            "dates": self.table(DATES, 0, 3, (0, 1, 2)),
        }

    def days(self):
        some = self.chance.sample(WEEKDAYS, self.chance.randint(1, 4))
        return self.chance.choice([None, some, some + self.chance.sample(OF_A_MONTH, 3)])

    def day(self):
        return self.chance.choice(DATES)

    def issue(self, slug):
        """Mostly an assigned date, as any other is seldom accepted."""
        return self.chance.choice(
            [self.day(), *self.newsroom.do(read_calendar, slug).paper(slug).issues]
        )

    def add(self, slug, **keys):
        keys |= {"skip": [self.day()], "first_number": self.chance.choice([1, 500]), "previous": []}
        keys |= {"formats": ["json"], "deliver_to": "out", "days_ahead": 60}
        keys |= {"answer_file": self.chance.random() < 0.3}
        self.newsroom.add(slug, **keys)
        self.papers[slug] = keys

    def edit(self, slug, force):
        edits = [
            {"skip": [self.day(), self.day()]},
            {"end": self.chance.choice([self.day(), None])},
        ]
        edits += [self.schedule() if slug == "gazette" else {"days": self.days()}] * 2
        keys = self.papers[slug] | self.chance.choice(edits)
        options = {"reassign_from": self.chance.choice([None, self.day()]), "force": force}
        outcome = self.newsroom.update(slug, **keys, options=options)
        self.papers[slug] = keys
        return outcome

    def act(self):
        """The outcome, if the action was a change, and whether it was forced."""
        newsroom, chance = self.newsroom, self.chance
        slug, force = chance.choice(list(self.papers)), chance.random() < 0.3
        match chance.choice(["assign", "swap", "skip", "edit"] * 2 + ["follow", "wait", "undo"]):
            case "assign":
                newsroom.do(assign, slug, self.day())
            case "follow" if len(self.papers) < 3:
                start = min(self.day(), self.day())
                self.add(
                    f"echo{len(self.papers)}", follows="gazette", start=start, days=self.days()
                )
            case "wait":
                newsroom.now += timedelta(days=2)
            case "swap":
                return newsroom.swap(
                    self.issue(slug), slug, slot=chance.choice([1, 1, 2]), force=force
                ), force
            case "skip":
                return newsroom.skip(
                    self.issue(slug), slug, followers=chance.random() < 0.3, force=force
                ), force
            case "undo" if skipped := newsroom.do(read_calendar, slug).paper(slug).withdrawn:
                return newsroom.skip(min(skipped), slug, undo=True, force=force), force
            case "edit":
                return self.edit(slug, force), force
        return None, False

    def send_assigned(self, paper):
        """A whole pass would assign ahead too, and leave no change to an unassigned date."""
        engine, out, now = self.newsroom.engine, self.newsroom.out, self.newsroom.now
        stored = self.newsroom.do(open_destination, paper.id, str(out), is_client=True)
        folder = Folder(Address("folder", str(out)), self.newsroom.call.settings)
        Dispatch(engine, engine.begin, stored, folder, lambda _: None).send_due(
            paper.publication, now
        )

    def files(self):
        for slug in self.papers:
            paper = self.newsroom.do(read_calendar, slug).paper(slug)
            if paper.issues and (slug, paper.issues[0]) not in self.begun:
                # Delivery writes no past issue that is older than all in the folder.
                self.begun.add((slug, paper.issues[0]))
                self.newsroom.daily(paper.issues[0], slug=slug)
            self.send_assigned(paper)
        return {path.name: json.loads(path.read_text()) for path in self.newsroom.out.glob("*-20*")}


def solves(solution, puzzle):
    return all(clue in (".", digit) for clue, digit in zip(puzzle, solution, strict=True))


@each_seed(SEEDS)
def test_every_page_answers_its_own_papers_previous_issue(newsroom, seed):
    editor = Editor(newsroom, seed)
    before, retired, changes = editor.files(), set(), 0
    for _ in range(50):
        try:
            outcome, forced = editor.act()
        except RequestError:
            outcome, forced = Outcome(()), False
        after = editor.files()

        differing = {name for name in before | after if before.get(name) != after.get(name)}
        if outcome is None:
            assert not differing & before.keys()
        else:
            assert set(files_of(outcome)) == differing & after.keys()
            assert set(files_of(outcome, "withdraw")) == differing - after.keys()
            dates = [(before | after)[name]["date"] for name in differing if "last" not in name]
            assert forced or all(day > str(newsroom.now.date()) for day in dates)
            changes += bool(differing)

        pages = [record for record in after.values() if "puzzle" in record]
        for slug, keys in editor.papers.items():
            assert_continuous([p for p in pages if p["publication"] == slug], keys["first_number"])
        assert all(solves(page["solution"], page["puzzle"]) for page in pages)
        places = {(page["date"], page["slot"], page["id"]) for page in pages}
        assert len(places) == len({id for *_, id in places}) == len({each[:2] for each in places})
        retired |= {
            id for (id,) in newsroom.sql("SELECT puzzle_id FROM uses WHERE purpose = 'retired'")
        }
        assert not retired & {page["id"] for page in pages}
        before = after
    assert changes >= 3
    assert {
        name for name, e in manifest(newsroom.out).items() if not e["withdrawn"]
    } == before.keys()
