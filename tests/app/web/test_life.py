"""A puzzle's life by command and API: second rights, approval, setters, tracing and takeovers."""

import json
from datetime import date, timedelta

import pypdfium2 as pdfium
import pytest
from sqlalchemy.exc import IntegrityError

import gridpress
from app.actions import issues
from gridpress.errors import RequestError
from publishing.languages.written import read_dates
from tests.app.web.desk.test_editing import press
from tests.newsroom import (
    EASY_WEEK,
    MONDAY,
    OLD_PUZZLE,
    assert_continuous,
    contents,
    files_of,
    march,
    write_publication,
)
from tests.web import PUBLIC, hidden_fields, refusal, words_on

GAZETTE = "/publications/gazette"
SMALL = {"level": "easy", "kind": "6x6"}


def ids(records):
    return [each["id"] for each in records]


def disguised(puzzle):
    """Turned over its diagonal, in other digits, and in rows."""
    other = puzzle.translate(str.maketrans("123456789", "937154826"))
    return "\n".join(other[column::9] for column in range(9))


def test_second_rights_follow_the_leader_and_swap_for_themselves(web, cli):
    newsroom = web.newsroom
    first = web.publish(week=EASY_WEEK, skip=[march(3)], today=1)
    keys = {"follows": "gazette", "delay": 7, "first_number": 50, "previous": []} | PUBLIC
    newsroom.add("late", **keys)
    late = newsroom.daily(MONDAY, march(13), "late")
    assert ids(late) == ids(first.values()) and late[0]["date"] == "2027-03-08"
    assert_continuous(late, 50)
    assert (
        "its leader has none on 2027-03-03"
        in cli("edition", "show", "late", march(10), status=2).stderr
    )

    assert "late-2027-03-11.pdf" in files_of(newsroom.swap(march(4)))
    assert "late-2027-03-12.pdf" in files_of(newsroom.skip(march(5)), "withdraw")
    assert "late-2027-03-12.pdf" in files_of(newsroom.skip(march(5), undo=True))
    for slug in ("gazette", "late"):  # Neither client changes the other, or learns of it.
        client = web.client("/api/v1", Authorization=f"Bearer {web.new_token(slug, slug)}")
        refusal(client.post("/puzzles/trace", json={"asked": first[1]["puzzle"]}), 403)
        words = refusal(
            client.post(f"{GAZETTE}/editions/2027-03-05/skip"), 403 if slug == "gazette" else 404
        )
        assert "late" not in words.split()
    newsroom.set_today(march(7))
    leaders = newsroom.daily(MONDAY, march(6))
    for _ in range(2):
        assert files_of(newsroom.swap(march(9), "late")) == [
            f"late-2027-03-{n}.pdf" for n in ("09", 11)
        ]
    late = newsroom.daily(MONDAY, march(13), "late")
    assert_continuous(late, 50)
    assert newsroom.daily(MONDAY, march(6)) == leaders
    assert [a == b for a, b in zip(ids(late), ids(leaders), strict=True)] == [1, 0, 1, 1, 1]

    def places(record):
        (shown,) = cli("puzzle", "show", record["id"], "--json").records
        return [(x["publication"], x["date"][-2:], x["number"]) for x in shown["appearances"]]

    assert places(leaders[0]) == [("gazette", "01", 1), ("late", "08", 50)]
    assert (places(leaders[1]), places(late[1])) == ([("gazette", "02", 2)], [("late", "09", 51)])
    newsroom.set_today(march(9))
    web.site.cache.forget()
    assert web.reader.get("/p/late/today.json").json()["puzzles"][0]["puzzle"] == late[1]["puzzle"]
    with pytest.raises(RequestError, match="could print a puzzle twice"):
        newsroom.update("late", **keys | {"delay": 8})


def test_the_database_refuses_a_repeat_that_nobody_ordered(web):
    printed = web.publish(week=EASY_WEEK)[1]["id"]
    web.publish("late", follows="gazette", delay=1)
    web.stock("easy", 1)
    sold = web.api.post("/claims", json={"name": "pack", "limit": 1}).json()["puzzles"][0]["id"]
    sql = web.newsroom.sql
    columns = "name, name_key, settings, has_file, version"
    sql(f"INSERT INTO books ({columns}) VALUES ('B', 'b', '{{}}', false, '1')")
    for statement in (
        f"INSERT INTO editions VALUES ({sold}, 1, '2027-04-01', 1, '{{}}')",
        f"INSERT INTO editions VALUES ({printed}, 2, '2027-04-01', 1, '{{}}')",
        f"INSERT INTO book_puzzles VALUES ('B', {printed}, '{{}}', 1, 0)",
        """UPDATE publications SET settings = settings || '{"delay": 2}' WHERE slug = 'late'""",
    ):
        with pytest.raises(IntegrityError):
            sql(statement)
    assert web.api.get(f"/puzzles/{sold}").json()["appearances"] == [{"claim": "pack"}]


