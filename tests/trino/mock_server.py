"""Enough of a Trino coordinator for one table, whose answer to one statement a test scripts."""

import json
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

STATEMENT = "SELECT n FROM numbers"
Page = dict[str, Any]


def column(name: str, kind: str) -> Page:
    return {"name": name, "type": kind, "typeSignature": {"rawType": kind, "arguments": []}}


def rows(*numbers: int) -> Page:
    return {"columns": [column("n", "bigint")], "data": [[number] for number in numbers]}


def failure(name: str, message: str) -> Page:
    return {"error": {"errorName": name, "message": message}}


@dataclass
class Raw:
    """A response that is no page, so the same link is asked for again."""

    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    missing_bytes: int = 0


# A function runs in place of a response, after which the connection is closed.
Step = Page | Raw | Callable[[], object]


@dataclass
class Seen:
    method: str
    path: str
    headers: dict[str, str]
    body: str


class Mock(ThreadingHTTPServer):
    """Answers STATEMENT's requests with `steps`, in order. The last Raw or function repeats."""

    def __init__(self, steps: list[Step], certificate: Path | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.steps = steps
        self.seen: list[Seen] = []
        self.pages = 0
        self.scheme = "https" if certificate else "http"
        self.begins_transactions = True
        self.record: Page = {
            "referencedTables": [
                {"catalog": "lake", "schema": "sales", "table": "numbers", "columns": []}
            ],
            "routines": [],
        }
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        """Tests cut connections on purpose."""

    def paths(self, method: str) -> list[str]:
        return [s.path for s in self.seen if s.method == method and "/scripted/" in s.path]

    def posted(self, sql: str) -> list[Seen]:
        return [seen for seen in self.seen if seen.body == sql]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Mock

    def log_message(self, format: str, *args: object) -> None:
        """The tests read `seen`."""

    def note(self) -> str:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append(Seen(self.command, self.path, dict(self.headers), body))
        return body

    def send(self, raw: Raw) -> None:
        self.send_response(raw.status)
        length = {"Content-Length": str(len(raw.body) + raw.missing_bytes)}
        for name, value in (raw.headers | length).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(raw.body)
        self.close_connection = raw.missing_bytes > 0

    def send_page(self, page: Page, headers: dict[str, str] | None = None) -> None:
        self.send(Raw(200, headers or {}, json.dumps({"id": "q1"} | page).encode()))

    def take_step(self) -> None:
        mock = self.server
        step = mock.steps.pop(0) if len(mock.steps) > 1 else mock.steps[0]
        if isinstance(step, Raw):
            self.send(step)
        elif callable(step):
            step()
            self.close_connection = True
        else:
            mock.pages += 1
            link = f"{mock.scheme}://{self.headers['Host']}/v1/statement/scripted/{mock.pages}"
            is_last = step is mock.steps[-1] or "error" in step
            self.send_page(step if is_last else {"nextUri": link} | step)

    def do_POST(self) -> None:
        sql = self.note()
        if sql == STATEMENT:
            self.take_step()
        elif sql.startswith("START") and self.server.begins_transactions:
            self.send_page({}, {"X-Trino-Started-Transaction-Id": "t1"})
        elif "information_schema.tables" in sql:
            names = [column("table_name", "varchar"), column("table_type", "varchar")]
            self.send_page({"columns": names, "data": [["numbers", "BASE TABLE"]]})
        else:
            self.send_page(rows())

    def do_GET(self) -> None:
        self.note()
        if self.path == "/v1/query/q1":
            self.send_page(self.server.record)
        else:
            self.take_step()

    def do_DELETE(self) -> None:
        self.note()
        self.send(Raw(204))
