"""The names that show only when Gridpress runs: fields of `--json`, metrics and error codes."""

import json
import re

from prometheus_client.parser import text_string_to_metric_families

import gridpress
from tests.release.installation import bearer, connect, records, wait_for
from tests.release.papers import JIGSAW

_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "list",
    dict: "object",
}
_PAPER = f"""
slug = "post"
name = "The Post"
timezone = "UTC"
public = true
start = 2024-03-04
previous = [{{ puzzle = "{JIGSAW["puzzle"]}", regions = "{JIGSAW["regions"]}" }}]
level_names = {{ easy = "Gentle" }}
rules = "Fill the grid."
week = {{ mon = {{ level = "easy", symmetry = "rot180", minutes = "1-60", symbols = "letters" }} }}
"""
_DELIVERED = """
slug = "mail"
name = "The Mail"
start = 2024-03-04
end = 2024-03-04
week = { mon = "easy" }
formats = ["json"]
deliver_to = "sent"
"""


def fields_of(value, path=""):
    """The path of everything in a JSON value, and again with its type unless it is null."""
    if path:
        yield path
        if value is not None:
            yield f"{path} {_TYPES[type(value)]}"
    if isinstance(value, list):
        for each in value:
            yield from fields_of(each, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(".techniques"):  # Its keys are data.
        for name, each in value.items():
            yield from fields_of(each, f"{path}.{name}")


def answered_names(site, cli):
    """Use a new installation in every way, and end by spoiling its database.

    `cli` runs commands on its home, from its folder.
    """
    tour = _Tour(site, cli)
    with site.serving("web") as web:
        tour.puzzle_files()
        tour.stock()
        tour.paper()
        tour.delivery()
        tour.newsroom()
        token = tour.tokens()
        web.headers.update(bearer(token))
        tour.metrics(web)
        tour.refusals(web)
        tour.faults(web)
    return tour.names


class _Tour:
    def __init__(self, site, cli):
        self.site, self.cli, self.names = site, cli, set()
        self.puzzles = [each.puzzle for each in gridpress.generate("easy", 20, seed=1)]

    def note(self, source, found):
        assert found, f"{source} gave nothing"
        self.names |= {f"{source} {path}" for each in found for path in fields_of(each)}
        return found[0]

    def ask(self, command, *arguments, status=0):
        found = records(self.cli(*command.split(), *arguments, "--json", status=status))
        return self.note(f"gridpress {command} --json", found)

    def write(self, name, text):
        (self.site.folder / name).write_text(text)
        return name

    def puzzle_files(self):
        self.ask("kinds")
        self.ask("solve", self.puzzles[0])
        self.ask("count", self.puzzles[0])
        self.ask("grade", self.puzzles[0], "--explain")
        self.ask("grade", JIGSAW["puzzle"], "--regions", JIGSAW["regions"])
        for kind in ("killer", "kropki"):
            (record,) = gridpress.generate("easy", 1, seed=1, kind=kind)
            self.ask("grade", self.write("other.jsonl", json.dumps(record.as_dict())))

    def stock(self):
        self.ask("migrate")
        self.ask("backup", "empty.zip")
        self.ask("restore", "empty.zip")
        self.ask("resume", "--nothing-lost")
        file = self.write("stock.txt", "\n".join(self.puzzles))
        self.ask("import", file, "--stock", "--workers", 1)
        narrow = ("--level", "hard", "--needs", "x-wing", "--minutes", "5-60")
        self.ask("generate", *narrow, "--no-wait")
        self.ask("batch cancel", 1)
        self.ask("batch wait", 1, status=1)
        self.ask("batch retry", 1, "--no-wait")
        self.ask("batch show", 1)
        self.ask("batch list")
        self.ask("stock keep", "easy", 1)
        self.ask("book", "A Book", "--mix", "easy=1", "--out", "book.pdf")
        self.ask("books")
        self.cli("export", "--claim", "app", "--limit", 1, "--out", "app.csv")
        self.ask("claims")

    def paper(self):
        self.ask("publication add", self.write("post.toml", _PAPER))
        self.ask("daily", "post", "--from", "2024-03-04", "--format", "json", "--out", "out")
        self.ask("proof", "post", "--month", "2024-03", "--out", "proof.pdf")
        self.ask("edition swap", "post", "2024-03-04", "--force")
        spare = records(self.cli("export", "--limit", 1, "--format", "jsonl"))[0]["id"]
        self.ask("edition set", "post", "2024-03-04", "--puzzle", spare, "--force")
        self.ask("edition skip", "post", "2024-03-11", "--force")
        self.ask("edition show", "post", 1, "--explain")
        shorter = self.write("shorter.toml", f"skip = [2024-03-18]\nend = 2024-03-25\n{_PAPER}")
        self.ask("stock")
        self.ask(
            "publication update", shorter, "--reassign-from", "2024-03-18", "--force", "--dry-run"
        )
        self.ask("publication show", "post")
        self.ask("publication list")
        self.note("gridpress export", records(self.cli("export", "--all", "--format", "jsonl")))
        page = (self.site.folder / "out/post-2024-03-04.json").read_text()
        self.note("a page's JSON file", [json.loads(page)])

    def delivery(self):
        self.ask("publication add", self.write("mail.toml", _DELIVERED))
        self.cli("daily", "mail", "--from", "2024-03-04", "--out", "sent")
        self.cli("edition", "swap", "mail", "2024-03-04", "--force")
        self.ask("deliver", "mail")
        self.ask("report", "--month", "2024-03")

    def newsroom(self):
        self.cli("publication", "update", self.write("mail.toml", f"approval = true{_DELIVERED}"))
        self.cli("edition", "swap", "mail", "2024-03-04", "--force")
        self.ask("edition approve", "mail", "--from", "2024-03-04", "--to", "2024-03-04")
        self.ask("puzzle show", self.ask("edition show", "mail", 1)["id"])
        spare = records(self.cli("export", "--limit", 1, "--format", "jsonl"))[0]["id"]
        self.ask("puzzle retire", spare, "--reason", "too dull")
        self.ask("readers", "post", "--month", "2024-03")
        email = "editor@example.com"
        self.ask("user add", email, "--role", "editor", "--publication", "post")
        self.ask("user change", email, "--role", "viewer")
        self.ask("user link", email)
        self.ask("user list")
        self.ask("user remove", email)
        # What is in an entry's `detail` depends on its action, and is for people.
        entries = records(self.cli("log", "--json"))
        self.note("gridpress log --json", [each | {"detail": {}} for each in entries])

    def tokens(self):
        self.ask("token create", "old")
        self.ask("token revoke", "old")
        self.ask("token create", "client", "--publication", "post", "--read-only")
        self.ask("token list")
        return self.ask("token create", "cms")["token"]

    def metrics(self, web):
        text = web.get("/metrics").raise_for_status().text
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                self.names.add(f"metric {sample.name} {family.type}")
                self.names |= {f"metric {sample.name} label {each}" for each in sample.labels}
                if "status" in sample.labels:
                    self.names.add(f"metric {sample.name} status {sample.labels['status']}")

    def refused(self, cause, response):
        assert response.is_error, f"{cause} was accepted"
        self.names.add(f"error {response.status_code} {response.json()['code']} for {cause}")

    def refusals(self, web):
        claims, issue = "/api/v1/claims", "/api/v1/publications/post/editions/2024-03-04"
        web.post(claims, json={"name": "taken", "limit": 1}).raise_for_status()
        elsewhere = {"Sec-Fetch-Site": "cross-site"}
        for cause, response in {
            "a wrong token": web.get("/api/v1/stock", headers=bearer("gp_wrong")),
            "another site's form": web.post("/desk/sign-in", json={}, headers=elsewhere),
            "an unknown batch": web.get("/api/v1/batches/99"),
            "a wrong method": web.delete("/api/v1/stock"),
            "a claim beyond the stock": web.post(claims, json={"name": "many", "limit": 999}),
            "a claim's name with other options": web.post(
                claims, json={"name": "taken", "limit": 2}
            ),
            "a swap in the past": web.post(f"{issue}/swap", json={}),
            "undoing no skip": web.post(f"{issue}/skip", json={"undo": True, "force": True}),
            "an unknown option": web.post("/api/v1/batches", json={"colour": "red"}),
            "a malformed puzzle": web.post("/api/v1/grade", json={"puzzle": "123"}),
            "a large body": web.post("/api/v1/solve", json={"puzzle": "." * 2_000_000}),
        }.items():
            self.refused(cause, response)
        moves = (web.post("/p/post/2024-03-04/1/check", json={}) for _ in range(10_000))
        self.refused("too many moves", next(each for each in moves if each.status_code == 429))

    def faults(self, web):
        """No command brings these about, so they are done to the database itself."""
        # The paper is far behind its calendar, which makes every `status` exit 1.
        with connect(status := self.ask("status", status=1)) as database:
            database.execute("INSERT INTO doubted_issues SELECT id, '2024-03-04' FROM publications")
            self.ask("edition printed", "post", "2024-03-04", "--as-assigned")
            database.execute(
                "UPDATE batches SET status = 'failed', reason = 'a fault', finished_at = now()"
            )
            database.execute("UPDATE puzzles SET solution = reverse(solution)")
            self.ask("verify", "--workers", 1, status=1)
            self.refused(
                "a wrong stored answer", web.get("/api/v1/publications/post/editions/1.svg")
            )
            with self.site.running("scheduler"):
                wait_for(lambda: self.ask("status", status=1)["processes"])
                self.ask("status", status=1)  # That one may have looked for Redis too early.
        with connect(status, dbname="template1") as other:
            other.execute("ALTER DATABASE postgres ALLOW_CONNECTIONS false")
            other.execute(
                "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                "WHERE datname = 'postgres'"
            )
        self.refused("a database that is away", web.get("/api/v1/stock"))


def without_repeats(names):
    """Leave out each field that is there with its type as well."""
    typed = re.compile(f"(.*) ({'|'.join(_TYPES.values())})")
    return names - {found[1] for found in map(typed.fullmatch, names) if found}
