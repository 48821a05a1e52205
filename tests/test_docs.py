import calendar
import re
import shlex
from contextlib import closing
from datetime import date
from importlib import import_module
from itertools import count
from pathlib import Path

import httpx
import pytest

import gridpress
from docs import reference
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import Technique
from tests.deployment import PATIENCE, Deployment, eventually
from tests.web import set_up

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]

# What depends on the engine's version or on chance in the tutorial's output, and its stand-in.
UNSTABLE = {
    r"\b\d+\.\d\b": "N.N",
    r"Puzzle \d+:": "Puzzle N:",
    r"\d+ (clues|min)": r"N \1",
    r"(?m)^│.*│$": "a row of a grid",
    r":\d+/desk/sign-in\?code=\S+": ":PORT/desk/sign-in",
}


def page(name):
    return (ROOT / "docs" / name).read_text()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
        target = path.parent / file if file else path
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_reference_is_as_the_definitions_say():
    assert reference.page() == page("reference.md"), "run `make docs`"


@pytest.mark.parametrize("name", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_files_that_a_contributor_is_sent_to_exist(name):
    named = re.findall(r"`([\w./]+(?:/|\.py|\.html|\.toml))`", (ROOT / name).read_text())
    assert len(named) > 10
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_benchmarks_that_the_manual_names_load():
    manual = "".join(path.read_text() for path in PAGES)
    names = set(re.findall(r"python -m (benchmarks\.\w+)", manual))
    assert len(names) > 10
    for name in names:
        assert import_module(name).__doc__


def test_the_python_example_runs(capsys):
    exec(re.search(r"```python\n(.*?)```", page("python-api.md"), re.DOTALL)[1], {})
    assert "hidden-single" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("python-api.md", gridpress.__all__),
        ("grading.md", [technique.label for technique in Technique]),
        ("kinds.md", KINDS),
    ],
)
def test_every_public_name_is_documented(name, words):
    assert [word for word in words if not re.search(rf"`{re.escape(word)}[`(]", page(name))] == []


def coming_month_like_march_2027():
    """It begins on a Monday and has 31 days, so only the month in the page's dates changes."""
    today = date.today()
    months = (divmod(12 * today.year + today.month + ahead, 12) for ahead in count(1))
    return next(
        f"{year}-{index + 1:02}"
        for year, index in months
        if calendar.monthrange(year, index + 1) == (calendar.MONDAY, 31)
    )


def commands_of(text):
    """The arguments of each command in the page, and the output that is shown below it."""
    for block in re.findall(r"```console\n(.*?)```", text, re.DOTALL):
        for example in re.split(r"(?m)^\$ gridpress ", block)[1:]:
            command, _, shown = example.partition("\n")
            yield shlex.split(command), shown


def stable(output):
    for pattern, stand_in in UNSTABLE.items():
        output = re.sub(pattern, stand_in, output)
    return output


def assert_shown(printed, shown):
    """A line of three dots in the page stands for any number of lines."""
    pattern = r"(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", stable(shown))))
    assert re.fullmatch(pattern, stable(printed)), f"The page has\n{shown}but it prints\n{printed}"


def test_the_tutorial_goes_as_shown(shared_servers, new_database, tmp_path, monkeypatch):
    month = coming_month_like_march_2027()
    text = page("tutorial.md").replace("2027-03", month)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gazette.toml").write_text(re.search(r"```toml\n(.*?)```", text, re.DOTALL)[1])
    *commands, (up, greeting) = commands_of(text)
    log = tmp_path / "log"

    # Unbuffered, results and messages come in the order in which a terminal shows them.
    with closing(Deployment(shared_servers, log, new_database(), PYTHONUNBUFFERED="1")) as site:
        for arguments, shown in commands:
            log.write_text("")
            assert site.start(*arguments).wait(PATIENCE) == 0, log.read_text()
            assert_shown(log.read_text(), shown)

        log.write_text("")
        service = site.start(*up, "--port", "0", "--workers", "1")
        link = eventually(lambda: re.search(r"(http://\S+)\n", log.read_text()))[1]
        with httpx.Client(follow_redirects=True, timeout=PATIENCE, trust_env=False) as browser:
            desk = set_up(browser, link).url
            days = browser.get(desk.join(f"/desk/publications/gazette?month={month}"))
        assert "Harbour Gazette" in days.text and f"{month}-12/swap" in days.text
        service.terminate()
        assert service.wait(PATIENCE) == 0
        assert_shown(log.read_text(), greeting)
