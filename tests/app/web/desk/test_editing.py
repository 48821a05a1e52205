"""The forms of a publication and of a book, as a browser without scripts sends them."""

import tomllib
from html.parser import HTMLParser
from importlib.resources import files
from pathlib import Path

import pytest

from app.web import limits
from app.web.desk import books, paper_fields
from app.web.desk.fields import Rows, fill, read
from app.web.desk.forms import Form
from app.web.desk.paper_fields import paper_keys, shaped
from publishing.book.sections import Section
from publishing.book.settings import BookSettings, Cover, OwnPage
from publishing.settings.file import read_toml
from publishing.settings.previous import Previous
from publishing.settings.publication import Player, Publication, Show
from publishing.settings.schedule import Slot, Week
from tests.newsroom import OLD_JIGSAW, OLD_PUZZLE, march
from tests.pictures import RED_FLAG
from tests.web import problems, words_on

NEW, SETTINGS, BOOK = "/desk/new-publication", "/desk/publications/gazette/settings", "/desk/book"
EXAMPLES = Path(__file__).parents[4] / "examples"
FONT = files("font_source_sans_pro") / "files/SourceSansPro-It.ttf"
EVERY_KEY = {
    "slug": "gazette",
    "name": "Gazette",
    "timezone": "Europe/Oslo",
    "public": True,
    "start": "2027-03-01",
    "end": "2029-01-01",
    "skip": ["2027-12-25", "2027-12-26"],
    "player": {"check": False, "hints": False, "prize": True, "count": False, "color": "#b00020"},
    "embargo": False,
    "approval": True,
    "numbering": "kind",
    "first_number": {"classic": 40, "x": 7},
    "previous": [
        OLD_PUZZLE,
        OLD_JIGSAW | {"kind": "jigsaw", "symbols": "1-9"},
        {
            "puzzle": "." * 81,
            "cages": [{"sum": 3, "cells": [0, 1]}],
            "marks": [{"mark": "odd", "cells": [4]}],
        },
    ],
    "week": {
        "mon": [{"level": "hard", "minutes": 12, "clues": "24-30", "symmetry": "rot90"}, "easy"],
        "sat": {"hardest": "x-wing", "without": "uniqueness", "steps": 2, "style": "plain"},
        "sun": {"level": "medium", "pattern": "heart", "rating": "2.0-2.6", "symbols": "letters"},
    },
    "every": 2,
    "month": {"1": ["easy", {"level": "easy", "kind": "16x16", "symbols": "1-16"}], "last-sun": []},
    "dates": {"2027-04-01": {"needs": "naked pair"}, "2028-01-01": []},
    "language": "de-AT",
    "width": "19p6",
    "height": "9in",
    "title": "",
    "credit": 'A "B"',
    "rules": {"classic": "Fill {symbols}.", "x": ""},
    "level_names": {"easy": "Mild"},
    "show": {"stars": False},
    "answer_file": True,
    "printing_condition": "IFRA26",
    "font": "../a.ttf",
    "bold_font": "b.ttf",
    "logo": "logo.svg",
    "formats": ["pdf", "txt"],
    "file_name": "SU{number:04}",
    "days_ahead": 3,
    "deliver_to": ["/srv/out", {"url": "ftps://a@ftp.example.com/in", "secret": "a"}],
}
FOLLOWER = {
    "delay": 364,
    "slug": "b",
    "name": "B",
    "start": "2027-03-01",
    "follows": "a",
    "days": ["thu", "last"],
}


class Filled(HTMLParser):
    """What the long form of a page would send."""

    def __init__(self, page):
        super().__init__()
        self.page, self.fields, self._open = page, {}, None
        self.feed(page.text.partition('id="draft"')[2])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        kind, name = given.get("type"), given.get("name")
        if tag == "input" and kind != "file" and (kind != "checkbox" or "checked" in given):
            self.fields.setdefault(name, []).append(given["value"])
        elif tag in ("select", "textarea"):
            self._open = tag, name
        elif (
            tag == "option"
            and self._open
            and ("selected" in given or self._open[1] not in self.fields)
        ):
            self.fields[self._open[1]] = [given["value"]]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.fields[self._open[1]] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        self._open = None if tag in ("select", "textarea") else self._open


