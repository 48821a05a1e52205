import io

import pytest
from rich.console import Console

from app.cli import progress
from gridpress import compiling


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_count_that_waits_for_the_compiler_says_so(is_terminal, monkeypatch, capsys):
    screen = Console(file=io.StringIO(), force_terminal=is_terminal, force_interactive=is_terminal)
    monkeypatch.setattr(progress, "console", lambda stderr: screen)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    compiling.announce()
    with progress.progress_bar("Generating", 960) as advance:
        advance(0)
        advance(40)
    shown = screen.file.getvalue() + capsys.readouterr().err
    assert " 0 of 960" not in shown
    assert shown.index("Generating: compiling the engine first") < shown.index("40 of 960")
