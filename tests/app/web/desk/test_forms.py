"""What holds for every form on the desk, shown on the simplest of them."""

import io
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from tests.app.web.desk.test_editing import BOOK, SETTINGS, press
from tests.web import hidden_fields, problems

BATCHES = "/desk/batches"


def ordered(web):
    return [count for (count,) in web.newsroom.sql("SELECT requested FROM batches ORDER BY id")]


def test_a_refused_form_keeps_what_was_typed_and_says_why_beside_the_field(web):
    editor = web.editor()
    typed = {"level": "hard", "count": "1,200", "clues": "30-28"}
    for change, field, words in (
        ({}, "clues", "Clues 30-28 runs backwards"),
        ({"count": "many"}, "count", "This must be a whole number, not 'many'."),
        ({"count": " "}, "count", "Fill this in."),
        ({"clues": "\0"}, "clues", "cannot be stored"),
    ):
        page = editor.post(BATCHES, data=typed | change)
        assert page.status_code == 422 and words in problems(page)[field]
        assert '<option value="hard" selected>' in page.text and page.text.count("autofocus") == 1
        assert f'value="{(typed | change)["count"]}"' in page.text
    assert ordered(web) == []


def test_no_words_of_a_validator_reach_a_page(web):
    editor = web.editor()
    search = editor.get("/desk/puzzles", params={"batch": "x", "rating": "9" * 2001})
    assert problems(search) == {
        "batch": "Must be a whole number.",
        "rating": "Too long; the limit is 2,000 characters.",
    }
    for address in ("/desk/puzzles/x", "/desk/batches?cursor=x", "/desk/puzzles?fingerprint=x"):
        page = editor.get(address)
        assert page.status_code == 422
        assert not any(
            words in page.text.lower() for words in ("should", "a valid", "match pattern")
        )


def test_a_form_sent_twice_is_worked_on_once_unless_it_says_something_else(web):
    editor = web.editor()
    sent = hidden_fields(editor.get(BATCHES), BATCHES) | {"level": "easy"}

    def send(count):
        return editor.post(BATCHES, data=sent | {"count": count}).headers.get("location")

    assert send("none") is None
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(send, [5] * 4)) == {f"{BATCHES}/1"}
    assert [send(6), send(6), send(5)] == [f"{BATCHES}/{n}" for n in (2, 2, 3)]
    web.newsroom.sql("UPDATE sent_forms SET address = NULL, sent_at = now() - interval '2 min'")
    assert send(5) == f"{BATCHES}/4" and ordered(web) == [5, 6, 5, 5]


def test_a_form_left_open_survives_a_new_sign_in(web):
    browser = web.editor()
    del browser.headers["X-Form-Token"]
    sent = hidden_fields(browser.get(BATCHES), BATCHES) | {"level": "easy", "count": "7"}
    here = {"Referer": web.url + BATCHES}

    browser.post("/desk/sign-in", data={"token": web.token})
    offer = browser.post(BATCHES, data=sent, headers=here)
    assert "Send the form now?" in offer.text and ordered(web) == []
    assert browser.post(BATCHES, data=hidden_fields(offer)).status_code == 303

    web.newsroom.sql("UPDATE sessions SET expires_at = now()")
    asked = browser.post(BATCHES, data=sent | {"count": "8"}, headers=here)
    asked = browser.post("/desk/sign-in", data=hidden_fields(asked) | {"token": "mistyped"})
    offer = browser.post("/desk/sign-in", data=hidden_fields(asked) | {"token": web.token})
    assert web.token not in offer.text
    assert browser.post(BATCHES, data=hidden_fields(offer)).status_code == 303
    assert ordered(web) == [7, 8]

    for foreign in ({"Referer": "https://elsewhere.example/desk/"}, here | {"Origin": "null"}):
        for client in (browser, web.reader):
            assert "easy" not in client.post(BATCHES, data=sent, headers=foreign).text


def test_an_error_page_leads_back(web):
    editor, before = web.editor(), "/desk/puzzles?level=hard"
    followed = editor.get("/desk/puzzles/999", headers={"Referer": web.url + before})
    assert followed.status_code == 404 and f'href="{before}">Go back' in followed.text
    typed = editor.get("/desk/publications/nothing").text
    assert "Go back" not in typed and 'href="/desk/publications">To Publications' in typed


def test_a_refusal_stands_by_the_field_at_fault_in_the_forms_own_words(web):
    web.newsroom.add()
    editor, jpeg = web.editor(), io.BytesIO()
    Image.new("RGB", (600, 200), "red").save(jpeg, "JPEG")
    paper, book = editor.get(SETTINGS), editor.get(BOOK)
    assert (
        "What would change" in press(editor, paper, "review", logo=("a.jpg", jpeg.getvalue())).text
    )
    cut_short = press(editor, paper, "review", logo=("a.jpg", jpeg.getvalue()[:300]))
    assert "damaged" in problems(cut_short)["logo.file"]
    preview = press(editor, paper, "preview", {"end": "2020-01-01"})
    assert "Last issue</a>: Must not be before “First issue”" in preview.text
    too_hard = press(editor, book, "review", {"name": "Small", "section.3.kind": "4x4"})
    assert problems(too_hard).keys() == {"section.3.level"}
    slow = editor.post("/desk/batches", data={"count": 1, "minutes": 500})
    assert "find 500 minutes:" in problems(slow)["minutes"]
    assert "named 'tests' exists" in editor.post(
        "/desk/tokens", data={"name": "TESTS\xa0"}
    ).text.replace("&#39;", "'")
