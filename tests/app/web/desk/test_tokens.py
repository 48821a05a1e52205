"""Getting in to the desk, and the tokens that are made there."""

import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from app.processes.service import listen, when_answering
from tests.web import hidden_fields, problems

TOKENS = "/desk/tokens"


def test_a_token_is_made_once_for_two_clicks_and_is_revoked(web):
    web.newsroom.add()
    editor = web.editor()
    typed = {"name": "courier", "publications": "gazette", "read_only": "true"}
    sent = hidden_fields(editor.get(TOKENS), TOKENS) | typed
    (led_to,) = {editor.post(TOKENS, data=sent).headers["location"] for _ in range(2)}
    secret = re.search(r"gp_\w{48}", editor.get(led_to).text)[0]
    assert "gp_" not in editor.post(TOKENS, data=sent, follow_redirects=True).text
    client = web.client(Authorization=f"Bearer {secret}")
    replies = [client.get(f"/api/v1/{each}").status_code for each in ("publications", "stock")]
    assert replies == [200, 403] and secret not in editor.get(TOKENS).text
    assert web.newsroom.sql("SELECT read_only FROM tokens WHERE name = 'courier'") == [(True,)]

    taken = editor.post(TOKENS, data=sent | {"form_key": "another page"})
    assert "exists" in problems(taken)["name"] and 'value="gazette" checked' in taken.text
    assert problems(editor.post(TOKENS, data=typed | {"publications": "x"})).keys() == {
        "publications"
    }

    ((courier,),) = web.newsroom.sql("SELECT max(id) FROM tokens")
    editor.post(f"{TOKENS}/{courier}/revoke")
    assert client.get("/api/v1/publications").status_code == 401
    namesake = web.client(Authorization=f"Bearer {web.new_token('courier', read_only=True)}")
    assert editor.post(f"{TOKENS}/{courier}/revoke").status_code == 303
    assert namesake.get("/api/v1/stock").status_code == 200
    assert "last token that opens the whole desk" in editor.post(f"{TOKENS}/1/revoke").text


def test_the_bare_address_leads_a_signed_in_editor_to_the_desk(web):
    assert "<h1>Today</h1>" in web.editor().get("/", follow_redirects=True).text
    assert "Sign in to Gridpress" in web.reader.get("/", follow_redirects=True).text


def test_the_link_is_told_only_once_the_web_answers():
    class Starting(BaseHTTPRequestHandler):
        def do_GET(self):
            early.append(told.is_set())
            self.send_response(200 if early[1:] else 503)
            self.end_headers()

    told, early = threading.Event(), []
    with listen("127.0.0.1", 0) as listener, HTTPServer((), Starting, False) as server:
        server.socket.close()
        server.socket = listener
        when_answering(listener, told.set)
        server.handle_request()
        server.handle_request()
        assert told.wait(60) and early == [False, False]
