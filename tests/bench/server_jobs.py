"""A profile and a contract on a table of PostgreSQL, against the same SQL sent by psql."""

import atexit
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from jobs import Job, Jobs
from measure import Contender, command

ORDERS = """
CREATE TABLE orders AS SELECT n AS order_id, 1 + abs(hashint4(n)) % 200000 AS customer_id,
  'K-' || 10000 + abs(hashint4(-n)) % 5000 AS sku, 1 + n % 12 AS quantity,
  (abs(hashint4(n + 1)) % 30000 / 100.0)::numeric(8, 2) AS unit_price,
  (nullif(n % 7, 0) / 20.0)::numeric(3, 2) AS discount, DATE '2024-01-01' + n % 730 AS order_date,
  'user' || n % 200000 || '@example.com' AS email, 'S' || n % 5 AS status,
  'City ' || n % 300 AS city, 'C' || n % 20 AS country, 'gift ' || nullif(n % 9, 0) AS note
FROM generate_series(1, {rows}) n;
VACUUM ANALYZE orders;
"""
POLICY = """
[[connections]]
name = "warehouse"
url = "postgresql://bench@127.0.0.1:{port}/postgres"
tls = false
tables = ["orders"]
"""


class Postgres:
    """A server on 127.0.0.1 that logs its statements, and ends with this process."""

    def __init__(self, rows: int) -> None:
        self.folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, self.folder)
        self.folder.chmod(0o777)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        self.log, self.policy = self.folder / "log", self.folder / "policy.toml"
        self.policy.write_text(POLICY.format(port=port))
        self.psql = ["psql", "-XqAt", "-vON_ERROR_STOP=1", f"host=127.0.0.1 port={port} user=bench"]
        self.psql[-1] += " dbname=postgres"
        self._control("init", "-o", "--username=bench --auth=trust --locale=C -E UTF8 --no-sync")
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off -c log_statement=all"
        self._control("start", "-l", self.log, "-o", f"{settings} -c log_line_prefix=@")
        atexit.register(self._control, "stop", "-m", "immediate")
        subprocess.run(self.psql, input=ORDERS.format(rows=rows), text=True, check=True)

    def _control(self, *words: str | Path) -> None:
        subprocess.run(
            ["pg_ctl", "--silent", "-D", self.folder / "data", *words],
            cwd=self.folder,
            # PostgreSQL does not run as root.
            user="nobody" if os.geteuid() == 0 else None,
            check=True,
        )

    def statements_since(self, offset: int) -> list[str]:
        """Those that read the table."""
        log = self.log.read_bytes()[offset:].decode().replace("\n\t", "\0")
        logged = re.findall(r"^@LOG: +(?:statement|execute \S+): (SELECT .*)", log, re.MULTILINE)
        return [sql.replace("\0", "\n") for sql in logged if '"public"."orders"' in sql]


def rows_in_json(text: str) -> int:
    result = json.loads(text)
    return int(result.get("row_count") or result["validation"]["contract"]["checks"][0]["rows"])


def rows_in_psql(text: str) -> int:
    return int(re.findall(r"^counted\n(\d+)", text, re.MULTILINE)[0])


def server_jobs(jobs: Jobs, scale: float) -> list[Job]:
    server = cache(lambda: Postgres(round(10_000_000 * scale)))

    def job(name: str, *flags: str) -> Job:
        script = jobs.output / f"{name}.sql"

        def ours() -> tuple[float, Any]:
            words = [name, "warehouse", *flags, "--policy", str(server().policy)]
            return jobs.assay(*words, "--format", "json", answer=rows_in_json)()

        def record_statements() -> None:
            offset = server().log.stat().st_size
            ours()
            with script.open("w") as lines:
                for sql in server().statements_since(offset):
                    mark = "\\echo counted\n" if sql.startswith("SELECT count(*), ") else ""
                    lines.write(f"{mark}{sql};\n")

        def psql() -> tuple[float, Any]:
            return command(*server().psql, "-f", script, answer=rows_in_psql)()

        return Job(
            f"{name} a table of PostgreSQL",
            ours,
            [(Contender("psql", psql), 0.9)],
            64,
            needs=["pg_ctl", "psql"],
            prepare=record_statements,
        )

    return [job("profile"), job("check", "--schema", "orders.table.json")]
