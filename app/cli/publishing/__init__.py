"""The commands for newspapers and books."""

import typer

from app.cli.publishing import book, daily, delivery, edition, publication

commands = typer.Typer()
commands.add_typer(publication.commands, name="publication")
commands.command()(delivery.daily)
commands.command()(daily.proof)
commands.command()(delivery.deliver)
commands.command()(delivery.report)
commands.add_typer(edition.commands, name="edition")
commands.command()(book.book)
commands.command()(book.books)
