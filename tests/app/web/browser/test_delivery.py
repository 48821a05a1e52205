import pytest
from playwright.sync_api import expect

from tests.newsroom import EASY_WEEK, MONDAY


@pytest.mark.parametrize("screen", ["phone"])
def test_a_stopped_delivery_is_mended_and_its_notice_goes_by_itself(web, editor):
    newsroom = web.newsroom
    newsroom.set_today(MONDAY)
    newsroom.add(week=EASY_WEEK, days_ahead=1, formats=["json"], deliver_to="out")
    newsroom.out.mkdir()
    (newsroom.out / "gazette-2027-03-02.json").write_text("another puzzle")
    newsroom.deliver()
    editor.goto(f"{web.url}/desk/publications/gazette")
    editor.get_by_role("button", name="overwrite").click()
    expect(editor.locator("#behind")).to_contain_text("to be overwritten at the next try")
    newsroom.deliver()
    expect(editor.locator("#behind")).to_be_hidden()
