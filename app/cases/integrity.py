"""Checks the records, the images and the trail against each other."""

import json
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sql

from app.cases import schema
from app.cases.database import Database
from app.cases.errors import Refused
from app.cases.trail import entry_hash, row_digest


def check(database: Database) -> list[str]:
    """The problems found. They name rows by number, never patients."""
    with database.reading() as connection:
        problems = []
        if not database.is_shared:
            verdicts = connection.exec_driver_sql("PRAGMA integrity_check").scalars().all()
            problems += ["The records file is damaged."] * (verdicts != ["ok"])
        expected = _replay_trail(connection, problems)
        for table in schema.metadata.sorted_tables:
            if table is not schema.trail:
                problems += _check_rows(connection, table, expected)
        return problems + [f"Record {name} is missing." for name in expected]


def require_intact(connection: sql.Connection, table: sql.Table, row: Mapping[Any, Any]) -> None:
    """Refuses a row of a case that is not as the trail recorded it."""
    trail = schema.trail
    recorded = trail.c.case_id == row["case_id"], trail.c.rows.contains(row_digest(row))
    if not connection.scalar(sql.select(trail.c.id).where(*recorded).limit(1)):
        raise Refused(f"Record {table.name}/{row['id']} was edited or damaged. Run “lcds check”.")


def stream(connection: sql.Connection, table: sql.Table) -> sql.MappingResult:
    """A table's rows in order, only a few at a time when they hold images."""
    heavy = any(isinstance(column.type, sql.LargeBinary) for column in table.c)
    query = table.select().order_by(table.c.id).execution_options(yield_per=4 if heavy else 2000)
    return connection.execute(query).mappings()


def _replay_trail(connection: sql.Connection, problems: list[str]) -> dict[str, str]:
    """The digest that each row should have now."""
    expected: dict[str, str] = {}
    previous = ""
    for entry in stream(connection, schema.trail):
        if entry["hash"] != entry_hash(entry, previous):
            problems.append(
                f"The trail is broken at entry {entry['id']}: it was edited, or one before it is gone."
            )
        else:
            for name, (before, after) in json.loads(entry["rows"]).items():
                if before != expected.get(name):
                    problems.append(
                        f"Record {name} was edited outside the program before entry {entry['id']}."
                    )
                expected[name] = after
        previous = entry["hash"]
    return expected


def _check_rows(connection: sql.Connection, table: sql.Table, expected: dict[str, str]) -> list[str]:
    problems = []
    for row in stream(connection, table):
        name = f"{table.name}/{row['id']}"
        if name not in expected:
            problems.append(f"Record {name} is not in the trail.")
        elif expected.pop(name) != row_digest(row):
            problems.append(f"Record {name} was edited outside the program, or is damaged.")
    return problems
