"""The commands that read and write puzzle files."""

import typer

from app.cli.files.examine import count, grade, solve
from app.cli.files.export import claims, export
from app.cli.files.import_ import import_files

commands = typer.Typer()
commands.command()(export)
commands.command()(claims)
commands.command("import")(import_files)
commands.command()(solve)
commands.command()(count)
commands.command()(grade)
