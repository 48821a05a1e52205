"""Second rights, approval, reserved puzzles, numbers by kind and restores, all at random.

It is judged by what three clients hold when each day goes to press.
"""

import json
import os
import random
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

import gridpress
from app.actions import backups, issues, tracing
from gridpress.errors import RequestError
from gridpress.formats.entries import ReadOptions
from models.refusals import ConflictError
from publishing.settings.schedule import WEEKDAYS
from tests.newsroom import MONDAY
from tests.tools import each_seed

SEEDS = int(os.environ.get("CALENDAR_SEEDS", 3))
DAY = timedelta(days=1)
SMALL = {"level": "easy", "kind": "6x6"}


def facts(record):
    answers = [(each["number"], each["solution"]) for each in record["answers"]]
    return record["date"], record["slot"], record["number"], record["fingerprint"], *answers


class Syndicate:
    def __init__(self, newsroom, seed):
        self.newsroom, self.chance, self.today = newsroom, random.Random(seed), MONDAY
        self.delay = self.chance.choice([1, 2, 4])
        self.approved = set()
        self.reserved, self.placed = set(), set()
        self.printed = defaultdict(list)
        newsroom.set_today(MONDAY - DAY)
        slots = ["easy"], ["easy"], [SMALL], ["easy", SMALL], [SMALL, "easy", "easy"]
        week = {day: self.chance.choice(slots) for day in self.chance.sample(WEEKDAYS, 6)}
        self.papers = {
            "gazette": {"week": week, "approval": True},
            "echo": {"follows": "gazette", "approval": self.chance.random() < 0.5},
            "late": {"follows": "gazette", "delay": self.delay, "approval": seed % 2 == 1},
        }
        for slug, keys in self.papers.items():
            keys["numbering"] = "kind" if slug == "late" else self.chance.choice(["kind", "issue"])
            sent = {"formats": ["json"], "deliver_to": slug, "days_ahead": 4}
            (newsroom.folder / slug).mkdir()
            newsroom.add(slug, **keys, **sent)

    def held(self, slug):
        files = (self.newsroom.folder / slug).glob(f"{slug}-*.json")
        return {file.name: json.loads(file.read_text()) for file in files}

    def approve(self, slug, last):
        call = self.newsroom.call
        with suppress(RequestError):  # It may need none.
            for day in issues.approve(call, slug, MONDAY, last):
                shown = issues.look_up_issue(call, slug, str(day))
                self.approved |= {(slug, facts(each)) for each in shown}

    def deliver(self):
        """No file may leave that an editor has not seen as it is."""
        before = {slug: self.held(slug) for slug in self.papers}
        self.newsroom.deliver()
        assert self.newsroom.problems() == ""
        seen = {each[3] for _, each in self.approved}
        assigned = {
            x for (x,) in self.newsroom.sql("SELECT puzzle_id FROM editions WHERE leader_id = 1")
        }
        for slug, keys in self.papers.items():
            for name, record in self.held(slug).items():
                if record != before[slug].get(name):
                    assert not keys["approval"] or (slug, facts(record)) in self.approved, name
                    assert record["id"] not in assigned or record["fingerprint"] in seen, name

    def go_to_press(self):
        for slug in self.papers:
            self.approve(slug, self.today + self.chance.choice([0, 1, 3]) * DAY)
        self.deliver()
        for slug in self.papers:
            todays = (x for x in self.held(slug).values() if x["date"] == str(self.today))
            if issue := sorted(todays, key=lambda record: record["slot"]):
                self.printed[slug].append(issue)
        self.newsroom.set_today(self.today)
        self.today += DAY

    def act(self):
        chance, newsroom = self.chance, self.newsroom
        slug, day = chance.choice(list(self.papers)), self.today + chance.randint(0, 3) * DAY
        match chance.choice(["swap", "swap", "skip", "undo", "approve", "set", "press", "press"]):
            case "swap":
                newsroom.swap(day, slug)
            case "skip":
                newsroom.skip(day, slug)
            case "undo":
                newsroom.skip(day, slug, undo=True)
            case "approve":
                self.approve(slug, day)
            case "set":
                # Two are reserved, and the second must stay unused.
                new = list(gridpress.generate("easy", 2, seed=chance.randrange(10**6, 10**9)))
                ids = [
                    tracing.reserve(newsroom.call, x.puzzle, ReadOptions(), "A", "") for x in new
                ]
                self.reserved |= {each.fingerprint for each in new}
                issues.set_puzzle(newsroom.call, slug, day, puzzle=ids[0], any_kind=True)
                self.placed.add(new[0].fingerprint)
            case "press":
                self.go_to_press()

    def work(self, steps):
        for _ in range(steps):
            with suppress(RequestError, ConflictError):
                self.act()
            self.deliver()


@each_seed(SEEDS)
def test_no_repeat_no_unapproved_file_no_follower_ahead_and_no_wrong_answer(
    newsroom, back_up, seed
):
    syndicate = Syndicate(newsroom, seed)
    syndicate.deliver()
    syndicate.work(12)
    if is_restored := seed % 3 != 2:
        restore = back_up()
        syndicate.work(6)
        restore()
        backups.resume(newsroom.call)
    syndicate.work(8)
    while syndicate.today < MONDAY + 9 * DAY:
        syndicate.go_to_press()

    dates = {}
    for slug, printed in syndicate.printed.items():
        puzzles = [record for issue in printed for record in issue]
        dates[slug] = {each["fingerprint"]: each["date"] for each in puzzles}
        assert len(dates[slug]) == len(puzzles), "a paper repeats a puzzle"
        assert dates[slug].keys() & syndicate.reserved <= syndicate.placed
        for before, issue in zip([[], *printed], printed, strict=False):
            answers = [(x["number"], x["solution"]) for record in issue for x in record["answers"]]
            owed = [(record["number"], record["solution"]) for record in before]
            assert sorted(answers) == sorted(owed) or (is_restored and not answers), issue[0][
                "date"
            ]
        if syndicate.papers[slug]["numbering"] == "kind" and not is_restored:
            for kind in ("classic", "6x6"):
                numbers = [each["number"] for each in puzzles if each["kind"] == kind]
                assert numbers == list(range(1, len(numbers) + 1))
    shared = dates["late"].keys() & dates["gazette"].keys()
    days = [(dates["gazette"][each], dates["late"][each]) for each in shared]
    assert days and all(int(late[-2:]) - int(first[-2:]) == syndicate.delay for first, late in days)
