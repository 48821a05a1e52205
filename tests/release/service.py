"""A service that was stopped with work in hand, and what its release made of that work.

home.tar.xz, backup.zip     its database, both ways
*.toml, house.ttf, logo.svg its papers' files
outgoing/                   the folder that the scheduler filled; one swap is yet to reach it
expected.json               what the release answered, before the stop and after it
"""

import json
import shutil
import struct
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from itertools import product
from pathlib import Path

from tests.release.games import record_games
from tests.release.installation import Installation, bearer, connect, records, wait_for
from tests.release.newsroom import QUESTIONS, add_people, edit_variety, play, reserve_every_kind
from tests.release.papers import FILES, manifest_of, unused_keys, write_books, write_papers

PLATFORM = f"{8 * struct.calcsize('P')}-bit {sys.byteorder}-endian"
"""Postgres opens only files that were written on such a machine."""

_NOWHERE = "/dev/null"
"""`deliver_to` is stored as an absolute path. This one is the same everywhere, and no folder."""
_STOCK = (
    ("--mix", "easy=16,medium=4,hard=2"),
    ("--level", "easy", "--count", 2, "--kind", "jigsaw"),
    ("--level", "easy", "--count", 1, "--kind", "6x6"),
)
_BOOKS = (
    ("A Book", "--mix", "easy=3,medium=2", "--symmetry", "rot180"),
    ("A Reprint", "--reprint", "courier", "--from", "2024-03-04", "--to", "2024-03-05"),
    ("A Course", "--file", "course.toml"),
    ("--file", "series.toml"),
    ("--file", "series.toml", "--volume", "2"),
    ("--file", "magazine.toml"),
)
_CLAIM = {"name": "acme", "level": "easy", "kind": "classic", "minutes": "1-60", "limit": 2}
_SUBMISSIONS = {
    # Each of its jobs finds only a few, so it can be stopped between two.
    "begun": {
        "level": "hard",
        "count": 24,
        "needs": "x-wing",
        "clues": "26",
        "minutes": "5-60",
        "seed": 7,
    },
    # The seed and the options of an earlier batch, so it must go on to other puzzles.
    "again": {"level": "easy", "count": 3, "kind": "jigsaw", "seed": 1},
    "mix": {"mix": {"beginner": 3, "medium": 3}, "symmetry": "mirror", "seed": 8, "priority": 5},
}


def submit(web, key, options):
    return web.post("/api/v1/batches", json=options, headers={"Idempotency-Key": key})


def batches_in(response):
    answer = response.raise_for_status().json()
    return answer.get("batches", [answer])


def finished_puzzles(web, batch_id):
    """Wait for a batch. The ids are left out, as batches that run side by side share them out."""

    def ended():
        batch = web.get(f"/api/v1/batches/{batch_id}").raise_for_status().json()
        return batch["finished_at"] and batch

    assert (batch := wait_for(ended))["status"] == "done", batch
    page = web.get("/api/v1/puzzles", params={"batch": batch_id, "all": True})
    facts = ("puzzle", "regions", "fingerprint", "rating")
    return [{key: each.get(key) for key in facts} for each in page.json()["puzzles"]]


def delivered(web, cli, folder, is_complete):
    """Wait until the folder's manifest is complete, and return it. Fail if delivery stops."""

    def look():
        for line in web.get("/metrics").raise_for_status().text.splitlines():
            if line.startswith("gridpress_delivery_stopped") and float(line.split()[-1]):
                raise AssertionError(records(cli("status", "--json", status=None))[0]["problems"])
        return is_complete(manifest := manifest_of(folder)) and manifest

    return wait_for(look)


