"""The log of who did what."""

import getpass

import pytest
from sqlalchemy import text

from app.actions.call import Permission, action
from models.log import entries
from tests.newsroom import EASY_WEEK, OLD_PUZZLE, march, write_publication
from tests.web import words_on


def logged(newsroom):
    with newsroom.engine.connect() as connection:
        return entries(connection, None)


def test_an_action_that_records_nothing_is_logged_by_itself_with_its_change_or_not_at_all(newsroom):
    @action(Permission.CHANGE_STOCK)
    def set_aside(call, slug, level, password="", *, dry_run=False, fail=False):
        with call.engine.begin() as connection:
            adding = "INSERT INTO targets (kind, level, keep) VALUES ('x', :level, 1)"
            with connection.begin_nested() as trial:
                connection.execute(text(f"{adding} ON CONFLICT DO NOTHING"), {"level": level})
                if dry_run:
                    trial.rollback()
            assert not fail

    set_aside(newsroom.call, "gazette", "hard", dry_run=True)
    with pytest.raises(AssertionError):
        set_aside(newsroom.call, "gazette", "hard", fail=True)
    assert logged(newsroom) == []
    for _ in range(2):
        set_aside(newsroom.call, "gazette", "hard", "hunter2")
    (entry,) = logged(newsroom)
    assert (entry.action, entry.publication, entry.lines) == (
        "set aside",
        "gazette",
        ["level: hard"],
    )

    newsroom.sql("ALTER TABLE log ADD CHECK (action <> 'set aside') NOT VALID")
    with pytest.raises(Exception, match="violates check"):
        set_aside(newsroom.call, "gazette", "easy")
    assert newsroom.sql("SELECT level FROM targets") == [("hard",)]


def test_every_command_that_changes_something_says_who_did_what(web, cli, tmp_path):
    def logs(action, *command):
        before = len(logged(web.newsroom))
        cli(*command)
        new = cli("log", "--json").records[: len(logged(web.newsroom)) - before]
        assert {each["who"] for each in new} <= {getpass.getuser()}
        assert [each["action"] for each in new] == ([action] if action else []), command
        return new and new[0]["detail"]

    def paper(**keys):
        return write_publication(tmp_path, start=day, week={"mon": "easy"}, **keys)

    day = march(1)
    web.stock("easy", 12)
    (tmp_path / "old.txt").write_text(OLD_PUZZLE)
    assert logs("publication add", "publication", "add", paper())["new"]["slug"] == "gazette"
    logs(None, "publication", "add", paper())
    logs(None, "publication", "update", paper(width="4in"), "--dry-run")
    changed = logs("publication update", "publication", "update", paper(width="4in"))
    assert changed == {"old": {"width": "3.25in"}, "new": {"width": "4in"}}
    logs("publication update", "publication", "update", paper(width="4in", show={"stars": False}))
    assert logged(web.newsroom)[0].lines == ["show stars: yes → no"]
    daily = ("daily", "gazette", "--from", day, "--out", tmp_path / "out")
    old = logs("edition assign", *daily)["new"]
    logs(None, *daily)
    swapped = logs("edition swap", "edition", "swap", "gazette", day)
    assert swapped["old"] == old != swapped["new"]
    assert logs("edition skip", "edition", "skip", "gazette", day)["new"] == {str(day): "skipped"}
    logs("edition unskip", "edition", "skip", "gazette", day, "--undo")
    keep = ("stock", "keep", "hard")
    logs("stock keep", *keep, 5)
    assert logs("stock keep", *keep, 7) == {"old": {"target": 5}, "new": {"target": 7}}
    claim = ("export", "--claim", "pack", "--limit", 2, "--format", "txt")
    assert logs("claim", *claim)["puzzles"] == 2
    logs(None, *claim)
    logs(None, "import", tmp_path / "old.txt", "--published", "--dry-run")
    assert logs("import", "import", tmp_path / "old.txt", "--published")["new"]["added"] == 1
    book = ("book", "Small", "--mix", "easy=2", "--out", tmp_path / "book.pdf")
    assert logs("book", *book)["puzzles_taken"] == 2
    logs("token create", "token", "create", "cms", "--read-only")
    logs("token revoke", "token", "revoke", "cms")
    logs("user add", "user", "add", "ben@example.com", "--role", "viewer")
    promoted = logs("user change", "user", "change", "ben@example.com", "--role", "editor")
    assert promoted == {"old": {"role": "viewer"}, "new": {"role": "editor"}}
    logs("user link", "user", "link", "ben@example.com")
    logs("user remove", "user", "remove", "ben@example.com")
    web.api.post("/batches", json={"level": "hard"})
    logs("batch cancel", "batch", "cancel", 1)
    logs("batch retry", "batch", "retry", 1)

    assert "width: 3.25in → 4in" in cli("log", "--publication", "gazette").stdout
    assert "choose from gazette" in cli("log", "--publication", "gazete", status=2).stderr
    first = web.api.get("/log", params={"limit": 5}).json()
    rest = web.api.get("/log", params={"cursor": first["next_cursor"]}).json()
    assert first["log"] + rest["log"] == cli("log", "--json").records and not rest["next_cursor"]


def test_a_task_is_logged_under_the_name_of_whoever_started_it(web):
    web.stock("easy", 1)
    ben = web.person("ben@example.com", "editor")
    ben.post("/desk/exports", data={"format": "txt", "claim": "pack", "limit": 1})
    web.run_tasks()
    latest = logged(web.newsroom)[0]
    assert (latest.who, latest.action) == ("ben@example.com", "claim")


def test_an_issue_shows_its_own_entries_and_a_limited_caller_only_its_papers(web):
    web.stock("easy", 4)
    web.newsroom.add("flagship", week=EASY_WEEK)
    web.newsroom.add(follows="flagship")
    web.newsroom.daily(march(1), march(3))
    web.newsroom.daily(march(1), march(3), "flagship")
    ben = web.person("ben@example.com", "editor")
    ben.post(f"/desk/publications/flagship/{march(2)}/swap")
    client = web.person("carl@example.com", "viewer", "gazette")

    def beside(day):
        page = client.get(f"/desk/publications/gazette/{march(day)}")
        return words_on(page).partition("Who did what")[2]

    assert f"ben@example.com edition swap gazette {march(2)} {march(2)}: puzzle" in beside(2)
    assert "swap" not in beside(3) and beside(3).count("puzzle") == 1
    whole = words_on(client.get("/desk/log?service=true"))
    assert (
        "publication add gazette" in whole and "flagship" not in whole and "user add" not in whole
    )
    assert "edition assign" not in words_on(client.get("/desk/log"))
    assert "follows: flagship" in words_on(ben.get("/desk/log?service=true&publication=gazette"))
    assert client.get("/desk/log?publication=flagship").status_code == 404


def test_a_paper_does_not_inherit_the_entries_of_a_removed_one_with_its_slug(web):
    web.newsroom.add(name="Somebody Else")
    web.api.delete("/publications/gazette").raise_for_status()
    web.newsroom.add()
    client = web.person("ben@example.com", "viewer", "gazette")
    assert "Somebody Else" not in client.get("/desk/log?service=true").text
    assert "Somebody Else" in web.api.get("/log").text
