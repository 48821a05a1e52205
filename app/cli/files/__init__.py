"""The commands that examine the puzzles in files."""

import typer

from app.cli.files.examine import count, grade, solve

commands = typer.Typer()
commands.command()(solve)
commands.command()(count)
commands.command()(grade)