def test_nothing_leaves_until_it_is_approved_and_a_withdrawal_does_not_wait(web, cli):
    newsroom, keys = web.newsroom, {"approval": True, "formats": ["json"], "days_ahead": 3}
    newsroom.set_today(MONDAY)
    newsroom.add(week=EASY_WEEK, deliver_to="out", **PUBLIC | keys)
    newsroom.add("echo", follows="gazette", days_ahead=3, **PUBLIC)
    client = web.client("/api/v1", Authorization=f"Bearer {web.new_token('cms', 'gazette')}")

    def seen():
        web.site.cache.forget()
        feeds = [web.reader.get(f"/p/{slug}/today.json").is_success for slug in ("gazette", "echo")]
        listed = client.get(f"{GAZETTE}/editions?from=2027-03-01&to=2027-03-04").json()["editions"]
        return *feeds, len(listed)

    assert (newsroom.deliver(), seen()) == ([], (False, False, 0))
    for ending in ("", ".pdf"):
        refusal(client.get(f"{GAZETTE}/editions/1{ending}"), 409)
    refusal(web.api.get(f"{GAZETTE}/editions/1.pdf"), 409)
    refusal(client.post(f"{GAZETTE}/approve", json={}), 403)
    assert (
        "approval"
        in cli("daily", "gazette", "--from", MONDAY, "--out", newsroom.out, status=1).stderr
    )
    assert not list(newsroom.out.glob("gazette*"))
    assert "not approved" in refusal(
        web.api.post(f"{GAZETTE}/approve", json={"from": "tomorrow"}), 409
    )

    assert (
        "Approved 4 issues"
        in cli("edition", "approve", "gazette", "--from", MONDAY, "--to", march(31)).stdout
    )
    assert (len(newsroom.deliver()), seen()) == (4, (True, True, 4))
    assert "2 issues wait for approval" in str(newsroom.swap(march(2)).notes[0])
    assert newsroom.deliver() == [f"withdrawn gazette-2027-03-0{day}.json" for day in (2, 3)]
    assert (newsroom.problems(), seen()) == ("", (True, True, 2))

    editor = web.editor()
    stale = hidden_fields(editor.get(f"/desk{GAZETTE}"), f"/desk{GAZETTE}/approve")
    newsroom.swap(march(3))
    assert editor.post(f"/desk{GAZETTE}/approve", data=stale).status_code == 412
    approved = web.api.post(f"{GAZETTE}/approve", json={"from": "today", "to": "2027-03-04"})
    assert approved.json() == {"approved": ["2027-03-02", "2027-03-03", "2027-03-04"]}
    assert len(newsroom.deliver()) == 3
    newsroom.update(week=EASY_WEEK, deliver_to="out", name="New", **PUBLIC | keys)
    assert newsroom.deliver() == ["replaced gazette-2027-03-01.json"]


def test_an_unapproved_issue_is_a_problem_days_before_it_is_due(cli, engine, tmp_path):
    start = date.today() + timedelta(days=2)
    week = EASY_WEEK | {"sun": "easy"}
    cli(
        "publication",
        "add",
        write_publication(tmp_path, start=start, week=week, approval=True, days_ahead=1),
    )
    assert "unapproved" in cli("status", "--json", status=1).records[0]["problem_codes"]


def test_a_date_that_only_a_follower_prints_waits_for_approval_too(newsroom):
    newsroom.add(week=EASY_WEEK, approval=True, days_ahead=1)
    newsroom.add("echo", follows="gazette", formats=["json"], deliver_to="out", days_ahead=10)
    newsroom.deliver()
    newsroom.skip(MONDAY)
    assert issues.awaiting_approval(newsroom.call)[0].nearly_due == [march(2)]
    issues.approve(newsroom.call, "gazette", MONDAY, march(2))
    assert newsroom.deliver() == []
    assert [(x.slug, x.dates) for x in issues.awaiting_approval(newsroom.call)] == [
        ("echo", [MONDAY])
    ]
    issues.approve(newsroom.call, "echo", MONDAY, MONDAY)
    assert len(newsroom.deliver()) == 2