def press(editor, page, do, typed=None, **uploads):
    data = Filled(page).fields | (typed or {}) | {"do": do}
    sent = {name if name == "toml" else f"{name}.file": file for name, file in uploads.items()}
    return editor.post(page.url.path, data=data, files=sent or None)


def save(editor, page, typed=None):
    review = press(editor, page, "review", typed)
    assert review.status_code == 200, problems(review)
    return press(editor, review, "save")


def test_every_key_of_the_files_has_a_place_in_the_forms():
    def places(parts):
        rows = [part for part in parts if isinstance(part, Rows)]
        return {x.key for x in parts} | {f"{x.key}.{f.key}" for x in rows for f in x.every_field}

    def lacking(parts, model, **tables):
        wanted = {f"{name}.{key}" for name, table in tables.items() for key in table.model_fields}
        found = places(parts)
        return (model.model_fields.keys() - {each.partition(".")[0] for each in found}) | (
            wanted - found
        )

    slots = dict.fromkeys(["month", "dates", *(f"week.{day}" for day in Week.model_fields)], Slot)
    tables = {"show": Show, "player": Player, "week": Week, "previous": Previous}
    assert lacking(paper_fields.PARTS, Publication, **slots, **tables) == set()
    assert lacking(books.PARTS, BookSettings, section=Section, page=OwnPage, cover=Cover) == set()
    assert EVERY_KEY.keys() | FOLLOWER.keys() == Publication.model_fields.keys()


def test_a_paper_comes_out_of_the_form_and_its_toml_as_it_went_in():
    examples = [read_toml(path, "") for path in sorted(EXAMPLES.rglob("*.toml"))]
    for keys in (EVERY_KEY, FOLLOWER, *(each for each in examples if "slug" in each)):
        paper = Publication.read(keys)
        form = fill(paper_fields.PARTS, Form(), shaped(paper))
        assert Publication.read(paper_keys(form, paper)).as_dict() == paper.as_dict()
        again = Publication.read(tomllib.loads(paper.as_toml().decode()))
        assert again.as_dict() == paper.as_dict()


def test_each_refusal_stands_beside_its_field_and_all_that_was_typed_stays(web):
    web.newsroom.add("taken")
    editor = web.editor()
    page = press(
        editor, editor.get(NEW), "add week.sat", {"name": "Gazette"}, logo=("a.svg", RED_FLAG)
    )
    for table in ("month", "dates", "deliver_to", "deliver_to", "previous"):
        page = press(editor, page, f"add {table}")
    assert Filled(page).fields["week.sat.2.level"] == ["medium"]
    no_week = {f"week.{day}.1.level": "" for day in Week.model_fields} | {"week.sat.2.level": ""}
    dated = {"dates.1.day": "2027-04-01", "dates.1.level": "easy"}
    for field, words, typed in (
        ("name", "Fill this in", {"name": " "}),
        ("name", "lacks the character", {"name": "数独"}),
        ("slug", "Another paper has", {"slug": "taken"}),
        ("end", "Must not be before", {"end": "2020-01-01"}),
        ("every", "Must be at most 52", {"every": "53"}),
        ("days_ahead", "whole number", {"days_ahead": "soon"}),
        (
            "width",
            "needs at least",
            {"width": "2in", "week.mon.1.level": "easy", "week.mon.1.kind": "samurai"},
        ),
        ("week.mon.1.level", "at least one day", no_week),
        (
            "week.sat.2.minutes",
            "runs backwards",
            {"week.sat.2.level": "easy", "week.sat.2.minutes": "9-3"},
        ),
        ("week.sat.2.level", "4x4", {"week.sat.2.level": "extreme", "week.sat.2.kind": "4x4"}),
        ("month.1.day", "Choose the day", {"month.1.level": "easy"}),
        ("dates.1.symbols", "9 different", dated | {"dates.1.symbols": "abc"}),
        ("dates.1.day", "not a date", dated | {"dates.1.day": "1 April"}),
        ("skip", "not a date", {"skip": "2027-12-25, Easter"}),
        ("month_days", "is no day", {"follows": "taken", "month_days": "fifth-sat"}),
        ("follows", "nobody", {"follows": "nobody"}),
        ("formats", "at least one", {"formats": []}),
        ("player.color", "not a colour", {"player.color": "red"}),
        ("font.file", "not been uploaded", {"font": str(FONT)}),
        ("deliver_to.2.url", "No folder is open", {"deliver_to.2.url": "/etc"}),
        (
            "deliver_to.2.url",
            "plain FTP",
            {"deliver_to.1.url": "mailto:a@b.example", "deliver_to.2.url": "ftp://a"},
        ),
        ("deliver_to.1.url", "Fill this in", {"deliver_to.1.secret": "a"}),
        ("deliver_to.1.url", "Leave the password", {"deliver_to.1.url": "sftp://a:b@c.example"}),
        ("deliver_to.1.secret", "only for", {"deliver_to.1.url": "a", "deliver_to.1.secret": "a"}),
        ("nothing_owed", "or tick this", {"first_number": "40"}),
        ("previous.1.puzzle", "", {"previous.1.puzzle": "123"}),
    ):
        refused = press(editor, page, "review", typed)
        assert refused.status_code == 422 and problems(refused).keys() == {field}, words_on(
            refused
        )[-600:]
        assert words in problems(refused)[field]
        kept, sent = (
            Filled(refused).fields,
            Filled(page).fields | {k: [v] for k, v in typed.items() if v != []},
        )
        assert {k for k in sent if kept.get(k) != sent[k]} <= {"form_key", "formats"}
    wrong = press(editor, page, "keep", logo=("b.png", b"GIF89a"), font=("c.ttf", b"no font"))
    assert problems(wrong).keys() == {"logo.file", "font.file"} and "In use: a.svg" in words_on(
        wrong
    )
    assert len(web.api.get("/publications").json()["publications"]) == 1


