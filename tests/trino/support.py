"""Running the program that ASSAY names, under a policy in a scratch folder."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

Outcome = subprocess.CompletedProcess[str]


class AssayTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.data = self.home / "data"
        self.data.mkdir()
        self.environment = {"HOME": str(self.home), "ASSAY_POLICY": str(self.home / "policy.toml")}

    def connect(self, url: str, more: str = "tls = false", tables: str = '["*"]') -> None:
        """Writes a policy with the connection `lake`. `more` may go on to other tables of TOML."""
        (self.home / "policy.toml").write_text(
            f'version = 2\n[[connections]]\nname = "lake"\nurl = "{url}"\n'
            f"tables = {tables}\n{more}\n"
        )

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [os.environ["ASSAY"], *arguments],
            env=self.environment,
            cwd=self.data,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def assay(self, *arguments: str) -> Outcome:
        with self.start(*arguments) as process:
            out, err = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def output(self, *arguments: str) -> str:
        outcome = self.assay(*arguments)
        self.assertEqual(outcome.returncode, 0, outcome.stdout + outcome.stderr)
        return outcome.stdout

    def call(self, tool: str, **arguments: object) -> Any:
        return json.loads(self.output("call", tool, json.dumps(arguments), "--root", "."))

    def assert_fails(self, outcome: Outcome, words: str) -> None:
        self.assertEqual(outcome.returncode, 2, outcome.stdout + outcome.stderr)
        self.assertIn(words, outcome.stderr)

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never came true")
            time.sleep(0.1)
