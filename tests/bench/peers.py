"""Finding the peers, and installing those that come from conda-forge or npm."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

# The conda-forge package for each need. `./dev bench` installs Debian's.
CONDA_PACKAGES = {
    "7zz": "7zip",
    "check-json": "pre-commit-hooks",
    "duckdb": "duckdb-cli",
    "frictionless": "frictionless",
    "qsv": "qsv",
    "yq": "go-yq",
    **{
        f"python:{module}": module
        for module in ["fastexcel", "orjson", "pandera", "polars", "pyarrow", "xlsxwriter"]
    },
}


def use_peers_in(folder: Path) -> None:
    blaze = folder / "node_modules/@sourcemeta/jsonschema/build/github-releases"
    os.environ["PATH"] = f"{blaze}:{folder}/bin:{os.environ['PATH']}"
    os.environ["NODE_PATH"] = f"{folder}/node_modules"


@cache
def is_installed(need: str, folder: Path) -> bool:
    """`need` is a program, "python:MODULE" or "node:PACKAGE"."""
    # Another yq or Python on the path would be another peer.
    if need in CONDA_PACKAGES and shutil.which("micromamba"):
        return any(folder.glob(f"conda-meta/{CONDA_PACKAGES[need]}-[0-9]*"))
    kind, _, name = need.rpartition(":")
    if kind == "node":
        return (folder / "node_modules" / name).exists()
    if kind == "python":
        probe = f"import importlib.util as u, sys; sys.exit(u.find_spec('{name}') is None)"
        return subprocess.run(["python3", "-c", probe]).returncode == 0
    return shutil.which(name) is not None


def install(needs: Iterable[str], folder: Path) -> None:
    """What cannot be had stays missing, and its rows say so."""
    missing = sorted({need for need in needs if not is_installed(need, folder)})
    from_conda = [CONDA_PACKAGES[need] for need in missing if need in CONDA_PACKAGES]
    from_npm = [need.removeprefix("node:") for need in missing if need.startswith("node:")]
    action = "install" if (folder / "conda-meta").exists() else "create"
    conda = [action, "-y", "-q", "-p", str(folder), "--override-channels", "-c", "conda-forge"]
    npm = ["install", "--prefix", str(folder), "--no-audit", "--no-fund", "--loglevel", "error"]
    for program, words, packages in [
        ("micromamba", [*conda, "python=3.11"], from_conda),
        ("npm", npm, from_npm),
    ]:
        if packages and shutil.which(program):
            print(f"Installing in {folder}: {' '.join(packages)}", file=sys.stderr)
            subprocess.run([program, *words, *packages], stdout=sys.stderr)
    is_installed.cache_clear()
