import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import gridpress
from app.actions.issues import look_up_issue, set_puzzle
from gridpress.errors import RequestError
from tests.newsroom import MONDAY, assert_continuous, contents, files_of, manifest, march


@pytest.fixture
def fortnight(newsroom):
    """Two weeks of a paper, and of a follower that has no issue on the 4th."""
    newsroom.add()
    newsroom.add("echo", follows="gazette", skip=[march(4)], timezone="Pacific/Auckland")
    newsroom.daily(MONDAY, march(13), "echo")
    return newsroom.daily(MONDAY, march(13))


def ids(records):
    return {record["date"]: record["id"] for record in records}


def test_a_swap_retires_the_puzzle_and_lists_the_files_of_every_paper(newsroom, fortnight):
    assert files_of(newsroom.swap(march(3))) == [
        "echo-2027-03-03.pdf",
        "echo-2027-03-05.pdf",
        "gazette-2027-03-03.pdf",
        "gazette-2027-03-04.pdf",
    ]
    after = newsroom.daily(MONDAY, march(13))
    assert_continuous(after)
    assert [day for day, id in ids(after).items() if id != ids(fortnight)[day]] == ["2027-03-03"]
    assert after[2]["level"] == "easy"
    assert newsroom.sql("SELECT puzzle_id FROM uses WHERE purpose = 'retired'") == [
        (fortnight[2]["id"],)
    ]


def test_exporting_the_swapped_day_mends_the_answer_beside_it(newsroom, fortnight):
    newsroom.swap(march(3))
    (wednesday,) = newsroom.daily(march(3))
    thursday = json.loads((newsroom.out / "gazette-2027-03-04.json").read_text())
    assert thursday["answers"][0]["solution"] == wednesday["solution"]
    revised = [name for name, entry in manifest(newsroom.out).items() if entry["revision"] == 2]
    assert revised == ["gazette-2027-03-03.json", "gazette-2027-03-04.json"]


def test_a_skip_keeps_later_puzzles_and_closes_up_the_numbers(newsroom, fortnight):
    outcome = newsroom.skip(march(11))
    assert files_of(outcome, "withdraw") == ["gazette-2027-03-11.pdf"]
    assert files_of(outcome) == ["gazette-2027-03-12.pdf", "gazette-2027-03-13.pdf"]
    assert "still printed by echo" in str(outcome.notes[0])
    newsroom.update(credit="The skip outlives an edit")
    after = newsroom.daily(MONDAY, march(13))
    assert_continuous(after)
    assert ids(after) == {day: id for day, id in ids(fortnight).items() if day != "2027-03-11"}
    assert "gazette-2027-03-11.json" not in contents(newsroom.out)


def test_a_skip_can_include_followers_and_be_undone(newsroom, fortnight):
    outcome = newsroom.skip(march(12), followers=True)
    assert files_of(outcome, "withdraw") == ["echo-2027-03-12.pdf", "gazette-2027-03-12.pdf"]
    newsroom.skip(march(12), undo=True)
    assert newsroom.daily(MONDAY, march(13)) == fortnight
    assert newsroom.daily(march(12), slug="echo") == []


def test_a_date_can_be_skipped_before_it_is_assigned(newsroom):
    newsroom.add()
    assert newsroom.skip(march(2)).resend == ()
    assert [each["date"] for each in newsroom.daily(MONDAY, march(3))] == [
        "2027-03-01",
        "2027-03-03",
    ]


def test_today_and_earlier_need_force_in_any_paper_that_is_affected(newsroom, fortnight):
    newsroom.set_today(march(2), hour=20)
    for change, day, paper in [
        (newsroom.swap, march(2), "gazette"),
        (newsroom.skip, "today", "gazette"),
        (newsroom.skip, MONDAY, "gazette"),
        (newsroom.swap, "tomorrow", "echo"),
    ]:
        with pytest.raises(RequestError, match=f"today or earlier for {paper}.*`force`"):
            change(day)
    assert (newsroom.daily(MONDAY, march(13)), newsroom.used()) == (fortnight, 12)
    assert "gazette-2027-03-02.pdf" in files_of(newsroom.swap("today", force=True))


def test_a_change_that_makes_no_sense_says_why(newsroom, fortnight):
    for change, message in [
        (lambda: newsroom.swap(march(7)), "no issue on 2027-03-07, a Sunday"),
        (lambda: newsroom.skip(march(7)), "no issue on 2027-03-07, a Sunday"),
        (lambda: newsroom.skip(march(4), "echo"), "the date is skipped"),
        (lambda: newsroom.skip(march(5), undo=True), "no skipped issue"),
        (lambda: newsroom.swap(march(20)), "no puzzle for 2027-03-20 yet"),
        (lambda: newsroom.swap(march(5), slot=2), "it has only slot 1"),
        (lambda: newsroom.swap(march(5), slot=0), "it has only slot 1"),
        (lambda: newsroom.swap(march(5), "echo"), "swap it in gazette"),
        (
            lambda: newsroom.swap(march(5), "gazete"),
            "unknown publication 'gazete'; choose from echo",
        ),
    ]:
        with pytest.raises(RequestError, match=message):
            change()


