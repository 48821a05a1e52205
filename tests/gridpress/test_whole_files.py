import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest

from gridpress.whole_files import whole_file


def test_the_file_appears_only_at_the_end(tmp_path):
    path = tmp_path / "out.txt"
    with whole_file(path) as stream:
        stream.write(b"new")
        assert not path.exists()
    assert path.read_bytes() == b"new"
    assert list(tmp_path.iterdir()) == [path]


def test_a_failure_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_link_and_the_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(mode=0o600)
    link.symlink_to(target)
    with whole_file(link) as stream:
        stream.write(b"new")
    assert link.is_symlink()
    assert target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    path = tmp_path / "missing" / "out.txt"
    with pytest.raises(FileNotFoundError) as caught, whole_file(path):
        pass
    assert caught.value.filename == str(path)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with whole_file(pipe) as stream:
            stream.write(b"through")
        assert reader.read() == b"through"
    assert pipe.is_fifo()


def test_the_file_behind_a_descriptor_is_not_replaced(tmp_path):
    (log := tmp_path / "log").write_bytes(b"before ")
    with log.open("ab") as held, whole_file(Path(f"/dev/fd/{held.fileno()}")) as stream:
        stream.write(b"after")
    assert log.read_bytes() == b"before after"


def write(path):
    with whole_file(path) as stream:
        stream.write(b"new")


def drafts(folder):
    return set(folder.glob(".gridpress-*.part"))


def test_a_draft_stays_while_its_writer_lives_and_goes_once_that_is_killed(tmp_path):
    program = (
        "import pathlib, sys; from gridpress.whole_files import whole_file\n"
        "with whole_file(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    command = [sys.executable, "-c", program, tmp_path / "theirs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdout.readline()
        (draft,) = drafts(tmp_path)
        os.utime(draft, (0, 0))
        write(tmp_path / "ours")
        assert draft.exists()
        writer.kill()
    write(tmp_path / "ours")
    assert list(tmp_path.iterdir()) == [tmp_path / "ours"]


def test_a_file_that_only_looks_like_a_draft_stays(tmp_path):
    (stranger := tmp_path / ".gridpress-notes.part").touch()
    write(tmp_path / "out")
    assert drafts(tmp_path) == {stranger}


def test_a_sweep_just_before_the_lock_does_not_lose_the_file(tmp_path, monkeypatch):
    def sweep_first(*arguments):
        monkeypatch.undo()
        write(tmp_path / "other")
        assert not drafts(tmp_path)
        fcntl.flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", sweep_first)
    write(tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b"new" == (tmp_path / "other").read_bytes()


def test_a_large_folder_is_swept_now_and_then(tmp_path):
    for number in range(300):
        (tmp_path / str(number)).touch()
    write(tmp_path / "out")
    (tmp_path / f".gridpress-{'a' * 16}-locked.part").touch()
    for _ in range(3):
        write(tmp_path / "out")
    assert not drafts(tmp_path)