def test_only_what_was_reviewed_is_saved_and_only_once(web):
    editor = web.editor()
    review = press(editor, editor.get(NEW), "review", {"name": "Süd Gazette"})
    assert "first issue is on Monday 22 February 2027" in words_on(review)
    changed = press(editor, review, "save", {"width": "4in"})
    assert "has changed since its review" in words_on(changed)
    assert web.api.get("/publications").json()["publications"] == []
    led_to = {press(editor, changed, "save").headers["location"] for _ in range(2)}
    assert led_to == {"/desk/publications/sud-gazette?added=1"}
    assert web.api.get("/publications/sud-gazette").json()["width"] == "4in"


def test_a_paper_with_a_mistyped_year_opens_and_can_be_put_right(web):
    editor = web.editor()
    added = save(editor, editor.get(NEW), {"name": "Gazette", "start": "2072-03-01"})
    assert f'href="{SETTINGS}"' in editor.get(added.headers["location"]).text
    assert save(editor, editor.get(SETTINGS), {"start": "2027-03-01"}).status_code == 303


def test_a_second_editor_is_told_and_keeps_the_work_of_both(web):
    (web.newsroom.folder / "logo.svg").write_text(RED_FLAG)
    web.newsroom.add(font=str(FONT), logo="logo.svg", deliver_to="out")
    its_own = "SELECT font, logo, settings -> 'deliver_to' FROM publications"
    before, editor = web.newsroom.sql(its_own), web.editor()
    first, second = editor.get(SETTINGS), editor.get(SETTINGS)
    assert "No setting differs" in words_on(press(editor, first, "review"))
    second = press(editor, second, "review", {"credit": "Second", "width": "4in"})
    assert save(editor, first, {"credit": "First", "week.tue.1.level": "hard"}).status_code == 303
    told = press(editor, second, "save")
    assert "Tuesday is now “hard”. The form has taken that over" in words_on(told)
    assert "Credit is now “First”. The form keeps yours" in words_on(told)
    assert web.api.get("/publications/gazette").json()["credit"] == "First"
    assert "Credit First → becomes Second" in words_on(press(editor, told, "review"))
    save(editor, told)
    stored = web.api.get("/publications/gazette").json()
    assert (stored["credit"], stored["width"], stored["week"]["tue"][0]["level"]) == (
        "Second",
        "4in",
        "hard",
    )
    assert web.newsroom.sql(its_own) == before


