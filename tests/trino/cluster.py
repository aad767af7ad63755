"""Runs a command while a Trino coordinator and two workers listen on 127.0.0.1.

The command finds the coordinator's port in ASSAY_TRINO_PORT, and the workers' process ids in
ASSAY_TRINO_WORKERS. The catalogues are `tpch` and `memory`.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from statements import rows_of

SERVER = Path(__file__).resolve().parents[2] / "build/trino/opt/trino-server"
CONNECTORS = ("memory", "tpch")
WORKERS = 2
START_SECONDS = 600


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def settings(port: int, coordinator_port: int) -> dict[str, object]:
    shared: dict[str, object] = {
        "coordinator": str(port == coordinator_port).lower(),
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://127.0.0.1:{coordinator_port}",
        "task.concurrency": 1,
        # How long a lost worker is waited for.
        "query.remote-task.max-error-duration": "10s",
    }
    if port == coordinator_port:
        shared["node-scheduler.include-coordinator"] = "false"
    return shared


@contextmanager
def node(folder: Path, port: int, coordinator_port: int) -> Iterator[subprocess.Popen[bytes]]:
    (folder / "plugin").mkdir(parents=True)
    (folder / "etc/catalog").mkdir(parents=True)
    for name in CONNECTORS:
        (folder / f"etc/catalog/{name}.properties").write_text(f"connector.name={name}\n")
        (folder / "plugin" / name).symlink_to(SERVER / "plugin" / name)
    config = folder / "config.properties"
    config.write_text("".join(f"{k}={v}\n" for k, v in settings(port, coordinator_port).items()))
    command = ["java", "-Xmx1500m", "-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"]
    if port == coordinator_port:
        # It only plans, which is not worth the optimising compiler's time.
        command.append("-XX:TieredStopAtLevel=1")
    command += [
        "-Djdk.attach.allowAttachSelf=true",
        "-Dnode.environment=test",
        "-Dnode.bind-ip=127.0.0.1",
        "-Dnode.internal-address=127.0.0.1",
        f"-Dconfig={config}",
        *("-cp", f"{SERVER}/lib/*", "io.trino.server.TrinoServer"),
    ]
    with (folder / "log").open("w") as log:
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            try:
                yield process
            finally:
                process.kill()


def await_nodes(port: int, nodes: dict[Path, subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        for folder, process in nodes.items():
            if process.poll() is not None:
                sys.exit(f"Trino's {folder.name} ended:\n{(folder / 'log').read_text()[-4000:]}")
        try:
            active = "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'"
            if rows_of(active, port) == [[len(nodes)]]:
                return
        except OSError:
            pass
        time.sleep(2)
    sys.exit(f"Trino did not start in {START_SECONDS} seconds.")


def main(command: list[str]) -> int:
    port = free_port()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        ports = {"coordinator": port} | {f"worker-{n}": free_port() for n in range(WORKERS)}
        folders = {Path(scratch, name): own for name, own in ports.items()}
        nodes = {at: running.enter_context(node(at, own, port)) for at, own in folders.items()}
        await_nodes(port, nodes)
        workers = " ".join(str(process.pid) for process in list(nodes.values())[1:])
        found = {"ASSAY_TRINO_PORT": str(port), "ASSAY_TRINO_WORKERS": workers}
        status = subprocess.run(command, env=os.environ | found).returncode
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
