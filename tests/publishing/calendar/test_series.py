"""Swaps, skips, edits and followers at random, judged by the files that delivery leaves."""

import json
import random
from datetime import timedelta

import pytest

from gridpress.errors import RequestError
from models.publishing.deliveries import open_destination
from publishing.calendar.changes import Outcome
from publishing.calendar.editions import assign
from publishing.calendar.loading import read_series
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.unattended import send_due
from publishing.delivery.watch import Watch
from publishing.settings.schedule import Week
from tests.newsroom import MONDAY, assert_continuous, files_of, manifest


class Editor:
    def __init__(self, newsroom, seed):
        self.newsroom, self.chance = newsroom, random.Random(seed)
        self.papers = {}
        self.begun = set()
        newsroom.set_today(MONDAY - timedelta(days=1))
        self.add("gazette", week=self.week())
        newsroom.do(assign, "gazette", MONDAY + timedelta(days=9))

    def week(self):
        days = self.chance.sample(list(Week.model_fields), self.chance.randint(3, 7))
        levels = ["beginner", "easy", "medium"]
        return {
            day: self.chance.choices(levels, k=self.chance.choice([1, 1, 2, 3])) for day in days
        }

    def day(self):
        return MONDAY + timedelta(days=self.chance.randrange(21))

    def issue(self, slug):
        """Mostly an assigned date, as any other is seldom accepted."""
        return self.chance.choice(
            [self.day(), *self.newsroom.do(read_series, slug).paper(slug).issues]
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
        edits += [{"week": self.week()}] * 2 if slug == "gazette" else []
        keys = self.papers[slug] | self.chance.choice(edits)
        options = {"reassign_from": self.chance.choice([None, self.day()]), "force": force}
        outcome = self.newsroom.update(slug, **keys, options=options).outcome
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
                self.add(f"echo{len(self.papers)}", follows="gazette", start=start)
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
            case "undo" if skipped := newsroom.do(read_series, slug).paper(slug).withdrawn:
                return newsroom.skip(min(skipped), slug, undo=True, force=force), force
            case "edit":
                return self.edit(slug, force), force
        return None, False

    def send_assigned(self, paper):
        """A whole pass would assign ahead too, and leave no change to an unassigned date."""
        engine, out, now = self.newsroom.engine, self.newsroom.out, self.newsroom.now
        stored = self.newsroom.do(open_destination, paper.id, str(out), is_client=True)
        list(send_due(engine, engine.begin, paper.slug, stored, Folder(out), Watch(), now))

    def files(self):
        for slug in self.papers:
            paper = self.newsroom.do(read_series, slug).paper(slug)
            if paper.issues and (slug, paper.issues[0]) not in self.begun:
                # Delivery writes no past issue that is older than all in the folder.
                self.begun.add((slug, paper.issues[0]))
                self.newsroom.daily(paper.issues[0], slug=slug)
            self.send_assigned(paper)
        return {path.name: json.loads(path.read_text()) for path in self.newsroom.out.glob("*-20*")}


@pytest.mark.parametrize("seed", range(4))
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
