"""Changing a paper's days on the desk, and sending its files again."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.newsroom import EASY_WEEK, MONDAY, contents, march
from tests.web import hidden_fields, problems, words_on

GAZETTE = "/desk/publications/gazette"
LIST = f"{GAZETTE}/outstanding"


def change(editor, day, action, paper=GAZETTE, **fields):
    address = f"{paper}/{march(day)}/{action}"
    sent = hidden_fields(editor.get(address, params={"slot": fields.pop("slot", 1)})) | fields
    return editor.post(address, data=sent, follow_redirects=True)


def listed(page):
    """What is to be done with each file, by its name after the month."""
    rows = re.findall(r"-03-([\w.-]+)(?:</a>)?\s*<span.*?<td>(.*?)</td>", page.text, re.DOTALL)
    return {name: " ".join(re.sub("<.*?>", " ", to_do).split()) for name, to_do in rows}


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_all_that_is_outstanding_stays_in_one_list_until_it_is_marked_as_sent(web):
    web.publish(week=EASY_WEEK | {"sat": ["easy", "easy"]}, formats=["txt"], through=10)
    web.stock("easy", 3)
    editor = web.editor()
    editor.get(f"{GAZETTE}/2027-03-06.json")
    editor.get(f"{GAZETTE}/2027-03-06.svg", headers={"Accept": "image/avif,image/*,*/*;q=0.8"})
    change(editor, 6, "swap", slot=1)
    both = change(editor, 6, "swap", slot=2)
    assert listed(both).keys() == {"06.txt", "06.json", "06-2.txt", "08.txt"}

    web.newsroom.skip(march(10))
    page, calendar = editor.get(LIST), editor.get(GAZETTE).text
    assert listed(page) == listed(both) | {"10.txt": "Withdraw"}
    marks = re.findall(rf'href="{LIST}" aria-label="([^"]*) March', calendar)
    assert marks == ["Send again: 6", "Send again: 8", "Withdraw: 10"]
    files = unzipped(editor.get(f"{LIST}/files"))
    web.newsroom.daily(march(6), march(8), formats=["txt", "json"])
    assert files.pop("withdraw these.txt") == b"gazette-2027-03-10.txt\r\n"
    assert len(files) == 4 and files.items() <= contents(web.newsroom.out).items()

    web.newsroom.swap(march(9))
    after = editor.post(LIST, data=hidden_fields(page, LIST), follow_redirects=True)
    assert listed(after).keys() == {"09.txt"}
    assert 'aria-label="Swapped: 6 March' in editor.get(GAZETTE).text
    undone = editor.post(LIST, data=hidden_fields(after, LIST), follow_redirects=True)
    assert len(listed(undone)) == 6
    web.newsroom.sql("UPDATE changes SET made_at = '2027-03-03'")
    web.newsroom.set_today(march(17))
    assert listed(editor.get(LIST)).keys() == {"10.txt"}


def test_with_a_destination_the_list_is_the_ledgers_and_what_was_downloaded(web):
    newsroom, editor = web.newsroom, web.editor()
    newsroom.set_today(MONDAY)
    newsroom.add(week=EASY_WEEK, days_ahead=4, formats=["json"], deliver_to="out")
    newsroom.deliver()
    newsroom.daily(march(10), out=newsroom.folder / "ahead")
    editor.get(f"{GAZETTE}/2027-03-03.txt")
    for make, by_hand in (
        (lambda: [newsroom.swap(march(day)) for day in (2, 5, 9)], ["03.txt"]),
        (lambda: newsroom.skip(march(4)), ["03.txt"]),
        (
            lambda: [editor.get(f"{LIST}/files"), newsroom.skip(march(4), undo=True)],
            ["03.txt", "04.txt"],
        ),
    ):
        make()
        expected = listed(editor.get(LIST))
        assert {expected.pop(name) for name in by_hand} == {"Send again"}
        done = dict(reversed(each.split(" gazette-2027-03-")) for each in newsroom.deliver())
        assert done and expected == {
            name: f"To be {'withdrawn from' if 'withdr' in how else 'delivered to'} {newsroom.out}"
            for name, how in done.items()
        }
        assert list(listed(editor.get(LIST))) == by_hand


def test_a_double_click_makes_one_change_and_shows_its_list(web):
    web.publish(week=EASY_WEEK)
    web.stock("easy", 3)
    editor = web.editor()
    for action in ("swap", "skip", "unskip"):
        address = f"{GAZETTE}/2027-03-05/{action}"
        clicked, other_tab = (hidden_fields(editor.get(address)) for _ in range(2))
        with ThreadPoolExecutor(3) as pool:
            sending = [
                pool.submit(editor.post, address, data=sent, follow_redirects=True)
                for sent in (clicked, clicked, other_tab)
            ]
        assert all("06.pdf" in listed(each.result()) for each in sending)
    assert web.newsroom.sql("SELECT count(*) FROM changes") == [(3,)]


def test_part_of_a_month_is_not_called_the_month_and_assigning_counts_and_asks(web):
    web.publish(week=EASY_WEEK | {"sat": ["easy", "easy"]}, through=1)
    editor = web.editor()

    def downloads():
        paths = (f"{GAZETTE}/months/2027-03/{each}" for each in ("files?format=txt", "proof"))
        return [editor.get(each).headers["content-disposition"].split('"')[1] for each in paths]

    assert "Download 1 of 27 issues" in words_on(editor.get(GAZETTE))
    assert downloads() == [
        f"gazette-2027-03-only-1-of-27-{end}" for end in ("txt.zip", "proof.pdf")
    ]
    assert "Assign 313 issues, up to" in words_on(editor.get(f"{GAZETTE}?month=2028-02"))
    asked = words_on(editor.post(f"{GAZETTE}/months/2028-02/assign"))
    assert "Assign 313 issues?" in asked and "takes 365 puzzles out of the stock for good" in asked
    address = f"{GAZETTE}/months/2027-03/assign"
    sent = hidden_fields(editor.get(address))
    assert "the stock is short of 30" in words_on(editor.post(address, data=sent)).lower()
    assert web.newsroom.used() == 1
    web.stock("easy", 30)
    assert "Download the month" in editor.post(address, data=sent, follow_redirects=True).text
    assert downloads() == ["gazette-2027-03-txt.zip", "gazette-2027-03-proof.pdf"]


def test_a_shared_holiday_comes_back_in_the_follower_too_or_the_page_says_not(web):
    web.publish(timezone="Pacific/Auckland")
    web.publish("echo", name="The Echo", follows="gazette")
    editor = web.editor()
    assert "still printed" not in change(editor, 5, "skip", followers="true").text
    question = editor.get(f"{GAZETTE}/2027-03-05/unskip").text
    assert 'name="followers" value="true" checked>Also in The Echo' in question
    alone = change(editor, 5, "unskip")
    assert "This day is still skipped in The Echo. Bring it back there" in words_on(alone)
    change(editor, 5, "unskip", "/desk/publications/echo")
    web.newsroom.sql("UPDATE changes SET made_at = '2027-03-02 20:30+00'")
    words = words_on(editor.get(f"{GAZETTE}/2027-03-05"))
    assert "still skipped" not in words and "3 Mar 2027, 09:30 NZDT" in words and "UTC" not in words


def test_a_found_puzzle_is_put_on_a_date(web):
    web.publish(week=EASY_WEEK)
    (found,) = web.stock("hard", 1)
    editor, address = web.editor(), f"/desk/puzzles/{found.id}/place"
    typed = {"publication": "gazette", "date": "2027-03-03", "slot": 1, "yes": "true"}
    for wrong, field, words in (
        ({"date": "2027-03-07"}, "date", "a Sunday"),
        ({"date": "2027-03-08"}, "date", "no puzzle for 2027-03-08 yet"),
        ({"slot": 2}, "slot", "only slot 1"),
        ({"publication": "herald"}, "publication", "herald"),
        ({"yes": ""}, "yes", "That slot is easy, and this is hard."),
        ({}, "force", "may be in print"),
    ):
        assert words in problems(editor.post(address, data=typed | wrong))[field]
    assert address in editor.get(f"/desk/puzzles/{found.id}").text
    for _ in range(2):
        day = editor.post(address, data=typed | {"force": "true"}, follow_redirects=True)
        assert f"Puzzle {found.id} ," in words_on(day) and listed(day).keys() == {
            "03.pdf",
            "04.pdf",
        }
    assert address not in editor.get(f"/desk/puzzles/{found.id}").text


def test_a_followers_own_holiday_is_not_its_leaders_to_undo(web):
    web.publish()
    for slug in ("echo", "post"):
        web.publish(slug, name=slug.title(), follows="gazette")
    editor = web.editor()
    web.newsroom.skip(march(5), "echo")
    change(editor, 5, "skip", followers="true")
    assert "checked>Also in Post<" in editor.get(f"{GAZETTE}/2027-03-05/unskip").text
    change(editor, 5, "unskip", followers="true")
    skipped = {x["slug"]: x["skipped"] for x in web.api.get("/publications").json()["publications"]}
    assert skipped == {"echo": ["2027-03-05"], "gazette": [], "post": []}


def test_a_skip_that_is_undone_lists_nothing_unless_a_file_left_meanwhile(web):
    web.publish(formats=["txt"])
    newsroom, editor = web.newsroom, web.editor()

    def mark_as_sent():
        ((latest,),) = newsroom.sql("SELECT max(id) FROM changes")
        editor.post(LIST, data={"change": latest})

    for leaving in (
        None,
        lambda: editor.get(f"{GAZETTE}/2027-03-06.txt"),
        lambda: web.api.get("/publications/gazette/editions/2027-03-06.txt"),
        lambda: newsroom.daily(march(6)),
        mark_as_sent,
    ):
        newsroom.skip(march(4))
        if leaving:
            leaving()
        newsroom.skip(march(4), undo=True)
        page = editor.get(LIST)
        assert list(listed(page)) == (["04.txt", "05.txt", "06.txt"] if leaving else [])
        mark_as_sent()


def test_only_an_editor_adds_to_the_list_or_empties_it(web):
    web.publish(week=EASY_WEEK, formats=["txt"])
    editor, client = web.editor(), web.editor(web.new_token("client", "gazette"))
    for other in (client, web.editor(web.new_token("viewer", read_only=True))):
        assert other.get(f"{GAZETTE}/2027-03-06.json").status_code == 200
    web.newsroom.swap(march(6))
    assert "Mark them as sent" not in client.get(LIST).text
    mark = {"change": hidden_fields(editor.get(LIST), LIST)["change"]}
    assert client.post(LIST, data=mark).status_code == 403
    assert listed(editor.get(LIST)) == {"06.txt": "Send again"}
