"""Resuming after a restore: what clients hold, and which answers they are given."""

import json
import random
from contextlib import suppress
from datetime import timedelta

import pytest

import gridpress
from app.actions import backups
from app.actions.downloads import list_outstanding
from gridpress.errors import RequestError
from models.refusals import ConflictError, NothingToDoError, OnHoldError
from models.stock.puzzles import store_puzzles
from models.stock.selection import Selection
from models.stock.uses import Purpose, claim, stream_used
from publishing.calendar.files import pages_of
from publishing.calendar.store import read_calendar
from publishing.pages.artwork import artwork_for
from publishing.settings.schedule import Slot
from scheduler.delivery import Courier
from tests.clients import Client
from tests.newsroom import EASY_WEEK, contents, march
from tests.tools import each_seed

DAILY = {"week": EASY_WEEK | {"sun": "easy"}, "formats": ["json"], "days_ahead": 2}


def client_of(newsroom, server_for, kind):
    if kind == "folder":
        return Client("out", lambda: contents(newsroom.out))
    return server_for(kind).new_client()


def issues_at(client):
    """By date, the record of each slot."""
    found = {}
    for name, data in client.files().items():
        if name != "manifest.json":
            record = json.loads(data)
            found.setdefault(record["date"], {})[record["slot"]] = record
    return found


def issue_at(client, day):
    return issues_at(client)[str(march(day))][1]


def work_through(newsroom, first, last):
    for day in range(first, last + 1):
        newsroom.set_today(march(day))
        newsroom.deliver()


def left_out(newsroom):
    return [each.date.day for each in backups.answers_left_out(newsroom.call)]


def sell(newsroom, name, count):
    newsroom.restock({Slot(level="easy"): count})
    newsroom.do(claim, name, Selection(), count)
    with newsroom.engine.connect() as connection:
        return [each.fingerprint for each in stream_used(connection, Purpose.CLAIM, name)]


def test_a_mail_client_gets_corrections_and_no_answer_until_the_editor_gives_the_puzzle(
    stocked, server_for, back_up
):
    server = server_for("mail")
    stocked.add(**DAILY, deliver_to=(client := server.new_client()).url)
    stocked.deliver()
    restore = back_up()
    stocked.swap(march(3))  # It was assigned in the backup, but readers get another.
    work_through(stocked, 1, 3)
    printed, received = issue_at(client, 3), len(server.inboxes[client.url])
    restore()
    with pytest.raises(OnHoldError):
        stocked.deliver()
    (paper,) = backups.resume(stocked.call).papers
    assert (paper.first, paper.last, paper.recovered) == (march(1), march(5), [])
    stocked.deliver()
    subjects = [each["Subject"] for each in server.inboxes[client.url][received:]]
    assert [each.startswith("Correction") for each in subjects] == [True] * 3
    assert (issue_at(client, 4)["answers"], left_out(stocked)) == ([], [2, 3])
    assert issue_at(client, 5)["answers"][0]["solution"] == issue_at(client, 4)["solution"]

    with pytest.raises(ConflictError, match="used for something else"):
        backups.record_printed(stocked.call, "gazette", march(3), [issue_at(client, 5)["puzzle"]])
    with pytest.raises(RequestError, match="issue of 2027-03-02"):
        backups.record_printed(stocked.call, "gazette", march(3), [json.dumps(issue_at(client, 2))])
    backups.record_printed(stocked.call, "gazette", march(3), [printed["puzzle"]])
    stocked.deliver()
    assert issue_at(client, 4)["answers"][0]["solution"] == printed["solution"]
    assert left_out(stocked) == [2]
    with pytest.raises(NothingToDoError):
        backups.record_printed(stocked.call, "gazette", march(3), [], as_assigned=True)


