"""Alembic's entry point. `models.schema.migrate` supplies the connection and the transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="gridpress_version"
)
context.run_migrations()
