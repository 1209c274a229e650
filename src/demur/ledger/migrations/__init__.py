"""Brings a ledger to the current format. Alembic loads only when there is something to do."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from demur.core.errors import DemurError

FORMAT = "2"


def is_current(connection: Connection) -> bool:
    """Refuses, without writing, a database that this version must not touch."""
    tables = inspect(connection).get_table_names()
    if "demur_format" not in tables:
        if tables and connection.dialect.name == "sqlite":
            raise DemurError("this database is not a demur ledger")
        return False
    found = connection.scalar(text("SELECT version_num FROM demur_format"))
    if found not in [str(number) for number in range(1, int(FORMAT) + 1)]:
        raise DemurError(
            f"it has format {found}, from a newer demur; this one reads up to format {FORMAT}. "
            "Upgrade demur. The ledger was left untouched"
        )
    return bool(found == FORMAT)


def migrate(connection: Connection) -> None:
    """Runs inside the caller's write transaction, so it is locked, and happens whole or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    command.upgrade(config, FORMAT)