def test_changes_and_exports_at_the_same_moment_take_turns(newsroom, fortnight):
    work = [lambda: newsroom.swap(march(3))] * 3 + [
        lambda: newsroom.skip(march(5), followers=True),
        lambda: newsroom.daily(MONDAY, march(20), "echo"),
        lambda: newsroom.daily(MONDAY, march(20)),
    ]
    with ThreadPoolExecutor(len(work)) as pool:
        list(pool.map(lambda each: each(), work))
    gazette, echo = newsroom.daily(MONDAY, march(20)), newsroom.daily(MONDAY, march(20), "echo")
    assert_continuous(gazette)
    assert_continuous(echo)
    assert ids(echo).items() < ids(gazette).items()
    assert newsroom.used() == 18 + 3


def test_looking_up_an_issue_tells_its_swaps_and_changes_nothing(newsroom, fortnight):
    newsroom.swap(march(5))
    (record,) = look_up_issue(newsroom.call, "echo", "4", explain=True)
    assert (record["date"], record["answered_on"]) == ("2027-03-05", march(6))
    assert [(s["id"], s["action"]) for s in record["swaps"]] == [(fortnight[4]["id"], "swap")]
    assert len(record["steps"]) >= record["puzzle"].count(".")
    for which, message in [("2027-03-20", "no puzzle for"), ("13", "numbers so far are 1 to 12")]:
        with pytest.raises(RequestError, match=message):
            look_up_issue(newsroom.call, "gazette", which)
    assert newsroom.used() == 13


def test_skipping_the_last_assigned_issue_reopens_no_earlier_date(newsroom):
    newsroom.add(skip=[march(2)])
    monday, wednesday = newsroom.daily(MONDAY, march(3))
    newsroom.set_today(march(3))
    newsroom.update(skip=[])
    newsroom.skip("today", force=True)
    assert files_of(newsroom.skip("today", force=True, undo=True)) == ["gazette-2027-03-03.pdf"]
    assert newsroom.daily(march(3)) == [wednesday]
    newsroom.skip("today", force=True)
    (thursday,) = newsroom.daily(march(4))
    assert_continuous([monday, thursday])


def test_a_page_that_gains_an_answer_gains_its_answer_file(newsroom):
    newsroom.add(answer_file=True)
    newsroom.skip(MONDAY)
    newsroom.daily(march(2))
    assert "gazette-2027-03-02-answer.pdf" in files_of(newsroom.skip(MONDAY, undo=True))
    newsroom.daily(MONDAY)
    assert "gazette-2027-03-02-answer.json" in contents(newsroom.out)


def test_a_chosen_puzzle_is_set_as_a_swap_would(newsroom, fortnight, store, cli):
    (chosen,) = store(gridpress.generate("hard", seed=1, pattern="heart"))
    (small,) = store(gridpress.generate("easy", seed=1, kind="6x6"))

    def put(puzzle, day=march(3), slug="gazette"):  # noqa: B008
        return set_puzzle(newsroom.call, slug, day, puzzle=puzzle)

    for call, message in (
        (lambda: put(fortnight[5]["id"]), r"is used already \(edition: gazette\)"),
        (lambda: put(small.id), "is of the kind 6x6, .* laid out for classic"),
        (lambda: put(10**30), "there is no puzzle"),
        (lambda: put(chosen.id, march(20)), "has no puzzle for 2027-03-20 yet"),
        (lambda: put(chosen.id, slug="echo"), "swap it in gazette"),
    ):
        with pytest.raises(gridpress.GridpressError, match=message):
            call()
    outcome = put(chosen.id)
    assert len(files_of(outcome)) == 4
    assert str(*outcome.notes) == f"puzzle {chosen.id} is hard, not easy, and the page says so"
    again = cli("edition", "set", "gazette", "2027-03-03", "--puzzle", chosen.id)
    assert "was there already" in again.stderr
    assert newsroom.sql("SELECT action FROM changes") == [("swap",)]
    after = newsroom.daily(MONDAY, march(13))
    assert_continuous(after)
    assert ids(after) == ids(fortnight) | {"2027-03-03": chosen.id}
    assert after[2]["level"] == "hard"
    newsroom.set_today(march(3))
    with pytest.raises(gridpress.GridpressError, match="may be in print"):
        put(store(gridpress.generate("easy", seed=9))[0].id)