@pytest.mark.parametrize(("kind", "extension"), [("sftp", "json"), ("folder", "txt")])
def test_a_destination_gives_back_the_swaps_skips_and_puzzles_since_the_backup(
    stocked, server_for, back_up, kind, extension
):
    client = client_of(stocked, server_for, kind)
    stocked.add(**DAILY | {"formats": [extension]}, deliver_to=client.entry)
    stocked.deliver()
    restore = back_up()
    stocked.swap(march(2))
    stocked.skip(march(5))
    work_through(stocked, 1, 6)

    def pages():
        files = client.files().items()
        return {name: data for name, data in files if name != "manifest.json"}

    before = pages()
    restore()
    (paper,) = backups.resume(stocked.call).papers
    assert [day.day for day in paper.recovered] == [1, 2, 3, 4, 6, 7, 8]
    stocked.deliver()
    assert (pages(), left_out(stocked), stocked.problems()) == (before, [], "")


def test_what_a_folder_cannot_give_back_stays_there_and_is_never_made_again(stocked, back_up):
    stocked.sql("INSERT INTO uses SELECT id, 'published', 'elsewhere' FROM puzzles")
    stocked.add(**DAILY | {"formats": ["txt"], "answer_file": True}, deliver_to="out")
    restore = back_up()
    work_through(stocked, 1, 3)
    ((lost,),) = stocked.sql("SELECT puzzle FROM puzzles JOIN editions ON id = puzzle_id LIMIT 1")
    past = {name: data for name, data in contents(stocked.out).items() if "-03-02" in name}
    restore()
    backups.resume(stocked.call)
    work_through(stocked, 3, 4)
    assert len(past) == 2 and past.items() <= contents(stocked.out).items()
    assert not (stocked.out / "gazette-2027-03-04-answer.txt").exists()
    assert (stocked.out / "gazette-2027-03-05-answer.txt").exists()
    assert stocked.problems() == ""

    twin = gridpress.grade(lost.translate(str.maketrans("12", "21")))
    (twin_id,) = stocked.do(store_puzzles, [twin]).values()
    assert stocked.sql(f"SELECT purpose FROM uses WHERE puzzle_id = {twin_id}") == [("retired",)]


def test_a_destination_that_cannot_be_read_vouches_for_nothing(
    stocked, server_for, back_up, monkeypatch
):
    server = server_for("sftp")
    stocked.add(**DAILY, deliver_to=(client := server.new_client()).url)
    stocked.deliver()
    back_up()()
    monkeypatch.setenv(*next(iter(server.wrong_login.items())))
    (paper,) = backups.resume(stocked.call).papers
    assert (list(paper.unread), paper.recovered, left_out(stocked)) == ([client.url], [], [1])


def test_a_paper_that_was_lost_altogether_is_doubted_when_it_is_added_again(
    stocked, server_for, back_up
):
    restore, server = back_up(), server_for("mail")
    stocked.add(**DAILY, deliver_to=(client := server.new_client()).url)
    work_through(stocked, 1, 2)
    restore()
    backups.resume(stocked.call)
    stocked.add(**DAILY, deliver_to=client.url)
    stocked.deliver()
    assert all(each["Subject"].startswith("Correction") for each in server.inboxes[client.url][4:])
    assert issue_at(client, 3)["answers"] == []


