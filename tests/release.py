"""Records what a release promises to keep: `python -m tests.release`."""

import inspect
import shutil
import tomllib
from contextlib import chdir
from dataclasses import fields, is_dataclass
from pathlib import Path

from typer.main import get_command

import gridpress
from app.cli.main import cli
from app.web.application import create_application
from benchmarks.commands import fresh_home, seconds_of
from models.settings import Settings
from publishing.settings.keys import Keys
from tests.newsroom import OLD_JIGSAW

ROOT = Path(__file__).parents[1]
RELEASES = ROOT / "tests/data/releases"
ISSUES = ("gazette", "--from", "2027-03-05", "--to", "2027-03-09", "--format", "json")


def public_names():
    settings = (f"GRIDPRESS_{name.upper()}" for name in Settings.model_fields)
    keys = (f"[{t.__name__}] {key}" for t in Keys.__subclasses__() for key in t.model_fields)
    return {*settings, *keys, *_library(), *_commands("gridpress", get_command(cli)), *_http()}


def _library():
    for name in gridpress.__all__:
        yield f"gridpress.{name}"
        if inspect.isfunction(value := getattr(gridpress, name)):
            yield from (f"gridpress.{name}({each})" for each in inspect.signature(value).parameters)
        elif is_dataclass(value):
            yield from (f"gridpress.{name}.{field.name}" for field in fields(value))


def _commands(words, command):
    yield words
    for option in command.params:
        if not getattr(option, "hidden", False):
            yield from (f"{words} {flag}" for flag in option.opts if flag.startswith("-"))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{words} {name}", inner)


def _http():
    document = create_application(None).openapi()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path} {operation['operationId']}")
            yield from (f"{route} {each['name']}" for each in operation.get("parameters", ()))
    for name, schema in document["components"]["schemas"].items():
        yield from (f"{name}.{field}" for field in schema.get("properties", ()))


def _record(folder):
    folder.mkdir(parents=True)
    (folder / "names.txt").write_text("".join(f"{name}\n" for name in sorted(public_names())))
    paper = shutil.copy(ROOT / "examples/gazette.toml", folder)
    with fresh_home() as home, chdir(home):
        Path("old.txt").write_text("puzzle,regions\n" + ",".join(OLD_JIGSAW.values()))
        for command in [
            ("generate", "--mix", "beginner=3,easy=9,medium=6,hard=3,expert=2", "--seed", 1),
            ("import", "old.txt", "--published"),
            ("export", "--format", "txt", "--claim", "acme", "--limit", 1, "--level", "easy"),
            ("book", "A Book", "--mix", "easy=2", "--out", "book.pdf"),
            ("stock", "keep", "hard", 1),
            ("token", "create", "cms"),
            ("token", "revoke", "cms"),
            ("publication", "add", paper),
            ("daily", *ISSUES, "--out", folder / "delivered"),
            ("edition", "swap", "gazette", "2027-03-05", "--force"),
            ("edition", "skip", "gazette", "2027-03-08", "--force"),
            ("daily", *ISSUES, "--out", folder / "delivered"),
            ("backup", folder / "backup.zip"),
        ]:
            seconds_of(*command)


if __name__ == "__main__":
    _record(RELEASES / tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"])
