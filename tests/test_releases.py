"""What was written against a release, or stored with it, still works."""

import json
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

import gridpress
from app.actions.tracing import look_up
from tests.release import ISSUES, RELEASES
from tests.release.answers import answered_names
from tests.release.installation import PATIENCE, Installation, bearer
from tests.release.names import public_names
from tests.release.newsroom import PASSWORD
from tests.release.papers import manifest_of
from tests.release.service import (
    PLATFORM,
    batches_in,
    delivered,
    finished_puzzles,
    is_sent_again,
    resumed,
    submit,
)
from tests.tools import cannot_run

INTERNAL = {"lettering", "design"}
"""The keys of a manifest's entry that are promised to nobody."""

VERSIONS = sorted(each.name for each in RELEASES.iterdir())


@pytest.fixture(params=VERSIONS)
def release(request):
    return RELEASES / request.param


def test_no_public_name_has_gone(release):
    assert set((release / "names.txt").read_text().splitlines()) - public_names() == set()


def test_its_backup_file_and_folder_give_the_same_issues(release, engine, cli, tmp_path):
    (restored,) = cli("restore", release / "backup.zip", "--nothing-lost", "--json").records
    (verified,) = cli("verify", "--workers", 1, "--json").records
    assert (verified["checked"], verified["problem_count"]) == (restored["puzzles"], 0)
    (update,) = cli("publication", "update", release / "gazette.toml", "--json").records
    assert update["changed"] == update["resend"] == []
    folder = shutil.copytree(release / "delivered", tmp_path / "delivered")
    cli("daily", *ISSUES, "--out", folder)
    pages = sorted((release / "delivered").glob("gazette-*"))
    assert len(pages) == 4
    for page in pages:
        then, now = (json.loads(each.read_text()) for each in (page, folder / page.name))
        assert then.items() <= now.items()


def test_its_backup_is_held_and_resumed_after_a_loss(release, newsroom, cli):
    cli("restore", release / "service" / "backup.zip")
    unused = sum(each["unused"] for each in cli("stock", "--json").records)
    unused += len(newsroom.sql("SELECT puzzle_id FROM uses WHERE purpose = 'reserved'"))
    unfinished = cli("status", "--json", status=1).records[0]["unfinished"]
    (done,) = cli("resume", "--json").records
    assert done["retired"] == unused > 0 and done["tokens"]
    assert done["batches"] == [each["id"] for each in unfinished]
    assert not any(each["unused"] + each["in_flight"] for each in cli("stock", "--json").records)
    assert all(each["revoked_at"] for each in cli("token", "list", "--json").records)


def test_each_use_in_its_backup_is_an_appearance(release, newsroom, cli):
    cli("restore", release / "service" / "backup.zip", "--nothing-lost")
    printed = (
        "SELECT puzzle_id FROM editions JOIN issues USING (date) WHERE leader_id = publication_id"
    )
    uses = "SELECT puzzle_id, purpose FROM uses WHERE purpose <> 'edition' OR puzzle_id IN "
    uses += f"({printed})"
    keys = {"edition": "publication", "book": "book", "claim": "claim", "published": "elsewhere"}
    found = {purpose: set() for purpose in keys}
    for puzzle_id, purpose in (each for each in newsroom.sql(uses) if each.purpose in keys):
        appearances = look_up(newsroom.call, puzzle_id).appearances
        # An archive's puzzle may have become a paper's past issue.
        named = {keys[purpose], "publication" if purpose == "published" else None}
        found[purpose].add(any(named & each.keys() for each in appearances[:1]))
    assert found == {purpose: {True} for purpose in keys}


def test_no_json_field_metric_or_error_code_has_gone(cli, tmp_path, monkeypatch):
    site = Installation(tmp_path)
    monkeypatch.setenv("GRIDPRESS_HOME", str(site.home))
    monkeypatch.chdir(site.folder)
    files = RELEASES.glob("*/answers.txt")
    then = {name for file in files for name in file.read_text().splitlines()}
    assert then - answered_names(site, cli) == set()


