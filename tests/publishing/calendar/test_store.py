import pytest

from app.actions.publications import list_publications, show_publication
from gridpress.errors import RequestError
from models.publishing.publications import public_versions
from publishing.book.choosing import past_issues
from publishing.book.settings import BookSettings
from publishing.calendar.store import (
    assign,
    locked_calendar,
    read_calendar,
    read_calendars,
    unanswered_puzzles,
)
from tests.newsroom import MONDAY, march
from tests.web import PUBLIC


def test_a_paper_is_read_whole_and_without_its_siblings(newsroom):
    newsroom.add()
    for slug in ("echo", "post"):
        newsroom.add(slug, follows="gazette")
        newsroom.do(assign, slug, march(6))
    newsroom.skip(march(2), "echo")
    newsroom.skip(march(3), "echo")
    newsroom.skip(march(3), "echo", undo=True)
    whole = newsroom.do(locked_calendar, "post")
    gazette, echo, post = whole.papers
    assert echo.withdrawn == {march(2)} and echo.issues == [march(n) for n in (1, 3, 4, 5, 6)]
    assert newsroom.do(read_calendars) == [whole]
    for papers in ([gazette], [gazette, echo], [gazette, post]):
        calendar = newsroom.do(read_calendar, papers[-1].slug)
        assert (calendar.papers, calendar.days) == (papers, whole.days)
    listed = list_publications(newsroom.call)
    assert listed == [
        show_publication(newsroom.call, s).record for s in ("echo", "gazette", "post")
    ]
    assert [each["followers"] for each in listed] == [[], ["echo", "post"], []]


def test_a_public_papers_version_changes_with_all_that_it_prints(newsroom):
    newsroom.add()
    newsroom.add("echo", follows="gazette", **PUBLIC)
    steps = [
        lambda: newsroom.do(assign, "gazette", march(6)),
        lambda: newsroom.do(assign, "echo", march(6)),
        lambda: newsroom.swap(march(2)),
        lambda: newsroom.skip(march(3), "echo"),
        lambda: newsroom.skip(march(3), "echo", undo=True),
        lambda: newsroom.update("echo", follows="gazette", name="Echo", **PUBLIC),
        lambda: newsroom.update(week={"mon": "easy"}),
    ]
    seen = [newsroom.do(public_versions)]
    for step in steps:
        step()
        seen.append(newsroom.do(public_versions))
        assert seen[-1] not in seen[:-1]
    newsroom.add("other")
    assert newsroom.do(public_versions) == seen[-1] and list(seen[-1]) == ["echo"]


def test_a_puzzle_is_kept_back_until_it_is_printed_everywhere_and_answered(newsroom):
    newsroom.add(timezone="Pacific/Auckland")
    newsroom.add("echo", follows="gazette", timezone="America/Los_Angeles")
    ids = [each["id"] for each in newsroom.daily(MONDAY, march(8), "echo")]
    for today, last in ((march(4), 2), (march(7), 5)):
        newsroom.set_today(today, hour=2)  # It is still the day before in Los Angeles.
        book, _ = newsroom.do(past_issues, BookSettings(name="B", reprint="gazette"), newsroom.now)
        assert book.end == str(march(last))
        with pytest.raises(RequestError, match=f"end it on {march(last)} or earlier"):
            newsroom.do(
                past_issues,
                BookSettings(name="B", reprint="gazette", end=march(last + 1)),
                newsroom.now,
            )
        assert newsroom.do(unanswered_puzzles, newsroom.now) == set(ids[last:])