def test_an_archive_that_would_give_a_wrong_first_issue_or_a_repeat_is_refused(web):
    old = [each.puzzle for each in gridpress.generate("easy", 3, seed=5)]

    def take(*rows, header="Date,Issue,Puzzle", slug="post"):
        text = "\n".join([header, *(",".join(map(str, row)) for row in rows)])
        return web.api.post("/imports", json={"text": text, "published": True, "publication": slug})

    web.newsroom.add("post", week=EASY_WEEK)
    friday, saturday = ("2027-02-26", 1202, old[0]), ("2027-02-27", 1203, old[1])
    for reply, cause in (
        (take(friday), "has 1 issue between"),
        (take(friday, ("2027-02-27", "", old[1])), "it has no number"),
        (take((1, *saturday), header="#,Date,Issue,Puzzle"), "'1 or 1203'"),
    ):
        assert cause in refusal(reply, 422)
    take(friday, ("2027-02-28", 1203, old[1])).raise_for_status()
    take(saturday).raise_for_status()
    assert web.api.get("/publications/post").json()["issues"] == 2
    with pytest.raises(RequestError, match=r"is not No\. 1203"):
        web.newsroom.update("post", week=EASY_WEEK, previous=[old[0]])

    printed = web.publish(week=EASY_WEEK, today=7)
    keys = {"follows": "gazette", "delay": 7, "start": march(8)}
    with pytest.raises(
        RequestError, match="has printed the puzzle that it would get for 2027-03-08"
    ):
        web.newsroom.add("late", **keys, previous=[printed[1]["puzzle"]])
    web.newsroom.add("late", **keys)
    again = take(("2027-03-06", 9, printed[2]["puzzle"]), slug="late")
    assert "would get for 2027-03-09" in refusal(again, 422)
    planned = web.api.get(f"/puzzles/{printed[2]['id']}").json()["appearances"][1]
    assert (planned["publication"], planned["date"], planned["number"]) == (
        "late",
        "2027-03-09",
        None,
    )


def test_switching_approval_on_takes_nothing_from_readers(web):
    web.publish()
    web.newsroom.update(approval=True, **PUBLIC)
    assert web.api.get(GAZETTE).json()["unapproved"] == [str(march(day)) for day in (4, 5, 6)]
    assert web.reader.get("/p/gazette/today.json").json()["number"] == 3


def test_each_kind_has_its_own_numbers(web, cli):
    newsroom, week = web.newsroom, {"mon": ["easy", SMALL], "tue": [SMALL], "wed": "easy"}
    keys = {"week": week, "numbering": "kind", "first_number": {"classic": 311, "6x6": 310}}
    keys |= {"previous": [OLD_PUZZLE]}
    with pytest.raises(RequestError, match="two kinds can have one number"):
        newsroom.add(**keys, file_name="SU{number}")
    web.publish(**keys, today=1, through=8)

    def numbers():
        records = newsroom.daily(MONDAY, march(8), formats=["json", "txt"])
        return [(x["number"], *(each["number"] for each in x["answers"])) for x in records]

    assert numbers() == [(311, 310), (310,), (311, 311, 310), (312, 311), (313, 312), (312,)]
    page = contents(newsroom.out)["gazette-2027-03-02.txt"].decode()
    assert "Sudoku: Solution to No. 311\n" in page and "6: Solution to No. 310\n" in page
    assert (
        "ask for classic-311 or 6x6-311" in cli("edition", "show", "gazette", 311, status=2).stderr
    )
    assert cli("edition", "show", "gazette", "6x6-311", "--json").records[0]["date"] == "2027-03-02"
    assert "No. 310" in words_on(web.reader.get("/p/gazette/?slot=2"))
    assert "No. 311, 310 Easy classic Easy 6x6" in words_on(web.editor().get(f"/desk{GAZETTE}"))
    assert web.api.get(f"{GAZETTE}/editions/6x6-310.json").json()["kind"] == "6x6"
    assert (
        cli("puzzle", "show", "Harbour Gazette Sudoku No. 311", "--json").records[0]["kind"]
        == "classic"
    )
    assert "classic=311" in web.editor().get(f"/desk{GAZETTE}/settings").text
    assert "gazette-2027-03-08-2.pdf" in files_of(newsroom.skip(march(2)))
    assert numbers() == [(311, 310), (310,), (312, 311, 310), (313, 312), (311,)]
    newsroom.update(**PUBLIC | keys | {"first_number": "classic=311,6x6=310, killer = 1,009"})
    with pytest.raises(RequestError, match="would renumber"):
        newsroom.update(**PUBLIC | keys | {"first_number": {"classic": 311, "6x6": 5}})


