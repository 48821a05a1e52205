import html
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.web.browser.reader import Reader
from tests.deployment import eventually
from tests.tools import system_tool

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def browser():
    # The same engine without the browser's own window, which takes as long to draw as the pages.
    program = shutil.which("chromium-headless-shell") or system_tool("chromium")
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        # No name resolves, so a page that needed another host would fail.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[offline, "--disable-gpu"])


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture
def page(browser, web, screen):
    """The test fails if a script fails, a page breaks its own policy, or the server has a fault."""
    faults = []
    with browser.new_context(base_url=web.url, **SCREENS[screen]) as context:
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("response", lambda each: each.status >= 500 and faults.append(each.url))
        context.on("console", lambda m: "Security Policy" in m.text and faults.append(m.text))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def held_back(page):
    """As on a slow line: a file that the page asks for in the block arrives only after it."""

    @contextmanager
    def holding(pattern):
        held = []
        page.route(pattern, lambda route: held.append(route), times=1)
        yield
        eventually(lambda: page.evaluate("true") and held)[0].continue_()

    return holding


@pytest.fixture
def editor(page, web):
    page.goto("/desk/")
    page.get_by_text("Use a token").click()
    page.get_by_label("Token").fill(web.token)
    page.get_by_role("button", name="Open the desk").click()
    expect(page.get_by_role("heading", name="Today", exact=True)).to_be_visible()
    return page


@pytest.fixture
def reader(page, web, screen):
    record = web.publish(today=1, through=2)[1]
    page.goto("/p/gazette/")
    return Reader(page, record, touch=screen == "phone")


@pytest.fixture
def papers_page(web, tmp_path):
    """A function that puts the desk's line, perhaps edited, on a paper's site at another origin."""

    def publish(edit=str):
        calendar = web.editor().get("/desk/publications/gazette").text
        line = html.unescape(re.search("&lt;iframe.*&gt;", calendar)[0])
        head = '<!doctype html><meta name="viewport" content="width=device-width">'
        (tmp_path / "index.html").write_text(f'{head}<body style="margin: 0">{edit(line)}')
        return f"http://127.0.0.1:{server.server_port}/"

    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield publish
        server.shutdown()
