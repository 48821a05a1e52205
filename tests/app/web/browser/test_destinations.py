"""*Test it*, with a running service."""

from datetime import date

import pytest
from playwright.sync_api import expect

from models.settings import Settings
from tests.deployment import eventually
from tests.newsroom import EASY_WEEK


@pytest.mark.parametrize("screen", ["phone"])
def test_a_test_tells_of_the_address_as_it_is_now(editor, web, workers, tmp_path):
    def try_out(address):
        editor.get_by_label("Folder or address").fill(address)
        expect(editor.locator("#tested, .problem")).to_have_count(0)
        editor.get_by_role("button", name="Test destination 1").click()
        return expect(editor.locator("#tested, .problem"))

    web.site.settings = Settings(delivery_root=(root := tmp_path / "root"))
    (stopped := root / "stopped").mkdir(parents=True)
    (stopped / "manifest.json").write_text("somebody else's")
    web.newsroom.add(start=date(2999, 1, 1), week=EASY_WEEK, deliver_to=str(stopped))
    eventually(lambda: web.newsroom.sql("SELECT 1 FROM destinations WHERE problem IS NOT NULL"))
    editor.goto("/desk/publications/gazette/settings")
    can = "can write files, read them back, replace them and delete them"
    try_out("new").to_have_text(f"It works. At new, Gridpress {can}.")
    editor.locator("#tested").scroll_into_view_if_needed()
    try_out("stopped").to_contain_text("It can be reached, but delivery has stopped: ")
    try_out("ftp.example.com/in").to_contain_text("like an address")
    try_out(r"C:\Puzzles\Out").to_contain_text("one of Windows")
    assert sorted(root.rglob("*")) == [root / "new", stopped, stopped / "manifest.json"]
    tested = web.api.post("/destinations/test", json={"url": "stopped"}).json()
    assert ("delivery has stopped" in tested["problem"], tested["can"][0]) == (True, "write files")