def test_a_setters_puzzle_is_used_only_where_it_is_put_and_has_a_byline(web, cli, tmp_path):
    own, other, spare = gridpress.generate("easy", 3, seed=77)
    rows = f"Ada Quill;Spring <Tide>;{own.puzzle}", f"数独;;{other.puzzle}", f";;{spare.puzzle}"
    (file := tmp_path / "ada.csv").write_text("\n".join(["Setter;Title;Puzzle", *rows]))
    first, second, third = cli("import", file, "--stock", "--reserve", "--json").records[0]["ids"]
    assert not {first, second, third} & set(ids(web.publish(week=EASY_WEEK).values()))
    refusal(web.api.post("/claims", json={"name": "pack", "limit": 1}), 409)
    assert (
        "byline in gazette"
        in cli("edition", "set", "gazette", march(5), "--puzzle", second, status=2).stderr
    )
    cli("edition", "set", "gazette", march(4), "--puzzle", first)
    (record,) = web.newsroom.daily(march(4), formats=["txt", "svg"])
    assert (record["author"], record["title"]) == ("Ada Quill", "Spring <Tide>")
    assert b"Spring <Tide>, by Ada Quill" in contents(web.newsroom.out)["gazette-2027-03-04.txt"]
    web.newsroom.set_today(march(4))
    web.site.cache.forget()
    assert "Spring &lt;Tide&gt;, by Ada Quill" in web.reader.get("/p/gazette/").text

    assert "none was retired" in cli("puzzle", "retire", third, first, status=1).stderr
    assert "Retired 1 puzzle" in cli("puzzle", "retire", third, "--reason", "Too dull").stdout
    assert web.api.post("/puzzles/retire", json={"ids": [second, third]}).json() == {
        "retired": [second]
    }
    assert "Too dull" in cli("puzzle", "show", third).stdout


def test_a_setters_puzzle_of_a_kind_that_is_not_generated_goes_to_press(web, cli, tmp_path):
    (made,) = gridpress.generate("easy", seed=5, kind="killer")
    rising = sorted((0, 1), key=made.solution.__getitem__)
    own = made.as_dict() | {"kind": "killer+thermo", "marks": [{"mark": "thermo", "cells": rising}]}
    (file := tmp_path / "own.json").write_text(json.dumps(own))
    (chosen,) = cli("import", file, "--stock", "--reserve", "--json").records[0]["ids"]
    web.publish(week=EASY_WEEK)
    web.newsroom.add("narrow", follows="gazette", width="2in")
    put = "edition", "set", "gazette", march(4), "--puzzle", chosen
    assert "add --any-kind" in cli(*put, status=2).stderr
    assert "narrow: width: at 2in, killer+thermo" in cli(*put, "--any-kind", status=2).stderr
    assert web.api.delete("/publications/narrow").status_code == 204
    editor = web.editor()
    address, typed = f"/desk/puzzles/{chosen}/place", {"publication": "gazette", "date": march(4)}
    assert 'name="any_kind"' in editor.post(address, data=typed | {"slot": 1}).text
    assert editor.post(address, data=typed | {"slot": 1, "any_kind": "on"}).is_redirect
    printed, after = web.newsroom.daily(march(4), march(5), formats=["pdf", "txt"])
    assert printed["kind"] == "killer+thermo" and after["answers"][0]["solution"] == made.solution
    cli("proof", "gazette", "--month", "2027-03", "--out", tmp_path / "proof.pdf")
    web.newsroom.set_today(march(6))
    web.site.cache.forget()
    for page in (web.reader.get("/p/gazette/2027-03-04"), editor.get(f"/desk{GAZETTE}/2027-03-04")):
        assert page.status_code == 200 and "killer" in page.text.lower()
    cli("edition", "swap", "gazette", march(4), "--force")
    assert web.newsroom.daily(march(4))[0]["kind"] == "classic"


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"by": "Ada Quill", "puzzle": OLD_PUZZLE}),
        f"# Author: Ada Quill\n{OLD_PUZZLE}\n",
        "#AAda Quill\n" + "\n".join(OLD_PUZZLE[at : at + 9] for at in range(0, 81, 9)),
    ],
)
def test_an_author_is_kept_from_a_file(web, text):
    (new,) = web.api.post("/imports", json={"text": text, "published": False}).json()["ids"]
    assert web.api.get(f"/puzzles/{new}").json()["author"] == "Ada Quill"