@pytest.fixture(
    scope="module",
    params=[
        *(f"{name} backup" for name in VERSIONS),
        # A restore runs the same migrations, and the oldest home goes through them all.
        f"{VERSIONS[0]} home",
        *(pytest.param(f"{name} home", marks=pytest.mark.long) for name in VERSIONS[1:]),
    ],
)
def running(request, tmp_path_factory, cli):
    """The release's service under the present code. No test changes what another looks at."""
    name, source = request.param.split()
    recorded = RELEASES / name / "service"
    expected = json.loads((recorded / "expected.json").read_text())
    if source == "home" and expected["platform"] != PLATFORM:
        cannot_run(f"Postgres cannot open a {expected['platform']} home on a {PLATFORM} machine")
    folder = tmp_path_factory.mktemp("moved service")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            for variable in ("GRIDPRESS_DATABASE_URL", "GRIDPRESS_BROKER_URL"):
                patch.delenv(variable, raising=False)
            patch.setenv("GRIDPRESS_HOME", str(Installation(folder).home))
            site, web, updates = stack.enter_context(resumed(recorded, folder, source, cli))
        yield SimpleNamespace(recorded=recorded, site=site, web=web, updates=updates, then=expected)


@pytest.fixture
def service(running, home, monkeypatch):
    """The same, with `cli` at work on it."""
    monkeypatch.setenv("GRIDPRESS_HOME", str(running.site.home))
    return running


def without_additions(now, then):
    """`now`, less the fields that a later release was free to add."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def without_refits(then):
    """A killer's effort has no unit, and is fitted again as more is known."""
    if isinstance(then, dict):
        keys = then.keys() - ({"effort"} if "cages" in then else set())
        return {key: without_refits(then[key]) for key in keys}
    return list(map(without_refits, then)) if isinstance(then, list) else then


def assert_kept(now, then):
    then = without_refits(then)
    assert without_additions(now, then) == then


def test_its_papers_match_their_files_which_use_every_key(service, cli):
    changes = [(update["changed"], update["resend"]) for update in service.updates]
    assert changes == [(["deliver_to"], [])] * len(service.then["papers"])
    assert_kept(cli("publication", "list", "--json").records, service.then["papers"])


def test_its_live_token_opens_the_api_and_its_revoked_one_does_not(service):
    for token, status in (("token", 200), ("revoked_token", 401)):
        response = service.web.get("/api/v1/stock", headers=bearer(service.then[token]))
        assert response.status_code == status


def test_its_limited_token_still_reads_one_paper_and_no_more(service):
    if token := service.then.get("limited_token"):  # 1.0.0 had none, and no report.
        asked = [("GET", "publications/echo"), ("GET", "publications/courier"), ("GET", "stock")]
        asked += [("POST", "publications/echo/editions/2024-03-05/swap")]
        answers = [service.web.request(m, f"/api/v1/{a}", headers=bearer(token)) for m, a in asked]
        assert [each.status_code for each in answers] == [200, 404, 403, 403]


def test_its_report_has_all_that_was_sent(service, cli):
    """The folder has moved, so its files come under its new address once it has been visited."""
    now = cli("report", "--month", "2024-03", "--json").records
    for then in service.then.get("report", ()):
        sent = {key: value for key, value in then.items() if key != "destination"}
        assert any(sent.items() <= each.items() for each in now), then


def test_its_people_sign_in_with_their_roles_and_its_log_is_whole(service, cli):
    users, log = (service.then.get(key, []) for key in ("users", "log"))  # From 2.0.0 on.
    assert_kept(cli("user", "list", "--json").records, users)
    now = {each["id"]: each for each in cli("log", "--limit", 1000, "--json").records}
    assert_kept([now.get(each["id"]) for each in log], log)
    for user in users:
        with httpx.Client(base_url=service.web.base_url, timeout=PATIENCE, trust_env=False) as web:
            web.post("/desk/sign-in", data={"email": user["email"], "password": PASSWORD})
            for slug in ("variety", "courier"):
                may = user["has_password"] and slug in (user["publications"] or [slug])
                assert web.get(f"/desk/publications/{slug}").is_success == may, (user, slug)