@contextmanager
def resumed(recorded, folder, source, cli=None):
    """Move the service to `folder` by its "home" or its "backup", and start it.

    Yield the installation, a client that has its token, and what `publication update` said.
    `cli` is a quicker way to run commands on the home in that folder.
    """
    shutil.copytree(recorded, folder, dirs_exist_ok=True)
    site = Installation(folder)
    cli = cli or site.run
    if source == "home":
        with tarfile.open(folder / "home.tar.xz") as archive:
            archive.extraction_filter = getattr(tarfile, "tar_filter", None)
            archive.extractall(folder)
    else:
        cli("restore", folder / "backup.zip", "--nothing-lost")
    # This tells the papers where their folder is now.
    files = sorted(folder.glob("*.toml"))
    updates = [records(cli("publication", "update", file, "--json"))[0] for file in files]
    with site.serving("up", "--workers", "1") as web:
        web.headers.update(bearer(json.loads((folder / "expected.json").read_text())["token"]))
        yield site, web, updates


def record_service(release):
    (recorded := release / "service").mkdir()
    write_papers(recorded)
    with tempfile.TemporaryDirectory() as name:
        site = Installation(shutil.copytree(recorded, Path(name).resolve() / "before"))
        expected = _use(site, release / "saved-games.json")
        traces = [("puzzle", "show", each) for each in expected.pop("traced")]
        expected |= _put_away(site, recorded, [*QUESTIONS, *traces])
        _write(recorded, expected)
        with resumed(recorded, Path(name) / "after", "home") as (site, web, _):
            expected |= _carry_on(site, web, expected)
    _write(recorded, expected)


