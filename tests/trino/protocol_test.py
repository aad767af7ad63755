"""The Trino plugin against a mock server: paging, retries, errors, cancellation and TLS."""

import base64
import json
import signal
import subprocess
import threading
import time
import unittest
from pathlib import Path

from mock_server import STATEMENT, Mock, Raw, Step, failure, rows
from support import AssayTest, Outcome

QUERY = ("query", STATEMENT, "lake", "--format", "json")
PASSWORD = "tiger-Lily-4711"
FIRST, SECOND = "/v1/statement/scripted/1", "/v1/statement/scripted/2"


class MockTest(AssayTest):
    def serve(self, *steps: Step) -> Mock:
        mock = Mock(list(steps))
        self.addCleanup(mock.close)
        self.connect(f"trino://ann@127.0.0.1:{mock.server_port}/lake/sales")
        return mock

    def numbers(self) -> list[int]:
        return [row[0] for row in json.loads(self.output(*QUERY))["rows"]]

    def assert_query_fails(self, words: str) -> Outcome:
        outcome = self.assay(*QUERY)
        self.assert_fails(outcome, words)
        with self.assertRaises(ValueError, msg="a short answer looks whole"):
            json.loads(outcome.stdout)
        return outcome


class Paging(MockTest):
    def test_every_page_is_read_until_one_has_no_link(self) -> None:
        finished = {"stats": {"state": "FINISHED"}}
        mock = self.serve({}, rows(), rows(1, 2) | finished, {}, rows(-3), rows(4))
        self.assertEqual(self.numbers(), [1, 2, -3, 4])
        self.assertEqual(len(mock.paths("GET")), 5)
        self.assertEqual(mock.paths("DELETE"), [])

    def test_a_statement_runs_read_only_and_under_a_time_limit(self) -> None:
        mock = self.serve(rows(1))
        self.assertEqual(self.numbers(), [1])
        posts = [seen for seen in mock.seen if seen.method == "POST"][-3:]
        self.assertEqual(
            [seen.body for seen in posts], ["START TRANSACTION READ ONLY", STATEMENT, "ROLLBACK"]
        )
        expected = {
            "X-Trino-User": "ann",
            "X-Trino-Catalog": "lake",
            "X-Trino-Schema": "sales",
            "X-Trino-Time-Zone": "UTC",
            "X-Trino-Transaction-Id": "t1",
            "X-Trino-Session": "query_max_run_time=3600000ms",
        }
        self.assertEqual({name: posts[1].headers[name] for name in expected}, expected)

    def test_nothing_runs_without_a_transaction(self) -> None:
        mock = self.serve(rows(1))
        mock.begins_transactions = False
        self.assert_query_fails("no read-only transaction")
        self.assertEqual(mock.posted(STATEMENT), [])

    def test_a_link_to_another_address_is_not_followed(self) -> None:
        other = self.serve(rows(2))
        for origin in (
            "http://127.0.0.1:{other}",
            "http://127.0.0.1:{own}@127.0.0.1:{other}",
            "https://127.0.0.1:{own}",
            "http://localhost:{own}",
        ):
            with self.subTest(origin):
                page = rows(2)
                mock = self.serve(rows(1), page, rows(3))
                page["nextUri"] = origin.format(own=mock.server_port, other=other.server_port)
                page["nextUri"] += SECOND
                self.assert_query_fails("another address")
                self.assertEqual((mock.paths("GET"), mock.paths("DELETE")), ([FIRST], [SECOND]))
        self.assertEqual(other.seen, [])

    def test_a_redirect_is_not_followed(self) -> None:
        other = self.serve(rows(2))
        self.serve({}, Raw(307, {"Location": f"http://127.0.0.1:{other.server_port}{FIRST}"}))
        self.assert_query_fails("redirects")
        self.assertEqual(other.seen, [])

    def test_a_proxy_in_the_environment_is_not_used(self) -> None:
        other = self.serve(rows(2))
        self.environment["http_proxy"] = f"http://127.0.0.1:{other.server_port}"
        self.serve(rows(1))
        self.assertEqual(self.numbers(), [1])
        self.assertEqual(other.seen, [])


