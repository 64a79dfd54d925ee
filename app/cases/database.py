"""Opens SQLite or PostgreSQL from one URL, brings it up to date, and hands out transactions."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, DBAPIError

from app.cases.errors import Refused, Unavailable
from app.cases.schema import REVISION

_WRITE_LOCK = 0x4C434453  # any number, the same for every workstation
_WAIT_S = 20
_POSTGRES = {
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 15_000,
    "options": f"-c lock_timeout={_WAIT_S}s",
}


class Database:
    """Any thread may use it. Writers take turns, across workstations too."""

    def __init__(self, address: str | Path) -> None:
        self._engine = _sqlite(address) if isinstance(address, Path) else _postgres(address)
        self.is_shared = not isinstance(address, Path)
        try:
            self._upgrade()
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[sql.Connection]:
        """A consistent view of the records as they are now."""
        snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
        return self._transaction(snapshot if self.is_shared else "BEGIN")

    def writing(self) -> AbstractContextManager[sql.Connection]:
        """All that is written is on disk when the block ends, or none of it is."""
        lock = f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
        return self._transaction(lock if self.is_shared else "BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, first_statement: str) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(first_statement)
                yield connection
        except DBAPIError as error:
            # The driver's own message can quote patient data, so it is neither shown nor chained.
            raise Unavailable(self._explain(error.orig)) from None

    def _explain(self, error: BaseException | None) -> str:
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", None) or ""
        if code in ("SQLITE_FULL", "53100") or code.startswith("SQLITE_IOERR"):
            return "The disk that holds the records is full or failing. Free some space on it."
        if code in ("SQLITE_BUSY", "55P03"):
            return "Another program is keeping the records locked. Try again in a moment."
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return "The records file is damaged. Restore a backup into a new workspace."
        if self.is_shared and code[:2] in ("", "08", "57"):
            return "The database server cannot be reached. Check the network, the server and its address."
        return f"The database refused the request ({code})."

    def _upgrade(self) -> None:
        with self.reading() as connection:
            known = sql.inspect(connection).has_table("alembic_version")
            found = connection.scalar(sql.text("SELECT version_num FROM alembic_version")) if known else "0"
        if found == REVISION:
            return
        if not str(found).isdecimal() or int(found) > int(REVISION):
            raise Refused("These records belong to a newer LCDS Workstation. Upgrade this one to open them.")
        from alembic import command, config  # slow to import, and seldom needed

        if not self.is_shared:
            with self._transaction("PRAGMA journal_mode=WAL"):
                pass  # readers then never hold up a capture
        with self.writing() as connection:
            settings = config.Config(attributes={"connection": connection})
            settings.set_main_option("script_location", "app.cases:migrations")
            command.upgrade(settings, "head")


def _sqlite(path: Path) -> sql.Engine:
    url = sql.URL.create("sqlite", database=str(path))
    # With no isolation level the driver begins no transactions of its own.
    engine = sql.create_engine(
        url, hide_parameters=True, connect_args={"timeout": _WAIT_S, "isolation_level": None}
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA foreign_keys=ON")

    return engine


def _postgres(address: str) -> sql.Engine:
    try:
        url = sql.make_url(address)
    except (ArgumentError, ValueError):
        url = None
    if not url or url.get_backend_name() not in ("postgres", "postgresql"):
        raise Refused("The database address should look like postgresql://user@server/database.")
    url = url.set(drivername="postgresql+psycopg")
    return sql.create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=_POSTGRES)