def test_its_plays_bylines_past_issues_and_kinds_are_as_they_were(service, cli, monkeypatch):
    monkeypatch.chdir(service.site.folder)
    for then in service.then.get("questions", ()):
        assert_kept(cli(*then["arguments"], "--json").records, then["answer"])
    for then in service.then.get("kinds", ()):
        rules = {key: then.get(key) for key in ("kind", "regions", "cages", "marks")}
        assert gridpress.fingerprint(then["puzzle"], **rules) == then["fingerprint"], then["kind"]


def test_its_idempotency_keys_give_their_batches_and_make_none(service):
    before = {each["id"] for each in batches_in(service.web.get("/api/v1/batches"))}
    for then in service.then["submissions"]:
        response = submit(service.web, then["key"], then["options"])
        assert response.status_code == 201, response.text
        assert response.headers["Idempotent-Replayed"] == "true"
        assert [each["id"] for each in batches_in(response)] == then["ids"]
    assert {each["id"] for each in batches_in(service.web.get("/api/v1/batches"))} == before


def test_its_claim_gives_the_same_puzzles(service, cli):
    options, answer = service.then["claim"]["options"], service.then["claim"]["answer"]
    response = service.web.post("/api/v1/claims", json=options)
    assert response.status_code == 200, response.text
    assert_kept(response.json(), answer)
    exported = cli("export", "--claim", options["name"], "--format", "jsonl").records
    assert [each["puzzle"] for each in exported] == [each["puzzle"] for each in answer["puzzles"]]


def test_its_books_have_the_same_puzzles_under_the_same_numbers(service, cli, tmp_path):
    for then in service.then["books"]:
        by_name = [then.get("name", then["arguments"][0])]
        for arguments in (
            [by_name] if "--file" in then["arguments"] else [then["arguments"], by_name]
        ):
            (book,) = cli("book", *arguments, "--out", tmp_path / "book.pdf", "--json").records
            assert_kept(book, {key: then[key] for key in then.keys() - {"arguments"}})


def test_its_folder_is_drawn_again_with_the_same_pages(service, cli, tmp_path):
    then = service.recorded / "outgoing"
    folder = shutil.copytree(then, tmp_path / "outgoing")
    pages = {page.name: json.loads(page.read_text()) for page in then.glob("*-*.json")}
    for name in pages:
        (folder / name).unlink()
    for paper in service.then["papers"]:
        dates = ("--from", paper["start"], "--to", paper["end"])
        status = 1 if paper.get("unapproved") else 0
        cli("daily", paper["slug"], *dates, "--out", folder, status=status)
    now = {page.name: json.loads(page.read_text()) for page in folder.glob("*-*.json")}
    assert now.keys() == pages.keys()
    assert_kept(now, pages | service.then["pages"])


def test_the_scheduler_sends_its_last_swap_and_leaves_the_other_files(service, cli):
    then, folder = service.recorded / "outgoing", service.site.folder / "outgoing"
    resend, before = service.then["resend"], manifest_of(then)
    after = delivered(service.web, cli, folder, lambda now: is_sent_again(resend, before, now))
    assert after.keys() == before.keys()
    for name, entry in before.items():
        if name in resend:
            assert after[name]["revision"] == entry["revision"] + 1
        else:
            assert_kept(after[name], {key: entry[key] for key in entry.keys() - INTERNAL})
            assert (folder / name).read_bytes() == (then / name).read_bytes()
    for name, page in service.then["pages"].items():
        assert_kept(json.loads((folder / name).read_text()), page)


def test_its_unfinished_batches_end_with_the_same_puzzles(service):
    then = service.then["batches"]
    assert {each: finished_puzzles(service.web, each) for each in then} == then


def test_its_stock_is_whole(service, cli):
    for batch_id in service.then["batches"]:
        finished_puzzles(service.web, batch_id)
    (verified,) = cli("verify", "--workers", 1, "--json").records
    assert (verified["checked"], verified["problem_count"]) == (service.then["puzzles"], 0)
