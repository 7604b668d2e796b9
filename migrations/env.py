"""Alembic runs this with the connection, and inside the transaction, of `halfwise.app.storage.migrate`."""

from alembic import context

from halfwise.app.storage.schema import metadata

context.configure(
    connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True
)
context.run_migrations()