class Retries(MockTest):
    def test_a_busy_server_is_asked_again(self) -> None:
        for status in (429, 502, 503, 504):
            with self.subTest(status):
                mock = self.serve(Raw(status), rows(1), Raw(status), Raw(status), rows(2))
                self.assertEqual(self.numbers(), [1, 2])
                self.assertEqual(len(mock.posted(STATEMENT)), 2)
                self.assertEqual(mock.paths("GET"), [FIRST] * 3)

    def test_retry_after_is_heeded(self) -> None:
        self.serve({}, Raw(429, {"Retry-After": "2"}), rows(1))
        start = time.monotonic()
        self.assertEqual(self.numbers(), [1])
        self.assertGreaterEqual(time.monotonic() - start, 2)

    def test_a_long_retry_after_is_an_error(self) -> None:
        mock = self.serve(rows(1), Raw(429, {"Retry-After": "3600"}))
        self.assert_query_fails("too busy")
        self.assertEqual(mock.paths("GET"), [FIRST])

    def test_retries_end(self) -> None:
        mock = self.serve(rows(1), Raw(503))
        self.assert_query_fails("HTTP 503")
        self.assertEqual(mock.paths("DELETE"), [FIRST])

    def test_no_other_status_is_retried(self) -> None:
        for status in (204, 400, 401, 404, 410, 500):
            with self.subTest(status):
                mock = self.serve(rows(1), Raw(status), rows(2))
                self.assert_query_fails(f"HTTP {status}")
                self.assertEqual(mock.paths("GET"), [FIRST])

    def test_a_cut_page_is_fetched_again_and_counts_once(self) -> None:
        cut = Raw(200, body=json.dumps({"id": "q1"} | rows(2)).encode(), missing_bytes=1)
        self.serve(rows(1), cut, lambda: None, rows(2))
        self.assertEqual(self.numbers(), [1, 2])


class Errors(MockTest):
    def test_an_error_after_rows_fails_the_query(self) -> None:
        mock = self.serve(rows(1), failure("DIVISION_BY_ZERO", "Division by zero"))
        self.assert_query_fails("SQL error: Division by zero")
        self.assertEqual(mock.seen[-1].body, "ROLLBACK")

    def test_the_servers_time_limit_is_named(self) -> None:
        self.serve({}, failure("EXCEEDED_TIME_LIMIT", "Query exceeded maximum time limit"))
        self.assert_query_fails("timed out")

    def test_a_server_that_is_lost_in_the_middle(self) -> None:
        mock = self.serve(rows(1), lambda: mock.close())
        self.assert_query_fails("lost in the middle")

    def test_a_worker_that_is_lost_in_the_middle(self) -> None:
        self.serve(rows(1), failure("REMOTE_HOST_GONE", "Node is gone"))
        self.assert_query_fails("lost in the middle")

    def test_a_server_that_is_down(self) -> None:
        self.serve(rows(1)).close()
        self.assert_query_fails("cannot reach the server")

    def test_a_page_that_is_not_trinos_does_not_end_the_result(self) -> None:
        pages: list[Step] = [
            Raw(200),
            Raw(200, body=b"{}"),
            Raw(200, body=b"<html>Sign in</html>"),
            Raw(200, body=b'{"id": "q1", "data": [[2]'),
            {"id": "q2"},
            {"data": [[2, 3]]},
            {"data": [[]]},
            {"data": {"encoding": "json", "segments": []}},
            {"nextUri": 7},
        ]
        for page in pages:
            with self.subTest(page):
                self.serve(rows(1), page)
                self.assert_query_fails("lost in the middle")

    def test_a_result_needs_columns(self) -> None:
        self.serve({}, {})
        self.assert_query_fails("without its columns")

    def test_nothing_runs_unless_the_record_shows_what_it_reads(self) -> None:
        table = {"catalog": "lake", "schema": "sales", "table": "numbers", "columns": []}
        for words, tables, routines in (
            ("not in Trino's protocol", None, []),
            ("lake.hr.numbers", [table | {"schema": "hr"}], []),
            ("pond.sales.numbers", [table | {"catalog": "pond"}], []),
            ("metadata table", [table | {"table": "numbers$partitions"}], []),
            ("the function ai_gen", [table], [{"routine": "ai_gen"}]),
        ):
            with self.subTest(words):
                mock = self.serve(rows(1))
                mock.record = {"referencedTables": tables, "routines": routines}
                self.assert_query_fails(words)
                self.assertEqual(mock.posted(STATEMENT), [])

    def test_a_write_or_a_table_function_is_never_sent(self) -> None:
        for sql, words in (
            ("DELETE FROM numbers", "read-only"),
            ("/* SELECT */ CALL numbers()", "read-only"),
            ("SELECT '--' FROM numbers; DROP TABLE numbers", "read-only"),
            ("SELECT 1 -- '\r; DROP TABLE numbers", "read-only"),
            ("EXPLAIN ANALYZE DELETE FROM numbers", "read-only"),
            ("SELECT * FROM TaBlE /* */ (system.query('TABLE numbers'))", "a table function"),
            ("SELECT n FROM numbers FOR VERSION AS OF 1", "an older version"),
            ('SELECT lake."sales".abs(n) FROM numbers', "the stored function abs"),
        ):
            with self.subTest(sql):
                mock = self.serve(rows(1))
                self.assert_fails(self.assay("query", sql, "lake"), words)
                self.assertEqual([seen for seen in mock.seen if "numbers" in seen.body], [])


