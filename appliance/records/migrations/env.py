"""Runs the revisions inside the transaction that `Records` has opened."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
