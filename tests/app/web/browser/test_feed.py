"""The feed, as a script on a paper's own site fetches it."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

FETCH_TWICE = """async (url) => {
    const first = await fetch(url);
    const again = await fetch(url, {headers: {"If-None-Match": first.headers.get("ETag")}});
    return [first.status, again.status];
}"""


def test_a_script_of_another_site_can_send_the_etag_back(browser, web, tmp_path):
    web.publish()
    pages = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), pages) as other, browser.new_page() as page:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        assert page.evaluate(FETCH_TWICE, f"{web.url}/p/gazette/today.json") == [200, 304]