class Cancellation(MockTest):
    def serve_and_stall(self) -> tuple[Mock, threading.Event]:
        asked, ended = threading.Event(), threading.Event()
        self.addCleanup(ended.set)

        def stall() -> None:
            asked.set()
            ended.wait()

        return self.serve({}, rows(1), stall), asked

    def test_an_interrupt_stops_the_query(self) -> None:
        mock, asked = self.serve_and_stall()
        with self.start(*QUERY) as process:
            self.wait_until(asked.is_set)
            process.send_signal(signal.SIGINT)
            process.communicate()
        self.assertNotEqual(process.returncode, 0)
        self.assertEqual(mock.paths("DELETE"), [SECOND])

    def test_a_clients_cancellation_stops_the_query(self) -> None:
        mock, asked = self.serve_and_stall()
        call = {"name": "run_query", "arguments": {"source": "lake", "sql": STATEMENT}}
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        }
        self.connect(
            f"trino://ann@127.0.0.1:{mock.server_port}/lake/sales",
            "tls = false\n[limits]\nquery_timeout_s = 300\ntimeout_ms = 300000",
        )
        with self.start("serve", "--no-mask") as process:

            def send(method: str, params: object, **more: int) -> None:
                message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
                print(json.dumps(message), file=process.stdin, flush=True)

            send("initialize", hello, id=1)
            send("tools/call", call, id=2)
            self.wait_until(asked.is_set)
            send("notifications/cancelled", {"requestId": 2})
            self.wait_until(lambda: mock.paths("DELETE") == [SECOND])
            process.communicate()

    def test_a_silent_server_times_out_and_is_told_to_stop(self) -> None:
        mock, _ = self.serve_and_stall()
        self.connect(
            f"trino://ann@127.0.0.1:{mock.server_port}/lake/sales",
            "tls = false\n[limits]\nserver_timeout_s = 1",
        )
        self.assert_query_fails("did not answer")
        self.assertEqual(mock.paths("DELETE"), [SECOND])

    def test_rows_past_the_cap_are_not_fetched(self) -> None:
        mock = self.serve(rows(*range(5000)), rows(1), rows(2))
        arguments = json.dumps({"source": "lake", "sql": STATEMENT, "max_rows": 3})
        answer = json.loads(self.output("call", "run_query", arguments, "--no-mask"))
        self.assertEqual((len(answer["rows"]), answer["truncated"]), (3, True))
        self.assertEqual((mock.paths("GET"), mock.paths("DELETE")), ([], [FIRST]))


class Tls(MockTest):
    def certificate(self, name: str, subject: str) -> Path:
        path = self.home / f"{name}.pem"
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
        subprocess.run(
            [*command.split(), "-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}"]
            + ["-out", str(path), "-keyout", str(path.with_suffix(".key"))],
            check=True,
            capture_output=True,
        )
        return path

    def serve_with(self, own: Path | None, settings: str, host: str, *steps: Step) -> Mock:
        mock = Mock(list(steps) or [{}, rows(1)], own)
        self.addCleanup(mock.close)
        self.environment["LAKE_PASSWORD"] = PASSWORD
        self.connect(
            f"trino://ann@{host}:{mock.server_port}/lake/sales",
            f'password_env = "LAKE_PASSWORD"\n{settings}',
        )
        return mock

    def test_a_trusted_server_gets_the_password(self) -> None:
        for host, subject in (("localhost", "DNS:localhost"), ("127.0.0.1", "IP:127.0.0.1")):
            with self.subTest(host):
                own = self.certificate("own", subject)
                mock = self.serve_with(own, f'ca_file = "{own}"', host)
                self.assertEqual(self.numbers(), [1])
                self.assertEqual(
                    {seen.headers["Authorization"] for seen in mock.seen},
                    {"Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()},
                )

    def test_any_other_server_gets_no_request(self) -> None:
        own = self.certificate("own", "DNS:localhost")
        other = self.certificate("other", "DNS:localhost")
        numeric = self.certificate("numeric", "IP:127.0.0.1")
        for served, settings, host, words in (
            (own, "", "localhost", "certificate"),
            (own, f'ca_file = "{other}"', "localhost", "certificate"),
            (own, f'ca_file = "{own}"', "127.0.0.1", "subject name"),
            (numeric, f'ca_file = "{numeric}"', "localhost", "subject name"),
            (None, "tls = false", "127.0.0.1", "only over TLS"),
        ):
            with self.subTest(settings=settings, host=host):
                mock = self.serve_with(served, settings, host)
                self.assert_query_fails(words)
                self.assertEqual(mock.seen, [])

    def test_an_error_does_not_repeat_the_password(self) -> None:
        own = self.certificate("own", "DNS:localhost")
        echo = Raw(401, body=f"no account with {PASSWORD}".encode())
        self.serve_with(own, f'ca_file = "{own}"', "localhost", echo)
        self.assertNotIn(PASSWORD, self.assert_query_fails("refused the account").stderr)


if __name__ == "__main__":
    unittest.main()
