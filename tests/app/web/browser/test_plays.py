"""What the player tells the paper's count and the page around its frame."""

import pytest
from playwright.sync_api import expect

from models.publishing.plays import FEWEST_READERS
from tests.app.web.browser.reader import Reader, on_the_desktop
from tests.app.web.test_plays import figures, play
from tests.deployment import eventually

LISTEN = """() => {
  window.heard = [];
  for (const name of ["gridpress:start", "gridpress:solve"]) {
    document.addEventListener(name, ({ detail }) => heard.push([name, typeof detail.seconds]));
  }
}"""


@on_the_desktop
@pytest.mark.parametrize("count", [True, False])
def test_a_start_and_a_solve_are_told_once(page, web, papers_page, count):
    record, sent = web.publish(today=1, through=1, player={"count": count})[1], []
    page.on("request", lambda each: each.method == "POST" and sent.append(each.post_data_json))
    page.goto(papers_page())
    page.evaluate(LISTEN)
    reader = Reader(page.frames[1], record)
    for _ in range(2):
        reader.solve()
        expect(reader.message).to_contain_text("Congratulations")
        reader.use("Clear")
    assert page.evaluate("heard") == [
        ["gridpress:start", "undefined"],
        ["gridpress:solve", "number"],
    ]
    assert [each["event"] for each in sent] == ["start", "solve"] * count
    assert all(each["grid"] == record["solution"] for each in sent[1:])


@on_the_desktop
def test_a_game_is_won_offline_and_is_counted_and_compared_later(page, web):
    record = web.publish(today=1, through=1)[1]
    for other in range(FEWEST_READERS):
        play(web, 1, other, seconds=3000, grid=record["solution"])
    page.goto("/p/gazette/")
    reader = Reader(page, record)
    page.context.set_offline(True)
    reader.solve()
    expect(reader.message).to_contain_text("Congratulations")
    page.wait_for_function("""() => Object.values(localStorage).join().includes('"grid"')""")
    page.context.set_offline(False)
    for _ in range(2):
        expect(page.locator(".standing")).to_contain_text("Faster than 99% of readers")
        page.reload()
    assert eventually(lambda: figures(web, 1)["solves"] == FEWEST_READERS + 1)
