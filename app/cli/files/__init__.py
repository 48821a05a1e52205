"""The commands that read and write puzzle files."""

import typer

from app.cli.files.examine import count, grade, solve
from app.cli.files.export import export

commands = typer.Typer()
commands.command()(export)
commands.command()(solve)
commands.command()(count)
commands.command()(grade)
