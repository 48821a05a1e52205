import re
from pathlib import Path

import pytest

import gridpress
from gridpress.grading.techniques import Technique
from gridpress.puzzle.kinds import KINDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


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
    assert [word for word in words if not re.search(rf"`{word}[`(]", page(name))] == []