def test_a_new_schedule_reaches_assigned_dates_only_when_asked_and_confirmed(web):
    web.publish(today=2, through=4)
    web.stock("hard", 1)
    editor = web.editor()
    later = press(editor, editor.get(SETTINGS), "review", {"start": "2027-03-02"})
    assert "set “Reassign from” to 2027-03-01" in problems(later)["start"]
    review = press(editor, editor.get(SETTINGS), "review", {"week.tue.1.level": "hard"})
    assert "No file must go again" in words_on(review) and "reassign 2027-03-02" in review.text
    review = press(editor, review, "reassign 2027-03-02")
    assert "gazette-2027-03-02.pdf new puzzle gazette-2027-03-03.pdf new answer" in words_on(review)
    asked = press(editor, review, "save")
    assert asked.status_code == 409 and "may be in print" in problems(asked)["force"]
    saved = press(editor, asked, "save", {"force": "true"})
    assert "gazette-2027-03-03.pdf" in editor.get(saved.headers["location"]).text
    assert web.newsroom.daily(march(2))[0]["level"] == "hard"


def test_a_toml_file_fills_the_form_and_names_no_file_of_the_server(web):
    editor = web.editor()
    file = (
        (EXAMPLES / "gazette.toml")
        .read_text()
        .replace('# logo = "logo.svg"', 'logo = "art/logo.svg"')
    )
    assert (
        "line 1"
        in problems(press(editor, editor.get(NEW), "load", toml=("a.toml", "slug = a")))["toml"]
    )
    page = press(editor, editor.get(NEW), "load", toml=("a.toml", file.encode("utf-16")))
    assert "logo.svg has not been uploaded" in problems(press(editor, page, "review"))["logo.file"]
    page = press(
        editor,
        press(editor, page, "keep", logo=("logo.svg", RED_FLAG)),
        "load",
        toml=("a.toml", file),
    )
    assert save(editor, page).status_code == 303
    download = editor.get(f"{SETTINGS}.toml").text
    assert Publication.read(tomllib.loads(download)) == Publication.read(
        tomllib.loads(file.replace("art/", ""))
    )
    other = press(
        editor, editor.get(SETTINGS), "review", toml=("a.toml", file.replace('"gazette"', '"b"'))
    )
    assert "that of b, not of gazette" in problems(other)["toml"]


def test_no_field_that_could_name_a_file_opens_it(web, tmp_path):
    """The answer is the same whether the file is there or not."""
    editor, file = web.editor(), tmp_path / "file"
    book = press(editor, editor.get(BOOK), "add page", {"name": "B"})
    book = press(editor, book, "keep", {"page.1.title": "Thanks"})
    paper = press(editor, editor.get(NEW), "keep", {"name": "P"})
    mask, font = b"x" * 40 + b"." * 41, FONT.read_bytes()
    for page, field, content in (
        (paper, "week.mon.1.pattern", mask),
        (paper, "timezone", (files("tzdata") / "zoneinfo/UTC").read_bytes()),
        (paper, "logo", RED_FLAG.encode()),
        (paper, "font", font),
        (book, "section.1.pattern", mask),
        (book, "font", font),
        (book, "page.1.pdf", b"%PDF"),
        (book, "page.1.picture", b"GIF89a"),
        (book, "cover.picture", b"GIF89a"),
    ):
        absent = problems(press(editor, page, "review", {field: str(file)}))
        file.write_bytes(content)
        assert problems(press(editor, page, "review", {field: str(file)})) == absent
        assert [name.removesuffix(".file") for name in absent] == [field]
        file.unlink()


def test_an_upload_beyond_its_limit_is_refused(web, monkeypatch):
    editor = web.editor()
    huge = press(editor, editor.get(NEW), "keep", logo=("a.png", bytes(6_000_000)))
    assert "at most 5 MB" in problems(huge)["logo.file"]
    monkeypatch.setattr(limits, "LARGEST_UPLOADS", dict.fromkeys(limits.LARGEST_UPLOADS, 1000))
    font = "a.ttf", FONT.read_bytes()
    for address in (NEW, BOOK):
        assert press(editor, editor.get(address), "keep", font=font).status_code == 413
    assert web.api.post("/uploads?name=a.ttf", content=font[1]).status_code == 413
    assert web.newsroom.sql("SELECT id FROM uploads") == []


def test_a_paper_with_a_hundred_special_dates_can_be_changed(web):
    web.newsroom.add(dates={str(march(1).fromordinal(740_100 + n)): "easy" for n in range(100)})
    editor = web.editor()
    assert len(Filled(page := editor.get(SETTINGS)).fields) > 1000
    assert save(editor, page, {"credit": "New"}).status_code == 303


