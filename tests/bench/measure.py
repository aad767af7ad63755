"""Running one contender: its time, its answer and its memory."""

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from threading import Event, Thread
from typing import Any

Run = Callable[[], tuple[float, Any]]


@dataclass
class Contender:
    name: str
    # Gives the seconds that count, and an answer that can be compared with the other side's.
    run: Run
    # Programs, "python:MODULE" or "node:PACKAGE".
    needs: Sequence[str] = ()


def command(*words: str | Path, answer: Callable[[str], Any] | None = None) -> Run:
    """Times a whole process. Unless `answer` reads its output, the answer is whether it passed."""

    def run() -> tuple[float, Any]:
        started = time.perf_counter()
        done = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        if answer is None:
            return seconds, done.returncode == 0
        with suppress(ValueError, LookupError):
            # 1 is a verdict.
            if done.returncode in (0, 1):
                return seconds, answer(done.stdout.decode())
        print(f"No answer from {words[0]}: {done.stderr[:200]!r}", file=sys.stderr)
        return seconds, None

    return run


class Server:
    """An MCP server, with the handshake done."""

    def __init__(self, exchange: Callable[[bytes, bool], bytes]) -> None:
        """`exchange` sends a message, and gives the answer if told that one is due."""
        self._exchange = exchange
        hello = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo=hello)
        self._send({"method": "notifications/initialized"})

    def _send(self, message: dict[str, Any]) -> bytes:
        return self._exchange(json.dumps({"jsonrpc": "2.0", **message}).encode(), "id" in message)

    def request(self, method: str, /, **params: Any) -> Any:
        return json.loads(self._send({"id": 1, "method": method, "params": params}))["result"]

    def call(self, tool: str, /, **arguments: Any) -> tuple[float, Any]:
        started = time.perf_counter()
        result = self.request("tools/call", name=tool, arguments=arguments)
        seconds = time.perf_counter() - started
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return seconds, json.loads(result["content"][0]["text"])

    def typical_call(self, times: int, tool: str, /, **arguments: Any) -> tuple[float, Any]:
        """The median of further calls, after a first that warms the server."""
        calls = [self.call(tool, **arguments) for _ in range(times + 1)][1:]
        return statistics.median(seconds for seconds, _ in calls), calls[-1][1]


@contextmanager
def serving(*words: str | Path) -> Iterator[Server]:
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:

        def exchange(message: bytes, is_answered: bool) -> bytes:
            assert process.stdin and process.stdout
            process.stdin.write(message + b"\n")
            process.stdin.flush()
            return process.stdout.readline() if is_answered else b""

        yield Server(exchange)


@contextmanager
def serving_http(*words: str | Path) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    listening = [*words, "--transport", "http", "--port", str(port)]
    with subprocess.Popen(listening, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            process.stderr.readline()  # It says that it is serving.
            connection = HTTPConnection("127.0.0.1", port)
            headers = {"Content-Type": "application/json", "Accept": "application/json"}

            def exchange(message: bytes, _: bool) -> bytes:
                connection.request("POST", "/mcp", message, headers)
                return connection.getresponse().read()

            yield Server(exchange)
        finally:
            process.terminate()


def answering(run: Run) -> Run:
    """A tool's error is then a missing answer, and the other jobs go on."""

    def guarded() -> tuple[float, Any]:
        started = time.perf_counter()
        try:
            return run()
        except RuntimeError as error:
            print(f"No answer: {str(error)[:300]}", file=sys.stderr)
            return time.perf_counter() - started, None

    return guarded


def _descendants(pid: str) -> Iterator[str]:
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in (thread / "children").read_text().split():
                yield child
                yield from _descendants(child)


def _memory_now() -> int:
    """The bytes of all our descendants, with shared memory once and without mapped files."""
    private = mapped = 0
    shared: dict[int, int] = {}
    for pid in _descendants(str(os.getpid())):
        with suppress(OSError):
            # Until it has started its program, a child shows our own memory.
            if os.readlink(f"/proc/{pid}/exe") == os.readlink("/proc/self/exe"):
                continue
            for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
                if line.startswith("Pss_Anon:"):
                    private += int(line.split()[1]) * 1024
                elif line.startswith("Pss_Shmem:"):
                    mapped += int(line.split()[1]) * 1024
            for file in Path(f"/proc/{pid}/fd").iterdir():
                if os.readlink(file).startswith("/memfd:"):
                    shared[file.stat().st_ino] = file.stat().st_blocks * 512
    # Shared memory may be open and not mapped, or mapped and closed.
    return private + max(mapped, sum(shared.values()))


def peak_memory(run: Callable[[], object], every_s: float = 0.001) -> int:
    """Samples a run of its own, as sampling would slow a timed one."""
    peak = 0
    ended = Event()

    def sample() -> None:
        nonlocal peak
        while not ended.wait(every_s):
            peak = max(peak, _memory_now())

    sampler = Thread(target=sample)
    sampler.start()
    try:
        run()
    finally:
        ended.set()
        sampler.join()
    return peak
