"""The hold after a restore, at the command line, in the API and on the desk."""

from contextlib import closing

import pytest

import gridpress
from app.actions import backups
from gridpress.generating.request import Request
from models.database import open_engine
from models.logins import first_link
from models.pipeline.batches import get_batch, retry, submit
from models.pipeline.targets import set_target
from models.refusals import OnHoldError
from publishing.settings.schedule import Slot
from tests.newsroom import EASY_WEEK, march
from tests.web import PASSWORD, Web, hidden_fields, problems, refusal, set_up, words_on


@pytest.fixture
def restore(cli, newsroom, new_database, monkeypatch, tmp_path):
    """A function that restores `backup.zip` to a new database, which all then use."""
    engines = []

    def to_a_new_database(*options):
        monkeypatch.setenv("GRIDPRESS_DATABASE_URL", url := new_database())
        engines.append(engine := open_engine(url))
        newsroom.engine = engine
        return cli("restore", tmp_path / "backup.zip", *options)

    yield to_a_new_database
    for engine in engines:
        engine.dispose()


def sell(cli, name, count, status=0):
    options = ("--claim", name, "--limit", count, "--format", "jsonl")
    return cli("export", *options, status=status)


def fingerprints(outcome):
    return {each["fingerprint"] for each in outcome.records}


def test_what_was_sold_since_the_backup_is_not_sold_again(cli, store, restore, tmp_path):
    store(gridpress.generate("easy", 40, seed=1))
    cli("backup", tmp_path / "backup.zip")
    generate = ("generate", "--level", "easy", "--count", 5, "--seed", 7, "--workers", 1)
    cli(*generate)
    sold = fingerprints(sell(cli, "first", 45))
    assert "on hold" in restore().stderr
    assert "`gridpress resume`" in sell(cli, "second", 40, status=1).stderr
    (status,) = cli("status", "--json", status=1).records
    assert (status["on_hold"], status["problem_codes"]) == (True, ["on_hold"])
    assert cli("stock", "--json").records[0]["unused"] == 40
    cli(*generate)
    assert "40 puzzles" in cli("resume", "--dry-run").stdout
    (done,) = cli("resume", "--json").records
    assert done["retired"] == 40
    again = fingerprints(sell(cli, "second", 5))
    assert len(again) == 5 and not again & sold
    assert "not on hold" in cli("resume", status=2).stderr
    cli("status")


@pytest.mark.parametrize("when", ["restore", "resume"])
def test_with_nothing_lost_all_goes_on_as_it_was(cli, store, restore, tmp_path, when):
    store(gridpress.generate("easy", 3, seed=1))
    cli("token", "create", "cms")
    cli("backup", tmp_path / "backup.zip")
    sold, tokens = sell(cli, "pack", 3).stdout, cli("token", "list", "--json").records
    if when == "restore":
        restore("--nothing-lost")
    else:
        restore()
        cli("resume", "--nothing-lost")
    assert sell(cli, "pack", 3).stdout == sold
    assert cli("token", "list", "--json").records == tokens


def test_a_move_does_not_end_the_hold_of_the_database_that_is_moved(cli, store, restore, tmp_path):
    store(gridpress.generate("easy", 3, seed=1))
    sell(cli, "pack", 1)
    for options in ((), ("--nothing-lost",)):
        cli("backup", tmp_path / "backup.zip")
        assert restore(*options, "--json").records[0]["on_hold"]
    assert cli("resume", "--json").records[0]["retired"] == 2


def test_no_batch_makes_again_what_it_made_since_the_backup(cli, newsroom, restore, tmp_path):
    request = Request.parse("easy")
    seeds = {newsroom.do(submit, request, 5, seed=7).seed_of(0)}
    newsroom.do(set_target, request, 9)
    newsroom.sql("UPDATE targets SET batch_id = 1")
    cli("backup", tmp_path / "backup.zip")
    seeds.add(newsroom.do(submit, request, 5, seed=7).seed_of(0))
    for _ in range(2):  # The same backup, twice.
        restore()
        assert cli("resume", "--json").records[0]["batches"] == [1]
        assert newsroom.do(get_batch, 1).status == "cancelled"
        assert "paused" not in cli("status").stdout
        seeds.add(newsroom.do(retry, 1).seed_of(0))
        seeds.add(newsroom.do(submit, request, 5, seed=7).seed_of(0))
    assert len(seeds) == 6


def test_postgres_itself_keeps_the_hold(cli, newsroom, restore, tmp_path):
    newsroom.add(week=EASY_WEEK, deliver_to="out", formats=["json"])
    newsroom.restock({Slot(level="easy"): 5})
    newsroom.daily(march(1), march(2))
    cli("backup", tmp_path / "backup.zip")
    restore()
    for statement in (
        "INSERT INTO uses SELECT id, 'book', 'new' FROM puzzles WHERE NOT used",
        "INSERT INTO issues VALUES (1, '2027-03-03')",
        "INSERT INTO deliveries SELECT * FROM deliveries ON CONFLICT DO NOTHING",
    ):
        with pytest.raises(OnHoldError):
            newsroom.sql(statement)
    newsroom.sql("INSERT INTO uses SELECT id, 'published', 'rival' FROM puzzles WHERE NOT used")
    for command in (
        ("deliver",),
        ("daily", "gazette", "--from", march(1), "--to", march(2), "--out", newsroom.out),
        ("daily", "gazette", "--from", march(9), "--out", newsroom.out),
        ("edition", "swap", "gazette", march(2), "--force"),
        ("book", "Holiday", "--mix", "easy=4", "--out", tmp_path / "book.pdf"),
    ):
        assert "on hold" in cli(*command, status=1).stderr
    assert newsroom.sql("SELECT count(*) FROM batches") == [(0,)]
    cli("edition", "show", "gazette", march(1))


