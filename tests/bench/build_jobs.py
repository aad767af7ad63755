"""The first build, which takes minutes."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from jobs import Job
from measure import Contender, Run, command

PROJECT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = "3dbc788"


def cold_demo(commit: str) -> Run:
    def run() -> tuple[float, Any]:
        with tempfile.TemporaryDirectory() as folder:
            tree = subprocess.check_output(["git", "-C", PROJECT, "archive", commit])
            subprocess.run(["tar", "-x", "-C", folder], input=tree, check=True)
            return command("env", "CCACHE_DISABLE=1", f"{folder}/dev", "demo")()

    return run


def build_jobs() -> list[Job]:
    release = Contender("The first release", cold_demo(FIRST_RELEASE))
    return [Job("a cold `./dev demo`", cold_demo("HEAD"), [(release, 2)], weighs_memory=False)]
