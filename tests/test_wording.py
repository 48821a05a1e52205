"""The layers below the command line name options, and each way in words them."""

import ast
import re
from pathlib import Path

import pytest

from app.cli.wording import with_flags

ROOT = Path(__file__).parents[1]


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


def test_options_become_flags_and_keys_stay():
    message = "add `reassign_from 2027-03-01` or `dry_run`, or give it an `end`"
    assert with_flags(message) == "add --reassign-from 2027-03-01 or --dry-run, or give it an `end`"