@pytest.fixture
def held(cli, newsroom, restore, tmp_path):
    """A web server on a restored database, the backup's tokens, and the paper's records."""
    newsroom.set_today(march(3))
    newsroom.add(week=EASY_WEEK, public=True, timezone="UTC")
    records = newsroom.daily(march(1), march(6))
    limits = {"desk": (), "client": ("--publication", "gazette")}
    old = {name: cli("token", "create", name, *limits[name]).stdout.strip() for name in limits}
    backups.back_up(newsroom.call, tmp_path / "backup.zip")
    restore()
    newsroom.sql(f"UPDATE restores SET backup_at = '{newsroom.now}'")
    web = Web(newsroom)
    yield web, {n: web.client("/api/v1", Authorization=f"Bearer {old[n]}") for n in old}, records
    web.close()


def test_the_backups_tokens_only_read_until_a_new_one_resumes(held):
    web, old, records = held
    issue = "/publications/gazette/editions/2027-03-04"
    refusal(web.reader.get("/p/gazette/today.json"), 409, "on_hold")
    assert web.reader.get("/p/gazette/").status_code == 409
    refusal(web.api.get(f"{issue}.json"), 409, "on_hold")
    refusal(web.api.post("/claims", json={"name": "pack", "limit": 1}), 409, "on_hold")
    refusal(old["client"].get(issue), 409, "on_hold")
    refusal(old["desk"].post("/resume", json={"nothing_lost": True}), 409, "on_hold")
    assert old["desk"].get("/hold").json()["on_hold"]
    assert "gridpress_on_hold 1" in old["desk"].get(f"{web.url}/metrics").text

    done = web.api.post("/resume", json={}).json()
    assert done["resume"]["tokens"] == ["desk", "client"]
    assert done["answers_left_out"] == [{"slug": "gazette", "date": "2027-03-03"}]
    assert [each.get("/publications").status_code for each in old.values()] == [401, 401]
    assert web.api.get(f"{issue}.json").json()["answers"] == []
    web.newsroom.set_today(march(4))
    assert records[2]["solution"] not in web.reader.get("/p/gazette/2027-03-03.json").text
    web.api.post(issue.replace("04", "03/printed"), json={"as_assigned": True}).raise_for_status()
    assert web.api.get(f"{issue}.json").json()["answers"][0]["solution"] == records[2]["solution"]
    assert records[2]["solution"] in web.reader.get("/p/gazette/2027-03-03.json").text


def test_the_sign_in_link_lets_the_operator_resume_on_the_desk_and_stay(held):
    web, old, records = held
    assert "can only read" in words_on(old["desk"].get(f"{web.url}/desk/hold"))
    browser = web.client()
    set_up(browser, f"/desk/sign-in?code={web.newsroom.do(first_link)}")
    assert "on hold after a restore" in words_on(browser.get("/desk/books"))
    page = browser.get("/desk/hold")
    assert "gazette, from 3 March 2027" in words_on(page)
    for _ in range(2):
        page = browser.post(
            "/desk/hold", data=hidden_fields(browser.get("/desk/tokens")) | {"lost": "work"}
        )
        assert "gazette, 3 March 2027: say what was printed" in words_on(page)
    assert "on hold" not in words_on(browser.get("/desk/books"))
    assert old["desk"].get("/stock").status_code == 401

    address = "/desk/hold/gazette/2027-03-03"
    assert address in browser.get("/desk/publications/gazette/2027-03-03").text
    fields = hidden_fields(browser.get(address))
    assert "puzzles" in problems(browser.post(address, data=fields | {"puzzles": "1.2.3"}))
    (other,) = gridpress.generate("hard", 1, seed=5)
    rows = "\r\n".join(other.puzzle[row : row + 9] for row in range(0, 81, 9))
    assert browser.post(address, data=fields | {"puzzles": rows}).status_code == 303
    following = web.api.get("/publications/gazette/editions/2027-03-04.json").json()
    assert following["answers"][0]["solution"] == other.solution != records[2]["solution"]


def test_a_login_from_the_backup_only_reads_and_then_needs_a_new_link(
    cli, newsroom, restore, tmp_path
):
    with closing(Web(newsroom)) as web:
        for email in ("anna@example.com", "gone@example.com"):
            invited = web.api.post("/users", json={"email": email, "role": "admin"})
            set_up(web.client(), invited.json()["link"])
        cli("token", "revoke", "tests")
    backups.back_up(newsroom.call, tmp_path / "backup.zip")
    restore()
    with closing(Web(newsroom)) as web:
        gone, anna = web.client(), web.client()
        login = {"email": "gone@example.com", "password": PASSWORD}
        gone.post("/desk/sign-in", data=login)
        assert "can only read" in words_on(gone.get("/desk/hold"))
        assert gone.get("/desk/people").status_code == 409
        set_up(anna, f"/desk/sign-in?code={newsroom.do(first_link)}")
        done = web.with_form_token(anna).post("/desk/hold", data={"lost": "work"})
        assert "1 login revoked" in words_on(done)
        assert gone.get("/desk/").status_code == 401
        assert gone.post("/desk/sign-in", data=login).status_code == 401
        assert "gone@example.com needs a new link" in words_on(anna.get("/desk/people"))
        set_up(gone, web.api.post("/users/gone@example.com/link").json()["link"])
        assert gone.get("/desk/people").status_code == 200
    done = [(each["who"], each["action"]) for each in cli("log", "--json").records]
    assert {("anna@example.com", "resume"), ("tests", "user add")} < set(done)
