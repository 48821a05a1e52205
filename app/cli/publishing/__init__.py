"""The commands for newspapers and books."""

import typer

from app.cli import backups
from app.cli.publishing import book, delivery, papers, readers

commands = typer.Typer()
commands.add_typer(papers.publication, name="publication")
commands.command()(delivery.daily)
commands.command()(papers.proof)
commands.command()(delivery.deliver)
commands.command()(delivery.report)
commands.command()(readers.readers)
papers.edition.command()(backups.printed)
commands.add_typer(papers.edition, name="edition")
commands.command(cls=book.WithLook)(book.book)
commands.command()(book.books)
