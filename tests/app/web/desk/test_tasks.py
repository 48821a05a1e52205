"""Long work, shown on imports."""

import os
import signal

import psutil
import pytest

import gridpress
from app.actions import exports, imports
from app.web import limits
from models import tasks
from models.stock.puzzles import store_puzzles
from models.tasks import MOST_UNFINISHED
from publishing.settings.schedule import Slot
from scheduler.ordering import order_urgently
from tests.deployment import eventually
from tests.newsroom import OLD_PUZZLE, march
from tests.web import hidden_fields, problems, words_on
from workers.runner import Task

IMPORTS = "/desk/imports"


def upload(editor, lines, name="archive.txt", **fields):
    files = {"archive": (name, "\n".join(lines).encode())}
    return editor.post(IMPORTS, data={"purpose": "stock"} | fields, files=files)


def count(web, table):
    return web.newsroom.sql(f"SELECT count(*) FROM {table}")[0][0]


def test_an_archive_is_tried_and_then_imported_from_its_report(web):
    web.newsroom.add()
    (due,) = web.newsroom.daily(march(1))
    (spare,) = web.stock("easy", 1)
    editor = web.editor()
    lines = [OLD_PUZZLE, due["puzzle"], spare.puzzle, "11" + OLD_PUZZLE[2:], OLD_PUZZLE]
    trial = upload(editor, lines, "../../etc/old.txt", purpose="published").headers["location"]
    assert "waiting No workers are running" in words_on(editor.get(trial))
    web.run_tasks()
    report = editor.get(trial)
    assert "Read 5 To be added as published 1 Duplicates 3 Refused 1" in words_on(report)
    assert "old.txt, line 4" in report.text and "etc" not in words_on(report)
    assert "/desk/publications/gazette/2027-03-01/swap?slot=1" in report.text
    assert len(editor.get(f"{trial}/files/report.csv").text.splitlines()) == 5
    assert editor.get(f"{trial}/files/archive").status_code == 404
    assert count(web, "puzzles") == 2

    sent = hidden_fields(report, f"{IMPORTS}/1")
    (real,) = {editor.post(f"{IMPORTS}/1", data=sent).headers["location"] for _ in range(2)}
    web.run_tasks()
    assert "Taken out of the stock: 1 stored twin" in words_on(editor.get(real))
    assert (count(web, "puzzles"), count(web, "uses")) == (3, 3)
    after = editor.get(trial)
    assert f'dry run before <a href="{real}">' in after.text and "Import it" not in after.text
    assert editor.post(f"{IMPORTS}/1").headers["location"] == real and count(web, "tasks") == 2


def test_an_upload_is_refused_beside_its_field_or_in_its_report(web, monkeypatch):
    editor = web.editor()
    assert problems(editor.post(IMPORTS)).keys() == {"archive", "purpose"}
    refused = upload(editor, [OLD_PUZZLE], symbols="aab")
    assert problems(refused).keys() == {"symbols"} and "Choose the file again" in refused.text
    path_as_content = upload(editor, ["/etc/passwd"], "/etc/passwd").headers["location"]
    web.run_tasks()
    assert "no puzzle found" in words_on(editor.get(path_as_content))

    assert upload(editor, ["." * 2 * limits.LARGEST_BODY]).status_code == 303
    monkeypatch.setitem(limits.LARGEST_UPLOADS, IMPORTS, 1000)
    assert upload(editor, ["." * 2 * limits.LARGEST_BODY]).status_code == 413
    replies = [upload(editor, [OLD_PUZZLE]) for _ in range(MOST_UNFINISHED)]
    assert [each.status_code for each in replies[-2:]] == [303, 422]
    assert "20 tasks are under way" in replies[-1].text


def test_a_task_is_cancelled_tried_again_given_up_and_at_last_forgotten(web, monkeypatch):
    def cancelled_at_work(call, task):
        editor.post(f"{address}/cancel")
        task.stopping.wait(60)
        task.report(1)
        raise AssertionError("it should have stopped")

    def a_round(step):
        with web.newsroom.engine.begin() as connection:
            step(connection)
        return web.newsroom.sql("SELECT status FROM tasks")

    editor = web.editor()
    address = upload(editor, [OLD_PUZZLE]).headers["location"]
    for work, words in ((cancelled_at_work, "cancelled"), (lambda *_: 1 / 0, "has a fault here")):
        monkeypatch.setattr(imports, "run_import", work)
        web.run_tasks()
        assert words in words_on(editor.get(address))
        editor.post(f"{address}/retry")
    for status in ("queued", "queued", "failed"):
        web.newsroom.sql("UPDATE tasks SET status = 'running', lease_until = now()")
        assert a_round(tasks.requeue_silent_tasks) == [(status,)]
    assert "interrupted 3 times" in editor.get(address).text
    assert a_round(tasks.prune_tasks)
    web.newsroom.sql("UPDATE tasks SET finished_at = now() - interval '8 days'")
    assert a_round(tasks.prune_tasks) == [] and count(web, "task_files") == 0
    assert "kept for 7 days" in editor.get(address).text


