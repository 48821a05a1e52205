"""The layers below the command line name options, and each way in words them."""

import ast
import pickle
import re
from pathlib import Path

import pytest

from app.web.desk.forms import Form
from gridpress.errors import RequestError
from tests.newsroom import write_publication

ROOT = Path(__file__).parents[1]
SOURCE = ["app", "gridpress", "models", "publishing", "scheduler", "workers"]


def messages(file):
    tree = ast.parse(file.read_text())
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [
        each.value for each in constants if isinstance(each.value, str) and each not in docstrings
    ]


@pytest.mark.parametrize("package", ["gridpress", "models", "publishing", "scheduler"])
def test_no_message_names_a_flag_or_a_command(package):
    files = (file for file in (ROOT / package).rglob("*.py") if "migrations" not in file.parts)
    texts = [text for file in files for text in messages(file)]
    assert texts
    flag = r"(^|\s)--[a-z][a-z-]*+(?!: #)"  # A colour in a style sheet is none.
    assert [text for text in texts if re.search(f"{flag}|`gridpress ", text)] == []


@pytest.mark.parametrize("package", SOURCE)
def test_no_template_is_an_f_string(package):
    """A brace in a user's text would then be read as a placeholder."""
    calls = [
        (file, node)
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.args
    ]
    assert calls

    def templates(call):
        named = {each.arg: each.value for each in call.keywords}
        if call.func.id == "Problem":
            return [*call.args[1:2], named.get("words"), named.get("advice")]
        if call.func.id.endswith("Error"):
            is_plain = named.keys() <= {"at", "advice"}
            return [None if is_plain else call.args[0], named.get("advice")]
        return []

    wrong = [
        f"{file}:{call.lineno}"
        for file, call in calls
        if any(isinstance(each, ast.JoinedStr) for each in templates(call))
    ]
    assert wrong == []


def test_an_option_is_worded_by_each_way_in_and_a_users_text_is_not():
    error = RequestError(
        "{text} needs {@dry_run} and {@end}",
        code="needs",
        at="name",
        advice="add {@replace}",
        text="{@force} `yes`",
    )
    assert str(error) == "{@force} `yes` needs `dry_run` and `end`; add `replace`"
    form = Form()
    with form.refusing():
        raise error
    form.show("dry_run", "Only try it")
    form.show("end", "Last issue")
    said = form.show("name", "Name")["reason"]
    assert said == "{@force} `yes` needs “Only try it” and “Last issue”"
    assert pickle.loads(pickle.dumps(error)).problems == error.problems
    assert str(RequestError("{plain} text")) == "{plain} text"


def test_a_key_of_a_file_is_not_worded_as_the_flag_of_another_command(cli, tmp_path):
    file = write_publication(tmp_path, bold_font="bold.ttf")
    assert "bold_font: needs `font` as well" in cli("publication", "add", file, status=2).stderr
