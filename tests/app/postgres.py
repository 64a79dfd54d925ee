"""A real PostgreSQL server of the tests' own, reached through a socket in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from uuid import uuid4

from tests.needs import need


class Postgres:
    def __init__(self):
        found = max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=shutil.which("pg_ctl"))
        need(found and os.name == "posix", "Needs PostgreSQL: apt-get install postgresql")
        self._programs, self._folder = Path(found).resolve().parent, Path(tempfile.mkdtemp(prefix="lcds-pg-"))
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run(
            "initdb", "-D", "data", "-U", "lcds", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        rules = self._folder / "data" / "pg_hba.conf"
        rules.write_text(f"local all guarded scram-sha-256\n{rules.read_text()}")
        self.start()

    def start(self):
        self._run(
            "pg_ctl",
            "-D",
            "data",
            "-l",
            "log",
            "-w",
            "-o",
            f"-k {self._folder} -c listen_addresses=",
            "start",
        )

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def new_database(self, *options):
        name = f"test_{uuid4().hex}"
        self._run("createdb", "-h", str(self._folder), "-U", "lcds", *options, name)
        return f"postgresql://lcds@/{name}?host={self._folder}"

    def execute(self, statement):
        self._run("psql", "-h", str(self._folder), "-U", "lcds", "-d", "postgres", "-c", statement)

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)
