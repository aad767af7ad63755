"""Runs a statement on the tests' cluster, without Assay. As a program, it runs its input."""

import json
import os
import sys
import urllib.request
from typing import Any


def cluster_port() -> int:
    return int(os.environ["ASSAY_TRINO_PORT"])


def url_of(schema: str) -> str:
    return f"trino://analyst@127.0.0.1:{cluster_port()}/{schema}"


def rows_of(sql: str, port: int = 0) -> list[list[Any]]:
    rows = []
    address, body = f"http://127.0.0.1:{port or cluster_port()}/v1/statement", sql.encode()
    headers = {"X-Trino-User": "tester"} | ({} if port else {"X-Trino-Catalog": "memory"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while address:
        request = urllib.request.Request(address, body or None, headers)
        with opener.open(request) as response:
            page = json.load(response)
        if "error" in page:
            raise OSError(page["error"]["message"])
        rows += page.get("data", [])
        address, body = page.get("nextUri", ""), b""
    return rows


if __name__ == "__main__":
    rows_of(sys.stdin.read())
