from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table="demur_format")
context.run_migrations()