def _write(recorded, expected):
    (recorded / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def _use(site, games):
    ask = site.ask
    write_books(site.folder)
    with site.serving("web") as web:
        token, revoked = (ask("token", "create", name)[0]["token"] for name in ("cms", "former"))
        ask("token", "revoke", "former")
        for options in _STOCK:
            ask("generate", *options, "--seed", 1, "--workers", 1)
        ask("stock", "keep", "hard", 1)
        kinds = reserve_every_kind(site)
        for file in FILES:
            slug = (added := ask("publication", "add", file)[0])["slug"]
            if slug == "variety":
                traced = edit_variety(site)
            # The scheduler goes back only as far as a folder's first issue.
            ask("daily", slug, "--from", added["start"], "--out", "outgoing")
        (limited,) = ask("token", "create", "client", "--publication", "echo", "--read-only")
        ask("deliver")
        sent = {each["publication"] for each in manifest_of(site.folder / "outgoing").values()}
        assert len(sent) == len(FILES), sent
        add_people(site, web)
        play(web)
        record_games(games, web)
    with site.serving("up", "--workers", "1") as web:
        web.headers.update(bearer(token))
        claimed = web.post("/api/v1/claims", json=_CLAIM).raise_for_status().json()
        books = [
            {"arguments": book} | {key: built[key] for key in ("name", "ids", "pages", "spine")}
            for book in _BOOKS
            for built in ask("book", *book, "--out", "book.pdf")
        ]
        (begun,) = batches_in(submit(web, "begun", _SUBMISSIONS["begun"]))
        wait_for(lambda: web.get(f"/api/v1/batches/{begun['id']}").json()["stored"])
        web.post(f"/api/v1/batches/{begun['id']}/cancel").raise_for_status()
    (begun,) = ask("batch", "retry", begun["id"], "--no-wait")
    assert 0 < begun["stored"] < begun["requested"], begun
    with site.serving("web") as web:
        web.headers.update(bearer(token))
        submissions = [
            {
                "key": key,
                "options": options,
                "ids": [b["id"] for b in batches_in(submit(web, key, options))],
            }
            for key, options in _SUBMISSIONS.items()
        ]
        resend = ask("edition", "swap", "courier", "2024-03-06", "--force")
        papers = ask("publication", "list")
    assert not (unused := unused_keys(papers)), f"give the papers these keys: {unused}"
    return {
        "platform": PLATFORM,
        "token": token,
        "revoked_token": revoked,
        "limited_token": limited["token"],
        "kinds": kinds,
        "traced": traced,
        "papers": [{k: v for k, v in each.items() if k != "deliver_to"} for each in papers],
        "books": books,
        "claim": {"options": _CLAIM, "answer": claimed},
        "submissions": submissions,
        "resend": sorted(file for each in resend for file in each["files"]),
    }


def _carry_on(site, web, expected):
    before = manifest_of(site.folder.with_name("before") / "outgoing")
    outgoing = site.folder / "outgoing"
    delivered(web, site.run, outgoing, lambda now: is_sent_again(expected["resend"], before, now))
    ids = [each for submission in expected["submissions"] for each in submission["ids"]]
    return {
        "batches": {each: finished_puzzles(web, each) for each in ids},
        "puzzles": records(site.run("verify", "--workers", 1, "--json"))[0]["checked"],
        "pages": {
            name: json.loads((outgoing / name).read_text())
            for name in expected["resend"]
            if name.endswith(".json")
        },
    }


def is_sent_again(files, before, now):
    return all(now[file]["revision"] > before[file]["revision"] for file in files)


def forget_folders(site, *others):
    """Take this machine's paths out of a running site's tables. Return the site's status."""
    (status,) = records(site.run("status", "--json", status=None))
    columns = """
        SELECT quote_ident(table_name), quote_ident(column_name), data_type
        FROM information_schema.columns
        WHERE table_schema = 'public' AND data_type IN ('text', 'json', 'jsonb')
    """
    with connect(status) as database:
        for (table, column, kind), folder in product(
            database.execute(columns).fetchall(), (site.folder, *others)
        ):
            database.execute(
                f"UPDATE {table} SET {column} = replace({column}::text, %(path)s, %(new)s)::{kind} "
                f"WHERE strpos({column}::text, %(path)s) > 0",
                {"path": str(folder), "new": _NOWHERE},
            )
    return status


def _put_away(site, recorded, questions):
    """Save the service, with no trace of the folder that it ran in. Return its last answers."""
    shutil.copytree(site.folder / "outgoing", recorded / "outgoing")
    data = site.home / "postgres"
    with site.serving("web"):
        status = forget_folders(site)
        assert len(status["unfinished"]) >= len(_SUBMISSIONS), "the work in hand was done too soon"
        answers = {
            "report": site.ask("report", "--month", "2024-03"),
            "log": site.ask("log", "--limit", 1000),
            "users": site.ask("user", "list"),
            "questions": [{"arguments": each, "answer": site.ask(*each)} for each in questions],
        }
        site.run("backup", recorded / "backup.zip")
        with connect(status) as database:
            database.execute("ANALYZE")
            database.execute("VACUUM FULL")
            # After a clean stop Postgres needs only the last file of its log. So begin a new one,
            # which must not be a spare that has old records in it.
            database.execute("CHECKPOINT")
            _keep_only_log(data, _current_log(database))
            database.execute("SELECT pg_switch_wal()")
            last_log = _current_log(database)
    assert not (data / "postmaster.pid").exists(), "Postgres did not stop cleanly"
    _keep_only_log(data, last_log)
    for file in (data / "postmaster.opts", *site.home.glob("run/*.log")):
        file.unlink()
    shutil.rmtree(site.home / "backups", ignore_errors=True)
    for file in filter(Path.is_file, site.home.rglob("*")):
        assert bytes(site.folder) not in file.read_bytes(), f"{file} names this machine's folder"
    with tarfile.open(recorded / "home.tar.xz", "w:xz", preset=9) as archive:
        archive.add(site.home, "home", filter=_without_owner)
    return answers


def _current_log(database):
    return database.execute("SELECT pg_walfile_name(pg_current_wal_insert_lsn())").fetchone()[0]


def _keep_only_log(data, name):
    for file in data.glob("pg_wal/0*"):
        if file.name != name:
            file.unlink()


def _without_owner(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member