def test_a_stored_puzzle_is_reserved_on_the_desk_and_printed_in_a_book_with_its_byline(web):
    (own,) = web.stock("easy", 1)
    editor = web.editor()
    typed = {"asked": own.id, "author": "Ada Quill", "title": "Spring Tide"}
    assert "Put it in a book" in editor.post("/desk/trace", data=typed, follow_redirects=True).text
    form = editor.get(f"/desk/book?puzzle={own.id}")
    chosen = {"name": "Tides", "section": "4"}
    task = press(editor, press(editor, form, "review", chosen), "save").headers["location"]
    web.run_tasks()
    assert "Tides" in editor.get(task).text
    (place,) = web.api.get(f"/puzzles/{own.id}").json()["appearances"]
    ((pdf,),) = web.newsroom.sql(
        "SELECT content FROM task_files WHERE made AND name !~ 'cover|screen'"
    )
    words = pdfium.PdfDocument(pdf)[place["page"] - 1].get_textpage().get_text_range()
    assert (place["book"], place["number"]) == ("Tides", 1) and "Ada Quill" in words


def test_a_name_below_a_grid_is_not_given_to_the_next(web):
    one, other = gridpress.generate("easy", 2, seed=77)
    text = f"{one.puzzle}\nAuthor: Ada\n\n{other.puzzle}\nAuthor: Bob\n"
    web.api.post("/imports", json={"text": text, "published": False})
    assert web.newsroom.sql("SELECT author FROM puzzles") == [(None,), (None,)]


def test_a_complaint_is_traced_to_its_page_from_a_grid_in_disguise(web, cli):
    records = web.publish(week=EASY_WEEK | {"tue": {"level": "easy", "kind": "x"}})
    web.publish("echo", follows="gazette", skip=[MONDAY])
    shown = cli("puzzle", "show", disguised(records[5]["puzzle"])).stdout
    assert "gazette, No. 5, 2027-03-05, slot 1" in shown and "echo, No. 4, 2027-03-05" in shown
    for asked in (
        records[2]["puzzle"],
        "Echo No. 1",
        "gazette 2027-03-02",
        records[2]["fingerprint"],
    ):
        assert ids(web.api.post("/puzzles/trace", json={"asked": asked}).json()["puzzles"]) == [
            records[2]["id"]
        ]
    for asked, status in (
        (OLD_PUZZLE, 404),
        ("." * 81, 404),
        ("times 5", 422),
        ("/etc/hostname", 422),
    ):
        refusal(web.api.post("/puzzles/trace", json={"asked": asked}), status)


def archive(path, puzzles, last, spelled="{:%d/%m/%Y}"):
    rows = [
        f"{spelled.format(last - timedelta(days=back))},{1203 - back},{each.puzzle}"
        for back, each in enumerate(puzzles)
    ]
    path.write_text("\n".join(["Date,No.,Puzzle", *rows]))
    return path


