"""Scratch databases, each used through its own client as a person would use it."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from fairness_core.tables import Upload

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
SERVER_USER = "nobody" if IS_ROOT else None  # neither server will run as root


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Database:
    engine: str
    client: list[str]
    dialect: str = "standard"
    environment: dict[str, str] = field(default_factory=dict)

    def export(self, sql):
        own = {name: value for name, value in os.environ.items() if not name.startswith(("PG", "MYSQL"))}
        run = subprocess.run(self.client, input=sql.encode(), capture_output=True, env=own | self.environment)
        if run.returncode:
            raise Refused(run.stderr.decode())
        return Upload("export.csv", run.stdout)

    def quoted(self, name):
        mark = "`" if self.dialect == "mysql" else '"'
        return mark + name.replace(mark, mark * 2) + mark

    def fill(self, columns, rows, table="decisions"):
        """Makes a table of `columns`, a dict of their types, and gives the export of all its rows."""
        table = self.quoted(table)
        typed = ", ".join(f"{self.quoted(name)} {kind}" for name, kind in columns.items())
        values = ", ".join(f"({', '.join(map(_literal, row))})" for row in rows)
        return self.export(
            f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({typed});"
            f"INSERT INTO {table} VALUES {values}; SELECT * FROM {table};"
        )


def _literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


@contextmanager
def postgresql():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        reason = "no PostgreSQL: install it, or put its initdb on PATH"
        (pytest.fail if os.environ.get("EVENHAND_REQUIRE_POSTGRESQL") else pytest.skip)(reason)
    programs, port, password = Path(initdb).resolve().parent, _free_port(), secrets.token_hex()
    with _scratch() as folder:
        (folder / "password").write_text(password)
        access = ["--username=tester", "--auth=scram-sha-256", "--pwfile=password"]
        _prepare([initdb, "data", "--no-sync", "--no-locale", "--encoding=UTF8", *access], folder)
        server = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", port, "-k", ""]
        client = [programs / "psql", "-Xqw", "--csv", "--set=ON_ERROR_STOP=1", "--host=127.0.0.1"]
        client += [f"--port={port}", "postgres", "tester"]
        environment = {"PGPASSWORD": password, "PGCLIENTENCODING": "UTF8"}
        database = Database("postgresql", client, environment=environment)
        with _serving(server, folder, database, signal.SIGINT):
            yield database


@contextmanager
def mariadb():
    programs = [shutil.which(name) for name in ("mariadb-install-db", "mariadbd", "mariadb")]
    if not all(programs):
        pytest.skip("no MariaDB on PATH: install mariadb-server to test the mysql dialect on it")
    install, server, client = ([program, "--no-defaults"] for program in programs)
    port, password = _free_port(), secrets.token_hex()
    with _scratch() as folder:
        shared = [f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        _prepare([*install, *shared, "--skip-test-db"], folder)
        (folder / "start.sql").write_text(
            "CREATE DATABASE scratch CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON scratch.* TO tester@'127.0.0.1' IDENTIFIED BY '{password}';\n"
        )
        server += [*shared, "--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        server += [f"--init-file={folder}/start.sql", "--sql-mode=ONLY_FULL_GROUP_BY,STRICT_ALL_TABLES"]
        client += ["--batch", "--default-character-set=utf8mb4", "--host=127.0.0.1", f"--port={port}"]
        database = Database(
            "mariadb", [*client, "--user=tester", "scratch"], "mysql", {"MYSQL_PWD": password}
        )
        with _serving(server, folder, database, signal.SIGTERM):
            yield database


@contextmanager
def sqlite():
    if not (program := shutil.which("sqlite3")):
        pytest.skip("no sqlite3 client on PATH")
    with tempfile.TemporaryDirectory() as folder:
        yield Database("sqlite", [program, "-init", os.devnull, "-bail", "-csv", "-header", f"{folder}/db"])


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


@contextmanager
def _scratch():
    with tempfile.TemporaryDirectory() as folder:
        if SERVER_USER:
            shutil.chown(folder, SERVER_USER)
        yield Path(folder)


def _prepare(command, folder):
    run = subprocess.run(command, cwd=folder, user=SERVER_USER, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


@contextmanager
def _serving(command, folder, database, stop):
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, user=SERVER_USER, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while not _answers(database):
            assert server.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            time.sleep(0.1)
        yield
    finally:
        server.send_signal(stop)
        server.wait()


def _answers(database):
    try:
        database.export("SELECT 1;")
    except Refused:
        return False
    return True
