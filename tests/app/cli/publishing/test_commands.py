"""The commands for newspapers and books, as an editor types them."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import gridpress
from tests.newsroom import assert_continuous, contents, write_publication
from tests.pictures import pdf_text

EXAMPLE = Path(__file__).parents[4] / "examples" / "gazette.toml"
EVERY_DAY = dict.fromkeys(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], "easy")


def day(offset):
    return datetime.now(UTC).date() + timedelta(days=offset)


@pytest.fixture
def paper(cli, store, tmp_path):
    store(gridpress.generate("easy", 50, seed=5))
    path = write_publication(tmp_path, name="[bold]Gazette", start=day(-3), week=EVERY_DAY)
    assert "Added gazette" in cli("publication", "add", path).stdout
    return path


def test_the_example_gives_a_week_from_an_empty_stock_and_the_same_bytes_again(
    cli, cli_process, engine, tmp_path
):
    week = "daily", "gazette", "--from", "2027-03-01", "--to", "2027-03-07", "--format", "pdf,png"
    cli("publication", "add", EXAMPLE)
    first = cli_process(*week, "--out", "first", "--json")
    assert "The stock is short" in first.stderr
    levels = [record["level"] for record in first.records]
    assert levels == ["beginner", "easy", "medium", "medium", "hard", "expert", "easy"]
    assert first.records[0]["files"] == [f"first/gazette-2027-03-01.{e}" for e in ("pdf", "png")]
    assert_continuous(first.records)
    cli(*week, "--out", tmp_path / "second")
    assert contents(tmp_path / "second") == contents(tmp_path / "first")


def test_with_no_dates_daily_does_today(cli, paper, tmp_path):
    before = day(0)
    (record,) = cli("daily", "gazette", "--out", tmp_path / "out", "--json").records
    assert record["date"] in {str(before), str(day(0))}
    assert set(contents(tmp_path / "out")) == {f"gazette-{record['date']}.pdf", "manifest.json"}


def test_listing_showing_and_updating(cli, paper, tmp_path):
    cli("proof", "gazette", "--month", f"{day(3):%Y-%m}", "--out", tmp_path / "proof.pdf")
    assert "[bold]Gazette" in cli("publication", "list").stdout
    assert "[week]\nmon = " in cli("publication", "show", "gazette").stdout
    write_publication(tmp_path, start=day(-3), week=EVERY_DAY, skip=[day(3)])
    update = "publication", "update", paper, "--reassign-from", day(3)
    rehearsal = cli(*update, "--dry-run").stdout
    assert "Would change in gazette: name, skip, retiring 1 puzzle for good." in rehearsal
    assert f"gazette-{day(3)}.pdf  withdraw" in rehearsal
    (done,) = cli(*update, "--json").records
    assert done["resend"][0]["files"] == [f"gazette-{day(3)}.pdf"]
    assert cli("publication", "list", "--json").records[0]["skip"] == [str(day(3))]


def test_swapping_skipping_and_looking_up(cli, paper, tmp_path):
    cli("daily", "gazette", "--to", day(5), "--out", tmp_path / "out")
    (old,) = cli("edition", "show", "gazette", day(3), "--json").records
    swapped = cli("edition", "swap", "gazette", day(3)).stdout
    assert f"gazette-{day(3)}.pdf  send    new puzzle" in swapped
    assert f"gazette-{day(4)}.pdf  send    new answer" in swapped
    shown = cli("edition", "show", "gazette", old["number"], "--explain").stdout
    assert all(part in shown for part in ("Retired by swap", old["puzzle"], "Solution:", " 1. "))
    assert "--force" in cli("edition", "skip", "gazette", "today", status=2).stderr
    skipped = cli("edition", "skip", "gazette", day(4), "--json").records
    assert [each["action"] for each in skipped] == ["withdraw", "send"]
    nothing = cli("daily", "gazette", "--from", day(4), "--out", tmp_path / "out").stderr
    assert "the date is skipped" in nothing


def test_a_book_reports_its_page_count(cli, paper, tmp_path):
    out = "--out", tmp_path / "book.pdf"
    assert "4 puzzles, 24 pages, 6x9" in cli("book", "One", "--mix", "easy=4", *out).stdout
    assert "--replace" in cli("book", "One", "--mix", "easy=5", *out, status=2).stderr
    cli("daily", "gazette", "--out", tmp_path / "out")
    reprint = "--reprint", "gazette", "--from", day(-3), "--to", day(-2)
    (book,) = cli("book", "Two", *reprint, *out, "--large-print", "--json").records
    assert (book["puzzles"], book["pages"]) == (2, 24)


def test_a_book_from_a_file_has_a_cover_and_is_listed(cli, paper, tmp_path):
    file, cover, out = tmp_path / "one.toml", tmp_path / "cover.pdf", ("--out", tmp_path / "a.pdf")
    file.write_text('name = "One"\npaper = "cream"\n[[section]]\nlevel = "easy"\ncount = 2\n')
    (book,) = cli("book", "--file", file, *out, "--cover", cover, "--json").records
    assert (book["spine"], book["cover"]) == (0.06, str(cover))
    assert "Mine" in cli("book", "Mine", "--file", file, *out, status=2).stderr
    assert "--trim: unknown trim" in cli("book", "One", *out, "--trim", "7", status=2).stderr
    cli("book", "Two", "--mix", "easy=1", *out, "--large-print")
    assert "--answers-per-page" in cli("book", "--help").stdout
    large = out[1].read_bytes()
    cli("book", "Two", *out)
    assert out[1].read_bytes() == large
    for wrong in (
        ("book", "Two", "--out"),
        ("book", "Two", *out, "--cover"),
        ("proof", "gazette", "--month", "2027-03", "--out"),
    ):
        assert "end it in .pdf, not .epub" in cli(*wrong, tmp_path / "x.epub", status=2).stderr
    assert not (tmp_path / "x.epub").exists()
    listed = [(each["name"], each["source"]) for each in cli("books", "--json").records]
    assert listed == [("One", "file"), ("Two", "mix")]


def test_a_jigsaw_in_letters_is_shown_and_made_into_a_book(cli, store, tmp_path):
    first, _ = store(gridpress.generate("easy", 2, seed=5, kind="jigsaw"))
    week = {name: {"level": "easy", "kind": "jigsaw", "symbols": "letters"} for name in EVERY_DAY}
    cli("publication", "add", write_publication(tmp_path, start=day(2), week=week))
    assert "jigsaw" in cli("daily", "gazette", "--from", day(2), "--out", tmp_path / "out").stdout
    shown = cli("edition", "show", "gazette", 1).stdout
    assert all(part in shown for part in ("outlined region", "--+", " A ", first.regions))
    options = "--mix", "easy=1", "--kind", "jigsaw", "--symbols", "letters"
    cli("book", "One", *options, "--out", tmp_path / "book.pdf")
    assert "region contains the symbols A" in pdf_text(tmp_path / "book.pdf")[3]


def test_a_mistake_in_the_file_adds_nothing(cli, engine, tmp_path):
    path = write_publication(tmp_path, width="wide", timezone="Mars")
    errors = cli("publication", "add", path, status=2).stderr
    assert "width: 'wide' is not a width" in errors
    assert "timezone: unknown time zone 'Mars'" in errors
    assert cli("publication", "list", "--json").records == []


def test_status_fails_until_tomorrows_file_is_there(cli, paper, tmp_path):
    write_publication(tmp_path, start=day(-3), week=EVERY_DAY, deliver_to="out")
    cli("publication", "update", paper)
    (status,) = cli("status", "--json", status=1).records
    assert "delivery of gazette: tomorrow's file is missing" in status["problems"][0]
    cli("daily", "gazette", "--to", day(2), "--out", tmp_path / "out")
    assert cli("status", "--json").records[0]["problems"] == []