def test_a_paper_is_taken_over_with_a_year_of_its_past(web, cli, tmp_path):
    newsroom, old = web.newsroom, list(gridpress.generate("easy", 365, seed=5))
    newsroom.add(week=EASY_WEEK, formats=["json"], deliver_to="out", days_ahead=1, **PUBLIC)
    newsroom.add("echo", follows="gazette", start=date(2027, 2, 27))
    taking = "--published", "--publication", "gazette"
    few = archive(tmp_path / "few.csv", old[:3], date(2027, 2, 5))
    assert "may be 2027-02-05 or 2027-05-02" in cli("import", few, *taking, status=2).stderr
    late = archive(tmp_path / "late.csv", old[:3], march(1), "{}")
    assert "must be later" in cli("import", late, *taking, "--dry-run", status=2).stderr
    assert newsroom.used() == 0
    file = archive(tmp_path / "year.csv", old, date(2027, 2, 28))
    for _ in range(2):
        assert cli("import", file, *taking, "--json").records[0]["past_issues"] == 365

    newsroom.set_today(date(2027, 2, 28))
    assert newsroom.deliver() == ["delivered gazette-2027-03-01.json"]
    assert_continuous(newsroom.daily(MONDAY, march(2)), 1204, [old[0].solution])
    assert (
        newsroom.daily(date(2027, 2, 27), slug="echo", out=tmp_path / "echo")[0]["puzzle"]
        != old[1].puzzle
    )
    assert cli("report", "--month", "2027-02", "--json").stdout.count("gazette") == 0
    issue = web.reader.get("/p/gazette/2027-02-27.json").json()
    assert (issue["number"], issue["puzzles"][0]["solution"]) == (1202, old[1].solution)
    assert "gazette, No. 839, 2026-03-01" in cli("puzzle", "show", old[-1].puzzle).stdout
    assert "No. 1203" in web.editor().get(f"/desk{GAZETTE}?month=2027-02").text
    assert "in the past of" in cli("edition", "swap", "gazette", "2027-02-27", status=2).stderr
    newsroom.update(week=EASY_WEEK, name="Renamed")

    book = "book", "Old", "--reprint", "gazette", "--from", "2026-03-01", "--to", "2026-03-04"
    cli(*book, "--out", tmp_path / "old.pdf")
    in_book = cli("puzzle", "show", "gazette", 839, "--json").records[0]["appearances"][1]
    assert in_book["book"] == "Old" and 1 <= in_book["number"] <= 4 and in_book["page"] > 2


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-04", "2027/3/4", "20270304", "2027-03-04 00:00:00", "4.3.2027", "04.03.27"),
        *("Thursday, March 4th, 2027", "4 Mar 27", "4-Mar-2027", "Do., 4. März 2027", "46450"),
        *("jueves, 4 de marzo de 2027", "jeudi 4 mars 2027"),
    ],
)
def test_a_date_is_read_as_people_write_it(text):
    assert read_dates([("line 1", text)]) == [march(4)]


def test_the_order_of_day_and_month_is_the_whole_files():
    def read(*texts):
        return read_dates([(f"line {n}", text) for n, text in enumerate(texts, 1)])

    assert read("3/4/2027", "3/13/2027") == [march(4), march(13)]
    for texts, cause in (
        (["13/3/2027", "3/14/2027"], "line 2.* another order"),
        (["27-03-04"], "ambiguous"),
        (["31 February 2027"], "not a date"),
        (["Easter"], "not a date"),
    ):
        with pytest.raises(RequestError, match=cause):
            read(*texts)


def test_a_mistaken_paper_is_questioned_and_removed_and_an_ended_one_put_away(web, cli, tmp_path):
    for year, doubt in ((2072, "years ahead"), (2016, "years ago")):
        file = write_publication(tmp_path, "slip", start=date(year, 3, 1))
        assert doubt in cli("publication", "add", file).stderr
        assert cli("publication", "remove", "slip").stdout == "Removed slip.\n"
    web.newsroom.add("slip", week=EASY_WEEK)
    web.stock("easy", 3)
    web.api.post("/publications/slip/editions", json={"to": "2027-03-02"})
    web.newsroom.swap(march(2), "slip")
    assert web.api.delete("/publications/slip").status_code == 204
    assert web.newsroom.sql("SELECT purpose FROM uses") == [("retired",)] * 3

    web.publish(end=march(6))
    web.newsroom.skip(march(5))
    web.newsroom.add("echo", follows="gazette")
    web.api.post("/publications/echo/editions", json={"to": "2027-03-06"})
    web.newsroom.swap(march(5), "echo")
    assert web.api.delete("/publications/echo").status_code == 204
    assert "have gone out" in refusal(web.api.delete(GAZETTE), 409)
    assert "has not ended" in refusal(web.api.post(f"{GAZETTE}/put-away"), 409)
    web.newsroom.set_today(march(7))
    editor = web.editor()
    assert "Put away: 1 paper" in words_on(
        editor.post(f"/desk{GAZETTE}/put-away", follow_redirects=True)
    )
    assert [
        len(cli("publication", "list", "--json", *more).records) for more in ([], ["--all"])
    ] == [0, 1]
    web.newsroom.update(end=march(20), **PUBLIC)
    assert web.api.get(GAZETTE).json()["put_away"] is False