@each_seed(12)
def test_no_restore_uses_a_puzzle_twice_or_leaves_a_wrong_file_or_answer(
    stocked, server_for, back_up, seed
):
    chance, today = random.Random(seed), march(1)
    kinds = chance.sample(["folder", "sftp", "mail"], 3)
    clients = {
        slug: client_of(stocked, server_for, kind)
        for slug, kind in zip(("gazette", "echo", "courier"), kinds, strict=True)
    }
    week = DAILY["week"] | {"wed": ["easy", "easy"]}
    for slug, client in clients.items():
        source = {"follows": "gazette", "week": None} if slug == "echo" else {"week": week}
        name = chance.choice([None, f"{slug}{{number:03}}"])
        stocked.add(slug, **DAILY | source, file_name=name, deliver_to=client.entry)
    # A client may have printed today's issue before a correction to it came, or after.
    prints_early = {slug: chance.random() < 0.5 for slug in clients}
    in_print, owners, sales = {slug: [] for slug in clients}, {}, iter(range(99))

    def use(fingerprint, owner):
        assert owners.setdefault(fingerprint, owner) == owner

    def go_to_press(*, early):
        for slug in (slug for slug in clients if prints_early[slug] == early):
            if issue := issues_at(clients[slug]).get(str(today)):
                for slot, record in issue.items():
                    use(record["fingerprint"], (slug == "courier", today, slot))
                    for answer in record["answers"]:
                        solved = in_print[slug][-1][answer["slot"]]
                        assert answer["solution"] == solved["solution"], (slug, today)
                        assert answer["number"] == solved["number"], (slug, today)
                in_print[slug].append(issue)

    def sleep():
        nonlocal today
        go_to_press(early=False)
        stocked.set_today(today := today + timedelta(1))
        go_to_press(early=True)

    def deliver():
        stocked.deliver()
        assert stocked.problems() == ""
        for slug, client in clients.items():
            held = {day: issue for day, issue in issues_at(client).items() if day >= str(today)}
            assert held == issues_due(stocked, slug, today), (slug, today)

    def work(steps):
        for _ in range(steps):
            slug, day = chance.choice(list(clients)), today + timedelta(chance.randint(1, 2))
            with suppress(RequestError):  # The day may have no issue, or none to bring back.
                match chance.choice(["swap", "skip", "undo", "sell", "sleep", "sleep"]):
                    case "swap":
                        stocked.swap(day, slug)
                    case "skip":
                        stocked.skip(day, slug)
                    case "undo":
                        for ahead in (1, 2):
                            with suppress(RequestError):
                                stocked.skip(today + timedelta(ahead), slug, undo=True)
                    case "sell":
                        for fingerprint in sell(stocked, name := f"pack {next(sales)}", 3):
                            use(fingerprint, name)
                    case "sleep":
                        sleep()
            deliver()

    deliver()
    go_to_press(early=True)
    for _ in range(2):
        work(3)
        restore = back_up()
        work(6)
        for _ in range(chance.choice([0, 0, 1, 3])):
            sleep()
        restore()
        backups.resume(stocked.call)
        deliver()
        sleep()
        deliver()
    for _ in range(2):
        sleep()
        deliver()
    assert all(any(issue[1]["answers"] for issue in each) for each in in_print.values())


def issues_due(newsroom, slug, today):

    with newsroom.engine.connect() as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        pages = list(pages_of(calendar, paper, today, today + timedelta(DAILY["days_ahead"])))
        artwork = artwork_for(connection, paper, pages)
    files = {page.stem: artwork.file(page, "json") for page in pages}
    return issues_at(Client("", lambda: files))


def test_a_pass_before_the_new_stock_is_made_leaves_no_conflict(stocked, server_for, back_up):
    stocked.add(**DAILY, deliver_to=(client := server_for("sftp").new_client()).url)
    stocked.deliver()
    restore = back_up()
    work_through(stocked, 2, 3)
    lost = issue_at(client, 5)
    client.leave("gazette-2027-03-05.json", b"As good as a PDF: it gives no puzzle back.")
    restore()
    backups.resume(stocked.call)
    courier = Courier(stocked.engine, stocked.call.settings)
    courier.make_a_pass(stocked.now)
    courier.wait()
    stocked.deliver()
    assert stocked.problems() == "" and issue_at(client, 5)["puzzle"] != lost["puzzle"]


@pytest.mark.parametrize("written_since", [False, True])
def test_a_paper_that_is_sent_by_hand_lists_its_coming_files(stocked, back_up, written_since):
    stocked.add(**DAILY, answer_file=True)
    stocked.daily(march(1), march(3))
    stocked.set_today(march(2))
    restore = back_up()
    if written_since:
        stocked.swap(march(3))
        stocked.daily(march(3))
    restore()
    (paper,) = backups.resume(stocked.call).papers
    assert (paper.first, paper.last) == (march(2), None)
    _, listed = list_outstanding(stocked.call, "gazette")
    to_send = {file.name[16:-5]: bool(file.page) for file in listed.by_hand}
    # A folder that shows no work since the backup may be a stale copy, and so proves nothing.
    assert to_send == {"02": True, "03": True, "03-answer": written_since}
    stocked.daily(march(3))
    assert (stocked.out / "gazette-2027-03-03-answer.json").exists() == written_since