@pytest.mark.parametrize(("moment", "status"), [("before", "cancelled"), ("after", "stopped")])
@pytest.mark.parametrize("work", ["import", "claim"])
def test_a_task_that_shows_as_cancelled_has_changed_nothing(web, monkeypatch, work, moment, status):
    def cancel_in_time(task, *progress, **total):
        if moment == "before" or count(web, "uses"):
            editor.post(f"{address}/cancel")

    editor = web.editor()
    if work == "import":
        upload(editor, [OLD_PUZZLE], purpose="published")
        web.run_tasks()
        address = editor.post(f"{IMPORTS}/1").headers["location"]
    else:
        web.stock("easy", 2)
        fields = {"format": "csv", "claim": "March", "limit": "2"}
        address = editor.post("/desk/exports", data=fields).headers["location"]
        if moment == "before":
            check = exports._read
            monkeypatch.setattr(exports, "_read", lambda *x: cancel_in_time(None) or check(*x))
    monkeypatch.setattr(Task, "report", cancel_in_time)
    web.run_tasks()
    assert web.newsroom.sql("SELECT status FROM tasks ORDER BY id")[-1] == (status,)
    assert bool(count(web, "uses")) == (status == "stopped")
    assert ("It changed nothing" in editor.get(address).text) == (status == "cancelled")


@pytest.mark.parametrize("upset", [None, "cancel", "lease"])
def test_work_that_finishes_its_task_is_stored_with_it_or_not_at_all(engine, placeholders, upset):
    def work(task):
        task.keep("file", b"made")
        with task.engine.begin() as connection:
            store_puzzles(connection, placeholders(1))
            with engine.begin() as other:
                if upset == "cancel":
                    tasks.cancel_task(other, 1)
                elif upset == "lease":
                    other.exec_driver_sql("UPDATE tasks SET lease = 'of another worker'")
            task.finish(connection, {"made": 1})
        with engine.begin() as other:
            tasks.cancel_task(other, 1)

    with engine.begin() as connection:
        tasks.add_task(connection, "book", "A book", {})
        tasks.mark_sent(connection, 1)
    Task(engine, 1, "ours", 60, work).run()
    outcome = """SELECT status, (SELECT count(*) FROM puzzles), (SELECT count(*) FROM task_files)
                 FROM tasks"""
    expected = {None: ("done", 1, 1), "cancel": ("cancelled", 0, 0), "lease": ("running", 0, 0)}
    with engine.connect() as connection:
        assert connection.exec_driver_sql(outcome).one() == expected[upset]


def test_cancelling_a_task_ends_its_own_batch_and_no_other(web):
    def statuses():
        return [each for (each,) in web.newsroom.sql("SELECT status FROM batches ORDER BY id")]

    editor = web.editor()
    fields = {"format": "csv", "mix": "easy=2"}
    first, _ = (editor.post("/desk/exports", data=fields).headers["location"] for _ in range(2))
    web.run_tasks()
    order_urgently(web.newsroom.engine, {Slot(level="easy"): 1})
    editor.post(f"{first}/cancel")
    assert statuses() == ["cancelled", "queued", "queued"]


def test_an_import_outlasts_a_lost_message_and_the_death_of_its_worker(web, workers):
    def task():
        return workers.rows("SELECT * FROM tasks WHERE id = 2")[0]

    editor = web.editor()
    made = list(gridpress.generate("easy", 1001, seed=5))
    upload(editor, [each.puzzle for each in made])
    eventually(lambda: workers.rows("SELECT 1 FROM tasks WHERE status = 'done'"))
    (worker,) = workers.in_role("worker")
    # The first thousand are one transaction. The last puzzle then has to wait for this one.
    with web.newsroom.engine.connect() as blocker:
        store_puzzles(blocker, made[-1:])
        with workers.frozen(worker):
            address = editor.post(f"{IMPORTS}/1").headers["location"]
            first_sent = eventually(lambda: task().sent_at)
            eventually(lambda: workers.flush_redis() or task().sent_at != first_sent)
        eventually(lambda: count(web, "puzzles"))
        for child in psutil.Process(worker.pid).children():
            os.kill(child.pid, signal.SIGKILL)
    hasten = "UPDATE tasks SET lease_until = now() WHERE status = 'running' AND interruptions = 0"
    eventually(lambda: workers.rows(hasten) or task().finished_at)
    words = words_on(editor.get(address))
    assert "was begun again" in words and "Added to the stock 1,001 Duplicates 0" in words
    assert count(web, "puzzles") == 1001
