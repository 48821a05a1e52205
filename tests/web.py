"""The real web server on a free loopback port, in this process to keep a newsroom's clock."""

import html
import re
import threading
from uuid import uuid4

import httpx
from fastapi.routing import iter_route_contexts

import gridpress
from app.processes.service import listen, url_of
from app.tasks import run_task
from app.web.serving import server_for
from app.web.site import Site
from models import logins
from models.settings import Settings
from models.stock.puzzles import get_puzzles, store_puzzles
from models.tasks import mark_sent
from models.tokens import create_token
from tests.deployment import eventually
from tests.newsroom import march

PUBLIC = {"public": True, "timezone": "UTC"}
PASSWORD = "correct horse battery"
EXAMPLES = {
    "slug": "gazette",
    "date": "2027-03-02",
    "month": "2027-03",
    "format": "svg",
    "slot": "1",
    "email": "sam@example.com",
    "batch_id": "1",
    "token_id": "999",
    "task_id": "1",
    "number": "1",
    "puzzle_id": "1",
    "kind": "classic",
    "level": "easy",
    "code": "0123456789abcdef",
    "aid": "check",
    "remedy": "retry",
    "digest": "0",
    "name": "board/board.js",
}
"""A fitting value for each variable in a route's path."""


class Web:
    """`reader` has no token, `api` sends one, and `editor()` signs in as a browser would."""

    def __init__(self, newsroom):
        self.newsroom = newsroom
        self.site = Site(newsroom.engine, Settings(), now=lambda: newsroom.now)
        self.server = server_for(self.site)
        listener = listen("127.0.0.1", 0)
        self.url = url_of(listener)
        self._thread = threading.Thread(target=self.server.run, args=([listener],), daemon=True)
        self._thread.start()
        self._clients = []
        self.token = self.new_token("tests")
        self.reader = self.client()
        self.api = self.client("/api/v1", Authorization=f"Bearer {self.token}")

    def close(self):
        for client in self._clients:
            client.close()
        self.server.should_exit = True
        self._thread.join()

    def loop(self):
        eventually(lambda: self.server.started)
        return self.server.servers[0].get_loop()

    def new_token(self, name, *slugs, read_only=False):
        with self.newsroom.engine.begin() as connection:
            return create_token(connection, name, slugs, read_only=read_only)

    def client(self, prefix="", **headers):
        options = {"headers": headers, "timeout": 120, "trust_env": False, "verify": False}
        self._clients.append(httpx.Client(base_url=self.url + prefix, **options))
        return self._clients[-1]

    def editor(self, token=None):
        """A client with a session's cookie, which sends the form token as the desk's pages do."""
        client = self.client()
        assert client.post("/desk/sign-in", data={"token": token or self.token}).status_code == 303
        return self.with_form_token(client)

    def person(self, email, role, *slugs):
        """The same for a new user, without the time that a password takes."""
        with self.newsroom.engine.begin() as connection:
            user = logins.add_user(connection, email, role, slugs)
            session = logins.open_session(connection, user)
        return self.with_form_token(self.client(Cookie=f"gridpress_session={session}"))

    def with_form_token(self, client):
        page = client.get("/desk/password").raise_for_status().text
        client.headers["X-Form-Token"] = re.search(r'name="form_token" value="(\w+)"', page)[1]
        return client

    def publish(self, slug="gazette", *, today=3, through=6, **keys):
        """Add a public paper, assign it up to a day of March, and return its records by day."""
        self.newsroom.add(slug, **PUBLIC | keys)
        records = self.newsroom.daily(march(1), march(through), slug)
        self.newsroom.set_today(march(today))
        self.site.cache.forget()
        return {int(each["date"][-2:]): each for each in records if each["slot"] == 1}

    def stock(self, level, count, **options):
        """Store new puzzles, and return them with their ids."""
        made = list(gridpress.generate(level, count, seed=1000, **options))
        with self.newsroom.engine.begin() as connection:
            return get_puzzles(connection, store_puzzles(connection, made).values())

    def run_tasks(self):
        """Do in this process what the scheduler and a worker would, to the tasks that can begin."""
        with self.newsroom.engine.begin() as connection:
            due = mark_sent(connection, 100)
        for task_id in due:
            run_task(self.newsroom.engine, self.site.settings, task_id, uuid4().hex)

    def routes(self, **values):
        """The method, the pattern and a fitting address of every route."""
        for route in iter_route_contexts(self.server.config.app.routes):
            action = "cancel" if "batches" in route.path else "swap"
            own = {"action": action}
            own |= {} if "_assets" in route.path else {"name": "style.css"}
            address = route.path_format.format(**EXAMPLES | own | values)
            for method in sorted(route.methods):
                yield method, route.path_format, address


def set_up(browser, link, email="anna@example.com", password=PASSWORD):
    """Follow a link to set a password. Only the first link heeds the address."""
    typed = {"email": email, "password": password}
    return browser.post(link.partition("?")[0], data={"code": link.partition("code=")[2]} | typed)


def refusal(response, status, code=None):
    assert response.status_code == status, response.text
    assert code in (None, response.json()["code"])
    return response.json()["detail"]


def position(record, **entries):
    """The body for Check or Hint. `c7=3` enters 3 in cell 7."""
    digits = [entries.get(f"c{cell}", 0) for cell in range(len(record["puzzle"]))]
    return {"puzzle": record["puzzle"], "entries": digits}


def hidden_fields(page, action=None):
    """What a browser would send for a form of this page, before anything is typed."""
    forms = re.findall(r"<form\b.*?</form>", page.text, re.DOTALL)
    form = next(each for each in reversed(forms) if not action or f'action="{action}"' in each)
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
    return {name: html.unescape(value) for name, value in found}


def words_on(page):
    """The text of a page's main part, without its markup."""
    main = page.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())


def problems(page):
    """The reasons that stand beside fields, by field."""
    found = re.findall(r'id="([\w.-]+)-note" class="note">\s*<strong[^>]*>([^<]*)', page.text)
    return {name: html.unescape(reason) for name, reason in found}