def test_a_preview_takes_no_puzzle_and_says_what_is_in_its_way(web):
    web.publish(week={"mon": "easy", "sat": ["easy", {"level": "easy", "kind": "6x6"}]}, through=1)
    editor, used = web.editor(), web.newsroom.used()
    follower = press(editor, editor.get(f"{NEW}?follows=gazette"), "preview", {"shown": "sat"})
    assert follower.text.count("data:image/svg+xml") == 2 and "paper-2027-03-13-2" in follower.text
    assert (
        '<a href="#width">Width</a>'
        in press(editor, editor.get(SETTINGS), "preview", {"width": "3"}).text
    )
    book = press(editor, editor.get(BOOK), "preview", {"trim": "A5"})
    assert book.text.count("data:image/png") == 2 and "60 puzzles on " in book.text
    assert web.newsroom.used() == used


@pytest.mark.parametrize("example", ["children", "teaching", "variety", "large-print"])
def test_a_books_file_comes_out_of_the_form_as_it_went_in(example):
    book = BookSettings.of(read_toml(EXAMPLES / f"{example}.toml", "book"))
    keys = read(books.PARTS, fill(books.PARTS, Form(), book.written()))
    assert BookSettings.of(keys) == book
    assert BookSettings.of(tomllib.loads(book.as_toml().decode())) == book


def test_a_book_is_refused_beside_its_field_made_once_and_changed(web):
    web.publish(today=4, through=3)
    web.stock("easy", 70)
    editor, used = web.editor(), web.newsroom.used()
    page = press(
        editor, editor.get(BOOK), "remove section.2", {"name": "Volume 1", "section.1.count": "4"}
    )
    page = press(
        editor,
        press(editor, page, "remove section.3"),
        "add page",
        font=("a.ttf", FONT.read_bytes()),
    )
    page = press(editor, page, "keep", {"page.1.title": "Thanks"})
    wrong = press(editor, page, "keep", **{"cover.picture": ("a.gif", b"GIF89a")})
    assert problems(wrong)["cover.picture.file"].startswith("a.gif: is not a JPEG")
    for field, typed in (
        ("name", {"name": ""}),
        ("symbols", {"symbols": "abc"}),
        ("isbn", {"isbn": "123"}),
        ("section.1.count", {"section.1.count": "0"}),
        ("section.1.per_page", {"section.1.kind": "samurai", "section.1.per_page": "2"}),
        ("page.1.picture.file", {"page.1.picture": "/etc/hostname"}),
        ("cover.picture.file", {"cover.picture": "../cover.png"}),
        ("section.1.level", {"section.1.kind": "4x4", "section.1.level": "extreme"}),
        ("end", {"reprint": "gazette", "end": "2027-03-04"}),
    ):
        assert problems(refused := press(editor, page, "review", typed)).keys() == {field}, (
            words_on(refused)[-500:]
        )
    review = press(editor, page, "review")
    assert "It takes 4 puzzles from the stock for good" in words_on(review)
    (task,) = {press(editor, review, "save").headers["location"] for _ in range(2)}
    web.run_tasks()
    assert "Puzzles 4 Pages 24" in words_on(editor.get(task)) and web.newsroom.used() == used + 4
    assert editor.get(f"{task}/files/Volume-1-cover.pdf").content.startswith(b"%PDF")
    assert [editor.get(f"{task}/pages/{n}.png").status_code for n in (0, 24, 25)] == [200, 200, 404]
    assert "Another book has" in problems(press(editor, page, "review"))["name"]

    again = press(
        editor, editor.get(BOOK, params={"name": "Volume 1"}), "review", {"section.1.count": "3"}
    )
    assert "no puzzle from the stock. It drops 1 puzzle" in words_on(again)
    press(editor, again, "save")
    save(editor, editor.get(BOOK), {"name": "Past", "reprint": "gazette"})
    web.run_tasks()
    assert save(editor, editor.get(f"{BOOK}?name=Past"), {"trim": "A5"}).status_code == 303
    web.run_tasks()
    listed = words_on(editor.get("/desk/books"))
    assert (
        "Past Holds 3 puzzles on 24 pages of A5" in listed and "Volume 1 Holds 3 puzzles" in listed
    )
    assert 'font = "a.ttf"' in editor.get(f"{BOOK}.toml", params={"name": "Volume 1"}).text
