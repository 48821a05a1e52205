"""The player in a frame on a paper's own site."""

import html
import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.app.web.browser.reader import Reader, on_the_desktop


@pytest.fixture
def papers_site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@on_the_desktop
def test_the_desks_one_line_embeds_the_player_at_any_width(page, web, papers_site, tmp_path):
    record = web.publish(today=1, through=1)[1]
    calendar = web.editor().get("/desk/publications/gazette").text
    (tmp_path / "index.html").write_text(
        html.unescape(re.search("&lt;iframe.*iframe&gt;", calendar)[0])
    )
    page.goto(papers_site)
    reader = Reader(page.frame_locator("iframe"), record, touch=False)
    reader.use("Hint")
    expect(reader.message).to_contain_text("Look in")
    for width in (340, 480, 600, 700, 760, 1000):
        page.set_viewport_size({"width": width, "height": 1000})
        expect(reader.message).to_be_in_viewport(ratio=1)
    reader.use("5")
    page.reload()
    expect(reader.page.locator(".cell:not(.clue)", has_text="5")).to_have_count(1)


@on_the_desktop
def test_a_frame_that_may_store_nothing_is_playable_and_says_so(page, web, papers_site, tmp_path):
    record = web.publish(today=1, through=1)[1]
    (tmp_path / "index.html").write_text(
        f'<iframe sandbox="allow-scripts" width="900" height="860" src="{web.url}/p/gazette/">'
    )
    page.goto(papers_site)
    reader = Reader(page.frame_locator("iframe"), record)
    expect(reader.page.get_by_role("link", name="a tab of its own")).to_be_visible()
    reader.use("5")
    reader.sees({reader.blanks[0]: "5"})
